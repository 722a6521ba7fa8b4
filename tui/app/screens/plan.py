"""Plan: the study that is needed, for known parameters and for the interval that will be reported."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from textual.binding import Binding
from textual.widget import Widget

from partialpool.core.errors import InputError
from partialpool.core.planning.variance_curve import ARMS
from partialpool.core.scenario.questions.plan import PlanAnswer
from partialpool.core.scenario.questions.plans import Plans, ask_plans
from partialpool.core.scenario.request import Request
from partialpool.core.vocabulary import TARGETS

from ...output.document import Block, Paragraph, Picture, View
from ...output.views import plan_words as words
from ...output.views.plan import assured_tables, budget_blocks, known_tables, plan_view
from ...output.views.plan_words import Headline, plan_basis
from ...text import ALERT, INTEGRATED, PLUGIN, STRONG, Line, wrapped
from ..actions import PLAN_EXTRAS
from ..widgets.dialogs import Choice
from ..widgets.document_pane import DocumentPane
from ..widgets.option_field import OptionField
from ..widgets.panel import Panel
from .page import Page

_COSTS = ("cost_group", "cost_observation")
_WIDE = 80


class Shown(NamedTuple):
    answer: PlanAnswer | Plans
    first: PlanAnswer
    headlines: list[Headline]
    blocks: list[Block]
    basis: str


def _of_one(answer: PlanAnswer, *, simulated: bool) -> Shown:
    plan, pilot = answer.plan, answer.pilot
    shared = budget_blocks(answer.allocation) if answer.allocation else []
    if plan is None:
        return Shown(answer, answer, [], shared, words.plan_basis(answer))
    planned = pilot or plan
    said = (
        [words.pilot_sentence(pilot, words.on_scale(answer))]
        if pilot and not pilot.simulated and (not pilot.found or pilot.scope.sought == "nothing")
        else []
    )
    if not pilot and (not plan.found or plan.meets is False):
        said.append(words.known_sentence(plan, words.on_scale(answer)))
    said += [words.chance_sentence(planned)] if simulated and planned.simulated else []
    if simulated and planned.integrated and planned.integrated.groups_needed:
        said.append(words.integrated_sentence(planned))
    said += words.further_sentences(answer, plan, planned)
    blocks: list[Block] = [Paragraph(" ".join(filter(None, said)), "" if planned.found else ALERT)]
    blocks += shared
    blocks += [Picture(cache(chart)) for chart in planned.charts(answer.sizes, simulated=simulated).values()]
    return Shown(
        answer, answer, words.headlines(answer, plan, ready=simulated), blocks, words.plan_basis(answer)
    )


class PlanPage(Page[Shown]):
    NAME = COMMAND = "plan"
    HELP = "V(n) = 1/(1/τ² + n/σ²) is the variance of a group's true value after n observations."
    # The first row is the question. The rest are out of sight until they are asked for.
    FIELDS = (
        "quantity target goal what_if_tau2 what_if_sigma2",
        "power groups size size_cv",
        "icc total_sd rate assurance",
        "cost_group cost_observation",
        "budget objective",
        "have correlation structure",
    )
    KEYS = "^k more fields|tab field|[] change|^e export"
    BINDINGS = [Binding("ctrl+k", "offer_more", priority=True)]  # noqa: RUF012
    AUTO_FOCUS = "#goal"
    _revealed: frozenset[str] = frozenset()

    def _typed(self, *names: str) -> bool:
        return any(map(self.workspace.scenario.fields.get, names))

    def _in_play(self, *names: str) -> bool:
        return self._typed(*names) or not self._revealed.isdisjoint(names)

    def applies(self, name: str) -> bool:
        scenario, by_icc = self.workspace.scenario, self._in_play("icc", "total_sd")
        detects = scenario.entries.text("target") == "detect"
        of_centres = detects or scenario.entries.text("quantity") in ARMS
        # Trialists think in an ICC.
        offers_icc = by_icc or (detects and not self._typed("what_if_tau2", "what_if_sigma2"))
        return name in self._revealed or {
            **dict.fromkeys(("quantity", "target", "goal"), True),
            "what_if_tau2": not by_icc,
            "what_if_sigma2": not (by_icc or self._in_play("rate") or "events" in scenario.sheet.headers),
            "power": detects,
            "icc": offers_icc,
            "total_sd": offers_icc and not self._typed("rate"),
            "rate": offers_icc and not self._typed("total_sd"),
            **dict.fromkeys(("groups", "size"), of_centres and not self._typed(*_COSTS)),
            "size_cv": of_centres,
            **dict.fromkeys(_COSTS, self._in_play(*_COSTS)),
            "objective": self._typed("budget") and not self._typed(*_COSTS),
            "structure": self._typed("correlation"),
        }.get(name, False)

    def _could_take(self, name: str) -> bool:
        sheet = self.workspace.scenario.sheet
        has_table, of_study = bool(sheet.used_rows), self._typed("groups", "size", *_COSTS)
        return {
            "rate": not self._typed("total_sd") and (not has_table or "events" in sheet.headers),
            "have": not self._typed("size", *_COSTS),
            "assurance": of_study or (has_table and not self._typed("icc", "what_if_tau2", "tau2")),
        }.get(name, True)

    def action_offer_more(self) -> None:
        extras = {title: fields for title, fields in PLAN_EXTRAS.items() if self._could_take(fields)}

        def chosen(index: int | None) -> None:
            if index is not None:
                self.action_reveal(list(extras.values())[index])

        self.app.push_screen(Choice("Plan with:", list(extras)), chosen)

    def action_reveal(self, fields: str) -> None:
        self._revealed |= set(fields.split())
        self.sync()
        self.set_focus(self.query_one(f"#{fields.split()[0]}"))

    def label_of(self, field: OptionField) -> str:
        """The first row reads as a question."""
        target, wide = self.workspace.scenario.entries.text("target"), self.app.size.width >= _WIDE
        return {
            "quantity": "How many for" if wide else "For",
            "target": "to" if target == "detect" else "with" if wide else "",
            "goal": {"reliability": "≥", "detect": "a gap of"}.get(target, "≤"),
            "what_if_tau2": f"if {field.label.strip()} =" if wide and target != "detect" else field.label,
            "what_if_sigma2": f"{field.label.strip()} =" if wide and target != "detect" else field.label,
            "budget": "money to spend" if self._in_play(*_COSTS) else field.label,
        }.get(field.option.name, field.label)

    def name_of(self, field: OptionField) -> str:
        return (
            "The target"
            if field.id == "goal"
            else "cost " + field.label
            if field.id == "cost_observation"
            else field.label
        )

    def advice(self, error: InputError) -> str:
        if error.code == "design":
            return "Type the number of groups, or their size; or press ctrl+k for costs."
        if error.code != "missing":
            return ""
        if error.field == "detect":
            return "Type the difference between the arms that the trial should detect."
        if error.field in TARGETS:
            return (
                f"Type the {error.field} that would be good enough. For another kind of target: shift+tab, ]."
            )
        if self.workspace.scenario.entries.text("target") == "detect":
            return "Type the difference to detect; then an ICC with a total sd or a rate, or else τ² and σ²."
        return "Type the target, then τ² and σ², with tab between them."

    def body(self) -> Iterator[Widget]:
        yield Panel(id="answers", classes="result")
        yield DocumentPane().add_class("body", "result")

    def compute(self, request: Request) -> Shown:
        """The exact answers never wait for the simulated ones."""
        if isinstance(answer := ask_plans(request), Plans):
            first = answer.answers[0]
            shown = Shown(answer, first, [], known_tables(answer), plan_basis(first, answer.varied))
            self.publish(shown)
            return shown._replace(blocks=shown.blocks + assured_tables(answer))
        if answer.planned and answer.planned.simulated:
            self.publish(_of_one(answer, simulated=False))
        return _of_one(answer, simulated=True)

    def changed(self) -> None:
        super().changed()
        detects = self.workspace.scenario.entries.text("target") == "detect"
        self.fill(quantity="arms" if detects else None)

    def on_resize(self) -> None:  # type: ignore[override]
        self.sync()

    def mark_wrong(self, error: InputError | None) -> None:
        super().mark_wrong(error)
        if error:
            typed = self.workspace.scenario.fields
            self.fill(what_if_tau2=typed.get("tau2"), what_if_sigma2=typed.get("sigma2"))

    def forget(self) -> None:
        super().forget()
        self._revealed = frozenset()
        self.set_focus(self.query_one("#goal"))

    def present(self, result: Shown) -> None:
        size = max((len(figure) for figure, _ in result.headlines), default=0)
        colours = (
            (PLUGIN, INTEGRATED)[-len(result.headlines) :] if result.first.pilot else (PLUGIN, INTEGRATED)
        )
        lines: list[Line] = []
        for (figure, detail), colour in zip(result.headlines, colours, strict=False):
            for place, line in enumerate(wrapped(detail, self.app.size.width - size - 3)):
                lines.append([(("" if place else figure).ljust(size + 3), f"{STRONG} {colour}"), *line])
        self.query_one("#answers", Panel).fit_to([*lines, []] if lines else [])
        self.show_document([*result.blocks, Paragraph(result.basis)])
        first = result.first
        self.fill(
            what_if_tau2=first.given.get("tau2"),
            what_if_sigma2=first.plan.sigma2 if first.plan else None,
            size_cv=first.plan.dependence.size_cv if first.plan else None,
        )

    def view(self, result: Shown) -> View:
        return plan_view(result.answer)
