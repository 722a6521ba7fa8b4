"""Mixtures of normals: one for each row, with components along the last axis."""

import math
from typing import NamedTuple

import numpy as np
lazy from scipy import special

from ..numbers import SMALLEST
from . import normal
from .arrays import Array
from .interval import Interval

# Components that together hold less than this share of a tail cannot move its quantile.
_NEGLIGIBLE_SHARE = 2e-8
# Halley's method converges cubically, so a step taken from this close lands within about 1e-9.
_CLOSE = 1e-3
# Halley's correction may stretch a Newton step by at most the inverse of this, far from the root.
_LEAST_DIVISOR = 0.3
# A bisection every so many turns breaks any cycle, and bounds the number of turns.
_TURNS_TO_A_BISECTION = 8
_MOST_TURNS = 200
# A bracket this narrow, relative to its place, is down to rounding.
_COLLAPSED = 1e-14


class Mixture(NamedTuple):
    weight: Array
    mean: Array
    sd: Array

    def interval(self, level: float) -> Interval[Array]:
        mean = np.vecdot(self.weight, self.mean)
        offset = self.mean - mean[:, None]
        sd = np.sqrt(np.vecdot(self.weight, self.sd**2 + offset**2))
        if self.mean.shape[1] == 1:
            z = normal.z_value(level)
            return Interval(mean, sd, mean - z * sd, mean + z * sd)
        # The far tail of τ counts towards the variance, but has too little weight to move a quantile.
        tail = (1 - level) / 2
        kept = self.weight.max(axis=0) > _NEGLIGIBLE_SHARE * tail / self.weight.shape[1]
        weight, offset, spread = (part.compress(kept, axis=1) for part in (self.weight, offset, self.sd))
        # An upper quantile is the lower one of the mirror image, which keeps small tail areas exact.
        both = Mixture(*map(np.concatenate, ([weight] * 2, [offset, -offset], [spread] * 2)))
        ends = both._lower_quantile(tail, np.concatenate([sd, sd]))
        return Interval(mean, sd, mean + ends[: mean.size], mean - ends[mean.size :])

    def above(self, threshold: Array) -> Array:
        """P(X > threshold). A component with no spread that sits on the threshold is not above it."""
        gap = self.mean - threshold[:, None]
        z = np.divide(gap, self.sd, out=np.where(gap > 0, np.inf, -np.inf), where=self.sd > 0)
        return np.asarray(np.clip(np.vecdot(self.weight, normal.cdf(z)), 0, 1))

    def either_side(self, threshold: Array) -> tuple[Array, Array]:
        above, on_it = self.above(threshold), (self.sd == 0) & (self.mean == threshold[:, None])
        return above, 1 - above - np.vecdot(self.weight, on_it)

    def density(self, x: Array) -> Array:
        """Of a single mixture, at each x."""
        sd = np.where(self.sd > 0, self.sd, np.inf)
        return np.asarray(np.vecdot(self.weight, normal.density(x[:, None], self.mean, sd)))

    def _lower_quantile(self, tail: float, total_sd: Array) -> Array:
        """Halley's method on the log of the tail area, inside a bracket. The mixtures have mean zero."""
        weight, mean, precision = self.weight, self.mean, 1 / np.maximum(self.sd, SMALLEST)
        z = float(special.ndtri(tail))
        low, high = (mean + (z - 1) * self.sd).min(axis=1), (mean + (z + 1) * self.sd).max(axis=1)
        x = np.minimum(np.maximum(z * np.minimum(total_sd, 3 * np.vecdot(weight, self.sd)), low), high)
        answer, rows = np.empty(x.size), np.arange(x.size)
        height = weight * precision / math.sqrt(2 * math.pi)
        with np.errstate(all="ignore"):
            for turn in range(1, _MOST_TURNS):
                standard = (x[:, None] - mean) * precision
                curve, area = np.exp(-0.5 * standard * standard), np.vecdot(weight, normal.cdf(standard))
                slope = np.vecdot(height, curve) / area
                miss = np.log(area / tail)
                step = miss / slope
                correction = (
                    -0.5 * step * (np.vecdot(height * curve, standard * precision) / area / slope + slope)
                )
                before, x = x, x - step / np.maximum(1 - correction, _LEAST_DIVISOR)
                answer[rows] = x
                left = ~(np.maximum(np.abs(miss), np.abs(correction)) < _CLOSE)
                if not (remaining := np.count_nonzero(left)):
                    break
                low, high = np.where(miss < 0, before, low), np.where(miss > 0, before, high)
                astray = left & ~((x > low) & (x < high)) if turn % _TURNS_TO_A_BISECTION else left
                if np.count_nonzero(astray):
                    scale = 1 / np.vecdot(weight, precision)
                    middle = scale * np.sinh((np.arcsinh(low / scale) + np.arcsinh(high / scale)) / 2)
                    answer[rows] = x = np.where(astray, middle, x)
                    left = left & (high - low > _COLLAPSED * (scale + np.abs(x)))
                    remaining = np.count_nonzero(left)
                if 3 * remaining < 2 * left.size:
                    rows, x, low, high = rows[left], x[left], low[left], high[left]
                    weight, mean, precision, height = weight[left], mean[left], precision[left], height[left]
        return answer
