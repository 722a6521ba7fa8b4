"""One-dimensional distributions, many at once: a likelihood under a normal prior, and mixtures over τ."""

import math
from typing import NamedTuple, Self

import numpy as np

from ...numbers import SMALLEST
from ...numerics import normal
from ...numerics.arrays import Array
from ...numerics.roots import find_roots
from .given_prior import mode
from .likelihoods import Likelihood

POINTS = 24
# The points reach this many e-folds below the peak. They are even for this many widths about it.
_DEPTH, _EVEN_WIDTHS = 16.0, 3.0
_FARTHEST = math.sqrt(2 * _DEPTH)
_CLOSE = 1e-4  # in sds
_NO_SKEW = 1e-9


class Moments(NamedTuple):
    log_area: Array
    mean: Array
    variance: Array
    third: Array  # central


class Points:
    """Where to sum likelihood × N(θ; centre, variance), for that prior and any near it.

    The points are the first axis of each array.
    """

    def __init__(self, likelihood: Likelihood, centre: Array, variance: Array, start: Array) -> None:
        """`start` is near the mode."""

        def height(theta: Array) -> Array:
            return np.asarray(likelihood.log_likelihood(theta) - (theta - centre) ** 2 / (2 * variance))

        self._top = top = mode(likelihood, centre, np.sqrt(variance), start=start, within=0.1)
        sides = np.array([-1.0, 1.0]).reshape(2, *[1] * top.ndim)
        reach = _FARTHEST / np.sqrt(likelihood.information(top) + 1 / variance)
        # The log density is concave, so it falls at least in proportion, and at least as fast as the prior's.
        fallen = np.clip(height(top) - height(top + sides * reach), SMALLEST, _DEPTH)
        ends = top + sides * np.minimum(reach * _DEPTH / fallen, _FARTHEST * np.sqrt(variance))
        self._peak, self._scale = likelihood.peak, _EVEN_WIDTHS * likelihood.width
        self._first, last = np.arcsinh((ends - self._peak) / self._scale)
        self._step = (last - self._first) / (POINTS - 1)
        grown = self._grown(0)
        shrunk = 1 / grown
        theta = self._peak + self._scale / 2 * (grown - shrunk)
        self._height = np.log(np.add(grown, shrunk, out=grown), out=grown)
        self._height += likelihood.log_likelihood(theta) + np.log(self._scale / 2 * self._step)
        self._offset = np.subtract(theta, top, out=theta)

    def _grown(self, along: float) -> Array:
        """exp(u) at each point, or this share of a step further on."""
        grown, ratio = np.empty((POINTS, *self._step.shape)), np.exp(self._step)
        grown[0] = np.exp(self._first + along * self._step)
        for point in range(1, POINTS):
            np.multiply(grown[point - 1], ratio, out=grown[point])
        return grown

    def _masses(self, centre: Array, variance: Array) -> tuple[Array, Array]:
        mass = self._offset - (centre - self._top)
        mass *= mass
        mass *= -0.5 / variance
        mass += self._height
        mass -= (top := mass.max(axis=0))
        np.exp(np.maximum(mass, -300, out=mass), out=mass)
        mass /= (area := mass.sum(axis=0))
        return mass, top + np.log(area) - 0.5 * np.log(2 * math.pi * variance)

    def moments(self, centre: Array, variance: Array) -> Moments:
        mass, log_area = self._masses(centre, variance)
        first, second, third = (np.multiply(mass, self._offset, out=mass).sum(axis=0) for _ in range(3))
        spread = np.maximum(second - first**2, SMALLEST)
        return Moments(log_area, self._top + first, spread, third - first * (3 * spread + first**2))

    def marginals(self, centre: Array, variance: Array) -> Marginals:
        mass, _ = self._masses(centre, variance)
        # The area up to each midpoint, with Euler–Maclaurin's correction.
        area = mass.cumsum(axis=0)
        area[:-1] += np.diff(mass, axis=0) / 24
        scores, grown = np.maximum.accumulate(normal.score_of(area), axis=0), self._grown(0.5)
        grown -= 1 / grown
        return Marginals(self._peak + self._scale / 2 * grown, scores)


