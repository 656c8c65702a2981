"""A project's Python files as syntax trees. None of their code is run."""

import ast
import os
import sys
from typing import Dict, Iterator, List, Set, Tuple, Union

Function = Union[ast.FunctionDef, ast.AsyncFunctionDef]
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
SET_UP = {"setUp", "setUpClass", "setup_method", "setup_class", "setup_function", "setup_module"}


def is_standard(name: str) -> bool:
    """Report whether a dotted name is of the standard library, as far as this Python can tell."""
    known = getattr(sys, "stdlib_module_names", ("asyncio", "copy", "datetime", "os", "random", "shutil", "sys", "tempfile", "threading", "time"))
    return name.split(".")[0] in known


def names_in(node: ast.AST) -> Set[str]:
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}


def own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """Walk a scope in source order, without entering the functions and classes that it defines."""
    for child in ast.iter_child_nodes(scope):
        yield child
        if not isinstance(child, (*FUNCTIONS, ast.ClassDef, ast.Lambda)):
            yield from own_nodes(child)


class Module:
    """One file: its functions, its variables, and what its imported names stand for."""

    def __init__(self, path: str) -> None:
        self.path = path
        try:
            with open(path, "rb") as file:
                self.tree = ast.parse(file.read())
        except (OSError, SyntaxError, ValueError):
            self.tree = ast.parse("")
        self.functions = [node for node in ast.walk(self.tree) if isinstance(node, FUNCTIONS)]
        self.parents = {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}
        self.imports: Dict[str, str] = {}
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Import):
                self.imports.update({a.asname or a.name.split(".")[0]: a.name if a.asname else a.name.split(".")[0] for a in node.names})
            elif isinstance(node, ast.ImportFrom):
                self.imports.update({a.asname or a.name: f"{node.module}.{a.name}" for a in node.names})
        self.variables = {
            name.id
            for node in self.tree.body
            if isinstance(node, (ast.Assign, ast.AnnAssign))
            for target in (node.targets if isinstance(node, ast.Assign) else [node.target])
            for name in ast.walk(target)
            if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store)
        }

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        """Yield what a node is in, innermost first."""
        while node in self.parents:
            node = self.parents[node]
            yield node

    def dotted(self, node: ast.AST) -> str:
        """Spell out a name through the imports. What is no name comes out as "?"."""
        if isinstance(node, ast.Attribute):
            return f"{self.dotted(node.value)}.{node.attr}"
        return self.imports.get(node.id, node.id) if isinstance(node, ast.Name) else "?"


def python_files(top: str) -> Iterator[str]:
    """Yield the path, from a folder, of each of the project's own below it."""
    for folder, folders, files in os.walk(top):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in ("node_modules", "venv", "__pycache__"))
        paths = (os.path.join(folder, name) for name in sorted(files) if name.endswith(".py"))
        yield from (os.path.relpath(path, top).replace(os.sep, "/") for path in paths if os.path.isfile(path))


class Project:
    def __init__(self) -> None:
        self.modules = {path: Module(path) for path in python_files(".")}
        self.variables = {name for module in self.modules.values() for name in module.variables}
        self.seeds_random = any(m.dotted(n.func) == "random.seed" for m in self.modules.values() for n in m.parents if isinstance(n, ast.Call))
        self.by_name: Dict[str, List[Tuple[Module, Function]]] = {}
        for module in self.modules.values():
            for function in module.functions:
                self.by_name.setdefault(function.name, []).append((module, function))
            for node in ast.walk(module.tree):
                if isinstance(node, ast.ClassDef):
                    self.by_name.setdefault(node.name, []).extend((module, f) for f in node.body if isinstance(f, FUNCTIONS) and f.name == "__init__")

    def callees(self, caller: Module, name: str) -> List[Tuple[Module, Function]]:
        """Without types, a call is to the functions of its name: those of the same file, else if few."""
        found = self.by_name.get(name, [])
        return [pair for pair in found if pair[0] is caller] or (found if len(found) <= 3 else [])


def starting_points(project: Project, address: List[str]) -> List[Tuple[Module, Function, int]]:
    """Return the test of a file, classes and name; and at one remove its set-up and fixtures."""
    module, names = project.modules.get(address[0]) or Module(address[0]), address[1:]
    scope: List[ast.stmt] = module.tree.body
    around = list(scope)
    for name in names[:-1]:
        scope = next((node.body for node in scope if isinstance(node, ast.ClassDef) and node.name == name), [])
        around += scope
    tests = [(module, node) for node in scope if isinstance(node, FUNCTIONS) and node.name == names[-1]] or project.callees(module, names[-1])  # or it is inherited
    helpers = [(module, node) for node in around if isinstance(node, FUNCTIONS) and (node.name in SET_UP or "autouse" in "".join(map(ast.dump, node.decorator_list)))]
    for _, test in tests:
        helpers += [pair for argument in test.args.args for pair in project.callees(module, argument.arg) if pair[1].decorator_list]
    return [(m, f, 0) for m, f in tests] + [(m, f, 1) for m, f in helpers]
