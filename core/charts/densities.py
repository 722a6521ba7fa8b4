"""One group's distributions: how its data and the prior combine, and what integrating over τ changes."""

import math

import numpy as np

from ..numbers import percent
from ..numerics.arrays import Array
from ..numerics.interval import Interval
from ..numerics.normal import density
from .chart import Band, Chart, Curve, Ink, Points, Rule, extent


def combined(tau: float, data: tuple[float, float], posterior: tuple[float, float]) -> Chart:
    """The pairs are means and sds. A mark on each peak tells the curves apart."""
    normals = [
        (0.0, tau, Ink.PLAIN, "○", "prior"),
        (*data, Ink.RAW, "◆", "data alone"),
        (*posterior, Ink.INTEGRATED, "●", "both together"),
    ]
    curves, peaks = [], []
    for mean, sd, ink, glyph, label in normals:
        if 0 < sd < math.inf:
            x = mean + sd * np.linspace(-3.2, 3.2, 41)
            curves.append(Curve(x, density(x, mean, sd), ink, dotted=label == "prior"))
            peaks.append(Points([mean], [curves[-1].y.max()], glyph, ink, label))
    return Chart(
        title="Density of the effect",
        x_label="effect b",
        y_label="density",
        x_range=(min((c.x[0] for c in curves), default=-1), max((c.x[-1] for c in curves), default=1)),
        y_range=(0, max((c.y.max() for c in curves), default=1)),
        curves=curves,
        points=peaks,
        y_ticks=False,
    )


def both_methods(x: Array, plugin: Array, integrated: Array, quantity: str) -> Chart:
    return Chart(
        title="Density",
        x_label=quantity,
        y_label="density",
        x_range=(x[0], x[-1]),
        y_range=(0, max(plugin.max(), integrated.max())),
        curves=[
            Curve(x, plugin, Ink.PLUGIN, "plug-in", dotted=True),
            Curve(x, integrated, Ink.INTEGRATED, "integrated"),
        ],
        y_ticks=False,
    )


def against_tau(
    tau: Array, given: Interval[Array], plugin: float, level: float, labels: tuple[str, str]
) -> Chart:
    return Chart(
        title="Estimate, given τ",
        x_label=labels[0],
        y_label=labels[1],
        x_range=(0, tau[-1]),
        y_range=extent(given),
        curves=[Curve(tau, given.estimate)],
        rules=[Rule(plugin, "│", Ink.PLUGIN, "plug-in")] if math.isfinite(plugin) else [],
        band=Band(tau, given.lower, given.upper, Ink.INTEGRATED, percent(level)),
    )
