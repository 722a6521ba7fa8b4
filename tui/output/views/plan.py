"""A plan: the size needed, the variance curve, and the sharing of a budget."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from partialpool.core.numbers import percent, rounded
from partialpool.core.numerics.arrays import Array
from partialpool.core.numerics.normal import z_value
from partialpool.core.planning.sizes import Plan
from partialpool.core.planning.variance_curve import VarianceCurve, pooled_variance
from partialpool.core.scenario.questions.plan import PlanAnswer

from ...plots.chart import Band, Chart, Curve, Mark
from ...text import ALERT, FAINT, INTEGRATED, PLUGIN, RAW, STRONG
from ..document import Block, Paragraph, Picture, Table, View
from .common import probability

if TYPE_CHECKING:
    from partialpool.core.planning.budget import Allocation
    from partialpool.core.planning.pilot import PilotPlan

_SYMBOLS = {"tau2": "τ²", "sigma2": "σ²"}


def plan_view(answer: PlanAnswer) -> View:
    plan, pilot = answer.plan, answer.pilot
    account = answer.fit.groups.account if answer.fit else ""
    blocks: list[Block] = [Paragraph(account)] if account else []
    if plan:
        blocks += _pilot_sentences(pilot) if pilot else _known_sentences(plan)
        if sentence := _rate_sentence(answer, plan):
            blocks.append(Paragraph(sentence))
    if answer.allocation:
        blocks += _budget_blocks(answer.allocation)
    blocks.append(Paragraph(plan_basis(answer), FAINT))
    if plan:
        blocks.append(Picture(partial(plan_chart, plan, pilot, answer.sizes)))
    return View("Plan", blocks, answer, [account] if account else [])


def _rate_sentence(answer: PlanAnswer, plan: Plan) -> str:
    """What a precision on the fitted scale comes to."""
    n = answer.pilot.n if answer.pilot else plan.n
    if answer.rate is None or answer.scale is None or not n or not plan.tau2:
        return ""
    sigma2 = float(plan.sigma2 / plan.dependence.effective_size(n))
    half = z_value(plan.target.level) * float(pooled_variance(float(plan.tau2), sigma2, plan.groups)) ** 0.5
    centre = answer.scale.fitted(answer.rate, "rate")
    low, high = (rounded(answer.scale.reported(centre + side * half)) for side in (-1, 1))
    size = f"n = {n:,}" if answer.binomial else f"an exposure of {n:,}"
    about = f"a {percent(plan.target.level)} interval about a rate of {rounded(answer.rate)}"
    return f"At {size}, {about} is roughly {low} to {high}."


def plan_basis(answer: PlanAnswer) -> str:
    fit, plan = answer.fit, answer.plan
    said = ["For true values θ" if plan and plan.groups else "For effects b"]
    if answer.scale:
        said[0] += f" on the {answer.scale.title} scale"
    typed = {name: value for name, value in answer.given.items() if name == "tau2" or answer.rate is None}
    said += [f"{_SYMBOLS[name]} = {float(value):.12g} as given" for name, value in typed.items()]
    if answer.rate is not None:
        said.append(f"σ² from a rate of {answer.rate:.4g}")
    said += [f"{name} {value:g}" for name, value in answer.dependence.record().items()]
    if fit:
        from partialpool.core.analysis.basis import assumed

        if "tau2" not in answer.given:
            said.append(f"estimator {fit.settings.estimator}; prior {fit.settings.prior}")
        if "sigma2" not in answer.given and answer.rate is None:
            differ = fit.spread_model == "unequal" and answer.pilot
            said.append("σ² from the groups" + (", each with its own" if differ else ""))
        said += [fact for fact in assumed(fit, tau2=False) if not fact.startswith(("σ²", "τ,"))]
    return "; ".join(said) + "."


def _aim(plan: Plan) -> str:
    kind = plan.target.kind
    aim = f"{kind} {'≥' if kind == 'reliability' else '≤'} {float(plan.target.value):.6g}"
    return aim + (f" (centre from {plan.groups:,} groups)" if plan.groups else "")


def _size_sentence(plan: Plan, at: str = "") -> Paragraph:
    if (n := plan.n) is None:
        cause = _floor(plan, plan.target_floor) if plan.tau2 and plan.floor else "τ² is 0"
        return Paragraph(f"No n gives {_aim(plan)}{at}: {cause}.", ALERT)
    below = f", and {rounded(plan.value_at(n - 1), 4)} at {n - 1:,}" if n else ", before any data"
    return Paragraph(
        f"n = {n:,} gives {_aim(plan)}{at}: {rounded(plan.value_at(n), 4)} there{below}.", STRONG
    )


def _floor(plan: Plan, floor: float | None) -> str:
    limit = "ceiling" if plan.target.kind == "reliability" else "floor"
    return f"correlation sets a {limit} of {rounded(floor, 4)} on the {plan.target.kind}"


def _known_sentences(plan: Plan) -> list[Paragraph]:
    said = [_size_sentence(plan)]
    if plan.half_width and plan.target.kind != "half-width":
        said.append(
            Paragraph(f"The {percent(plan.target.level)} interval is then ±{rounded(plan.half_width)}.")
        )
    if plan.have is not None:
        value = rounded(plan.value_at(plan.have), 4)
        said.append(Paragraph(f"The present n = {plan.have:,} gives {value}, and {_verdict(plan)}."))
    return said + _further(plan, plan, "")


def _pilot_sentences(pilot: "PilotPlan") -> list[Paragraph]:
    plan, assurance = pilot.plugin, percent(pilot.assurance)
    if plan.tau2:
        said = [_size_sentence(plan, f" at the plug-in τ² = {rounded(plan.tau2)}")]
    else:
        said = [Paragraph("The plug-in estimates τ as 0, which is no basis for a plan.", FAINT)]
    size = "No n" if pilot.n is None else f"n = {pilot.n:,}"
    rest = ""
    if pilot.n is None and pilot.target_floor is not None:
        rest = f": {_floor(plan, pilot.target_floor)}"
    elif plan.tau2 and plan.n is not None:
        rest = f"; n = {plan.n:,} does with probability {probability(pilot.probability(plan.n))}"
    said.append(Paragraph(f"{size} gives {_aim(plan)} with {assurance} assurance over τ{rest}.", STRONG))
    if plan.have is not None:
        chance = probability(pilot.probability(plan.have))
        said.append(
            Paragraph(
                f"The present n = {plan.have:,} does with probability {chance}, so it {_verdict(pilot)}."
            )
        )
    return said + _further(plan, pilot, " on average")


def _verdict(judge: "Plan | PilotPlan") -> str:
    if judge.meets:
        return "meets the target"
    return "falls short" + (f" by {judge.more:,} observations" if judge.more else "")


def _further(plan: Plan, judge: "Plan | PilotPlan", averaged: str) -> list[Paragraph]:
    """What more groups, or one more observation, would do."""
    said, kind = [], plan.target.kind
    if plan.have and kind != "reliability":
        count = "No number of" if judge.groups_needed is None else f"{judge.groups_needed:,}"
        said.append(f"{count} groups of {plan.have:,} would meet it with the centre estimated from them.")
    if gain := judge.target_gain:
        change = f"{'raises' if kind == 'reliability' else 'lowers'} the {kind} by {rounded(gain)}"
        said.append(f"One more observation at n = {judge.gain_at:,} {change}{averaged}.")
    return list(map(Paragraph, said))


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


def _sizes_up_to(last: float) -> Array:
    return np.unique(np.concatenate([np.linspace(1, last, 25), np.geomspace(1, last, 16)]))


def _present(curve: VarianceCurve, sizes: Iterable[float], last: float, label: str = "") -> list[Mark]:
    n = np.array([size for size in set(sizes) if 1 <= size <= last][:200], dtype=float)
    return [Mark(x, y, "●", STRONG, label) for x, y in zip(n, curve.along(n)[0], strict=True)]


def standing_chart(curve: VarianceCurve, sizes: Sequence[float]) -> Chart:
    """A small chart with no target, which only shows where the groups stand."""
    last = 1.3 * max(*sizes, 8)
    n = _sizes_up_to(last)
    pooled, unpooled = curve.along(n)
    curves = [Curve(n, unpooled, FAINT, "σ²/n", dotted=True), Curve(n, pooled, PLUGIN)]
    return Chart(
        "V(n)", (0, last), (0, 1.02 * pooled[0] or unpooled[0]), curves, _present(curve, sizes, last)
    )


def plan_chart(plan: Plan, pilot: "PilotPlan | None", sizes: Sequence[float]) -> Chart:
    needed, assured = plan.n, pilot.n if pilot else None
    landmarks = [needed, None if needed and assured and assured > 5 * needed else assured, plan.have]
    last = 1.3 * max([*filter(None, landmarks), *sizes, 8 if needed or sizes else 60])
    last = min(last, plan.dependence.largest_size)
    n = _sizes_up_to(last)
    pooled, unpooled = plan.curve.along(n)
    band = Band(n, *pilot.band(n), INTEGRATED, "uncertain τ") if pilot else None
    floor = (pilot or plan).floor
    highest = max(pooled[0], 0 if band is None else band.high[0], 1.3 * plan.target_variance)
    top = min(highest, 4 * max(plan.target_variance, floor) or highest)
    marks = [Mark(None, plan.target_variance, "┈", "", "target")]
    if floor:
        marks.append(Mark(None, floor, "─", ALERT, "floor"))
    if assured and assured <= last:
        marks.append(Mark(assured, None, "┊", INTEGRATED, f"assured {assured:,}"))
    if needed:
        marks.append(Mark(needed, None, "│", PLUGIN, f"n = {needed:,}"))
    marks += _present(plan.curve, [*sizes, plan.have or 0], last, "present")
    top = max([top, *(mark.y or 0 for mark in marks)]) * 1.02 or float(unpooled[0])
    curves = [Curve(n, unpooled, RAW, "σ²/n", dotted=True), Curve(n, pooled, PLUGIN, "V(n)")]
    return Chart("Variance by n", (0, last), (0, top), curves, marks, band)
