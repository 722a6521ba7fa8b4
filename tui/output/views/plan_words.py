"""A plan's answers in words."""

from collections.abc import Collection
from typing import NamedTuple

from partialpool.core.analysis.basis import assumed
from partialpool.core.data.forms import CORRELATIONS
from partialpool.core.numbers import percent, rounded
from partialpool.core.numerics.normal import z_value
from partialpool.core.planning.assurance import MOST_SIMULATED_GROUPS, STUDIES
from partialpool.core.planning.pilot import PilotPlan
from partialpool.core.planning.planned import Planned
from partialpool.core.planning.search import Design
from partialpool.core.planning.sizes import Plan
from partialpool.core.planning.target import SUBJECTS
from partialpool.core.scenario.questions.plan import PlanAnswer

_SYMBOLS = {"tau2": "τ²", "sigma2": "σ²", "icc": "ICC", "total_sd": "total sd"}


class Headline(NamedTuple):
    """One answer: the design, and what it rests on and gives."""

    figure: str
    detail: str


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def money(amount: float) -> str:
    return f"{amount:,.10g}"


def design_name(design: Design) -> str:
    return (
        f"n = {design.n:,}" if design.groups is None else f"{counted(design.groups, 'group')} of {design.n:,}"
    )


def design_figure(planned: Planned, design: Design) -> str:
    """What was sought, as briefly as it can be written."""
    if not planned.scope.found(design):
        return "none"
    return {"size": f"{design.n}", "groups": f"{design.groups}"}.get(
        planned.scope.sought, f"{design.groups}×{design.n}"
    )


def _headline(planned: Planned, design: Design, basis: str) -> Headline:
    if not planned.scope.found(design):
        return Headline(f"No {_sought(planned)} will do", basis.partition(":")[0])
    cost = planned.scope.cost(design)
    return Headline(design_name(design), basis + ("" if cost is None else f"; cost {money(cost)}"))


def _sought(planned: Planned) -> str:
    return {"size": "size", "groups": "number of groups"}.get(planned.scope.sought, "design")


def headlines(answer: PlanAnswer, plan: Plan, *, ready: bool) -> list[Headline]:
    """The answer at one τ; and, if there is one, that which allows for not knowing it."""
    pilot, planned = answer.pilot, answer.pilot or plan
    basis = f"at the {pilot.point_estimate} τ² = {rounded(plan.tau2)}" if pilot else "if τ² and σ² are known"
    said = [_headline(plan, plan.design, f"{basis}: {plan.target.kind} {rounded(plan.value, 4)}")]
    if pilot and not plan.tau2:
        said = []
    assurance = f"{percent(planned.simulation.assurance)} assurance"
    if planned.simulated and not ready:
        said.append(Headline("…", "for the integrated interval"))
    elif assured := planned.integrated:
        reached = (
            "" if planned.scope.money is None else f" of {plan.target.kind} ≤ {rounded(assured.value, 4)}"
        )
        said.append(
            _headline(
                planned,
                Design(assured.n, assured.groups),
                f"for the integrated interval: {assurance}{reached}",
            )
        )
    elif pilot:
        said.append(_headline(pilot, pilot.design, f"allowing for uncertain τ: {assurance}"))
    return said


def why_not_simulated(planned: Planned) -> str:
    if planned.target.kind == "reliability":
        return "A reliability describes no interval, so nothing is simulated."
    if planned.scope.counts_groups and not planned.simulated:
        return f"Studies of over {MOST_SIMULATED_GROUPS:,} groups are not simulated."
    return ""


def _aim(plan: Planned) -> str:
    return f"{plan.target.aim} in {SUBJECTS[plan.target.quantity]}"


def _out_of_reach(plan: Plan | PilotPlan, manner: str) -> str:
    kind, floor, scope = plan.target.kind, plan.target_floor, plan.scope
    fixed = f"With {counted(scope.groups, 'group')}, no" if scope.groups else "No"
    if scope.size:
        fixed = f"With groups of {scope.size:,}, no"
    said = f"{fixed} {_sought(plan)} gives {_aim(plan)}{manner}"
    if floor is not None:
        said += f": the {kind} has a {'ceiling' if kind == 'reliability' else 'floor'} of {rounded(floor, 4)}"
    elif isinstance(plan, Plan) and not plan.tau2:
        said += ": τ² is 0"
    if plan.n_needed and scope.size:
        return f"{said}. The groups need a size of {plan.n_needed:,} or more."
    if plan.n_needed:
        return f"{said}. It takes at least {design_name(Design(plan.n_needed, plan.groups_needed))}."
    return said + "."


