"""Charts as data, for any back end to draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from partialpool.core.numerics.arrays import Array
from partialpool.core.numerics.interval import Interval


class Curve(NamedTuple):
    x: Array
    y: Array
    style: str = ""
    label: str = ""
    dotted: bool = False


class Band(NamedTuple):
    x: Array
    low: Array
    high: Array
    style: str = ""
    label: str = ""


class Mark(NamedTuple):
    """A point; or a rule across the chart, where one coordinate is None."""

    x: float | None
    y: float | None
    glyph: str
    style: str = ""
    label: str = ""


@dataclass(frozen=True)
class Chart:
    title: str
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    curves: Sequence[Curve] = ()
    marks: Sequence[Mark] = ()
    band: Band | None = None
    y_labels: bool = True
    x_ticks: list[tuple[float, str]] | None = None


@dataclass(frozen=True)
class Forest:
    """Each group's two intervals, on one axis."""

    names: Sequence[str]
    plugin: Interval[Array]
    integrated: Interval[Array]
    log: bool = False
