"""Charts drawn by matplotlib, which loads only when one is asked for."""

import io
import warnings
from collections.abc import Sequence
from textwrap import wrap
from typing import Any, Literal

import numpy as np
lazy from matplotlib import style
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure, FigureBase

from .. import progress
from ..errors import InputError, escape_controls
from .canvas import COLOURS, MOST_AS_SHAPES, limits, plain_log_ticks, short_name
from .chart import AnyChart, Chart, Forest
from .forest_image import draw_forest, forest_place, forest_size

_MARKERS = {"●": "o", "◆": "D", "○": "s", "▲": "^", "▼": "v"}
_DASHES = {"│": "-", "─": "-", "┊": "--", "┈": "--"}
# Words stay words that can be searched and edited.
_STYLE = {"svg.fonttype": "none", "pdf.fonttype": 42, "font.size": 9}
_LETTERS_AN_INCH, _INCHES_A_LINE = 17, 0.125  # of the caption
_INCHES_WIDE, _INCHES_HIGH, _INCHES_A_NAME = 7.5, 3.6, 0.12


def size_of(chart: AnyChart) -> tuple[float, float]:
    """In inches."""
    if isinstance(chart, Forest):
        return forest_size(chart)
    ticks = _ticks(chart)
    return max(_INCHES_WIDE, 1 + _INCHES_A_NAME * len(ticks)), _INCHES_HIGH + _crowded(ticks)


def image(charts: Sequence[AnyChart], form: str, footnote: str) -> bytes:
    """One above another, as svg, png or pdf."""
    progress.report("Drawing the figure")
    file = io.BytesIO()
    # A file looks the same whatever the user's matplotlibrc says.
    with style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        # Whatever shows an SVG brings fonts of its own.
        warnings.filterwarnings("ignore" if form == "svg" else "error", "Glyph")
        try:
            _figure(charts, footnote).savefig(file, format=form, dpi=200)
        except UserWarning:
            raise InputError("the font lacks some letters of the names; save the figure as .svg") from None
    return file.getvalue()


def _figure(charts: Sequence[AnyChart], footnote: str) -> Figure:
    widths, heights = zip(*map(size_of, charts), strict=True)
    lines = wrap(escape_controls(footnote), int(_LETTERS_AN_INCH * max(widths)))
    heights += (_INCHES_A_LINE * (len(lines) + 1),)
    figure = Figure((max(widths), sum(heights)), layout=layout_for(charts))
    *parts, foot = figure.subfigures(len(heights), squeeze=False, height_ratios=heights).flat
    for chart, part in zip(charts, parts, strict=True):
        draw(chart, axes_for(chart, part, max(widths)))
    foot.text(0.01, 0.9, "\n".join(lines), va="top", size=7, parse_math=False)
    return figure


def layout_for(charts: Sequence[AnyChart]) -> Literal["constrained"] | None:
    return None if all(isinstance(chart, Forest) for chart in charts) else "constrained"


def axes_for(chart: AnyChart, figure: FigureBase, width: float) -> Axes:
    return figure.add_axes(forest_place(chart, width)) if isinstance(chart, Forest) else figure.add_subplot()


def draw(chart: AnyChart, axes: Axes) -> None:
    if isinstance(chart, Forest):
        draw_forest(chart, axes)
    else:
        _draw_chart(chart, axes)
        axes.set_title(escape_controls(chart.title), loc="left", fontweight="bold", parse_math=False)
    by_name = isinstance(chart, Chart) and chart.x_names
    axes.set_xlabel(
        escape_controls(f"group, by {chart.x_label}" if by_name else chart.x_label), parse_math=False
    )
    axes.spines[["top", "right"]].set_visible(False)
    if labels := axes.get_legend_handles_labels()[1]:
        place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0}
        if isinstance(chart, Forest):
            place = {
                "loc": "upper center",
                "bbox_to_anchor": (0.5, 0),
                "borderaxespad": 5,
                "ncols": len(labels),
            }
        for text in axes.legend(frameon=False, **place).get_texts():
            text.set_parse_math(False)


def _ticks(chart: Chart) -> Sequence[tuple[float, str]]:
    return chart.x_ticks or list(enumerate(chart.x_names, 1))


def _crowded(ticks: Sequence[tuple[float, str]]) -> bool:
    return len(ticks) * max((len(label) + 1 for _, label in ticks), default=0) > 70


def _draw_chart(chart: Chart, axes: Axes) -> None:
    low, high = limits(*chart.y_range, chart.log_y, 0.04)
    if chart.log_y:
        axes.set_yscale("log")
        plain_log_ticks(axes.yaxis, low, high)
    if band := chart.band:
        floor = 0 if band.low is None else band.low.clip(low, high)
        axes.fill_between(
            band.x,
            floor,
            band.high.clip(None, high),
            color=COLOURS[band.ink],
            alpha=0.2,
            lw=0,
            label=band.label,
        )
    for curve in chart.curves:
        axes.plot(curve.x, curve.y, ":" if curve.dotted else "-", color=COLOURS[curve.ink], label=curve.label)
    for bars in chart.whiskers:
        ends, many = np.clip([bars.low, bars.high], low, high), bars.x.size > MOST_AS_SHAPES
        axes.vlines(bars.x, *ends, color=COLOURS[bars.ink], label=bars.label, rasterized=many)
    for rule in chart.rules:
        line = axes.axvline if rule.upright else axes.axhline
        line(rule.at, color=COLOURS[rule.ink], ls=_DASHES[rule.glyph], lw=1.2, label=rule.label, zorder=3)
    for dots in chart.points:
        size, many = 5 if len(dots.x) < 40 else 3, len(dots.x) > MOST_AS_SHAPES
        marker, colour = _MARKERS[dots.glyph], COLOURS[dots.ink]
        (marks,) = axes.plot(dots.x, dots.y, marker, ms=size, color=colour, label=dots.label, rasterized=many)
        # A rate of 0 lies on the axis, and would be cut in half.
        marks.set_clip_on(not chart.of_outcome)
        marks.set_in_layout(False)
        for name, x, y in zip(dots.names, dots.x, dots.y, strict=False):
            side = -1 if x > np.average(chart.x_range, weights=(1, 4)) else 1
            words: dict[str, Any] = {"ha": "left" if side > 0 else "right", "size": 8, "parse_math": False}
            axes.annotate(short_name(name), (x, y), (4 * side, 3), textcoords="offset points", **words)
    left, right = limits(*chart.x_range, False, 0)
    # A rule at the very edge would hide behind the axis.
    axes.set(xlim=(left - (right - left) / 100, right), ylim=(low, high))
    axes.set_ylabel(escape_controls(chart.y_label), parse_math=False)
    if ticks := _ticks(chart):
        style: dict[str, Any] = {"rotation": 90, "fontsize": 7} if _crowded(ticks) else {}
        axes.set_xticks(
            [at for at, _ in ticks], [short_name(label) for _, label in ticks], parse_math=False, **style
        )
