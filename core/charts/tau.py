"""The posterior of τ."""

import math

import numpy as np

from ..model.pooling import Pooling
from ..numbers import percent
from ..numerics.arrays import Array
from ..numerics.interval import Interval
from .chart import Band, Chart, Curve, Forest, Ink, Rule

_POINTS = 61


def tau_label(fit: Pooling) -> str:
    return f"τ ({fit.scale.title})" if fit.scale.title else "τ"


def _grid(*fits: Pooling) -> Array:
    """Over every interval, and closer where the bulk lies, since a tail may be long."""
    low = min(fit.tau.lower - 0.6 * (fit.tau.median - fit.tau.lower) for fit in fits)
    high = max(fit.tau.upper + 0.25 * (fit.tau.upper - fit.tau.median) for fit in fits)
    if math.isfinite(plugin := fits[0].tau.plugin):
        low, high = min(low, plugin), max(high, plugin * (1 + 1e-9))
    low, bulk = (low if low > 0.4 * high else 0.0), 3 * min(fit.tau.median for fit in fits)
    closer = np.linspace(low, bulk, _POINTS // 2) if bulk < high / 2 else np.zeros(0)
    return np.sort(np.append(np.linspace(low, high, _POINTS), closer))


def tau_chart(fit: Pooling) -> Chart:
    tau, x = fit.tau, _grid(fit)
    height = tau.density(x)
    inside = np.array([tau.lower, *x[(x > tau.lower) & (x < tau.upper)], tau.upper])
    return Chart(
        title="τ posterior",
        x_label=tau_label(fit),
        y_label="posterior density",
        x_range=(x[0], x[-1]),
        y_range=(0, float(height.max())),
        curves=[Curve(x, height, Ink.INTEGRATED)],
        rules=[Rule(tau.plugin, "│", Ink.PLUGIN, "plug-in")] if math.isfinite(tau.plugin) else [],
        band=Band(inside, None, np.interp(inside, x, height), Ink.INTEGRATED, percent(fit.settings.level)),
        y_ticks=False,
    )


def against_prior(current: Pooling, other: Pooling) -> Chart:
    fits = [fit for fit in (other, current) if fit.proper]
    x = _grid(*fits)
    curves = [
        Curve(
            x,
            fit.tau.density(x),
            Ink.INTEGRATED if fit is current else Ink.RAW,
            str(fit.settings.prior),
            dotted=fit is not current,
        )
        for fit in fits
    ]
    return Chart(
        title="τ posterior",
        x_label=tau_label(current),
        y_label="posterior density",
        x_range=(x[0], x[-1]),
        y_range=(0, max(curve.y.max() for curve in curves)),
        curves=curves,
        y_ticks=False,
    )


def under_each_prior(fits: list[Pooling]) -> Forest:
    median, lower, upper = np.array([[fit.tau.median, fit.tau.lower, fit.tau.upper] for fit in fits]).T
    return Forest(
        title="τ under each prior",
        x_label=tau_label(fits[0]),
        names=[str(fit.settings.prior) for fit in fits],
        integrated=Interval(median, np.nan * lower, lower, upper),
        label=f"median and {percent(fits[0].settings.level)} interval",
    )
