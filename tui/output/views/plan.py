"""A plan: the size needed, the variance curve, and the sharing of a budget."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from partialpool.core.numbers import percent, rounded
from partialpool.core.planning.sizes import Plan

from ...plots.chart import Band, Chart, Curve, Mark
from ...text import ALERT, FAINT, INTEGRATED, PLUGIN, RAW, STRONG
from ..document import Block, Columns, Paragraph, Picture, Table, View
from .common import probability

if TYPE_CHECKING:
    from partialpool.core.planning.budget import Allocation
    from partialpool.core.planning.pilot import PilotPlan

_FIGURES = (
    "n",
    "n_exact",
    "variance",
    "variance_before",
    "floor",
    "have",
    "meets",
    "more",
    "gain",
    "groups",
    "groups_needed",
)


def plan_view(
    plan: Plan | None,
    pilot: "PilotPlan | None" = None,
    allocation: "Allocation | None" = None,
    sizes: Sequence[float] = (),
    reading: str = "",
) -> View:
    blocks: list[Block] = [Paragraph(reading)] if reading else []
    figures: dict[str, Any] = {}
    if plan:
        blocks += _sentences(plan, pilot)
        figures = {name: getattr(plan, name) for name in _FIGURES}
        figures |= {"target": plan.target.kind, "goal": float(plan.target.value), "level": plan.target.level}
        figures |= {"tau2": float(plan.tau2), "sigma2": float(plan.sigma2)}
    if pilot:
        figures |= {"assurance": pilot.assurance, "n_assured": pilot.n}
        figures["plugin_assurance"] = None if pilot.plugin.n is None else pilot.probability(pilot.plugin.n)
    record = figures | ({"reading": reading} if reading else {})
    columns = Columns({name: [value] for name, value in figures.items()})
    if allocation:
        blocks += _budget_blocks(allocation)
        columns = Columns(
            name=allocation.names,
            **{k: getattr(allocation, k) for k in ("n", "extra", "variance_before", "variance")},
        )
        record["budget"] = {"objective": allocation.objective, "tau2": allocation.tau2, "groups": columns}
    if plan:
        blocks.append(Picture(lambda width, height: variance_chart(plan, pilot, sizes).draw(width, height)))
    return View("Plan", blocks, lambda: record, lambda: columns)


def _sentences(plan: Plan, pilot: "PilotPlan | None") -> list[Paragraph]:
    kind, n = plan.target.kind, plan.n
    aim = f"{kind} {'≥' if kind == 'reliability' else '≤'} {float(plan.target.value):.6g}"
    aim += f" (centre from {plan.groups:,} groups)" if plan.groups else ""
    goal = aim
    aim += f" at the plug-in τ² = {rounded(plan.tau2)}" if pilot else ""

    def value(size: int) -> str:
        return rounded(plan.value_at(size), 4)

    if n is None:
        cause = (
            f"correlation sets a floor of {rounded(plan.floor, 4)} on the variance"
            if plan.tau2 and plan.floor
            else "τ² is 0"
        )
        said = [Paragraph(f"No n gives {aim}: {cause}.", ALERT)]
    else:
        below = f", and {value(n - 1)} at {n - 1:,}" if n else ", before any data"
        said = [Paragraph(f"n = {n:,} gives {aim}: {value(n)} there{below}.", STRONG)]
    if pilot and not plan.tau2:
        enough = "no n" if n is None else f"n = {n}"
        said = [Paragraph(f"The plug-in estimates τ as 0, and so says that {enough} is enough.", FAINT)]
    if pilot:
        chance = "" if n is None else f"; n = {n:,} does with probability {probability(pilot.probability(n))}"
        size = "No n" if pilot.n is None else f"n = {pilot.n:,}"
        said.append(
            Paragraph(
                f"{size} gives {goal} with {percent(pilot.assurance)} assurance over τ{chance}.", STRONG
            )
        )
    if plan.have is not None:
        outcome = (
            "meets the target"
            if plan.meets
            else "falls short" + (f" by {plan.more:,} observations" if plan.more else "")
        )
        said.append(Paragraph(f"The present n = {plan.have:,} gives {value(plan.have)}, and {outcome}."))
        if plan.have and kind != "reliability":
            count = "No number of" if plan.groups_needed is None else f"{plan.groups_needed:,}"
            said.append(
                Paragraph(
                    f"{count} groups of {plan.have:,} would meet it with the centre estimated from them."
                )
            )
    if plan.gain:
        at = n if plan.have is None else plan.have
        said.append(
            Paragraph(f"One more observation at n = {at:,} lowers the variance by {rounded(plan.gain)}.")
        )
    return said


def _budget_blocks(allocation: "Allocation") -> list[Block]:
    summarise = np.mean if allocation.objective == "mean" else np.max
    before, after = (
        rounded(float(summarise(v)), 4) for v in (allocation.variance_before, allocation.variance)
    )

    def row(j: int) -> list[str]:
        variances = rounded(allocation.variance_before[j], 4), rounded(allocation.variance[j], 4)
        return [allocation.names[j], f"{allocation.n[j]:.10g}", f"+{allocation.extra[j]}", *variances]

    return [
        Paragraph(
            f"Shared like this, {allocation.extra.sum():,} more observations take the {allocation.objective} "
            f"variance from {before} to {after}, at τ² = {rounded(allocation.tau2)}."
        ),
        Table(["group", "n", "add", "variance now", "after"], len(allocation.names), row),
    ]


def variance_chart(
    plan: Plan, pilot: "PilotPlan | None" = None, sizes: Sequence[float] = (), *, bare: bool = False
) -> Chart:
    """`bare` leaves out the target, for a small chart that only shows where the groups stand."""
    needed, assured = (None, None) if bare else (plan.n, pilot.n if pilot else None)
    landmarks = [needed, None if needed and assured and assured > 5 * needed else assured, plan.have]
    last = 1.3 * max([*filter(None, landmarks), *sizes, 8 if needed or sizes else 60])
    last = min(last, plan.dependence.largest_size)
    n = np.unique(np.concatenate([np.linspace(1, last, 25), np.geomspace(1, last, 16)]))
    pooled, unpooled = plan.curve(n)
    band = Band(n, *pilot.band(n), INTEGRATED, "uncertain τ") if pilot else None
    highest = max(pooled[0], 0 if band is None else band.high[0], 0 if bare else 1.3 * plan.target_variance)
    top = highest if bare else min(highest, 4 * max(plan.target_variance, plan.floor) or highest)
    marks = []
    if not bare:
        marks.append(Mark(None, plan.target_variance, "┈", "", "target"))
        marks += [Mark(None, plan.floor, "─", ALERT, "floor")] if plan.floor else []
        marks += (
            [Mark(assured, None, "┊", INTEGRATED, f"assured {assured:,}")]
            if assured and assured <= last
            else []
        )
        marks += [Mark(needed, None, "│", PLUGIN, f"n = {needed:,}")] if needed else []
    present = np.array([size for size in {*sizes, plan.have or 0} if 1 <= size <= last][:200], dtype=float)
    marks += [
        Mark(x, y, "●", STRONG, "" if bare else "present")
        for x, y in zip(present, plan.curve(present)[0], strict=True)
    ]
    top = max([top, *(mark.y or 0 for mark in marks)]) * 1.02 or float(unpooled[0])
    curves = [
        Curve(n, unpooled, FAINT if bare else RAW, "σ²/n", dotted=True),
        Curve(n, pooled, PLUGIN, "" if bare else "V(n)"),
    ]
    return Chart("V(n)" if bare else "Variance by n", (0, last), (0, top), curves, marks, band)
