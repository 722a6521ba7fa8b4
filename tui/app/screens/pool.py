"""Pool: the table of groups with both intervals, over the τ posterior and the variance curve."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib import import_module

from textual.binding import Binding
from textual.widget import Widget

from partialpool.core.data.forms import MEANS
from partialpool.core.errors import InputError, cause_of
from partialpool.core.scenario.entries import Entries
from partialpool.core.scenario.questions.pool import ask_pool
from partialpool.core.scenario.request import Request

from ...output.document import Block, Paragraph, View
from ...output.views.checks import components_table
from ...output.views.pool import pool_view
from ...output.views.tables import intervals_table
from ...text import FAINT, STRONG, Line
from ..columns_shown import ColumnsShown
from ..overview import Overview
from ..widgets.document_pane import DocumentPane
from ..widgets.grid import HEADER, SUMMARIES
from ..widgets.groups_table import GroupsTable
from .page import Page

# Rows come first: the plots show if the rows leave them this much, or in a tall terminal.
_LEAST_PLOTS, _PLOTS_WHEN_TALL, _TALL = 5, 10, 40
# With this much room under the table, the variance components join them.
_ROOM_FOR_MORE = 20
_TIME_TO_PAINT = 0.04


class PoolPage(Page[Overview]):
    NAME = "pool"
    FIELDS = ("tau2 sigma2 mu level estimator prior",)
    KEYS = (
        "^k columns|^r sort|^o open|^e export|tab fields|[] nudge|space compare|^z undo|^x apart|^d delete"
        "|^s save"
    )
    # The footer offers these, so they work from a field too, where ctrl+k would delete text.
    BINDINGS = [  # noqa: RUF012
        Binding("ctrl+k", "in_table('next_columns')", priority=True),
        Binding("ctrl+r", "in_table('sort')", priority=True),
    ]
    AUTO_FOCUS = "GroupsTable"
    _below: tuple[object, int] = (None, 0)
    _can_plot = False

    def body(self) -> Iterator[Widget]:
        self.table = GroupsTable(self.workspace).add_class("body", "result")
        self.plots = DocumentPane().add_class("result")
        self.plots.can_focus = self.plots.display = False
        yield self.table
        yield self.plots

    def on_resize(self) -> None:  # type: ignore[override]
        self.call_later(self._arrange)

    def status_room(self) -> int:
        return super().status_room() + (not self.plots.display)

    def _arrange(self) -> None:
        height, roomy = self.app.size.height, self.has_class("roomy")
        status = min(super().status_room(), len(self.status_lines(self.resting_status())))
        room = height - 3 - 2 * roomy - max(1, status)
        rows = HEADER + max(1, len(self.workspace.scenario.sheet.rows)) + 1 + SUMMARIES + roomy
        below = room - rows if room - rows >= _LEAST_PLOTS else _PLOTS_WHEN_TALL * (height >= _TALL)
        self.plots.display = bool(below)
        self.table.styles.height = rows if self.plots.display and below == room - rows else "1fr"
        self.plots.styles.height = "1fr" if below == room - rows else below
        if self.result and self._can_plot and self._below != (self.result, below):
            self._below = self.result, below
            self.plots.show(self._under_the_table(self.result, below))

    def _under_the_table(self, result: Overview, room: int) -> list[Block]:

        blocks: list[Block] = [picture._replace(height=_LEAST_PLOTS) for picture in result.pictures]
        if room >= _ROOM_FOR_MORE:
            blocks.append(components_table(result.fit))
            if 0 < len(coefficients := result.fit.coefficients) <= room - _ROOM_FOR_MORE:
                blocks.append(intervals_table(result.fit, "Coefficients", coefficients))
        return blocks

    def sync(self) -> None:
        super().sync()
        self.table.sync()

    def compute(self, request: Request) -> Overview:

        return Overview(request, self.table.marks)

    def _load_plots(self) -> Callable[[], None]:
        """plotext takes longer to load than the first numbers do, so they are painted first."""
        time.sleep(_TIME_TO_PAINT)
        import_module("plotext")
        self._can_plot = True
        return self._arrange

    def present(self, result: Overview) -> None:
        self._arrange()
        self.table.show(result)
        if not self._can_plot:
            self.app.in_background(self._load_plots)
        self.fill(sigma2=result.fit.sigma2)

    def on_groups_table_marked(self) -> None:
        self.changed()

    def mark_wrong(self, error: InputError | None) -> None:
        super().mark_wrong(error)
        self.table.mark_wrong(error)
        if error:
            self._arrange()

    def advise(self, advice: str) -> None:
        """Under the table, which must not move while it is typed into."""
        if self.result is None or not self._can_plot:
            self.plots.show([Paragraph(advice, STRONG)])

    def advice(self, error: InputError) -> str:
        scenario = self.workspace.scenario
        if not scenario.sheet.used_rows:
            form = scenario.sheet.form
            cells = (
                ["its size n", "its mean"] if form is MEANS else [c.name for c in form.columns if not c.rare]
            )
            return (
                f"Type a group's name, tab, {', tab, '.join(cells)}, enter. Or paste a table, or press "
                "ctrl+o to open a file. For counts, ratios or two arms, press ctrl+p and choose Form."
            )
        if error.field == "sigma2" and cause_of(error).startswith("needed with"):
            return (
                "After the last group, press tab twice and type σ², the variance of one observation. "
                "Or give each group an se or an sd."
            )
        return ""

    def forget(self) -> None:
        super().forget()
        self.table.start_afresh()
        self.table.focus()
        self._arrange()

    def resting_status(self) -> Line:
        """Until anything is changed, how a file was read comes before the remarks on its fit."""
        workspace = self.workspace
        urgent, remarks = (self.result.urgent, self.result.remarks) if self.result else ([], [])
        reading = workspace.scenario.sheet.reading, FAINT
        beginning = workspace.work.beginning
        just_read = workspace.source and beginning and beginning.scenario is workspace.scenario
        return [*urgent, reading, *remarks] if just_read else [*urgent, *remarks, reading]

    def flags(self) -> dict[str, str]:
        return {"moments": "yes"} if self.table.shown is ColumnsShown.MOMENTS else {}

    async def action_in_table(self, action: str) -> None:
        await self.table.run_action(action)

    def action_leave_fields(self) -> None:
        self.table.focus()

    def view(self, result: Overview) -> View:

        entries = Entries(result.request.entries | {"moments": ""} | self.flags())
        return pool_view(ask_pool(replace(result.request, entries=entries)))
