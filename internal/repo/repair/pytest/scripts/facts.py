"""Says what a test file checks and how, so that two versions of it can be compared."""

import ast
import builtins
import re
from typing import Iterator, List, Optional, TypedDict, Union

from assertions import identity, is_assertion
from read import MUTATOR, SLEEP
from source import FUNCTIONS, Module, is_standard, names_in, own_nodes

SKIPS = re.compile(r"(pytest|_pytest|unittest)\.(.*\.)?(skip|xfail|importorskip|exit$|expectedFailure|SkipTest)|.*\.skipTest$")
RETRIES = re.compile(r"(?i).*(flaky|retry|retries|rerun|tenacity|backoff)")
HARMLESS_DECORATOR = re.compile(r"pytest\.(fixture|mark\.usefixtures)$|(.*\.)?patch(\.\w+)?$|freezegun\.|time_machine\.|(class|static)method$")
REPLACES = re.compile(r"(.*\.)?(setattr|setitem|patch|patch\.object|patch\.multiple)$")
# Replacing these takes chance out of a test, and none of the code that it tests.
CHANCE = re.compile(r"(.*\.)?(random\.\w+|(time|monotonic|perf_counter)(_ns)?|datetime|date|_?(utc)?now|today|clock|sleep|uuid[14]|urandom)$")
CLAMPS = {"min", "max", "abs", "round"}
COLLECTION = {"collect_ignore", "collect_ignore_glob", "pytest_plugins", "pytestmark", "__test__"}


class Fact(TypedDict):
    kind: str
    line: int
    text: str
    harmless: bool


