"""Charts drawn in text, and the one place that calls plotext.

plotext aborts the process on a NaN or a far-off point, and crashes when threads share its figure. So it
gets only finite points clipped to the unit square, from the thread that draws; labels are ours.
"""

import numpy as np

from .. import text
from ..text import FAINT, STRONG, Line, Span, merged, printable, width_of
from .axis import Axis
from .chart import Band, Chart, Curve, Mark


def draw_chart(chart: Chart, width: int, height: int) -> list[Line]:
    heading = _heading(chart, width, max(1, height // 4))
    rows = height - len(heading) - 1
    down = Axis.over(*chart.y_range, rows)
    labels = {down.cell(y): label for y, label in down.ticks(max(3, rows // 3))} if chart.y_labels else {}
    margin = max(map(len, labels.values()), default=-1) + 1
    across = Axis.over(*chart.x_range, width - margin)
    if rows < 2 or across.cells < 6:
        return heading[:height]
    grid: list[list[Span]] = [[(" ", "")] * across.cells for _ in range(rows)]
    if chart.band:
        _shade(grid, chart.band, across, down)
    for mark in chart.marks:
        if mark.x is None or mark.y is None:
            _mark(grid, mark, across, down)
    for curve in chart.curves:
        for cells, strokes in zip(grid, reversed(_trace(curve, across, down)), strict=False):
            for column, stroke in enumerate(strokes[: across.cells]):
                if stroke not in " ⠀":
                    cells[column] = (stroke, curve.style)
    for mark in chart.marks:
        if mark.x is not None and mark.y is not None:
            _mark(grid, mark, across, down)
    body = [
        [(f"{labels.get(row, '')} ".rjust(margin)[:margin], FAINT), *merged(grid[row])] for row in range(rows)
    ]
    return [*heading, *reversed(body), [(" " * margin + across.labels(chart.x_ticks), FAINT)]]


def _heading(chart: Chart, width: int, most: int) -> list[Line]:
    solid, dotted = ("**", "..") if text.ascii_only else ("⠒⠒", "⠂⠂")
    keys = [
        (f"{dotted if c.dotted else solid} {c.label}", c.style) for c in reversed(chart.curves) if c.label
    ]
    keys += [(f"░ {chart.band.label}", chart.band.style)] if chart.band and chart.band.label else []
    keys += dict.fromkeys((f"{mark.glyph} {mark.label}", mark.style) for mark in chart.marks if mark.label)
    lines, used = [[(chart.title, STRONG)]], width_of(printable(chart.title))
    for key, style in keys:
        size = width_of(printable(key))
        if used + 2 + size <= width:
            lines[-1].append(("  " + key, style))
            used += 2 + size
        elif len(lines) < most:
            lines.append([(key, style)])
            used = size
    return lines


def _shade(grid: list[list[Span]], band: Band, across: Axis, down: Axis) -> None:
    columns = np.arange(across.cell(band.x[0]), across.cell(band.x[-1]) + 1)
    x = across.low + (columns + 0.5) / across.cells * (across.high - across.low)
    for column, low, high in zip(
        columns, np.interp(x, band.x, band.low), np.interp(x, band.x, band.high), strict=True
    ):
        for row in range(down.cell(low), down.cell(high) + 1):
            grid[row][column] = ("░", f"{FAINT} {band.style}")


def _mark(grid: list[list[Span]], mark: Mark, across: Axis, down: Axis) -> None:
    if all(
        value is None or -1e-9 <= axis.share(value) <= 1 + 1e-9
        for value, axis in ((mark.x, across), (mark.y, down))
    ):
        for row in range(down.cells) if mark.y is None else [down.cell(mark.y)]:
            for column in range(across.cells) if mark.x is None else [across.cell(mark.x)]:
                grid[row][column] = (mark.glyph, mark.style)


def _trace(curve: Curve, across: Axis, down: Axis) -> list[str]:
    import plotext

    x = (curve.x - across.low) / (across.high - across.low)
    y = (curve.y - down.low) / (down.high - down.low)
    finite = np.isfinite(x) & np.isfinite(y)
    if not finite.any():
        return []
    at = (np.arange(across.cells) + 0.25) / across.cells
    if not curve.dotted:
        # Solid curves keep their own points, so that a spike narrower than a cell still shows.
        at = np.union1d(at[::4], x[finite])
    y = np.interp(at, x[finite], y[finite], left=np.nan, right=np.nan)
    inside = (at >= 0) & (at <= 1) & (y >= -1e-9) & (y <= 1 + 1e-9)
    if not inside.any():
        return []
    plotext.terminal.limit(False, False)
    figure = plotext.figure
    figure.clear()
    figure.plot_size(across.cells, down.cells)
    figure.axes(False)
    ruler = figure.ruler("both")
    ruler.lim(0, 1)
    ruler.ticks([])
    ruler.alignment(lim="edge")
    marker = "braille" if not text.ascii_only else "." if curve.dotted else "*"
    signal = figure.signal(*(np.clip(v[inside], 1e-6, 1 - 1e-6).tolist() for v in (at, y)), marker=marker)
    figure.draw(signal if curve.dotted else signal.lines())
    return str(figure.build().string(True)).split("\n")[: down.cells]
