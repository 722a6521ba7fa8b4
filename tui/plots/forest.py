"""Forest rows, drawn as text so that they line up with the table. Shape tells the intervals apart."""

import math

import numpy as np

from partialpool.core.numerics.arrays import Array
from partialpool.core.numerics.interval import Interval

from ..text import FAINT, INTEGRATED, PLUGIN, Line, fitted, merged, printable, width_of
from .axis import Axis
from .chart import Forest

_FOREST_ROWS = 200
LEGEND: Line = [("━━ plug-in", PLUGIN), ("  ", ""), ("├─●─┤ integrated", INTEGRATED)]


def extent(*intervals: Interval[Array], log: bool = False) -> tuple[float, float]:
    ends = np.concatenate([end for interval in intervals for end in (interval.lower, interval.upper)])
    ends = ends[np.isfinite(ends) & ((ends > 0) | (not log))]
    if log and ends.size and any((interval.lower == 0).any() for interval in intervals):
        ends = np.append(ends, ends.min() / 10)
    return float(ends.min()), float(ends.max())


def forest_row(axis: Axis, plugin: Interval[float], integrated: Interval[float]) -> Line:
    cells = [(" ", "")] * axis.cells
    if axis.low < axis.no_effect < axis.high:
        cells[axis.cell(axis.no_effect)] = ("┊", FAINT)
    for interval, stroke in ((integrated, ("─", INTEGRATED)), (plugin, ("━", PLUGIN))):
        first, last = axis.cell(interval.lower), axis.cell(interval.upper)
        cells[first : last + 1] = [stroke] * (last + 1 - first)
    for value, mark in ((integrated.lower, "├"), (integrated.upper, "┤"), (integrated.estimate, "●")):
        if math.isfinite(value):
            cells[axis.cell(value)] = (mark, INTEGRATED)
    return merged(cells)


def draw_forest(forest: Forest, width: int) -> list[Line]:
    names = forest.names[:_FOREST_ROWS]
    margin = min(20, max(width_of(printable(name)) for name in names)) + 1
    axis = Axis.over(*extent(forest.plugin, forest.integrated, log=forest.log), width - margin, forest.log)
    rows = [
        [
            (fitted(name, margin - 1) + " ", ""),
            *forest_row(axis, forest.plugin.at(j), forest.integrated.at(j)),
        ]
        for j, name in enumerate(names)
    ]
    cut = [(f"  (the first {_FOREST_ROWS} groups)", "")] if len(forest.names) > _FOREST_ROWS else []
    return [LEGEND + cut, *rows, [(" " * margin + axis.labels(), FAINT)]]
