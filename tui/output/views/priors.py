"""The same data under each standard prior."""

import numpy as np

from partialpool.core.analysis.basis import basis_without_known_tau
from partialpool.core.analysis.notes import tau_summary
from partialpool.core.analysis.sensitivity import Sensitivity
from partialpool.core.numbers import percent, rounded

from ...text import FAINT, STRONG
from ..document import Block, Paragraph, Picture, Table, View, pictures_of
from .common import bounds


def _share(shift: float) -> str:
    return percent(shift, 0) if np.isfinite(shift) else rounded(shift)


def priors_view(result: Sensitivity, *, with_forest_alone: bool = False) -> View:
    """The first plot says all that the table of τ does, so a screen that draws it can do without that."""
    fit, other = result.fit, result.priors[result.against]
    taus = [
        [
            str(under.fit.settings.prior),
            tau_summary(under.fit) if under.fit.proper else "improper",
            _share(np.nan_to_num(under.shift, posinf=np.inf).max()),
        ]
        for under in result.priors
    ]

    def row(j: int) -> list[str]:
        intervals = fit.integrated.at(j), other.fit.integrated.at(j)
        return [
            fit.names[j],
            *(bounds(each, intervals[0].precision()) for each in intervals),
            _share(other.shift[j]),
        ]

    forest, *curves = pictures_of(result, 9)
    blocks: list[Block] = [
        Paragraph(result.verdict, STRONG),
        Picture(forest.chart, len(taus) + 2, stretches=False),
        *curves,
    ]
    if not with_forest_alone:
        blocks.append(
            Table.of(["prior", "τ: median (interval)", "largest shift of an\nendpoint, over its width"], taus)
        )
    under = (f"interval under\n{each.settings.prior}" for each in (fit, other.fit))
    blocks.append(Table(["group", *under, "endpoint's shift,\nover the width"], len(fit.groups), row))
    return View("Prior sensitivity", [*blocks, Paragraph(basis_without_known_tau(fit), FAINT)], result)
