"""Loaded by `inquest gate --rerun`: runs the listed tests, in their order, of all that pytest collects."""

import json
import os
import re
from typing import Any, Generator, List, Tuple

import pytest

with open(os.environ["RERUN_SELECTION"], encoding="utf-8") as listed:
    PLACES = {(suite, name): place for place, (suite, name) in enumerate(json.load(listed))}


def report_name(node_id: str, prefix: str) -> Tuple[str, str]:
    """Return the suite and name that a JUnit report gives a test, less any xdist group."""
    address, bracket, parameters = node_id.partition("[")
    path, *names = address.split("::")
    suite = [prefix] * bool(prefix) + [re.sub(r"\.py$", "", path).replace("/", "."), *names[:-1]]
    return ".".join(suite), re.sub(r"@[^\]]*$", "", "".join(names[-1:]) + bracket + parameters)


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: Any, args: List[str]) -> Generator[None, None, None]:
    # Part of a suite would miss a coverage threshold, and write over the whole run's figures.
    early_config.known_args_namespace.cov_source = []
    if hasattr(early_config.known_args_namespace, "no_cov"):
        args.append("--no-cov")
    if os.environ.get("RERUN_SERIAL"):
        args.append("-n0")
    args.append("--maxfail=0")
    yield


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_collection_modifyitems(config: Any, items: List[pytest.Item]) -> Generator[None, None, None]:
    yield  # to the plugins that shuffle
    prefix = config.getoption("junitprefix", "") or ""
    places = {item: PLACES.get(report_name(item.nodeid, prefix), -1) for item in items}
    if any(place >= 0 for place in places.values()):  # or else this is another step's pytest
        config.hook.pytest_deselected(items=[item for item in items if places[item] < 0])
        items[:] = sorted((item for item in items if places[item] >= 0), key=places.__getitem__)


def pytest_configure(config: Any) -> None:
    # A test that starts pytest itself must not have this plugin there.
    if hasattr(config, "workerinput") or not getattr(config.option, "numprocesses", None):
        others = [name for name in os.environ.get("PYTEST_PLUGINS", "").split(",") if name != __name__]
        os.environ["PYTEST_PLUGINS"] = ",".join(others)
