"""A range of values laid along a run of terminal cells."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from partialpool.core.numbers import rounded
from partialpool.core.numerics.arrays import Array

from ..text import fitted, printable, width_of


class Axis(NamedTuple):
    low: float
    high: float
    cells: int
    log: bool = False

    @classmethod
    def over(cls, low: float, high: float, cells: int, log: bool = False) -> Axis:
        if not high - low > 1e-14 * abs(high):
            margin = abs(high) * 1e-3 or 1
            low, high = low - margin, high + margin
        return cls(low, high, max(1, cells), log)

    def shares(self, values: Array) -> Array:
        """How far along it each lies."""
        if not self.log:
            return np.asarray((values - self.low) / (self.high - self.low))
        return np.asarray(np.log(np.maximum(values / self.low, 0.5)) / math.log(self.high / self.low))

    def holds(self, values: Array) -> Array:
        return np.asarray(np.abs(self.shares(values) - 0.5) <= 0.5 + 1e-9)

    def cells_of(self, values: Array) -> Array:
        """Those beyond it go to its ends."""
        return np.asarray(np.fmin(np.fmax(self.shares(values) * self.cells, 0), self.cells - 1).astype(int))

    def cell(self, value: float) -> int:
        return int(self.cells_of(np.array(value)))

    def ticks(self, most: int) -> list[tuple[float, str]]:
        if self.log and self.high > 4 * self.low:
            return self._log_ticks(most)
        rough = (self.high - self.low) / max(1, most)
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough * 0.999)
        first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
        if last <= first and most < 5:
            return self.ticks(most + 1)
        return [
            (k * step, rounded(k * step, 1, beside=step * 1.001) if k else "0")
            for k in range(first, last + 1)
        ]

    def _log_ticks(self, most: int) -> list[tuple[float, str]]:
        first, last = math.floor(math.log10(self.low)), math.ceil(math.log10(self.high))
        decades = math.log10(self.high) - math.log10(self.low)
        factors = (1, 2, 5) if 3 * decades <= most + 1 else (1, 3) if 2 * decades <= most + 1 else (1,)
        powers = [power for power in range(first, last + 1) if power % math.ceil(decades / most) == 0]
        values = [float(f"{factor}e{power}") for power in powers for factor in factors]
        return [(value, f"{value:g}") for value in values if self.low <= value <= self.high]

    def labels(self, ticks: Sequence[tuple[float, str]] | None = None, room: int | None = None) -> str:
        """Each under its place, within `room`. One that would touch another is left out."""
        line, room = "", self.cells if room is None else room
        for value, label in ticks or self.ticks(max(3, self.cells // 7)):
            size = width_of(label := printable(label))
            start, used = max(0, min(self.cell(value) - size // 2, self.cells - size)), width_of(line)
            if (start > used or not line) and start + size <= room:
                line += " " * (start - used) + label
        return fitted(line, room)
