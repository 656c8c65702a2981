"""Runs some pytest items in a given order, and notes how each ends.

Usage: python drive.py PLAN.json [OUTPUT], from the project's folder. Notes are
lines of JSON, written as they happen, so that a run which is killed still says where.

With OUTPUT it stays, with pytest and its plugins loaded, and prints "inquest: ready".
For each line on its input it forks, runs whatever PLAN.json then holds, and prints
"inquest: done".
"""

import atexit
import contextlib
import copy
import gc
import importlib
import importlib.util
import json
import os
import re
import select
import signal
import sys
from typing import Callable, Dict, Generator, List, Optional

import pytest


def serve(output: str) -> None:
    """Return in a child that is to run the plan. The end of the input ends the child too."""
    with contextlib.suppress(Exception):  # each run would load it, and can tell of any trouble
        importlib.import_module("pdb")
    files = [getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())]
    if any(str(file).startswith(os.getcwd() + os.sep) for file in files):
        os._exit(0)  # a plugin of the project's own must be loaded anew for each run
    gc.freeze()
    os.write(1, b"\ninquest: ready\n")
    while os.read(0, 1):
        child = os.fork()
        if child == 0:
            os.setpgid(0, 0)
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(os.open(output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), 1)
            os.dup2(1, 2)
            return
        while not os.waitpid(child, os.WNOHANG)[0]:
            if select.select([0], [], [], 0.002)[0]:
                os.kill(child, signal.SIGKILL)
        with contextlib.suppress(OSError):
            os.killpg(child, signal.SIGKILL)
        os.write(1, b"\ninquest: done\n")
    os._exit(0)


def watcher(note: Callable[..., None]) -> object:
    """Return watch.py's plugin. That stays out of sys.modules, where the project may have a module of its name."""
    spec = importlib.util.spec_from_file_location("inquest_watch", os.path.join(os.path.dirname(__file__), "watch.py"))
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.Watcher(note)


def again(item: pytest.Item) -> pytest.Item:
    """Return an item that runs the same test, with its own instance and function fixtures."""
    other = copy.copy(item)
    if getattr(item, "cls", None):
        vars(other).pop("_instance", None)
        vars(other).pop("_obj", None)
    if hasattr(other, "_initrequest"):
        other._initrequest()
    return other


class Plan:
    def __init__(self) -> None:
        with open(sys.argv[1], encoding="utf-8") as file:
            fields = json.load(file)
        # Settings are the same for every run.
        self.settings: List[str] = fields["settings"]
        self.flags: List[str] = fields["flags"] or []
        self.files: List[str] = fields["files"] or []
        self.order: List[str] = fields["order"] or []
        self.twice: bool = fields["twice"]
        self.watch: bool = fields["watch"]
        self.notes: str = fields["notes"]


class Driver:
    def __init__(self, output: Optional[str] = None, *, is_first: bool = True) -> None:
        self.output, self.is_first = output, is_first
        self.plan = Plan()
        self.ids: Dict[str, str] = {}  # by node id

    def note(self, event: str, node_id: str, **more: str) -> None:
        fields = {"event": event, "id": self.ids.get(node_id, node_id), **more}
        self.notes.write(json.dumps(fields) + "\n")
        self.notes.flush()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)  # type: ignore[misc]  # pluggy has no types
    def pytest_load_initial_conftests(self, early_config: "pytest.Config", args: List[str]) -> Generator[None, None, None]:
        """This is the last moment at which none of the project's code has run."""
        if self.output:
            serve(self.output)
            self.plan = Plan()
        self.notes = open(self.plan.notes, "a", encoding="utf-8")
        early_config.add_cleanup(self.notes.close)
        if self.plan.watch:
            early_config.pluginmanager.register(watcher(self.note))
        args += self.plan.flags + self.plan.files
        early_config.known_args_namespace.file_or_dir += self.plan.files
        # Order and single attempts are the point, whatever the project's settings say.
        for plugins, flag in [(["xdist"], "-n0"), (["pytest_cov", "cov"], "--no-cov"), (["rerunfailures"], "--reruns=0")]:
            if any(early_config.pluginmanager.has_plugin(name) for name in plugins):
                args.append(flag)
        yield

    def pytest_collectreport(self, report: "pytest.CollectReport") -> None:
        if report.failed:
            self.note("uncollected", report.nodeid)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """Choose the order here, after every plugin has had its say."""
        by_id = {}
        for item in session.items:
            # A node id is relative to the rootdir, and an argument to this folder.
            path, _, rest = item.nodeid.partition("::")
            ours = os.path.relpath(str(item.fspath)).replace(os.sep, "/") + "::" + rest
            self.ids[item.nodeid], by_id[ours] = ours, item
            if not self.plan.order:
                address, bracket, parameters = rest.partition("[")
                *suite, name = [re.sub(r"\.py$", "", path).replace("/", "."), *address.split("::")]
                self.note("item", item.nodeid, suite=".".join(suite), name=name + bracket + parameters)
        session.items[:] = [by_id[wanted] for wanted in self.plan.order if wanted in by_id]
        if self.plan.watch:  # or the fixtures of the last one's class and module would end with it
            session.items += map(again, session.items[-1:])
        elif self.plan.twice and self.is_first:
            session.items += [again(item) for item in session.items if isinstance(item, pytest.Function)]  # a doctest clears its globals

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.note("start", nodeid)

    def pytest_runtest_logreport(self, report: "pytest.TestReport") -> None:
        if report.failed or report.skipped:
            self.note(report.outcome, report.nodeid, output=report.longreprtext[-8000:])
        if report.when == "teardown":
            self.note("end", report.nodeid)


def run(driver: Driver) -> None:
    sys.path[0] = os.getcwd()  # as `python -m pytest` has it
    pytest.main(list(driver.plan.settings), plugins=[driver])
    if driver.plan.twice:
        pytest.main(list(driver.plan.settings), plugins=[Driver(is_first=False)])


def leave() -> None:
    """End without taking every module apart, which is a quarter of a short run.

    By now threads have been joined, and the project's own exit handlers have run.
    """
    for stream in sys.stdout, sys.stderr:
        with contextlib.suppress(Exception):
            stream.flush()
    os._exit(0)


if __name__ == "__main__":
    atexit.register(leave)
    run(Driver(*sys.argv[2:]))
