"""A fit: each group's intervals, μ, a new group and τ, then whichever further parts were asked for."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from partialpool.core.analysis.basis import basis_of_intervals, basis_of_probabilities
from partialpool.core.analysis.notes import show_tau, tau_summary
from partialpool.core.analysis.probabilities import Exceedance
from partialpool.core.data.scales import LOG
from partialpool.core.fit import Fit
from partialpool.core.model.methods import METHOD_LABELS
from partialpool.core.model.pooling import Pooling
from partialpool.core.numbers import as_typed, rounded
from partialpool.core.records import Note
from partialpool.core.scenario.questions.pool import PoolAnswer

from ...plots.chart import Forest
from ..document import Block, Paragraph, Picture, Table, View
from .common import component_texts, new_group_above, probability, side_by_side
from .tau import tau_chart


def pool_view(answer: PoolAnswer) -> View:
    fit, above = answer.fit, answer.above
    blocks: list[Block] = [Paragraph(fit.groups.reading)] if fit.groups.reading else []
    blocks += [Paragraph(basis_of_intervals(fit)), _groups_table(fit, above), population_table(fit)]
    if above:
        blocks += [Paragraph(new_group_above(above)), Paragraph(basis_of_probabilities(fit))]
    blocks += [Paragraph(_components_sentence(fit)), *(Paragraph(note.text) for note in fit.notes)]
    blocks.append(Picture(lambda: Forest(fit.names, fit.plugin, fit.integrated, on_log_axis(fit))))
    if fit.proper:
        blocks.append(Picture(partial(tau_chart, fit)))
    return View("Partial pooling", [*blocks, *_parts(answer)], answer, cautions(fit, fit.notes))


def _parts(answer: PoolAnswer) -> Iterator[Block]:
    if answer.checks:
        from .checks import checks_view

        yield from checks_view(answer.checks).blocks
    if answer.ranks:
        from .ranks import ranks_view

        yield from ranks_view(answer.ranks).blocks
    if answer.sensitivity:
        from .priors import priors_view

        yield from priors_view(answer.sensitivity).blocks
    if answer.why:
        from .why import why_view

        yield from why_view(answer.why).blocks


def _components_sentence(fit: Fit) -> str:
    posterior = f"; posterior median {tau_summary(fit)}" if fit.proper else ""
    said = f"τ: plug-in {show_tau(fit, fit.tau.plugin)}{posterior}."
    if fit.spread_model == "known" or "sigma" not in fit.components:
        return said
    for name, label in (("sigma", "σ"), ("icc", "Intraclass correlation")):
        plugin, median, lower, upper = component_texts(fit.components[name])
        said += f" {label}: plug-in {plugin}" + (
            f"; median {median} ({lower}, {upper})." if fit.proper else "."
        )
    return said


def on_log_axis(fit: Pooling) -> bool:
    return fit.target_scale is LOG


def method_labels(fit: Pooling) -> list[str]:
    return [METHOD_LABELS[method] for method in fit.methods.names]


def _groups_table(fit: Fit, above: Exceedance | None) -> Table:
    groups, intervals = fit.groups, fit.intervals

    columns: dict[str, Callable[[int], str]] = {}
    if groups.counted:
        columns["events"] = lambda j: as_typed(groups.given["events"][j])
    if (groups.n > 0).any():
        columns["n"] = lambda j: as_typed(groups.n[j])
    elif groups.counted:
        columns["exposure"] = lambda j: as_typed(groups.given["exposure"][j])
    if fit.scale.title:
        columns["raw"] = lambda j: rounded(fit.scale.reported(groups.mean[j]))
    else:
        columns["effect" if groups.measure else "mean"] = lambda j: rounded(groups.mean[j], beside=fit.se[j])
    if not groups.counted:
        columns["se"] = lambda j: rounded(fit.se[j])
    after: dict[str, Callable[[int], str]] = {"wider": lambda j: rounded(fit.width_ratio[j], beside=1)}
    if above:
        after[f"P(>{as_typed(above.threshold)})"] = lambda j: probability(above.groups[j])
    if fit.outlying.any() or fit.apart.any():
        after["note"] = lambda j: "apart" if fit.apart[j] else "outlier" if fit.outlying[j] else ""

    def row(j: int) -> list[str]:
        results = side_by_side({method: interval.at(j) for method, interval in intervals.items()})
        return [
            groups.names[j],
            *(cell(j) for cell in columns.values()),
            *results,
            *(cell(j) for cell in after.values()),
        ]

    return Table(["group", *columns, *method_labels(fit), *after], len(groups), row)


def population_table(fit: Pooling) -> Table:
    results = [("μ", fit.mu), ("new group", fit.new_group), *fit.coefficients.items()]
    return Table.of(["", *method_labels(fit)], [[name, *side_by_side(result)] for name, result in results])


def cautions(fit: Pooling, notes: Iterable[Note]) -> list[str]:
    """How the data were read, and each note that the columns themselves do not show."""
    said = [note.text for note in notes if note.code not in ("plugin-gap", "tau-zero", "spreads-equal")]
    return [fit.groups.reading, *said] if fit.groups.reading else said
