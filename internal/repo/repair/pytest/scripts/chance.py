"""Patchers that take chance out of a test: random numbers, the clock and the order of a set."""

import ast
from datetime import datetime, timezone
from typing import Dict, Iterator, List

from case import Case, import_name
from edit import Editor, Editors
from read import CLOCK, GENERATOR, RANDOM, Reader


def seed(case: Case) -> Iterator[Editors]:
    for number in case.seeds:
        editors, test = Editors(), case.test
        editors.pin = f"the seed {number}"
        editor, generators, parameters, setting = editors[test.module], [], "", []
        for reader in case.readers:
            for name, call in reader.calls:
                if GENERATOR.match(name) and reader.is_unseeded(call):
                    editors[reader.module].replace(call, f"{editors[reader.module].text(call.func)}({number})")
                elif reader.generator_of(call):
                    owner = "" if reader.module is test.module else editor.need(import_name(reader.module)) + "."
                    generators.append(owner + reader.generator_of(call))
                elif RANDOM.match(name) and name.startswith(("random.", "numpy.")):
                    generators.append(editor.need("random") if name.startswith("random.") else editor.need("numpy") + ".random")
                elif name in ("uuid.uuid4", "os.urandom"):
                    parameters, setting = "monkeypatch", [f'monkeypatch.setattr("os.urandom", {editor.need("random")}.Random({number}).randbytes)']
        restoring = []  # so that other tests are not seeded too
        for generator in dict.fromkeys(generators):
            saved, state = editor.fresh("saved_state"), "_state" if generator.endswith(".random") else "state"
            setting += [f"{saved} = {generator}.get{state}()", f"{generator}.seed({number})"]
            restoring.append(f"{generator}.set{state}({saved})")
        setting += ["yield"] * bool(restoring) + restoring
        if setting:
            editor.use_fixture([test.function], "seeded_random", parameters, setting)
        if any(e.changes for e in editors.values()):
            yield editors


def freeze(case: Case) -> Iterator[Editors]:
    calls = list(case.calls(CLOCK))
    if any(reader.within(call, ast.While) for reader, _, call in calls):
        return  # that loop would never end
    for instant in case.instants:
        editors = Editors()
        editors.pin = f"the clock at {instant}"
        editor = editors[case.test.module]
        classes: Dict[str, Dict[str, List[str]]] = {}
        setting: Dict[str, None] = {}
        for reader, name, call in calls:
            parts = name.split(".")
            if parts[0] == "datetime":
                classes.setdefault(parts[1], {})[parts[2]] = frozen_method(editor, parts[2])
                setting[replacing(case, reader, call, ".".join(parts[:2]), "Frozen" + parts[1].title())] = None
            elif parts[1] not in ("localtime", "gmtime"):
                setting[replacing(case, reader, call, name, "lambda: int(now * 10**6) * 1000" if name.endswith("_ns") else "lambda: now")] = None
        body = [f"now = {seconds(instant)}  # {instant}"]
        for kind, methods in classes.items():
            body += ["", f"class Frozen{kind.title()}({editor.need('datetime')}.{kind}):", *(line for method in methods.values() for line in method)]
        if setting:
            editor.use_fixture([case.test.function], "stopped_clock", "monkeypatch", body + list(setting))
            yield editors


def seconds(instant: str) -> float:
    layout = "%Y-%m-%dT%H:%M:%S.%fZ" if "." in instant else "%Y-%m-%dT%H:%M:%SZ"
    return datetime.strptime(instant, layout).replace(tzinfo=timezone.utc).timestamp()


def frozen_method(editor: Editor, name: str) -> List[str]:
    parameters, value = "cls", "cls.fromtimestamp(now)"
    if name == "now":
        parameters, value = "cls, tz=None", "cls.fromtimestamp(now, tz)"
    elif name == "utcnow":
        value = f"cls(1970, 1, 1) + {editor.need('datetime')}.timedelta(seconds=now)"
    return ["    @classmethod", f"    def {name}({parameters}):", f"        return {value}", ""]


def replacing(case: Case, reader: Reader, call: ast.Call, target: str, value: str) -> str:
    """Return the statement that replaces something where a call looks it up."""
    root = next(node.id for node in ast.walk(call.func) if isinstance(node, ast.Name))
    if reader.module.imports.get(root) == target:  # it was imported by name
        if reader.module is case.test.module:
            return f'monkeypatch.setitem(globals(), "{root}", {value})'
        target = f"{import_name(reader.module)}.{root}"
    return f'monkeypatch.setattr("{target}", {value})'


def sort(case: Case) -> Iterator[Editors]:
    for reader in case.readers:
        for node in reader.nodes:
            if isinstance(node, ast.expr) and reader.is_unordered(node):
                parent = reader.parents[node]
                listed = parent if isinstance(parent, ast.Call) and reader.module.dotted(parent.func) == "list" else node
                for order, key in ("ascending", ""), ("descending", ", reverse=True"):
                    editors = Editors()
                    editors.pin = f"{order} order at {reader.module.path}:{node.lineno}"
                    editors[reader.module].replace(listed, f"sorted({editors[reader.module].text(node)}{key})")
                    yield editors
