"""Why one group's integrated interval differs from its plug-in one."""

import math

from partialpool.core.analysis.explanation import Explanation
from partialpool.core.numbers import percent, rounded

from ...plots.chart import Band, Chart, Curve, Mark
from ...text import INTEGRATED, PLUGIN, STRONG
from ..document import Block, Columns, Paragraph, Picture, Table, View
from .common import in_full, interval_record


def why_view(why: Explanation, plugin_tau: float) -> View:
    parts = {"own": why.own, "centre": why.centre, "tau": why.from_tau}
    total = sum(parts.values())
    meanings = ("its own noise", "not knowing the centre", "not knowing τ")
    rows = [
        [
            meaning,
            rounded(part),
            *(
                [percent(part / total, 0), ("█" * round(30 * part / total)).ljust(30)]
                if math.isfinite(total)
                else ["", ""]
            ),
        ]
        for meaning, part in zip(meanings, parts.values(), strict=True)
    ]
    shapes = Chart(
        "Distribution",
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
        [Mark(plugin_tau, None, "│", PLUGIN, "plug-in")],
        Band(why.tau, given.lower, given.upper, INTEGRATED, "interval"),
    )
    blocks: list[Block] = [
        Paragraph(
            f"{why.name}: plug-in {in_full(why.plugin)}; integrated {in_full(why.integrated)}.", STRONG
        ),
        Table.of(["variance from", "", "share", ""], rows, ["", "", "", INTEGRATED]),
        Picture(shapes.draw),
        Picture(trace.draw),
    ]
    record = {
        "name": why.name,
        "plugin": interval_record(why.plugin),
        "integrated": interval_record(why.integrated),
        "variance_parts": parts,
        "given_tau": Columns(tau=why.tau, **interval_record(given)),
    }
    return View(
        "Why the interval is wider",
        blocks,
        lambda: record,
        lambda: Columns(name=[why.name], **{k: [v] for k, v in parts.items()}),
    )
