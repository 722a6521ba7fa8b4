"""Answers from metafor, lme4, closed forms and dense quadrature, through the command line."""

import re
import tomllib
from pathlib import Path

import pytest

FILES = sorted((Path(__file__).parents[2] / "data" / "cases").glob("*.toml"))
CASES = [case for file in FILES for case in tomllib.loads(file.read_text("utf-8"))["case"]]


def found(record, steps):
    for place, step in enumerate(steps):
        if step == "*":
            return [found(item, steps[place + 1 :]) for item in record]
        record = record[int(step) if step.isdigit() else step]
    return record


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["command"])
def test_pinned_answer(case, command):
    if "refused" in case:
        assert re.search(case["refused"], command(case["command"], 2))
        return
    record = command.json(case["command"])
    for path, check in case["at"].items():
        expected = None if check["is"] == "null" else pytest.approx(check["is"], abs=check["within"])
        assert found(record, path.split(".")) == expected, path
    assert set(case.get("notes", ())) <= {note["code"] for note in record.get("notes", ())}
