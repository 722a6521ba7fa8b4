"""An even grid in a smooth, rising function of x, so that the trapezoid rule keeps its accuracy on
uneven steps.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Array

# Far from the centre, steps grow by a factor of e in this many points.
_POINTS_AN_E_FOLD = 7
# A patch's points thin out towards its ends, so its middle has this many times those asked for.
_SURPLUS = 1.6
_NEWTON_STEPS = 3


class Patch(NamedTuple):
    """A range that needs steps no longer than this."""

    low: float
    high: float
    step: float


class StretchedGrid:
    """From `low` to `high`, with steps of `finest` at the centre that grow in proportion to the
    distance from it.
    """

    def __init__(
        self, low: float, high: float, centre: float, finest: float, patches: Sequence[Patch], most: int
    ) -> None:
        """It is an `OverflowError` to need more than the `most` points."""
        self._centre, self._scale = centre, _POINTS_AN_E_FOLD * finest
        starts, ends, steps = np.array(patches).T
        self._middles = (starts + ends) / 2
        self._halves = np.maximum((ends - starts) / 2, _POINTS_AN_E_FOLD * steps)
        self._densities = _SURPLUS / steps
        first, last = np.arcsinh((np.array([low, high]) - centre) / self._scale)
        around = self._middles + self._halves * np.sinh(np.linspace(-5, 5, 61))[:, None]
        table = np.sort(
            np.append(centre + self._scale * np.sinh(np.linspace(first, last, 200)), around.clip(low, high))
        )
        self._origin = 0.0
        positions = self.position(table)
        self._origin = positions[0]
        if (count := math.ceil(positions[-1] - positions[0]) + 1) > most:
            raise OverflowError(f"the grid needs {count:,} points")
        self.x = self._solved(np.arange(count), positions - positions[0], table)

    def position(self, x: Array) -> Array:
        """In steps from the first point."""
        patches = np.arctan((x[..., None] - self._middles) / self._halves) @ (self._halves * self._densities)
        return np.asarray(
            _POINTS_AN_E_FOLD * np.arcsinh((x - self._centre) / self._scale) + patches - self._origin
        )

    def step(self, x: Array) -> Array:
        patches = 1 / (1 + ((x[..., None] - self._middles) / self._halves) ** 2) @ self._densities
        return np.asarray(1 / (_POINTS_AN_E_FOLD / np.hypot(x - self._centre, self._scale) + patches))

    def value(self, position: Array) -> Array:
        return self._solved(position, np.arange(self.x.size), self.x)

    def _solved(self, position: Array, positions: Array, table: Array) -> Array:
        x = np.interp(position, positions, table)
        for _ in range(_NEWTON_STEPS):
            x = x - (self.position(x) - position) * self.step(x)
        return np.asarray(x)


class EvenGrids(NamedTuple):
    """One even grid for each row. Positions and values have a row's item on their first axis."""

    start: Array
    spacing: Array

    def position(self, x: Array) -> Array:
        return np.asarray((x - self.start) / self.spacing)

    def value(self, position: Array) -> Array:
        return np.asarray(self.start + self.spacing * position)
