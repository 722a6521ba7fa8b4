"""Pool: the table of groups with both intervals, over the τ posterior and the variance curve."""

from collections.abc import Iterator
from dataclasses import replace

from textual.binding import Binding
from textual.widget import Widget

from partialpool.core.data.forms import ERRORS, ESTIMATES, MEANS
from partialpool.core.errors import InputError
from partialpool.core.scenario.entries import Entries
from partialpool.core.scenario.example import EIGHT_GROUPS
from partialpool.core.scenario.questions.pool import ask_pool
from partialpool.core.scenario.request import Request

from ...output.document import Block, View
from ...output.views.checks import components_table
from ...output.views.pool import pool_view
from ...output.views.tables import intervals_table
from ...text import STRONG, Line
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
# The tabs, the fields, the foot and the keys.
_FRAME = 5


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

    def body(self) -> Iterator[Widget]:
        self.table = GroupsTable(self.workspace).add_class("body", "result")
        self.plots = DocumentPane().add_class("result")
        self.plots.can_focus = self.plots.display = False
        yield self.table
        yield self.plots

    def on_resize(self) -> None:  # type: ignore[override]
        self.call_later(self._arrange)

    def applies(self, name: str) -> bool:
        form = self.workspace.scenario.sheet.form
        return name != "sigma2" or not (form.measures or form in (ERRORS, ESTIMATES))

    def _arrange(self) -> None:
        height, roomy, sheet = self.app.size.height, self.has_class("roomy"), self.workspace.scenario.sheet
        room = height - _FRAME - 2 * roomy
        rows = HEADER + max(1, len(sheet.rows) + len(sheet.headings)) + 1 + SUMMARIES + roomy
        below = room - rows if room - rows >= _LEAST_PLOTS else _PLOTS_WHEN_TALL * (height >= _TALL)
        self.plots.display = bool(below)
        self.table.styles.height = rows if self.plots.display and below == room - rows else "1fr"
        self.plots.styles.height = "1fr" if below == room - rows else below
        if self.result and self._below != (self.result, below):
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

    def present(self, result: Overview) -> None:
        self._arrange()
        self.table.show(result)

        self.fill(sigma2=result.fit.sigma2)

    def on_groups_table_marked(self) -> None:
        self.changed()

    def mark_wrong(self, error: InputError | None) -> None:
        super().mark_wrong(error)
        self.table.mark_wrong(error)
        if error:
            self._arrange()

    def advice(self, error: InputError) -> str:
        scenario = self.workspace.scenario
        if not scenario.sheet.used_rows:
            form = scenario.sheet.form
            cells = (
                ["its size n", "its mean"] if form is MEANS else [c.name for c in form.columns if not c.rare]
            )
            others = "For counts, ratios or two arms: ctrl+p, Form." if form is MEANS else ""
            return f"Type a name, tab, {', tab, '.join(cells)}, enter; or paste; or ctrl+o. {others}"
        if error.code == "missing":
            return (
                "σ², the variance of one observation, is needed: after the last group, press tab twice and "
                "type it. Or give each an se or sd."
            )
        return ""

    def forget(self) -> None:
        super().forget()
        self.table.start_afresh()
        self.table.focus()
        self._arrange()

    def sentences(self) -> list[Line]:
        said, scenario = self.result.foot if self.result else [], self.workspace.scenario
        return [[(scenario.sheet.reading, STRONG)], *said] if scenario is EIGHT_GROUPS else said

    def flags(self) -> dict[str, str]:
        return {"moments": "yes"} if self.table.shown is ColumnsShown.MOMENTS else {}

    async def action_in_table(self, action: str) -> None:
        await self.table.run_action(action)

    def action_leave_fields(self) -> None:
        self.table.focus()

    def view(self, result: Overview) -> View:
        entries = Entries(result.request.entries | {"moments": ""} | self.flags())
        return pool_view(ask_pool(replace(result.request, entries=entries)))
