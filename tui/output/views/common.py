"""How intervals are written, for people and for programs."""

import math
from typing import TYPE_CHECKING, Any

from partialpool.core.numbers import as_typed, rounded
from partialpool.core.numerics.interval import Interval

if TYPE_CHECKING:
    from partialpool.core.fit import ByMethod, Exceedance


def precision(interval: Interval[float]) -> float:
    """The size whose third digit an interval's numbers are rounded to."""
    return interval.width if math.isfinite(interval.width) else 0.0


def bounds(interval: Interval[float], beside: float | None = None, joint: str = " to ") -> str:
    beside = beside or precision(interval)
    return rounded(interval.lower, beside=beside) + joint + rounded(interval.upper, beside=beside)


def estimate(interval: Interval[float], beside: float | None = None) -> str:
    return rounded(interval.estimate, beside=beside or precision(interval))


def in_full(interval: Interval[float], beside: float | None = None) -> str:
    return f"{estimate(interval, beside)} ({bounds(interval, beside, ', ')})"


def side_by_side(result: "ByMethod[Interval[float]]") -> list[str]:
    beside = precision(result.plugin) or precision(result.integrated)
    return [
        in_full(interval, beside) for interval in (result.known, result.plugin, result.integrated) if interval
    ]


def probability(value: float) -> str:
    return "<0.001" if value < 0.0005 else ">0.999" if value > 0.9995 else rounded(value, beside=0.1)


def new_group_above(above: "Exceedance") -> str:
    return (
        f"A new group is above {as_typed(above.threshold)} with probability {probability(above.new_group)}."
    )


def interval_record(interval: Interval[Any]) -> dict[str, Any]:
    return dict(vars(interval))


def method_record(result: "ByMethod[Interval[float]]") -> dict[str, Any]:
    return {method: interval_record(interval) for method, interval in vars(result).items() if interval}
