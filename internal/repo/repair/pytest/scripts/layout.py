"""Tells test source from the product's, which may have a package called test of its own."""

import ast
import os
import re
from typing import List, Set

from source import Module, python_files

TEST_MODULE = re.compile(r"test_.*\.py$|.*_test\.py$|tests\.py$")
TEST_FOLDER = re.compile(r"(.*/)?tests?(?=/)")


def is_test_module(path: str) -> bool:
    return bool(TEST_MODULE.match(os.path.basename(path)))


def test_folder(path: str) -> str:
    """Return the nearest folder called test or tests that a file is in, if any."""
    found = TEST_FOLDER.match(path)
    return found.group() if found else ""


def is_shipped(top: str, folder: str) -> bool:
    parent = os.path.dirname(folder)
    return os.path.basename(folder) == "test" and (os.path.basename(parent) == "src" or os.path.exists(os.path.join(top, parent, "__init__.py")))


def imported_names(path: str) -> Set[str]:
    """Return each part of each name that a file imports."""
    with open(path, "rb") as file:
        if b"test" not in file.read():  # which spares parsing most of a project
            return set()
    imports = [node for node in ast.walk(Module(path).tree) if isinstance(node, (ast.Import, ast.ImportFrom))]
    return {part for node in imports for alias in node.names for part in f"{getattr(node, 'module', '')}.{alias.name}".split(".")}


def test_source(top: str, files: List[str]) -> List[str]:
    """Return those of some files that only tests use. Top is that of the repository."""
    present = list(python_files(top))
    folders = {test_folder(path) for path in present if is_test_module(path)} - {""}
    # One that is shipped in a package, or is all the code there is, may be the product.
    has_product = any(not test_folder(path) and not is_test_module(path) and os.path.basename(path) not in ("setup.py", "conftest.py") for path in present)
    folders = {folder for folder in folders if has_product and not is_shipped(top, folder)}

    def marked_by(path: str) -> str:
        """Return the name of the module or package that makes a file look like test source."""
        if is_test_module(path) or os.path.basename(path) == "conftest.py":
            return os.path.basename(path)[: -len(".py")]
        return os.path.basename(test_folder(path)) if path.endswith(".py") and test_folder(path) in folders else ""

    used = {name for path in present if not marked_by(path) for name in imported_names(os.path.join(top, path))}
    return [file for file in files if marked_by(os.path.relpath(file, top).replace(os.sep, "/")) not in {"", *used}]
