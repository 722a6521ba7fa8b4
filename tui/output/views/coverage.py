"""A coverage simulation: each method's record at each τ, overall and by group."""

from functools import partial
from typing import Any

import numpy as np

from partialpool.core.analysis.basis import assumed
from partialpool.core.analysis.coverage import Coverage, Run
from partialpool.core.numbers import as_typed, percent, rounded

from ...plots.chart import Chart, Curve, Mark
from ...text import INTEGRATED, PLUGIN, RAW, STRONG
from ..document import Block, Paragraph, Picture, Table, View

LABELS = {
    "raw": "raw (no pooling)",
    "complete": "complete pooling",
    "known": "known τ",
    "plugin_moment": "plug-in, moment",
    "plugin_reml": "plug-in, reml",
    "plugin_no_centre": "reml, no centre term",
    "integrated": "integrated",
}
_DRAWN = (
    ("plugin_moment", "m", RAW, "moment"),
    ("plugin_reml", "r", PLUGIN, "reml"),
    ("integrated", "●", INTEGRATED, "integrated"),
)


def _points(share: float, decimals: int = 1) -> str:
    return f"{100 * share:.{decimals}f}"


def coverage_basis(result: Coverage) -> str:
    sigma = ["σ estimated in each"] if result.sigma_estimated else []
    given = assumed(result.fit, tau2=False)
    return "; ".join([*sigma, f"prior {result.prior}", *given, f"seed {result.seed}"])


def coverage_view(result: Coverage) -> View:
    account = result.fit.groups.account
    blocks: list[Block] = [Paragraph(account)] if account else []
    counted = f"Coverage (%) of {percent(result.level)} intervals for θ over {result.datasets:,} datasets"
    blocks.append(Paragraph(f"{counted}; {coverage_basis(result)}."))
    rows = [
        [LABELS[method], *(_points(run.methods[method].coverage) for run in result.runs)]
        for method in result.runs[0].methods
    ]
    rows += [
        [f"τ estimated as 0, {name}", *(_points(run.zero_share[name]) for run in result.runs)]
        for name in result.runs[0].zero_share
    ]
    blocks.append(Table.of(["τ", *(as_typed(run.tau) for run in result.runs)], rows))
    for run in result.runs:
        blocks += run_blocks(result, run)
    blocks.append(Picture(partial(against_tau, result)))
    return View("Coverage", blocks, result, [account] if account else [])


def run_blocks(result: Coverage, run: Run) -> list[Block]:
    header = [f"at τ = {as_typed(run.tau)}", "cover", "se", "naive", "width", "ratio", "by width", "rmse"]
    rows = [
        [
            LABELS[name], _points(m.coverage), _points(m.se, 2), _points(m.naive_se, 2),
            rounded(m.mean_width), rounded(m.width_ratio, beside=1), _points(m.predicted_coverage),
            rounded(m.rmse),
        ]
        for name, m in run.methods.items()
    ]  # fmt: skip
    shown = [method for method, *_ in _DRAWN if method in run.methods]

    def by_group(j: int) -> list[str]:
        return [
            result.names[j],
            rounded(result.se[j]),
            *(_points(run.methods[name].by_group[j]) for name in shown),
        ]

    return [
        Table.of(header, rows),
        Table(["group", "se", *(LABELS[name] for name in shown)], len(result.names), by_group),
    ]


def _chart(
    title: str, result: Coverage, series: dict[str, Any], labels: list[str], marks: list[Mark]
) -> Chart:
    x, curves = np.arange(len(labels), dtype=float), []
    marks = [Mark(None, 100 * result.level, "┈", "", percent(result.level)), *marks]
    for method, glyph, style, label in (drawn for drawn in _DRAWN if drawn[0] in series):
        y = 100 * np.asarray(series[method])
        curves.append(Curve(x, y, style, dotted=method != "integrated"))
        marks += [Mark(at, height, glyph, style, label) for at, height in zip(x, y, strict=True)]
    lowest = min(100 * result.level - 5, *(curve.y.min() - 1 for curve in curves))
    return Chart(
        title, (-0.3, x[-1] + 0.3), (lowest, 100), curves, marks, x_ticks=list(zip(x, labels, strict=True))
    )


def against_tau(result: Coverage, chosen: Run | None = None) -> Chart:
    runs = sorted(result.runs, key=lambda run: run.tau)
    series = {method: [run.methods[method].coverage for run in runs] for method in runs[0].methods}
    marks = [Mark(runs.index(chosen), None, "│", STRONG)] if chosen else []
    return _chart("Coverage against τ", result, series, [f"{run.tau:g}" for run in runs], marks)


def against_group(result: Coverage, run: Run) -> Chart:
    order = np.argsort(-result.se, kind="stable")[:: 1 + len(result.names) // 40]
    series = {method: run.methods[method].by_group[order] for method in run.methods}
    return _chart(
        f"By group's se, τ = {run.tau:g}", result, series, [rounded(se, 2) for se in result.se[order]], []
    )
