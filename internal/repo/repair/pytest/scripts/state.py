"""Patchers that keep one test's doings from another, or from its own next run."""

import ast
import json
from typing import Callable, Dict, Iterator, List, Sequence, Tuple

from case import Case, Change, Culprit
from edit import Editor, Editors
from source import FUNCTIONS, Function, Module

SURROUNDINGS = ("environment", "folder")
MOST_ALONE = 6  # changes that are each tried as the only one to undo
Step = Tuple[List[str], List[str]]  # what to do before a test, and what after it
Body = Callable[[Editor, List[Culprit]], List[str]]


def with_fixture(case: Case, name: str, parameters: str, body: Body) -> Editors:
    """Give the culprits of each file one fixture, unless there is nothing for it to do."""
    by_module: Dict[Module, List[Tuple[Function, Culprit]]] = {}
    for test, culprit in case.culprits:
        by_module.setdefault(test.module, []).append((test.function, culprit))
    editors = Editors()
    for module, pairs in by_module.items():
        needy = [(function, culprit) for function, culprit in pairs if body(Editor(module), [culprit])]
        if needy:
            lines = body(editors[module], [culprit for _, culprit in needy])
            editors[module].use_fixture(list(dict.fromkeys(function for function, _ in needy)), name, parameters, lines)
    return editors


def owner_of(editor: Editor, change: Change) -> str:
    """Return what holds a changed value, as the file calls it, or nothing for the file itself."""
    if change["module"] and len(change["path"]) > 1 and editor.module.imports.get(change["path"][0]) == f"{change['module']}.{change['path'][0]}":
        return ".".join(change["path"][:-1])
    return ".".join(([editor.need(change["module"])] if change["module"] else []) + change["path"][:-1])


def undoing(editor: Editor, change: Change) -> Step:
    how, name = change["how"], change["path"][-1]
    saved = editor.fresh("saved_" + name.strip("_").lower())
    if how == "environment":
        environ = editor.need("os") + ".environ"
        return [f"{saved} = dict({environ})"], [f"{environ}.clear()", f"{environ}.update({saved})"]
    if how == "folder":
        return [f"{saved} = {editor.need('os')}.getcwd()"], [f"{editor.need('os')}.chdir({saved})"]
    if how == "modules":
        modules = editor.need("sys") + ".modules"
        return [f"{saved} = {modules}.copy()"], [f"for name in set({modules}) - set({saved}):", f"    del {modules}[name]", f"{modules}.update({saved})"]
    if how == "random":
        return [f"{saved} = {editor.need('random')}.getstate()"], [f"{editor.need('random')}.setstate({saved})"]

    owner = owner_of(editor, change)
    place, held = (f"{owner}.{name}", f"vars({owner})") if owner else (name, "globals()")
    if how == "cache":
        return [], [f"{place}.cache_clear()"]
    if how == "added":
        return [], [f'if "{name}" in {held}:', f"    del {place}"] if owner else [f'{held}.pop("{name}", None)']
    if how == "descriptor":  # which reading it as an attribute would call
        return [f'{saved} = {held}.get("{name}")'], [f"if {saved} is not None:", f"    {place} = {saved}"]
    if how == "rebound":
        return [f"global {name}"] * (not owner) + [f"{saved} = {place}"], [f"{place} = {saved}"]
    if how == "object":
        place = f"vars({place})"
    # It is put back in place, as other modules may have their own name for it.
    before = [f"{saved} = {editor.need('copy')}.deepcopy({place})" if change["deep"] else f"{saved} = {place}.copy()"]
    if how == "list":
        return before, [f"{place}[:] = {saved}"]
    return before, [f"{place}.clear()", f"{place}.{'extend' if how == 'deque' else 'update'}({saved})"]


def undoing_all(editor: Editor, changes: List[Change], more: Sequence[Step] = ()) -> List[str]:
    """Return the body of a fixture. Of two changes to one thing, it undoes the deeper."""
    distinct = {(c["module"], *c["path"], c["how"]): c for c in sorted(changes, key=lambda c: c["deep"])}
    steps = [undoing(editor, change) for change in distinct.values()] + list(more)
    return [line for before, _ in steps for line in before] + ["yield"] * bool(steps) + [line for _, after in steps for line in after]


