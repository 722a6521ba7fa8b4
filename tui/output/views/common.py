"""How intervals are written."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from partialpool.core.numbers import as_typed, rounded
from partialpool.core.numerics.interval import Interval

from ...text import INTEGRATED, PLUGIN, RAW

if TYPE_CHECKING:
    from partialpool.core.analysis.probabilities import Exceedance
    from partialpool.core.model.components import Component

SIDES_MEAN = "▲ ▼: wholly above or below the centre."
METHOD_STYLES = {"known": RAW, "plugin": PLUGIN, "integrated": INTEGRATED}


def bounds(interval: Interval[float], beside: float | None = None) -> str:
    return " to ".join(interval.figures(beside)[1:])


def side_by_side(result: Mapping[str, Interval[float]]) -> list[str]:
    beside = shared_precision(result)
    return [interval.text(beside) for interval in result.values()]


def shared_precision(result: Mapping[str, Interval[float]]) -> float:
    """For all the methods' intervals for one quantity."""
    return result["plugin"].precision() or result["integrated"].precision()


def side_mark(side: int) -> str:
    return ("", "▲", "▼")[side]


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
