"""Proposes patches for a flaky test. A patcher may have several, of which a trial picks one."""

import contextlib
from typing import Callable, Dict, Iterator, List, TypedDict

import chance
import prepare
import state
import waiting
from case import Case, Question
from edit import Editors, Unpatchable

Patcher = Callable[[Case], Iterator[Editors]]

PATCHERS: Dict[str, Dict[str, Patcher]] = {
    "unseeded_randomness": {"Seed the random numbers": chance.seed},
    "live_clock": {"Stop the clock": chance.freeze},
    "unordered_collection": {"Sort the collection": chance.sort},
    "fixed_sleep": {"Join the thread instead of sleeping": waiting.join, "Wait for the result instead of sleeping": waiting.poll},
    "unjoined_thread": {"Join the thread": waiting.join, "Join the threads that the test leads to": waiting.join_new},
    "shared_state": {
        "Restore the state that is left changed": state.restore,
        "Restore the state after every test of the file": state.restore_always,
        "Restore the state, and remove the files that are left behind": state.restore_and_remove,
        "Clean up before the test": prepare.clean,
        "Set up the state that the test needs": prepare.set_up,
        "Set the state that differs": prepare.set_state,
        "Give each test its own fixture": prepare.narrow,
    },
    "ambient_environment": {
        "Restore the environment that is left changed": state.restore_surroundings,
        "Restore the environment after every test of the file": lambda case: state.restore_always(case, only_surroundings=True),
        "Work in a temporary folder": state.isolate,
        "Remove the files that are left behind": state.remove_files,
    },
}


class Proposal(TypedDict):
    cause: str
    summary: str
    pin: str
    files: Dict[str, str]


def proposals(question: Question) -> List[Proposal]:
    case = Case(question)
    found: List[Proposal] = []
    for cause in question["causes"] if case.readers else []:
        for summary, patcher in PATCHERS.get(cause, {}).items():
            with contextlib.suppress(Unpatchable):
                for editors in filter(None, patcher(case)):
                    with contextlib.suppress(Unpatchable):
                        found.append({"cause": cause, "summary": summary, "pin": editors.pin, "files": editors.result()})
    return found
