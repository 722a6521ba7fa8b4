"""What a chart is made of."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array
from ..numerics.interval import Interval

# A log axis stops here, well short of overflow.
_FURTHEST_LOG = 1e100
# Past this many rows, a forest has no names or table.
MOST_NAMED_ROWS = 200
# A forest's log axis goes no more than this factor past its estimates.
_LOG_REACH = math.log(30)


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
    names: Sequence[str] = ()  # to write beside them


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
    of_outcome: bool = False  # whether `y_label` names the outcome


class Cells(NamedTuple):
    """A column of a forest's table, with a cell for each row."""

    heading: str
    texts: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class Forest:
    """A row for each name, with its intervals on one axis."""

    title: str
    x_label: str
    names: Sequence[str]
    integrated: Interval[Array]
    plugin: Interval[Array] | None = None
    observed: Interval[Array] | None = None  # where it belongs on the same axis
    weight: Array | None = None  # each row's share in the overall estimate
    label: str = "integrated"
    log: bool = False
    no_effect: float | None = None
    headings: Collection[int] = ()  # the rows of parents or subgroups, which head their groups
    summaries: int = 0  # how many of the last rows describe all the others; the very last is a prediction
    data: Sequence[Cells] = ()  # before the plot
    figures: Sequence[Cells] = ()  # after it, with those of `integrated` last
    remark: str = ""

    def span(self, *, observed: bool) -> tuple[float, float]:
        """The axis holds every estimate, and the bounds that are not far beyond them."""
        shown = [each for each in (self.integrated, self.plugin, self.observed if observed else None) if each]
        with np.errstate(divide="ignore", invalid="ignore"):
            forward = np.log if self.log else np.asarray
            estimates = forward(np.concatenate([interval.estimate for interval in shown]))
            widths = forward(self.integrated.upper) - forward(self.integrated.lower)
        low, high = extent(*shown, log=self.log)
        if (finite := estimates[np.isfinite(estimates)]).size and np.isfinite(widths).any():
            reach = max(np.ptp(finite) / 2, 1.5 * np.median(widths[np.isfinite(widths)]))
            ends = np.array([finite.min(), finite.max()]) + np.array([-1, 1]) * (
                min(reach, _LOG_REACH) if self.log else reach
            )
            first, last = np.exp(ends.clip(-200, 200)) if self.log else ends
            low, high = max(low, float(first)), min(high, float(last))
        return (min(low, 1), max(high, 1)) if self.log and self.no_effect else (low, high)


type AnyChart = Chart | Forest
# By name. Each is made only if it is drawn.
type Charts = dict[str, Callable[[], AnyChart]]


def titled(charts: Charts, title: str, label: str) -> Charts:
    """With the user's title on the first, and their name for the outcome on each, where those are given."""

    def renamed(make: Callable[[], AnyChart], title: str) -> AnyChart:
        chart = make()
        if isinstance(chart, Forest):
            return replace(chart, title=title or chart.title, x_label=label or chart.x_label)
        return replace(
            chart, title=title or chart.title, y_label=(chart.of_outcome and label) or chart.y_label
        )

    return {
        name: partial(renamed, make, "" if place else title)
        for place, (name, make) in enumerate(charts.items())
    }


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
