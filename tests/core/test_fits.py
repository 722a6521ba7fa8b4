"""A fit for each segment or outcome is the fit of its own rows."""

import csv
import io
import os

import numpy as np
import pandas as pd
import pytest

from partialpool.core import InputError, pool, read
from partialpool.core.data.reading.build import observations as raw
from partialpool.tui.cli.parallel import on_all_cores

RANDOM = np.random.default_rng(3)
ROWS = pd.DataFrame(
    {
        "year": RANDOM.integers(2020, 2023, 900),
        "region": RANDOM.choice(["north", "south"], 900),
        "group": RANDOM.choice(list("abcde"), 900),
        "reading": RANDOM.normal(size=900),
        "maths": RANDOM.normal(size=900),
        "x": RANDOM.normal(size=900),
    }
)


def test_segments_and_outcomes_of_raw_rows(monkeypatch):
    monkeypatch.setattr(raw, "_CELLS_HELD", 600)
    fits = pool(ROWS, by=["year", "region"], columns="value=reading,maths", covariates="x")
    assert len(fits) == 12
    for year, region, outcome in fits:
        own = ROWS.query("year == @year and region == @region")
        alone = pool(own, columns=f"group=group,value={outcome}", covariates="x")
        assert fits[year, region, outcome].integrated.upper == pytest.approx(alone.integrated.upper)
    table = fits.to_frame()
    assert list(table.columns[:4]) == ["year", "region", "outcome", "name"]
    assert table["tau_median"].iloc[-1] == fits[year, region, outcome].tau.median


def test_a_segment_that_fails_is_reported_and_the_rest_go_on(command, tmp_path):
    good = "".join(f"k{k},g{j},{j * k % 7},1\n" for k in range(120) for j in range(4))
    (file := tmp_path / "t.csv").write_text(f"site,group,mean,se\nbad,a,1,0\n{good}")
    segments = command.json(f"pool {file} --by site --threshold 1")["segments"]
    assert segments[0] == {"by": {"site": "bad"}, "error": segments[0]["error"]}
    assert "line 2, group 'a'" in segments[0]["error"]
    alone = command.json("pool --means 0,3,6,2 --se 1,1,1,1 --names g0,g1,g2,g3 --threshold 1")
    assert (segments[4]["by"], segments[4]["groups"], segments[4]["tau"]) == (
        {"site": "k3"},
        alone["groups"],
        alone["tau"],
    )
    rows = list(csv.DictReader(io.StringIO(command(f"pool {file} --by site --format csv"))))
    assert (len(rows), bool(rows[0]["error"]), rows[1]["error"]) == (481, True, "")
    assert float(rows[13]["mu_integrated_estimate"]) == alone["mu"]["integrated"]["estimate"]
    assert "Not fitted, bad: line 2" in command(f"pool {file} --by site")


def test_counts_by_segment():
    text = b"year,ward,events,n\n" + b"".join(
        b"%d,w%d,%d,50\n" % (y, w, y + 3 * w) for y in (1, 2) for w in range(4)
    )
    fits = pool(read(io.BytesIO(text), by="year"))
    assert fits["2"].integrated.upper == pytest.approx(pool(events=[2, 5, 8, 11], n=50).integrated.upper)


def test_where_no_segment_can_be_fitted_that_is_an_error():
    with pytest.raises(InputError, match=r"no segment could be fitted.*σ²"):
        pool(pd.DataFrame({"site": list("aabb"), "n": 3, "mean": [1, 2, 3, 5]}), by="site").to_frame()


def test_one_column_names_the_groups_in_every_segment():
    rows = pd.DataFrame(
        {"part": list("xxyy"), "trial": [1, 2, 3, 4], "author": list("abcc"), "yi": [1, 2, 4, 8], "sei": 1}
    )
    assert pool(rows, by="part").to_frame()["name"].tolist() == [1, 2, 3, 4]


def rows(text, **options):
    return read(io.BytesIO(text.replace(" ", "\n").encode()), **options)


@pytest.mark.parametrize("other", ["1", "3"])
def test_the_form_is_decided_once_for_the_file(other):
    text = f"region,group,value N,a,0 N,a,1 N,b,1 N,b,0 S,a,0 S,a,{other} S,b,1 S,b,0"
    forms = {segment.groups.form.name for segment in rows(text, by="region").segments}
    assert forms == {"proportions" if other == "1" else "spreads"}


@pytest.mark.parametrize("codes", ["XY", "aA", "NS", "15"])
def test_arms_that_do_not_tell_their_order_get_true_offers(codes):
    cells = [
        f"{part},g,{codes[arm]},{10 * arm + k}"
        for part, arms in (("p", (0, 1)), ("q", (1, 0)))
        for arm in arms
        for k in (2, 3)
    ]
    text, columns = " ".join(["part,group,arm,value", *cells]), "arm=arm,spelling=exact"
    with pytest.raises(InputError, match=f"'{codes[1]}' against '{codes[0]}'.*first={codes[1]}"):
        rows(text, columns=columns, by="part")
    found = rows(text, columns=f"{columns},first={codes[1]}", by="part")
    assert [segment.groups.mean.tolist() for segment in found.segments] == [[10], [10]]


def test_none_is_no_column():
    assert len(rows("mean,se 1,1 2,1", by=None, covariates=None, columns=None)) == 2


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core fits in turn")
def test_a_dead_worker_is_reported():
    with pytest.raises(OSError, match="died"):
        list(on_all_cores(lambda place: os._exit(1) if place == 120 else place, 200))
