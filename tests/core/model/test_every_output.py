"""Every output of each engine, against one dense grid in (τ, μ, θ) that shares no code with the product."""

from functools import cache

import numpy as np
import pytest
from scipy import optimize, special, stats

from partialpool.core import check, explain, pool

SIZE = np.array([40, 55, 30, 80, 60, 45, 70, 50])
EVENTS = np.array([4, 12, 2, 30, 9, 0, 14, 11])
MEANS, ERRORS = np.array([-2.2, -1.3, -2.6, -0.5, -1.7, -3.4, -1.4, -1.2]), 2.5 / np.sqrt(SIZE)
THETA = np.arange(-14, 10, 0.02)
MU, TAU = THETA[300:-300:2], np.arange(0.0125, 4, 0.025)
PRIOR_SCALE = 0.8
# By engine: the data, the log likelihood, its information, and the way from the fitted scale and back to it.
KINDS = {
    "normal": (
        {"means": MEANS, "se": ERRORS},
        lambda theta: stats.norm.logpdf(MEANS[:, None], theta, ERRORS[:, None]),
        lambda theta: ERRORS**-2,
        (np.positive, np.positive),
    ),
    "binomial": (
        {"events": EVENTS, "n": SIZE},
        lambda theta: stats.binom.logpmf(EVENTS[:, None], SIZE[:, None], special.expit(theta)),
        lambda theta: SIZE * special.expit(theta) * special.expit(-theta),
        (special.expit, special.logit),
    ),
    "Poisson": (
        {"events": EVENTS, "exposure": SIZE},
        lambda theta: stats.poisson.logpmf(EVENTS[:, None], SIZE[:, None] * np.exp(theta)),
        lambda theta: SIZE * np.exp(theta),
        (np.exp, np.log),
    ),
}
each_kind = pytest.mark.parametrize("kind", KINDS)


def fitted(kind, **options):
    return pool(**KINDS[kind][0], prior=f"half-normal:{PRIOR_SCALE}", **options)


def summary(x, mass):
    """The mean, the sd and the 95% bounds."""
    mass = mass / mass.sum()
    mean = mass @ x
    return mean, np.sqrt(mass @ (x - mean) ** 2), *np.interp([0.025, 0.975], mass.cumsum() - mass / 2, x)


class Dense:
    def __init__(self, kind, taus=TAU, groups=slice(None)):
        self.likelihood, self.taus = np.exp(KINDS[kind][1](THETA))[groups], np.array(taus)
        self.marginal = np.array([self.kernel(tau) @ self.likelihood.T for tau in taus]) + 1e-300
        self.evidence = self.marginal.prod(axis=2)
        weight = self.evidence * stats.norm.pdf(self.taus, 0, PRIOR_SCALE)[:, None]
        self.weight = weight / weight.sum()
        self.groups = self.likelihood * self.over_tau(
            lambda k, kernel: (self.weight[k] / self.marginal[k].T) @ kernel
        )
        self.new = self.over_tau(lambda k, kernel: self.weight[k] @ kernel)

    def kernel(self, tau):
        """(μ, θ). Each row is one bell, moved along. The floor keeps out slow, subnormal numbers."""
        bell = 0.02 * stats.norm.pdf(0.02 * np.arange(1 - THETA.size, THETA.size), 0, tau) + 1e-90
        return np.lib.stride_tricks.sliding_window_view(bell, THETA.size)[::-1][300:-300:2].copy()

    def over_tau(self, function):
        return sum(function(k, self.kernel(tau)) for k, tau in enumerate(self.taus))


dense = cache(Dense)


def on_fitted_scale(kind, interval):
    forward = KINDS[kind][3][1]
    return np.array(
        [forward(interval.estimate), interval.sd, forward(interval.lower), forward(interval.upper)]
    ).T


def close(expected, within=2e-3):
    return pytest.approx(np.array(expected), abs=within)


@each_kind
@pytest.mark.parametrize("method", ["known", "plugin", "integrated"])
def test_intervals(kind, method):
    fit = fitted(kind, tau2=0.25)
    slow = (
        dense(kind) if method == "integrated" else Dense(kind, [0.5 if method == "known" else fit.tau.plugin])
    )
    assert on_fitted_scale(kind, getattr(fit, method)) == close(
        [summary(THETA, mass) for mass in slow.groups]
    )
    assert on_fitted_scale(kind, fit.mu[method]) == close(summary(MU, slow.weight.sum(axis=0)), 4e-3)
    assert on_fitted_scale(kind, fit.new_group[method]) == close(summary(THETA, slow.new))


