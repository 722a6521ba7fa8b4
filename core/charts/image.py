"""Charts drawn by matplotlib, which loads only when one is asked for."""

import io
import math
import warnings
from collections.abc import Sequence
from textwrap import fill
from typing import Any

import numpy as np
lazy from matplotlib import style
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure
lazy from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from ..errors import InputError, escape_controls
from ..numerics.interval import Interval
from .chart import AnyChart, Chart, Forest, Ink, extent

# From Okabe and Ito's palette, which stays distinct under colour blindness.
_COLOURS = {
    Ink.PLAIN: "#000000", Ink.FAINT: "#777777", Ink.RAW: "#E69F00", Ink.PLUGIN: "#CC79A7",
    Ink.INTEGRATED: "#0072B2", Ink.ALERT: "#D55E00",
}  # fmt: skip
_MARKERS = {"●": "o", "◆": "D", "○": "s", "▲": "^"}
_DASHES = {"│": "-", "─": "-", "┊": "--", "┈": "--"}
# Past this many rows a forest drops its names; past this many marks, they are embedded as pixels.
_MOST_NAMED, _MOST_AS_SHAPES = 200, 5000
_LONGEST_NAME = 40
# Words stay words that can be searched and edited.
_STYLE = {"svg.fonttype": "none", "pdf.fonttype": 42, "font.size": 9}
_INCHES_WIDE, _INCHES_HIGH, _INCHES_A_ROW, _INCHES_A_NAME = 7.5, 3.6, 0.26, 0.12


def size_of(chart: AnyChart) -> tuple[float, float]:
    """In inches."""
    if isinstance(chart, Forest):
        rows = len(chart.names) if len(chart.names) <= _MOST_NAMED else 25
        return _INCHES_WIDE, 1.6 + _INCHES_A_ROW * rows
    ticks = _ticks(chart)
    return max(_INCHES_WIDE, 1 + _INCHES_A_NAME * len(ticks)), _INCHES_HIGH + _crowded(ticks)


def image(charts: Sequence[AnyChart], form: str, footnote: str) -> bytes:
    """One above another, as svg, png or pdf."""
    widths, heights = zip(*map(size_of, charts), strict=True)
    file = io.BytesIO()
    # A file looks the same whatever the user's matplotlibrc says.
    with style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        # Whatever shows an SVG brings fonts of its own.
        warnings.filterwarnings("ignore" if form == "svg" else "error", "Glyph")
        figure = Figure((max(widths), sum(heights) + 0.3), layout="constrained")
        parts = figure.subfigures(len(charts), squeeze=False, height_ratios=heights)
        for chart, part in zip(charts, parts.flat, strict=True):
            draw(chart, part.subplots())
        figure.supxlabel(fill(escape_controls(footnote), 130), x=0.01, ha="left", size=7, parse_math=False)
        try:
            figure.savefig(file, format=form, dpi=200)
        except UserWarning:
            raise InputError("the font lacks some letters of the names; save the figure as .svg") from None
    return file.getvalue()


def draw(chart: AnyChart, axes: Axes) -> None:
    if isinstance(chart, Forest):
        _draw_forest(chart, axes)
    else:
        _draw_chart(chart, axes)
    axes.set_title(chart.title, loc="left", fontweight="bold", parse_math=False)
    by_name = isinstance(chart, Chart) and chart.x_names
    axes.set_xlabel(f"group, by {chart.x_label}" if by_name else chart.x_label, parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    if labels := axes.get_legend_handles_labels()[1]:
        place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0}
        if isinstance(chart, Forest):
            place = {
                "loc": "upper center",
                "bbox_to_anchor": (0.5, 0),
                "borderaxespad": 3.2,
                "ncols": len(labels),
            }
        for text in axes.legend(frameon=False, **place).get_texts():
            text.set_parse_math(False)


def _ticks(chart: Chart) -> Sequence[tuple[float, str]]:
    return chart.x_ticks or list(enumerate(chart.x_names, 1))


def _crowded(ticks: Sequence[tuple[float, str]]) -> bool:
    return len(ticks) * max((len(label) + 1 for _, label in ticks), default=0) > 70


def _name(text: str) -> str:
    return escape_controls(text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…")


def _limits(low: float, high: float, log: bool, margin: float) -> tuple[float, float]:
    if log:
        factor = (high / low) ** margin if high > low else 2
        return low / factor, high * factor
    spare = (high - low) * margin if high - low > 1e-14 * abs(high) else abs(high) * 1e-3 or 1
    return low - spare * (low != 0), high + spare


def _plain_log_ticks(axis: Any, low: float, high: float) -> None:
    decades = math.log10(high / low)
    axis.set_major_locator(
        MaxNLocator(6) if decades < 0.7 else LogLocator(subs=(1, 2, 5) if decades < 3.5 else (1,))
    )
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())


