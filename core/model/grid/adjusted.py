"""The posterior for counts with covariates: a mixture over τ. Answers are on the fitted scale.

Given τ, a group's θ has its own likelihood under its cavity, and any other quantity is normal. Each is then
skewed by the third cumulant that the other groups lend it (Opper, Paquet and Winther 2013). Several
quantities together keep those marginals, and have the correlations of the sites' normal model.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...data.scales import Scale
from ...numbers import SMALLEST
from ...numerics import normal
from ...numerics.arrays import Array, blocks
from ...numerics.interval import Interval
from ..interface import VarianceParts
from ..targets import Quantities
from .marginals import POINTS, Marginals, Points
from .pair import CloudPair, even_cloud
from .propagation import CHUNK, Design, GivenTau
from .unpooled import UnpooledCounts

# A spread below this share of another is only rounding.
_NONE = 1e-9
# The correction to a variance is the first term of a series, and is believed up to this factor.
_MOST_ADDED = 2.0


class _Normals(NamedTuple):
    """Arrays run (τ, quantity). Each quantity is mean + loading·z + noise, where β's z are independent."""

    mean: Array
    loading: Array  # with a last axis for z
    noise: Array  # a variance

    @property
    def variance(self) -> Array:
        return np.asarray(np.square(self.loading).sum(axis=2) + self.noise)


