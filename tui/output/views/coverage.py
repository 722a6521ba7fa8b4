"""A coverage simulation: each method's record at each τ, overall and by group."""

import math

from partialpool.core.analysis.basis import assumed
from partialpool.core.analysis.coverage import Coverage, Run
from partialpool.core.charts.coverage import DRAWN
from partialpool.core.numbers import as_typed, percent, rounded

from ...text import STRONG
from ..document import Block, Paragraph, Table, View, pictures_of

LABELS = {
    "raw": "no pooling",
    "complete": "complete pooling",
    "known": "known τ",
    "plugin_moment": "plug-in, moment",
    "plugin_reml": "plug-in, reml",
    "plugin_no_centre": "reml, μ as known",
    "integrated": "integrated",
}
_HEADINGS = (
    "coverage\n% (se)", "of the\ncentre", "mean\nwidth", "wider if\nintegrated", "cover due\nto width",
    "rms\nerror",
)  # fmt: skip


def _points(share: float, decimals: int = 1) -> str:
    return "" if math.isnan(share) else f"{100 * share:.{decimals}f}"


def coverage_basis(result: Coverage) -> str:
    sigma = ["normal rows, with σ estimated in each"] if result.sigma_estimated else []
    given = assumed(result.fit, tau2=False)
    if above := result.fit.tau_parent:
        given.append(f"their true τ {rounded(above.median if result.fit.proper else above.plugin)}")
    return "; ".join([*sigma, f"prior {result.prior}", *given, f"seed {result.seed}"])


def coverage_view(result: Coverage) -> View:
    account = result.fit.groups.brief_account
    blocks: list[Block] = [Paragraph(account)] if account else []
    counted = f"Coverage (%) of {percent(result.level)} intervals for θ over {result.datasets:,} datasets"
    blocks.append(Paragraph(result.caption(), STRONG))
    blocks.append(Paragraph(f"{counted}; {coverage_basis(result)}."))
    rows = [
        [LABELS[method], *(_points(run.methods[method].coverage) for run in result.runs)]
        for method in result.runs[0].methods
    ]
    rows += [
        [f"centre μ, {LABELS[method]}", *(_points(run.methods[method].centre) for run in result.runs)]
        for method in ("plugin_reml", "integrated")
        if result.fit.settings.mu is None
    ]
    rows += [
        [f"τ estimated as 0, {name}", *(_points(run.zero_share[name]) for run in result.runs)]
        for name in result.runs[0].zero_share
    ]
    blocks.append(Table.of(["true τ", *(as_typed(run.tau) for run in result.runs)], rows))
    for run in result.runs:
        blocks += run_blocks(result, run)
    blocks += pictures_of(result)
    return View("Coverage", blocks, result, [account] if account else [])


def run_blocks(result: Coverage, run: Run) -> list[Block]:
    rows = [
        [
            LABELS[name], f"{_points(m.coverage)} ({_points(m.se, 2)})", _points(m.centre),
            rounded(m.mean_width), rounded(m.width_ratio, beside=1), _points(m.predicted_coverage),
            rounded(m.rmse),
        ]
        for name, m in reversed(run.methods.items())
    ]  # fmt: skip
    shown = [method for method in DRAWN if method in run.methods]

    def by_group(j: int) -> list[str]:
        return [
            result.names[j],
            rounded(result.se[j]),
            *(_points(run.methods[name].by_group[j]) for name in shown),
        ]

    return [
        Table.of([f"at τ = {as_typed(run.tau)}", *_HEADINGS], rows),
        Table(
            ["group", "se", *(f"coverage %\n{LABELS[name]}" for name in shown)], len(result.names), by_group
        ),
    ]
