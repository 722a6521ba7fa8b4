"""A range of values laid along a run of terminal cells."""

import math
from typing import NamedTuple

from partialpool.core.numbers import rounded


class Axis(NamedTuple):
    low: float
    high: float
    cells: int
    log: bool = False

    @classmethod
    def over(cls, low: float, high: float, cells: int, log: bool = False) -> "Axis":
        if not high - low > 1e-14 * abs(high):
            margin = abs(high) * 1e-3 or 1
            low, high = low - margin, high + margin
        return cls(low, high, max(1, cells), log)

    @property
    def no_effect(self) -> float:
        return float(self.log)

    def share(self, value: float) -> float:
        if self.log:
            return (math.log(max(value, self.low)) - math.log(self.low)) / (
                math.log(self.high) - math.log(self.low)
            )
        return (value - self.low) / (self.high - self.low)

    def cell(self, value: float) -> int:
        return min(self.cells - 1, int(min(1.0, max(0.0, self.share(value))) * self.cells))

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

    def labels(self, ticks: list[tuple[float, str]] | None = None) -> str:
        line = ""
        for value, label in ticks or self.ticks(max(3, self.cells // 7)):
            start = max(0, min(self.cell(value) - len(label) // 2, self.cells - len(label)))
            if (start > len(line) or not line) and len(label) <= self.cells:
                line = line.ljust(start) + label
        return line.ljust(self.cells)
