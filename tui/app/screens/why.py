"""Why: what makes the selected group's integrated interval wider."""

from collections.abc import Iterator

from textual.widget import Widget

from partialpool.core.scenario.questions.pool import ask_why
from partialpool.core.scenario.request import Request

from ...output.document import View
from ...output.views.why import why_view
from ..widgets.document_pane import DocumentPane
from .kinds import GroupStepper


class WhyPage(GroupStepper[View]):
    NAME = "why"
    HELP = (
        "The integrated variance is the average of (1 − B)se², plus that of B²·Var(μ given τ), plus the "
        "variance of the estimate as τ varies. The last row, where σ is estimated, is how much of it "
        "would go if σ were known."
    )
    KEYS = "↑↓ group|^e export"
    AUTO_FOCUS = ""

    def body(self) -> Iterator[Widget]:
        reader = DocumentPane().add_class("body", "result")
        reader.can_focus = False
        yield reader

    def flags(self) -> dict[str, str]:
        return {"why": self.selected_group()}

    def compute(self, request: Request) -> View:
        return why_view(ask_why(request))

    def present(self, result: View) -> None:
        self.show_document(result.blocks)

    def view(self, result: View) -> View:
        return result
