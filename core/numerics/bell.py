"""The normal or Student's t, at unit variance, in the form that a search for quantiles needs.

Such a search has the density already. From it, the area is a short Taylor step from the nearest point of a
table: good to about 1e-9 of itself, and faster than SciPy's even for the normal.
"""

import math
from functools import lru_cache

import numpy as np

from .arrays import Array

# From these degrees of freedom on, the tails past the table's reach hold less than 1e-16.
LEAST_DF = 30
_STEPS_AN_SD, _REACH = 1024, 16


class Bell:
    def __init__(self, df: float) -> None:
        self._df = df
        self._grid = np.arange(-_REACH * _STEPS_AN_SD, _REACH * _STEPS_AN_SD + 1) / _STEPS_AN_SD
        ends, middles = self.height(self._grid), self.height(self._grid[1:] - 0.5 / _STEPS_AN_SD)
        # Simpson's rule.
        areas = np.append(0, (ends[:-1] + 4 * middles + ends[1:]).cumsum() / (6 * _STEPS_AN_SD))
        self.peak, self._areas = 1 / float(areas[-1]), areas / areas[-1]

    def height(self, z: Array) -> Array:
        """The density, over its peak."""
        if math.isinf(df := self._df):
            return np.asarray(np.exp(-0.5 * z * z))
        return np.asarray(np.exp(-(df + 1) / 2 * np.log1p(z * z / (df - 2))))

    def fall(self, z: Array) -> Array:
        """Minus the slope of the log density."""
        return z if math.isinf(df := self._df) else np.asarray((df + 1) * z / (df - 2 + z * z))

    def below(self, z: Array, height: Array, fall: Array) -> Array:
        near = np.minimum(np.maximum(z, -_REACH), _REACH)
        place = (near * _STEPS_AN_SD + (_REACH * _STEPS_AN_SD + 0.5)).astype(np.intp)
        step = near - self._grid.take(place, mode="clip")
        rest = height * step * (self.peak + self.peak / 2 * fall * step)
        return np.asarray(self._areas.take(place, mode="clip") + rest)

    def bracket(self, tail: float) -> tuple[float, float]:
        """Two points close either side of the one with this area below it."""
        place = int(self._areas.searchsorted(tail))
        return float(self._grid[place - 1]), float(self._grid[place + 1])


@lru_cache(maxsize=8)
def bell(df: float = math.inf) -> Bell:
    return Bell(df)
