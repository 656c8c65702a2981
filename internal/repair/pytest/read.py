"""Finds the lines that could make a test flaky, in it and in what it calls.

Usage: python read.py FILE CLASS... FUNCTION, from the project's folder. It prints
a JSON list of sites. It only parses: none of the project's code is run.
"""

import ast
import json
import os
import re
import sys
from typing import Dict, Iterator, List, Optional, Set, Tuple, Union

Function = Union[ast.FunctionDef, ast.AsyncFunctionDef]
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
READS, SHARES, CHANGES = 0, 1, 2
DEEPEST = 3

RANDOM = re.compile(r"(numpy\.)?random\.(?!seed$|getstate$|setstate$|Random$|default_rng$|RandomState$)\w+$|uuid\.uuid[14]$|secrets\.|os\.urandom$")
GENERATOR = re.compile(r"random\.Random$|numpy\.random\.(default_rng|RandomState)$")
CLOCK = re.compile(r"time\.(time|monotonic|perf_counter)(_ns)?$|time\.(localtime|gmtime)$|datetime\.(datetime\.(now|utcnow|today)|date\.today)$")
SLEEP = re.compile(r"(time|asyncio)\.sleep$")
THREAD = re.compile(r"threading\.(Thread|Timer)$|multiprocessing\.Process$")
LISTING = re.compile(r"os\.(listdir|scandir|walk)$|glob\.i?glob$")
FILE_CHANGE = re.compile(r"os\.(chdir|mkdir|makedirs|remove|unlink|rename|rmdir)$|shutil\.|.*\.(write_text|write_bytes|mkdir|touch|unlink)$")
FILE_USE = re.compile(r"open$|os\.getcwd$|os\.path\.(exists|isfile|isdir)$|.*\.(read_text|read_bytes|exists)$")
MUTATOR = re.compile(r"(append|extend|insert|remove|pop|popitem|clear|update|add|discard|setdefault|sort|reverse|put|(un)?register|set[A-Z_]\w*)$")
SET_UP = {"setUp", "setUpClass", "setup_method", "setup_class", "setup_function", "setup_module"}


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

    def dotted(self, node: ast.AST) -> str:
        """Spell out a name through the imports. What is no name comes out as "?"."""
        if isinstance(node, ast.Attribute):
            return f"{self.dotted(node.value)}.{node.attr}"
        return self.imports.get(node.id, node.id) if isinstance(node, ast.Name) else "?"


class Project:
    def __init__(self) -> None:
        self.modules: Dict[str, Module] = {}
        for folder, folders, files in os.walk("."):
            folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in ("node_modules", "venv", "__pycache__"))
            for name in sorted(files):
                if name.endswith(".py"):
                    path = os.path.relpath(os.path.join(folder, name)).replace(os.sep, "/")
                    self.modules[path] = Module(path)
        self.variables = {name for module in self.modules.values() for name in module.variables}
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


