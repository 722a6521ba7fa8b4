"""A plan's curves: precision against what is sought, and groups against size."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..charts.chart import Band, Chart, Curve, Ink, Points, Rule
from ..numerics.arrays import Array
from .correlation import Correlation
from .search import Design, Scope
from .target import Target
from .variance_curve import VarianceCurve, pooled_variance

_SIZE = "group size"
_MOST_MARKED = 200


class Sketch(NamedTuple):
    """What the charts need of a plan."""

    tau2: float
    sigma2: float
    target: Target
    dependence: Correlation
    scope: Scope
    design: Design
    floor: float | None
    assured: Design | None = None
    present: Sequence[float] = ()
    # From sizes and numbers of groups, the precision at two quantiles of a pilot's posterior.
    doubt: Callable[[Array, Array | None], tuple[Array, Array]] | None = None

    def worth(self, n: Array) -> Array:
        return np.asarray(self.dependence.worth(n, self.tau2, self.sigma2))

    @property
    def each_arm(self) -> str:
        return " in each arm" if self.target.arms > 1 else ""


def _up_to(last: float) -> Array:
    return np.sort(np.concatenate([np.linspace(1, last, 25), np.geomspace(1, last, 16)]))


def _marked(sizes: Sequence[float], last: float) -> Array:
    return np.array([size for size in sizes if 1 <= size <= last][:: 1 + len(sizes) // _MOST_MARKED], float)


def standing_chart(curve: VarianceCurve, sizes: Sequence[float]) -> Chart:
    """With no target: only where the groups stand."""
    last = 1.3 * max(*sizes, 8)
    n, present = _up_to(last), _marked(sizes, last)
    pooled, unpooled = curve.along(n)
    return Chart(
        title="Variance",
        x_label=_SIZE,
        y_label="conditional variance",
        x_range=(0, last),
        # Groups far past the curve's steep start would otherwise lie flat along the axis.
        y_range=(
            0,
            1.02 * min(pooled[0], 3 * curve.along(np.array([max(1, min(sizes))]))[0][0]) or unpooled[0],
        ),
        curves=[Curve(n, unpooled, Ink.RAW, "σ²/n", dotted=True), Curve(n, pooled, Ink.PLUGIN, "pooled")],
        points=[Points(present, curve.along(present)[0], "●")],
    )


def precision_chart(plan: Sketch) -> Chart:
    target, by_groups = plan.target, plan.scope.sought == "groups" and plan.target.depends_on_groups
    needed, assured = plan.design[by_groups], plan.assured[by_groups] if plan.assured else None
    if plan.scope.sought == "both":
        # The assured design has other groups, so it lies on another curve.
        assured = None
    sizes = () if plan.scope.counts_groups else plan.present
    far = needed and assured and assured > 5 * needed
    last = 1.3 * max([needed or 0, 0 if far else assured or 0, *sizes, 8 if needed or sizes else 60])
    x = _up_to(last if by_groups else min(last, plan.dependence.largest_size))

    def design_at(x: Array) -> tuple[Array, Array | None]:
        groups = plan.design.groups or (plan.scope.most_groups if plan.scope.counts_groups else None)
        if by_groups:
            return np.full(x.size, plan.design.n), x
        return x, None if groups is None else 0 * x + groups

    def precision(x: Array) -> Array:
        n, groups = design_at(x)
        return np.asarray(target.measure(plan.tau2, plan.sigma2, plan.worth(n), groups))

    goal, y, present = float(target.value), precision(x), _marked(sizes, x[-1])
    curves = [Curve(x, y, Ink.PLUGIN, "" if plan.scope.counts_groups else "known τ")]
    if target.quantity == "group" and target.kind != "reliability" and not plan.scope.counts_groups:
        curves.insert(
            0, Curve(x, target.in_own_unit(plan.sigma2 / plan.worth(x)), Ink.RAW, "unpooled", dotted=True)
        )
    band = Band(x, *plan.doubt(*design_at(x)), Ink.INTEGRATED, "τ unsure") if plan.doubt else None
    highest = max(y[0], band.high[0] if band else 0, 1.3 * goal)
    top = max([min(highest, 3 * max(goal, plan.floor or 0, y[-1])), *precision(present)])
    rules = [Rule(goal, "┈", Ink.PLAIN, "target")]
    if plan.floor and not (needed and (assured or not plan.assured)):
        rules.append(Rule(plan.floor, "─", Ink.ALERT, "limit"))
    if assured and assured <= x[-1]:
        rules.append(Rule(assured, "┊", Ink.INTEGRATED, "assured"))
    points = [Points(present, precision(present), "●", Ink.PLAIN, "now")] if present.size else []
    if needed:
        points.append(Points([needed], precision(np.array([needed], float)), "◆", Ink.PLUGIN, f"{needed:,}"))
    name = "Standard deviation" if target.kind == "sd" else target.measured.capitalize()
    return Chart(
        title=name
        + (f", {plan.design.groups:,} groups" if plan.scope.sought == "both" and plan.design.groups else ""),
        x_label=f"groups{plan.each_arm}" if by_groups else _SIZE,
        y_label=target.measured,
        x_range=(0, x[-1]),
        y_range=(0, 1 if target.kind == "reliability" else 1.02 * top),
        curves=curves,
        points=points,
        rules=rules,
        band=band,
    )


def trade_off_chart(plan: Sketch) -> Chart:
    """The fewest groups that meet the target, at each size."""
    designs = [design for design in (plan.design, plan.assured) if design and design.n and design.groups]
    largest = max((design.n or 0 for design in designs), default=plan.design.n or 20)
    n = np.linspace(1, min(max(2.5 * largest, 8), plan.dependence.largest_size), 160)
    se2, limit = plan.sigma2 / plan.worth(n), float(plan.target.variance)
    # The variance is a part that more groups leave alone, and a part over J.
    lasting = pooled_variance(plan.tau2, se2, np.inf, plan.target.quantity)
    shared = pooled_variance(plan.tau2, se2, 1, plan.target.quantity) - lasting
    groups = np.maximum(
        1, np.divide(shared, limit - lasting, out=np.full(n.size, np.inf), where=lasting < limit)
    )
    usual = max((design.groups or 0 for design in designs), default=groups[-1] if groups[-1] < np.inf else 8)
    first = "cheapest" if plan.scope.sought == "both" else "planned"
    keys = [
        ("◆", Ink.PLUGIN, first if plan.scope.money is None else "best"),
        ("●", Ink.INTEGRATED, "assured"),
    ]
    return Chart(
        title=f"Groups needed{plan.each_arm}",
        x_label=_SIZE,
        y_label=f"groups needed{plan.each_arm}",
        x_range=(0, n[-1]),
        y_range=(0, max(4, 2 * usual)),
        curves=[Curve(n, groups, Ink.PLUGIN)],
        points=[
            Points([design.n], [design.groups], *key)
            for design, key in zip((plan.design, plan.assured), keys, strict=True)
            if design and design.n and design.groups
        ][::-1],
    )
