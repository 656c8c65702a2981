"""Patchers that begin a test with what it needs, in that test alone."""

import ast
import builtins
from typing import Iterator, List, Set

from assertions import is_assertion
from case import Case, import_name
from edit import Editor, Editors, Unpatchable
from layout import is_test_module
from read import CHANGES, Reader, leads_to
from source import names_in
from state import owner_of

MOST = 8  # of each kind of patch


def begin_with(case: Case, editors: Editors, lines: List[str]) -> Editors:
    function = case.test.function
    editors[case.test.module].insert_before(function.body[ast.get_docstring(function) is not None], lines)
    return editors


def steps_of(setter: Reader) -> List[ast.stmt]:
    """Return what a test does, with the calls in its assertions but none of their checks."""
    steps: List[ast.stmt] = []
    for statement in setter.function.body:
        if not is_assertion(setter.module, statement):
            steps += [] if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant) else [statement]
        elif isinstance(statement, (ast.Assert, ast.Expr)):
            calls = [node for node in ast.walk(statement) if isinstance(node, ast.Call) and node is not getattr(statement, "value", None)]
            own = [call for call in calls if setter.project.callees(setter.module, setter.module.dotted(call.func).split(".")[-1])]
            steps += [ast.copy_location(ast.Expr(call), call) for call in own[:1]]
    return steps


def defined_by(statement: ast.stmt) -> Set[str]:
    imported = {(alias.asname or alias.name).split(".")[0] for alias in ast.walk(statement) if isinstance(alias, ast.alias)}
    stored = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return imported | stored | {getattr(statement, "name", "")}


def with_what_it_uses(steps: List[ast.stmt], last: int, changers: bool) -> List[ast.stmt]:
    """Return a step after those that define its locals; and with changers, after all that touch them."""
    local = {name for step in steps for name in defined_by(step)}
    chosen, needed = [steps[last]], names_in(steps[last]) & local
    for step in reversed(steps[:last]):
        if (defined_by(step) | (names_in(step) if changers else set())) & needed:
            chosen.insert(0, step)
            needed |= names_in(step) & local
    return chosen


def copied(editor: Editor, setter: Reader, steps: List[ast.stmt]) -> List[str]:
    """Return some steps as lines for another file, after the imports that it lacks."""
    source, lines = Editor(setter.module), []
    free = {name for step in steps for name in names_in(step)} - {name for step in steps for name in defined_by(step)} - set(dir(builtins))
    for name in sorted(free & set(setter.module.imports) if setter.module is not editor.module else ()):
        origin, _, last = setter.module.imports[name].rpartition(".")
        if editor.module.imports.get(name) != setter.module.imports[name]:
            lines.append((f"from {origin} " if origin else "") + f"import {last}" + (f" as {name}" if name != last else ""))
    if setter.module is not editor.module and free & setter.module.variables:
        raise Unpatchable
    for step in steps:
        indent = source.indent(step)
        lines += [(line[len(indent) :] if line.startswith(indent) else line).expandtabs(4) for line in source.text(step).splitlines()]
    return lines


def set_up(case: Case) -> Iterator[Editors]:
    """Begin a brittle test with as little as will do of the test that it needs."""
    for setter, _ in case.needs:
        steps = steps_of(setter)
        parts = [with_what_it_uses(steps, last, changers) for changers in (False, True) for last in range(len(steps))]
        for chosen in sorted(dict.fromkeys(tuple(part) for part in parts), key=len)[: 2 * MOST] + [tuple(steps)] * bool(steps):
            editors = Editors()
            try:
                yield begin_with(case, editors, copied(editors[case.test.module], setter, list(chosen)))
            except Unpatchable:
                continue


def clean(case: Case) -> Iterator[Editors]:
    """Begin a victim by calling a function of the project's own that takes nothing and resets what is left changed."""
    left = {change["path"][-1] for _, culprit in case.culprits for change in culprit["changes"]} - asserted(case)
    found = 0
    for module in case.project.modules.values() if left else ():
        for function in module.functions:
            owner = module.parents[function]
            is_static = isinstance(owner, ast.ClassDef) and {"classmethod", "staticmethod"} & {module.dotted(d) for d in function.decorator_list}
            if is_test_module(module.path) or {a.arg for a in function.args.args} - {"cls"} or not (is_static or owner is module.tree and not function.decorator_list):
                continue
            changed = {site["state"] for reader in leads_to(case.project, [(module, function, 2)]) for site in reader.sites() if site["use"] == CHANGES}
            if changed & left and found < MOST:
                found, editors = found + 1, Editors()
                path = [getattr(owner, "name", ""), function.name][not is_static :]
                called = owner_of(editors[case.test.module], {"how": "", "module": import_name(module), "path": path, "deep": False, "now": ""})
                yield begin_with(case, editors, [f"{called}.{function.name}()"])


def asserted(case: Case) -> Set[str]:
    """Return the names that the test's assertions read. To reset one of those would leave nothing to check."""
    checks = [node for node in case.test.nodes if is_assertion(case.test.module, node)]
    return {getattr(node, "attr", getattr(node, "id", "")) for check in checks for node in ast.walk(check)}


def set_state(case: Case) -> Iterator[Editors]:
    """Begin a brittle test with a value that another gives it, if the project's source has that."""
    # Any other value may be a secret of the machine that the tests ran on.
    written = {repr(node.value) for module in case.project.modules.values() for node in module.parents if isinstance(node, ast.Constant)}
    changes = [change for _, setter in case.needs for change in setter["changes"] if change["now"].lstrip("-") in written and (change["module"] or len(change["path"]) > 1)]
    for chosen in [[change] for change in changes[:MOST]] + [changes] * (len(changes) > 1):
        editors = Editors()
        yield begin_with(case, editors, [f"{owner_of(editors[case.test.module], c)}.{c['path'][-1]} = {c['now']}" for c in chosen])


def narrow(case: Case) -> Iterator[Editors]:
    """Have a fixture that the test shares with others made anew for each."""
    for reader in case.readers if case.culprits else ():
        for decorator in reader.function.decorator_list:
            for keyword in getattr(decorator, "keywords", []):
                if keyword.arg == "scope" and reader.module.dotted(getattr(decorator, "func")).endswith("fixture"):
                    editors = Editors()
                    editors[reader.module].replace(keyword.value, '"function"')
                    yield editors
