"""Coverage: which interval keeps its promise on this design."""

from collections.abc import Iterator
from functools import partial

from textual.binding import Binding
from textual.widget import Widget

from partialpool.core.analysis.coverage import Coverage
from partialpool.core.errors import InputError
from partialpool.core.numbers import as_typed, percent
from partialpool.core.scenario.questions.coverage import coverage_so_far
from partialpool.core.scenario.request import Request

from ...output.document import Paragraph, Picture, View
from ...output.views.coverage import coverage_basis, coverage_view, run_blocks
from ...text import FAINT, STRONG, Line
from ..widgets.document_pane import DocumentPane
from ..workspace import Workspace
from .page import Page


class CoveragePage(Page[Coverage]):
    NAME = COMMAND = "coverage"
    HELP = (
        "Coverage is the share of intervals that hold the truth. Misses come in clumps, so its se is taken "
        "over datasets. 'Wider if integrated' is k, the integrated width over the method's, and 'cover due "
        "to width' is 2Φ(z/k) − 1, the coverage that k alone predicts."
    )
    FIELDS = ("tau datasets seed level prior",)
    KEYS = "←→ true τ|pgdn groups|^e export|tab field|^r rerun"
    BINDINGS = [  # noqa: RUF012
        Binding("left", "step(-1)"),
        Binding("right", "step(1)"),
        Binding("escape", "cancel"),
        Binding("ctrl+r", "rerun"),
    ]
    AUTO_FOCUS = "DocumentPane"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._chosen: float | None = None
        self._cancelled, self._in_view = -1, True

    def body(self) -> Iterator[Widget]:
        yield DocumentPane().add_class("body", "result")

    def compute(self, request: Request) -> Coverage:
        for result in coverage_so_far(request):
            self.publish(result)
        return result

    def hear(self, generation: int, doing: str, share: float | None) -> None:
        super().hear(generation, doing, share)
        if generation == self._cancelled or not self._in_view:
            raise InputError("The simulation was cancelled; ctrl+r runs it again.")

    def on_screen_suspend(self) -> None:
        self._in_view = self.is_current

    def on_screen_resume(self) -> None:
        self._in_view = True
        if self.error:
            self.changed()

    def busy_status(self) -> Line:
        return [*super().busy_status(), ("of the next τ; esc cancels", FAINT)]

    def _place(self, result: Coverage) -> int:
        taus = [run.tau for run in result.runs]
        return taus.index(self._chosen) if self._chosen in taus else len(taus) // 2

    def present(self, result: Coverage) -> None:
        run = result.runs[self._place(result)]
        pictures = [Picture(result.against_tau, 8), Picture(partial(result.against_group, run), 8)]
        zeros = ", ".join(f"{percent(share, 0)} by {name}" for name, share in run.zero_share.items())
        basis = Paragraph(f"τ estimated as 0: {zeros}. For θ; {coverage_basis(result)}.")
        self.show_document([Paragraph(result.caption(), STRONG), *pictures, *run_blocks(result, run), basis])
        self.fill(tau=" ".join(as_typed(run.tau) for run in result.runs), datasets=str(result.datasets))

    def action_step(self, by: int) -> None:
        if self.result and not self.error:
            runs = self.result.runs
            self._chosen = runs[max(0, min(len(runs) - 1, self._place(self.result) + by))].tau
            self.present(self.result)
            self.show_status()

    def action_cancel(self) -> None:
        self._cancelled = self.generation

    def action_rerun(self) -> None:
        self.changed()

    def view(self, result: Coverage) -> View:
        return coverage_view(result)