def restoring(case: Case, changes: List[Change]) -> Iterator[Editors]:
    """Undo as few of some changes as will do: each alone, then those that the test names, then all."""
    named = case.states()
    names = sorted(dict.fromkeys(change["path"][-1] for change in changes), key=lambda name: name not in named)
    choices = [[name] for name in names[:MOST_ALONE]] + [[name for name in names if name in named], names]
    for chosen in dict.fromkeys(tuple(choice) for choice in choices if choice):

        def body(editor: Editor, culprits: List[Culprit]) -> List[str]:
            return undoing_all(editor, [change for culprit in culprits for change in culprit["changes"] if change["path"][-1] in chosen])

        yield with_fixture(case, "restored_" + (chosen[0].strip("_").lower() if len(chosen) == 1 else "state"), "", body)


def matters(case: Case, change: Change) -> bool:
    """Most tests import something, or draw a random number, and few mind."""
    return change["how"] not in ("modules", "random") or change["deep"] or change["how"] in case.states()


def restore(case: Case) -> Iterator[Editors]:
    changes = [change for _, culprit in case.culprits for change in culprit["changes"]]
    likely = [change for change in changes if matters(case, change)]
    yield from restoring(case, likely if any(change["how"] not in SURROUNDINGS for change in likely) else [])
    yield from restoring(case, [change for change in changes if change not in likely])


def restore_always(case: Case, only_surroundings: bool = False) -> Iterator[Editors]:
    """Undo what any test of the culprits' files changes, for tests that have come to rely on one another."""
    editors = Editors()
    for module in dict.fromkeys(test.module for test, _ in case.culprits):
        changes = [change for change in case.file_changes.get(module.path, []) if matters(case, change)]
        if only_surroundings:
            changes = [change for change in changes if change["how"] in SURROUNDINGS]
        if any(only_surroundings or change["how"] not in SURROUNDINGS for change in changes):
            first = next(node for node in module.tree.body if isinstance(node, (*FUNCTIONS, ast.ClassDef)))
            editors[module].define_fixture(first, "restored_state", "", undoing_all(editors[module], changes), "(autouse=True)")
    yield editors


def restore_and_remove(case: Case) -> Iterator[Editors]:
    """Undo both where a test has two causes."""

    def body(editor: Editor, culprits: List[Culprit]) -> List[str]:
        changes = [change for culprit in culprits for change in culprit["changes"] if matters(case, change)]
        return undoing_all(editor, changes, removing(editor, culprits))

    if any(culprit["changes"] for _, culprit in case.culprits) and any(culprit["files"] + culprit["temporary_files"] for _, culprit in case.culprits):
        yield with_fixture(case, "cleaned_up", "", body)


def restore_surroundings(case: Case) -> Iterator[Editors]:
    return restoring(case, [change for _, culprit in case.culprits for change in culprit["changes"] if change["how"] in SURROUNDINGS])


def isolate(case: Case) -> Iterator[Editors]:
    def body(_: Editor, culprits: List[Culprit]) -> List[str]:
        lines = ["monkeypatch.chdir(tmp_path)"] * any(culprit["files"] for culprit in culprits)
        return lines + ['monkeypatch.setattr("tempfile.tempdir", str(tmp_path))'] * any(culprit["temporary_files"] for culprit in culprits)

    yield with_fixture(case, "temporary_folder", "monkeypatch, tmp_path", body)


def removing(editor: Editor, culprits: List[Culprit]) -> List[Step]:
    left = {(folder, name) for c in culprits for folder, names in [("", c["files"]), ("temporary", c["temporary_files"])] for name in names}
    steps = []
    for folder, name in sorted(left):
        path = f"{editor.need('pathlib')}.Path({editor.need('tempfile') + '.gettempdir(), ' if folder else ''}{json.dumps(name)})"
        existed = editor.fresh("existed")  # in the user's own checkout, something of theirs may have that name
        removal = f"{editor.need('shutil')}.rmtree({path}, ignore_errors=True)" if name.endswith("/") else f"{path}.unlink(missing_ok=True)"
        steps.append(([f"{existed} = {path}.exists()"], [f"if not {existed}:", f"    {removal}"]))
    return steps


def remove_files(case: Case) -> Iterator[Editors]:
    yield with_fixture(case, "removed_files", "", lambda editor, culprits: undoing_all(editor, [], removing(editor, culprits)))
