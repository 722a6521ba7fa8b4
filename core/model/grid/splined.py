"""A likelihood that is a sum or an integral is worked out once for each group, and read from a spline."""

import math
from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
lazy from scipy.interpolate import CubicSpline

from ... import progress
from ...numerics import normal
from ...numerics.arrays import Array, blocks
from ...numerics.interval import Interval
from ...numerics.roots import find_roots
from .likelihoods import Likelihood

# Knots lie at peak + width·sinh(u), for u in these steps, until every group's are this far from its peak.
_STEP, _REACH = 0.1, 25.0
_GROUPS_AT_ONCE = 64
_CLOSE = 1e-7  # in widths


class Splines(NamedTuple):
    knots: Array  # in widths from the peak
    coefficients: Array  # (power, spline × piece), from the cube down
    spline: Array  # of each group


@dataclass(frozen=True, eq=False)
class Splined(Likelihood):
    """Beyond the knots its log is a straight line."""

    made: Splines | None = None

    @abstractmethod
    def worked_out(self, theta: Array) -> Array:
        """The log likelihood itself, of groups that say something of θ."""

    @abstractmethod
    def own_estimate(self) -> tuple[Array, Array]:
        """With its large-sample sd."""

    @cached_property
    def _splines(self) -> Splines:
        if self.made:
            return self.made
        cells, spline = np.unique(self.cells, axis=1, return_inverse=True)
        steps = math.ceil(math.asinh(_REACH / self.width.min()) / _STEP)
        knots = np.sinh(_STEP * np.arange(-steps, steps + 1))
        heights, each = np.zeros((cells.shape[1], knots.size)), type(self)(cells[..., None])
        # Groups that are alike in size share a block, since the largest sets its cost.
        order = np.argsort((each.rise + each.fall)[:, 0])
        order = order[(each.rise + each.fall)[order, 0] > 0]
        for rows in blocks(order.size, 1, _GROUPS_AT_ONCE):
            if rows.start:
                progress.report("Likelihoods", rows.start / order.size)
            some = type(self)(each.cells[:, order[rows]])
            heights[order[rows]] = some.worked_out(some.peak + some.width * knots)
        pieces = CubicSpline(knots, heights - heights[:, steps, None], axis=1).c
        return Splines(knots, pieces.swapaxes(1, 2).reshape(4, -1), spline.ravel())

    def take(self, which: Any) -> Self:
        splines = self._splines._replace(spline=self._splines.spline[which])
        return replace(super().take(which), made=splines)

    def _piece(self, theta: Array) -> tuple[Array, Array, Array]:
        """Its coefficients, the distance along it in widths, and how far θ lies beyond the last knot."""
        knots, coefficients, spline = self._splines
        z, pieces = (theta - self.peak) / self.width, knots.size - 1
        inside = np.clip(z, knots[0], knots[-1])
        piece = np.clip((np.arcsinh(inside) / _STEP + pieces / 2).astype(int), 0, pieces - 1)
        return coefficients[:, spline * pieces + piece], inside - knots[piece], (z - inside) * self.width

    def log_likelihood(self, theta: Array) -> Array:
        (cube, square, slope, height), t, beyond = self._piece(theta)
        line = np.where(beyond < 0, self.rise, -self.fall) * beyond
        return np.asarray(((cube * t + square) * t + slope) * t + height + line)

    def score(self, theta: Array) -> Array:
        (cube, square, slope, _), t, beyond = self._piece(theta)
        inside = ((3 * cube * t + 2 * square) * t + slope) / self.width
        return np.where(beyond == 0, inside, np.where(beyond < 0, self.rise, -self.fall))

    def information(self, theta: Array) -> Array:
        (cube, square, _, _), t, beyond = self._piece(theta)
        return np.asarray(
            np.where(beyond == 0, np.maximum(-(6 * cube * t + 2 * square), 0) / self.width**2, 0)
        )

    def own_interval(self, level: float) -> Interval[Array]:
        tail, ends = (1 - level) / 2, np.array([[-np.inf], [np.inf]]).repeat(len(self), axis=1)
        for side, (slope, chance) in enumerate(((self.rise, tail), (self.fall, 1 - tail))):
            bounded = np.flatnonzero(slope > 0)
            for rows in blocks(bounded.size, 1, _GROUPS_AT_ONCE):
                ends[side, bounded[rows]] = type(self)(self.cells[:, bounded[rows]])._bound(side, chance)
        with np.errstate(divide="ignore", invalid="ignore"):
            return Interval(*self.own_estimate(), *ends)

    def _bound(self, side: int, chance: float) -> Array:
        """The θ at which one of the `tails` has this chance."""

        def excess(theta: Array) -> Array:
            return np.asarray(normal.score_of(self.tails(theta)[side]) - normal.score_of(np.array(chance)))

        # One event's tail falls by an e-fold in about each width, and every other falls faster.
        reach = (3 - 2 * math.log(min(chance, 1 - chance))) * self.width
        low, high = self.peak - reach, self.peak + reach
        return find_roots(excess, low, high, excess(low), excess(high), _CLOSE * self.width)
