"""What every figure is drawn with."""

import math
from typing import Any

lazy from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from ..errors import escape_controls
from .chart import Ink

# From Okabe and Ito's palette, which stays distinct under colour blindness.
COLOURS = {
    Ink.PLAIN: "#000000", Ink.FAINT: "#777777", Ink.RAW: "#E69F00", Ink.PLUGIN: "#CC79A7",
    Ink.INTEGRATED: "#0072B2", Ink.ALERT: "#D55E00",
}  # fmt: skip
# Past this many marks, they are embedded as pixels.
MOST_AS_SHAPES = 5000
_LONGEST_NAME = 40


def short_name(text: str) -> str:
    return escape_controls(text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…")


def limits(low: float, high: float, log: bool, margin: float) -> tuple[float, float]:
    if log:
        factor = (high / low) ** margin if high > low else 2
        return low / factor, high * factor
    spare = (high - low) * margin if high - low > 1e-14 * abs(high) else abs(high) * 1e-3 or 1
    return low - spare * (low != 0), high + spare


def plain_log_ticks(axis: Any, low: float, high: float) -> None:
    decades = math.log10(high / low)
    axis.set_major_locator(
        MaxNLocator(6) if decades < 0.7 else LogLocator(subs=(1, 2, 5) if decades < 3.5 else (1,))
    )
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())
