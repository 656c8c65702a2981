"""Answers one question about a project's source, as JSON.

Usage: python FOLDER COMMAND QUESTION.json, from the project's folder.
"""

import json
import sys

import assertions
import facts
import layout
import patch
import read
import waiting

with open(sys.argv[2], encoding="utf-8") as file:
    question = json.load(file)
answer: object
if sys.argv[1] == "read":
    answer = read.sites(question)
elif sys.argv[1] == "test_source":
    answer = layout.test_source(**question)
elif sys.argv[1] == "inspect":
    answer = facts.inspect(question)
elif sys.argv[1] == "negate":
    answer = assertions.negations(question)
elif sys.argv[1] == "prolong":
    answer = waiting.prolong(**question)
else:
    answer = patch.proposals(question)
json.dump(answer, sys.stdout)
