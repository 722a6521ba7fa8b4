"""Ranks, highest first, with the chance of passing a threshold beside them."""

from partialpool.core.analysis.basis import basis_of_probabilities
from partialpool.core.analysis.ranking import Ranks
from partialpool.core.numbers import as_typed, percent, rounded

from ...text import FAINT
from ..document import Paragraph, Table, View
from .common import estimate, new_group_above, probability


def ranks_view(ranks: Ranks) -> View:
    fit, above = ranks.fit, ranks.above
    order, names, intervals = (
        ranks.expected.argsort(kind="stable"),
        fit.groups.names,
        fit.known or fit.integrated,
    )

    def row(place: int) -> list[str]:
        j = order[place]
        chances = [ranks.highest[j], *([above.groups[j]] if above else [])]
        spread = f"{ranks.lower[j]} to {ranks.upper[j]}"
        return [
            names[j],
            estimate(intervals.at(j)),
            f"{ranks.expected[j]:.1f}",
            spread,
            *map(probability, chances),
        ]

    header = ["group", "estimate", "expected rank", f"{percent(fit.settings.level)} ranks", "P(highest)"]
    top = int(ranks.highest.argmax())
    said = [
        Paragraph(
            f"{names[top]} is likeliest to be highest, with probability {probability(ranks.highest[top])}."
        )
    ]
    if above:
        header.append(f"P(>{as_typed(above.threshold)})")
        said.append(Paragraph(new_group_above(above)))
    error = (
        f"From {ranks.draws:,} draws, seed {ranks.seed}: standard errors are at most "
        f"{rounded(ranks.expected_se.max(), 1)} in rank "
        f"and {rounded(ranks.highest_se.max(), 1)} in P(highest)."
    )
    said += [Paragraph(basis_of_probabilities(fit), FAINT), Paragraph(error, FAINT)]
    return View("Ranks", [*said, Table(header, len(names), row)], ranks)