def _draw_chart(chart: Chart, axes: Axes) -> None:
    low, high = _limits(*chart.y_range, chart.log_y, 0.04)
    if chart.log_y:
        axes.set_yscale("log")
        _plain_log_ticks(axes.yaxis, low, high)
    if band := chart.band:
        floor = 0 if band.low is None else band.low
        axes.fill_between(
            band.x, floor, band.high, color=_COLOURS[band.ink], alpha=0.2, lw=0, label=band.label
        )
    for curve in chart.curves:
        axes.plot(
            curve.x, curve.y, ":" if curve.dotted else "-", color=_COLOURS[curve.ink], label=curve.label
        )
    for bars in chart.whiskers:
        ends, many = np.clip([bars.low, bars.high], low, high), bars.x.size > _MOST_AS_SHAPES
        axes.vlines(bars.x, *ends, color=_COLOURS[bars.ink], label=bars.label, rasterized=many)
    for rule in chart.rules:
        line = axes.axvline if rule.upright else axes.axhline
        line(rule.at, color=_COLOURS[rule.ink], ls=_DASHES[rule.glyph], lw=1.2, label=rule.label, zorder=3)
    for dots in chart.points:
        size, many = 5 if len(dots.x) < 40 else 3, len(dots.x) > _MOST_AS_SHAPES
        marker, colour = _MARKERS[dots.glyph], _COLOURS[dots.ink]
        axes.plot(dots.x, dots.y, marker, ms=size, color=colour, label=dots.label, rasterized=many)
    left, right = _limits(*chart.x_range, False, 0)
    # A rule at the very edge would hide behind the axis.
    axes.set(xlim=(left - (right - left) / 100, right), ylim=(low, high))
    axes.set_ylabel(chart.y_label)
    if ticks := _ticks(chart):
        style: dict[str, Any] = {"rotation": 90, "fontsize": 7} if _crowded(ticks) else {}
        axes.set_xticks(
            [at for at, _ in ticks], [_name(label) for _, label in ticks], parse_math=False, **style
        )


def _draw_forest(forest: Forest, axes: Axes) -> None:
    count, main = len(forest.names), forest.integrated
    observed = forest.observed if count <= _MOST_NAMED else None
    # The observed estimates are all in sight, though their intervals may run off the axis.
    points = Interval(*[observed.estimate] * 4) if observed else main
    ends = extent(main, forest.plugin or main, points, log=forest.log)
    if forest.log:
        ends = min(ends[0], 1), max(ends[1], 1)
    low, high = _limits(*ends, forest.log, 0.03)
    if forest.log:
        axes.set_xscale("log")
        _plain_log_ticks(axes.xaxis, low, high)
    # The summaries stand a little apart.
    summary, named = np.arange(count) >= count - forest.summaries, count <= _MOST_NAMED
    y, many = np.arange(count) + summary * max(0.6, count / 100), count > _MOST_AS_SHAPES
    if observed:
        above, grey = y[~summary] - 0.33, _COLOURS[Ink.FAINT]
        axes.hlines(above, *np.clip([observed.lower, observed.upper], low, high), color=grey, lw=0.6)
        axes.plot(observed.estimate, above, "s", ms=3, color=grey, label="observed, unpooled")
    if forest.plugin:
        bounds = np.clip([forest.plugin.lower, forest.plugin.upper], low, high)
        axes.hlines(
            y, *bounds, color=_COLOURS[Ink.PLUGIN], lw=5 if named else 1, label="plug-in", rasterized=many
        )
    colour, bounds = _COLOURS[Ink.INTEGRATED], np.clip([main.lower, main.upper], low, high)
    axes.hlines(y, *bounds, color=colour, lw=1.3 if named else 0.3, label=forest.label, rasterized=many)
    axes.plot(main.estimate[~summary], y[~summary], "o", ms=4 if named else 1, color=colour, rasterized=many)
    summary[list(forest.headings)] = True
    axes.plot(main.estimate[summary], y[summary], "D", ms=5, color=_COLOURS[Ink.PLAIN])
    if forest.no_effect is not None:
        axes.axvline(forest.no_effect, color=_COLOURS[Ink.FAINT], ls="--", lw=0.8, zorder=0)
    axes.set(xlim=(low, high), ylim=(y[-1] + 0.7, -0.7))
    rows = list(range(0 if named else count - forest.summaries, count))
    axes.set_yticks(y[rows], [_name(forest.names[j]) for j in rows], parse_math=False)
    for row in forest.headings if named else ():
        axes.get_yticklabels()[row].set_fontweight("bold")
    figures = axes.secondary_yaxis("right")
    figures.set_yticks(y[rows], [main.at(j).text() for j in rows])
    if forest.plugin:
        axes.annotate(forest.label, (1, 1), (4, 4), "axes fraction", "offset points", weight="bold")
    for each in (axes, figures):
        each.tick_params("y", length=0)
        each.spines[["left", "right"]].set_visible(False)
