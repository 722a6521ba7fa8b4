"""The groups side by side: a forest, a caterpillar and a funnel."""

import numpy as np

from ..data.scales import LOG, LOGIT
from ..model.pooling import Pooling
from ..numbers import as_typed, percent
from ..numerics.arrays import Array
from ..numerics.interval import Interval
from ..numerics.normal import z_value
from .chart import Chart, Curve, Forest, Ink, Points, Rule, Whiskers, extent

_SHORT_TITLES = {
    "proportion": "rate", "rate": "rate", "md": "mean difference", "smd": "standardised difference",
    "or": "odds ratio", "rr": "risk ratio", "rd": "risk difference", "irr": "rate ratio",
}  # fmt: skip
# Past this many groups, a caterpillar's axis gives places in place of names.
_MOST_NAMED = 80


def _is_adjusted(fit: Pooling) -> bool:
    return bool(fit.groups.within) and not fit.settings.at_own


def quantity_label(fit: Pooling) -> str:
    if fit.settings.effects:
        return "effect b"
    if measure := fit.groups.measure:
        return _SHORT_TITLES.get(measure.name, measure.name)
    return "adjusted value θ" if _is_adjusted(fit) else "true value θ"


def on_log_axis(fit: Pooling) -> bool:
    return fit.target_scale is LOG


def no_effect(fit: Pooling) -> float | None:
    return None if fit.target_scale is LOGIT else float(on_log_axis(fit))


def forest(fit: Pooling, order: Array | None = None) -> Forest:
    rows = np.arange(len(fit.groups)) if order is None else order
    # μ has no place on an axis of effects.
    summaries = dict(list(fit.population.items())[fit.settings.effects :])

    names, parents, headings = list(fit.names), fit.parents if order is None else None, list[int]()
    if parents and (nesting := fit.groups.nesting):
        names = [*(f"  {name}" for name in nesting.own_names), *parents.names]
        # Each parent comes just before its first group.
        rows = np.argsort(np.append(2 * nesting.parent + 1, 2 * np.arange(len(parents.names))), kind="stable")
        headings = np.flatnonzero(rows >= len(fit.groups)).tolist()

    def in_order(of_groups: Interval[Array], of_parents: Interval[Array] | None) -> Array:
        blank = np.full((4, len(headings)), np.nan)
        return np.hstack([of_groups.parts(), of_parents.parts() if of_parents else blank])[:, rows]

    def intervals(method: str) -> Interval[Array]:
        own = in_order(fit.intervals[method], parents[method] if parents else None)
        return Interval(*np.hstack([own, np.array([each[method].parts() for each in summaries.values()]).T]))

    return Forest(
        title=f"{percent(fit.settings.level)} intervals",
        x_label=quantity_label(fit),
        names=[*(names[j] for j in rows.tolist()), *summaries],
        integrated=intervals("integrated"),
        plugin=intervals("plugin"),
        observed=None if fit.settings.effects or _is_adjusted(fit) else Interval(*in_order(fit.raw, None)),
        headings=headings,
        log=on_log_axis(fit),
        no_effect=no_effect(fit),
        summaries=len(summaries),
    )


def caterpillar(fit: Pooling, order: Array, threshold: float | None) -> Chart:
    shown = fit.intervals[fit.leading_method]
    estimate, _, lower, upper = shown.take(order).parts()
    x, label = np.arange(1.0, order.size + 1), quantity_label(fit)
    rules = [Rule(fit.centre, "┈", Ink.FAINT, "centre")]
    if threshold is not None:
        rules.append(Rule(threshold, "─", Ink.RAW, f"threshold {as_typed(threshold)}"))
    return Chart(
        title=f"{label[0].upper()}{label[1:]}, highest first",
        x_label="rank",
        y_label=label,
        x_range=(0.5, order.size + 0.5),
        y_range=extent(shown, log=on_log_axis(fit)),
        whiskers=[Whiskers(x, lower, upper, Ink.INTEGRATED, f"{percent(fit.settings.level)} interval")],
        points=[Points(x, estimate, "●", Ink.PLAIN, "estimate")],
        rules=rules,
        x_names=[fit.names[j] for j in order] if order.size <= _MOST_NAMED else (),
        log_y=on_log_axis(fit),
    )


def funnel(fit: Pooling, outlying: Array) -> Chart:
    """Each mean's distance from its fixed part, against the limits that noise and τ set."""
    departures = fit.model.departures()
    shown, level = fit.pooled & np.isfinite(fit.se) & np.isfinite(departures), fit.settings.level
    distance, se, odd = departures[shown], fit.se[shown], outlying[shown]
    x = np.linspace(0, 1.1 * se.max(initial=0) or 1, 25)
    noise = z_value(level) * x
    both = z_value(level) * np.hypot(x, np.nan_to_num(fit.tau.plugin, posinf=0))
    reach = 1.05 * max(both.max(), np.abs(distance).max(initial=0))
    scale = f" ({fit.scale.title})" if fit.scale.title else ""
    return Chart(
        title="Distance from the centre",
        x_label=f"standard error{scale}",
        y_label=f"distance from the centre{scale}",
        x_range=(0, x[-1]),
        y_range=(-reach, reach),
        curves=[
            Curve(x, noise, Ink.FAINT, f"{percent(level)} by noise", dotted=True),
            Curve(x, -noise, Ink.FAINT, dotted=True),
            Curve(x, both, Ink.PLUGIN, "with τ"),
            Curve(x, -both, Ink.PLUGIN),
        ],
        points=[
            Points(se[~odd], distance[~odd], "●", Ink.INTEGRATED, "group"),
            *([Points(se[odd], distance[odd], "◆", Ink.ALERT, "outlier")] if odd.any() else []),
        ],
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
