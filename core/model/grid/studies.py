"""A short cut for simulated studies of counts, which share one table of likelihoods over μ and τ.

A study is how many of its groups fall in each cell: a size, with a number of events.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
lazy from scipy import special

from ...numerics import normal
from ...numerics.arrays import Array
from ...numerics.interval import Interval
from ...numerics.mixture import Mixture
from ..priors import Prior
from ..tabulated_tau import log_prior_of, row_weights
from .likelihoods import Binomial, Likelihood, Poisson

_THETAS, _MUS, _TAUS = 110, 44, 18
# The studies' true τs are taken in this many strata.
_STRATA = 16
# In sds: how far a study's estimate strays, and then its posterior.
_REACH = 7
_MOST_EVENTS, _LARGEST_TAU = 400, 12.0
# With less than this, a study is all but sure to have no events.
_LEAST_INFORMATION = 1e-6
_FLOOR = 1e-200


class _Grid(NamedTuple):
    """Even near its centre, and geometric far off."""

    points: Array
    edges: Array

    @classmethod
    def about(cls, centre: float, scale: float, below: float, above: float, count: int) -> _Grid:
        both = centre + scale * np.sinh(
            np.linspace(-math.asinh(below / scale), math.asinh(above / scale), 2 * count + 1)
        )
        return cls(both[1::2], both[::2])

    def kernel(self, mu: Array, tau: Array) -> Array:
        """(point, …): N(μ, τ²), shared out among the points, to sum any function drawn between them."""
        theta = self.points.reshape(-1, *[1] * np.ndim(mu + tau))
        # Sharing out adds a sixth of the squared step to the variance.
        step = np.interp(mu, self.points, np.diff(self.edges))
        sd = np.sqrt(np.maximum(tau**2 - step**2 / 6, (step / 100) ** 2))
        z = (theta - mu) / sd
        shortfall = sd * (z * normal.cdf(z) + np.exp(-z * z / 2) / math.sqrt(2 * math.pi))
        below = np.diff(shortfall, axis=0) / np.diff(theta, axis=0)
        return np.asarray(np.maximum(np.diff(below, axis=0, prepend=0, append=1), 0))

    def interval(self, mass: Array, level: float) -> Interval[Array]:
        """`mass` is (study, point)."""
        mean, below = mass @ self.points, mass.cumsum(axis=1)
        below[:, :-1] += np.diff(mass, axis=1) / 24
        scores, rows, ends = normal.score_of(below), np.arange(len(mass)), []
        for z in (-normal.z_value(level), normal.z_value(level)):
            cell = (scores >= z).argmax(axis=1).clip(1)
            before, rise = scores[rows, cell - 1], scores[rows, cell] - scores[rows, cell - 1]
            ends.append(self.edges[cell] + np.diff(self.edges)[cell] * (z - before) / np.maximum(rise, 1e-9))
        return Interval(mean, np.sqrt(np.vecdot(mass, (self.points - mean[:, None]) ** 2)), *ends)


@dataclass(frozen=True, eq=False)
class CountStudies:
    sizes: Array  # of each class of groups; or their exposures
    binomial: bool
    mu: Array  # (arm,)
    tau: Array  # (arm, study)
    # (arm, study, group): each group's class, and its quantile among that class's counts.
    member: Array
    chance: Array

    @cached_property
    def _cells(self) -> Likelihood:
        """(class, events)."""
        top = self.mu.max() + 3.5 * np.quantile(self.tau, 0.9)
        expected = self.sizes.max() * (special.expit(top) if self.binomial else math.exp(min(top, 50)))
        most = min(
            expected + 5 * math.sqrt(expected) + 3,
            _MOST_EVENTS,
            self.sizes.max() if self.binomial else math.inf,
        )
        events, sizes = np.meshgrid(np.arange(most + 1.0), self.sizes)
        if self.binomial:
            return Binomial(np.array([np.minimum(events, sizes), sizes]))
        return Poisson(np.array([events, sizes]))

    @cached_property
    def _se2(self) -> float:
        """Of a typical group."""
        typical = type(self._cells)(np.array([[0], [self.sizes.mean()]]))
        return float(np.mean(1 / np.maximum(typical.information(self.mu), _LEAST_INFORMATION)))

    @cached_property
    def _theta(self) -> _Grid:
        scale = 2 * min(math.sqrt(np.median(self.tau) ** 2 + self._se2), 1) + np.ptp(self.mu) / 2
        return _Grid.about(self.mu.mean(), scale, 3 * _LARGEST_TAU, 2 * _LARGEST_TAU, _THETAS)

    @cached_property
    def _chances(self) -> Array:
        """(class, events, θ)."""
        cells = self._cells.take(np.s_[..., None])
        events, size = cells.cells
        if self.binomial:
            ways = -special.betaln(events + 1, size - events + 1) - np.log1p(size)
            ways[np.arange(events.shape[1])[:, None] > size] = -np.inf
        else:
            ways = events * np.log(size) - special.gammaln(events + 1)
        return np.asarray(np.exp(cells.log_likelihood(self._theta.points) + ways))

    @cached_property
    def drawn(self) -> Array:
        """(arm, study, group): each group's cell."""
        classes, count, _ = self._chances.shape
        cells = np.empty(self.member.shape, int)
        for arm, tau in enumerate(self.tau):
            strata = _STRATA if np.ptp(tau) else 1
            stratum = tau.argsort().argsort() * strata // tau.size
            taus = np.quantile(tau, (np.arange(strata) + 0.5) / strata)
            below = (self._chances @ self._theta.kernel(self.mu[arm], taus)).cumsum(axis=1)
            # Each distribution is moved along by one, so that one search serves them all.
            below = (below / below[:, -1:]).transpose(2, 0, 1) + np.arange(strata * classes).reshape(
                -1, classes, 1
            )
            place = stratum[:, None] * classes + self.member[arm] + self.chance[arm]
            cells[arm] = np.searchsorted(below.ravel(), place) % (classes * count)
        return cells

    def integrated(self, quantity: str, prior: Prior, level: float) -> Interval[Array]:
        """For the first group, the mean, or the first arm less the second, with its sign made sure of."""
        arms, studies, groups = self.drawn.shape
        seen = np.flatnonzero(np.bincount(self.drawn.ravel()))
        cell = np.searchsorted(seen, self.drawn)
        counts = np.bincount(
            (cell + seen.size * np.arange(arms * studies).reshape(arms, -1, 1)).ravel(),
            None,
            arms * studies * seen.size,
        ).reshape(arms, studies, -1)
        cells = self._cells.take(np.divmod(seen, self._chances.shape[1]))
        df = (counts @ cells.two_sided).sum(axis=0) - arms
        bounded = ((counts @ cells.rise > 0) & (counts @ (cells.fall > 0) > 0)).all(axis=0)
        bounded &= df - prior.tail_power - 1 > 0
        tau, log_prior = self._taus(max(float(np.quantile(df, 0.1)), 2), prior)
        spread = math.sqrt((np.median(self.tau) ** 2 + self._se2) / groups)
        above = _REACH * math.sqrt((tau.max() ** 2 + self._se2) / groups) + np.ptp(self.mu) / 2
        # The larger τ is, the further the median group's rate lies from the mean rate, and from a half.
        drift = min(tau.max() ** 2 / 2, 2 * tau.max())
        rare = not self.binomial or self.mu.mean() < 0
        mu = _Grid.about(
            self.mu.mean(),
            1.5 * spread + np.ptp(self.mu) / 2,
            above + drift * rare,
            above + drift * (not rare),
            _MUS,
        )
        kernel = self._theta.kernel(mu.points, tau[:, None]).reshape(_THETAS, -1)
        chances = self._chances.reshape(-1, _THETAS)[seen]
        table = chances @ kernel + _FLOOR
        logs = np.log(table / table.max(axis=1, keepdims=True)).astype(np.float32)
        mass = (counts.astype(np.float32) @ logs).reshape(arms, studies, _TAUS, _MUS)
        mass += np.log(np.diff(mu.edges), dtype=np.float32)
        mass -= mass.max(axis=(2, 3), keepdims=True)
        np.exp(np.maximum(mass, -60, out=mass), out=mass)
        # (arm, study, τ): the likelihood of τ, and μ's first two moments given it.
        offsets = (mu.points - self.mu.mean()).astype(np.float32)
        total, first, second = np.moveaxis(
            mass @ offsets[:, None] ** np.arange(3, dtype=np.float32), -1, 0
        ).astype(float)
        weight = special.softmax(np.log(total).sum(axis=0) + log_prior, axis=1)
        if quantity == "arms":
            mean = first / total
            variance = np.maximum(second / total - mean**2, 1e-12).sum(axis=0)
            found = Mixture(weight, mean[0] - mean[1], np.sqrt(variance)).interval(level)
            # Skew hardly changes the width, but decides whether the interval holds 0.
            crossed = np.vecdot(mass[1], mass[0].cumsum(axis=2) - mass[0] / 2) / total.prod(axis=0)
            sure, z = -normal.score_of(np.vecdot(weight, crossed)), normal.z_value(level)
            centre, half = sure * found.width / (2 * z), found.width / 2
            found = Interval(found.estimate, found.sd, centre - half, centre + half)
        else:
            joint = mass[0] * (weight / total[0]).astype(np.float32)[..., None]
            if quantity == "group":
                own = (joint.reshape(studies, -1) / table[cell[0, :, 0]]) @ kernel.T * chances[cell[0, :, 0]]
                alone = cells.own_interval(level).take(cell[0, :, 0])
                return _where(
                    bounded, self._theta.interval(own / own.sum(axis=1, keepdims=True), level), alone
                )
            found = mu.interval(joint.sum(axis=1, dtype=float), level)
        return _where(bounded, found, Interval(*np.array([[0], [np.inf], [-np.inf], [np.inf]])))

    def _taus(self, df: float, prior: Prior) -> tuple[Array, Array]:
        """Nodes that serve every study, and the logs of their weights."""
        lowest, highest = np.quantile(self.tau, [0.01, 0.99]) ** 2 + self._se2
        doubt = _REACH / math.sqrt(2 * df)
        low = math.sqrt(max(lowest * math.exp(-2 * doubt) - self._se2, 0)) * (prior.scale is None)
        high = min(math.sqrt(highest * math.exp(2 * doubt + 4 / df) - self._se2), _LARGEST_TAU)
        knee = min(math.sqrt(self._se2), 1, prior.scale or 1)
        ends = np.arcsinh(np.array([min(low, high / 2), high]) / knee)
        u = ends[0] + (ends[1] - ends[0]) * (np.arange(_TAUS) + 0.5) / _TAUS
        tau, information = knee * np.sinh(u), self.sizes / (self.sizes.mean() * self._se2)
        density = log_prior_of(prior, tau, information, np.ones(information.size)) + np.log(np.cosh(u))
        return tau, row_weights(prior, u, density) if low == 0 else density


def _where(which: Array, one: Interval[Array], other: Interval[Array]) -> Interval[Array]:
    return Interval(*(np.where(which, *parts) for parts in zip(one.parts(), other.parts(), strict=True)))