@each_kind
def test_tau(kind):
    tau, slow = fitted(kind).tau, dense(kind)
    mass = slow.weight.sum(axis=1)

    def peak(height):
        near = slice(height.argmax() - 3, height.argmax() + 4)
        curve = np.polynomial.Polynomial.fit(TAU[near], np.log(height[near]), 3)
        return optimize.minimize_scalar(-curve, bounds=TAU[near][[0, -1]]).x

    mean, _, lower, upper = summary(TAU, mass)
    median = np.interp(0.5, mass.cumsum() - mass / 2, TAU)
    assert [tau.mean, tau.mode, tau.median, tau.lower, tau.upper] == close(
        [mean, peak(mass), median, lower, upper]
    )
    assert tau.density(TAU[10:60]) == close(mass[10:60] / 0.025)
    assert tau.plugin == close(peak(slow.evidence.sum(axis=1)))
    assert tau.estimate("ml") == close(peak(slow.evidence.max(axis=1)), 0.01)


@each_kind
def test_errors_and_moments(kind):
    fit = fitted(kind)
    se2, tau2 = 1 / KINDS[kind][2](on_fitted_scale(kind, fit.plugin)[:, 0]), fit.tau.plugin**2
    assert fit.se == pytest.approx(np.sqrt(se2)) == fit.integrated_se
    assert fit.shrinkage == pytest.approx(se2 / (se2 + tau2))
    assert fit.conditional_variance == pytest.approx(1 / (1 / se2 + 1 / tau2))


@each_kind
def test_heterogeneity(kind):
    expected = SIZE * EVENTS.sum() / SIZE.sum()
    q = {
        "normal": ((MEANS - np.average(MEANS, weights=ERRORS**-2)) ** 2 / ERRORS**2).sum(),
        "binomial": stats.chi2_contingency([EVENTS, SIZE - EVENTS]).statistic,
        "Poisson": stats.chisquare(EVENTS, expected).statistic,
    }[kind]
    found = check(fitted(kind))
    assert (found.q, found.q_df, found.i_squared) == pytest.approx((q, 7, 1 - 7 / q))
    assert found.q_p_value == pytest.approx(stats.chi2.sf(q, 7), rel=1e-5)


@each_kind
def test_the_parts_of_a_variance(kind):
    slow = dense(kind)
    means = np.array([slow.kernel(tau) @ (slow.likelihood[5] * THETA) for tau in TAU]) / slow.marginal[..., 5]
    mean, sd, *_ = summary(THETA, slow.groups[5])
    of_tau = slow.weight.sum(axis=1)
    from_tau = of_tau @ ((slow.weight * means).sum(axis=1) / of_tau - mean) ** 2
    from_centre = (slow.weight * (means - mean) ** 2).sum() - from_tau
    parts = [sd**2 - from_centre - from_tau, from_centre, from_tau]
    assert [part[5] for part in fitted(kind).variance_parts] == close(parts, 3e-4)
    why = explain(fitted(kind), "6")
    assert why.integrated_density == close(np.interp(why.x, THETA, slow.groups[5]) / 0.02, 0.01)


@each_kind
def test_probabilities(kind):
    fit, slow, back = fitted(kind), dense(kind), KINDS[kind][3][0]
    above, beyond = fit.above(back(-1.61)), THETA > -1.61
    assert [*above.groups, above.new_group] == close([*(slow.groups @ beyond), slow.new @ beyond])

    def both(k, kernel):
        return (kernel.T * (slow.weight[k] / slow.marginal[k][:, 0] / slow.marginal[k][:, 1])) @ kernel

    joint = np.outer(*slow.likelihood[:2]) * slow.over_tau(both)
    gap, found = np.subtract.outer(back(THETA), back(THETA)), fit.compare("1", "2")
    assert found.probability_greater == close((joint * np.heaviside(gap, 0.5)).sum())
    ends = found.difference.integrated
    assert [(joint * (gap < end)).sum() for end in (ends.lower, ends.upper)] == close([0.025, 0.975])


@each_kind
def test_the_most_extreme_groups_p_value(kind):
    rest, back = Dense(kind, groups=np.arange(8) != 5), KINDS[kind][3][0]
    as_low = {
        "normal": stats.norm.cdf(MEANS[5], THETA, ERRORS[5]),
        "binomial": stats.binom.cdf(0, SIZE[5], back(THETA).clip(0, 1)),
        "Poisson": stats.poisson.cdf(0, SIZE[5] * back(THETA)),
    }[kind]
    assert check(fitted(kind)).findings[0].p_value == pytest.approx(16 * rest.new @ as_low, rel=0.005)
