"""A plan, a table of plans, and the sharing of a budget."""

from collections.abc import Callable
from functools import partial

from partialpool.core.numbers import percent, rounded
from partialpool.core.numerics.arrays import Array
from partialpool.core.planning.budget import Allocation
from partialpool.core.planning.planned import Planned
from partialpool.core.planning.search import Design
from partialpool.core.planning.target import SUBJECTS
from partialpool.core.scenario.questions.plan import PlanAnswer
from partialpool.core.scenario.questions.plans import Plans

from ...text import ALERT, FAINT, STRONG
from ..document import Block, Paragraph, Table, View, pictures_of
from . import plan_words as words

_HEADINGS = {
    "tau2": "τ²",
    "sigma2": "σ²",
    "icc": "ICC",
    "have": "size now",
    "cost_group": "cost of a group",
    "cost_observation": "cost of an observation",
    "total_sd": "total sd",
    "size_cv": "size cv",
    "detect": "difference",
}


def plan_view(answer: PlanAnswer | Plans) -> View:
    first = answer.answers[0] if isinstance(answer, Plans) else answer
    account = [first.fit.groups.brief_account] if first.fit and first.fit.groups.brief_account else []
    blocks: list[Block] = list(map(Paragraph, account))
    if isinstance(answer, Plans):
        basis = Paragraph(words.plan_basis(first, answer.varied), FAINT)
        return View(
            "Plans", blocks + known_tables(answer), answer, account, lambda: [*assured_tables(answer), basis]
        )
    if plan := answer.plan:
        blocks += _answers(answer)
        blocks += map(Paragraph, words.further_sentences(answer, plan, answer.pilot or plan))
    return View("Plan", blocks, answer, account, partial(_after_simulating, answer))


def _answers(answer: PlanAnswer) -> list[Paragraph]:
    plan, pilot, scale = answer.plan, answer.pilot, words.on_scale(answer)
    assert plan is not None
    if pilot is None:
        return [Paragraph(words.known_sentence(plan, scale), STRONG if plan.found else ALERT)]
    at_plugin = "The plug-in estimates τ as 0, which is no basis for a plan."
    if plan.tau2:
        at_plugin = words.known_sentence(
            plan, f"{scale} at the {pilot.point_estimate} τ² = {rounded(plan.tau2)}"
        )
    # Where studies are simulated, theirs is the second answer.
    return [
        Paragraph(at_plugin),
        *([] if pilot.simulated else [Paragraph(words.pilot_sentence(pilot, scale), STRONG)]),
    ]


def _after_simulating(answer: PlanAnswer) -> list[Block]:
    blocks: list[Block] = []
    if planned := answer.planned:
        said = " ".join(filter(None, [words.chance_sentence(planned), words.integrated_sentence(planned)]))
        blocks += [Paragraph(said, STRONG)] if said else []
    if answer.allocation:
        blocks += budget_blocks(answer.allocation)
    return [*blocks, Paragraph(words.plan_basis(answer), FAINT), *pictures_of(answer)]


def _summarised(allocation: Allocation, variances: Array) -> str:
    return rounded(float(variances.mean() if allocation.objective == "mean" else variances.max()), 4)


def budget_blocks(allocation: Allocation) -> list[Block]:
    before, after = (
        _summarised(allocation, each) for each in (allocation.variance_before, allocation.variance)
    )

    def row(j: int) -> list[str]:
        variances = rounded(allocation.variance_before[j], 4), rounded(allocation.variance[j], 4)
        return [allocation.names[j], f"{allocation.n[j]:.10g}", f"+{allocation.extra[j]}", *variances]

    return [
        Paragraph(
            f"Shared like this, {allocation.extra.sum():,} more observations take the {allocation.objective} "
            f"variance from {before} to {after}, at τ² = {rounded(allocation.tau2)}."
        ),
        Table(["group", "n", "add", "variance now", "variance after"], len(allocation.names), row),
    ]


def _design_heading(planned: Planned) -> str:
    groups = "groups in each arm" if planned.target.arms > 1 else "groups"
    return {"size": "size", "groups": groups}.get(planned.scope.sought, f"{groups} × size")


