"""Written by `inquest quarantine export conftest`.

Quarantined tests run, and their real outcomes go in the report. Only the exit
code changes: to 0, when the run was whole and nothing else failed.
"""

import re
import time
from typing import List, Tuple, TypedDict

import pytest


class Entry(TypedDict):
    suite: str
    name: str
    expires: float  # in seconds since 1970; 0 for never


QUARANTINED: List[Entry] = []


def report_name(node_id: str, prefix: str) -> Tuple[str, str]:
    """Return the suite and name that a JUnit report gives a test."""
    address, bracket, parameters = node_id.partition("[")
    path, *names = address.split("::")
    *suite, name = [re.sub(r"\.py$", "", path).replace("/", "."), *names]
    return ".".join([prefix, *suite] if prefix else suite), name + bracket + parameters


class Quarantine:
    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.listed = {
            (entry["suite"], entry["name"])
            for entry in QUARANTINED
            if not entry["expires"] or time.time() < entry["expires"]
        }
        self.forgiven: List[str] = []
        self.crashed = False

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not report.failed or hasattr(report, "wasxfail"):
            return
        if report.when not in ("setup", "call", "teardown"):  # an xdist worker died
            self.crashed = True
        if report_name(report.nodeid, self.prefix) in self.listed:
            self.forgiven.append(report.nodeid)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        # Collection errors and plugins such as pytest-cov add to testsfailed too.
        only_these = 0 < session.testsfailed == len(self.forgiven)
        whole = not (session.shouldfail or session.shouldstop or self.crashed)
        if session.exitstatus != pytest.ExitCode.TESTS_FAILED or not (only_these and whole):
            return
        session.exitstatus = pytest.ExitCode.OK
        terminal = session.config.pluginmanager.get_plugin("terminalreporter")
        if terminal is not None:
            terminal.write_line("\nOnly quarantined tests failed, so the exit code is 0.")


def pytest_configure(config: pytest.Config) -> None:
    if not hasattr(config, "workerinput"):  # an xdist worker leaves it to the controller
        config.pluginmanager.register(Quarantine(config.getoption("junitprefix", "") or ""))
