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


def design_name(planned: Planned, design: Design) -> str:
    if design.groups is None:
        return f"n = {design.n:,}"
    return f"{counted(design.groups, 'group')} of {design.n:,}{_each_arm(planned)}"


def _each_arm(planned: Planned) -> str:
    return " in each arm" if planned.target.arms > 1 else ""


def _in_all(planned: Planned, design: Design) -> str:
    """The total of two arms."""
    if planned.target.arms == 1 or design.groups is None or design.n is None:
        return ""
    return f"{2 * design.groups:,} groups and {2 * design.groups * design.n:,} observations in all"


def _with_total(planned: Planned, design: Design) -> str:
    return design_name(planned, design) + (f" ({total})" if (total := _in_all(planned, design)) else "")


def on_scale(answer: PlanAnswer) -> str:
    return f" on the {answer.target_scale.title} scale" if answer.target_scale else ""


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
    details = basis, _in_all(planned, design), "" if cost is None else f"cost {money(cost)}"
    return Headline(design_name(planned, design), "; ".join(filter(None, details)))


def _sought(planned: Planned) -> str:
    return {"size": "size", "groups": "number of groups"}.get(planned.scope.sought, "design")


def _reached(planned: Planned, value: float | None) -> str:
    return f"{planned.target.measured} {rounded(value, 4)}"


def headlines(answer: PlanAnswer, plan: Plan, *, ready: bool) -> list[Headline]:
    """The answer at one τ; and, if there is one, that which allows for not knowing it."""
    pilot, planned = answer.pilot, answer.pilot or plan
    basis = f"at the {pilot.point_estimate} τ² = {rounded(plan.tau2)}" if pilot else "if τ² and σ² are known"
    said = [_headline(plan, plan.design, f"{basis}: {_reached(plan, plan.value)}{on_scale(answer)}")]
    if pilot and not plan.tau2:
        said = []
    assurance = f"{percent(planned.share_wanted)} {'power' if plan.target.power else 'assurance'}"
    if planned.simulated and not ready:
        said.append(Headline("…", "for the integrated interval"))
    elif assured := planned.integrated:
        reached = "" if planned.scope.money is None else f" for {_reached(plan, assured.value)}"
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
    return plan.target.aim if plan.target.power else f"{plan.target.aim} in {SUBJECTS[plan.target.quantity]}"


def _out_of_reach(plan: Plan | PilotPlan, manner: str) -> str:
    kind, floor, scope = plan.target.measured, plan.target_floor, plan.scope
    fixed = f"With {counted(scope.groups, 'group')}{_each_arm(plan)}, no" if scope.groups else "No"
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
        return f"{said}. It takes at least {design_name(plan, Design(plan.n_needed, plan.groups_needed))}."
    return said + "."


def known_sentence(plan: Plan, at: str = "") -> str:
    if not plan.found or plan.n is None:
        return _out_of_reach(plan, at)
    scope, kind, value = plan.scope, plan.target.measured, rounded(plan.value, 4)
    name, gives = _with_total(plan, plan.design), "detects" if plan.target.power else "gives"
    if scope.money is not None or scope.sought == "nothing":
        best = "" if scope.money is None else f", the most precise for {money(float(scope.money))}"
        short = "" if plan.meets else f", short of {float(plan.target.value):.6g}"
        of = (
            f"at {percent(plan.target.power)} power"
            if plan.target.power
            else f"of {SUBJECTS[plan.target.quantity]}"
        )
        said = f"With {name}{best}, the {kind} {of} is {value}{at}{short}."
    elif scope.sought == "both":
        said = f"The cheapest design with {_aim(plan)}{at} is {name}: it {gives} {value}."
    else:
        by_groups = scope.sought == "groups"
        fewer = Design(plan.n, (plan.groups or 1) - 1) if by_groups else Design(plan.n - 1, plan.groups)
        possible = (fewer[by_groups] or 0) >= scope.fewest_groups if by_groups else plan.n > 0
        there = plan.value_at(fewer.n or 0, fewer.groups) if possible else None
        digits = next((k for k in range(4, 12) if rounded(there, k) != rounded(plan.value, k)), 4)
        said = f"It takes {name} for {_aim(plan)}{at}: that {gives} {rounded(plan.value, digits)}"
        if plan.n == 0:
            said += ", before any data"
        elif there is not None:
            said += f", and {fewer[by_groups]:,} would {gives[:-1]} {rounded(there, digits)}"
        said += "."
    return said + ("" if plan.cost is None else f" It costs {money(plan.cost)}.")


def pilot_sentence(pilot: PilotPlan, scale: str) -> str:
    plan, manner = pilot.plugin, f"{scale} with {percent(pilot.assurance)} assurance over τ"
    if not pilot.found:
        return _out_of_reach(pilot, manner)
    chance = percent(pilot.chance_at(plan.n or 0, plan.groups), 0) if plan.found else ""
    if pilot.scope.sought == "nothing":
        return f"Allowing for uncertain τ, its chance of {plan.target.aim} is {chance}."
    if pilot.scope.money is not None:
        return f"The most precise{manner} is {design_name(pilot, pilot.design)}."
    said = f"It takes {design_name(pilot, pilot.design)} for {plan.target.aim}{manner}"
    return said + (
        f"; the chance at {design_name(pilot, plan.design)} is {chance}." if plan.tau2 and chance else "."
    )


def _succeeds(planned: Planned) -> str:
    return "excludes 0" if planned.target.power else "meets the target"


