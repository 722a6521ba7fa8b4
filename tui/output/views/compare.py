"""The difference of two groups."""

from partialpool.core.analysis.basis import basis_of_intervals
from partialpool.core.analysis.probabilities import Compared, Comparison
from partialpool.core.model.methods import ByMethod
from partialpool.core.model.pooling import Pooling
from partialpool.core.numerics.interval import Interval

from ..document import Block, Paragraph, Table, View
from .common import probability, side_by_side
from .pool import cautions, method_labels


def verdict(result: Comparison) -> str:
    return f"P({result.first} > {result.second}) = {probability(result.probability_greater)}"


def contrasts(fit: Pooling, result: Comparison) -> dict[str, ByMethod[Interval[float]]]:
    scale = f" ({fit.scale.title})" if fit.scale.title and not fit.groups.counted else ""
    ratio = {f"{result.first} / {result.second}": result.ratio} if result.ratio else {}
    difference = {f"{result.first} − {result.second}{scale}": result.difference}
    return difference | ratio if fit.groups.counted else ratio | difference


def compare_view(compared: Compared) -> View:
    fit, result = compared.fit, compared.comparison
    method = "at the known τ" if fit.leading_method == "known" else "with τ integrated out"
    blocks: list[Block] = [
        *(Paragraph(sentence) for sentence in (fit.groups.reading, basis_of_intervals(fit)) if sentence),
        Table.of(
            ["comparison" if result.ratio else "difference", *method_labels(fit)],
            [[label, *side_by_side(each)] for label, each in contrasts(fit, result).items()],
        ),
        Paragraph(f"{verdict(result)}, {method}."),
        *(Paragraph(note.text) for note in compared.notes),
    ]
    return View("Comparison", blocks, compared, cautions(fit, compared.notes))
