"""Patchers that have a test wait for what it has started, and for no longer."""

import ast
from typing import Dict, Iterator, List, Optional

from assertions import is_assertion, is_failure
from case import Case
from edit import Editor, Editors, Unpatchable
from read import SLEEP, THREAD, Reader
from source import FUNCTIONS, Module, own_nodes

TIMEOUT = 10  # seconds, after which the assertion gets its say
# What unittest's assertions hold of their arguments.
CONDITIONS = {
    "assertTrue": "{0}", "assertFalse": "not ({0})", "assertEqual": "{0} == {1}", "assertNotEqual": "{0} != {1}",
    "assertIn": "{0} in {1}", "assertNotIn": "{0} not in {1}", "assertIsNone": "{0} is None", "assertIsNotNone": "{0} is not None",
    "assertGreater": "{0} > {1}", "assertGreaterEqual": "{0} >= {1}", "assertListEqual": "{0} == {1}", "assertDictEqual": "{0} == {1}",
}


def statements(test: Reader) -> List[ast.stmt]:
    return [node for node in own_nodes(test.function) if isinstance(node, ast.stmt)]


def is_sleep(test: Reader, statement: ast.stmt) -> bool:
    call = getattr(statement, "value", None) if isinstance(statement, ast.Expr) else None
    call = call.value if isinstance(call, ast.Await) else call
    return isinstance(call, ast.Call) and bool(SLEEP.match(test.module.dotted(call.func))) and not test.within(call, ast.While)


def later_checks(test: Reader, after: ast.stmt) -> List[ast.stmt]:
    """Return the places, past a statement, at which the test may take its work for done."""
    later = [s for s in statements(test) if s.lineno > (after.end_lineno or 0) and not isinstance(s, FUNCTIONS)]
    checks = [s for s in later if is_sleep(test, s) or is_assertion(test.module, s)]
    # The check may be of something that was read just before it.
    reads = [s for s in later if checks and s.lineno < checks[0].lineno and isinstance(s, ast.Assign)]
    return checks[:1] + reads[::-1][:2] + checks[1:3]


def wait_at(test: Reader, editor: Editor, check: ast.stmt, lines: List[str]) -> None:
    editor.rewrite(check, lines) if is_sleep(test, check) else editor.insert_before(check, lines)


def start_of(statement: ast.stmt) -> Optional[ast.expr]:
    """Return what a statement calls start() on."""
    call = statement.value if isinstance(statement, ast.Expr) else None
    return call.func.value if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute) and call.func.attr == "start" else None


def join(case: Case) -> Iterator[Editors]:
    """Join the threads that the test itself starts."""
    test = case.test
    starts = [(s, thread) for s in statements(test) for thread in [start_of(s)] if thread]
    if not starts or not any(THREAD.match(name) for name, _ in test.calls):
        return
    for check in later_checks(test, starts[-1][0]):
        editors = Editors()
        editor, joins = editors[test.module], []
        for statement, thread in starts:
            loops = [outer for outer in test.module.around(statement) if isinstance(outer, ast.For) and outer not in test.module.around(check)]
            name = editor.fresh("thread") if isinstance(thread, ast.Call) else editor.text(thread)
            starting = [f"{name} = {editor.text(thread)}"] * isinstance(thread, ast.Call) + [f"{name}.start()"]
            if loops:
                started = editor.fresh("started")
                editor.insert_before(loops[-1], [f"{started} = []"])
                starting.append(f"{started}.append({name})")
                joins += [f"for thread in {started}:", f"    thread.join({TIMEOUT})"]
            else:
                joins.append(f"{name}.join({TIMEOUT})")
            editor.rewrite(statement, starting)
        wait_at(test, editor, check, joins)
        yield editors


