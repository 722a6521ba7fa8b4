"""The posterior of τ."""

import math
from collections.abc import Sequence

import numpy as np

from ..model.pooling import Pooling
from ..model.tau_summary import Tau
from ..numbers import percent
from ..numerics.arrays import Array
from ..numerics.interval import Interval
from .chart import Band, Chart, Curve, Forest, Ink, Rule

_POINTS = 61
# The axis ends by this many times the median; a mark may stretch it by the second factor.
_MEDIANS_SHOWN, _FURTHEST_MARK = 4.5, 3


def tau_label(fit: Pooling) -> str:
    return f"τ ({fit.scale.title})" if fit.scale.title else "τ"


def _grid(*taus: Tau, marks: Sequence[float] = ()) -> Array:
    """Over every interval, but for a long tail, which would squeeze the peak against the edge."""
    low = min(tau.lower - 0.6 * (tau.median - tau.lower) for tau in taus)
    high = max(min(tau.upper + 0.25 * (tau.upper - tau.median), _MEDIANS_SHOWN * tau.median) for tau in taus)
    near = [mark for mark in marks if mark < _FURTHEST_MARK * high]
    low, high = min([low, *near]), max([high, *(1.05 * mark for mark in near)])
    low, bulk = (low if low > 0.4 * high else 0.0), 3 * min(tau.median for tau in taus)
    closer = np.linspace(low, bulk, _POINTS // 2) if bulk < high / 2 else np.zeros(0)
    return np.sort(np.append(np.linspace(low, high, _POINTS), closer))


def tau_chart(fit: Pooling) -> Chart:
    tau, level = fit.tau, percent(fit.settings.level)
    rules = [Rule(tau.plugin, "│", Ink.PLUGIN, "plug-in")] if math.isfinite(tau.plugin) else []
    if fit.settings.tau2 is not None:
        rules.append(Rule(math.sqrt(fit.settings.tau2), "┊", Ink.RAW, "yours"))
    x = _grid(*filter(None, (tau, fit.tau_parent)), marks=[rule.at for rule in rules])
    height, end = tau.density(x), min(tau.upper, x[-1])
    inside = np.array([tau.lower, *x[(x > tau.lower) & (x < end)], end])
    curves = [Curve(x, height, Ink.INTEGRATED, "groups" if fit.tau_parent else "")]
    if fit.tau_parent:
        curves.append(Curve(x, fit.tau_parent.density(x), Ink.PLAIN, "parents", dotted=True))
    return Chart(
        title="τ posterior",
        x_label=tau_label(fit),
        y_label="posterior density",
        x_range=(x[0], x[-1]),
        y_range=(0, max(curve.y.max() for curve in curves)),
        curves=curves,
        rules=[rule if rule.at <= x[-1] else rule._replace(label=f"{rule.label} ▸") for rule in rules],
        band=Band(
            inside,
            None,
            np.interp(inside, x, height),
            Ink.INTEGRATED,
            level if end == tau.upper else f"{level} ▸",
        ),
        y_ticks=False,
    )


def against_prior(current: Pooling, other: Pooling) -> Chart:
    fits = [fit for fit in (other, current) if fit.proper]
    x = _grid(*(fit.tau for fit in fits))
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
