"""A forest plot in matplotlib, with its table on either side."""

from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.font_manager import FontProperties
lazy from matplotlib.textpath import text_to_path
lazy from matplotlib.transforms import ScaledTranslation

from ..errors import escape_controls
from ..numerics.arrays import Array
from ..numerics.interval import Interval
from .canvas import COLOURS, MOST_AS_SHAPES, limits, plain_log_ticks, short_name
from .chart import MOST_NAMED_ROWS, Cells, Forest, Ink

_INCHES_OF_PLOT, _INCHES_A_ROW = 3.4, 0.25
# In inches: the margins.
_EDGE, _ABOVE, _BELOW = 0.1, 0.65, 1.0
# In points.
_TYPE, _GAP = 8, 12


def _width(column: Cells) -> float:
    """In points, with its gap."""
    lines = sorted([*column.heading.split("\n"), *column.texts], key=len)[-3:]
    font = FontProperties(size=_TYPE, weight="bold")
    return _GAP + max(text_to_path.get_text_width_height_descent(line, font, False)[0] for line in lines)


def _table(forest: Forest) -> tuple[list[Cells], list[Cells]]:
    """The columns before the plot, and those after it."""
    first = 0 if len(forest.names) <= MOST_NAMED_ROWS else len(forest.names) - forest.summaries
    names = Cells("", [""] * first + list(map(short_name, forest.names[first:])))
    figures = forest.figures or [
        Cells("", [""] * first + forest.integrated.take(np.arange(first, len(forest.names))).texts())
    ]
    return [names, *forest.data], list(figures)


def forest_size(forest: Forest) -> tuple[float, float]:
    before, after = _table(forest)
    rows = len(forest.names) if len(forest.names) <= MOST_NAMED_ROWS else 25
    return max(
        7.5, _INCHES_OF_PLOT + sum(map(_width, before + after)) / 72
    ), _ABOVE + _BELOW + _INCHES_A_ROW * (rows + 2)


def forest_place(forest: Forest, width: float) -> tuple[float, float, float, float]:
    """Of its plot, as shares of a figure this wide: matplotlib's own layout is slow and unsure of a table."""
    left, right = (_EDGE + sum(map(_width, columns)) / 72 for columns in _table(forest))
    height = forest_size(forest)[1]
    return left / width, _BELOW / height, 1 - (left + right) / width, 1 - (_ABOVE + _BELOW) / height


def draw_forest(forest: Forest, axes: Axes) -> None:
    count, main = len(forest.names), forest.integrated
    named = count <= MOST_NAMED_ROWS
    low, high = limits(*forest.span(observed=named), forest.log, 0.03)
    if forest.log:
        axes.set_xscale("log")
        plain_log_ticks(axes.xaxis, low, high)
    summary = np.arange(count) >= count - forest.summaries
    heading = np.isin(np.arange(count), list(forest.headings))
    # The summaries, and each section, stand a little apart.
    y = np.arange(count) + summary * max(0.6, count / 100) + 0.4 * named * heading.cumsum()
    many, blue = count > MOST_AS_SHAPES, COLOURS[Ink.INTEGRATED]

    def lines(interval: Interval[Array], at: Array, colour: str, **look: Any) -> None:
        axes.hlines(
            at, *np.clip([interval.lower, interval.upper], low, high), color=colour, rasterized=many, **look
        )
        for beyond, end, arrow in (
            ((interval.lower < low, low, 4), (interval.upper > high, high, 5)) if named else ()
        ):
            axes.plot(
                np.full(beyond.sum(), end), at[beyond], ls="", marker=arrow, ms=4, color=colour, clip_on=False
            )

    if forest.observed and named:
        grey = COLOURS[Ink.FAINT]
        sizes = np.ones(count) if forest.weight is None else np.nan_to_num(forest.weight)
        lines(forest.observed, y - 0.3, grey, lw=0.7)
        areas = 5 + 22 * sizes / (sizes.max() or 1)
        axes.scatter(forest.observed.estimate, y - 0.3, areas, grey, marker="s", lw=0, label="observed")
    if forest.plugin:
        bounds = np.clip([forest.plugin.lower, forest.plugin.upper], low, high)
        look: dict[str, Any] = {"lw": 4 if named else 1, "label": "pooled, plug-in", "rasterized": many}
        axes.hlines(y + 0.1, *bounds, color=COLOURS[Ink.PLUGIN], **look)
    centres = (summary | heading) & (np.arange(count) < count - 1)
    label = f"pooled, {forest.label}" if forest.plugin else forest.label
    lines(main, y + 0.1, blue, lw=1.2 if named else 0.3, label=label)
    own = ~(summary | heading)
    axes.plot(main.estimate[own], y[own] + 0.1, "o", ms=3.5 if named else 1, color=blue, rasterized=many)
    for row in np.flatnonzero(centres & (named | summary)):
        corners = np.clip(
            [main.lower[row], main.estimate[row], main.upper[row], main.estimate[row]], low, high
        )
        tall = 0.36 * max(1, count / 60 * (not named))
        axes.fill(
            corners, y[row] + 0.1 + np.array([0, -tall, 0, tall]), fc="none", ec=COLOURS[Ink.PLAIN], zorder=4
        )
    if forest.no_effect is not None:
        axes.axvline(forest.no_effect, color=COLOURS[Ink.FAINT], ls="--", lw=0.8, zorder=0)
    axes.set(xlim=(low, high), ylim=(y[-1] + 0.8, y[0] - 0.8), yticks=[])
    axes.spines["left"].set_visible(False)
    _write_table(forest, axes, y, bold=centres)


def _write_table(forest: Forest, axes: Axes, y: Array, bold: Array) -> None:
    def write(text: str, side: int, offset: tuple[float, float], at: float | None, **look: Any) -> Any:
        """At a row's y, or else above the rows."""
        place = (side, 1 if at is None else at), ("axes fraction", "axes fraction" if at is None else "data")
        look = {"size": _TYPE, "va": "bottom" if at is None else "center", "parse_math": False} | look
        return axes.annotate(text, place[0], offset, place[1], "offset points", annotation_clip=False, **look)

    before, after = _table(forest)
    start = -sum(map(_width, before))
    for side, columns, edge in ((0, before, start), (1, after, 0.0)):
        for column in columns:
            is_names = column is before[0]
            left, edge = edge, edge + _width(column)
            at, align = (left, "left") if is_names else (edge - _GAP * (not side), "right")
            write(column.heading, side, (at, 2), None, ha=align, weight="bold")
            for row, text in enumerate(column.texts):
                if text:
                    cell = write(
                        text, side, (at, 0), y[row], ha=align, weight="bold" if bold[row] else "normal"
                    )
                    # One cell says how wide its column is, and measuring them all would be slow.
                    cell.set_in_layout(row == len(y) - 1)
    title = axes.set_title(escape_controls(forest.title), loc="left", pad=28, weight="bold", parse_math=False)
    title.set_transform(title.get_transform() + ScaledTranslation(start / 72, 0, axes.figure.dpi_scale_trans))
    axes.annotate(forest.remark, (0, 0), (start, -36), "axes fraction", "offset points", size=_TYPE, va="top")
