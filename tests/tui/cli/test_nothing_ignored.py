"""Changing any option or keyword changes the result, or is refused."""

import inspect

import pytest
from designs import SCHOOLS, SCHOOLS_SE, SIZES, raw_rows

from partialpool.core import (
    InputError,
    coverage,
    group,
    observations,
    plan,
    plan_from_pilot,
    pool,
    ranks,
    share_budget,
)
from partialpool.core.scenario.options import OPTIONS
from partialpool.core.vocabulary import Kind
from partialpool.tui.cli.main import main
from partialpool.tui.output.as_json import json_pieces

# A value for each flag, unlike its default and unlike any in the lines below.
VALUES = {
    "--means": "3,1,4,1", "--n": "7,8,9,6", "--se": "2,1,2,3", "--sd": "0.7", "--names": "w,x,y,z",
    "--tau2": "0.3", "--sigma2": "7", "--mu": "0.4", "--level": "0.8", "--estimator": "ml",
    "--prior": "half-normal:0.2", "--at": "own", "--df": "3", "--apart": "309", "--name": "309",
    "--columns": "group=Days", "--covariates": "ablat", "--bounds-level": "0.8", "--encoding": "utf-16",
    "--threshold": "1", "--why": "2", "--seed": "9", "--values": "1,2", "--fixed": "3",
    "--correlation": "0.01", "--ar1": "0.2", "--variance": "0.3", "--half-width": "2", "--reliability": "0.6",
    "--have": "3", "--groups": "5", "--assurance": "0.6", "--budget": "11", "--objective": "worst",
    "--tau": "3", "--datasets": "30", "--events": "1,0,2,1", "--exposure": "4,5,6,9", "--measure": "rd",
    "--scale": "log", "--rate": "0.2", "--for": "difference", "--icc": "0.3", "--total-sd": "5",
    "--size": "12", "--cost-group": "9", "--cost-observation": "3", "--sort": "-estimate", "--by": "1",
    "--missing": "4,249.56,-0.889311333920205",
    "--detect": "2", "--power": "0.6", "--size-cv": "0.5", "--title": "T", "--label": "L",
}  # fmt: skip
LINES = [
    "group --tau2 4 --sigma2 9 --n 5",
    "group --tau2 4 --sigma2 9 --values 1,5",
    "group sleepstudy.csv --covariates Days",
    "pool --means 1,9,2,5 --se 1,1,2,1",
    "pool --means 1,9,2,5 --n 3,4,5,6 --sigma2 9",
    "pool --events 1,9,2,5 --n 30,40,50,60",
    "pool bcg_arms.csv",
    "pool sleepstudy.csv --covariates Days",
    "pool bcg.csv --ranks --threshold 0",
    "compare sleepstudy.csv 308 310",
    "plan --tau2 4 --sigma2 9 --sd 1",
    "plan --tau2 4 --sigma2 9 --budget 5 --n 1,2,3",
    "plan --icc 0.2 --total-sd 4 --sd 1 --groups 6",
    "plan --tau2 4 --sigma2 9 --sd 2 --for mean --cost-group 2 --cost-observation 1",
    "plan --icc 0.2 --rate 0.3 --detect 0.3 --size 6",
    "plan sleepstudy.csv --sd 9",
    "plan sleepstudy.csv --sd 9 --tau2 100",
    "plan sleepstudy.csv --sd 9 --budget 5",
    "plan sleepstudy.csv --budget 5",
    "coverage --se 1,2,1,1 --tau 1 --datasets 20",
    "coverage --n 3,4,5,6 --sigma2 4 --tau 1 --datasets 20",
    "coverage sleepstudy.csv --tau 10 --datasets 20",
]
# These choose the output, which test_cli.py checks.
PRESENTATION = ("format", "ascii", "figure")


