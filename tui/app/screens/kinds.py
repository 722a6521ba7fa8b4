"""Two kinds of screen that recur: one view to read, and one group at a time."""

from collections.abc import Iterator

from textual.binding import Binding
from textual.widget import Widget

from ...output.document import View
from ..widgets.document_pane import DocumentPane
from .page import Page


class DocumentPage(Page[View]):
    """A screen that is one view to read."""

    def body(self) -> Iterator[Widget]:
        yield DocumentPane().add_class("body", "result")

    def present(self, result: View) -> None:
        self.show_document(result.blocks)

    def view(self, result: View) -> View:
        return result


class GroupStepper[R](Page[R]):
    """A screen about the selected group, with keys to step through the others."""

    KEYS = "↑↓ group|tab field|^e export|[] nudge"
    BINDINGS = [Binding("up", "step(-1)"), Binding("down", "step(1)")]  # noqa: RUF012

    def inputs(self) -> object:
        return self.workspace.scenario, self.workspace.selected

    def selected_group(self) -> str:
        names = self.workspace.scenario.sheet.names
        return self.workspace.selected if self.workspace.selected in names else next(iter(names), "")

    def action_step(self, by: int) -> None:
        if names := self.workspace.scenario.sheet.names:
            at = names.index(self.selected_group())
            self.workspace.selected = names[(at + by) % len(names)]
            self.changed()

    def action_leave_fields(self) -> None:
        self.action_step(1)
