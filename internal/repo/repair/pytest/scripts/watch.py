"""A plugin for drive.py, which notes what each test leaves changed in the process."""

import collections
import contextlib
import json
import logging
import os
import random
import sys
import types
from typing import Callable, Dict, Generator, Iterator, List, NamedTuple, Optional, Tuple

import pytest

PROJECT = os.getcwd() + os.sep
CONTAINERS = (list, dict, set, collections.deque)
DEEPEST, MOST = 4, 200  # how far into a value a change is seen, and among how many of its parts


class Place(NamedTuple):
    """Where a value is kept: a module, and the attributes that lead from it."""

    module: str
    path: Tuple[str, ...]


class Seen(NamedTuple):
    value: object
    digest: object
    # Each thing that a container held, with its own digest.
    contents: List[Tuple[object, object]]


def attributes(value: object) -> Dict[str, object]:
    """Read what an object holds without running any of its code."""
    try:
        held = type.__getattribute__(value, "__dict__") if issubclass(type(value), type) else object.__getattribute__(value, "__dict__")
    except (AttributeError, TypeError):
        return {}
    return {name: held[name] for name in list(held) if isinstance(name, str) and name.isidentifier() and not name.startswith(("__", "_abc_"))}


def container(value: object) -> Optional[type]:
    return next((kind for kind in CONTAINERS if issubclass(type(value), kind)), None)


def contents(value: object) -> List[object]:
    kind = container(value) or type(value)
    if kind is dict:
        return [part for pair in getattr(kind, "items")(value) for part in pair]
    return list(getattr(kind, "__iter__")(value)) if kind in (*CONTAINERS, tuple) else list(attributes(value).values())


def digest(value: object, depth: int) -> object:
    kind = type(value)
    if kind in (str, bytes, int, float, bool):
        return repr(value)
    if kind.__name__ == "_lru_cache_wrapper":
        return getattr(value, "cache_info")().currsize
    if depth == 0 or issubclass(kind, (type, types.ModuleType, types.FunctionType)):
        return id(value)
    parts = contents(value)
    return id(value), len(parts), [digest(part, depth - 1) for part in parts[:MOST]]


def is_ours(module: str) -> bool:
    held = getattr(sys.modules.get(module), "__dict__", {})
    return held.get("__name__") == module and str(held.get("__file__")).startswith(PROJECT)


def places(test_module: types.ModuleType) -> Iterator[Tuple[Place, object]]:
    """Yield the project's variables, those of the test's file first, and what else tests often change."""
    for module in sorted(filter(is_ours, list(sys.modules)), key=lambda name: name != test_module.__name__):
        for name, value in attributes(sys.modules[module]).items():
            yield Place(module, (name,)), value
            maker = value if issubclass(type(value), type) else type(value)
            if is_ours(getattr(maker, "__module__", "")):
                yield from ((Place(module, (name, inner)), held) for inner, held in attributes(value).items())
    yield Place("sys", ("path",)), sys.path
    yield Place("sys", ("argv",)), sys.argv
    yield Place("logging", ("root", "level")), logging.root.level
    yield Place("logging", ("root", "manager", "disable")), logging.root.manager.disable
    for value in attributes(test_module).values():
        if isinstance(value, types.ModuleType) and value not in (sys, pytest) and not is_ours(value.__name__):
            yield from ((Place(value.__name__, (name,)), held) for name, held in attributes(value).items() if not name.startswith("_"))


def look(test_module: types.ModuleType) -> Dict[Place, Seen]:
    return {place: Seen(value, digest(value, DEEPEST), [(part, digest(part, DEEPEST)) for part in contents(value)[:MOST]] if container(value) else []) for place, value in places(test_module)}


def changes(before: Dict[Place, Seen], after: Dict[Place, Seen]) -> Iterator[Tuple[Place, str, bool]]:
    """Yield each place that differs, how, and whether the change goes deeper than the value itself."""
    told, owners = set(), {*before, *(Place(place.module, ()) for place in before)}
    for place in {**before, **after}:
        old, new = before.get(place), after.get(place)
        if old is None:
            is_import = new and type(new.value) is types.ModuleType and len(place.path) == 1
            if not is_import and Place(place.module, place.path[:-1]) in owners:
                yield place, "added", False
        elif new is None or new.value is not old.value and new.digest != old.digest:
            yield place, "descriptor" if len(place.path) > 1 and hasattr(type(old.value), "__get__") else "rebound", False
        elif new.digest != old.digest and id(old.value) not in told:
            told.add(id(old.value))
            kind = container(old.value)
            if kind:
                yield place, kind.__name__, any(digest(part, DEEPEST) != was for part, was in old.contents)
            elif isinstance(new.digest, int):
                yield place, "cache", False
            elif not is_ours(type(old.value).__module__):  # or else its attributes are places
                yield place, "object", False


def literal(seen: Optional[Seen]) -> str:
    """Spell out a plain value."""
    is_plain = seen is not None and type(seen.value) in (type(None), bool, int, str, bytes)
    return repr(seen.value) if seen and is_plain and len(repr(seen.value)) < 80 else ""


def working_folder() -> str:
    """Return nothing for one that has been deleted."""
    with contextlib.suppress(OSError):
        return os.getcwd()
    return ""


class Watcher:
    def __init__(self, note: Callable[..., None]) -> None:
        self.note = note

    def begin(self) -> None:
        self.before, self.modules = look(self.module), dict(sys.modules)
        self.environment, self.folder, self.generator = dict(os.environ), working_folder(), random.getstate()

    @pytest.hookimpl(hookwrapper=True)  # type: ignore[misc]  # pluggy has no types
    def pytest_fixture_setup(self, fixturedef: object) -> Generator[None, None, None]:
        """What a class or module sets up is there before a fixture of the test's own could save it."""
        yield
        if getattr(fixturedef, "scope") != "function":
            self.begin()

    @pytest.hookimpl(hookwrapper=True)  # type: ignore[misc]  # pluggy has no types
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, None, None]:
        self.module = getattr(item, "module", None) or sys
        self.begin()
        yield
        moved = working_folder() != self.folder
        os.chdir(self.folder if os.path.isdir(self.folder) else PROJECT)
        after = look(self.module)
        found: List[Dict[str, object]] = [
            {
                "how": how,
                "module": "" if place.module == self.module.__name__ else place.module,
                "path": place.path,
                "deep": deep,
                "now": literal(after.get(place)),
            }
            for place, how, deep in changes(self.before, after)
        ]
        # A module that was taken away, or put there by hand, is more than an import.
        swapped = any(sys.modules.get(name) is not module for name, module in self.modules.items()) or any(
            type(module) is not types.ModuleType or module.__spec__ is None for name, module in list(sys.modules.items()) if name not in self.modules
        )
        for how, differs, deep in [
            ("environment", dict(os.environ) != self.environment, False),
            ("folder", moved, False),
            ("random", random.getstate() != self.generator, False),
            ("modules", swapped or set(sys.modules) != set(self.modules), swapped),
        ]:
            if differs:
                found.append({"how": how, "module": "", "path": [how], "deep": deep, "now": ""})
        self.note("left", item.nodeid, output=json.dumps(found))
