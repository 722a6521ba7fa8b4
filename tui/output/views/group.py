"""The conditional calculation, with its working shown."""

import math

import numpy as np

from partialpool.core.numbers import percent, rounded
from partialpool.core.numerics.interval import Interval
from partialpool.core.numerics.normal import density
from partialpool.core.planning.conditional import Conditional

from ...plots.chart import Chart, Curve
from ...text import FAINT, INTEGRATED, RAW, STRONG, Line
from ..document import Block, Columns, Paragraph, Picture, Table, View
from .common import bounds


def _interval(result: Conditional, j: int) -> Interval[float]:
    return Interval(result.effect, result.sd, result.lower, result.upper).at(j)


def group_view(result: Conditional) -> View:
    def row(j: int) -> list[str]:
        interval = _interval(result, j)
        shares = (rounded(share[j], beside=0.1) for share in (result.shrinkage, result.reliability))
        spreads = (
            rounded(value[j])
            for value in (result.variance, result.sd, result.raw_variance, result.new_response_variance)
        )
        effect = [rounded(interval.estimate, beside=interval.sd), bounds(interval)] if has_data else []
        return [str(result.n[j]), *shares, *spreads, *effect]

    has_data = not np.isnan(result.residual).all()
    header = ["n", "shrink", "reliab.", "variance", "sd", "σ²/n" if result.plain else "se²", "new y var."]
    blocks: list[Block] = [Table(header + ["effect", percent(result.level)] * has_data, result.n.size, row)]
    if result.n.size == 1:
        blocks += [Paragraph("".join(text for text, _ in line)) for line in working(result)]
    blocks.append(Picture(lambda width, height: densities(result).draw(width, height)))
    columns = Columns(
        {name: value for name, value in vars(result).items() if name not in ("tau2", "level", "plain")}
    )
    return View(
        "Conditional moments",
        blocks,
        lambda: {"level": result.level, "tau2": result.tau2, "groups": columns},
        lambda: columns,
    )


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
        effect = f"b = (1 − B) × mean residual = {reliability} × {rounded(result.residual[0], 4)}"
        steps.append(("effect", effect, rounded(result.effect[0], 4)))
        steps.append((f"{percent(result.level)} interval", "b ± z·sd", bounds(_interval(result, 0))))
    return [
        [(f"{name:<12} ", FAINT), (f"{formula} = ", ""), (value, STRONG)] for name, formula, value in steps
    ]


def densities(result: Conditional) -> Chart:
    """The first group's prior, data and posterior. Without data, the last two are drawn at zero."""
    residual, effect = np.nan_to_num([result.residual[0], result.effect[0]])
    normals = [
        (0.0, math.sqrt(result.tau2), "", "prior"),
        (residual, math.sqrt(result.raw_variance[0]), RAW, "data"),
        (effect, result.sd[0], INTEGRATED, "posterior"),
    ]
    curves = []
    for mean, sd, style, label in normals:
        if 0 < sd < math.inf:
            x = mean + sd * np.linspace(-3.2, 3.2, 41)
            curves.append(Curve(x, density(x, mean, sd), style, label, dotted=label == "prior"))
    x_range = min((c.x[0] for c in curves), default=-1), max((c.x[-1] for c in curves), default=1)
    return Chart(
        "The effect b", x_range, (0, max((c.y.max() for c in curves), default=1)), curves, y_labels=False
    )