class Marginals(NamedTuple):
    """(point, τ, quantity): rising values, and the normal score of the chance below each.

    Between the points one is linear in the other, which is exact for a normal.
    """

    values: Array
    scores: Array

    @classmethod
    def of_normals(cls, mean: Array, sd: Array) -> Self:
        z = np.linspace(-_FARTHEST, _FARTHEST, POINTS)[:, None, None]
        return cls(mean + sd * z, z + 0 * mean)

    def skewed(self, mean: Array, sd: Array, stretch: Array, skewness: Array) -> Marginals:
        """By the map from a normal to the shifted lognormal with its mean, a wider sd and this skew."""
        t = 2 * np.sinh(np.arcsinh(skewness / 2) / 3)
        t = np.where(np.abs(t) < _NO_SKEW, _NO_SKEW, t)
        s, z = np.sign(t) * np.sqrt(np.log1p(t * t)), (self.values - mean) / sd
        return self._replace(values=mean + stretch * sd / t * np.expm1(np.minimum(s * (z - s / 2), _DEPTH)))

    def score_at(self, x: Array) -> Array:
        """(τ, quantity). Beyond the values, the chance is nil or whole."""
        return _between(x, self.values, self.scores, normal.score_of(np.array(1.0)))

    def below(self, weight: Array, x: Array) -> Array:
        """Of each quantity's mixture over τ. `weight` is (τ, quantity or 1)."""
        return np.asarray((weight * normal.cdf(self.score_at(x))).sum(axis=0))

    def quantile(self, weight: Array, chance: float) -> Array:
        """It lies among those of the mixture's parts."""
        z = normal.score_of(np.array(chance))
        parts = _between(z, self.scores, self.values)
        if len(weight) == 1:
            return np.asarray(parts[0])
        # Parts of next to no weight may lie far out, where the search would crawl.
        telling = weight > _CLOSE * min(chance, 1 - chance) / len(weight)
        low = parts.min(axis=0, initial=np.inf, where=telling)
        high = parts.max(axis=0, initial=-np.inf, where=telling)
        likeliest = weight.argmax(axis=0), np.arange(parts.shape[1])
        centre, (values, scores) = parts[likeliest], (part[:, *likeliest] for part in self)
        scale = np.abs(centre - _between(z - np.copysign(1, z), scores, values)) + SMALLEST

        def excess(u: Array) -> Array:
            return np.asarray(normal.score_of(self.below(weight, centre + scale * np.sinh(u))) - z)

        low, high = np.arcsinh((low - centre) / scale) - _CLOSE, np.arcsinh((high - centre) / scale) + _CLOSE
        root = find_roots(excess, low, high, excess(low), excess(high), _CLOSE)
        return np.asarray(centre + scale * np.sinh(root.clip(low, high)))

    def value_at(self, node: Array, score: Array) -> Array:
        """(draw, quantity), where `node` says which τ each draw is given."""
        _, nodes, quantities = self.values.shape
        # Each distribution's scores are moved along, so that one search serves them all.
        shift = 4 * _FARTHEST * np.arange(nodes * quantities).reshape(nodes, quantities)
        scores, values = (np.moveaxis(part, 0, -1).ravel() for part in (self.scores + shift, self.values))
        return np.asarray(
            np.interp(score.clip(self.scores[0][node], self.scores[-1][node]) + shift[node], scores, values)
        )


def _between(x: Array, xs: Array, ys: Array, beyond: Array | None = None) -> Array:
    """Linear interpolation along the first axis. Outside it gives ±`beyond`, or else the end."""
    passed = (xs <= x).sum(axis=0, dtype=np.int8).astype(int)
    cells = passed.size
    left = (passed.clip(1, len(xs) - 1) - 1) * cells + np.arange(cells).reshape(passed.shape)
    (x0, x1), (y0, y1) = ((part.take(left), part.take(left + cells)) for part in (xs, ys))
    found = y0 + (y1 - y0) * np.clip((x - x0) / np.maximum(x1 - x0, SMALLEST), 0, 1)
    if beyond is None:
        return np.asarray(found)
    return np.where(passed == 0, -beyond, np.where(passed == len(xs), beyond, found))
