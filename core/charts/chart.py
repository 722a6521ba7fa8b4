"""What a chart is made of."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array
from ..numerics.interval import Interval

# A log axis stops here, well short of overflow.
_FURTHEST_LOG = 1e100


class Ink(Enum):
    """What a colour stands for. A shape or a label always says the same."""

    PLAIN = auto()
    FAINT = auto()
    RAW = auto()
    PLUGIN = auto()
    INTEGRATED = auto()
    ALERT = auto()


class Curve(NamedTuple):
    x: Array
    y: Array
    ink: Ink = Ink.PLAIN
    label: str = ""
    dotted: bool = False


class Band(NamedTuple):
    """With no `low`, it is the area under a density."""

    x: Array
    low: Array | None
    high: Array
    ink: Ink = Ink.PLAIN
    label: str = ""


class Whiskers(NamedTuple):
    x: Array
    low: Array
    high: Array
    ink: Ink = Ink.PLAIN
    label: str = ""


class Points(NamedTuple):
    x: Array | Sequence[float]
    y: Array | Sequence[float]
    glyph: str
    ink: Ink = Ink.PLAIN
    label: str = ""


class Rule(NamedTuple):
    """A line across the chart: upright if its glyph is."""

    at: float
    glyph: str
    ink: Ink = Ink.PLAIN
    label: str = ""

    @property
    def upright(self) -> bool:
        return self.glyph in "│┊"


@dataclass(frozen=True, kw_only=True)
class Chart:
    title: str  # names what is drawn upwards, since a terminal has no room for `y_label`
    x_label: str
    y_label: str
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    curves: Sequence[Curve] = ()
    points: Sequence[Points] = ()
    rules: Sequence[Rule] = ()
    whiskers: Sequence[Whiskers] = ()
    band: Band | None = None
    x_ticks: Sequence[tuple[float, str]] | None = None
    x_names: Sequence[str] = ()  # for x = 1, 2 and so on, where there is room for them all
    y_ticks: bool = True
    log_y: bool = False


@dataclass(frozen=True, kw_only=True)
class Forest:
    """A row for each name, with its intervals on one axis."""

    title: str
    x_label: str
    names: Sequence[str]
    integrated: Interval[Array]
    plugin: Interval[Array] | None = None
    observed: Interval[Array] | None = None  # of the groups alone, where it belongs on the same axis
    label: str = "integrated"
    log: bool = False
    no_effect: float | None = None
    headings: Collection[int] = ()  # the rows of parents, which head their groups
    summaries: int = 0  # how many of the last rows describe all the others


type AnyChart = Chart | Forest
# By name. Each is made only if it is drawn.
type Charts = dict[str, Callable[[], AnyChart]]


def extent(*intervals: Interval[Array], log: bool = False) -> tuple[float, float]:
    """The range that holds every finite bound."""
    ends = np.concatenate([end for interval in intervals for end in (interval.lower, interval.upper)])
    ends = ends[np.isfinite(ends) & ((ends > 0) | (not log))]
    if log:
        ends = ends.clip(1 / _FURTHEST_LOG, _FURTHEST_LOG)
    if not ends.size:
        return 1.0, 1.0
    if log and any((interval.lower == 0).any() for interval in intervals):
        ends = np.append(ends, ends.min() / 10)
    return float(ends.min()), float(ends.max())
