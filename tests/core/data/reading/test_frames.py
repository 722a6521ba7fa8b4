import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

from partialpool.core import (
    InputError,
    check,
    coverage,
    explain,
    group,
    plan,
    plan_from_pilot,
    pool,
    prior_sensitivity,
    ranks,
    read,
    share_budget,
)

LIBRARIES = pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])


@LIBRARIES
@pytest.mark.parametrize(
    ("file", "covariates"), [("sleepstudy", ["Days"]), ("bcg", ["ablat", "alloc"]), ("bcg_arms", [])]
)
def test_a_frame_reads_as_its_file_does(library, file, covariates, data):
    of_file = pool(read(data / f"{file}.csv", covariates=covariates))
    of_frame = pool(library.read_csv(data / f"{file}.csv"), covariates=covariates)
    assert (of_frame.names, of_frame.groups.reading) == (of_file.names, of_file.groups.reading)
    assert of_frame.integrated.upper == pytest.approx(of_file.integrated.upper)
    assert isinstance(of_frame.to_frame(), library.DataFrame)


@LIBRARIES
def test_a_long_frame_keeps_its_labels_and_its_gaps(library):
    random = np.random.default_rng(1)
    school, value = random.integers(100, 130, 60_000), random.normal(size=60_000)
    value[::1000] = np.nan
    fit = pool(library.DataFrame({"school": school, "value": value}))
    table = fit.to_frame()
    assert list(table["name"]) == list(dict.fromkeys(school))
    assert list(table["mean"]) == pytest.approx([np.nanmean(value[school == name]) for name in table["name"]])
    assert "Left out 60" in fit.groups.account


def test_an_index_names_the_groups():
    rows = pd.DataFrame({"site": list("aabbcc"), "y": [1, 2, 4, 7, 3, 3.5]})
    assert pool(rows.groupby("site")["y"].agg(["count", "mean", "std"])).names == list("abc")
    assert pool(rows.sample(frac=1, random_state=1)).groups.n.tolist() == [2, 2, 2]


def test_a_category_keeps_its_own_baseline():
    columns = {"mean": [1, 2, 4, 7, 3, 5], "se": [1] * 6}
    order, doses = ["none", "low", "high"], ["none", "low", "high"] * 2
    frames = (
        pd.DataFrame(columns | {"dose": pd.Categorical(doses, order)}),
        pl.DataFrame(columns | {"dose": pl.Series(doses, dtype=pl.Enum(order))}),
    )
    for frame in frames:
        for fit in (pool(frame, covariates="dose"), pool(frame["mean"], se=1, covariates=frame[["dose"]])):
            assert list(fit.coefficients)[1:] == ["dose=low", "dose=high"]
    codes = pd.DataFrame(columns | {"ward": pd.Categorical([1, 2, 3] * 2)})
    assert list(pool(codes, covariates="ward").coefficients)[1:] == ["ward=2", "ward=3"]


@LIBRARIES
def test_a_fault_is_placed_by_its_row(library):
    with pytest.raises(InputError, match=r"row 2, group 'b'.*above zero"):
        read(library.DataFrame({"group": ["a", "b"], "mean": [1, 2], "se": [1, 0]}))


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_every_result_is_a_frame_and_shows_itself(library):
    fit = pool([1, 5, 2, 9], n=5, sd=[2, 3, 2, 2], names=["<b>", "$x$", "c", "d"])
    results = [
        fit, fit.compare("<b>", "c"), fit.above(1), ranks(fit, draws=50), check(fit), explain(fit, "c"),
        prior_sensitivity(fit), coverage(fit, tau=1, datasets=5), group(tau2=1, sigma2=2, n=[3, 4]),
        plan(tau2=1, sigma2=2, sd=0.5, groups=5), plan_from_pilot(fit, sd=0.5), share_budget(fit, 5),
    ]  # fmt: skip
    for result in results:
        assert len(result.to_frame(library)) == getattr(result, "_pooling", result).columns().count
        assert 2 < len(repr(result).splitlines()) < 20
        assert "<table>" in result._repr_html_()
        assert "<b>" not in result._repr_html_()


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, partialpool.core as c; print('numpy' in sys.modules)"
    code += "; c.pool([1, 2, 4], se=1).integrated; print(*sys.modules)"
    before, after = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert before == "False"
    assert not {"pandas", "polars", "narwhals", "matplotlib"} & set(after.split())


def test_a_question_offers_keywords():
    with pytest.raises(InputError, match="columns='group=school,value=maths'"):
        pool(pd.DataFrame({"school": list("aabb"), "maths": [1.5, 2, 3, 4], "art": [2.5, 1, 0, 7]}))


@pytest.mark.parametrize("name", ["line 1", "Ann's line 1", "a --b c"])
def test_a_message_keeps_the_names_that_a_frame_holds(name):
    frame = pd.DataFrame({"group": [name, name, "z"], "mean": [1.0, 2, 3], "se": [1.0, 1, 1]})
    with pytest.raises(InputError) as refusal:
        pool(frame)
    assert f"row 2, column 'group': the name {name!r} repeats row 1" in str(refusal.value)


def test_an_offer_keeps_the_names_that_a_frame_holds():
    values = [1.0, 2, 3, 5, 2, 4, 6, 9.5]
    frame = pd.DataFrame({"group": list("aaaabbbb"), "value": values, "arm": ["line 1", "line 2"] * 4})
    with pytest.raises(InputError, match="columns='arm=arm,first=line 1'"):
        pool(frame, columns="arm=arm")
    assert read(frame, columns="arm=arm,first=line 1").mean.tolist() == [-1.5, -2.75]
