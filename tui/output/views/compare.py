"""The difference of two groups."""

from partialpool.core.fit import Comparison, Fit

from ..document import Block, Columns, Paragraph, Table, View
from .common import method_record, probability, side_by_side
from .pool import method_names, settings_sentence


def verdict(result: Comparison) -> str:
    return f"P({result.first} > {result.second}) = {probability(result.probability_greater)}"


def compare_view(fit: Fit, result: Comparison) -> View:
    difference = method_record(result.difference)
    said = [fit.groups.reading, settings_sentence(fit)]
    notes = [note for note in fit.notes if note.code != "plugin-gap"]
    blocks: list[Block] = [
        *(Paragraph(sentence) for sentence in said if sentence),
        Table.of(
            ["difference", *method_names(fit)],
            [[f"{result.first} − {result.second}", *side_by_side(result.difference)]],
        ),
        Paragraph(f"{verdict(result)}, with τ integrated out."),
        *(Paragraph(note.text) for note in notes),
    ]
    record = {
        "level": fit.settings.level,
        "reading": fit.groups.reading or None,
        **result._asdict(),
        "difference": difference,
        "notes": [note._asdict() for note in notes],
    }
    row = Columns(
        first=[result.first],
        second=[result.second],
        **{method: {part: [value] for part, value in parts.items()} for method, parts in difference.items()},
        probability_greater=[result.probability_greater],
    )
    return View("Comparison", blocks, lambda: record, lambda: row)
