"""Damage good input at random. The only outcomes allowed are a result or a clear refusal."""

import io
import random
import re
from pathlib import Path

from partialpool.core import InputError, check, pool
from partialpool.core.data.reading.asking import ColumnsError
from partialpool.core.numbers import parse_list
from partialpool.core.scenario import storage
from partialpool.core.scenario.entries import Entries
from partialpool.core.scenario.loading import load
from partialpool.core.scenario.questions.pool import PoolAnswer
from partialpool.core.scenario.scenario import Scenario
from partialpool.tui.output.formats import render
from partialpool.tui.output.views.pool import pool_view

DATA = Path(__file__).parent / "data"
SAMPLES = [
    ((DATA / "bcg.csv").read_bytes(), ["ablat", "alloc"]),
    ((DATA / "dyestuff2.csv").read_bytes(), []),
    ((DATA / "dyestuff_summaries.csv").read_bytes(), []),
    ((DATA / "sleepstudy.csv").read_bytes()[:600], ["Days"]),
    ((DATA / "scenario_v1.json").read_bytes(), []),
    (
        b"study;yi;sei;vi;lower;upper;n\nA;1,0;0,5;0,25;0,02;1,98;9\nB;2;1;1;0,04;3,96;4\nC;0;1;1;-1,96;1,96;5\n",
        [],
    ),
    (storage.dumps(storage.loads((DATA / "scenario_v1.json").read_bytes())).encode(), []),
    (b"Part,T1,T2,T3\nA,94,97,90.5\nB,108,112\nC,99,103,96\n", []),
    (b"lab,n,Mean (SD),90% CI\nA,5,1.0 (2.0),-0.9 to 2.9\nB,4,3.0 (1.0),1.8 to 4.2\n", []),
    ((DATA / "bcg_arms.csv").read_bytes(), []),
    (b"ward,deaths,n\nA,0,47\nB,18,148\nC,8,119\nD,46,810\n", []),
    (b"study,HR,lower,upper\nA,0.5,0.25,1\nB,0.8,0.4,1.6\nC,2,1,4\n", []),
    (b"trial,dead.t,n.t,dead.c,n.c\nA,1,40,3,41\nB,9,52,12,50\nC,0,9,2,11\n", []),
    (b"trial,M a,var a,N a,M b,var b,N b\nA,1.5,4,9,2,3,8\nB,2.5,1,20,3,2,21\n", []),
    (
        b"study,arm,N,Mean,SE,x\nA,t,9,1,2,1\nA,c,8,2,1,1\nB,t,7,3,1,2\nB,c,9,1,2,2\nC,t,7,0,1,4\nC,c,5,1,1,4\n",
        ["x"],
    ),
    (b"farm,sick,size,year\n1,2,14,2001\n1,3,12,2002\n2,few,22,2001\n2,1,18,2002\n3,1,8,2001\n", []),
    (b"place,Rent,Rent SE,Rent low,Rent high\nA,2,1,0.04,3.96\nB,5,1,3.04,6.96\nC,3,1,1.04,4.96\n", []),
    (b"site,arm,cost\nA,t,$1.5\n,t,$2\n,c,$4\n,c,$3\nB,t,$2\n,t,$5\n,c,$1\n,c,$7\n", []),
    (b"ward,outcome,count\n1,dead,3\n1,alive,40\n2,dead,9\n2,alive,31\n", []),
    ("trial,N,Drug,N,Placebo\nA,9,1 ± 2,8,3 ± 1\nB,20,2 ± 1,21,4 ± 2\n".encode(), []),
    (b"study,n,cases,mean,l,u\nA,90,5,0.05,0.02,0.11\nB,40,9,0.41,0.31,0.5\nC,70,2,0.9,0.82,0.95\n", []),
    (b"a b c\n1 2 3\n4 5 6\n", []),
]
PIECES = [
    *(piece.encode() for piece in ",;\t\n\r\"'-.e0 \0[]{}%−٣²"),
    *b"1e99 1e-99 1e15 1e-15 1e400 -1 0 NA nan inf null true [] Total sep=; group mean sd n value".split(),
    b"\xff", b"\xfe\xff", b"9" * 30, b"",
]  # fmt: skip


def damaged(data, chance):
    for _ in range(chance.choice([1, 1, 2, 5])):
        start = chance.randrange(len(data) + 1)
        end = chance.choice([start, start + 1, start + chance.randrange(40), len(data)])
        if (numbers := list(re.finditer(rb"[\w.]+", data))) and chance.random() < 0.6:
            start, end = chance.choice(numbers).span()
        data = data[:start] + chance.choice(PIECES) + data[end:]
    return data


def by_the_first_offer(data, options):
    try:
        return load(io.BufferedReader(io.BytesIO(data)), Entries(options))
    except ColumnsError as error:
        if not error.offers:
            raise
        return load(io.BufferedReader(io.BytesIO(data)), Entries(error.offers[0].options))


def attempt(seed):
    """Whether the damaged file gave a result."""
    chance = random.Random(seed)
    data, covariates = chance.choice(SAMPLES)
    try:
        parse_list(damaged(b"1.5,-2e3,36/29", chance).decode("utf-8", "replace"), "x")
    except InputError as error:
        assert str(error).startswith("x: ")
    try:
        loaded = by_the_first_offer(damaged(data, chance), {"covariates": ",".join(covariates)})
        fit = loaded.fit() if isinstance(loaded, Scenario) else pool(loaded)._pooling
        view = pool_view(PoolAnswer(fit, checks=check(fit)))
        assert all("".join(render(view, form, plots=True)) for form in ("json", "table"))
    except InputError as error:
        assert 10 < len(str(error)) < 3000
        return False
    assert (fit.integrated.lower <= fit.integrated.upper).all()
    return True
