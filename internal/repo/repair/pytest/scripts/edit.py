"""Changes a Python file at the places that its syntax tree gives, and nowhere else."""

import ast
import base64
import io
import re
import tokenize
from typing import Dict, Iterable, List, Optional, Set, Tuple, Union

from source import FUNCTIONS, Function, Module, is_standard, names_in

Node = Union[ast.stmt, ast.expr]


class Unpatchable(Exception):
    """The source does not have the shape that a patch needs."""


class Editor:
    """Collects changes to one file. It keeps the file's encoding, line ends and indentation."""

    def __init__(self, module: Module) -> None:
        self.module = module
        with open(module.path, "rb") as file:
            raw = file.read()
        self.encoding = tokenize.detect_encoding(io.BytesIO(raw).readline)[0]
        self.lines = raw.decode(self.encoding).encode().splitlines(keepends=True)  # the tree's columns count UTF-8
        self.newline = "\r\n" if b"\r\n" in raw else "\n"
        indents = [self.indent(node.body[0]) for node in module.tree.body if isinstance(node, (*FUNCTIONS, ast.ClassDef))]
        self.step = next(filter(None, indents), "    ")
        self.changes: List[Tuple[int, int, str]] = []
        self.imported: Dict[str, str] = {}
        self.names: Set[str] = set(re.findall(r"\w+", raw.decode(self.encoding)))

    def offset(self, line: Optional[int], column: Optional[int] = 0) -> int:
        return sum(map(len, self.lines[: (line or 1) - 1])) + (column or 0)

    def span(self, node: Node) -> Tuple[int, int]:
        return self.offset(node.lineno, node.col_offset), self.offset(node.end_lineno, node.end_col_offset)

    def text(self, node: Node) -> str:
        start, end = self.span(node)
        return b"".join(self.lines)[start:end].decode()

    def indent(self, node: ast.stmt) -> str:
        line = self.lines[node.lineno - 1].decode()
        return line[: len(line) - len(line.lstrip(" \t"))]

    def block(self, like: ast.stmt, lines: Iterable[str]) -> str:
        """Lay out lines, indented by fours, to stand beside a statement that has its lines to itself."""
        rest = self.lines[(like.end_lineno or 1) - 1][like.end_col_offset :].strip()
        if like.col_offset != len(self.indent(like)) or rest[:1] not in (b"", b"#"):
            raise Unpatchable
        laid = (self.indent(like) + self.step * ((len(line) - len(line.lstrip(" "))) // 4) + line.lstrip(" ") if line else "" for line in lines)
        return "".join(line + self.newline for line in laid)

    def replace(self, node: Node, text: str) -> None:
        self.changes.append((*self.span(node), text))

    def rewrite(self, statement: ast.stmt, lines: Iterable[str]) -> None:
        self.replace(statement, self.block(statement, lines).strip())

    def insert_before(self, statement: ast.stmt, lines: Iterable[str]) -> None:
        """Insert above a statement's decorators, and the comments on it."""
        line = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
        while line > 1 and self.lines[line - 2].lstrip().startswith(b"# ") and b"coding" not in self.lines[line - 2]:
            line -= 1
        self.changes.append((self.offset(line), self.offset(line), self.block(statement, lines)))

    def insert_after(self, statement: ast.stmt, lines: Iterable[str]) -> None:
        last = statement.end_lineno or 1
        unended = "" if self.lines[last - 1].endswith((b"\n", b"\r")) else self.newline
        self.changes.append((self.offset(last + 1), self.offset(last + 1), unended + self.block(statement, lines)))

    def fresh(self, name: str) -> str:
        """Return a name like this that the file does not have."""
        chosen = next(c for c in [name] + [f"{name}_{n}" for n in range(2, len(self.names) + 3)] if c not in self.names)
        self.names.add(chosen)
        return chosen

    def need(self, name: str) -> str:
        """Return what a module is called in this file, importing it if need be."""
        for statement in self.module.tree.body:
            for alias in statement.names if isinstance(statement, ast.Import) else []:
                if alias.name == name or not alias.asname and alias.name.startswith(name + "."):
                    return alias.asname or name
        root = name.split(".")[0]
        taken = self.module.imports.get(root, root) != root or root in self.module.variables
        if name not in self.imported:
            self.imported[name] = self.fresh(name.replace(".", "_") + "_module") if taken else name
        return self.imported[name]

    def define_fixture(self, above: ast.stmt, name: str, parameters: str, body: List[str], settings: str = "") -> str:
        """Return the name that it gets."""
        pytest, name = self.need("pytest"), self.fresh(name)
        # A module that only functions import is imported likewise, or linters see it defined twice.
        local = [m for m, called in self.imported.items() if m != "pytest" and m == called and m in self.module.imports]
        body = [f"import {self.imported.pop(m)}" for m in local] + body
        self.insert_before(above, [f"@{pytest}.fixture{settings}", f"def {name}({parameters}):", *("    " + line if line else "" for line in body), "", ""])
        return name

    def use_fixture(self, tests: List[Function], name: str, parameters: str, body: List[str]) -> None:
        """Define a fixture above the first of some tests, and have each use it."""
        first = min(tests, key=lambda test: test.lineno)
        top = next(node for node in self.module.tree.body if node is first or node in self.module.around(first))
        pytest, name = self.need("pytest"), self.define_fixture(top, name, parameters, body)
        for test in tests:
            self.changes.append((self.offset(test.lineno), self.offset(test.lineno), self.block(test, [f'@{pytest}.mark.usefixtures("{name}")'])))

    def import_changes(self) -> List[Tuple[int, int, str]]:
        """Place each new import where a sorter would: the standard library's first, by name."""
        body = self.module.tree.body
        start = next(i for i, node in enumerate(body) if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) or getattr(node, "module", "") == "__future__"))
        end = next((i for i in range(start, len(body)) if not isinstance(body[i], (ast.Import, ast.ImportFrom))), len(body) - 1)
        standard = [node for node in body[start:end] if is_standard(getattr(node, "module", None) or getattr(node, "names")[0].name)]
        lines = {name: f"import {name}" + (f" as {called}" if called != name else "") for name, called in sorted(self.imported.items())}
        ours, others = [lines[name] for name in lines if is_standard(name)], [lines[name] for name in lines if not is_standard(name)]
        earlier, self.changes = self.changes, []
        if not standard:
            groups = [line for group in (ours, others) if group for line in [*group, ""]]
            self.insert_before(body[start], groups + [""] * (bool(groups) and start == end))
        else:
            for line in ours:
                later = [node for node in standard if isinstance(node, ast.ImportFrom) or self.text(node) > line]
                self.insert_before(later[0], [line]) if later else self.insert_after(standard[-1], [line])
            if others:
                self.insert_after(standard[-1], ["", *others])
        changes, self.changes = self.changes, earlier
        return changes

    def unused_imports(self, changed: str) -> List[Tuple[int, int, str]]:
        """Remove the imports of one name whose last use the changes have removed."""
        try:
            gone = names_in(self.module.tree) - names_in(ast.parse(changed))
        except SyntaxError:
            raise Unpatchable from None
        imports = [node for node in self.module.tree.body if isinstance(node, (ast.Import, ast.ImportFrom)) and len(node.names) == 1]
        unused = [node for node in imports if (node.names[0].asname or node.names[0].name) in gone and self.block(node, [""])]
        return [(self.offset(node.lineno), self.offset((node.end_lineno or 0) + 1), "") for node in unused]

    def spliced(self, changes: List[Tuple[int, int, str]]) -> str:
        source, pieces, done = b"".join(self.lines), [], 0
        for start, end, text in sorted(changes, key=lambda change: change[:2]):
            if start < done:
                raise Unpatchable
            pieces += [source[done:start], text.encode()]
            done = end
        return b"".join([*pieces, source[done:]]).decode()

    def result(self) -> str:
        """Return the changed file in base64."""
        changes = self.import_changes() + self.changes
        changed = self.spliced(changes + self.unused_imports(self.spliced(changes)))
        return base64.b64encode(changed.encode(self.encoding)).decode()


class Editors(Dict[Module, Editor]):
    """The changes of one patch."""

    pin = ""  # the seed, time or order that it sets

    def __missing__(self, module: Module) -> Editor:
        return self.setdefault(module, Editor(module))

    def result(self) -> Dict[str, str]:
        return {module.path: editor.result() for module, editor in self.items()}
