"""Mixtures of normals: one for each row, with components along the last axis."""

import math
from typing import NamedTuple

import numpy as np

from . import normal
from .arrays import Array
from .interval import Interval


class Mixture(NamedTuple):
    weight: Array
    mean: Array
    sd: Array

    def interval(self, level: float) -> Interval[Array]:
        mean = np.vecdot(self.weight, self.mean)
        offset = self.mean - mean[:, None]
        sd = np.sqrt(np.vecdot(self.weight, self.sd**2 + offset**2))
        z = normal.z_value(level)
        if self.mean.shape[1] == 1:
            return Interval(mean, sd, mean - z * sd, mean + z * sd)
        # The far tail of τ counts towards the variance, but has too little weight to move a quantile.
        tail = (1 - level) / 2
        kept = self.weight.max(axis=0) > 2e-9 * tail
        weight, offset, spread = (part.compress(kept, axis=1) for part in (self.weight, offset, self.sd))
        # An upper quantile is the lower one of the mirror image, which keeps small tail areas exact.
        both = Mixture(*map(np.concatenate, ([weight] * 2, [offset, -offset], [spread] * 2)))
        ends = both._lower_quantile(tail, z, np.concatenate([sd, sd]))
        return Interval(mean, sd, mean + ends[: mean.size], mean - ends[mean.size :])

    def above(self, threshold: Array) -> Array:
        """P(X > threshold). A component with no spread that sits on the threshold is not above it."""
        gap = self.mean - threshold[:, None]
        z = np.divide(gap, self.sd, out=np.where(gap > 0, np.inf, -np.inf), where=self.sd > 0)
        return np.asarray(np.clip(np.vecdot(self.weight, normal.cdf(z)), 0, 1))

    def density(self, x: Array) -> Array:
        """Of a single mixture, at each x."""
        sd = np.where(self.sd > 0, self.sd, np.inf)
        return np.asarray(np.vecdot(self.weight, normal.density(x[:, None], self.mean, sd)))

    def _lower_quantile(self, tail: float, z: float, total_sd: Array) -> Array:
        """Halley's method on the log of the tail area, inside a bracket. The mixtures have mean zero."""
        weight, mean, precision = self.weight, self.mean, 1 / np.maximum(self.sd, 1e-100)
        cdf = normal.cdf_for(mean.size)
        own = mean - z * self.sd
        low, high = own.min(axis=1), own.max(axis=1)
        scale = 1 / np.vecdot(weight, precision)
        x = np.minimum(np.maximum(-z * np.minimum(total_sd, 3 * np.vecdot(weight, self.sd)), low), high)
        answer, rows = np.empty(x.size), np.arange(x.size)
        height = weight * precision / math.sqrt(2 * math.pi)
        with np.errstate(all="ignore"):
            for turn in range(200):
                standard = (x[:, None] - mean) * precision
                area = np.vecdot(weight, cdf(standard))
                density = height * np.exp(-0.5 * standard * standard)
                slope = density.sum(axis=1) / area
                bend = -np.vecdot(density, standard * precision) / area - slope * slope
                miss = np.log(area / tail)
                low, high = np.where(miss < 0, x, low), np.where(miss > 0, x, high)
                correction = 0.5 * miss * bend / slope**2
                x = x - miss / slope / np.maximum(1 - correction, 0.3)
                # Convergence is cubic, so a step from this close lands within about 1e-9.
                done = (np.abs(miss) < 1e-3) & (np.abs(correction) < 1e-3)
                astray = ~done & (~((x > low) & (x < high)) | (turn % 8 == 7))
                if astray.any():
                    middle = scale * np.sinh((np.arcsinh(low / scale) + np.arcsinh(high / scale)) / 2)
                    x = np.where(astray, middle, x)
                    done |= high - low <= 1e-14 * (scale + np.abs(x))
                answer[rows] = x
                if done.all():
                    break
                if 3 * done.sum() > done.size:
                    left = ~done
                    rows, x, low, high, scale = rows[left], x[left], low[left], high[left], scale[left]
                    weight, mean, precision, height = weight[left], mean[left], precision[left], height[left]
        return answer
