import itertools
from fractions import Fraction

import numpy as np
import pytest
from designs import SCHOOLS, SCHOOLS_SE, SIZES
from hypothesis import given
from hypothesis import strategies as st

from partialpool.core import InputError, group, plan, plan_from_pilot, pool, read, share_budget
from partialpool.core.planning.variance_curve import VarianceCurve

TENTHS = st.integers(1, 90).map(lambda k: Fraction(k, 10))


@given(TENTHS, TENTHS, TENTHS, st.sampled_from([None, 1, 8]), st.sampled_from([0, 0.3, -0.3]))
def test_the_planned_n_is_the_smallest(tau2, sigma2, target, groups, rho):
    def variance(n):
        if n == 0:
            return np.inf if groups else float(tau2)
        covariance = float(sigma2) * rho ** np.abs(np.subtract.outer(np.arange(n), np.arange(n)))
        se2 = 1 / np.linalg.inv(covariance).sum()
        shrinkage = se2 / (se2 + float(tau2))
        return se2 * (1 - shrinkage + (shrinkage / groups if groups else 0))

    result = plan(tau2=tau2, sigma2=sigma2, variance=target / 3, groups=groups, ar1=rho)
    assert variance(result.n) <= target / 3 + 1e-12
    assert result.n == 0 or variance(result.n - 1) > target / 3
    assert result.variance == pytest.approx(variance(result.n))
    if result.n > 1:
        assert VarianceCurve(tau2, sigma2, result.dependence, groups).along(np.array(result.n_exact))[
            0
        ] == pytest.approx(float(target / 3))


@given(TENTHS, TENTHS, st.integers(1, 10**9))
def test_a_target_met_exactly_is_not_rounded_up(tau2, sigma2, n):
    assert plan(tau2=tau2, sigma2=sigma2, variance=1 / (1 / tau2 + n / sigma2)).n == n


def test_the_converse_gives_the_fewest_groups():
    options = {"tau2": 0.25, "sigma2": 4, "variance": 0.11, "have": 24}
    needed = plan(**options).groups_needed
    assert plan(**options, groups=needed).meets
    assert not plan(**options, groups=needed - 1).meets


def test_unreachable_targets():
    assert plan(tau2=1, sigma2=2, variance=0.5, correlation=0.5).n is None
    assert plan(tau2=0, sigma2=1, reliability=0.5).n is None
    with pytest.raises(InputError, match="cannot all be correlated"):
        plan(tau2=1, sigma2=100, variance=0.01, correlation=-0.5)


@pytest.mark.parametrize("kind", ["correlation", "ar1"])
def test_correlated_unequal_residuals_match_the_matrix_formula(kind):
    values, variances, fixed = np.array([3, 1, 4, 1.5]), np.array([1, 4, 2, 9]), np.array([1, 0, 2, 0])
    distance = np.abs(np.subtract.outer(np.arange(4), np.arange(4)))
    covariance = 0.4 ** (distance if kind == "ar1" else distance > 0) * np.sqrt(
        np.outer(variances, variances)
    )
    weights = 2 * np.linalg.solve(covariance + 2, np.ones(4))
    result = group(tau2=2, sigma2=variances, values=values, fixed=fixed, **{kind: 0.4})
    assert (result.effect[0], result.variance[0]) == pytest.approx(
        (weights @ (values - fixed), 2 - 2 * weights.sum())
    )


def test_assurance_looks_to_large_tau_for_variance_and_small_tau_for_reliability():
    fit = pool(SCHOOLS / 5, n=SIZES, sigma2=16, level=0.8)
    assert plan_from_pilot(fit, variance=0.1).n == plan(tau2=fit.tau.upper**2, sigma2=16, variance=0.1).n
    assert (
        plan_from_pilot(fit, reliability=0.8).n == plan(tau2=fit.tau.lower**2, sigma2=16, reliability=0.8).n
    )


