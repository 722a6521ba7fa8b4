"""Charts drawn in text, and the one place that calls plotext.

plotext aborts the process on a NaN or a far-off point, and crashes when threads share its figure. So it
gets only finite points clipped to the unit square, from the thread that draws; labels are ours.
"""

from collections.abc import Sequence

import numpy as np
lazy import plotext

from partialpool.core.charts.chart import AnyChart, Band, Chart, Curve, Forest, Ink, Points, Rule, Whiskers

from .. import text
from ..text import (
    ALERT,
    FAINT,
    INTEGRATED,
    PLUGIN,
    RAW,
    STRONG,
    Line,
    Span,
    length_of,
    merged,
    printable,
    shortened,
    width_of,
)
from .axis import Axis
from .forest import draw_forest

type Grid = list[list[Span]]

_STYLES = {
    Ink.PLAIN: "", Ink.FAINT: FAINT, Ink.RAW: RAW, Ink.PLUGIN: PLUGIN,
    Ink.INTEGRATED: INTEGRATED, Ink.ALERT: ALERT,
}  # fmt: skip
_BLANK: Span = (" ", "")
# From this height on, the x axis has lines of its own for its name and its shading.
_TALL = 12
_LONGEST_NAME = 14


def draw(chart: AnyChart, width: int, height: int) -> list[Line]:
    return draw_forest(chart, width) if isinstance(chart, Forest) else draw_chart(chart, width, height)


