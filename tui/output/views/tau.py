"""The posterior of τ as a chart."""

import numpy as np

from partialpool.core.model.pooling import Pooling
from partialpool.core.numbers import percent

from ...plots.chart import Band, Chart, Curve, Mark
from ...text import INTEGRATED, PLUGIN


def tau_window(*fits: Pooling) -> tuple[float, float]:
    """The range worth drawing: the bulk of each posterior, without its long tail."""
    low = min(fit.tau.lower - 0.6 * (fit.tau.median - fit.tau.lower) for fit in fits)
    high = max(
        min(fit.tau.upper + 0.4 * (fit.tau.upper - fit.tau.median), 6 * fit.tau.median) for fit in fits
    )
    if np.isfinite(plugin := fits[0].tau.plugin):
        low, high = min(low, plugin), max(high, plugin * (1 + 1e-9))
    return (low if low > 0.4 * high else 0.0), high


def tau_chart(fit: Pooling) -> Chart:
    tau = fit.tau
    low, high = tau_window(fit)
    x = np.linspace(low, high, 49)
    height = tau.density(x)
    inside = np.linspace(max(low, tau.lower), min(high, tau.upper), 49)
    level = percent(fit.settings.level)
    return Chart(
        "τ posterior",
        (low, high),
        (0, float(height.max())),
        [Curve(x, height, INTEGRATED)],
        [Mark(tau.plugin, None, "│", PLUGIN), Mark(tau.plugin, 0, "▲", PLUGIN, "plug-in")]
        * bool(np.isfinite(tau.plugin)),
        Band(inside, 0 * inside, np.interp(inside, x, height), INTEGRATED, level),
        y_labels=False,
    )
