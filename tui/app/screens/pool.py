"""Pool: the table of groups with both intervals, over the τ posterior and the variance curve."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from textual.containers import Horizontal
from textual.widget import Widget

from partialpool.core.errors import InputError
from partialpool.core.scenario.request import Request

from ...output.document import View
from ...text import ALERT, FAINT, Line, wrapped
from ..widgets.groups_table import GroupsTable
from ..widgets.panel import Panel
from .page import Page

if TYPE_CHECKING:
    from ..overview import Overview


class PoolPage(Page["Overview"]):
    NAME = "pool"
    FIELDS = ("tau2 sigma2 mu level estimator prior",)
    KEYS = "tab fields|[ ] nudge|space compare|^o open|^z undo|^x apart|^d delete|^r sort|^s save|^e export"
    AUTO_FOCUS = "GroupsTable"

    def body(self) -> Iterator[Widget]:
        self.table = GroupsTable(self.workspace).add_class("result")
        yield self.table
        yield Horizontal(
            *(Panel(id=name, classes="result") for name in ("posterior", "curve", "details")), classes="plots"
        )
        yield Panel(id="sentence", classes="result")

    def on_resize(self) -> None:  # type: ignore[override]
        self._arrange()

    def _arrange(self) -> None:
        width, height = self.app.size
        below = max(7, min(18, height // 3)) + 2 * (height >= 30)
        self.table.styles.height = max(
            4, min(max(10, len(self.workspace.scenario.sheet.rows) + 3), height - below - 7 + (height < 26))
        )
        self.query_one("#sentence").styles.height = max(
            2, min(3, len(_sentence(self.result, width, 0)) if self.result else 0)
        )
        self.query_one("#details").styles.width = 29 if width < 110 else 40
        self.query_one("#curve").display = bool(self.result and self.result.variance_chart) and width >= 76

    def sync(self) -> None:
        super().sync()
        self.table.sync()

    def compute(self, request: Request) -> "Overview":
        from ..overview import Overview

        return Overview(request, self.table.marks)

    def present(self, result: "Overview") -> None:
        from ...plots.terminal import draw_chart

        self._arrange()
        self.table.show(result)
        unbounded = "τ has no posterior to draw: there are too few groups for this prior."
        self.query_one("#posterior", Panel).show(
            partial(draw_chart, result.tau_chart)
            if result.tau_chart
            else lambda width, _: wrapped(unbounded, width, FAINT)
        )
        if result.variance_chart:
            self.query_one("#curve", Panel).show(partial(draw_chart, result.variance_chart))
        self.query_one("#sentence", Panel).show(partial(_sentence, result))
        self.on_groups_table_moved()
        self.fill(sigma2=result.fit.sigma2)

    def on_groups_table_moved(self) -> None:
        if self.result:
            self.query_one("#details", Panel).show(partial(self.result.details, self.workspace.selected))

    def on_groups_table_marked(self) -> None:
        self.changed()

    def mark_wrong(self, error: InputError | None) -> None:
        super().mark_wrong(error)
        self.table.mark_wrong(error)

    def forget(self) -> None:
        super().forget()
        self.table.start_afresh()
        self.table.focus()

    def resting_status(self) -> Line:
        """Failed checks come first, then what the fit assumed, then how the data were read."""
        reading = self.workspace.scenario.sheet.reading
        if self.result is None:
            return [(reading, FAINT)]
        said = [*self.result.warnings, *self.result.assumptions, reading]
        return [(" ".join(said), ALERT if self.result.warnings else FAINT)]

    def action_leave_fields(self) -> None:
        self.table.focus()

    def view(self, result: "Overview") -> View:
        from partialpool.core.scenario.questions.pool import ask_pool

        from ...output.views.pool import pool_view

        return pool_view(ask_pool(result.request))


def _sentence(result: "Overview", width: int, height: int) -> list[Line]:
    fit, codes = result.fit, {note.code for note in result.notes}
    pointer = " Few groups: see F7." if "few-groups" in codes or not fit.proper else ""
    pointer += " Coefficients: F6." if fit.groups.covariates else ""
    return wrapped(result.notes[0].text + pointer, width, "" if fit.proper else ALERT)