def draw_chart(chart: Chart, width: int, height: int) -> list[Line]:
    heading, area = _heading(chart, width), chart.band if chart.band and chart.band.low is None else None
    rows = height - len(heading) - 1 - (height >= _TALL) * (1 + (area is not None))
    down = Axis.over(*chart.y_range, rows, chart.log_y)
    labels = {down.cell(y): label for y, label in down.ticks(max(2, rows // 3))} if chart.y_ticks else {}
    margin = max(map(len, labels.values()), default=-1) + 1
    across = Axis.over(*chart.x_range, width - margin)
    if rows < 2 or across.cells < 6:
        return heading[:height]
    grid = [[_BLANK] * across.cells for _ in range(rows)]
    for rule in chart.rules:
        _rule(grid, rule, across, down)
    for whiskers in chart.whiskers:
        _whiskers(grid, whiskers, across, down)
    for curve in (*_edges(chart.band), *chart.curves):
        for cells, strokes in zip(grid, reversed(_trace(curve, across, down)), strict=False):
            for column, stroke in enumerate(strokes[: across.cells]):
                if stroke not in " ⠀":
                    cells[column] = (stroke, _STYLES[curve.ink])
    for points in chart.points:
        _points(grid, points, across, down)
    for points in chart.points:
        _names(grid, points, across, down)
    body = [
        [(f"{labels.get(row, '')} ".rjust(margin)[:margin], FAINT), *merged(grid[row])] for row in range(rows)
    ]
    foot = _foot(chart, across, area, tall=height >= _TALL)
    return [*heading, *reversed(body), *([(" " * margin, ""), *line] for line in foot)]


def _keys(chart: Chart) -> list[Span]:
    solid, dotted = ("**", "..") if text.ascii_only else ("⠒⠒", "⠂⠂")
    keys: list[tuple[str, Points | Band | Rule | Whiskers | Curve]] = [
        *((points.glyph, points) for points in reversed(chart.points)),
        *([("░" if chart.band.low is None else dotted, chart.band)] if chart.band else []),
        *((rule.glyph, rule) for rule in chart.rules),
        *(("│", whiskers) for whiskers in chart.whiskers),
        *((dotted if curve.dotted else solid, curve) for curve in reversed(chart.curves)),
    ]
    return [(f"{glyph} {part.label}", _STYLES[part.ink]) for glyph, part in keys if part.label]


def _heading(chart: Chart, width: int) -> list[Line]:
    """The title on a rule, which sets the chart apart. The legend goes beside it, or on the next line."""
    title, keys = [(shortened(printable(chart.title), width), STRONG)], _keys(chart)
    if length_of(joined := _spaced([*title, *keys])) <= width:
        return [_ruled(joined, width)]
    # The title's line takes the first keys, if the second cannot hold them all.
    while keys and length_of(_spaced(keys)) > width and length_of(_spaced([*title, keys[0]])) <= width:
        title.append(keys.pop(0))
    while length_of(_spaced(keys)) > width:
        keys.pop()
    return [_ruled(_spaced(title), width), _spaced(keys)]


def _spaced(spans: Sequence[Span]) -> Line:
    return [(("  " if place else "") + words, style) for place, (words, style) in enumerate(spans)]


def _ruled(line: Line, width: int) -> Line:
    spare = width - length_of(line) - 1
    return [*line, (" " + "─" * spare, FAINT)] if spare > 0 else line


def _foot(chart: Chart, across: Axis, area: Band | None, *, tall: bool) -> list[Line]:
    """The x axis. A density's interval is shaded along it, where no line can cut the shading."""
    if chart.x_names and max(length_of([(name, "")]) for name in chart.x_names) < across.cells // len(
        chart.x_names
    ):
        names: list[Line] = [[(across.labels(list(enumerate(chart.x_names, 1))), "")]]
        return names + [[(f"group, by {chart.x_label}".center(across.cells), "")]] * tall
    name = printable(chart.x_label)
    room = across.cells if tall else max(0, across.cells - width_of(name) - 1)
    ticks: Line = [(across.labels(chart.x_ticks, room), FAINT)]
    above = []
    if area:
        shaded = range(across.cell(area.x[0]), across.cell(area.x[-1]) + 1)
        line = [("░", _STYLES[area.ink]) if at in shaded else ("─", FAINT) for at in range(room)]
        if tall:
            above.append(merged(line))
        else:
            ticks = merged(
                cell if digit == " " else (digit, "") for cell, digit in zip(line, ticks[0][0], strict=True)
            )
    return [*above, ticks, [(name.center(room), "")]] if tall else [[*ticks, (" " + name, "")]]


def _edges(band: Band | None) -> list[Curve]:
    """A band between two curves is drawn as those, since every line across it would cut up its shading."""
    if band is None or band.low is None:
        return []
    return [Curve(band.x, edge, band.ink, dotted=True) for edge in (band.low, band.high)]


def _rule(grid: Grid, rule: Rule, across: Axis, down: Axis) -> None:
    axis, stroke = across if rule.upright else down, (rule.glyph, _STYLES[rule.ink])
    if axis.holds(np.array(rule.at)):
        for place in range(down.cells if rule.upright else across.cells):
            row, column = (place, axis.cell(rule.at)) if rule.upright else (axis.cell(rule.at), place)
            grid[row][column] = stroke


def _whiskers(grid: Grid, whiskers: Whiskers, across: Axis, down: Axis) -> None:
    ends = across.cells_of(whiskers.x), down.cells_of(whiskers.low), down.cells_of(whiskers.high)
    for column, low, high in set(zip(*(part.tolist() for part in ends), strict=True)):
        for row in range(low, high + 1):
            grid[row][column] = ("│", _STYLES[whiskers.ink])


def _points(grid: Grid, points: Points, across: Axis, down: Axis) -> None:
    x, y = np.asarray(points.x, float), np.asarray(points.y, float)
    inside = across.holds(x) & down.holds(y)
    for column, row in set(
        zip(across.cells_of(x[inside]).tolist(), down.cells_of(y[inside]).tolist(), strict=True)
    ):
        grid[row][column] = (points.glyph, _STYLES[points.ink])


def _names(grid: Grid, points: Points, across: Axis, down: Axis) -> None:
    """Each after its point, or else before it, where it hides no other point or name."""
    for name, x, y in zip(points.names, points.x, points.y, strict=False):
        cells, column = grid[down.cell(y)], across.cell(x)
        size = width_of(name := shortened(printable(name), _LONGEST_NAME))
        for start in (column + 1, column - size):
            covered = cells[max(start, 0) : start + size]
            if len(covered) == size and all(
                glyph == " " or "⠀" <= glyph <= "⣿" or glyph in (".", "*") for glyph, _ in covered
            ):
                cells[start : start + size] = [(name, _STYLES[points.ink]), *[("", "")] * (size - 1)]
                break


def _trace(curve: Curve, across: Axis, down: Axis) -> list[str]:
    x, y = across.shares(curve.x), down.shares(curve.y)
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
