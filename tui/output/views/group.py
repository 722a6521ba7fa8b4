"""The conditional calculation, with its working shown."""

import math

import numpy as np

from partialpool.core.analysis.basis import basis_of_intervals
from partialpool.core.model.interface import METHOD_LABELS
from partialpool.core.numbers import percent, rounded
from partialpool.core.numerics.interval import Interval
from partialpool.core.planning.conditional import Conditional
from partialpool.core.scenario.questions.group import GroupAnswer

from ...text import FAINT, STRONG, Line
from ..document import Block, Paragraph, Table, View, pictures_of
from .common import bounds, side_by_side


def _interval(result: Conditional, j: int) -> Interval[float]:
    return Interval(result.effect, result.sd, result.lower, result.upper).at(j)


def group_view(answer: GroupAnswer) -> View:
    result = answer.conditional
    account = answer.groups.brief_account if answer.groups else ""

    def row(j: int) -> list[str]:
        interval = _interval(result, j)
        shares = (rounded(share[j], beside=0.1) for share in (result.shrinkage, result.reliability))
        spreads = (
            rounded(value[j])
            for value in (result.variance, result.sd, result.raw_variance, result.new_response_variance)
        )
        effect = (
            [rounded(interval.estimate, beside=interval.sd), bounds(interval)]
            if has_data
            else [rounded(result.half_width[j])]
        )
        return [str(result.n[j]), *shares, *spreads, *effect]

    has_data = not np.isnan(result.residual).all()
    header = ["n", "shrinkage", "reliability", "variance", "sd", "σ²/n" if result.plain else "se²", "V + σ²"]
    header += ["effect", percent(result.level)] if has_data else [f"{percent(result.level)} ±"]
    blocks: list[Block] = [Paragraph(account)] if account else []
    blocks.append(Table(header, result.n.size, row))
    if result.n.size == 1:
        blocks += [Paragraph("".join(text for text, _ in line)) for line in working(result)]
    blocks += [
        Paragraph(sentence) for sentence in (*true_value(answer), *answer.remarks, basis(answer)) if sentence
    ]
    blocks += pictures_of(answer)
    return View("Conditional moments", blocks, answer, [*filter(None, [account]), *answer.remarks])


def true_value(answer: GroupAnswer) -> list[str]:
    """θ as Pool gives it, with the uncertainty that the arithmetic leaves out."""
    if (fit := answer.fit) is None:
        return []

    intervals = {method: interval.at(answer.index) for method, interval in fit.intervals.items()}
    each = (
        f"{METHOD_LABELS[method]} {text[0]}"
        for method, text in zip(intervals, side_by_side(intervals), strict=True)
    )
    return [f"θ of {fit.names[answer.index]}: {'; '.join(each)}."]


def basis(answer: GroupAnswer) -> str:
    result, rho = answer.conditional, answer.dependence.record()
    taken = [f"τ² = {result.tau2:.6g}"]
    taken += [f"σ² = {result.sigma2[0]:.6g}"] if np.ptp(result.sigma2) == 0 and result.plain else []
    taken += [f"{name} {value:g}" for name, value in rho.items()]
    said = f"Effects b, taking as known {', '.join(taken)} and the fixed part."
    if answer.fit is None:
        return said

    return f"{said} The pooled ones are {basis_of_intervals(answer.fit)}"


def working(result: Conditional) -> list[Line]:
    """The first group's formulas, with its numbers in them."""
    tau2, se2, shrinkage, reliability, variance, new = (
        rounded(np.ravel(value)[0], 4)
        for value in (
            result.tau2,
            result.raw_variance,
            result.shrinkage,
            result.reliability,
            result.variance,
            result.new_response_variance,
        )
    )
    steps = [
        ("data alone", "se² = σ²/n" if result.plain else "se² = 1/(1'inv(S)1)", se2),
        ("shrinkage", f"B = se²/(se² + τ²) = {se2}/({se2} + {tau2})", shrinkage),
        ("reliability", "1 − B", reliability),
        (
            "variance",
            f"V = 1/(1/τ² + 1/se²) = 1/(1/{tau2} + 1/{se2})",
            f"{variance}, sd {rounded(result.sd[0], 4)}",
        ),
        ("new response", "V + σ²" if result.plain else "with an independent residual, V + σ²", new),
    ]
    if not math.isnan(result.residual[0]):
        effect = f"b = (1 − B)(ȳ − fixed part) = {reliability} × {rounded(result.residual[0], 4)}"
        steps.append(("effect", effect, rounded(result.effect[0], 4)))
        steps.append(
            (
                f"{percent(result.level)} for b",
                "were τ and the fixed part known, b ± z·sd",
                bounds(_interval(result, 0)),
            )
        )
    return [
        [(f"{name:<12} ", FAINT), (f"{formula} = ", ""), (value, STRONG)] for name, formula, value in steps
    ]