class Scope:
    """Reads the top of a module, a class or a function."""

    def __init__(self, module: Module, node: ast.AST) -> None:
        self.module, self.node, self.nodes = module, node, list(own_nodes(node))
        self.name: str = getattr(node, "name", "")
        self.assertions = [n for n in self.nodes if is_assertion(module, n)]
        everywhere = [n for n in ast.walk(node) if is_assertion(module, n)]
        self.checked = {name for assertion in everywhere for name in names_in(assertion)} - {"self"}
        for binding in sorted((n for n in ast.walk(node) if isinstance(n, (ast.Assign, ast.For))), key=lambda n: -n.lineno):
            targets, value = (binding.targets, binding.value) if isinstance(binding, ast.Assign) else ([binding.target], binding.iter)
            if any(names_in(target) & self.checked for target in targets):
                self.checked |= names_in(value) - {"self"}
        self.locals = {n.id for n in self.nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}

    def fact(self, kind: str, node: ast.AST, text: str = "", harmless: bool = False) -> Fact:
        return {"kind": kind, "line": getattr(node, "lineno", 1), "text": text if kind == "input" else f"{self.name}: {text}", "harmless": harmless}

    def called(self, node: ast.AST) -> str:
        return self.module.dotted(node.func) if isinstance(node, ast.Call) else ""

    def facts(self) -> Iterator[Fact]:
        yield from (self.fact("assertion", node, identity(self.module, node)) for node in self.assertions)
        if self.name.startswith("pytest_"):
            yield self.fact("hook", self.node, ast.dump(self.node))
        for decorator in getattr(self.node, "decorator_list", []):
            name = self.called(decorator) or self.module.dotted(decorator)
            if not HARMLESS_DECORATOR.match(name):
                yield self.fact("retry" if RETRIES.match(name) else "hook", decorator, name)
        for node in self.nodes:
            yield from self.control(node)
            yield from self.values(node)

    def control(self, node: ast.AST) -> Iterator[Fact]:
        name = self.module.dotted(node) if isinstance(node, (ast.Name, ast.Attribute)) else ""
        if SKIPS.match(name):
            yield self.fact("skip", node, ast.dump(self.module.parents[node]))
        elif name.startswith("pytest.mark.") and RETRIES.match(name):
            yield self.fact("retry", node, name)
        elif name.split(".")[-1] in COLLECTION:
            yield self.fact("hook", node, ast.dump(self.module.parents[node]))
        elif isinstance(node, (ast.Return, ast.Continue, ast.Break, ast.ExceptHandler)) and (self.assertions or self.name.startswith("test")):
            yield self.fact("exit", node, "".join(ast.dump(outer.test) for outer in self.module.around(node) if isinstance(outer, ast.If)))
        elif isinstance(node, (ast.For, ast.While)):
            yield from self.loop(node)
        elif SLEEP.match(self.called(node)) and not any(isinstance(outer, ast.While) for outer in self.module.around(node)):
            yield self.fact("sleep", node, ast.dump(node))

    def loop(self, loop: Union[ast.For, ast.While]) -> Iterator[Fact]:
        """A loop that can end early tries again. One that only sleeps and looks is waiting."""
        inside = list(own_nodes(loop))
        if isinstance(loop, ast.For) and not any(isinstance(n, (ast.Break, ast.Return)) for n in inside):
            return
        waits = any(SLEEP.match(self.called(n)) for n in inside) and not any(isinstance(n, ast.ExceptHandler) or n in self.assertions for n in inside)
        yield self.fact("poll" if waits else "retry", loop)

    def values(self, node: ast.AST) -> Iterator[Fact]:
        parent = self.module.parents[node]
        if isinstance(node, ast.Constant) and not isinstance(parent, ast.Expr) and node.value is not None:
            if not any(SLEEP.match(self.called(outer)) for outer in self.module.around(node)):
                yield self.fact("input", node, repr(node.value).strip("'").rsplit("/", 1)[-1])  # a file may move to another folder
        elif isinstance(node, ast.Call) and not is_standard(self.called(node)) and self.called(node) != "list":  # which may become sorted
            yield self.fact("input", node, self.called(node).split(".")[-1] + "()")
        if self.rebinds(node) in self.checked:
            yield self.fact("rebinding", node, self.rebinds(node))
        if isinstance(node, ast.Assign) and any(names_in(target) & self.checked for target in node.targets):
            yield from (self.fact("rebinding", node, how) for how in self.bends(node))
        if isinstance(node, ast.stmt) and self.changed(node):
            yield self.fact("rebinding", node, ast.dump(node), harmless=not self.overwrites_result(node))
        replaced = self.replaced(node)
        if replaced and (not CHANCE.match(replaced) or self.is_for_good(node)):
            yield self.fact("stub", node, replaced)

    def changed(self, statement: ast.stmt) -> str:
        """Return the name of what a statement changes in place."""
        target = getattr(statement, "targets", [getattr(statement, "target", None)])[0]
        if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call) and isinstance(statement.value.func, ast.Attribute):
            target = statement.value.func.value if MUTATOR.match(statement.value.func.attr) else None
        elif not isinstance(target, (ast.Attribute, ast.Subscript)):
            return ""
        while isinstance(target, ast.Subscript):
            target = target.value
        return self.module.dotted(target) if target else ""

    def overwrites_result(self, change: ast.stmt) -> bool:
        """Report whether a change comes after the test has acted, and is what the next assertion reads."""
        check = next((a for a in self.assertions if isinstance(a, ast.stmt) and a.lineno > change.lineno), None)
        if check is None:
            return False
        calls = [n for n in self.nodes if isinstance(n, ast.Call) and not MUTATOR.match(self.called(n).split(".")[-1])]
        acts = [n.lineno for n in calls if n.lineno < check.lineno and not is_standard(self.called(n)) and not hasattr(builtins, self.called(n))]
        between = [n for n in self.nodes if isinstance(n, ast.Assign) and change.lineno < n.lineno < check.lineno]
        read = {self.module.dotted(n) for part in [check, *(n.value for n in between)] for n in ast.walk(part)}
        return bool(acts) and max(acts) < change.lineno and self.changed(change) in read

    def is_for_good(self, node: ast.AST) -> bool:
        """Report whether a node assigns to something imported, and nothing in the file assigns it back."""
        if not isinstance(node, ast.Assign) or not names_in(node.targets[0]) & set(self.module.imports):
            return False
        stored = [self.module.dotted(n) for n in ast.walk(self.module.tree) if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)]
        return stored.count(self.module.dotted(node.targets[0])) == 1

    def bends(self, assignment: ast.Assign) -> Iterator[str]:
        """Yield each way in which an assignment could make a result fit what is expected."""
        for node in ast.walk(assignment.value):
            if isinstance(node, (ast.boolop, ast.cmpop, ast.operator, ast.IfExp)) and not isinstance(node, ast.Div):  # which also joins paths
                yield type(node).__name__
            elif self.called(node) in CLAMPS:
                yield self.called(node)
        # Shared state may be reset, but not to what the test has got.
        if names_in(assignment.value) & self.checked & self.locals and self.assertions:
            yield from (self.module.dotted(t) for t in assignment.targets if isinstance(t, (ast.Attribute, ast.Subscript)))

    def rebinds(self, node: ast.AST) -> str:
        """Return the name that a node gives a value to, or the local whose value it changes."""
        parent = self.module.parents[node]
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            return node.name
        if not isinstance(node, ast.Name):
            return ""
        if isinstance(node.ctx, ast.Store):
            is_copy = isinstance(parent, ast.Assign) and self.called(parent.value).startswith("copy.") and node.id in names_in(parent.value)
            is_global = any(isinstance(n, ast.Global) and node.id in n.names for n in self.nodes)
            return "" if is_copy or is_global and not self.assertions else node.id
        changes = isinstance(parent, (ast.Subscript, ast.Attribute)) and (not isinstance(parent.ctx, ast.Load) or bool(MUTATOR.match(getattr(parent, "attr", ""))))
        return node.id if changes and node.id in self.locals else ""

    def replaced(self, node: ast.AST) -> str:
        """Return what a node puts other code in the place of."""
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], (ast.Attribute, ast.Subscript)):
            return self.module.dotted(node.targets[0]) if self.is_code(node.value) else ""
        if not isinstance(node, ast.Call) or not REPLACES.match(self.called(node)) or not node.args:
            return ""
        parts = 1 if isinstance(node.args[0], ast.Constant) else 2
        target = ".".join(str(a.value) if isinstance(a, ast.Constant) else self.module.dotted(a) for a in node.args[:parts])
        return target if self.is_code(next(iter(node.args[parts:]), None)) else ""

    def is_code(self, value: Optional[ast.AST]) -> bool:
        if value is None or isinstance(value, ast.Lambda) or re.search(r"Mock$|partial$|autospec$", self.called(value)):
            return True
        if not isinstance(value, ast.Name):
            return False
        assigned = [n.value for n in ast.walk(self.module.tree) if isinstance(n, ast.Assign) and value.id in names_in(n.targets[0]) and not isinstance(n.value, ast.Name)]
        if hasattr(builtins, value.id) and not assigned:
            return True
        return any(getattr(n, "name", "") == value.id for n in ast.walk(self.module.tree)) or any(map(self.is_code, assigned))


def inspect(path: str) -> List[Fact]:
    module = Module(path)
    scopes = [node for node in ast.walk(module.tree) if isinstance(node, (ast.Module, ast.ClassDef, *FUNCTIONS))]
    return [fact for node in scopes for fact in Scope(module, node).facts()]
