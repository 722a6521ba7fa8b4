"""Coverage: which interval keeps its promise on this design."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from textual import events
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widget import Widget

from partialpool.core.errors import InputError
from partialpool.core.numbers import percent
from partialpool.core.scenario.request import Request

from ...output.document import Picture, View
from ...text import FAINT, Line
from ..widgets.panel import DocumentPane, Panel
from ..workspace import Workspace
from .page import Page, Superseded

if TYPE_CHECKING:
    from partialpool.core.analysis.coverage import Coverage

_BAR = 30


class CoveragePage(Page["Coverage"]):
    NAME = COMMAND = "coverage"
    HELP = (
        "cover is the share of intervals that hold the truth, and se its standard error over datasets; "
        "naive wrongly takes intervals as independent. ratio is k, the integrated width over the "
        "method's, and by width is 2Φ(z/k) − 1, the coverage that k alone predicts. rmse is the "
        "estimates' error."
    )
    FIELDS = ("tau datasets seed level prior",)
    KEYS = "← → τ|tab field|esc cancel|^r rerun|^e export"
    BINDINGS = [  # noqa: RUF012
        Binding("left", "step(-1)"),
        Binding("right", "step(1)"),
        Binding("escape", "cancel"),
        Binding("ctrl+r", "rerun"),
    ]
    AUTO_FOCUS = "DocumentPane"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)

        self._step, self._cancelled, self._done = 2, -1, 0.0
        self._caption, self._in_view = "", True

    def body(self) -> Iterator[Widget]:
        yield Horizontal(
            Panel(id="by-tau", classes="result"), Panel(id="by-group", classes="result"), classes="plots"
        )
        yield DocumentPane().add_class("body", "result")

    def compute(self, request: Request) -> "Coverage":
        from partialpool.core.scenario.questions.coverage import ask_coverage

        self._done = 0.0
        return ask_coverage(request, partial(self._progress, self.working_on))

    def _progress(self, generation: int, share: float) -> None:
        if generation != self.generation or not self.is_running:
            raise Superseded
        if generation == self._cancelled or not self._in_view:
            raise InputError("The simulation was cancelled; ctrl+r runs it again.")
        if int(share * _BAR) != int(self._done * _BAR):
            self.post_message(events.Callback(self.show_status))
        self._done = share

    def on_screen_suspend(self) -> None:
        self._in_view = self.is_current

    def on_screen_resume(self) -> None:
        self._in_view = True
        if self.error:
            self.changed()

    def busy_status(self) -> Line:
        return [
            (f"Simulating {'█' * int(self._done * _BAR):░<{_BAR}} {percent(self._done, 0)}; esc cancels", "")
        ]

    def present(self, result: "Coverage") -> None:
        from ...output.views.coverage import against_group, against_tau, coverage_basis, run_blocks

        self._step = min(self._step, len(result.runs) - 1)
        run = sorted(result.runs, key=lambda run: run.tau)[self._step]
        self.query_one("#by-tau", Panel).show(Picture(partial(against_tau, result, run)).draw)
        self.query_one("#by-group", Panel).show(Picture(partial(against_group, result, run)).draw)
        self.query_one(DocumentPane).show(run_blocks(result, run))
        zeros = ", ".join(f"{percent(share, 0)} by {name}" for name, share in run.zero_share.items())
        self._caption = f"τ estimated as 0: {zeros}. For θ; {coverage_basis(result)}."
        self.fill(tau=" ".join(f"{run.tau:g}" for run in result.runs), datasets=str(result.datasets))

    def resting_status(self) -> Line:
        return [(self._caption, FAINT)]

    def action_step(self, by: int) -> None:
        if self.result and self.settled and not self.error:
            self._step = max(0, self._step + by)
            self.present(self.result)
            self.show_status()

    def action_cancel(self) -> None:
        self._cancelled = self.generation

    def action_rerun(self) -> None:
        self.changed()

    def view(self, result: "Coverage") -> View:
        from ...output.views.coverage import coverage_view

        return coverage_view(result)
