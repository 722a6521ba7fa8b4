"""An estimate with its uncertainty, for one quantity or an array of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..numbers import rounded
from ..records import Record, named
from .arrays import Array
from .rounding import rounded_each

_VASTLY = 1000


@dataclass(frozen=True)
class Interval[T: (float, Array)]:
    """Mean, sd and central interval. An infinite sd or bound is `inf`; an undefined mean is `nan`."""

    estimate: T
    sd: T
    lower: T
    upper: T

    @property
    def width(self) -> T:
        return self.upper - self.lower

    def at(self: Interval[Array], index: int) -> Interval[float]:
        return Interval(*(float(part[index]) for part in self.parts()))

    def parts(self) -> tuple[T, T, T, T]:
        return self.estimate, self.sd, self.lower, self.upper

    def record(self) -> Record:
        return named(self, "estimate", "sd", "lower", "upper")

    def take(self: Interval[Array], rows: Array) -> Interval[Array]:
        return Interval(*(part[rows] for part in self.parts()))

    def precision(self) -> Any:
        """The size whose third digit its numbers are rounded to."""
        with np.errstate(invalid="ignore"):
            width = np.asarray(self.width)
        # A rate or a ratio may be far smaller than its interval is wide.
        size = np.where((self.lower >= 0) & (self.estimate > 0), np.minimum(width, 10 * self.estimate), width)
        return np.where(np.isfinite(width), size, 0)

    def columns(self, beside: Any = 0.0) -> list[list[str]]:
        """The estimates, the lower bounds and the upper, rounded alike."""
        return [rounded_each(np.atleast_1d(part), size) for part, size in self._each_beside(beside)]

    def _each_beside(self, beside: Any) -> list[tuple[Any, Any]]:
        """A bound that is vastly further out than the rest needs no more than its own first digits."""
        beside = np.where(beside, beside, self.precision())
        with np.errstate(invalid="ignore"):
            return [
                (part, np.where(np.abs(part - self.estimate) / _VASTLY > beside, 0, beside))
                for part in (self.estimate, self.lower, self.upper)
            ]

    def texts(self, beside: Any = 0.0) -> list[str]:
        return list(map("{} ({}, {})".format, *self.columns(beside), strict=True))

    def figures(self: Interval[float], beside: Any = 0.0) -> list[str]:
        return [rounded(value, beside=float(size)) for value, size in self._each_beside(beside)]

    def text(self: Interval[float], beside: Any = 0.0) -> str:
        return self.texts(beside)[0]
