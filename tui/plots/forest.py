"""Forest rows, drawn as text so that they line up with a table. Shape tells the intervals apart."""

import math
from collections.abc import Iterable

import numpy as np

from partialpool.core.charts.chart import MOST_NAMED_ROWS, Cells, Forest
from partialpool.core.numerics.interval import Interval

from ..text import (
    FAINT,
    INTEGRATED,
    PLUGIN,
    STRONG,
    Line,
    fitted,
    merged,
    printable,
    shortened,
    width_of,
    wrapped,
)
from .axis import Axis

# The table's columns give way, from the left, until the axis has this many cells.
_ROOMY = 32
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
    rows = [*range(min(groups, MOST_NAMED_ROWS)), *range(groups, count)]
    margin = min(20, max(width_of(printable(forest.names[j])) for j in rows)) + 1
    # Where there is one interval, its figures always stand beside it.
    columns = [*forest.data, *forest.figures] if plugin else [Cells("", main.texts())]
    widths = [
        max(width_of(printable(text)) for text in (*c.heading.split("\n")[:1], *c.texts)) + 2 for c in columns
    ]
    while plugin and width - margin - sum(widths) < _ROOMY and columns:
        del columns[0], widths[0]

    def cells(texts: Iterable[str]) -> str:
        return "".join(printable(text).rjust(size) for text, size in zip(texts, widths, strict=True))

    axis = Axis.over(*forest.span(observed=False), width - margin - sum(widths), forest.log)
    legend: Line = [
        (printable(forest.title), STRONG),
        *[("  ━━ plug-in", PLUGIN)] * bool(plugin),
        (f"  ├─●─┤ {forest.label}", INTEGRATED),
    ]
    if groups > MOST_NAMED_ROWS:
        legend.append((f"  (the first {MOST_NAMED_ROWS} groups)", ""))
    lines = [legend]
    if plugin and columns:
        lines.append(
            [(" " * (margin + axis.cells) + cells(c.heading.split("\n")[0] for c in columns), STRONG)]
        )
    lines += [
        [
            (fitted(forest.names[j], margin - 1) + " ", STRONG if j in forest.headings else ""),
            *forest_row(axis, plugin.at(j) if plugin else None, main.at(j), forest.no_effect),
            (cells(column.texts[j] for column in columns), ""),
        ]
        for j in rows
    ]
    ticks, name = (" " * margin + axis.labels(), FAINT), printable(forest.x_label)
    if width_of(name) < sum(widths):
        lines.append([ticks, (" " + name, "")])
    else:
        lines += [[ticks], [(" " * margin + shortened(name, axis.cells).center(axis.cells), "")]]
    return lines + (wrapped(forest.remark, width) if forest.remark else [])
