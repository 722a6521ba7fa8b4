"""The difference of two groups."""

from partialpool.core.analysis.basis import basis_of_intervals
from partialpool.core.analysis.notes import ROUTINE
from partialpool.core.analysis.probabilities import Comparison
from partialpool.core.model.interface import ByMethod
from partialpool.core.model.pooling import Pooling
from partialpool.core.numerics.interval import Interval

from ..document import Block, Paragraph, View
from .common import probability
from .pool import cautions
from .tables import intervals_table


def verdict(result: Comparison) -> str:
    return f"P({result.first} > {result.second}) = {probability(result.probability_greater)}"


def contrasts(fit: Pooling, result: Comparison) -> dict[str, ByMethod[Interval[float]]]:
    scale = f" ({fit.scale.title})" if fit.scale.title and not fit.groups.of_rates else ""
    ratio = {f"{result.first} / {result.second}": result.ratio} if result.ratio else {}
    difference = {f"{result.first} − {result.second}{scale}": result.difference}
    return difference | ratio if fit.groups.of_rates else ratio | difference


def compare_view(result: Comparison) -> View:
    fit = result.fit
    method = "at the known τ" if fit.leading_method == "known" else "with τ integrated out"
    blocks: list[Block] = [
        *(
            Paragraph(sentence)
            for sentence in (fit.groups.read_as.briefly, basis_of_intervals(fit))
            if sentence
        ),
        intervals_table(fit, "comparison" if result.ratio else "difference", contrasts(fit, result)),
        Paragraph(f"{verdict(result)}, {method}."),
        *(Paragraph(note.text) for note in result.notes if note.code not in ROUTINE),
    ]
    return View("Comparison", blocks, result, cautions(fit, result.notes))
