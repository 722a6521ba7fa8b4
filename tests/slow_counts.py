"""A slow, plain route to the posterior for counts, which shares no code with the product.

Every integral is composite Gauss–Legendre, on panels cut wherever its integrand turns sharply. For a
distribution function the panels in μ and θ are also cut at the point in question, so that no τ is too small.
"""

import numpy as np
from scipy import special
from slow_route import log_prior, panels

STEPS = np.array([-9, -6, -4, -2.6, -1.3, 0, 1.3, 2.6, 4, 6, 9])
# Small counts have a tail that is only exponential.
WIDE = np.array([-60, -35, -20, -13, *STEPS, 13, 20, 35, 60])


class SlowCounts:
    def __init__(self, events, size, binomial, prior="flat", tau=None):
        self.events, self.size, self.binomial = np.array(events, float), np.array(size, float), binomial
        others = self.size - self.events + 0.5 if binomial else self.size
        self.peak = np.log((self.events + 0.5) / others)
        self.width = np.sqrt(1 / (self.events + 0.5) + binomial / others)
        self.tau, self.tau_weight = np.array([tau]), np.ones(1)
        if tau is None:
            knee = self.width.min() / 10
            u, weight = panels(
                np.append(np.arange(0, np.log(20 / knee), 0.5), np.log(20 / knee) + np.arange(0.5, 15, 1.5)),
                5,
            )
            self.tau = knee * np.sinh(u)
            rate = self.events.sum() / self.size.sum()
            se2 = 1 / (self.size * rate * (1 - binomial * rate))
            self.tau_weight = weight * np.cosh(u) * np.exp(log_prior(prior, self.tau, se2))
        self.centres = [self._centre(each) for each in self.tau]
        self.top = max(height for _, _, height in self.centres)
        self.areas = np.array([self._area(k)[0] for k in range(self.tau.size)])
        self.matters = np.flatnonzero(self.areas > 1e-9 * self.areas.sum())

    def _log_likelihood(self, group, theta):
        cumulant = np.logaddexp if self.binomial else lambda _, x: np.exp(np.minimum(x, 300))
        events, size, peak = self.events[group], self.size[group], self.peak[group]
        return events * (theta - peak) - size * (cumulant(0, theta) - cumulant(0, peak))

    def _log_marginal(self, group, mu, tau, cut=np.inf):
        """At each μ, of θ up to `cut`."""
        pulled = (mu / tau**2 + self.peak[group] / self.width[group] ** 2) / (
            tau**-2 + self.width[group] ** -2
        )
        sd = (tau**-2 + self.width[group] ** -2) ** -0.5
        own = np.broadcast_to(self.peak[group] + self.width[group] * WIDE, (mu.size, WIDE.size))
        edges = np.sort(np.hstack([mu[:, None] + tau * STEPS, pulled[:, None] + sd * STEPS, own]))
        theta, weight = panels(np.minimum(edges, cut), 6)
        height = self._log_likelihood(group, theta) - ((theta - mu[:, None]) / tau) ** 2 / 2
        top = height.max(axis=1)
        with np.errstate(divide="ignore"):
            return top + np.log(np.vecdot(weight, np.exp(np.maximum(height - top[:, None], -600))) / tau)

    def _height(self, mu, tau):
        return sum(self._log_marginal(group, mu, tau) for group in range(self.events.size))

    def _centre(self, tau):
        w = 1 / (self.width**2 + tau**2)
        start, sd = w @ self.peak / w.sum(), w.sum() ** -0.5
        mu = start + sd * np.linspace(-16, 16, 33)
        height = self._height(mu, tau)
        return mu[height.argmax()], sd, height.max()

    def _area(self, k, group=None, x=None):
        """The posterior's mass at the k-th τ, and the part of it with the quantity below x."""
        (centre, sd, _), tau = self.centres[k], self.tau[k]
        edges = centre + sd * WIDE
        if x is not None:
            edges = np.sort(np.append(edges, np.clip(x + tau * STEPS, edges[0], edges[-1])))
        mu, weight = panels(edges, 6)
        mass = self.tau_weight[k] * weight * np.exp(self._height(mu, tau) - self.top)
        if x is None:
            return mass.sum(), None
        if group == "mu":
            return mass.sum(), mass @ (mu < x)
        if group == "new":
            return mass.sum(), mass @ special.ndtr((x - mu) / tau)
        return mass.sum(), mass @ np.exp(
            self._log_marginal(group, mu, tau, x) - self._log_marginal(group, mu, tau)
        )

    def cdf(self, group, x):
        """`group` is an index, "mu" or "new"."""
        whole, below = np.sum([self._area(k, group, x) for k in self.matters], axis=0)
        return below / whole

    def endpoint_error(self, group, interval, level=0.95):
        """The larger of the two, in posterior sds (or thirds of the width, if those are smaller)."""
        scale, errors = min(interval.sd, interval.width / 3), []
        for x, share in ((interval.lower, (1 - level) / 2), (interval.upper, (1 + level) / 2)):
            here = self.cdf(group, x)
            errors.append(abs(here - share) / (self.cdf(group, x + 0.01 * scale) - here) * 0.01)
        return max(errors)
