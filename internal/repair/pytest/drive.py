"""Runs some pytest items in a given order, and notes how each ends.

Usage: python drive.py PLAN.json, from the project's folder. Notes are lines of
JSON, written as they happen, so that a run which is killed still says where.
"""

import json
import os
import re
import sys
from typing import Dict, List, TextIO

import pytest


class Driver:
    def __init__(self, order: List[str], notes: TextIO) -> None:
        self.order = order
        self.notes = notes
        self.ids: Dict[str, str] = {}  # by node id

    def note(self, event: str, node_id: str, **more: str) -> None:
        fields = {"event": event, "id": self.ids.get(node_id, node_id), **more}
        self.notes.write(json.dumps(fields) + "\n")
        self.notes.flush()

    def pytest_load_initial_conftests(self, early_config: pytest.Config, args: List[str]) -> None:
        # Order and single attempts are the point, whatever the project's settings say.
        for plugins, flag in [(["xdist"], "-n0"), (["pytest_cov", "cov"], "--no-cov"), (["rerunfailures"], "--reruns=0")]:
            if any(early_config.pluginmanager.has_plugin(name) for name in plugins):
                args.append(flag)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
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
            if not self.order:
                address, bracket, parameters = rest.partition("[")
                *suite, name = [re.sub(r"\.py$", "", path).replace("/", "."), *address.split("::")]
                self.note("item", item.nodeid, suite=".".join(suite), name=name + bracket + parameters)
        session.items[:] = [by_id[wanted] for wanted in self.order if wanted in by_id]

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.note("start", nodeid)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed or report.skipped:
            self.note(report.outcome, report.nodeid, output=report.longreprtext[-8000:])
        if report.when == "teardown":
            self.note("end", report.nodeid)


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:
        plan = json.load(file)
    sys.path[0] = os.getcwd()  # as `python -m pytest` has it
    with open(plan["notes"], "w", encoding="utf-8") as notes:
        codes = [int(pytest.main(plan["args"], plugins=[Driver(plan["order"] or [], notes)])) for _ in range(plan["times"])]
    sys.exit(max(codes))


if __name__ == "__main__":
    main()