@pytest.mark.parametrize("form", ["table", "json", "csv"])
@pytest.mark.parametrize("line", LINES)
def test_every_flag(line, form, capsys, monkeypatch, data):
    def outcome(*more):
        status = main([*line.split(), "--format", form, *more])
        return status, capsys.readouterr().out

    monkeypatch.chdir(data)
    before = outcome()
    assert before[0] == 0
    ignored = [
        option.flag
        for option in OPTIONS.values()
        if line.split()[0] in option.commands.split()
        and option.name not in PRESENTATION
        and not (option.kind is Kind.SWITCH and option.flag in line)
        and outcome(option.flag, *([] if option.kind is Kind.SWITCH else [VALUES[option.flag]])) == before
    ]
    assert ignored == []


ROWS = observations(*raw_rows(sizes=(6, 8, 3, 5, 9, 7)))
FIT = pool(SCHOOLS / 5, n=SIZES, sigma2=16)
KEYWORDS = {
    "as_normal": True, "parent": list("aabbccdd"),
    "se": SCHOOLS_SE / 2, "n": SIZES + 1, "sd": 3, "df": 4, "names": "abcdefgh", "covariates": {"x": SIZES},
    "sigma2": 7, "tau2": 0.3, "mu": 1, "estimator": "ml", "prior": "jeffreys", "level": 0.8, "effects": True,
    "at": "own", "own_sd": True, "equal_sd": True, "apart": ["2"], "estimate_sigma": True, "tau": 3,
    "datasets": 30, "seed": 9, "draws": 50, "means": 2, "values": [1, 2], "fixed": 3, "correlation": 0.01,
    "ar1": 0.2, "variance": 0.3, "half_width": 2, "reliability": 0.6, "have": 3, "groups": 5,
    "assurance": 0.6, "objective": "worst", "events": SIZES // 2, "exposure": SIZES, "measure": "rd",
    "scale": "log", "rate": 0.2, "for_": "difference", "icc": 0.3, "total_sd": 5, "size": 12, "cost_group": 9,
    "cost_observation": 3, "budget": 900, "columns": "mean=1", "by": "x", "missing": "1", "detect": 2,
    "power": 0.6, "size_cv": 0.5,
}  # fmt: skip
CALLS = [
    (pool, [SCHOOLS], {"se": SCHOOLS_SE}),
    (pool, [SCHOOLS], {"n": SIZES, "sd": SCHOOLS_SE}),
    (pool, [ROWS], {}),
    (pool, [], {"events": SIZES // 3, "n": SIZES}),
    (ranks, [FIT], {}),
    (coverage, [FIT], {"tau": 1, "datasets": 20}),
    (coverage, [], {"se": SCHOOLS_SE, "tau": 1, "datasets": 20}),
    (group, [], {"tau2": 4, "sigma2": 9, "n": 5}),
    (plan, [], {"tau2": 4, "sigma2": 9, "sd": 1}),
    (plan, [], {"tau2": 4, "sigma2": 9, "sd": 1, "groups": 6}),
    (plan_from_pilot, [FIT], {"sd": 1}),
    (share_budget, [FIT, 50], {}),
    (share_budget, [SIZES, 50], {"tau2": 4, "sigma2": 9}),
]


@pytest.mark.parametrize(
    ("function", "arguments", "keywords"), CALLS, ids=[call[0].__name__ for call in CALLS]
)
def test_every_keyword(function, arguments, keywords):
    def outcome(**more):
        try:
            result = function(*arguments, **keywords | more)
            return "".join(json_pieces((result._pooling if function is pool else result).record()))
        except InputError:
            return None

    passed_on = inspect.signature(plan).parameters if function is plan_from_pilot else {}
    parameters = {**inspect.signature(function).parameters, **passed_on}
    names = [name for name, p in parameters.items() if p.kind is p.KEYWORD_ONLY and name != "progress"]
    before = outcome()
    assert before
    assert [name for name in names if outcome(**{name: KEYWORDS[name]}) == before] == []
