"""A fit: each group's intervals, μ, a new group and τ, then whichever further parts were asked for."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from partialpool.core.analysis.basis import basis_of_intervals, basis_of_probabilities
from partialpool.core.analysis.checked import CheckedFit
from partialpool.core.analysis.notes import show_tau, tau_summary
from partialpool.core.analysis.probabilities import Exceedance
from partialpool.core.model.pooling import Pooling
from partialpool.core.numbers import as_typed, rounded
from partialpool.core.numerics.arrays import Array
from partialpool.core.numerics.rounding import alike, rounded_each
from partialpool.core.records import Note
from partialpool.core.scenario.questions.pool import PoolAnswer

from ..document import Block, Paragraph, Picture, Table, View
from .checks import checks_view
from .common import (
    SIDE_MARKS,
    SIDES_MEAN,
    component_texts,
    new_group_above,
    probability,
    shared_precision,
    side_by_side,
)
from .priors import priors_view
from .ranks import ranks_view
from .tables import intervals_table, method_labels
from .why import why_view

Column = Callable[[Array], list[str]]


def pool_view(answer: PoolAnswer) -> View:
    fit, above = answer.fit, answer.above
    blocks: list[Block] = [Paragraph(fit.groups.reading)] if fit.groups.reading else []
    blocks += [Paragraph(basis_of_intervals(fit)), _groups_table(fit, above, answer.order)]
    if answer.with_moments:
        blocks += [
            Paragraph(f"Moments, conditional on {moments_basis(fit)} and on μ, which is held fixed:"),
            _in_order(_moments_table(fit), answer.order),
        ]
    blocks.append(intervals_table(fit, "population", fit.population))
    if fit.coefficients:
        blocks.append(intervals_table(fit, "coefficient", fit.coefficients))
    if fit.side.any():
        blocks.append(Paragraph(SIDES_MEAN))
    if above:
        blocks += [Paragraph(new_group_above(above)), Paragraph(basis_of_probabilities(fit))]
    blocks += [Paragraph(_components_sentence(fit)), *(Paragraph(note.text) for note in fit.notes)]
    blocks += [Picture(chart) for chart in fit.charts(answer.order).values()]
    return View("Partial pooling", [*blocks, *_parts(answer)], answer, cautions(fit, fit.notes))


def _in_order(table: Table, order: Array | None) -> Table:
    return table if order is None else replace(table, row=lambda place: table.row(order[place]))


def _parts(answer: PoolAnswer) -> Iterator[Block]:
    if answer.checks:
        yield from checks_view(answer.checks).blocks
    if answer.ranks:
        yield from ranks_view(answer.ranks).blocks
    if answer.sensitivity:
        yield from priors_view(answer.sensitivity).blocks
    if answer.why:
        yield from why_view(answer.why).blocks


def _components_sentence(fit: CheckedFit) -> str:
    posterior = f"; posterior median {tau_summary(fit)}" if fit.proper else ""
    said = f"τ: plug-in {show_tau(fit, fit.tau.plugin)}{posterior}."
    if fit.model.noise.kind == "known" or "sigma" not in fit.components:
        return said
    for name, label in (("sigma", "σ"), ("icc", "Intraclass correlation")):
        plugin, median, lower, upper = component_texts(fit.components[name])
        said += f" {label}: plug-in {plugin}" + (
            f"; median {median} ({lower}, {upper})." if fit.proper else "."
        )
    return said


def _groups_table(fit: CheckedFit, above: Exceedance | None, order: Array | None) -> Table:
    groups, given = fit.groups, fit.groups.given

    def typed(values: Array) -> Column:
        return lambda rows: list(map(as_typed, values[rows].tolist()))

    before: dict[str, Column] = {"group": lambda rows: list(map(groups.names.__getitem__, rows.tolist()))}
    if groups.counted:
        before["events"] = typed(given["events"])
    if (groups.n > 0).any():
        before["n"] = typed(groups.n)
    elif groups.counted:
        before["exposure"] = typed(given["exposure"])
    observed, se = fit.scale.reported(groups.mean), fit.integrated_se
    if fit.scale.title:
        before["raw"] = _rounded_column(observed, observed)
    else:
        before["effect" if groups.measure else "mean"] = _rounded_column(observed, se)
    if not groups.counted:
        before["se"] = _rounded_column(se, se)
    after: dict[str, Column] = {"widening": lambda rows: rounded_each(fit.width_ratio[rows], 1)}
    if above:
        after[f"P(>{as_typed(above.threshold)})"] = lambda rows: list(
            map(probability, above.groups[rows].tolist())
        )
    marks = np.where(fit.apart, 4, np.where(fit.outlying, 3, fit.side % 3))
    if marks.any():
        after["note"] = lambda rows: np.array([*SIDE_MARKS, "outlier", "apart"], object)[marks[rows]].tolist()
    intervals = fit.intervals
    beside = shared_precision(intervals)

    def columns(places: Array) -> list[list[str]]:
        rows = places if order is None else order[places]
        results = side_by_side(
            {method: interval.take(rows) for method, interval in intervals.items()}, beside[rows]
        )
        return [
            *(cells(rows) for cells in before.values()),
            *results,
            *(cells(rows) for cells in after.values()),
        ]

    return Table.by_columns([*before, *method_labels(fit), *after], len(groups), columns)


def _rounded_column(values: Array, beside: Array) -> Column:
    beside = alike(beside)
    return lambda rows: rounded_each(values[rows], beside[rows])


def moments_basis(fit: Pooling) -> str:
    if fit.settings.tau2 is not None:
        return f"τ² = {fit.settings.tau2:.6g}"
    return f"the plug-in τ² = {rounded(fit.moments.tau**2)}"


def moment_headings(fit: Pooling) -> list[str]:
    scale = f" ({fit.scale.name})" if fit.target_scale.title else ""
    return ["mean", f"variance{scale}", f"sd{scale}", "shrinkage"]


def moment_cells(fit: Pooling, j: int) -> list[str]:
    """Under `moment_headings`."""
    moments = fit.moments
    interval, variance = fit.intervals["known" if fit.known else "plugin"].at(j), float(moments.variance[j])
    return [interval.figures()[0], rounded(variance), rounded(variance**0.5), f"{moments.shrinkage[j]:.3f}"]


def _moments_table(fit: Pooling) -> Table:
    return Table(
        ["group", *moment_headings(fit)], len(fit.groups), lambda j: [fit.names[j], *moment_cells(fit, j)]
    )


def cautions(fit: Pooling, notes: Iterable[Note]) -> list[str]:
    """How the data were read, and each note that the columns themselves do not show."""
    said = [note.text for note in notes if note.code not in ("plugin-gap", "tau-zero", "spreads-equal")]
    return [fit.groups.reading, *said] if fit.groups.reading else said
