"""Two kinds of screen that recur: one view to read, and one group at a time."""

from collections.abc import Iterator
from typing import ClassVar

from textual.binding import Binding
from textual.widget import Widget

from partialpool.core.scenario.scenario import Scenario

from ...output.document import View
from ...output.reproduce import self_contained
from ..widgets.panel import DocumentPane
from .page import Page, R


class DocumentPage(Page[View]):
    """A screen that is one view to read."""

    EXTRA: ClassVar[str]

    def body(self) -> Iterator[Widget]:
        yield DocumentPane().add_class("body", "result")

    def present(self, result: View) -> None:
        self.query_one(DocumentPane).show(result.blocks)

    def view(self, result: View) -> View:
        return result

    def command(self, scenario: Scenario, result: View) -> str:
        return self_contained(scenario, {self.EXTRA: "yes"})


class GroupStepper(Page[R]):
    """A screen about the selected group, with keys to step through the others."""

    KEYS = "↑ ↓ group|tab field|[ ] nudge|^e export"
    BINDINGS = [Binding("up", "step(-1)"), Binding("down", "step(1)")]  # noqa: RUF012

    def inputs(self) -> object:
        return self.app.scenario, self.app.selected

    def action_step(self, by: int) -> None:
        sheet = self.app.scenario.sheet
        if names := [sheet.name(row) for row, cells in enumerate(sheet.rows) if any(cells)]:
            at = names.index(self.app.selected) if self.app.selected in names else 0
            self.app.selected = names[(at + by) % len(names)]
            self.changed()

    def action_leave_fields(self) -> None:
        self.action_step(1)
