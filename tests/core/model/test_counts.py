"""Counts, against a slow route and against lme4."""

import numpy as np
import pytest
from scipy import special, stats
from slow_counts import SlowCounts

from partialpool.core import InputError, check, coverage, explain, plan_from_pilot, pool, ranks, read
from partialpool.core.data.examples import FILES
from partialpool.core.numerics.interval import Interval

SURGICAL = read(next(path for path in FILES.values() if path.stem == "surgical"))


def fitted(fit, interval):
    forward = fit._pooling.scale.forward
    return Interval(forward(interval.estimate), interval.sd, forward(interval.lower), forward(interval.upper))


@pytest.mark.parametrize(
    ("events", "size", "binomial", "prior", "group"),
    [
        ([0, 3, 9, 4, 2], [25, 40, 40, 60, 9], True, "flat", 0),
        ([0, 3, 9, 4, 1], [25, 40, 40, 4, 1], True, "half-normal:1", 3),
        ([0, 120, 500_100, 49_870], [1, 2500, 10**7, 10**6], True, "half-cauchy:0.5", 1),
        ([2, 0, 31, 7], [1.5, 0.2, 12, 9], False, "jeffreys", 1),
    ],
    ids=["no events", "all events", "ten million, and τ near 0", "exposure"],
)
def test_endpoints_agree_with_the_slow_route(events, size, binomial, prior, group):
    fit = pool(events=events, prior=prior, **{"n" if binomial else "exposure": size})
    slow = SlowCounts(events, size, binomial, prior)
    assert slow.endpoint_error(group, fitted(fit, fit.integrated.at(group))) < 1e-4


def test_the_plugin_and_the_population_agree_with_the_slow_route():
    events, n = [0, 3, 9, 14, 1], [25, 40, 40, 60, 30]
    fit = pool(events=events, n=n)
    slow = SlowCounts(events, n, True, tau=fit.tau.plugin)
    for which, interval in ((0, fit.plugin.at(0)), ("mu", fit.mu.plugin), ("new", fit.new_group.plugin)):
        assert slow.endpoint_error(which, fitted(fit, interval)) < 1e-4


PUMPS = {  # Gaver and O'Muircheartaigh (1987)
    "events": [5, 1, 5, 14, 3, 19, 1, 1, 4, 22],
    "exposure": [94.32, 15.72, 62.88, 125.76, 5.24, 31.44, 1.048, 1.048, 2.096, 10.48],
}


@pytest.mark.parametrize(
    ("data", "tau", "mu", "se"),
    [({"means": SURGICAL}, 0.35770, -2.54396, 0.13500), (PUMPS, 1.28866, -1.17612, 0.45413)],
)
def test_ml_is_glmers(data, tau, mu, se):
    """With nAGQ = 25. Its μ is a peak and ours a mean, so they differ a little."""
    fit = pool(**data, estimator="ml")
    centre = fitted(fit, fit.mu.plugin)
    assert fit.tau.plugin == pytest.approx(tau, abs=2e-4)
    assert (centre.estimate, centre.sd) == pytest.approx((mu, se), abs=0.04 * se)


def test_raw_intervals_are_exact():
    raw = pool(events=[0, 3, 5], n=[10, 20, 5]).raw
    for j, (events, n) in enumerate([(0, 10), (3, 20), (5, 5)]):
        assert (raw.lower[j], raw.upper[j]) == pytest.approx(
            stats.binomtest(events, n).proportion_ci(), rel=1e-5
        )
    garwood = pool(events=[4, 1, 2], exposure=[2, 1, 1]).raw.at(0)
    assert (garwood.lower, garwood.upper) == pytest.approx(
        stats.chi2.ppf([0.025, 0.975], [8, 10]) / 4, rel=1e-5
    )


@pytest.mark.parametrize("events", [[0, 0, 0, 0], [0, 0, 2, 1]])
def test_too_few_events_give_the_raw_interval_and_a_note(events):
    fit = pool(events=events, n=[10, 20, 30, 40])
    assert fit.integrated.upper == pytest.approx(fit.raw.upper)
    assert fit.integrated.upper[0] == pytest.approx(1 - 0.025**0.1, rel=1e-5)
    assert not fit._pooling.proper
    assert fit.notes


def test_draws_comparisons_and_thresholds_tell_one_story():
    fit = pool(SURGICAL)
    logits = fit._pooling.model.methods.integrated.draw(
        fit._pooling.model.targets, 200_000, np.random.default_rng(1)
    )
    rates, compared = special.expit(logits), fit.compare(fit.names[7], fit.names[0])
    assert np.quantile(rates, 0.975, axis=0) == pytest.approx(fit.integrated.upper, rel=0.01)
    assert (rates > 0.08).mean(axis=0) == pytest.approx(fit.above(0.08).groups, abs=0.005)
    assert (rates[:, 7] > rates[:, 0]).mean() == pytest.approx(compared.probability_greater, abs=0.002)
    for drawn, interval in (
        (rates[:, 7] - rates[:, 0], compared.difference.integrated),
        (rates[:, 7] / rates[:, 0], compared.ratio.integrated),
    ):
        outside = (drawn < interval.lower).mean(), (drawn > interval.upper).mean()
        assert outside == pytest.approx((0.025, 0.025), abs=0.0015)
    assert sum(fit.variance_parts) == pytest.approx(logits.var(axis=0), rel=0.03)
    assert ranks(fit).highest.argmax() == 7
    assert sum(explain(fit, fit.names[0]).parts.values()) == pytest.approx(
        fit.integrated.sd[0] ** 2, rel=1e-4
    )


def test_an_outlier_is_marked_and_clean_counts_are_not():
    events = np.random.default_rng(2).binomial(200, 0.1, 30)
    assert not pool(events=events, n=200)._pooling.alarms
    events[4] = 60
    assert np.flatnonzero(pool(events=events, n=200).outlying).tolist() == [4]
    apart = pool(events=events, n=200, apart="5")
    assert apart.integrated.at(4).upper == pytest.approx(apart.raw.upper[4])
    assert not any(finding.alarm for finding in check(apart).findings)


def test_coverage_and_planning_take_counts():
    fit = pool(SURGICAL)
    methods = coverage(fit, tau=0.4, datasets=100).runs[0].methods
    # At the true τ the interval is exact, and the design's own sizes set its width.
    assert methods["known"].coverage == pytest.approx(0.95, abs=0.015)
    assert methods["known"].mean_width == pytest.approx(fit.plugin.width.mean(), rel=0.1)
    assert methods["plugin_reml"].coverage < methods["integrated"].coverage == pytest.approx(0.945, abs=0.02)
    assert 1 < methods["plugin_reml"].width_ratio < 1.2
    assert methods["complete"].coverage < 0.5
    assert plan_from_pilot(fit, sd=0.2, rate=0.5).plugin.sigma2 == 4


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"events": [1, -1, 2], "n": 9}, "group '2'.*whole number"),
        ({"events": [1, 1.5, 2], "n": 9}, "group '2'.*whole number"),
        ({"events": [1, 1, 12], "n": 9}, "group '3': 12 events cannot come from 9"),
        ({"events": [0, 0, 0], "n": 9, "covariates": {"x": [1, 2, 4]}}, "every group had no events"),
    ],
)
def test_refusals(keywords, message):
    with pytest.raises(InputError, match=message):
        pool(**keywords)
