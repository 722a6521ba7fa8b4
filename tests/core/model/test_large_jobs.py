"""The short cuts for large jobs, each against the plain route."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from partialpool.core import pool
from partialpool.core.model.normal import likelihood
from partialpool.core.model.normal.many_groups import ManyGroups
from partialpool.core.numbers import rounded
from partialpool.core.numerics.rounding import rounded_each


def same(first, second):
    for method in ("plugin", "integrated"):
        one, other = getattr(first, method), getattr(second, method)
        assert np.abs((np.array(one.parts()) - other.parts()) / other.sd).max() < 1e-6
    assert first.tau.upper == pytest.approx(second.tau.upper, rel=1e-7)


@pytest.mark.parametrize(("decades", "tau", "slope"), [(1, 1, 0), (6, 0.1, 1e7), (2, 1e4, 1), (1, 0, 0)])
def test_many_groups(decades, tau, slope, monkeypatch):
    random = np.random.default_rng(decades)
    se, x = 10 ** random.uniform(0, decades, 6000), random.normal(size=6000)
    means = random.normal(slope * x, np.hypot(se, tau))
    means[5] += 30 * se[5]
    covariates = {"x": x, "site": list(random.choice(list("abc"), 6000))} if slope else None
    quick = pool(means, se=se, covariates=covariates)
    assert isinstance(quick._pooling.model.likelihood.as_reported, ManyGroups)
    monkeypatch.setattr(likelihood, "suits_grid", lambda *_: False)
    same(quick, pool(means, se=se, covariates=covariates))


def test_simulated_datasets_are_solved_as_single_ones_are():
    model = next(
        pool([1, 5, 2, 9], se=[1, 2, 3, 1])._pooling.model.likelihood.simulate(2, 5, np.random.default_rng(1))
    )[0].as_reported
    ratio = np.array([[0, 0.5, 40]])
    for together, alone in zip(model.solve(ratio), model.take(slice(4, 5)).solve(ratio), strict=True):
        assert together[-1] == pytest.approx(alone[0])


TYPED = st.floats() | st.integers(-(10**6), 10**6).map(lambda units: units / 1000)


@given(st.lists(st.tuples(TYPED, TYPED), min_size=1, max_size=5))
@example([(0.285, 1), (2.675, 1), (-0.001, 1), (0.125, 1), (123456789.125, 1), (-12345.5, 1e4)])
def test_a_column_is_rounded_as_each_number_is(pairs):
    values, beside = np.array(pairs).T
    assert rounded_each(values, beside) == [rounded(value, beside=size) for value, size in pairs]
