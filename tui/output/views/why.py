"""Why one group's integrated interval differs from its plug-in one."""

import math

from partialpool.core.analysis.basis import basis_without_known_tau
from partialpool.core.analysis.explanation import Explanation
from partialpool.core.numbers import percent, rounded

from ...plots.chart import Band, Chart, Curve, Mark
from ...text import FAINT, INTEGRATED, PLUGIN, STRONG
from ..document import Block, Paragraph, Picture, Table, View
from .common import in_full

_MEANINGS = {"own": "its own noise", "centre": "not knowing the centre", "tau": "not knowing τ"}
_BAR = 30


def why_view(why: Explanation) -> View:
    parts, total = {_MEANINGS[name]: part for name, part in why.parts.items()}, sum(why.parts.values())
    if why.fit.spread_model != "known":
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
    shapes = Chart(
        f"Distribution ({why.fit.scale.title})" if why.fit.scale.title else "Distribution",
        (why.x[0], why.x[-1]),
        (0, max(why.plugin_density.max(), why.integrated_density.max())),
        [
            Curve(why.x, why.plugin_density, PLUGIN, "plug-in", dotted=True),
            Curve(why.x, why.integrated_density, INTEGRATED, "integrated"),
        ],
        y_labels=False,
    )
    given = why.given_tau
    trace = Chart(
        "Estimate against τ",
        (0, why.tau[-1]),
        (given.lower.min(), given.upper.max()),
        [Curve(why.tau, given.estimate, STRONG)],
        [Mark(why.fit.tau.plugin, None, "│", PLUGIN, "plug-in")] * math.isfinite(why.fit.tau.plugin),
        Band(why.tau, given.lower, given.upper, INTEGRATED, "interval"),
    )
    blocks: list[Block] = [
        Paragraph(
            f"{why.name}: plug-in {in_full(why.plugin)}; integrated {in_full(why.integrated)}.", STRONG
        ),
        Table.of(["variance from", "", "share", ""], rows, ["", "", "", INTEGRATED]),
        Paragraph(basis_without_known_tau(why.fit), FAINT),
        Picture(lambda: shapes),
        Picture(lambda: trace),
    ]
    return View("Why the interval is wider", blocks, why)
