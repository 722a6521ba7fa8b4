"""Why: what makes the selected group's integrated interval wider."""

from collections.abc import Iterator

from textual.containers import Horizontal
from textual.widget import Widget

from partialpool.core.scenario.request import Request

from ...output.document import Picture, View
from ..widgets.panel import DocumentPane, Panel
from .kinds import GroupStepper


class WhyPage(GroupStepper[View]):
    NAME = "why"
    HELP = (
        "The integrated variance is the average of (1 − B)se², plus that of B²·Var(μ given τ), plus the "
        "variance of the estimate as τ varies. The last row, where σ is estimated, is how much of it "
        "would go if σ were known."
    )
    KEYS = "↑ ↓ group|^e export"
    AUTO_FOCUS = ""

    def body(self) -> Iterator[Widget]:
        reader = DocumentPane().add_class("result")
        reader.styles.height, reader.can_focus = 10, False
        yield reader
        yield Horizontal(Panel(classes="result"), Panel(classes="result"), classes="plots")

    def flags(self) -> dict[str, str]:
        return {"why": self.selected_group()}

    def compute(self, request: Request) -> View:
        from partialpool.core.scenario.questions.pool import ask_why

        from ...output.views.why import why_view

        return why_view(ask_why(request))

    def present(self, result: View) -> None:
        self.query_one(DocumentPane).show(
            [block for block in result.blocks if not isinstance(block, Picture)]
        )
        for panel, picture in zip(self.query(".plots Panel").results(Panel), result.pictures, strict=True):
            panel.show(picture.draw)

    def view(self, result: View) -> View:
        return result
