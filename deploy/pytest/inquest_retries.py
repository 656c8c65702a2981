"""Records pytest-rerunfailures' retries in the JUnit report, which drops their errors.

Load it with `-p inquest_retries`, or use it as a conftest.py. Each attempt that was
retried becomes a <flakyFailure> in its test's record, as Maven Surefire writes them.
Outcomes and the exit code do not change.
"""

import os
import re
from collections import defaultdict
from pathlib import Path
from typing import DefaultDict, List, Tuple
from xml.etree import ElementTree

import pytest

Name = Tuple[str, str]

NOT_XML = re.compile("[^\t\n\r -~\x80-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def xml_text(text: str) -> str:
    """Spell the characters that XML forbids as pytest does."""
    return NOT_XML.sub(lambda c: ("#x%02X" if ord(c[0]) <= 0xFF else "#x%04X") % ord(c[0]), text)


def report_name(node_id: str, prefix: str) -> Name:
    """Return the classname and name that a JUnit report gives a test."""
    address, bracket, parameters = node_id.partition("[")
    path, *names = address.split("::")
    *suite, name = [re.sub(r"\.py$", "", path).replace("/", "."), *names]
    return ".".join([prefix, *suite] if prefix else suite), xml_text(name + bracket + parameters)


def failed_attempt(report: pytest.TestReport) -> ElementTree.Element:
    """Word the error as pytest words a last attempt's, so that both have one signature."""
    crash = getattr(report.longrepr, "reprcrash", None)
    message = crash.message if crash else report.longreprtext
    if report.when != "call":
        message = f'failed on {report.when} with "{message}"'
    attempt = ElementTree.Element("flakyFailure", message=xml_text(message))
    ElementTree.SubElement(attempt, "stackTrace").text = xml_text(report.longreprtext)
    return attempt


class Retries:
    def __init__(self, path: Path, prefix: str) -> None:
        self.path = path
        self.prefix = prefix
        self.attempts: DefaultDict[Name, List[ElementTree.Element]] = defaultdict(list)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if str(report.outcome) == "rerun":
            self.attempts[report_name(report.nodeid, self.prefix)].append(failed_attempt(report))

    def pytest_unconfigure(self) -> None:  # by now pytest has written the report
        if not self.attempts or not self.path.is_file():
            return
        tree = ElementTree.parse(self.path)
        for suite in tree.iter("testsuite"):
            self.amend(suite)
        # A reader must never find half a report.
        draft = self.path.with_name(self.path.name + ".tmp")
        tree.write(draft, encoding="utf-8", xml_declaration=True)
        draft.replace(self.path)

    def amend(self, suite: ElementTree.Element) -> None:
        records: DefaultDict[Name, List[ElementTree.Element]] = defaultdict(list)
        for case in suite.findall("testcase"):
            records[case.get("classname", ""), case.get("name", "")].append(case)
        for name, attempts in self.attempts.items():
            cases = records[name]
            # Some versions write a record with no outcome for each retried attempt.
            while len(cases) > 1 and all(part.tag not in ("failure", "error", "skipped") for part in cases[0]):
                suite.remove(cases.pop(0))
            if cases:
                cases[0].extend(attempts)


def pytest_configure(config: pytest.Config) -> None:
    path = config.getoption("xmlpath", None)
    if path and not hasattr(config, "workerinput"):  # an xdist worker leaves it to the controller
        # Resolved now, as pytest does, since a test may change the folder.
        report = Path(os.path.expandvars(path)).expanduser().resolve()
        config.pluginmanager.register(Retries(report, config.getoption("junitprefix", "") or ""))
