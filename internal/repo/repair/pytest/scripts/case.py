"""What a patcher is told of a flaky test."""

import ast
import os
from typing import Dict, Iterator, List, Pattern, Set, Tuple, TypedDict

from read import Reader, reach
from source import Module, Project


class Change(TypedDict):
    """Something that a test left changed, as watch.py saw it. The test's own module has no name."""

    how: str
    module: str
    path: List[str]
    deep: bool
    # Its new value, where that is a plain one.
    now: str


class Culprit(TypedDict):
    address: List[str]
    changes: List[Change]
    files: List[str]
    temporary_files: List[str]


class Question(TypedDict):
    address: List[str]
    causes: List[str]
    seeds: List[int]
    instants: List[str]
    culprits: List[Culprit]
    needs: List[Culprit]
    # What any test leaves changed, by each file that has a culprit.
    file_changes: Dict[str, List[Change]]


class Case:
    def __init__(self, question: Question) -> None:
        self.project = Project()
        # The test's own reader is the first.
        self.readers = reach(self.project, question["address"])
        self.seeds, self.instants, self.file_changes = question["seeds"], question["instants"], question["file_changes"]
        self.culprits = [(test, culprit) for culprit in question["culprits"] for test in reach(self.project, culprit["address"])[:1]]
        self.needs = [(test, setter) for setter in question["needs"] for test in reach(self.project, setter["address"])[:1]]

    @property
    def test(self) -> Reader:
        return self.readers[0]

    def calls(self, pattern: Pattern[str]) -> Iterator[Tuple[Reader, str, ast.Call]]:
        """Yield the calls of a kind that the test leads to."""
        return ((reader, name, call) for reader in self.readers for name, call in reader.calls if pattern.match(name))

    def states(self) -> Set[str]:
        """Return the names of the state that the test uses."""
        return {site["state"].split(".")[-1] for reader in self.readers for site in reader.sites()}


def import_name(module: Module) -> str:
    """Return the name of a module from the top of its package."""
    folder, name = os.path.split(module.path[: -len(".py")])
    parts = [] if name == "__init__" else [name]
    while folder and os.path.exists(os.path.join(folder, "__init__.py")):
        folder, name = os.path.split(folder)
        parts.insert(0, name)
    return ".".join(parts)
