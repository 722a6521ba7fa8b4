"""Ranks, highest first, with the chance of passing a threshold beside them."""

from partialpool.core.analysis.ranking import Ranks
from partialpool.core.fit import Exceedance, Fit
from partialpool.core.numbers import as_typed, percent, rounded

from ...text import FAINT
from ..document import Columns, Paragraph, Table, View
from .common import estimate, new_group_above, probability


def ranks_view(fit: Fit, ranks: Ranks, above: Exceedance | None = None) -> View:
    order, names, integrated = ranks.expected.argsort(kind="stable"), fit.groups.names, fit.integrated

    def row(place: int) -> list[str]:
        j = order[place]
        chances = [ranks.highest[j], *([above.groups[j]] if above else [])]
        spread = f"{ranks.lower[j]} to {ranks.upper[j]}"
        return [
            names[j],
            estimate(integrated.at(j)),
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
        f"{rounded(ranks.expected_se.max(), 1)} in rank and {rounded(ranks.highest_se.max(), 1)} in P(highest)."
    )
    columns = Columns(
        name=names, **{name: value for name, value in vars(ranks).items() if name not in ("draws", "seed")}
    )
    columns |= {"probability_above": above.groups} if above else {}
    record = {"draws": ranks.draws, "seed": ranks.seed, "groups": columns}
    return View(
        "Ranks",
        [*said, Paragraph(error, FAINT), Table(header, len(names), row)],
        lambda: record,
        lambda: columns,
    )
