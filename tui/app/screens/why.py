"""Why: what makes the selected group's integrated interval wider."""

from collections.abc import Iterator

from textual.containers import Horizontal
from textual.widget import Widget

from partialpool.core.scenario.scenario import Scenario

from ...output.document import Picture, View
from ...output.reproduce import self_contained
from ..widgets.panel import DocumentPane, Panel
from .kinds import GroupStepper


class WhyPage(GroupStepper[View]):
    NAME = "why"
    FIELDS = ()
    KEYS = "↑ ↓ group|^e export"
    AUTO_FOCUS = ""

    def body(self) -> Iterator[Widget]:
        reader = DocumentPane().add_class("result")
        reader.styles.height, reader.can_focus = 8, False
        yield reader
        yield Horizontal(Panel(classes="result"), Panel(classes="result"), classes="plots")

    def compute(self, scenario: Scenario) -> View:
        from partialpool.core.analysis.explanation import explain

        from ...output.views.why import why_view

        fit, name = scenario.fit(), self.app.selected
        return why_view(
            explain(fit, name if name in fit.groups.names else fit.groups.names[0]), fit.tau.plugin
        )

    def present(self, result: View) -> None:
        self.query_one(DocumentPane).show(
            [block for block in result.blocks if not isinstance(block, Picture)]
        )
        for panel, picture in zip(self.query(".plots Panel").results(Panel), result.pictures, strict=True):
            panel.show(picture.draw)

    def view(self, result: View) -> View:
        return result

    def command(self, scenario: Scenario, result: View) -> str:
        return self_contained(scenario, {"why": result.record()["name"]})
