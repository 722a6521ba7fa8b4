"""What every screen shares: tabs, fields, a status line, and results computed on a worker."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import ClassVar, Generic, NamedTuple, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.timer import Timer
from textual.widget import Widget
from textual.widgets import Label

from partialpool.core.errors import InputError
from partialpool.core.numbers import Number
from partialpool.core.scenario.options import OPTIONS
from partialpool.core.scenario.request import Request
from partialpool.core.scenario.scenario import Scenario

from ...output.document import View
from ...text import ALERT, FAINT, Line, wrapped
from ..widgets.bars import SMALLEST, footer, tabs, too_small
from ..widgets.option_field import OptionField
from ..widgets.panel import DocumentPane, Panel, Result
from ..workarounds import QuietScreen
from ..workspace import Workspace

R = TypeVar("R")

_STATUS_LINES = 3
# Keys that arrive closer together than this are one burst, and get one repaint.
_SETTLE = 0.012
_PATIENCE = 0.15


class Superseded(Exception):
    """Ends a long computation whose result nobody is waiting for."""


class Export(NamedTuple):
    view: Callable[[], View]
    command: Callable[[], str]


class Page(QuietScreen, Generic[R]):
    """One computation runs at a time, and its result is dropped if the scenario has moved on."""

    NAME: ClassVar[str]
    HELP: ClassVar[str] = ""
    # The options that it has fields for, a row to a string.
    FIELDS: ClassVar[tuple[str, ...]] = ()
    # The command that gives the same result, and the switch that asks for it.
    COMMAND: ClassVar[str] = "pool"
    SWITCH: ClassVar[str] = ""
    KEYS: ClassVar[str] = "tab field|[ ] nudge|^e export"
    BINDINGS = [Binding("pagedown", "read(1)"), Binding("pageup", "read(-1)")]  # noqa: RUF012

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.result: R | None = None
        self.error: InputError | None = None
        self.generation, self.working_on, self._shown = 0, 0, -1
        self._asked: object = None
        self._computing = False
        self._timer: Timer | None = None

    def body(self) -> Iterator[Widget]:
        raise NotImplementedError

    def compute(self, request: Request) -> R:
        """Runs on a worker thread."""
        raise NotImplementedError

    def present(self, result: R) -> None:
        raise NotImplementedError

    def view(self, result: R) -> View:
        """What export and copy write."""
        raise NotImplementedError

    def flags(self) -> dict[str, str]:
        """What the screen asks for beyond the scenario, as the command's options."""
        return {self.SWITCH: "yes"} if self.SWITCH else {}

    def request(self, scenario: Scenario) -> Request:
        return scenario.request(self.flags())

    def for_export(self) -> Export | None:
        if self.result is None or self.error or not self.settled:
            self.workspace.say("There is no current result to write.", alert=True)
            return None
        from ...output.reproduce import self_contained

        command = partial(
            self_contained, self.COMMAND, self.workspace.scenario, self.flags() | {"plot": "yes"}
        )
        return Export(partial(self.view, self.result), command)

    def forget(self) -> None:
        """Results for other data altogether are not stale, but wrong."""
        self.result, self._asked = None, None
        self.generation += 1
        for panel in self.query("Panel.result").results(Panel):
            panel.say()
        for reader in self.query(DocumentPane):
            reader.show(())
        for field in self.query(OptionField):
            field.fill(None)

    def on_mount(self) -> None:
        self._prior_field = next(self.query("#prior").results(OptionField), None)

    def compose(self) -> ComposeResult:
        yield Panel(classes="bar", draw=partial(tabs, self.NAME))
        for row in self.FIELDS:
            with Horizontal(classes="fields"):
                for name in row.split():
                    yield Label(classes="label", id=f"label-{name}", markup=False)
                    yield OptionField(OPTIONS[name], self.workspace)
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
        for field in self.query(OptionField):
            field.sync()
            label = self.query_one(f"#label-{field.id}", Label)
            if label.content != field.label:
                label.update(field.label)
        if self.inputs() != self._asked:
            self.changed()

    def inputs(self) -> object:
        return self.workspace.scenario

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
            self.app.in_background(
                partial(self._work, self.request(self.workspace.scenario), self.generation)
            )
        self._timer = self.set_timer(_PATIENCE, self.show_status)

    def _work(self, request: Request, generation: int) -> Callable[[], None]:
        outcome: R | InputError | None
        try:
            outcome = self.compute(request)
            if self._prior_field is not None:
                from partialpool.core.analysis.sensitivity import standard_priors

                self._prior_field.choices = [str(prior) for prior in standard_priors(request.fit())]
        except InputError as error:
            outcome = error
        except Superseded:
            outcome = None
        return partial(self._finish, outcome, generation)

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
        for field in self.query(OptionField):
            field.set_class(
                error is not None and error.row is None and self.field_for(error) == field.id, "wrong"
            )

    def field_for(self, error: InputError) -> str | None:
        """Of the fields that the error could mean, the last that has text, or else the first."""
        called = next(
            (o.stored_as for o in OPTIONS.values() if o.called == error.field and o.stored_as), error.field
        )
        fields = [field for field in self.query(OptionField) if field.option.called == called]
        return next((field.id for field in (*(f for f in fields[::-1] if f.value), *fields)), None)

    def fill(self, **values: Number | str | None) -> None:
        for name, value in values.items():
            self.query_one(f"#{name}", OptionField).fill(value)

    def resting_status(self) -> Line:
        return [(self.workspace.scenario.sheet.reading, FAINT)]

    def show_status(self) -> None:
        for widget in self.query(".result").results(Result):
            widget.stale = self.error is not None or not self.settled
        line = self.resting_status() if self.settled else self.busy_status()
        if self.workspace.notice:
            line = [(self.workspace.notice, ALERT if self.workspace.notice_is_alert else "")]
        elif self.error and self.settled:
            line = [(f"{'Stale. ' if self.result else ''}{self.error}", ALERT)]
        elif problem := self.workspace.autosave.problem:
            line = [(problem, ALERT)]
        status = self.query_one("#status", Panel)
        text, style = line[0]
        lines = wrapped(text, self.size.width or 80, style)
        if len(lines) > _STATUS_LINES:
            more = " … more: F6" if line == self.resting_status() else " …"
            last = lines[_STATUS_LINES - 1][0][0][: max(0, self.size.width - len(more))]
            lines[_STATUS_LINES - 1 :] = [[(last + more, style)]]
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