def known_sentence(plan: Plan, at: str = "") -> str:
    if not plan.found or plan.n is None:
        return _out_of_reach(plan, at)
    scope, kind, value, name = plan.scope, plan.target.kind, rounded(plan.value, 4), design_name(plan.design)
    if scope.money is not None or scope.sought == "nothing":
        best = "" if scope.money is None else f", the most precise for {money(float(scope.money))}"
        short = "" if plan.meets else f", short of {float(plan.target.value):.6g}"
        subject = SUBJECTS[plan.target.quantity]
        said = f"With {name}{best}, the {kind} of {subject} is {value}{at}{short}."
    elif scope.sought == "both":
        said = f"The cheapest design with {_aim(plan)}{at} is {name}: it gives {value}."
    else:
        by_groups = scope.sought == "groups"
        fewer = Design(plan.n, (plan.groups or 1) - 1) if by_groups else Design(plan.n - 1, plan.groups)
        possible = (fewer[by_groups] or 0) >= scope.fewest_groups if by_groups else plan.n > 0
        there = plan.value_at(fewer.n or 0, fewer.groups) if possible else None
        digits = next((k for k in range(4, 12) if rounded(there, k) != rounded(plan.value, k)), 4)
        said = f"It takes {name} for {_aim(plan)}{at}: that gives {rounded(plan.value, digits)}"
        if plan.n == 0:
            said += ", before any data"
        elif there is not None:
            said += f", and {fewer[by_groups]:,} would give {rounded(there, digits)}"
        said += "."
    return said + ("" if plan.cost is None else f" It costs {money(plan.cost)}.")


def pilot_sentence(pilot: PilotPlan) -> str:
    plan, manner = pilot.plugin, f" with {percent(pilot.assurance)} assurance over τ"
    if not pilot.found:
        return _out_of_reach(pilot, manner)
    chance = percent(pilot.chance_at(plan.n or 0, plan.groups), 0) if plan.found else ""
    if pilot.scope.sought == "nothing":
        return f"Allowing for uncertain τ, its chance of {plan.target.aim} is {chance}."
    if pilot.scope.money is not None:
        return f"The most precise{manner} is {design_name(pilot.design)}."
    said = f"It takes {design_name(pilot.design)} for {plan.target.aim}{manner}"
    return said + (
        f"; the chance at {design_name(plan.design)} is {chance}." if plan.tau2 and chance else "."
    )


def chance_sentence(planned: Planned) -> str:
    if planned.probability is None:
        return ""
    share = percent(planned.probability, 0)
    design = design_name(planned.known_design)
    return f"With {design}, the integrated interval meets the target in {share} of studies."


def integrated_sentence(planned: Planned) -> str:
    if (assured := planned.integrated) is None:
        return why_not_simulated(planned) if planned.scope.counts_groups else ""
    assurance, design = percent(planned.simulation.assurance), Design(assured.n, assured.groups)
    if not planned.scope.found(design):
        sought = "size" if planned.scope.sought == "nothing" else _sought(planned)
        return f"No {sought} makes it meet the target in {assurance} of studies."
    if design == planned.known_design and planned.scope.money is None:
        return ""
    cost = "" if assured.cost is None else f", at a cost of {money(assured.cost)}"
    if planned.scope.money is not None:
        reached = f"{planned.target.kind} ≤ {rounded(assured.value, 4)} in {assurance} of studies"
        return f"For the integrated interval the best is {design_name(design)}{cost}, with {reached}."
    return f"For the integrated interval to meet it in {assurance}, it takes {design_name(design)}{cost}."


