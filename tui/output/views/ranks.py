"""The league table, highest first, with the chance of passing a threshold beside it."""

from partialpool.core.analysis.basis import basis_of_probabilities
from partialpool.core.analysis.ranking import Ranks
from partialpool.core.numbers import as_typed, percent, rounded

from ...text import FAINT, STRONG
from ..document import Paragraph, Table, View, pictures_of
from .common import SIDE_MARKS, SIDES_MEAN, bounds, new_group_above, probability


def ranks_view(ranks: Ranks) -> View:
    fit, above, level = ranks.fit, ranks.above, percent(ranks.fit.settings.level)
    intervals = fit.intervals[fit.leading_method]

    def row(place: int) -> list[str]:
        j = ranks.order[place]
        interval, chances = intervals.at(j), [ranks.highest[j], *([above.groups[j]] if above else [])]
        return [
            str(place + 1),
            fit.names[j],
            interval.figures()[0],
            f"{bounds(interval)} {SIDE_MARKS[fit.side[j]]:1}",
            f"{ranks.expected[j]:.1f}",
            f"{ranks.lower[j]} to {ranks.upper[j]}",
            *map(probability, chances),
        ]

    header = [
        "rank",
        "group",
        "estimate",
        f"{level}  \ninterval  ",
        "mean\nrank",
        f"{level}\nranks",
        "chance\nof top",
    ]
    top = int(ranks.highest.argmax())
    lead = f"{fit.names[top]} is likeliest to be highest, with probability {probability(ranks.highest[top])}."
    if above:
        header.append(f"chance\nover {as_typed(above.threshold)}")
        lead += " " + new_group_above(above)
    error = (
        f"From {ranks.draws:,} draws, seed {ranks.seed}: standard errors are at most "
        f"{rounded(ranks.expected_se.max(), 1)} in mean rank "
        f"and {rounded(ranks.highest_se.max(), 1)} in the chance of top."
    )
    basis = " ".join([basis_of_probabilities(fit), *([SIDES_MEAN] if fit.side.any() else [])])
    table = Table(header, len(fit.groups), row, name_at=1)
    return View(
        "Ranks",
        [
            Paragraph(lead, STRONG),
            *pictures_of(ranks, 9),
            table,
            Paragraph(error, FAINT),
            Paragraph(basis, FAINT),
        ],
        ranks,
    )
