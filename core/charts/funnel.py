"""The groups against the limits that noise sets, and those that allow for τ (Spiegelhalter 2005)."""

from collections.abc import Callable

import numpy as np
lazy from scipy import special

from ..data.scales import IDENTITY, LOGIT
from ..errors import capitalised
from ..model.pooling import Pooling
from ..numbers import percent
from ..numerics.arrays import Array
from ..numerics.normal import cdf, z_value
from .chart import Chart, Curve, Ink, Points
from .groups import data_label

# At these places along the axis: the limit at this z, with this τ.
type Limit = Callable[[Array, float, float], Array]

_OUTER_LEVEL = 0.998
_MOST_NAMED = 12


def has_volumes(fit: Pooling) -> bool:
    """Whether the groups are rates or means about one centre, so that each can be shown as it is."""
    groups = fit.groups
    plain = groups.of_rates or (groups.scale is IDENTITY and not groups.of_studies)
    return plain and not (groups.covariates or groups.nesting) and bool(np.isfinite(fit.tau.plugin))


def funnel(fit: Pooling) -> Chart:
    return _by_volume(fit) if has_volumes(fit) else _by_standard_error(fit)


def _by_volume(fit: Pooling) -> Chart:
    centre, groups = fit.mu.plugin.estimate, fit.groups
    if groups.of_rates:
        name = "n" if fit.scale is LOGIT else "exposure"
        volume, limit = groups.given[name], _count_limit(fit, centre)
    else:
        by_size = not groups.has_se.any()
        name, volume = ("n", groups.weight) if by_size else ("precision, 1/se²", fit.se**-2.0)
        sigma2 = (fit.sigma2 or 1) if by_size else 1

        def limit(x: Array, z: float, tau: float) -> Array:
            return np.asarray(centre + z * np.sqrt(sigma2 / x + tau**2))

    shown = volume[groups.observed]
    x = np.unique(
        [*np.geomspace(shown.min() / 2, 1.05 * shown.max(), 30), *np.linspace(shown.min(), shown.max(), 20)]
    )
    label = data_label(fit)
    return _drawn(fit, (volume, fit.raw.estimate), x, limit, (f"volume ({name})", label), of_outcome=True)


def _count_limit(fit: Pooling, rate: float) -> Limit:
    """Mid-p quantiles of the count. τ's part is added to them where counts have an even spread."""
    binomial = fit.scale is LOGIT

    def evened(rates: Array) -> Array:
        return np.asarray(np.arcsin(np.sqrt(rates.clip(0, 1))) if binomial else np.sqrt(rates.clip(0)))

    def limit(x: Array, z: float, tau: float) -> Array:
        count = special.bdtrik(cdf(z), x, rate) if binomial else special.pdtrik(cdf(z), x * rate)
        # Those give NaN for vast counts, which are as good as normal.
        count = np.where(np.isnan(count), x * rate + z * np.sqrt(x * rate * (1 - rate * binomial)), count)
        none = (1 - rate) ** x if binomial else np.exp(-x * rate)
        by_noise = np.where(none >= cdf(z), 0, (count + 0.5) / x)
        middle = evened(np.array(rate))
        by_tau = fit.scale.reported(np.array(fit.scale.forward(rate) + z * tau))
        both = (middle + np.sign(z) * np.hypot(evened(by_noise) - middle, evened(by_tau) - middle)).clip(0)
        return np.asarray(np.sin(both.clip(0, np.pi / 2)) ** 2 if binomial else both**2)

    return limit


def _by_standard_error(fit: Pooling) -> Chart:
    """Each group's distance from its own fixed part."""
    scale = f" ({fit.scale.title})" if fit.scale.title else ""
    x = np.linspace(0, 1.1 * fit.se[np.isfinite(fit.se)].max(initial=0) or 1, 25)
    labels = f"standard error{scale}", f"distance from the centre{scale}"
    places = fit.se, fit.model.departures()
    return _drawn(fit, places, x, lambda x, z, tau: z * np.hypot(x, tau), labels, of_outcome=False)


def _drawn(
    fit: Pooling,
    places: tuple[Array, Array],
    along: Array,
    limit: Limit,
    labels: tuple[str, str],
    *,
    of_outcome: bool,
) -> Chart:
    rows = np.flatnonzero(fit.groups.observed & np.isfinite(np.array(places)).all(axis=0))
    x, y = (each[rows] for each in places)
    tau, levels = float(np.nan_to_num(fit.tau.plugin, posinf=0)), sorted({fit.settings.level, _OUTER_LEVEL})
    centre = fit.mu.plugin.estimate if of_outcome else 0.0
    curves, reaches = [Curve(along, 0 * along + centre, Ink.PLAIN)], []
    for spread, ink, cause in [(0.0, Ink.FAINT, "noise"), *[(tau, Ink.PLUGIN, "with τ")] * (tau > 0)]:
        for level in levels:
            below, above = (limit(along, side * z_value(level), spread) for side in (-1, 1))
            inner = level == levels[0]
            curves += [
                Curve(along, above, ink, f"{percent(level)} {cause}", inner),
                Curve(along, below, ink, "", inner),
            ]
            reaches.append(
                np.abs(np.where(y > centre, np.interp(x, along, above), np.interp(x, along, below)) - centre)
            )
    # Past the outer limit for noise, or the inner one that allows for τ.
    reach = np.minimum(reaches[len(levels) - 1], reaches[-len(levels)])
    beyond = np.abs(y - centre) - reach
    named = np.argsort(-beyond, kind="stable")[: np.count_nonzero(beyond > 0)]
    widest = np.array([np.interp(np.median(x) if x.size else along[-1], along, curve.y) for curve in curves])
    low, high = min(widest.min(), y.min(initial=centre)), max(widest.max(), y.max(initial=centre))
    spare, inside = 0.12 * (high - low), beyond <= 0
    names = [fit.names[j] for j in rows[named[:_MOST_NAMED]]]
    return Chart(
        title=capitalised(labels[1]) + " against volume" * of_outcome,
        x_label=labels[0],
        y_label=labels[1],
        x_range=(0, along[-1]),
        y_range=(max(low - spare, 0) if fit.groups.of_rates and of_outcome else low - spare, high + spare),
        curves=curves,
        points=[
            Points(x[inside], y[inside], "●", Ink.INTEGRATED),
            Points(x[named], y[named], "◆", Ink.ALERT, "outside" * bool(names), names),
        ],
        of_outcome=of_outcome,
    )
