"""Priors: does the choice of prior matter?"""

from collections.abc import Iterator
from dataclasses import replace

from textual.binding import Binding
from textual.widget import Widget

from partialpool.core.analysis.sensitivity import Sensitivity
from partialpool.core.scenario.questions.pool import ask_priors
from partialpool.core.scenario.request import Request

from ...output.document import View
from ...output.views.priors import priors_view
from ..widgets.document_pane import DocumentPane
from .page import Page


class PriorsPage(Page[Sensitivity]):
    NAME, SWITCH = "priors", "sensitivity"
    HELP = "A shift is how far a group's endpoint moves under another prior, over its interval's width."
    FIELDS = ("prior level",)
    KEYS = "↑↓ other prior|[] own prior|^e export"
    BINDINGS = [Binding("up", "step(-1)"), Binding("down", "step(1)")]  # noqa: RUF012
    _steps = 0

    def body(self) -> Iterator[Widget]:
        reader = DocumentPane().add_class("body", "result")
        reader.can_focus = False
        yield reader

    def compute(self, request: Request) -> Sensitivity:
        return ask_priors(request)

    def present(self, result: Sensitivity) -> None:
        against = 1 + (result.against - 1 + self._steps) % (len(result.priors) - 1)
        self.show_document(priors_view(replace(result, against=against), with_forest_alone=True).blocks)

    def action_step(self, by: int) -> None:
        if self.result:
            self._steps += by
            self.present(self.result)

    def action_leave_fields(self) -> None:
        self.action_step(1)

    def view(self, result: Sensitivity) -> View:
        return priors_view(result)
