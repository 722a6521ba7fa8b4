"""Which quantity is reported: adjusted or not, at a given τ, and with groups set apart."""

import numpy as np
import pytest
from designs import SCHOOLS, SCHOOLS_SE, raw_rows
from slow_route import DenseRows

from partialpool.core import check, observations, pool, ranks

INTAKE = observations(
    "AABBBCCDDEE", [21, 25, 14, 19, 16, 30, 33, 12, 17, 22, 20], {"x": [5, 7, 3, 6, 4, 8, 9, 2, 4, 7, 5]}
)


def test_adjusted_means_match_lme4():
    assert pool(INTAKE).plugin.estimate == pytest.approx(
        [22.11158, 18.82625, 25.55162, 19.61126, 20.19661], abs=1e-4
    )


def test_only_covariates_that_vary_within_groups_are_held():
    group, value, covariates = raw_rows()
    fit = pool(observations(group, value, covariates), equal_sd=True)
    dense = DenseRows(group, value, np.column_stack(list(covariates.values())))
    held = dense.true_values.copy()
    held[:, 1] = held[:, 1].mean()
    for j in (0, 4):
        assert dense.cdf(held[j], fit.integrated.lower[j]) == pytest.approx(0.025, abs=2e-6)
        assert dense.cdf(held[j], 10) == pytest.approx(1 - fit.above(10).groups[j], abs=2e-6)
    assert dense.cdf(held[0] - held[4], 0) == pytest.approx(
        1 - fit.compare("0", "4").probability_greater, abs=2e-6
    )


def test_adjusted_ranks_are_those_of_the_effects():
    assert ranks(pool(INTAKE)).expected == pytest.approx(ranks(pool(INTAKE, effects=True)).expected, abs=0.03)
    assert ranks(pool(INTAKE, at="own")).expected != pytest.approx(ranks(pool(INTAKE)).expected, abs=0.3)


def test_a_given_tau_holds_for_ranks_and_probabilities():
    fit = pool([1, 2], se=1, tau2=1, mu=0, prior="half-normal:5")
    # Each θ is N(ȳ/2, 1/2).
    assert fit.above(1).groups[1] == pytest.approx(0.5)
    assert fit.compare("2", "1").probability_greater == pytest.approx(0.691462)
    assert ranks(fit).highest[1] == pytest.approx(0.691, abs=0.01)


@pytest.mark.parametrize(
    "spread", [{"se": SCHOOLS_SE}, {"n": np.arange(3, 11), "sd": SCHOOLS_SE}], ids=["se", "sd"]
)
def test_a_group_apart_keeps_its_raw_interval_and_the_rest_are_refitted(spread):
    fit, rest = pool(SCHOOLS, **spread, apart="1"), pool(SCHOOLS[1:], **{k: v[1:] for k, v in spread.items()})
    raw = pool(SCHOOLS, **spread).raw.at(0)
    for method in ("raw", "plugin", "integrated"):
        ours = getattr(fit, method)
        assert (ours.lower[0], ours.estimate[0], ours.upper[0]) == pytest.approx((raw.lower, 28, raw.upper))
        assert ours.upper[1:] == pytest.approx(getattr(rest, method).upper)
    assert fit.mu.integrated.parts() == pytest.approx(rest.mu.integrated.parts())
    assert fit.above(raw.upper).groups[0] == pytest.approx(0.025)
    assert fit.compare("1", "2").difference.plugin.sd ** 2 == pytest.approx(
        fit.plugin.sd[:2] @ fit.plugin.sd[:2]
    )
    assert (fit.shrinkage[0], ranks(fit).expected.argmin()) == (0, 0)


def test_an_outlier_is_marked_until_it_is_set_apart():
    means = np.append(np.random.default_rng(1).normal(0, 1, 29), 6)
    fit = pool(means, se=1)
    assert np.flatnonzero(fit.outlying).tolist() == [29]
    assert "30" in dict(fit.notes)["outlying-group"]
    assert not pool(means, se=1, apart=["30"])._pooling.alarms


@pytest.mark.parametrize("seed", range(6))
def test_the_quick_screen_misses_no_outlier(seed):
    random, found = np.random.default_rng(seed), []
    for _ in range(25):
        n = np.exp(random.uniform(0.7, 6, random.integers(5, 40))).round()
        means = random.normal(0, np.sqrt(1 / n + random.choice([0, 0.1])))
        means[0] += random.choice([1, 3, 30])
        fit = pool(means, n=n, sigma2=1) if seed % 2 else pool(means, n=n, sd=1)
        found.append(bool(fit._pooling.alarms))
        assert fit._pooling.alarms == [finding for finding in check(fit).findings if finding.alarm]
    assert set(found) == {True, False}