def _known_cells(answer: PlanAnswer) -> dict[str, str]:
    """By heading. The first is the answer, and the rest say more of it."""
    cells = {}
    if plan := answer.plan:
        cells = {
            _design_heading(plan): words.design_figure(plan, plan.design),
            "detects" if plan.target.power else f"{plan.target.kind} reached": rounded(plan.value, 4),
        }
        if plan.scope.sought == "nothing":
            cells = dict(reversed(cells.items()))
        if plan.scope.costs:
            cells["cost"] = "–" if plan.cost is None else words.money(plan.cost)
        if "icc" in answer.given:
            cells["design effect"] = rounded(plan.design_effect)
        if (meets := (answer.pilot or plan).meets) is not None:
            cells["meets it"] = "yes" if meets else "no"
    if allocation := answer.allocation:
        cells[f"{allocation.objective} variance after sharing"] = _summarised(allocation, allocation.variance)
    return cells


def _pilot_cells(answer: PlanAnswer) -> dict[str, str]:
    return (
        {_design_heading(answer.pilot): words.design_figure(answer.pilot, answer.pilot.design)}
        if answer.pilot
        else {}
    )


def _assured_cells(answer: PlanAnswer) -> dict[str, str]:
    planned = answer.planned
    if planned is None or (assured := planned.integrated) is None:
        return {}
    cells = {_design_heading(planned): words.design_figure(planned, Design(assured.n, assured.groups))}
    if planned.scope.money is not None:
        cells[f"{planned.target.measured}\nassured"] = rounded(assured.value, 4)
    if planned.scope.costs:
        cells["cost"] = "–" if assured.cost is None else words.money(assured.cost)
    chance = "–" if planned.probability is None else percent(planned.probability, 0)
    return cells | {"chance with the\ndesign above": chance}


def known_tables(plans: Plans) -> list[Block]:
    first = plans.answers[0]
    if (plan := first.plan) is None:
        return _tabulated(plans, "After sharing the budget", _known_cells)
    target, varies = plan.target, plan.target.kind in plans.varied or plan.scope.money
    title = f"For {target.measured if varies else target.aim} of {SUBJECTS[target.quantity]}"
    if target.power:
        power = "" if "power" in plans.varied else f", with {percent(target.power)} power"
        title = (
            f"To detect {'a difference' if 'detect' in plans.varied else f'{float(target.value):g}'}{power}"
        )
    at = f"at the {first.pilot.point_estimate} τ" if first.pilot else "if τ² and σ² are known"
    title += words.on_scale(first)
    blocks = _tabulated(
        plans,
        f"{title}, {at}",
        _known_cells,
    )
    return blocks + _tabulated(plans, _with_assurance(plans, "Allowing for uncertain τ"), _pilot_cells)


def assured_tables(plans: Plans) -> list[Block]:
    plans.simulate()
    return _tabulated(plans, _with_assurance(plans, "For the integrated interval"), _assured_cells)


def _with_assurance(plans: Plans, title: str) -> str:
    planned = plans.answers[0].planned
    if planned is None or "assurance" in plans.varied or planned.target.power:
        return title
    if planned.scope.money is not None:
        title += ", the most precise that the money buys"
    return f"{title}, with {percent(planned.simulation.assurance)} assurance"


def _tabulated(plans: Plans, title: str, cells_of: Callable[[PlanAnswer], dict[str, str]]) -> list[Block]:
    cells = list(map(cells_of, plans.answers))
    if not (headings := list({heading: None for row in cells for heading in row})):
        return []
    (down, items), *second = ((_HEADINGS.get(name, name), items) for name, items in plans.varied.items())
    if not second:
        rows = [
            [item, *(row.get(name, "–") for name in headings)] for item, row in zip(items, cells, strict=True)
        ]
        return [Paragraph(f"{title}:", STRONG), Table.of([down, *headings], rows)]
    ((across, others),), figures = second, (row.get(headings[0], "–") for row in cells)
    rows = [[item, *(next(figures) for _ in others)] for item in items]
    return [
        Paragraph(f"{title} ({headings[0]}):", STRONG),
        Table.of([f"{down} ↓  {across} →", *others], rows),
    ]