class Reader:
    """Reads one function."""

    def __init__(self, project: Project, module: Module, function: Function, depth: int) -> None:
        self.project, self.module, self.depth = project, module, depth
        self.nodes = [node for statement in function.body for node in ast.walk(statement)]
        self.parents = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        self.calls = [(module.dotted(node.func), node) for node in self.nodes if isinstance(node, ast.Call)]
        self.globals = {name for node in self.nodes if isinstance(node, ast.Global) for name in node.names}
        stored = {node.id for node in self.nodes if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)}
        self.locals = (stored | {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}) - self.globals

    def site(self, category: str, node: ast.AST, what: str, state: str = "", use: int = READS) -> Dict[str, Union[str, int]]:
        return {"category": category, "file": self.module.path, "line": node.lineno, "what": what, "depth": self.depth, "state": state, "use": use}

    def sites(self) -> Iterator[Dict[str, Union[str, int]]]:
        yield from self.call_sites()
        for node in self.nodes:
            if isinstance(node, (ast.Name, ast.Attribute)):
                yield from self.state_sites(node)
            if self.is_set(node) and self.order_is_used(node):
                yield self.site("unordered_collection", node, "takes a set in its own order")

    def call_sites(self) -> Iterator[Dict[str, Union[str, int]]]:
        names = [name for name, _ in self.calls]
        joined = any(name.endswith(".join") and not name.startswith(("?", "os.path")) for name in names)
        for name, call in self.calls:
            if RANDOM.match(name) or GENERATOR.match(name) and not (call.args or call.keywords):
                yield self.site("unseeded_randomness", call, f"calls {name}")
            elif CLOCK.match(name):
                yield self.site("live_clock", call, f"calls {name}")
            elif SLEEP.match(name) and not self.within(call, ast.While):
                yield self.site("fixed_sleep", call, f"calls {name}")
            elif THREAD.match(name) and not joined and not any(SLEEP.match(other) for other in names):
                yield self.site("unjoined_thread", call, f"makes a {name} that is never joined")
            elif LISTING.match(name) and self.order_is_used(call):
                yield self.site("unordered_collection", call, f"takes {name} in its own order")
            elif name == "os.getenv":
                yield self.site("ambient_environment", call, "reads the environment", "environment")
            elif FILE_CHANGE.match(name) or name == "open" and any(isinstance(a, ast.Constant) and re.match(r"[wax]", str(a.value)) for a in call.args[1:2]):
                yield self.site("ambient_environment", call, "changes files or the working folder", "files", CHANGES)
            elif FILE_USE.match(name):
                yield self.site("ambient_environment", call, "depends on files or the working folder", "files")

    def within(self, node: ast.AST, kind: type) -> bool:
        parent = self.parents.get(node)
        return parent is not None and (isinstance(parent, kind) or self.within(parent, kind))

    def state_sites(self, node: Union[ast.Name, ast.Attribute]) -> Iterator[Dict[str, Union[str, int]]]:
        """Yield a use of something that outlives the function, at the longest name for it."""
        parent, root = self.parents.get(node), node
        while isinstance(root, ast.Attribute):
            root = root.value  # type: ignore[assignment]
        is_called = isinstance(parent, ast.Call) and parent.func is node
        if isinstance(parent, ast.Attribute) or not isinstance(root, ast.Name) or root.id in self.locals and root.id != "cls":
            return
        parts = self.module.dotted(node).split(".")
        use = self.use_of(node)
        if is_called:
            use = CHANGES if MUTATOR.match(parts.pop()) else SHARES
        state = next((part for part in reversed(parts) if part in self.project.variables), "")
        if parts[:2] == ["os", "environ"]:
            yield self.site("ambient_environment", node, ("changes" if use == CHANGES else "reads") + " the environment", "environment", CHANGES if use == CHANGES else READS)
            return
        if parts[:1] == ["sys"] and len(parts) > 1 and parts[1] in ("modules", "path", "argv", "meta_path"):
            state = "sys." + parts[1]
        elif not state and parts and (use == CHANGES and (len(parts) > 1 or not is_called) or not is_called and len(parts) > 1 and root.id[:1].isupper()):
            state = parts[-1]  # an attribute of a class or of another package
        if state:
            yield self.site("shared_state", node, f"{['reads', 'hands on', 'changes'][use]} {state}", state, use)

    def use_of(self, node: ast.AST) -> int:
        parent = self.parents.get(node)
        if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            return CHANGES
        if isinstance(parent, ast.Subscript) and parent.value is node:
            return self.use_of(parent)
        if isinstance(parent, ast.Attribute):  # a method of one of its elements
            return CHANGES if MUTATOR.match(parent.attr) else self.use_of(parent)
        return SHARES if isinstance(parent, (ast.Call, ast.keyword, ast.Assign, ast.Return, ast.Yield)) else READS

    def is_set(self, node: Optional[ast.AST]) -> bool:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            values = [n.value for n in self.nodes + list(self.module.tree.body) if isinstance(n, ast.Assign) and any(isinstance(t, ast.Name) and t.id == node.id for t in n.targets)]
            return any(not isinstance(value, ast.Name) and self.is_set(value) for value in values)
        return isinstance(node, (ast.Set, ast.SetComp)) or isinstance(node, ast.Call) and self.module.dotted(node.func) in ("set", "frozenset")

    def order_is_used(self, node: ast.AST) -> bool:
        parent = self.parents.get(node)
        if isinstance(parent, ast.Call) and node in parent.args:
            return re.match(r"(list|tuple|iter|enumerate|zip|str|repr|.*\.join)$", self.module.dotted(parent.func)) is not None
        if isinstance(parent, (ast.For, ast.comprehension)):
            return parent.iter is node
        return not self.is_set(node) or isinstance(parent, ast.Attribute) and parent.attr == "pop"


def starting_points(project: Project, module: Module, names: List[str]) -> List[Tuple[Module, Function, int]]:
    """Return the test, and at one remove its set-up and fixtures."""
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


def main() -> None:
    project = Project()
    queue = starting_points(project, project.modules.get(sys.argv[1]) or Module(sys.argv[1]), sys.argv[2:])
    seen: Set[Function] = set()
    sites: List[Dict[str, Union[str, int]]] = []
    seeded = False
    for module, function, depth in queue:  # which grows, a depth at a time
        if function in seen or depth > DEEPEST:
            continue
        seen.add(function)
        reader = Reader(project, module, function, depth)
        sites += sorted(reader.sites(), key=lambda site: int(site["line"]))
        for name, call in reader.calls:
            seeded = seeded or name.endswith("random.seed") and bool(call.args)
            handed = [keyword.value for keyword in call.keywords if keyword.arg == "target"]
            for called in [name] + [module.dotted(value) for value in handed]:
                if called.split(".")[0] not in getattr(sys, "stdlib_module_names", ()):
                    queue += [(m, f, depth + 1) for m, f in project.callees(module, called.split(".")[-1])]
    json.dump([site for site in sites if not (seeded and "random." in str(site["what"]))], sys.stdout)


if __name__ == "__main__":
    main()
