"""The model checks."""

import numpy as np

from partialpool.core.analysis.basis import basis_without_known_tau
from partialpool.core.analysis.checks import Checks
from partialpool.core.data.tally import CHECKED_ROWS
from partialpool.core.model.components import Component
from partialpool.core.model.pooling import Pooling
from partialpool.core.numbers import percent, rounded

from ...plots.chart import Chart, Curve, Mark
from ...text import ALERT, FAINT, INTEGRATED, STRONG
from ..document import Block, Paragraph, Picture, Table, View
from .common import component_texts, probability

_COMPONENTS = {"tau": "τ, between groups", "sigma": "σ, within groups", "icc": "intraclass correlation"}


def components_table(fit: Pooling) -> Table:
    def row(name: str, component: Component) -> list[str]:
        plugin, median, lower, upper = component_texts(component)
        return [
            _COMPONENTS[name],
            plugin,
            median,
            f"{lower} to {upper}" if component.upper > component.lower else "–",
        ]

    header = ["component", "plug-in", "median", f"{percent(fit.settings.level)} interval"]
    return Table.of(header, [row(*pair) for pair in fit.components.items()])


def checks_view(checks: Checks) -> View:
    figures = [f"Q = {rounded(checks.q)} on {checks.q_df:,} df"]
    if checks.q_df:
        figures = [
            f"{figures[0]} (p {probability(checks.q_p_value)} by {checks.q_test})",
            f"I² = {percent(checks.i_squared, 0)}",
        ]
    blocks: list[Block] = [Paragraph("; ".join(figures) + ".", STRONG)]
    blocks.append(components_table(checks.fit))
    for finding in checks.findings:
        blocks.append(
            Paragraph(f"{'!' if finding.alarm else 'ok:'} {finding.text}", ALERT if finding.alarm else "")
        )
    blocks.append(Paragraph(basis_without_known_tau(checks.fit), FAINT))
    if checks.fit.groups.measure:
        return View("Checks", blocks, checks)
    if checks.quantiles is None:
        blocks.append(
            Paragraph("Serial correlation, outlying observations and normality need raw rows.", FAINT)
        )
    else:
        if checks.rows_checked == CHECKED_ROWS:
            blocks.append(Paragraph(f"The checks of single rows use the first {CHECKED_ROWS:,}.", FAINT))
        expected, observed = checks.quantiles
        ends = np.array([expected[0], expected[-1]]) * 1.05
        chart = Chart(
            "Residuals against normal quantiles",
            (ends[0], ends[1]),
            (min(ends[0], observed[0]), max(ends[1], observed[-1])),
            [Curve(ends, ends, FAINT, "normal", dotted=True)],
            [Mark(x, y, "●", INTEGRATED) for x, y in zip(expected, observed, strict=True)],
        )
        blocks.append(Picture(lambda: chart))
    return View("Checks", blocks, checks)
