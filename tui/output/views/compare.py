"""The difference of two groups."""

from partialpool.core.analysis.basis import basis_of_intervals
from partialpool.core.analysis.probabilities import Compared, Comparison

from ..document import Block, Paragraph, Table, View
from .common import probability, side_by_side
from .pool import cautions, method_labels


def verdict(result: Comparison) -> str:
    return f"P({result.first} > {result.second}) = {probability(result.probability_greater)}"


def compare_view(compared: Compared) -> View:
    fit, result = compared.fit, compared.comparison
    method = "at the known τ" if fit.leading_method == "known" else "with τ integrated out"
    blocks: list[Block] = [
        *(Paragraph(sentence) for sentence in (fit.groups.reading, basis_of_intervals(fit)) if sentence),
        Table.of(
            ["difference", *method_labels(fit)],
            [[f"{result.first} − {result.second}", *side_by_side(result.difference)]],
        ),
        Paragraph(f"{verdict(result)}, {method}."),
        *(Paragraph(note.text) for note in compared.notes),
    ]
    return View("Comparison", blocks, compared, cautions(fit, compared.notes))
