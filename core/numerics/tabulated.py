"""Smooth functions known at evenly spaced points, read between those points by local polynomials."""

import math
from functools import cache

import numpy as np

from ..numbers import SMALLEST
from .arrays import Array

# With 14 points, steps of 0.45 sd give a normal's quantiles to about 5e-5 sd.
_POINTS = 14
_HALF = _POINTS // 2
_NEWTON_STEPS = 4


@cache
def _polynomials(*, averaged: bool) -> Array:
    """(point, power): each point's share in the polynomial through them all, about their middle.

    A running sum of heights is the area smoothed by one step, and averaging over one step undoes that.
    """
    offsets = np.arange(_POINTS) - (_POINTS - 1) / 2
    others = [np.delete(offsets, place) for place in range(_POINTS)]
    basis = np.array(
        [np.poly(rest)[::-1] / np.prod(at - rest) for at, rest in zip(offsets, others, strict=True)]
    )
    if not averaged:
        return basis
    average = np.zeros((_POINTS, _POINTS))
    for power in range(_POINTS):
        for lost in range(0, power + 1, 2):
            average[power, power - lost] = math.comb(power, lost) / 2**lost / (lost + 1)
    return np.asarray(basis @ average)


def _powers(t: Array) -> Array:
    powers = np.empty((_POINTS, *t.shape))
    powers[0], powers[1:] = 1, t
    return np.moveaxis(powers.cumprod(axis=0), 0, -1)


class Areas:
    """The distribution functions of rows of masses, which die away at both ends.

    Position k is a row's k-th point.
    """

    def __init__(self, mass: Array) -> None:
        self._length = mass.shape[1]
        self._sums = np.zeros((len(mass), self._length + 2 * _POINTS))
        np.cumsum(mass, axis=1, out=self._sums[:, _POINTS:-_POINTS])
        self._sums[:, -_POINTS:] = self._sums[:, -_POINTS - 1, None]

    def _about(self, point: Array) -> Array:
        """(row, power): the area as a polynomial in the distance from each row's point."""
        window = point[:, None] + np.arange(_POINTS - _HALF, _POINTS + _HALF)
        return np.asarray(np.take_along_axis(self._sums, window, axis=1) @ _polynomials(averaged=True))

    def below(self, position: Array) -> Array:
        """For each row, at its own position."""
        position = np.clip(position, -_HALF, self._length + _HALF - 1)
        point = np.rint(position).astype(int)
        return np.asarray(np.vecdot(self._about(point), _powers(position - point)))

    def position_of(self, share: float) -> Array:
        """Where each row's area reaches this."""
        point = np.minimum((self._sums < share).sum(axis=1) - _POINTS, self._length - 1)
        series, t = self._about(point), np.zeros(point.size)
        slopes = series[:, 1:] * np.arange(1, _POINTS)
        for _ in range(_NEWTON_STEPS):
            powers = _powers(t)
            step = (np.vecdot(series, powers) - share) / np.maximum(
                np.vecdot(slopes, powers[:, :-1]), SMALLEST
            )
            t = np.clip(t - step, -1, 1)
        return np.asarray(point + t)


@cache
def _step_table() -> tuple[Array, Array]:
    distance = np.linspace(-_HALF, _HALF, 64 * _POINTS + 1)
    return distance, Areas(np.ones((distance.size, 1))).below(distance)


def share_below(position: Array, count: int) -> Array:
    """(…, point): what `Areas` counts of each point's mass as lying below each position."""
    return np.asarray(np.interp(position[..., None] - np.arange(count), *_step_table()))


def interpolated(values: Array, position: Array) -> Array:
    """Between the points of one row. Near its ends the polynomial is of lower degree, so as not to swing."""
    left = np.clip(np.floor(position).astype(int), 0, values.size - 2)
    reach = np.minimum(np.minimum(left + 1, values.size - 1 - left), 4)
    result = np.empty(position.shape)
    for half in set(reach.tolist()):
        chosen, offsets = reach == half, np.arange(1 - half, half + 1)
        basis = np.linalg.inv(np.vander(offsets, increasing=True))
        t = position[chosen] - left[chosen]
        result[chosen] = np.vecdot(
            np.vander(t, 2 * half, increasing=True) @ basis, values[left[chosen, None] + offsets]
        )
    return result
