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
from partialpool.core.scenario import fields
from partialpool.core.scenario.scenario import Scenario

from ...output.document import View
from ...output.reproduce import self_contained
from ...text import FAINT, Line
from ..widgets.field import Spec
from ..widgets.panel import DocumentPane, Panel
from .page import LEVEL, PRIOR, Page, Superseded

if TYPE_CHECKING:
    from partialpool.core.analysis.coverage import Coverage

_BAR = 30


class CoveragePage(Page["Coverage"]):
    NAME = "coverage"
    FIELDS = (
        (Spec("tau", "true τ", 15), Spec("datasets", "datasets", 6), Spec("seed", "seed", 3), LEVEL, PRIOR),
    )
    KEYS = "← → τ|tab field|esc cancel|^r rerun|^e export"
    BINDINGS = [  # noqa: RUF012
        Binding("left", "step(-1)"),
        Binding("right", "step(1)"),
        Binding("escape", "cancel"),
        Binding("ctrl+r", "rerun"),
    ]
    AUTO_FOCUS = "DocumentPane"

    def __init__(self) -> None:
        super().__init__()
        self._step, self._cancelled, self._done = 2, -1, 0.0
        self._caption = ""

    def body(self) -> Iterator[Widget]:
        yield Horizontal(
            Panel(id="by-tau", classes="result"), Panel(id="by-group", classes="result"), classes="plots"
        )
        yield DocumentPane().add_class("body", "result")

    def compute(self, scenario: Scenario) -> "Coverage":
        from partialpool.core.analysis.coverage import coverage, typical_taus

        fit, self._done = scenario.fit(), 0.0
        taus = fields.numbers(scenario.fields, "tau") or typical_taus(fit)
        options = fields.given(scenario.fields, "datasets", "seed")
        return coverage(fit, tau=taus, progress=partial(self._progress, self.working_on), **options)

    def _progress(self, generation: int, share: float) -> None:
        if generation != self.generation or not self.app.is_running:
            raise Superseded
        if generation == self._cancelled or not self.is_current:
            raise InputError("The simulation was cancelled; ctrl+r runs it again.")
        if int(share * _BAR) != int(self._done * _BAR):
            self.post_message(events.Callback(self.show_status))
        self._done = share

    def on_screen_resume(self) -> None:
        if self.error:
            self.changed()

    def busy_status(self) -> Line:
        return [
            (f"Simulating {'█' * int(self._done * _BAR):░<{_BAR}} {percent(self._done, 0)}; esc cancels", "")
        ]

    def present(self, result: "Coverage") -> None:
        from ...output.views.coverage import against_group, against_tau, run_blocks

        self._step = min(self._step, len(result.runs) - 1)
        run = sorted(result.runs, key=lambda run: run.tau)[self._step]
        self.query_one("#by-tau", Panel).show(against_tau(result, run).draw)
        self.query_one("#by-group", Panel).show(against_group(result, run).draw)
        self.query_one(DocumentPane).show(run_blocks(result, run))
        zeros = ", ".join(f"{percent(share, 0)} by {name}" for name, share in run.zero_share.items())
        self._caption = f"Datasets with τ estimated as 0: {zeros}."
        self.fill(tau=" ".join(f"{run.tau:g}" for run in result.runs))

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

        return coverage_view(result, self.app.scenario.sheet.reading)

    def command(self, scenario: Scenario, result: "Coverage") -> str:
        return self_contained(
            scenario.with_field("tau", " ".join(repr(run.tau) for run in result.runs)), {}, "coverage"
        )
