"""Forest rows, drawn as text so that they line up with a table. Shape tells the intervals apart."""

import math

import numpy as np

from partialpool.core.charts.chart import Forest, extent
from partialpool.core.numerics.interval import Interval

from ..text import FAINT, INTEGRATED, PLUGIN, STRONG, Line, fitted, merged, printable, width_of
from .axis import Axis

_MOST_ROWS = 200
LEAST_WIDTH = 18


def forest_row(
    axis: Axis, plugin: Interval[float] | None, integrated: Interval[float], no_effect: float | None
) -> Line:
    cells = [(" ", "")] * axis.cells
    if no_effect is not None and axis.low < no_effect < axis.high:
        cells[axis.cell(no_effect)] = ("┊", FAINT)
    for interval, stroke in ((integrated, ("─", INTEGRATED)), (plugin, ("━", PLUGIN))):
        if interval:
            first, last = axis.cells_of(np.array([interval.lower, interval.upper]))
            cells[first : last + 1] = [stroke] * (last + 1 - first)
    marks = np.array([integrated.lower, integrated.upper, integrated.estimate])
    for value, cell, inside, mark, beyond in zip(
        marks, axis.cells_of(marks), axis.holds(marks), "├┤●", "◂▸ ", strict=True
    ):
        if not math.isnan(value) and (inside or beyond != " "):
            cells[cell] = (mark if inside else beyond, INTEGRATED)
    return merged(cells)


def draw_forest(forest: Forest, width: int) -> list[Line]:
    count, main, plugin = len(forest.names), forest.integrated, forest.plugin
    groups = count - forest.summaries
    rows = [*range(min(groups, _MOST_ROWS)), *range(groups, count)]
    margin = min(20, max(width_of(printable(forest.names[j])) for j in rows)) + 1
    # Where there is one interval, its figures stand beside it.
    figures = {j: "" if plugin else " " + printable(main.at(j).text()) for j in rows}
    right = max(map(len, figures.values()))
    axis = Axis.over(*extent(main, plugin or main, log=forest.log), width - margin - right, forest.log)
    legend: Line = [
        (forest.title, STRONG),
        *[("  ━━ plug-in", PLUGIN)] * bool(plugin),
        (f"  ├─●─┤ {forest.label}", INTEGRATED),
    ]
    if groups > _MOST_ROWS:
        legend.append((f"  (the first {_MOST_ROWS} groups)", ""))
    lines = [
        [
            (fitted(forest.names[j], margin - 1) + " ", STRONG if j in forest.headings else ""),
            *forest_row(axis, plugin.at(j) if plugin else None, main.at(j), forest.no_effect),
            (figures[j].rjust(right), ""),
        ]
        for j in rows
    ]
    name = printable(forest.x_label)
    if width_of(name) < right:
        return [legend, *lines, [(" " * margin + axis.labels(), FAINT), (" " + name, "")]]
    return [
        legend,
        *lines,
        [(" " * margin + axis.labels(), FAINT)],
        [(" " * margin + name.center(axis.cells), "")],
    ]
