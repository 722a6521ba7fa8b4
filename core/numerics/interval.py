"""An estimate with its uncertainty, for one quantity or an array of them."""

from dataclasses import dataclass
from typing import Generic, TypeVar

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
