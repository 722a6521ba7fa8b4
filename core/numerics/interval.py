"""An estimate with its uncertainty, for one quantity or an array of them."""

import math
from dataclasses import dataclass
from typing import Generic, TypeVar

from ..numbers import rounded
from ..records import Record, named
from .arrays import Array

T = TypeVar("T", float, Array)


@dataclass(frozen=True)
class Interval(Generic[T]):
    """Mean, sd and central interval. An infinite sd or bound is `inf`; an undefined mean is `nan`."""

    estimate: T
    sd: T
    lower: T
    upper: T

    @property
    def width(self) -> T:
        return self.upper - self.lower

    def at(self: "Interval[Array]", index: int) -> "Interval[float]":
        return Interval(*(float(part[index]) for part in self.parts()))

    def parts(self) -> tuple[T, T, T, T]:
        return self.estimate, self.sd, self.lower, self.upper

    def record(self) -> Record:
        return named(self, "estimate", "sd", "lower", "upper")

    def precision(self: "Interval[float]") -> float:
        """The size whose third digit its numbers are rounded to."""
        if not math.isfinite(self.width):
            return 0.0
        # A rate or a ratio may be far smaller than its interval is wide.
        return min(self.width, 10 * self.estimate) if self.lower >= 0 < self.estimate else self.width

    def figures(self: "Interval[float]", beside: float | None = None) -> list[str]:
        """The estimate and the bounds, rounded alike."""
        beside = beside or self.precision()
        return [rounded(value, beside=beside) for value in (self.estimate, self.lower, self.upper)]

    def text(self: "Interval[float]", beside: float | None = None) -> str:
        return "{} ({}, {})".format(*self.figures(beside))
