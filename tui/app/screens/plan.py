"""Plan: the observations needed, on the variance curve."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from textual.widget import Widget

from partialpool.core.scenario.options import OPTIONS
from partialpool.core.scenario.request import Request
from partialpool.core.scenario.scenario import Scenario

from ...output.document import Paragraph, View
from ...text import FAINT, Line
from ..widgets.panel import DocumentPane
from .page import Page

if TYPE_CHECKING:
    from partialpool.core.scenario.questions.plan import PlanAnswer


class PlanPage(Page["tuple[PlanAnswer, View]"]):
    NAME = COMMAND = "plan"
    HELP = "V(n) = 1/(1/τ² + n/σ²) is the variance of a group's true value after n observations."
    FIELDS = (
        "target goal what_if_tau2 what_if_sigma2 have groups",
        "correlation structure assurance rate budget objective",
    )
    AUTO_FOCUS = "#goal"
    _caption = ""

    def flags(self) -> dict[str, str]:
        # The screen always has a target, though its fields may be blank.
        entries = self.workspace.scenario.entries
        name = f"target_{entries.text('target').lower()}"
        return {name: entries.text("goal")} if name in OPTIONS and not entries.get("goal") else {}

    def request(self, scenario: Scenario) -> Request:
        return scenario.request({"goal": scenario.entries.text("goal")})

    def body(self) -> Iterator[Widget]:
        yield DocumentPane().add_class("body", "result")

    def compute(self, request: Request) -> "tuple[PlanAnswer, View]":
        from partialpool.core.scenario.questions.plan import ask_plan

        from ...output.views.plan import plan_view

        answer = ask_plan(request)
        return answer, plan_view(answer)

    def present(self, result: "tuple[PlanAnswer, View]") -> None:
        from ...output.views.plan import plan_basis

        answer, view = result
        blank = "Blank τ² and σ² come from Pool; typed here, they leave its fit alone."
        self._caption = f"{plan_basis(answer)} {blank}"
        # The status line says what the plan assumes, and Pool how the data were read.
        elsewhere = [Paragraph(plan_basis(answer), FAINT), *map(Paragraph, view.cautions)]
        self.query_one(DocumentPane).show([block for block in view.blocks if block not in elsewhere])
        self.fill(
            what_if_tau2=answer.given.get("tau2"), what_if_sigma2=answer.plan.sigma2 if answer.plan else None
        )

    def resting_status(self) -> Line:
        return [(self._caption, FAINT)]

    def view(self, result: "tuple[PlanAnswer, View]") -> View:
        return result[1]
