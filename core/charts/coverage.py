"""Each method's coverage, against τ or against the groups."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..numbers import percent
from .chart import Chart, Curve, Ink, Points, Rule

DRAWN = {
    "plugin_moment": ("○", Ink.RAW, "moment"),
    "plugin_reml": ("◆", Ink.PLUGIN, "reml"),
    "integrated": ("●", Ink.INTEGRATED, "integrated"),
}


def coverage_chart(
    title: str, x_label: str, ticks: Sequence[str], shares: Mapping[str, ArrayLike], level: float
) -> Chart:
    x = np.arange(len(ticks), dtype=float)
    series = [(100 * np.asarray(shares[method]), *key) for method, key in DRAWN.items() if method in shares]
    return Chart(
        title=title,
        x_label=x_label,
        y_label="coverage (%)",
        x_range=(-0.3, x[-1] + 0.6),
        y_range=(min(100 * level - 5, *(y.min() - 1 for y, *_ in series)), 100),
        curves=[Curve(x, y, ink, dotted=ink is not Ink.INTEGRATED) for y, _, ink, _ in series],
        points=[Points(x, *each) for each in series],
        rules=[Rule(100 * level, "┈", Ink.PLAIN, percent(level))],
        x_ticks=list(zip(x, ticks, strict=True)),
    )