def further_sentences(answer: PlanAnswer, plan: Plan, judge: Planned) -> list[str]:
    """The present size, the design effect, and what more groups or one more observation would do."""
    said, target = [], plan.target
    if plan.half_width and target.kind != "half-width" and not answer.pilot:
        said.append(f"The {percent(target.level)} interval is then ±{rounded(plan.half_width)}.")
    if plan.design_effect and plan.n and ("icc" in answer.given or target.quantity == "mean"):
        said.append(f"The design effect is {rounded(plan.design_effect)}, at an ICC of {plan.icc:.3g}.")
    if plan.have is not None and judge.meets is not None:
        short = "falls short" + (f" by {counted(judge.more, 'observation')}" if judge.more else "")
        gives = f"gives {rounded(plan.value_at(plan.have, plan.groups), 4)}"
        if answer.pilot:
            gives = f"has a chance of {percent(answer.pilot.chance_at(plan.have, judge.groups), 0)}"
        said.append(
            f"The present n = {plan.have:,} {gives}, and {'meets the target' if judge.meets else short}."
        )
    if plan.have and target.depends_on_groups:
        count = (
            "No number of groups" if judge.groups_needed is None else counted(judge.groups_needed, "group")
        )
        said.append(f"{count} of {plan.have:,} would meet it with the centre estimated from them.")
    if plan.scope.sought == "size" and (gain := judge.target_gain):
        change = (
            f"{'raises' if target.kind == 'reliability' else 'lowers'} the {target.kind} by {rounded(gain)}"
        )
        said.append(
            f"One more observation at n = {judge.gain_at:,} {change}{' on average' * bool(answer.pilot)}."
        )
    if plan.scope.sought == "both" and target.quantity != "mean":
        said.append("Only the overall mean gains much from more groups; give their number to cost a study.")
    return said + _rate_sentences(answer, plan, judge)


def _rate_sentences(answer: PlanAnswer, plan: Plan, judge: Planned) -> list[str]:
    """What a precision on the fitted scale comes to."""
    if answer.rate is None or answer.scale is None or not (judge.n and judge.found and plan.tau2):
        return []
    if plan.target.quantity == "difference":
        return []
    half = z_value(plan.target.level) * float(plan.variance_at(judge.n, judge.groups)) ** 0.5
    centre = answer.scale.fitted(answer.rate, "rate")
    low, high = (rounded(answer.scale.reported(centre + side * half)) for side in (-1, 1))
    size = f"n = {judge.n:,}" if answer.binomial else f"an exposure of {judge.n:,}"
    about = f"a {percent(plan.target.level)} interval about a rate of {rounded(answer.rate)}"
    return [f"At {size}, {about} is roughly {low} to {high}."]


def plan_basis(answer: PlanAnswer, varied: Collection[str] = ()) -> str:
    """What it assumed, but for what a table of plans varies."""
    fit, plan, planned = answer.fit, answer.plan, answer.planned
    with_centre = plan and plan.scope.counts_groups
    said = ["Equal groups, with the centre estimated" if with_centre else "For effects b"]
    if answer.scale:
        said.append(f"on the {answer.scale.title} scale")
    typed = {name: value for name, value in answer.given.items() if name != "sigma2" or answer.rate is None}
    said += [
        f"{_SYMBOLS[name]} = {float(value):.12g} as given"
        for name, value in typed.items()
        if name not in varied
    ]
    if answer.rate is not None:
        said.append("σ² from the rate" if "rate" in varied else f"σ² from a rate of {answer.rate:.4g}")
    if "correlation" not in varied:
        said += [f"{name} {value:g}" for name, value in answer.dependence.record().items()]
    if fit:
        if "tau2" not in answer.given:
            said.append(f"estimator {fit.settings.estimator}; prior {fit.settings.prior}")
        if "sigma2" not in answer.given and answer.rate is None:
            differ = fit.model.noise.kind == "unequal" and answer.pilot
            noise = "se² = 1/(n − 3)" if fit.groups.form is CORRELATIONS else "σ² from the groups"
            said.append(noise + (", each with its own" if differ else ""))
        said += [fact for fact in assumed(fit, tau2=False) if not fact.startswith(("σ²", "τ,"))]
    if planned and planned.simulated:
        how = planned.simulation
        prior = "" if answer.pilot else f", prior {how.prior}"
        sigma = "as normal" if answer.rate else "σ estimated" if how.estimate_sigma else "σ known"
        said.append(f"{STUDIES:,} studies simulated ({sigma}{prior}, seed {how.seed})")
    return "; ".join(said) + "."