@pytest.mark.parametrize("groups", [None, 3])
@pytest.mark.parametrize("spread", [0.5, 300])
def test_assurance_carries_an_unknown_sigma(spread, groups):
    means, n, within_df = spread * np.array([-1, 0.2, 0.9, -0.3, 1.4, 0]), 4, 18
    pilot = plan_from_pilot(pool(means, n=n, sd=1), sd=0.3, groups=groups)
    # With equal sizes, σ² and τ² + σ²/n are independent scaled inverse χ², but for the flat prior on τ.
    random = np.random.default_rng(1)
    sigma2 = within_df / random.chisquare(within_df, 2_000_000)
    total = 5 * means.var(ddof=1) / random.chisquare(4, sigma2.size)
    sigma2, total = sigma2[total > sigma2 / n], total[total > sigma2 / n]
    tau2, se2 = total - sigma2 / n, sigma2 / pilot.n
    met = se2 * (tau2 + (se2 / groups if groups else 0)) / (tau2 + se2) <= 0.09
    assert pilot.chance_at(pilot.n, groups) == pytest.approx(
        np.average(met, weights=np.sqrt(total / tau2)), abs=1e-3
    )
    assert pilot.chance_at(pilot.n - 1, groups) < 0.9 <= pilot.chance_at(pilot.n, groups)


def test_standard_errors_alone_cannot_be_planned_from():
    with pytest.raises(InputError, match="σ²"):
        plan_from_pilot(pool(SCHOOLS, se=SCHOOLS_SE), sd=3)


@given(
    st.lists(st.tuples(st.integers(1, 9), TENTHS), min_size=2, max_size=4),
    st.integers(0, 8),
    st.sampled_from(["mean", "worst"]),
)
def test_the_budget_matches_brute_force(groups, budget, objective):
    n, within = np.array(groups, dtype=float).T
    fit = pool(np.arange(n.size), n=n, se=np.sqrt(within / n), df=np.inf)
    result, summarise = (
        share_budget(fit, budget, tau2=1.5, objective=objective),
        np.mean if objective == "mean" else np.max,
    )
    shares = [s for s in itertools.product(range(budget + 1), repeat=n.size) if sum(s) == budget]
    assert result.extra.sum() == budget
    assert summarise(result.variance) == pytest.approx(
        min(summarise(1 / (1 / 1.5 + (n + s) / within)) for s in shares)
    )


def test_a_huge_budget_levels_the_groups():
    assert share_budget([0, 10, 20], 300_000_000, tau2=1, sigma2=1).extra.tolist() == [
        100_000_010,
        100_000_000,
        99_999_990,
    ]


def test_pilot_data_are_judged_by_the_posterior(data):
    fit = pool(read(data / "dyestuff2.csv"))
    pilot = plan_from_pilot(fit, half_width=1, have=5)
    assert (fit.tau.plugin, pilot.plugin.meets) == (0, True)
    assert (pilot.meets, pilot.more, pilot.groups_needed) == (False, pilot.n - 5, None)
    assert pilot.target_gain > 0
    assert plan_from_pilot(fit, half_width=1, have=pilot.n).meets
    roomy = plan_from_pilot(fit, half_width=1, have=pilot.n + 2)
    assert plan_from_pilot(fit, half_width=1, have=pilot.n + 2, groups=roomy.groups_needed).meets


@pytest.mark.parametrize("target", ["sd", "reliability"])
def test_a_pilots_floor_is_the_best_goal_that_can_be_assured(target, data):
    def planned(goal):
        return plan_from_pilot(pool(read(data / "dyestuff2.csv")), **{target: goal}, correlation=0.3)

    floor, easier = planned(0.5).target_floor, 1.01 if target == "sd" else 0.99
    assert planned(floor * easier).n
    assert planned(floor / easier).n is None


def test_floors_and_gains_are_in_the_targets_unit():
    result = plan(tau2=4, sigma2=9, sd=0.5, correlation=0.3, have=3)
    assert result.target_floor == pytest.approx(np.sqrt(result.floor))
    assert result.target_gain == pytest.approx(result.value_at(3, None) - result.value_at(4, None))
