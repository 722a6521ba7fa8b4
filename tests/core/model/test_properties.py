import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from slow_route import NumericMu

from partialpool.core import observations, pool
from partialpool.core.data.rows import Rows
from partialpool.core.data.tally import Tally
from partialpool.core.vocabulary import ESTIMATORS

ERRORS = st.floats(-2, 2).map(lambda power: 10**power)
DESIGNS = st.lists(st.tuples(st.floats(-50, 50), ERRORS), min_size=3, max_size=12).map(
    lambda d: np.array(d).T
)


@given(DESIGNS, st.integers(-9, 9), st.floats(-1e4, 1e4), st.sampled_from(ESTIMATORS), st.randoms())
def test_results_follow_units_offset_and_order(design, power, offset, estimator, random):
    y, se = design
    unit, order = 10.0**power, random.sample(range(y.size), y.size)
    base = pool(y, se=se, estimator=estimator)
    moved = pool(unit * (y[order] + offset), se=unit * se[order], estimator=estimator)
    for ours, theirs in ((base.integrated, moved.integrated), (base.plugin, moved.plugin)):
        assert (np.abs(theirs.lower / unit - offset - ours.lower[order]) < 1e-6 * ours.sd[order]).all()
    assert moved.tau.median / unit == pytest.approx(base.tau.median, rel=1e-6)


@given(DESIGNS, st.floats(0.05, 0.9), st.floats(0.001, 0.099))
def test_intervals_nest(design, level, more):
    inner, outer = (pool(design[0], se=design[1], level=at).integrated for at in (level, level + more))
    assert (outer.lower < inner.lower).all()
    assert (inner.upper < outer.upper).all()


@given(DESIGNS)
def test_fast_and_slow_routes_agree(design):
    y, se = design
    assert NumericMu(y, se).endpoint_error(0, pool(y, se=se).integrated.at(0)) < 1e-6


@given(st.lists(st.integers(2, 6), min_size=3, max_size=7), st.integers(0, 99))
def test_raw_rows_and_their_summaries_agree(sizes, seed):
    group = np.repeat(np.arange(len(sizes)), sizes)
    value = np.random.default_rng(seed).normal(1e6 + group, 1)
    parts = [value[group == j] for j in range(len(sizes))]
    summarised = pool([part.mean() for part in parts], n=sizes, sd=[part.std(ddof=1) for part in parts])
    assert pool(observations(group, value)).integrated.lower == pytest.approx(
        summarised.integrated.lower, abs=1e-6
    )


@given(st.integers(1, 59))
def test_batches_add_up_to_the_whole(cut):
    random = np.random.default_rng(0)
    group, value = random.integers(6, size=60).tolist(), random.normal(size=60)
    columns = [random.normal(size=60), ["z"] * 20 + list("zab" * 10) + ["c"] * 10]
    tally = Tally(["x", "kind"])
    for part in (slice(cut), slice(cut, 60)):
        tally.add(Rows(group[part], value[part], np.arange(60)[part], [column[part] for column in columns]))
    pieces, whole = (
        pool(tally.means()),
        pool(observations(group, value, {"x": columns[0], "kind": columns[1]})),
    )
    assert list(pieces.coefficients) == ["(intercept)", "x", "kind=b", "kind=c", "kind=z"]
    assert pieces.plugin.upper == pytest.approx(whole.plugin.upper)
    assert pieces.groups.within.leftovers == pytest.approx(whole.groups.within.leftovers)
