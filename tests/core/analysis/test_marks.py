"""Marks and sentences say what is true."""

import numpy as np
import pytest
from scipy import special

from partialpool.core import check, coverage, plan_from_pilot, pool, ranks, read

EVENTS = [0, 0, 0, 1, 2, 9, 0, 0, 4, 0]


@pytest.mark.parametrize("options", [{}, {"equal_sd": True}])
def test_a_mark_allows_for_doubt_about_the_centre(data, options):
    rows = read(data / "six_laboratories.csv")
    effects = pool(rows, effects=True, **options).integrated
    assert pool(rows, **options).side.tolist() == [0, 0, 0, 1, 0, 0]
    assert ((effects.lower > 0) | (effects.upper < 0)).tolist() == [0, 0, 0, 1, 0, 0]


def test_nothing_is_marked_where_the_groups_are_one_or_the_centre_is_unbounded():
    assert not pool([1, 5, 9], se=0.1, tau2=0).side.any()
    assert not pool([1, 9], se=0.1).side.any()
    assert not pool(events=[1, 50, 90], n=100, tau2=0).side.any()


def test_marks_for_counts_turn_where_the_chance_of_passing_the_centre_does():
    events, n = np.array([3, 12, 20, 9, 31, 14]), 100
    mu, theta = np.linspace(-4, 0, 401)[:, None], np.linspace(-6, 2, 801)
    joint = np.exp(events[:, None] * theta - n * np.logaddexp(0, theta))[:, None] * np.exp(
        -((theta - mu) ** 2)
    )
    marginal = joint.sum(axis=2)
    below = (joint * special.expit((mu - theta) * 1e6)).sum(axis=2) / marginal
    chance = below @ (weight := marginal.prod(axis=0)) / weight.sum()
    for group in (0, 2):
        turn, side = abs(2 * chance[group] - 1), -np.sign(chance[group] - 0.5)
        found = [
            pool(events=events, n=n, tau2=0.5, level=turn + step).side[group] for step in (-0.001, 0.001)
        ]
        assert found == [side, 0]


def test_checks_name_the_most_extreme_group_and_what_they_cannot_tell(data):
    findings = {found.code: found for found in check(pool(read(data / "six_laboratories.csv"))).findings}
    assert "is L4 (p = 0.040). 6 groups are too few" in findings["outlying-group"].text
    assert [findings[code].verdict for code in ("outlying-group", "unequal-variances")] == [
        "unclear",
        "allowed for",
    ]
    assert "too few groups to tell" in check(pool([1, 2, 30], se=1)).findings[0].text
    assert check(pool([1, 2, 3], n=2, sd=[0.3, 1, 4])).findings[1].verdict == "unclear"


def test_each_cause_of_widening_gets_its_own_share(data):
    fit = pool(read(data / "six_laboratories.csv"))
    from_tau, notes = pool(fit.groups.mean, se=fit.se).width_ratio, dict(fit.notes)
    assert f"by up to {from_tau.max() - 1:.0%} (L4)." in notes["plugin-gap"]
    assert (
        f"narrows others by up to {1 - (fit.width_ratio / from_tau).min():.0%} (L5)"
        in notes["spreads-unequal"]
    )


def test_widening_is_of_the_printed_intervals():
    fit = pool(events=EVENTS, n=60)
    assert fit.width_ratio == pytest.approx(fit.integrated.width / fit.plugin.width)
    assert fit.width_ratio[0] == pytest.approx(0.865, abs=0.01)


def test_a_group_apart_keeps_its_own_error():
    fit = pool([1, 1.2, 0.9, 1.1, 5], n=[50, 50, 50, 50, 30], sd=[1, 1, 1, 1, 30], apart="5")
    assert (fit.se[4] ** 2, fit.conditional_variance[4]) == pytest.approx((30, 30), rel=0.05)


@pytest.mark.parametrize("size", [{"n": 60}, {"exposure": 60}])
def test_counts_apart_have_one_distribution(size):
    fit = pool(events=[4, 7, 5, 9, 6, 2, 0], apart=["6", "7"], **size)
    lower, upper = fit.integrated.lower, fit.integrated.upper
    assert [fit.above(end).groups[5] for end in (lower[5], upper[5])] == pytest.approx([0.975, 0.025])
    assert fit.above(upper[6]).groups[6] == pytest.approx(0.025)
    assert fit.compare("6", "7").ratio.integrated.upper == np.inf
    drawn = ranks(fit).expected
    chances = [fit.compare(other, "6").probability_greater for other in "123457"]
    assert drawn[5] == pytest.approx(1 + sum(chances), abs=0.04)


def test_an_empty_group_with_covariates_is_not_a_new_group():
    fit = pool([1, 2, 4, 3, 6, None], se=[1, 1, 1, 1, 1, None], covariates={"x": range(6)})
    assert "what its own covariates predict" in dict(fit.notes)["empty-groups"]


def test_coverage_counts_the_centre():
    methods = coverage(se=np.ones(5), tau=30, datasets=4000).runs[0].methods
    # With τ far above the errors, the plug-in is a z interval on 4 df.
    assert methods["plugin_reml"].centre == pytest.approx(2 * special.stdtr(4, 1.96) - 1, abs=0.015)
    assert methods["known"].centre == pytest.approx(0.95, abs=0.01)
    assert np.isnan(methods["raw"].centre)


def test_a_pilot_with_no_plugin_estimate_plans_at_the_median():
    fit = pool(events=[0, 0, 3, 0], n=50, prior="half-normal:1")
    pilot = plan_from_pilot(fit, sd=0.5)
    assert float(pilot.plugin.tau2) == pytest.approx(fit.tau.median**2)
    assert pilot.chance_at(pilot.n, None) >= 0.9 > pilot.chance_at(pilot.n - 1, None)
