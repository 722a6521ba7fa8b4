"""A fit: each group's intervals, μ, a new group and τ, then whichever further parts were asked for."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from partialpool.core.analysis.basis import basis_of_intervals
from partialpool.core.analysis.checked import CheckedFit
from partialpool.core.analysis.notes import ROUTINE
from partialpool.core.analysis.probabilities import Exceedance
from partialpool.core.charts.chart import titled
from partialpool.core.model.pooling import Pooling
from partialpool.core.numbers import as_typed, rounded
from partialpool.core.records import Note
from partialpool.core.scenario.questions.pool import PoolAnswer

from ..document import Block, Column, Paragraph, Picture, Table, View
from .columns import FitColumns, rounded_column, typed_column
from .common import (
    SIDES_MEAN,
    component_texts,
    new_group_above,
    probability,
)
from .tables import covariate_blocks, heterogeneity_sentence, intervals_table
lazy from .checks import checks_view
lazy from .priors import priors_view
lazy from .ranks import ranks_view
lazy from .why import why_view

_COMPONENTS = {
    "tau": "τ", "tau_parent": "parents' τ", "sigma": "σ", "icc": "ICC", "group_share": "groups' share",
    "parent_share": "parents' share",
}  # fmt: skip


def pool_view(answer: PoolAnswer, title: str = "", label: str = "") -> View:
    fit, above, columns = answer.fit, answer.above, FitColumns(answer.fit)
    rows = np.arange(len(fit.groups)) if answer.order is None else answer.order
    blocks: list[Block] = [Paragraph(fit.groups.read_as.briefly)] if fit.groups.reading else []
    blocks += [
        Paragraph(basis_of_intervals(fit)),
        Table.of_columns(_group_columns(fit, columns, above), rows),
    ]
    if answer.with_moments:
        blocks += [
            Paragraph(f"Moments, conditional on {moments_basis(fit)} and on {centre_name(fit)}, held fixed:"),
            Table.of_columns([columns.name, *columns.moments().values()], rows),
        ]
    if fit.parents:
        of_parents = [columns.name._replace(heading="parent"), *map(columns.interval, fit.settings.methods)]
        blocks.append(Table.of_columns(of_parents, np.arange(columns.first_parent, len(columns.names))))
    blocks += [_population_table(fit), *covariate_blocks(fit)]
    if fit.groups.of_studies and not answer.checks:
        blocks.append(Paragraph(heterogeneity_sentence(fit)))
    said = [fit.main_note, *fit.warnings, *(note for note in fit.notes if note.code not in ROUTINE)]
    if fit.settings.tau2 is not None:
        said = [note for note in said if note.code not in ("plugin-gap", "tau-zero")]
    blocks += [Paragraph(note.text) for note in dict.fromkeys(said)]
    if fit.side.any():
        blocks.append(Paragraph(SIDES_MEAN))
    if above:
        method = "at your τ" if fit.known else "with τ integrated out"
        blocks.append(Paragraph(f"{new_group_above(above).removesuffix('.')}, {method}."))
    # The checks bring the funnel with them.
    charts = {
        name: chart
        for name, chart in fit.charts(answer.order).items()
        if not (answer.checks and name == "funnel")
    }
    blocks += [
        Picture(chart, 18) if name == "funnel" else Picture(chart)
        for name, chart in titled(charts, title, label).items()
    ]
    return View("Partial pooling", [*blocks, *_parts(answer)], answer, cautions(fit, fit.notes))


def _parts(answer: PoolAnswer) -> Iterator[Block]:
    if answer.checks:
        yield from checks_view(answer.checks).blocks
    if answer.ranks:
        yield from ranks_view(answer.ranks).blocks
    if answer.sensitivity:
        yield from priors_view(answer.sensitivity).blocks
    if answer.why:
        yield from why_view(answer.why).blocks


def _population_table(fit: CheckedFit) -> Table:
    """The centre and a new group, then τ, σ and the ICC, whose integrated estimates are medians."""
    table = intervals_table(fit, "population", fit.population)
    rows = [table.row(place) for place in range(table.count)]
    for name, component in fit.components.items():
        if (
            name not in ("sigma", "icc")
            or fit.model.noise.kind != "known"
            or (name == "icc" and fit.settings.sigma2)
        ):
            plugin, median, lower, upper = component_texts(component)
            known = f"{math.sqrt(fit.settings.tau2 or 0):.4g}" if name == "tau" else ""
            integrated = f"{median} ({lower}, {upper})" if math.isfinite(component.median) else "unbounded"
            cells = {
                "known": known,
                "plugin": plugin if math.isfinite(component.plugin) else "none",
                "integrated": integrated,
            }
            rows.append([_COMPONENTS[name], *map(cells.__getitem__, fit.settings.methods)])
    return Table.of(table.header, rows)


def _group_columns(fit: CheckedFit, results: FitColumns, above: Exceedance | None) -> list[Column]:
    groups, columns = fit.groups, [results.name]
    if groups.nesting and groups.names[0] == groups.nesting.own_names[0]:
        labels = groups.nesting.labels
        columns.append(Column("parent", lambda rows: list(map(labels.__getitem__, rows.tolist()))))
    counts = {"events": groups.given.get("events"), "n": groups.n, "exposure": groups.given.get("exposure")}
    columns += [
        typed_column(name, values)
        for name, values in counts.items()
        if values is not None and (name != "n" or (values > 0).any())
    ]
    columns.append(results.observed)
    if not groups.counted:
        columns.append(rounded_column("se", fit.integrated_se, fit.integrated_se))
    columns += [*map(results.interval, fit.settings.methods), results.widening]
    if above:
        chances = above.groups
        columns.append(
            Column(
                f"P(>{as_typed(above.threshold)})",
                lambda rows: list(map(probability, chances[rows].tolist())),
            )
        )
    if ((marks := results.marks) != "").any():
        columns.append(Column("note", lambda rows: marks[rows].tolist()))
    return columns


def centre_name(fit: Pooling) -> str:
    """What each group is shrunk towards."""
    return "the parent" if fit.parents else "μ"


def moments_basis(fit: Pooling) -> str:
    if fit.settings.tau2 is not None:
        return f"τ² = {fit.settings.tau2:.6g}"
    return f"the plug-in τ² = {rounded(fit.moments.tau**2)}"


def cautions(fit: Pooling, notes: Iterable[Note]) -> list[str]:
    """How the data were read, and each note that the columns themselves do not show."""
    said = [
        note.text
        for note in notes
        if note.code not in ("plugin-gap", "tau-zero", "tau-given", "spreads-equal")
    ]
    return [fit.groups.reading, *said] if fit.groups.reading else said
