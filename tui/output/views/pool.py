"""A fit: each group's intervals, μ, a new group and τ."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from partialpool.core.analysis.notes import show_tau, tau_summary
from partialpool.core.fit import ByMethod, Exceedance, Fit
from partialpool.core.numbers import as_typed, percent, rounded
from partialpool.core.scenario.fields import ESTIMATORS

from ...plots.axis import Axis
from ...plots.chart import Band, Chart, Curve, Mark
from ...plots.forest import LEGEND, extent, forest_row
from ...text import FAINT, INTEGRATED, PLUGIN, Line, fitted, printable, width_of
from ..document import Block, Columns, Paragraph, Picture, Table, View
from .common import interval_record, method_record, new_group_above, probability, side_by_side

_FOREST_ROWS = 200


def pool_view(fit: Fit, above: Exceedance | None = None, extras: Mapping[str, View] | None = None) -> View:
    """`extras` are further views of the same fit, under the keys that they take in the record."""
    extras = extras or {}
    blocks: list[Block] = [Paragraph(fit.groups.reading)] if fit.groups.reading else []
    blocks += [Paragraph(settings_sentence(fit)), _groups_table(fit, above), population_table(fit)]
    if above:
        blocks.append(Paragraph(new_group_above(above)))
    blocks += [Paragraph(_tau_sentence(fit)), *(Paragraph(note.text) for note in fit.notes)]
    blocks.append(Picture(lambda width, _: _forest(fit, width)))
    if fit.proper:
        blocks.append(Picture(lambda width, height: tau_chart(fit).draw(width, height)))
    for extra in extras.values():
        blocks += extra.blocks

    def table() -> Columns:
        added = {key: extra.table() for key, extra in extras.items() if key in ("ranks", "sensitivity")}
        return Columns(
            _group_columns(fit, above) | {k: {c: v[c] for c in v if c != "name"} for k, v in added.items()}
        )

    return View(
        "Partial pooling",
        blocks,
        lambda: _record(fit, above) | {key: extra.record() for key, extra in extras.items()},
        table,
    )


def settings_sentence(fit: Fit) -> str:
    settings = fit.settings
    given = (("τ²", settings.tau2), ("σ²", settings.sigma2), ("μ", settings.mu))
    known = "".join(f"; {name} = {as_typed(value)} as given" for name, value in given if value is not None)
    of = "effects b" if settings.effects else "true values θ"
    methods = f"estimator {settings.estimator}; prior {settings.prior}"
    return f"{percent(settings.level)} intervals for {of}; {methods}{known}."


def _tau_sentence(fit: Fit) -> str:
    tau = fit.tau
    posterior = f"; posterior median {tau_summary(fit)}" if fit.proper else ""
    sigma = f" σ²: plug-in {rounded(fit.sigma2, 4)}; the integrated intervals carry its uncertainty too."
    return f"τ: plug-in {show_tau(fit, tau.plugin)}{posterior}.{sigma if fit.sigma_estimated else ''}"


def method_names(fit: Fit) -> list[str]:
    return ["known"] * (fit.known is not None) + ["plug-in", "integrated"]


def _groups_table(fit: Fit, above: Exceedance | None) -> Table:
    groups, sized = fit.groups, bool((fit.groups.n > 0).any())

    def row(j: int) -> list[str]:
        result = ByMethod(fit.plugin.at(j), fit.integrated.at(j), fit.known.at(j) if fit.known else None)
        se = float(fit.se[j])
        inputs = [as_typed(groups.n[j])] * sized + [rounded(groups.mean[j], beside=se), rounded(se)]
        chance = [probability(above.groups[j])] if above else []
        return [
            groups.names[j],
            *inputs,
            *side_by_side(result),
            rounded(fit.width_ratio[j], beside=1),
            *chance,
        ]

    header = ["group", *["n"] * sized, "mean", "se", *method_names(fit), "wider"]
    return Table(header + ([f"P(>{as_typed(above.threshold)})"] if above else []), len(groups), row)


def population_table(fit: Fit) -> Table:
    results = [("μ", fit.mu), ("new group", fit.new_group), *fit.coefficients.items()]
    return Table.of(["", *method_names(fit)], [[name, *side_by_side(result)] for name, result in results])


def _forest(fit: Fit, width: int) -> list[Line]:
    names = fit.groups.names[:_FOREST_ROWS]
    margin = min(20, max(width_of(printable(name)) for name in names)) + 1
    axis = Axis.over(*extent(fit.plugin, fit.integrated), width - margin)
    rows = [
        [(fitted(name, margin - 1) + " ", ""), *forest_row(axis, fit.plugin.at(j), fit.integrated.at(j))]
        for j, name in enumerate(names)
    ]
    cut = [(f"  (the first {_FOREST_ROWS} groups)", "")] if len(fit.groups) > _FOREST_ROWS else []
    return [LEGEND + cut, *rows, [(" " * margin + axis.labels(), FAINT)]]


def tau_window(*fits: Fit) -> tuple[float, float]:
    """The range worth drawing: the bulk of each posterior, without its long tail."""
    low = min(fit.tau.lower - 0.6 * (fit.tau.median - fit.tau.lower) for fit in fits)
    high = max(
        min(fit.tau.upper + 0.4 * (fit.tau.upper - fit.tau.median), 6 * fit.tau.median) for fit in fits
    )
    low, high = min(low, fits[0].tau.plugin), max(high, fits[0].tau.plugin * (1 + 1e-9))
    return (low if low > 0.4 * high else 0.0), high


def tau_chart(fit: Fit) -> Chart:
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
        [Mark(tau.plugin, None, "│", PLUGIN), Mark(tau.plugin, 0, "▲", PLUGIN, "plug-in")],
        Band(inside, 0 * inside, np.interp(inside, x, height), INTEGRATED, level),
        y_labels=False,
    )


def _group_columns(fit: Fit, above: Exceedance | None) -> Columns:
    groups = fit.groups
    methods = {"raw": fit.raw, "known": fit.known, "plugin": fit.plugin, "integrated": fit.integrated}
    return Columns(
        name=groups.names,
        n=[None if math.isnan(n) else int(n) for n in groups.n.tolist()],
        mean=groups.mean,
        se=fit.se,
        shrinkage=fit.shrinkage,
        conditional_variance=fit.conditional_variance,
        **{method: interval_record(interval) for method, interval in methods.items() if interval},
        width_ratio=fit.width_ratio,
        variance_parts=fit.variance_parts._asdict(),
        **({"probability_above": above.groups} if above else {}),
    )


def _record(fit: Fit, above: Exceedance | None) -> dict[str, Any]:
    settings, tau = fit.settings, fit.tau
    summary = {name: getattr(tau, name) for name in ("mode", "median", "mean", "lower", "upper")}
    return {
        "level": settings.level,
        "estimator": settings.estimator,
        "prior": str(settings.prior),
        "effects": settings.effects,
        "reading": fit.groups.reading or None,
        "sigma2": fit.sigma2,
        "tau": {
            "plugin": tau.plugin,
            "estimates": {name: tau.estimate(name) for name in ESTIMATORS},
            **summary,
        },
        "mu": method_record(fit.mu),
        "new_group": method_record(fit.new_group) | ({"probability_above": above.new_group} if above else {}),
        **({"threshold": above.threshold} if above else {}),
        "coefficients": [
            {"name": name, **method_record(result)} for name, result in fit.coefficients.items()
        ],
        "groups": _group_columns(fit, above),
        "notes": [note._asdict() for note in fit.notes],
    }
