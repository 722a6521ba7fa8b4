"""The model checks."""

import math
from typing import Any

import numpy as np

from partialpool.core.analysis.checks import Checks
from partialpool.core.data.tally import CHECKED_ROWS
from partialpool.core.numbers import percent, rounded

from ...plots.chart import Chart, Curve, Mark
from ...text import ALERT, FAINT, INTEGRATED, STRONG
from ..document import Block, Columns, Paragraph, Picture, View
from .common import probability


def checks_view(checks: Checks) -> View:
    figures = [f"Q = {rounded(checks.q)} on {checks.q_df:,} df"]
    if checks.q_df:
        figures = [
            f"{figures[0]} (p {probability(checks.q_p_value)} by {checks.q_test})",
            f"I² = {percent(checks.i_squared, 0)}",
        ]
    if not math.isnan(checks.icc):
        figures.append(f"intraclass correlation {rounded(checks.icc, beside=0.1)}")
    blocks: list[Block] = [Paragraph("; ".join(figures) + ".", STRONG)]
    for finding in checks.findings:
        blocks.append(
            Paragraph(f"{'!' if finding.alarm else 'ok:'} {finding.text}", ALERT if finding.alarm else "")
        )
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
        blocks.append(Picture(chart.draw))
    record: dict[str, Any] = {name: value for name, value in vars(checks).items() if name != "quantiles"}
    record["findings"] = [finding._asdict() | {"alarm": finding.alarm} for finding in checks.findings]
    findings = Columns(
        {key: [found[key] for found in record["findings"]] for key in ("code", "p_value", "alarm", "text")}
    )
    return View("Checks", blocks, lambda: record, lambda: findings)
