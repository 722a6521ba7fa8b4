"""Answers from metafor, lme4, bayesmeta and dense quadrature, through the command line."""

import json
import re
from pathlib import Path

import pytest

FILES = sorted((Path(__file__).parents[2] / "data" / "cases").glob("*.jsonl"))
CASES = [json.loads(line) for file in FILES for line in file.read_text("utf-8").splitlines()]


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
    for path, (value, tolerance) in case["values"].items():
        assert found(record, path.split(".")) == pytest.approx(value, abs=tolerance, rel=0), path
    assert set(case.get("notes", ())) <= {note["code"] for note in record.get("notes", ())}
