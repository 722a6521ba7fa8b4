"""Counts with no pooling."""

import math
from dataclasses import dataclass

import numpy as np

from ...numerics.arrays import Array
from ...numerics.interval import Interval
from ...numerics.stretched_grid import EvenGrids
from ..posterior import VarianceParts
from ..quantities import Quantities
from .likelihood import Counts
from .pair import Pair

# A group's own distribution is drawn on this many points.
_POINTS = 400
_DEPTH = 25.0


def own_distribution(counts: Counts, events: float, non_events: float) -> tuple[EvenGrids, Array]:
    """The log of a gamma, or the logit of a beta, for one group's counts and this many more of each kind."""
    more = Counts(
        counts.events + events, counts.size + (events + non_events) * counts.binomial, counts.binomial
    )
    reach = math.sqrt(2 * _DEPTH) * more.width
    low, high = more.landmark - reach - _DEPTH / more.events, more.landmark + reach + _DEPTH / more.non_events
    grid = EvenGrids(low, (high - low) / (_POINTS - 1))
    height = more.log_likelihood(grid.value(np.arange(_POINTS)))
    mass = np.exp(height - height.max())
    return grid, mass / mass.sum()


@dataclass(frozen=True, eq=False)
class UnpooledCounts:
    """The exact interval: Clopper–Pearson's or Garwood's.

    Probabilities and draws are under Jeffreys' prior.
    """

    counts: Counts

    def _groups(self, of: Quantities) -> tuple[Array, Counts]:
        """Which quantities are one group with data, and their counts. The rest need pooling."""
        rows = of.rows[:, 0] if of.rows.shape[1] else np.full(len(of.x), -1)
        return rows >= 0, self.counts.take(rows[rows >= 0])

    def _theta(self, counts: Counts, events: Array, non_events: Array, share: float) -> Array:
        from scipy.special import betaincinv, gammaincinv

        if not counts.binomial:
            return np.asarray(np.log(gammaincinv(events, share) / counts.size))
        # Each side from its own quantile, since 1 − p would lose the digits of a rate near 1.
        return np.asarray(
            np.log(betaincinv(events, non_events, share) / betaincinv(non_events, events, 1 - share))
        )

    def interval(self, of: Quantities, level: float) -> Interval[Array]:
        seen, counts = self._groups(of)
        events, others, tail = counts.events, counts.non_events, (1 - level) / 2
        parts = np.array([np.nan, np.inf, -np.inf, np.inf])[:, None].repeat(seen.size, axis=1)
        with np.errstate(divide="ignore"):
            parts[:, seen] = (
                np.log(events / (others if counts.binomial else counts.size)),
                np.sqrt(1 / events + 1 / others),
                np.where(events > 0, self._theta(counts, np.maximum(events, 1), others + 1, tail), -np.inf),
                np.where(
                    others > 0, self._theta(counts, events + 1, np.maximum(others, 1), 1 - tail), np.inf
                ),
            )
        return Interval(*parts)

    def above(self, of: Quantities, threshold: float) -> Array:
        from scipy.special import betainc, gammaincc

        (seen, counts), chance = self._groups(of), np.full(len(of.x), np.nan)
        if counts.binomial:
            chance[seen] = betainc(
                counts.non_events + 0.5, counts.events + 0.5, counts.rate(np.array(-threshold))
            )
        else:
            chance[seen] = gammaincc(counts.events + 0.5, counts.size * counts.rate(np.array(threshold)))
        return chance

    def conditional(self, row: int) -> tuple[EvenGrids, Array, Array]:
        grid, mass = own_distribution(self.counts.take([row]), 0.5, 0.5)
        return grid, grid.value(np.arange(mass.size)), mass[None]

    def density(self, of: Quantities, x: Array) -> Array:
        grid, theta, mass = self.conditional(of.rows[0, 0])
        return np.asarray(np.interp(x, theta, mass[0] / grid.spacing, 0, 0))

    def draw(self, of: Quantities, count: int, random: "np.random.Generator") -> Array:
        (seen, counts), drawn = self._groups(of), np.full((count, len(of.x)), np.nan)
        shape = count, len(counts)
        others = random.standard_gamma(counts.non_events + 0.5, shape) if counts.binomial else counts.size
        drawn[:, seen] = np.log(random.standard_gamma(counts.events + 0.5, shape) / others)
        return drawn

    def variance_parts(self, of: Quantities) -> VarianceParts:
        own = self.interval(of, 0.5).sd ** 2
        return VarianceParts(own, np.zeros_like(own), np.zeros_like(own))

    def pair(self, first: int, second: int) -> Pair | None:
        if min(first, second) < 0:
            return None
        return Pair(self.counts, np.ones(1), self.conditional(first), self.conditional(second))
