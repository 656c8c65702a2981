"""Finds the lines that could make a test flaky, in it and in what it calls."""

import ast
import re
from typing import Dict, Iterator, List, Optional, Tuple, TypedDict, Union

from source import Function, Module, Project, is_standard, starting_points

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


class Site(TypedDict):
    cause: str
    file: str
    line: int
    end: int
    what: str
    depth: int
    state: str
    use: int
    uses_product: bool


class Reader:
    """Reads one function."""

    def __init__(self, project: Project, module: Module, function: Function, depth: int) -> None:
        self.project, self.module, self.function, self.depth = project, module, function, depth
        self.nodes = [node for statement in function.body for node in ast.walk(statement)]
        self.parents = module.parents
        self.calls = [(module.dotted(node.func), node) for node in self.nodes if isinstance(node, ast.Call)]
        self.globals = {name for node in self.nodes if isinstance(node, ast.Global) for name in node.names}
        stored = {node.id for node in self.nodes if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)}
        self.locals = (stored | {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}) - self.globals

    def site(self, cause: str, node: ast.AST, what: str, state: str = "", use: int = READS, end: int = 0) -> Site:
        return {"cause": cause, "file": self.module.path, "line": node.lineno, "end": end, "what": what, "depth": self.depth, "state": state, "use": use, "uses_product": bool(end) and self.uses_product()}

    def uses_product(self) -> bool:
        """Report whether its file imports anything that may be under test."""
        return any(not is_standard(name) and name.split(".")[0] != "pytest" for name in self.module.imports.values())

    def sites(self) -> Iterator[Site]:
        yield self.site("", self.function, "", end=self.function.end_lineno or 0)
        yield from self.call_sites()
        for node in self.nodes:
            if isinstance(node, (ast.Name, ast.Attribute)):
                yield from self.state_sites(node)
            if self.is_unordered(node):
                yield self.site("unordered_collection", node, f"takes {'a set' if self.is_set(node) else 'a listing of files'} in its own order")

    def call_sites(self) -> Iterator[Site]:
        names = [name for name, _ in self.calls]
        joined = any(name.endswith(".join") and not name.startswith(("?", "os.path")) for name in names)
        for name, call in self.calls:
            if name.startswith("random.") and self.project.seeds_random:
                yield self.site("shared_state", call, "changes the state of the random generator", "random", CHANGES)
            if RANDOM.match(name) or self.is_unseeded(call) or self.generator_of(call):
                yield self.site("unseeded_randomness", call, f"calls {name}")
            elif CLOCK.match(name):
                yield self.site("live_clock", call, f"calls {name}")
            elif SLEEP.match(name) and not self.within(call, ast.While):
                yield self.site("fixed_sleep", call, f"calls {name}")
            elif THREAD.match(name) and not joined and not any(SLEEP.match(other) for other in names):
                yield self.site("unjoined_thread", call, f"makes a {name} that is never joined")
            elif name == "os.getenv":
                yield self.site("ambient_environment", call, "reads the environment", "environment")
            elif FILE_CHANGE.match(name) or name == "open" and any(isinstance(a, ast.Constant) and re.match(r"[wax]", str(a.value)) for a in call.args[1:2]):
                yield self.site("ambient_environment", call, "changes files or the working folder", "files", CHANGES)
            elif FILE_USE.match(name):
                yield self.site("ambient_environment", call, "depends on files or the working folder", "files")

    def is_unseeded(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Call) and bool(GENERATOR.match(self.module.dotted(node.func))) and not (node.args or node.keywords)

    def generator_of(self, call: ast.Call) -> str:
        """Return the module's variable that a call draws from, if that is an unseeded generator."""
        owner = self.module.dotted(call.func).rpartition(".")[0]
        made = [node.value for node in self.module.tree.body if isinstance(node, ast.Assign) and self.module.dotted(node.targets[0]) == owner]
        return owner if any(map(self.is_unseeded, made)) else ""

    def within(self, node: ast.AST, kind: type) -> bool:
        return any(isinstance(parent, kind) for parent in self.module.around(node))

    def state_sites(self, node: Union[ast.Name, ast.Attribute]) -> Iterator[Site]:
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

    def is_unordered(self, node: ast.AST) -> bool:
        is_listing = isinstance(node, ast.Call) and bool(LISTING.match(self.module.dotted(node.func)))
        return (is_listing or self.is_set(node)) and self.order_is_used(node)

    def is_set(self, node: Optional[ast.AST]) -> bool:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            values = [n.value for n in self.nodes + list(self.module.tree.body) if isinstance(n, ast.Assign) and any(isinstance(t, ast.Name) and t.id == node.id for t in n.targets)]
            return any(not isinstance(value, (ast.Name, ast.BinOp)) and self.is_set(value) or self.is_set_operation(value) for value in values)
        if isinstance(node, ast.BinOp):
            return any(self.is_set(side) or self.module.dotted(getattr(side, "func", side)).endswith(".keys") for side in (node.left, node.right))
        return isinstance(node, (ast.Set, ast.SetComp)) or isinstance(node, ast.Call) and self.module.dotted(node.func) in ("set", "frozenset")

    def is_set_operation(self, node: ast.AST) -> bool:
        """Report whether an operator is applied to a set that is made there."""
        return isinstance(node, ast.BinOp) and any(not isinstance(side, (ast.Name, ast.BinOp)) and self.is_set(side) for side in (node.left, node.right))

    def order_is_used(self, node: ast.AST) -> bool:
        parent = self.parents.get(node)
        if isinstance(parent, ast.Call) and node in parent.args:
            return re.match(r"(list|tuple|iter|enumerate|zip|str|repr|.*\.join)$", self.module.dotted(parent.func)) is not None
        if isinstance(parent, (ast.For, ast.comprehension)):
            return parent.iter is node
        return not self.is_set(node) or isinstance(parent, ast.Attribute) and parent.attr == "pop"


def reach(project: Project, address: List[str]) -> List[Reader]:
    """Return a reader of a test, and then of each function that it leads to."""
    return leads_to(project, starting_points(project, address))


def leads_to(project: Project, queue: List[Tuple[Module, Function, int]]) -> List[Reader]:
    """Follow the calls of some functions, each at its depth, and the functions that they hand on."""
    readers: Dict[Function, Reader] = {}
    for module, function, depth in queue:  # which grows, a depth at a time
        if function in readers or depth > DEEPEST:
            continue
        readers[function] = Reader(project, module, function, depth)
        for node in readers[function].nodes:
            read = project.callees(module, node.attr) if isinstance(node, ast.Attribute) else []
            queue += [(m, f, depth + 1) for m, f in read if any(m.dotted(d).endswith("property") for d in f.decorator_list)]
        for name, call in readers[function].calls:
            handed = [keyword.value for keyword in call.keywords if keyword.arg == "target"]
            handed += [value for value in call.args + [keyword.value for keyword in call.keywords] if isinstance(value, ast.Attribute)]
            for called in [name] + [module.dotted(value) for value in handed]:
                if not is_standard(called):
                    queue += [(m, f, depth + 1) for m, f in project.callees(module, called.split(".")[-1])]
    return list(readers.values())


def sites(address: List[str]) -> List[Site]:
    readers = reach(Project(), address)
    seeded = any(name.endswith("random.seed") and call.args and isinstance(call.args[0], ast.Constant) for reader in readers for name, call in reader.calls)
    found = [site for reader in readers for site in sorted(reader.sites(), key=lambda site: site["line"])]
    return [site for site in found if not (seeded and "random." in site["what"])]