def join_new(case: Case) -> Iterator[Editors]:
    """Join whatever threads begin during the test, wherever they are made."""
    test = case.test
    first = test.function.body[ast.get_docstring(test.function) is not None]
    for check in later_checks(test, first):
        editors = Editors()
        editor = editors[test.module]
        threading, before = editor.need("threading"), editor.fresh("threads_before")
        editor.insert_before(first, [f"{before} = set({threading}.enumerate())"])
        wait_at(test, editor, check, [f"for thread in set({threading}.enumerate()) - {before}:", f"    thread.join({TIMEOUT})"])
        yield editors


def condition(editor: Editor, assertion: ast.stmt) -> str:
    if isinstance(assertion, ast.Assert):
        return editor.text(assertion.test)
    if isinstance(assertion, ast.If):
        return ("not ({})" if any(is_failure(editor.module, s) for s in assertion.body) else "{}").format(editor.text(assertion.test))
    call = getattr(assertion, "value", None)
    if not isinstance(call, ast.Call) or getattr(call.func, "attr", "") not in CONDITIONS or call.keywords:
        raise Unpatchable
    simple = (ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.Constant, ast.List, ast.Dict)
    return CONDITIONS[getattr(call.func, "attr")].format(*(editor.text(a) if isinstance(a, simple) else f"({editor.text(a)})" for a in call.args))


def poll(case: Case) -> Iterator[Editors]:
    """Replace each sleep with a wait for the assertions that come straight after it."""
    test, editors = case.test, Editors()
    for sleep in [s for s in statements(test) if is_sleep(test, s)]:
        block = next(b for _, b in ast.iter_fields(test.module.parents[sleep]) if isinstance(b, list) and sleep in b)
        after = block[block.index(sleep) + 1 :]
        first = next((i for i, s in enumerate(after) if not isinstance(s, ast.Assign)), 0)
        checks = after[first : next((i for i in range(first, len(after)) if not is_assertion(test.module, after[i])), len(after))]
        if not checks:
            continue
        editor = editors[test.module]
        # What is read between the sleep and its checks is read afresh at each look.
        read = {target.id: editor.text(s.value) for s in after[:first] for target in s.targets if isinstance(target, ast.Name)}
        holds = " and ".join(f"({spelled_out(condition(editor, check), read)})" for check in checks)
        call = next(node for node in ast.walk(sleep) if isinstance(node, ast.Call))
        time, deadline = editor.need("time"), editor.fresh("deadline")
        editor.rewrite(sleep, [
            f"{deadline} = {time}.monotonic() + {TIMEOUT}",
            f"while not {holds if len(checks) == 1 else f'({holds})'} and {time}.monotonic() < {deadline}:",
            f"    {'await ' * isinstance(getattr(sleep, 'value'), ast.Await)}{editor.text(call.func)}(0.01)",
        ])
    yield editors


def spelled_out(expression: str, values: Dict[str, str]) -> str:
    """Put each name's value in its place, in an expression of one line."""
    names = [node for node in ast.walk(ast.parse(f"({expression})")) if isinstance(node, ast.Name) and node.id in values]
    if names and "\n" in expression:
        raise Unpatchable
    text = f"({expression})".encode()
    for name in sorted(names, key=lambda name: -name.col_offset):
        rest = {other: value for other, value in values.items() if other != name.id}
        text = text[: name.col_offset] + f"({spelled_out(values[name.id], rest)})".encode() + text[name.end_col_offset :]
    return text.decode()[1:-1]


def prolong(path: str, lines: List[int], seconds: float) -> str:
    """Return a file with the sleeps on some lines twice as long, and then some seconds."""
    editor = Editor(Module(path))
    for call in ast.walk(editor.module.tree):
        if isinstance(call, ast.Call) and call.lineno in lines and SLEEP.match(editor.module.dotted(call.func)):
            for duration in [*call.args, *(keyword.value for keyword in call.keywords)][:1]:
                editor.replace(duration, f"2 * ({editor.text(duration)}) + {seconds}")
    return editor.result()