def chance_sentence(planned: Planned) -> str:
    if planned.probability is None:
        return ""
    share = percent(planned.probability, 0)
    design = design_name(planned, planned.known_design)
    return f"With {design}, the integrated interval {_succeeds(planned)} in {share} of studies."


def integrated_sentence(planned: Planned) -> str:
    if (assured := planned.integrated) is None:
        return why_not_simulated(planned) if planned.scope.counts_groups else ""
    assurance, design = percent(planned.share_wanted), Design(assured.n, assured.groups)
    if not planned.scope.found(design):
        sought = "size" if planned.scope.sought == "nothing" else _sought(planned)
        more = assured.groups_needed
        enough = f" That takes at least {counted(more, 'group')}{_each_arm(planned)}." if more else ""
        return f"No {sought} is enough for the integrated interval in {assurance} of studies.{enough}"
    if design == planned.known_design and planned.scope.money is None:
        return ""
    cost = "" if assured.cost is None else f", at a cost of {money(assured.cost)}"
    if planned.scope.money is not None:
        reached = f"{planned.target.measured} ≤ {rounded(assured.value, 4)} in {assurance} of studies"
        return (
            f"For the integrated interval the best is {design_name(planned, design)}{cost}, with {reached}."
        )
    aim = "exclude 0" if planned.target.power else "meet it"
    return (
        f"For the integrated interval to {aim} in {assurance}, it takes {_with_total(planned, design)}{cost}."
    )


def further_sentences(answer: PlanAnswer, plan: Plan, judge: Planned) -> list[str]:
    """The present size, the design effect, and what more groups or one more observation would do."""
    said, target = [], plan.target
    if plan.half_width and target.kind != "half-width" and not answer.pilot:
        scale = "" if answer.rate else on_scale(answer)
        said.append(f"The {percent(target.level)} interval is then ±{rounded(plan.half_width)}{scale}.")
    if plan.design_effect and plan.n and ("icc" in answer.given or target.of_centres):
        said.append(f"The design effect is {rounded(plan.design_effect)}, at an ICC of {plan.icc:.3g}.")
    if (equal := plan.if_equal) and equal.found:
        said.append(_if_equal(plan, equal))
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
        verb = "raises" if target.kind == "reliability" else "lowers"
        change = f"{verb} the {target.measured} by {rounded(gain)}"
        said.append(
            f"One more observation at n = {judge.gain_at:,} {change}{' on average' * bool(answer.pilot)}."
        )
    if target.quantity == "difference":
        said.append("That compares two single groups; for two arms of groups, plan for arms.")
    elif plan.scope.sought == "both" and not target.of_centres:
        said.append("Only the overall mean gains much from more groups; give their number to cost a study.")
    return said + _rate_sentences(answer, plan, judge)


def _if_equal(plan: Plan, equal: Plan) -> str:
    if plan.scope.sought == "nothing" or plan.scope.money is not None:
        return f"Equal sizes would give {rounded(equal.value, 4)}."
    said = f"With equal sizes it would take {design_name(equal, equal.design)}"
    if not plan.found:
        return f"{said}."
    ours, theirs = (each.cost or (each.n or 0) * (each.groups or 1) for each in (plan, equal))
    return f"{said}, so unequal ones cost {percent(ours / theirs - 1, 0)} more."


def _rate_sentences(answer: PlanAnswer, plan: Plan, judge: Planned) -> list[str]:
    """What a precision on the fitted scale comes to."""
    rate, scale = answer.rate, answer.target_scale
    if not (rate and scale and judge.n and judge.found and plan.tau2) or plan.target.quantity not in (
        "group",
        "mean",
    ):
        return []
    half = z_value(plan.target.level) * float(plan.variance_at(judge.n, judge.groups)) ** 0.5
    centre = scale.fitted(float(rate.usual), "rate")
    low, high = (rounded(scale.reported(centre + side * half)) for side in (-1, 1))
    size = f"n = {judge.n:,}" if rate.binomial else f"an exposure of {judge.n:,}"
    about = f"a {percent(plan.target.level)} interval about a rate of {rounded(rate.usual)}"
    return [f"At {size}, {about} is roughly {low} to {high}."]


def plan_basis(answer: PlanAnswer, varied: Collection[str] = ()) -> str:
    """What it assumed, but for what a table of plans varies."""
    fit, plan, planned = answer.fit, answer.plan, answer.planned
    with_centre = plan and plan.scope.counts_groups
    said = ["Equal groups, with the centre estimated" if with_centre else "For effects b"]
    if plan and (plan.dependence.size_cv or "size_cv" in varied):
        cv = "" if "size_cv" in varied else f" by a cv of {plan.dependence.size_cv:g}"
        said = [f"Sizes vary{cv} about their mean"]
    if answer.scale:
        said.append(f"τ on the {answer.scale.title} scale")
    said += [
        f"{_SYMBOLS[name]} = {float(value):.12g} as given"
        for name, value in answer.given.items()
        if name not in varied
    ]
    if rate := answer.rate:
        rates = f"a rate of {float(rate.usual):.4g}"
        if plan and plan.rate and plan.rate.change and "detect" not in varied:
            rates += f" against {float(rate.usual + plan.rate.change):.4g}"
        what = "the variance" if "icc" in answer.given else "σ²"
        said.append(f"{what} from {'the rate' if 'rate' in varied else rates}")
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
        sigma = "σ estimated" if how.estimate_sigma else "σ known"
        if answer.rate:
            sigma = "as counts" if planned.simulates_counts else "as normal"
        said.append(f"{STUDIES:,} studies simulated ({sigma}{prior}, seed {how.seed})")
    return "; ".join(said) + "."
