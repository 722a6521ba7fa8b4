"""How intervals are written."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from partialpool.core.analysis.probabilities import Exceedance
from partialpool.core.model.components import Component
from partialpool.core.numbers import as_typed, rounded
from partialpool.core.numerics.interval import Interval
from partialpool.core.numerics.rounding import alike

from ...text import INTEGRATED, PLUGIN, RAW

# By a group's side: 0, 1 or −1.
SIDE_MARKS = ("", "▲", "▼")
SIDES_MEAN = "▲ ▼: surely above or below the centre."
METHOD_STYLES = {"known": RAW, "plugin": PLUGIN, "integrated": INTEGRATED}


def bounds(interval: Interval[float], beside: float = 0.0) -> str:
    return " to ".join(interval.figures(beside)[1:])


def side_by_side(result: Mapping[str, Interval[Any]], beside: Any = None) -> list[list[str]]:
    """A column for each method."""
    beside = shared_precision(result) if beside is None else beside
    return [interval.texts(beside) for interval in result.values()]


def shared_precision(result: Mapping[str, Interval[Any]]) -> Any:
    """For all the methods' intervals for each quantity: the finest that any needs, alike down a column."""
    each = np.array([interval.precision() for interval in result.values()])
    finest = np.where(each > 0, each, np.inf).min(axis=0)
    return alike(np.where(np.isfinite(finest), finest, 0))


def probability(value: float) -> str:
    return "<0.001" if value < 0.0005 else ">0.999" if value > 0.9995 else rounded(value, beside=0.1)


def new_group_above(above: Exceedance) -> str:
    return (
        f"A new group is above {as_typed(above.threshold)} with probability {probability(above.new_group)}."
    )


def component_texts(component: Component) -> list[str]:
    """With digits enough to tell the ends of a narrow interval apart."""
    return [
        rounded(value, beside=min(value, 10 * (component.upper - component.lower))) for value in component
    ]
