"""The groups side by side: their axis, a caterpillar, and each covariate's line."""

from functools import partial

import numpy as np

from ..data.covariates import covariate_of
from ..data.scales import LOG, LOGIT
from ..errors import capitalised
from ..model.pooling import Pooling
from ..model.targets import Quantities
from ..numbers import as_typed, percent
from ..numerics.arrays import Array
from ..numerics.interval import Interval
from .chart import Band, Chart, Charts, Curve, Ink, Points, Rule, Whiskers, extent

_SHORT_TITLES = {
    "proportion": "rate", "rate": "rate", "md": "mean difference", "smd": "standardised difference",
    "or": "odds ratio", "rr": "risk ratio", "rd": "risk difference", "irr": "rate ratio",
}  # fmt: skip
# Past this many groups, a caterpillar's axis gives places in place of names.
_MOST_NAMED = 80
_MOST_COVARIATES = 6
_ROUNDING = 1e-12


def is_adjusted(fit: Pooling) -> bool:
    return bool(fit.groups.within) and not fit.settings.at_own


def _measured(fit: Pooling) -> str:
    measure = fit.groups.measure
    return _SHORT_TITLES.get(measure.name, measure.name) if measure else ""


def quantity_label(fit: Pooling) -> str:
    if fit.settings.effects:
        return "effect b"
    return _measured(fit) or ("adjusted value θ" if is_adjusted(fit) else "true value θ")


def data_label(fit: Pooling) -> str:
    """By the outcome's own column, where that has a name worth showing."""
    outcome = fit.groups.read_as.outcome
    return (
        f"{outcome}: {_measured(fit)}"
        if outcome and fit.groups.two_arms
        else outcome or _measured(fit) or "mean"
    )


def outcome_label(fit: Pooling) -> str:
    """Of the groups' true values."""
    if not fit.groups.read_as.outcome:
        return quantity_label(fit)
    return data_label(fit) + (
        ": effect b" if fit.settings.effects else ", adjusted" if is_adjusted(fit) else ""
    )


def on_log_axis(fit: Pooling) -> bool:
    return fit.target_scale is LOG


def no_effect(fit: Pooling) -> float | None:
    return None if fit.target_scale is LOGIT else float(on_log_axis(fit))


def caterpillar(fit: Pooling, order: Array, threshold: float | None) -> Chart:
    shown = fit.intervals[fit.leading_method]
    estimate, _, lower, upper = shown.take(order).parts()
    x, label, side = np.arange(1.0, order.size + 1), outcome_label(fit), fit.side[order]
    rules = [Rule(fit.centre, "┈", Ink.FAINT, "centre")]
    if threshold is not None:
        rules.append(Rule(threshold, "─", Ink.RAW, f"threshold {as_typed(threshold)}"))
    level, odd = f"{percent(fit.settings.level)} interval", side != 0
    kinds = [
        (side == 0, "●", Ink.PLAIN, "estimate"),
        (side > 0, "▲", Ink.ALERT, "above"),
        (side < 0, "▼", Ink.ALERT, "below"),
    ]
    return Chart(
        title=f"{capitalised(label)}, highest first",
        x_label="rank",
        y_label=label,
        x_range=(0.5, order.size + 0.5),
        y_range=extent(shown, log=on_log_axis(fit)),
        whiskers=[
            Whiskers(x[~odd], lower[~odd], upper[~odd], Ink.INTEGRATED, level),
            Whiskers(x[odd], lower[odd], upper[odd], Ink.ALERT),
        ],
        points=[Points(x[at], estimate[at], glyph, ink, name) for at, glyph, ink, name in kinds if at.any()],
        rules=rules,
        x_names=[fit.names[j] for j in order] if order.size <= _MOST_NAMED else (),
        log_y=on_log_axis(fit),
        of_outcome=True,
    )


def covariate_charts(fit: Pooling) -> Charts:
    """For the first few numeric covariates that differ between groups."""
    names = [
        name
        for name, values in fit.groups.covariates.items()
        if covariate_of(name) not in fit.groups.baselines
        and np.ptp(values) > _ROUNDING * np.abs(values).max()
    ]
    return {
        f"covariate{place if place > 1 else ''}": partial(_against, fit, name)
        for place, name in enumerate(names[:_MOST_COVARIATES], 1)
    }


def _against(fit: Pooling, name: str) -> Chart:
    """The line holds the other covariates at their average, and each group is moved there too."""
    fixed, level, scale = fit.model.fixed, fit.settings.level, fit.scale
    place, values = list(fit.groups.covariates).index(name), fit.groups.covariates[name]
    average = np.linalg.lstsq(fixed.loadings[1:].T, fixed.average - fixed.loadings[0])[0][place]
    posterior = fit.model.posterior(fit.leading_method)

    def rows(at: Array) -> Array:
        return np.asarray(fixed.average + np.outer(at - average, fixed.loadings[1 + place]))

    x = np.linspace(values.min() - 0.03 * np.ptp(values), values.max() + 0.03 * np.ptp(values), 25)
    line = scale.interval(posterior.interval(Quantities.fixed(np.full(x.size, fixed.centre), rows(x)), level))
    moved = np.zeros(values.size)
    if others := len(fit.groups.covariates) > 1:
        gaps = Quantities.fixed(moved, fixed.own - rows(values))
        moved = np.nan_to_num(fit.model.posterior("plugin").interval(gaps, level).estimate)
    with np.errstate(divide="ignore", invalid="ignore"):
        y = scale.reported(scale.forward(fit.raw.estimate) - moved)
    label, log = data_label(fit), scale is LOG
    low, high = extent(line, Interval(y, y, y, y), log=log)
    beyond = fit.groups.observed & ((y < low) | (y > high))
    return Chart(
        title=f"{capitalised(label)} against {name}",
        x_label=name,
        y_label=label,
        x_range=(x[0], x[-1]),
        y_range=(low, high),
        curves=[Curve(x, line.estimate, Ink.INTEGRATED, "fitted")],
        band=Band(x, line.lower, line.upper, Ink.INTEGRATED, percent(level)),
        points=[
            Points(values[~beyond], y[~beyond], "●", Ink.PLAIN, "group, adjusted" if others else "group"),
            *[Points(values[beyond], y[beyond].clip(low, high), "○", Ink.PLAIN, "off the axis")]
            * bool(beyond.any()),
        ],
        log_y=log,
        of_outcome=True,
    )


def normal_quantiles(expected: Array, observed: Array) -> Chart:
    ends = np.array([expected[0], expected[-1]]) * 1.05
    return Chart(
        title="Standardised residuals",
        x_label="normal quantile",
        y_label="standardised residual",
        x_range=(ends[0], ends[1]),
        y_range=(min(ends[0], observed[0]), max(ends[1], observed[-1])),
        curves=[Curve(ends, ends, Ink.FAINT, "if normal", dotted=True)],
        points=[Points(expected, observed, "●", Ink.INTEGRATED, "observed")],
    )
