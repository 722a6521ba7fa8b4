"""What every screen shares: tabs, fields, a status line, and results computed on a worker."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, ClassVar, Generic, NamedTuple, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.reactive import Reactive
from textual.screen import Screen
from textual.timer import Timer
from textual.widget import Widget
from textual.widgets import Label

from partialpool.core.errors import InputError
from partialpool.core.scenario.scenario import Scenario

from ...output.document import View
from ...output.reproduce import self_contained
from ...text import ALERT, FAINT, Line, wrapped
from ..widgets.bars import SMALLEST, footer, tabs, too_small
from ..widgets.field import Field, Spec
from ..widgets.panel import DocumentPane, Panel, Result

if TYPE_CHECKING:
    from ..app import PartialPool

R = TypeVar("R")

TAU2, SIGMA2 = Spec("tau2", "τ²", blank="estim."), Spec("sigma2", "σ²")
LEVEL, PRIOR = Spec("level", "level", 5), Spec("prior", "prior", "1fr")
CORRELATION = (Spec("correlation", "ρ", 5, "0"), Spec("structure", "as", 6))

# Keys that arrive closer together than this are one burst, and get one repaint.
_SETTLE = 0.012
_PATIENCE = 0.15


class Superseded(Exception):
    """Ends a long computation whose result nobody is waiting for."""


class Export(NamedTuple):
    view: Callable[[], View]
    command: Callable[[], str]


class Page(Screen[None], Generic[R]):
    """One computation runs at a time, and its result is dropped if the scenario has moved on."""

    app: "PartialPool"

    # Textual's own repaints the whole screen at every change of focus.
    focused: Reactive[Widget | None] = Reactive(None, repaint=False)

    NAME: ClassVar[str]
    FIELDS: ClassVar[tuple[tuple[Spec, ...], ...]]
    KEYS: ClassVar[str] = "tab field|[ ] nudge|^e export"
    BINDINGS = [Binding("pagedown", "read(1)"), Binding("pageup", "read(-1)")]  # noqa: RUF012

    def __init__(self) -> None:
        super().__init__()
        self.result: R | None = None
        self.error: InputError | None = None
        self.generation, self.working_on, self._shown = 0, 0, -1
        self._asked: object = None
        self._computing = False
        self._timer: Timer | None = None

    def body(self) -> Iterator[Widget]:
        raise NotImplementedError

    def compute(self, scenario: Scenario) -> R:
        """Runs on a worker thread."""
        raise NotImplementedError

    def present(self, result: R) -> None:
        raise NotImplementedError

    def view(self, result: R) -> View:
        """What export and copy write."""
        raise NotImplementedError

    def command(self, scenario: Scenario, result: R) -> str:
        """A command that gives the same result."""
        return self_contained(scenario, {})

    def for_export(self) -> Export | None:
        if self.result is None or self.error or not self.settled:
            self.app.say("There is no current result to write.", alert=True)
            return None
        return Export(partial(self.view, self.result), partial(self.command, self.app.scenario, self.result))

    def forget(self) -> None:
        """Results for other data altogether are not stale, but wrong."""
        self.result, self._asked = None, None
        self.generation += 1
        for panel in self.query("Panel.result").results(Panel):
            panel.say()
        for reader in self.query(DocumentPane):
            reader.show(())
        for field in self.query(Field):
            field.fill(None)

    def on_mount(self) -> None:
        self.app.pages.append(self)
        self._prior_field = next(self.query("#prior").results(Field), None)

    def compose(self) -> ComposeResult:
        yield Panel(classes="bar", draw=partial(tabs, self.NAME))
        for row in self.FIELDS:
            with Horizontal(classes="fields"):
                for spec in row:
                    yield Label(classes="label", id=f"label-{spec.name}", markup=False)
                    yield Field(spec)
        yield from self.body()
        yield Panel(id="status", classes="bar")
        yield Panel(classes="bar", draw=partial(footer, self.KEYS))
        yield Panel(id="too-small", draw=too_small)

    def on_resize(self, event: events.Resize) -> None:
        self.set_class(event.size.width < SMALLEST[0] or event.size.height < SMALLEST[1], "cramped")
        self.set_class(event.size.height >= 30, "roomy")

    def on_screen_resume(self) -> None:
        self.sync()
        self.show_status()

    def sync(self) -> None:
        """Show the scenario's text, and compute again if it is not the one last asked about."""
        for field in self.query(Field):
            field.sync()
            label = self.query_one(f"#label-{field.id}", Label)
            if label.content != field.label:
                label.update(field.label)
        if self.inputs() != self._asked:
            self.changed()

    def inputs(self) -> object:
        return self.app.scenario

    def changed(self) -> None:
        self._asked = self.inputs()
        self.generation += 1
        if self._timer:
            self._timer.stop()
        self._timer = self.set_timer(_SETTLE, self._start)

    @property
    def settled(self) -> bool:
        return self._shown == self.generation

    def _start(self) -> None:
        if not self.app.waiting_keys.empty():
            self._timer = self.set_timer(_SETTLE, self._start)
            return
        if not self._computing and not self.settled:
            self._computing, self.working_on = True, self.generation
            self.run_worker(partial(self._work, self.app.scenario, self.generation), thread=True)
        self._timer = self.set_timer(_PATIENCE, self.show_status)

    def _work(self, scenario: Scenario, generation: int) -> None:
        outcome: R | InputError | None
        try:
            outcome = self.compute(scenario)
            if self._prior_field is not None:
                from partialpool.core.analysis.sensitivity import standard_priors

                self._prior_field.choices = [str(prior) for prior in standard_priors(scenario.fit())]
        except InputError as error:
            outcome = error
        except Superseded:
            outcome = None
        self.post_message(events.Callback(partial(self._finish, outcome, generation)))

    def _finish(self, outcome: R | InputError | None, generation: int) -> None:
        self._computing = False
        if generation != self.generation or outcome is None:
            self._start()
            return
        self._shown, self.error = generation, outcome if isinstance(outcome, InputError) else None
        with self.app.batch_update():
            if not isinstance(outcome, InputError):
                self.result = outcome
                self.present(outcome)
            self.mark_wrong(self.error)
            self.show_status()

    def mark_wrong(self, error: InputError | None) -> None:
        for field in self.query(Field):
            field.set_class(
                error is not None and error.row is None and self.field_for(error) == field.id, "wrong"
            )

    def field_for(self, error: InputError) -> str | None:
        return "correlation" if error.field == "ar1" else error.field

    def fill(self, **values: float | str | None) -> None:
        for name, value in values.items():
            self.query_one(f"#{name}", Field).fill(value)

    def resting_status(self) -> Line:
        return [(self.app.scenario.sheet.reading, FAINT)]

    def show_status(self) -> None:
        for widget in self.query(".result").results(Result):
            widget.stale = self.error is not None or not self.settled
        line = self.app.message or (self.resting_status() if self.settled else self.busy_status())
        if self.error and self.settled and not self.app.message:
            line = [(f"{'Stale. ' if self.result else ''}{self.error}", ALERT)]
        status = self.query_one("#status", Panel)
        text, style = line[0]
        lines = wrapped(text, self.size.width or 80, style)[:3]
        if status.styles.height is None or status.styles.height.value != len(lines):
            status.styles.height = len(lines)
        status.say(*lines)

    def busy_status(self) -> Line:
        return [("Computing…", "")]

    def action_leave_fields(self) -> None:
        self.action_read(1)

    def action_read(self, direction: int) -> None:
        for reader in self.query(DocumentPane):
            reader.scroll_relative(
                y=direction * max(1, reader.size.height - 2), animate=False, immediate=True
            )
