"""Loaded by `inquest gate --rerun`: runs the listed tests in their order, and then any that it was not told to drop."""

import json
import os
import re
from typing import Any, Generator, List, Tuple

import pytest

SELECTION: Any = {"run": [], "drop": [], "only": False}
IS_SELECTING = os.path.exists(os.environ["RERUN_SELECTION"])
if IS_SELECTING:
    with open(os.environ["RERUN_SELECTION"], encoding="utf-8") as listed:
        SELECTION = json.load(listed)
PLACES = {(suite, name): -1 for suite, name in SELECTION["drop"]}
PLACES.update({(suite, name): place for place, (suite, name) in enumerate(SELECTION["run"])})


def report_name(node_id: str, prefix: str) -> Tuple[str, str]:
    """Return the suite and name that a JUnit report gives a test, less any xdist group."""
    address, bracket, parameters = node_id.partition("[")
    path, *names = address.split("::")
    suite = [prefix] * bool(prefix) + [re.sub(r"\.py$", "", path).replace("/", "."), *names[:-1]]
    return ".".join(suite), re.sub(r"@[^\]]*$", "", "".join(names[-1:]) + bracket + parameters)


@pytest.hookimpl(hookwrapper=True)  # type: ignore[misc]  # pluggy has no types
def pytest_load_initial_conftests(early_config: Any, args: List[str]) -> Generator[None, None, None]:
    if IS_SELECTING:
        # Part of a suite would miss a coverage threshold, and write over the whole run's figures.
        early_config.known_args_namespace.cov_source = []
        if hasattr(early_config.known_args_namespace, "no_cov"):
            args.append("--no-cov")
        if os.environ.get("RERUN_SERIAL"):
            args.append("-n0")
        args.append("--maxfail=0")
    yield


@pytest.hookimpl(hookwrapper=True, tryfirst=True)  # type: ignore[misc]  # pluggy has no types
def pytest_collection_modifyitems(config: Any, items: List[pytest.Item]) -> Generator[None, None, None]:
    yield  # to the plugins that shuffle
    prefix = config.getoption("junitprefix", "") or ""
    unlisted = -1 if SELECTION["only"] else len(PLACES)
    places = {item: PLACES.get(report_name(item.nodeid, prefix), unlisted) for item in items}
    if any(0 <= place < len(PLACES) for place in places.values()):  # or else this is another step's pytest
        config.hook.pytest_deselected(items=[item for item in items if places[item] < 0])
        items[:] = sorted((item for item in items if places[item] >= 0), key=places.__getitem__)


def pytest_configure(config: Any) -> None:
    # A test that starts pytest itself must not have this plugin there.
    if hasattr(config, "workerinput") or not getattr(config.option, "numprocesses", None):
        others = [name for name in os.environ.get("PYTEST_PLUGINS", "").split(",") if name != __name__]
        os.environ["PYTEST_PLUGINS"] = ",".join(others)


def pytest_unconfigure(config: Any) -> None:
    # A wrapper's later steps may run the same tests with other settings, and have yet to run them all.
    if IS_SELECTING and not SELECTION["only"] and not hasattr(config, "workerinput"):
        os.remove(os.environ["RERUN_SELECTION"])
