"""How intervals are written."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

from partialpool.core.numbers import as_typed, rounded
from partialpool.core.numerics.interval import Interval

from ...text import INTEGRATED, PLUGIN, RAW

if TYPE_CHECKING:
    from partialpool.core.analysis.probabilities import Exceedance
    from partialpool.core.model.components import Component

METHOD_STYLES = {"known": RAW, "plugin": PLUGIN, "integrated": INTEGRATED}


def precision(interval: Interval[float]) -> float:
    """The size whose third digit an interval's numbers are rounded to."""
    if not math.isfinite(interval.width):
        return 0.0
    # A rate or a ratio may be far smaller than its interval is wide.
    return (
        min(interval.width, 10 * interval.estimate)
        if interval.lower >= 0 < interval.estimate
        else interval.width
    )


def bounds(interval: Interval[float], beside: float | None = None, joint: str = " to ") -> str:
    beside = beside or precision(interval)
    return rounded(interval.lower, beside=beside) + joint + rounded(interval.upper, beside=beside)


def estimate(interval: Interval[float], beside: float | None = None) -> str:
    return rounded(interval.estimate, beside=beside or precision(interval))


def in_full(interval: Interval[float], beside: float | None = None) -> str:
    return f"{estimate(interval, beside)} ({bounds(interval, beside, ', ')})"


def side_by_side(result: Mapping[str, Interval[float]]) -> list[str]:
    beside = shared_precision(result)
    return [in_full(interval, beside) for interval in result.values()]


def shared_precision(result: Mapping[str, Interval[float]]) -> float:
    """For all the methods' intervals for one quantity."""
    return precision(result["plugin"]) or precision(result["integrated"])


def probability(value: float) -> str:
    return "<0.001" if value < 0.0005 else ">0.999" if value > 0.9995 else rounded(value, beside=0.1)


def new_group_above(above: "Exceedance") -> str:
    return (
        f"A new group is above {as_typed(above.threshold)} with probability {probability(above.new_group)}."
    )


def component_texts(component: "Component") -> list[str]:
    """With digits enough to tell the ends of a narrow interval apart."""
    return [
        rounded(value, beside=min(value, 10 * (component.upper - component.lower))) for value in component
    ]
