"""Why one group's integrated interval differs from its plug-in one."""

import math

from partialpool.core.analysis.basis import basis_without_known_tau
from partialpool.core.analysis.explanation import Explanation
from partialpool.core.numbers import percent, rounded

from ...text import FAINT, INTEGRATED, STRONG
from ..document import Block, Paragraph, Table, View, pictures_of

_MEANINGS = {"own": "its own noise", "centre": "not knowing the centre", "tau": "not knowing τ"}
_BAR = 24


def why_view(why: Explanation) -> View:
    parts, total = {_MEANINGS[name]: part for name, part in why.parts.items()}, sum(why.parts.values())
    if why.fit.model.noise.kind != "known":
        parts["of these, not knowing σ"] = why.from_spreads

    def row(meaning: str, part: float) -> list[str]:
        if not math.isfinite(total):
            return [meaning, rounded(part), "", ""]
        return [
            meaning,
            rounded(part),
            percent(part / total, 0),
            ("█" * round(_BAR * part / total)).ljust(_BAR),
        ]

    rows = [row(*pair) for pair in parts.items()]
    blocks: list[Block] = [
        Paragraph(f"{why.name}: plug-in {why.plugin.text()}; integrated {why.integrated.text()}.", STRONG),
        Table.of(
            ["the integrated variance comes from", "variance", "share", ""], rows, ["", "", "", INTEGRATED]
        ),
        *pictures_of(why),
        Paragraph(basis_without_known_tau(why.fit), FAINT),
    ]
    return View("Why the interval is wider", blocks, why)
