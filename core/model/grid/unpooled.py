"""Counts with no pooling."""

import math
from dataclasses import dataclass

import numpy as np

from ...data.scales import Scale
from ...numerics import normal
from ...numerics.arrays import Array
from ...numerics.interval import Interval
from ...numerics.stretched_grid import EvenGrids
from ..interface import VarianceParts
from ..targets import Quantities
from .likelihoods import Likelihood
from .pair import Pair

# A group's own distribution is drawn on this many points, out to this many e-folds below its peak.
_POINTS = 1000
_DEPTH = 25.0
# Where an exact interval has no bound, the mass beyond all reach is gathered this far from the grid's end.
_GATHERED = 8.0


@dataclass(frozen=True, eq=False)
class UnpooledCounts:
    """Each group's exact interval.

    Probabilities and draws come from the distribution that has those bounds for its quantiles, at any level.
    """

    counts: Likelihood
    mu: float | None = None

    def _groups(self, of: Quantities) -> tuple[Array, Likelihood]:
        """Which quantities are one group with data, and their counts. The rest need pooling."""
        rows = of.rows[:, 0] if of.rows.shape[1] else np.full(len(of.x), -1)
        return rows >= 0, self.counts.take(rows[rows >= 0])

    def interval(self, of: Quantities, level: float) -> Interval[Array]:
        seen, counts = self._groups(of)
        parts = np.array([np.nan, np.inf, -np.inf, np.inf])[:, None].repeat(seen.size, axis=1)
        parts[:, seen] = counts.own_interval(level).parts()
        return Interval(*parts)

    def below(self, of: Quantities, theta: Array) -> Array:
        """Of groups with data."""
        if not len(counts := self._groups(of)[1]):
            return np.zeros(0)
        at_least, more = counts.tails(theta)
        return np.asarray(np.clip(0.5, more, at_least))

    def above(self, of: Quantities, threshold: float) -> Array:
        seen, chance = self._groups(of)[0], np.full(len(of.x), np.nan)
        chance[seen] = 1 - self.below(of, np.array(threshold))
        return chance

    def either_side(self, of: Quantities, centre: Quantities | None) -> tuple[Array, Array]:
        above = np.full(len(of.x), np.nan) if self.mu is None else self.above(of, self.mu)
        return above, 1 - above

    def conditional(self, row: int) -> tuple[EvenGrids, Array, Array]:
        counts = self.counts.take([row])
        reach = math.sqrt(2 * _DEPTH) * counts.width
        low = counts.peak - reach - _DEPTH / (counts.rise + 0.5)
        high = counts.peak + reach + _DEPTH / (counts.fall + 0.5)
        grid = EvenGrids(low, (high - low) / (_POINTS - 1))
        edges = grid.value(np.arange(_POINTS + 1) - 0.5)
        at_least, more = counts.tails(edges)
        if not counts.rise[0]:
            at_least = normal.cdf(edges - low - _GATHERED)
        if not counts.fall[0]:
            more = normal.cdf(edges - high + _GATHERED)
        return grid, grid.value(np.arange(_POINTS)), np.diff(np.clip(0.5, more, at_least))[None]

    def density(self, of: Quantities, x: Array) -> Array:
        grid, theta, mass = self.conditional(of.rows[0, 0])
        return np.asarray(np.interp(x, theta, mass[0] / grid.spacing, 0, 0))

    def draw(self, of: Quantities, count: int, random: np.random.Generator) -> Array:
        seen, drawn = self._groups(of)[0], np.full((count, len(of.x)), np.nan)
        for place, row in zip(np.flatnonzero(seen), of.rows[seen, 0], strict=True):
            drawn[:, place] = self.quantiles(row, random.random(count))
        return drawn

    def quantiles(self, row: int, chances: Array) -> Array:
        grid, _, mass = self.conditional(row)
        return grid.value(np.interp(chances, np.append(0, mass.cumsum()), np.arange(_POINTS + 1) - 0.5))

    def variance_parts(self, of: Quantities) -> VarianceParts:
        own = self.interval(of, 0.5).sd ** 2
        return VarianceParts(own, np.zeros_like(own), np.zeros_like(own))

    def pair(self, of: Quantities, scale: Scale) -> Pair | None:
        first, second = of.rows[:, 0]
        if min(first, second) < 0:
            return None
        return Pair(scale, np.ones(1), self.conditional(first), self.conditional(second))