@dataclass(frozen=True, eq=False)
class AdjustedCounts:
    """A quantity's row is −1 for a new group, and past the pooled ones for a group apart."""

    design: Design
    given: GivenTau
    weight: Array  # of each τ
    unpooled: UnpooledCounts
    # τ has finite moments of every order below this.
    tau_moments: float = math.inf

    def _kinds(self, of: Quantities) -> tuple[Array, Array, Array]:
        """The rows, and which of them are pooled groups and groups apart."""
        rows, count = of.rows[:, 0] if of.rows.shape[1] else np.full(len(of.x), -1), len(self.design.x)
        return rows, (rows >= 0) & (rows < count), rows >= count

    def _normals(self, of: Quantities) -> _Normals:
        (rows, pooled, _), (fit, moments, _) = self._kinds(of), self.given
        mean, shrinkage = of.origin + fit.beta @ of.x.T, np.ones((fit.tau.size, rows.size))
        mean[:, pooled], shrinkage[:, pooled] = moments.mean[:, rows[pooled]], fit.shrinkage[:, rows[pooled]]
        noise = shrinkage * fit.tau[:, None] ** 2 * of.rows.shape[1]
        return _Normals(mean, shrinkage[..., None] * (of.x @ fit.root), noise)

    @cached_property
    def _cumulants(self) -> tuple[Array, Array]:
        """Of β's z: the third, as (τ, z × z, z), and what that adds to the second."""
        (fit, moments, _), size = self.given, self.design.x.shape[1]
        lent = moments.third * (fit.shrinkage / moments.variance) ** 3
        third, own = np.zeros((fit.tau.size, size**2, size)), np.zeros((fit.tau.size, size, size))
        for rows in blocks(len(self.design.x), fit.tau.size * size**2, CHUNK):
            z = self.design.x[rows] @ fit.root
            third += _pairs(z).swapaxes(1, 2) @ (each := lent[:, rows, None] * z)
            each *= np.vecdot(z, z)[..., None]
            own += each.swapaxes(1, 2) @ each
        # The sum is over pairs of different groups.
        return third, (third.swapaxes(1, 2) @ third - own) / 2

    def _marginals(self, of: Quantities, normals: _Normals) -> tuple[Marginals, Array]:
        """With their variances."""
        (rows, pooled, _), (fit, moments, _), loading = self._kinds(of), self.given, normals.loading
        variance, own = normals.variance + SMALLEST, rows[pooled]
        third = np.vecdot(_pairs(loading) @ self._cumulants[0], loading)
        added = np.vecdot(loading @ self._cumulants[1], loading)
        found = Marginals.of_normals(normals.mean, np.sqrt(variance))
        if own.size:
            cavity = fit.cavity_mean[:, own], fit.cavity_variance[:, own]
            points = Points(self.design.counts.take(np.s_[..., own]), *cavity, moments.mean[:, own])
            found.values[..., pooled], found.scores[..., pooled] = points.marginals(*cavity)
            # A group's own skew is in its likelihood already, and reaches it directly as well as through β.
            shared, skew = 1 - normals.noise[:, pooled] / variance[:, pooled], moments.third[:, own]
            third[:, pooled] -= skew * shared**3
            added[:, pooled] += (2 / 3 - shared) * skew * third[:, pooled] / variance[:, pooled] ** 2
        sd, stretch = np.sqrt(variance), np.sqrt(np.clip(1 + added / variance, 1 / _MOST_ADDED, _MOST_ADDED))
        return found.skewed(normals.mean, sd, stretch, third / sd**3), normals.variance * stretch**2

    def given_tau(self, of: Quantities) -> tuple[Array, Array, Marginals]:
        """Means, variances and distributions."""
        marginals, variance = self._marginals(of, normals := self._normals(of))
        return normals.mean, variance, marginals

    def _in_blocks(self, of: Quantities) -> Iterator[tuple[slice, _Normals, Marginals, Array]]:
        for rows in blocks(len(of.x), self.weight.size * max(POINTS, of.x.shape[1] ** 2), CHUNK):
            normals = self._normals(some := of.take(rows))
            yield rows, normals, *self._marginals(some, normals)

    def interval(self, of: Quantities, level: float) -> Interval[Array]:
        """Where a mean does not exist, the estimate is the median."""
        (rows, pooled, apart), weight = self._kinds(of), self.weight
        parts, tail = np.empty((4, len(of.x))), (1 - level) / 2
        unbounded = of.unseen | of.x.any(axis=1)
        unbounded[pooled] = ~self.design.counts.two_sided[rows[pooled]]
        for block, normals, marginals, variance in self._in_blocks(of):
            mean = weight @ normals.mean
            sd = np.sqrt(weight @ (variance + (normals.mean - mean) ** 2))
            if self.tau_moments <= 1:
                mean = np.where(unbounded[block], marginals.quantile(weight[:, None], 0.5), mean)
            parts[:, block] = (
                mean,
                sd,
                marginals.quantile(weight[:, None], tail),
                marginals.quantile(weight[:, None], 1 - tail),
            )
        parts[1, unbounded & (self.tau_moments <= 2)] = np.inf
        if apart.any():
            parts[:, apart] = self.unpooled.interval(of.take(apart), level).parts()
        return Interval(*parts)

    def above(self, of: Quantities, threshold: float) -> Array:
        chance, apart = np.empty(len(of.x)), self._kinds(of)[2]
        for block, _, marginals, _ in self._in_blocks(of):
            chance[block] = 1 - marginals.below(self.weight[:, None], np.array(threshold))
        chance[apart] = self.unpooled.above(of.take(apart), threshold)
        return np.asarray(chance.clip(0, 1))

    def either_side(self, of: Quantities, centre: Quantities | None) -> tuple[Array, Array]:
        assert centre is not None
        mu, apart, sides = self._normals(centre), self._kinds(of)[2], np.empty((2, len(of.x)))
        for block, normals, marginals, _ in self._in_blocks(of):
            gap = np.square(normals.loading - mu.loading).sum(axis=2) + normals.noise
            differs = gap > _NONE * normals.variance
            score = marginals.score_at(mu.mean) * np.sqrt(normals.variance / np.maximum(gap, SMALLEST))
            sides[:, block] = self.weight @ (differs * normal.cdf(np.array([-score, score])))
        if apart.any():
            node, z = even_cloud(self.weight, 1, 500)
            centres = self._marginals(centre, mu)[0].value_at(node, z)
            below = self.unpooled.below(of.take(apart), centres).mean(axis=0)
            sides[:, apart] = 1 - below, below
        return sides[0], sides[1]

    def density(self, of: Quantities, x: Array) -> Array:
        if self._kinds(of)[2][0]:
            return self.unpooled.density(of, x)
        step = np.ptp(x) / x.size or _NONE
        return np.asarray((self._below_each(of, x + step) - self._below_each(of, x - step)) / (2 * step))

    def new_group_below(self, x: Array, theta: Array) -> Array:
        """For a new group with this row of the design, at each θ."""
        of = Quantities.of_rows(self.design.offset, x[None], np.array([-1]))
        return self._below_each(of, theta)

    def _below_each(self, of: Quantities, theta: Array) -> Array:
        marginals, _ = self._marginals(of, self._normals(of))
        each = (np.interp(theta, *row) for row in zip(*(part[..., 0].T for part in marginals), strict=True))
        return np.asarray(self.weight @ normal.cdf(np.array(list(each))))

    def _at_scores(self, of: Quantities, node: Array, scores: Array) -> Array:
        values, (rows, _, apart) = np.empty(scores.shape), self._kinds(of)
        for block, _, marginals, _ in self._in_blocks(of):
            values[:, block] = marginals.value_at(node, scores[:, block])
        for place in np.flatnonzero(apart):
            values[:, place] = self.unpooled.quantiles(rows[place], normal.cdf(scores[:, place]))
        return values

    def _shares(self, of: Quantities) -> tuple[Array, Array]:
        """Each quantity's loading and the sd of its noise, over its own sd."""
        normals, apart = self._normals(of), self._kinds(of)[2]
        sd = np.sqrt(normals.variance) + SMALLEST
        return normals.loading / sd[..., None] * ~apart[:, None], np.where(
            apart, 1, np.sqrt(normals.noise) / sd
        )

    def draw(self, of: Quantities, count: int, random: np.random.Generator) -> Array:
        node, (loading, noise) = random.choice(self.weight.size, count, p=self.weight), self._shares(of)
        scores = noise[node] * random.standard_normal((count, len(of.x)))
        z = random.standard_normal((count, of.x.shape[1]))
        for each in np.unique(node):
            scores[node == each] += z[node == each] @ loading[each].T
        return self._at_scores(of, node, scores)

    def variance_parts(self, of: Quantities) -> VarianceParts:
        """By the law of total variance: given β and τ, from β given τ, and from τ."""
        parts, apart = np.zeros((2, len(of.x))), self._kinds(of)[2]
        for block in blocks(len(of.x), self.weight.size * of.x.shape[1], CHUNK):
            mean, loading, _ = self._normals(of.take(block))
            parts[:, block] = (
                self.weight @ np.square(loading).sum(axis=2),
                self.weight @ (mean - self.weight @ mean) ** 2,
            )
        centre, tau = parts * ~apart
        return VarianceParts(self.interval(of, 0.5).sd ** 2 - centre - tau, centre, tau)

    def pair(self, of: Quantities, scale: Scale) -> CloudPair | None:
        """None where the two are one and the same."""
        (loading, _), (node, z) = self._shares(of), even_cloud(self.weight, 2)
        correlation = np.vecdot(loading[:, 0], loading[:, 1]).clip(-1, 1)
        if (correlation > 1 - _NONE).all() and np.array_equal(*of.x):
            return None
        z[:, 1] = correlation[node] * z[:, 0] + np.sqrt(1 - correlation[node] ** 2) * z[:, 1]
        return CloudPair(scale, self._at_scores(of, node, z))


def _pairs(z: Array) -> Array:
    """Every product of two items on the last axis."""
    return np.asarray(z[..., :, None] * z[..., None, :]).reshape(*z.shape[:-1], -1)
