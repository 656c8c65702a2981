"""Knows a test's assertions, and negates them."""

import ast
import re
from typing import Dict, List, TypedDict

from edit import Editors, Unpatchable
from source import FUNCTIONS, Module, Project, names_in, own_nodes, starting_points

ASSERTS = re.compile(r"(.*\.)?(_?(assert|check|verify|expect)\w*|fail\w*|raises|warns)$")


class Negation(TypedDict):
    text: str
    line: int
    files: Dict[str, str]


def is_failure(module: Module, node: ast.AST) -> bool:
    """Report whether a statement fails the test whenever it is reached."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return module.dotted(node.value.func).split(".")[-1] == "fail"
    if isinstance(node, ast.Assert):
        return isinstance(node.test, ast.Constant) and not node.test.value
    return isinstance(node, ast.Raise) and "AssertionError" in names_in(node)


def is_assertion(module: Module, node: ast.AST) -> bool:
    if isinstance(node, ast.If):
        return any(is_failure(module, statement) for statement in node.body + node.orelse)
    if isinstance(node, (ast.With, ast.AsyncWith)):
        return any(isinstance(i.context_expr, ast.Call) and ASSERTS.match(module.dotted(i.context_expr.func)) for i in node.items)
    if isinstance(node, ast.Expr):
        call = node.value.value if isinstance(node.value, ast.Await) else node.value
        return isinstance(call, ast.Call) and bool(ASSERTS.match(module.dotted(call.func)))
    return isinstance(node, ast.Assert) or is_failure(module, node)


def identity(module: Module, assertion: ast.AST) -> str:
    """Spell out an assertion, and all that decides whether it runs and whether its failure counts."""
    parts, inner = [ast.dump(assertion.test if isinstance(assertion, (ast.Assert, ast.If)) else assertion)], assertion
    for outer in module.around(assertion):
        if isinstance(outer, (*FUNCTIONS, ast.ClassDef)):
            parts.append(outer.name)
        elif isinstance(outer, (ast.If, ast.While)):
            parts.append(f"{inner in outer.body} {ast.dump(outer.test)}")
        elif isinstance(outer, (ast.For, ast.AsyncFor)):
            parts.append(ast.dump(outer.iter))
        elif isinstance(outer, ast.Try) and outer.handlers:
            parts.append(str([handler.type and ast.dump(handler.type) for handler in outer.handlers]))
        elif isinstance(outer, (ast.With, ast.AsyncWith)) and (is_assertion(module, outer) or "suppress" in str([ast.dump(i) for i in outer.items])):
            parts.append("with")
        inner = outer
    return " in ".join(parts)


def negations(address: List[str]) -> List[Negation]:
    """Return a test's file once for each assertion, changed to fail where that holds."""
    found: List[Negation] = []
    for module, test, depth in starting_points(Project(), address):
        assertions = [node for node in own_nodes(test) if isinstance(node, ast.stmt) and is_assertion(module, node) and not is_failure(module, node)]
        # A test with no assertion of its own passes by reaching its end.
        for statement in (assertions or test.body[-1:]) if depth == 0 else []:
            editors, failure = Editors(), 'raise AssertionError("inquest: negated")'
            editor = editors[module]
            if isinstance(statement, ast.Assert):
                editor.replace(statement, f'assert not ({editor.text(statement.test)}), "inquest: negated"')
            elif isinstance(statement, ast.Expr):
                editor.replace(statement, f"{editor.text(statement)}; {failure}")
            else:
                try:
                    editor.insert_after(statement, [failure])
                except Unpatchable:
                    continue
            found.append({"text": identity(module, statement) if assertions else "", "line": statement.lineno, "files": editors.result()})
    return found
