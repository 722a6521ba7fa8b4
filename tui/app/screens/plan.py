"""Plan: the study that is needed, for known parameters and for the interval that will be reported."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from textual.containers import Horizontal
from textual.widget import Widget

from partialpool.core.errors import InputError
from partialpool.core.scenario.options import OPTIONS
from partialpool.core.scenario.questions.plan import PlanAnswer
from partialpool.core.scenario.questions.plans import Plans, ask_plans
from partialpool.core.scenario.request import Request
from partialpool.core.scenario.scenario import Scenario

from ...output.document import Block, Paragraph, Picture, View
from ...output.views import plan_words as words
from ...output.views.plan import assured_tables, budget_blocks, known_tables, plan_view
from ...output.views.plan_words import Headline, plan_basis
from ...text import ALERT
from ..widgets.answer import Answer
from ..widgets.document_pane import DocumentPane
from ..widgets.option_field import OptionField
from .page import Page

_COSTS = ("cost_group", "cost_observation")


class Shown(NamedTuple):
    answer: PlanAnswer | Plans
    first: PlanAnswer
    headlines: list[Headline]
    blocks: list[Block]
    basis: str


def _of_one(answer: PlanAnswer, *, simulated: bool) -> Shown:

    plan, pilot = answer.plan, answer.pilot
    assert plan is not None
    planned = pilot or plan
    second = (
        words.pilot_headline(pilot)
        if pilot and not planned.simulated
        else words.integrated_headline(planned, ready=simulated)
    )
    said = [words.pilot_sentence(pilot)] if pilot else []
    if not pilot and (not plan.found or plan.meets is False):
        said.append(words.known_sentence(plan))
    said += [words.chance_sentence(planned)] if simulated and planned.simulated else []
    said += words.further_sentences(answer, plan, planned)
    blocks: list[Block] = [Paragraph(" ".join(filter(None, said)), "" if planned.found else ALERT)]
    blocks += budget_blocks(answer.allocation) if answer.allocation else []
    blocks += [Picture(cache(chart)) for chart in planned.charts(answer.sizes, simulated=simulated).values()]
    return Shown(
        answer, answer, [words.known_headline(answer, plan), second], blocks, words.plan_basis(answer)
    )


class PlanPage(Page[Shown]):
    NAME = COMMAND = "plan"
    HELP = "V(n) = 1/(1/τ² + n/σ²) is the variance of a group's true value after n observations."
    FIELDS = (
        "quantity target goal what_if_tau2 what_if_sigma2",
        "icc total_sd groups size assurance",
        "cost_group cost_observation budget objective",
        "have correlation structure rate",
    )
    AUTO_FOCUS = "#goal"
    EMPTY = "Type the target, then τ² and σ², with tab between them. An ICC and a total sd will do instead."

    def _typed(self, *names: str) -> bool:
        return any(map(self.workspace.scenario.fields.get, names))

    def applies(self, name: str) -> bool:
        scenario = self.workspace.scenario
        has_table, has_costs = bool(scenario.sheet.used_rows), self._typed(*_COSTS)
        of_study = self._typed("groups", "size", *_COSTS) or scenario.entries.text("quantity") == "mean"
        by_icc = self._typed("icc", "total_sd")
        return {
            "what_if_tau2": not by_icc,
            "what_if_sigma2": not by_icc,
            "total_sd": by_icc,
            "assurance": of_study or (has_table and not by_icc and not self._typed("what_if_tau2", "tau2")),
            **dict.fromkeys(_COSTS, of_study),
            "budget": has_costs
            or (has_table and not of_study)
            or (self._typed("have") and self._typed("groups")),
            "objective": self._typed("budget") and not has_costs,
            "have": not self._typed("size", *_COSTS),
            "structure": self._typed("correlation"),
            "rate": not by_icc and (not has_table or "events" in scenario.sheet.form.column_names),
        }.get(name, True)

    def label_of(self, field: OptionField) -> str:
        if field.id == "goal" and self.workspace.scenario.entries.text("target") == "reliability":
            return "at least"
        return "money to spend" if field.id == "budget" and self._typed(*_COSTS) else field.label

    def advice(self, error: InputError) -> str:
        return super().advice(error) if error.field in ("tau2", "sigma2") else ""

    def flags(self) -> dict[str, str]:
        # The screen has a target, though its fields may be blank, unless it has money to spend.
        entries = self.workspace.scenario.entries
        name = f"target_{entries.text('target').lower()}"
        blank = (
            name in OPTIONS
            and not entries.get("goal")
            and not (self._typed("budget") and self._typed(*_COSTS))
        )
        return {name: entries.text("goal")} if blank else {}

    def request(self, scenario: Scenario) -> Request:
        return scenario.request({"goal": scenario.entries.text("goal")} if self.flags() else {})

    def body(self) -> Iterator[Widget]:
        yield Horizontal(Answer(id="known"), Answer(id="assured"), id="answers")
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

    def described(self, error: InputError) -> str:
        return super().described(error).replace("at most:", "The target:").replace("at least:", "The target:")

    def show_status(self) -> None:
        super().show_status()
        self.query_one("#answers").set_class(self.error is not None, "stale")

    def on_resize(self) -> None:  # type: ignore[override]
        if self.result:
            self.present(self.result)

    def forget(self) -> None:
        super().forget()
        self.query_one("#answers").display = False

    def present(self, result: Shown) -> None:
        answers, room = self.query_one("#answers"), self.app.size.width // 2
        pairs = zip(self.query(Answer), result.headlines, strict=False)
        answers.styles.height = height = max(
            (answer.show(headline, room) for answer, headline in pairs), default=0
        )
        answers.display = bool(height)
        self.show_document([*result.blocks, Paragraph(result.basis)])
        first = result.first
        self.fill(
            what_if_tau2=first.given.get("tau2"), what_if_sigma2=first.plan.sigma2 if first.plan else None
        )

    def view(self, result: Shown) -> View:

        return plan_view(result.answer)
