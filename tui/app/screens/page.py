"""What every screen shares: tabs, fields, a status line, and results computed on a worker."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.timer import Timer
from textual.widget import Widget
from textual.widgets import Label

from partialpool.core import progress
from partialpool.core.analysis.sensitivity import standard_priors
from partialpool.core.errors import InputError, cause_of
from partialpool.core.numbers import Number
from partialpool.core.scenario.options import OPTIONS
from partialpool.core.scenario.request import Request
from partialpool.core.scenario.scenario import Scenario

from ...output.document import Block, Paragraph, View
from ...output.reproduce import self_contained
from ...text import ALERT, FAINT, STRONG, Line, printable
from ..foot import foot_lines
from ..widgets.bars import SMALLEST, footer, tabs, too_small
from ..widgets.document_pane import DocumentPane
from ..widgets.option_field import OptionField
from ..widgets.panel import Panel, Result
from ..workarounds import QuietScreen
from ..workspace import Workspace

# Progress is shown in this many steps.
_STEPS = 20
# Keys that arrive closer together than this are one burst, and get one repaint.
_SETTLE = 0.012
_PATIENCE = 0.15


class Superseded(Exception):
    """Ends a long computation whose result nobody is waiting for."""


class Export(NamedTuple):
    view: Callable[[], View]
    command: Callable[[], str]


class Page[R](QuietScreen):
    """One computation runs at a time, and its result is dropped if the scenario has moved on."""

    NAME: ClassVar[str]
    HELP: ClassVar[str] = ""
    # The options that it has fields for, a row to a string.
    FIELDS: ClassVar[tuple[str, ...]] = ()
    # The command that gives the same result, and the switch that asks for it.
    COMMAND: ClassVar[str] = "pool"
    SWITCH: ClassVar[str] = ""
    KEYS: ClassVar[str] = "tab field|^e export|[] nudge"
    # What to do when there is nothing to work on.
    EMPTY: ClassVar[str] = "There are no groups yet. Type them on Pool (F2), or press ctrl+o to open a file."
    BINDINGS = [Binding("pagedown", "read(1)"), Binding("pageup", "read(-1)")]  # noqa: RUF012

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.result: R | None = None
        self.error: InputError | None = None
        self.generation, self._shown, self._part_shown, self._working_on = 0, -1, -1, 0
        self._asked: object = None
        self._computing = self._kept_waiting = False
        self._timer: Timer | None = None
        self._doing, self._basis = "Computing", ""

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

    def publish(self, part: R) -> None:
        """From `compute`: show this much while the rest is worked out."""
        self.app.from_thread(partial(self._show_part, part, self._working_on))

    def applies(self, name: str) -> bool:
        """Whether to show a field that is blank."""
        return True

    def label_of(self, field: OptionField) -> str:
        return field.label

    def name_of(self, field: OptionField) -> str:
        """In a message."""
        return field.label

    def advice(self, error: InputError) -> str:
        """What to type next, where that is all that is wrong."""
        mistyped = (name := self.field_for(error)) and self.workspace.scenario.fields.get(name)
        return "" if self.workspace.scenario.sheet.used_rows or mistyped else self.EMPTY

    def flags(self) -> dict[str, str]:
        """What the screen asks for beyond the scenario, as the command's options."""
        return {self.SWITCH: "yes"} if self.SWITCH else {}

    def request(self, scenario: Scenario) -> Request:
        return scenario.request(self.flags())

    def for_export(self) -> Export | None:
        if self.result is None or self.error or not self.settled:
            self.workspace.say("There is no current result to write.", alert=True)
            return None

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
        self._fields = {field.option.name: field for field in self.query(OptionField)}

    def compose(self) -> ComposeResult:
        yield Panel(classes="bar", draw=partial(tabs, self.NAME))
        with Vertical(id="fields"):
            for row in self.FIELDS:
                with Horizontal(classes="fields"):
                    for name in row.split():
                        yield Label(classes="label", markup=False)
                        yield OptionField(OPTIONS[name], self.workspace)

        yield from self.body()
        yield Panel(id="foot")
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
        self._arrange_fields()
        if self.inputs() != self._asked:
            self.changed()

    def _arrange_fields(self) -> None:
        for row in self.query(".fields"):
            fields = row.query_children(OptionField)
            for field, label in zip(fields, row.query_children(Label), strict=True):
                label.display = field.display = bool(
                    field.value or field.has_focus or self.applies(field.option.name)
                )
                if label.content != (words := printable(self.label_of(field))):
                    label.update(words)
            row.display = any(field.display for field in fields)

    def inputs(self) -> object:
        return self.workspace.scenario

    def changed(self) -> None:
        self._arrange_fields()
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
            self._computing = True
            self.app.in_background(
                partial(self._work, self.request(self.workspace.scenario), self.generation)
            )
        self._timer = self.set_timer(_PATIENCE, self._run_out_of_patience)

    def _work(self, request: Request, generation: int) -> Callable[[], None]:
        outcome: R | InputError | None
        try:
            self._doing, self._working_on = "Computing", generation
            with progress.listening(partial(self.hear, generation)):
                outcome = self.compute(request)
            if "prior" in self._fields:
                self._fields["prior"].choices = [str(prior) for prior in standard_priors(request.fit())]
            if "estimator" in self._fields:
                self._fields["estimator"].choices = request.fit().model.estimators
        except InputError as error:
            outcome = error
        except Superseded:
            outcome = None
        return partial(self._finish, outcome, generation)

    def hear(self, generation: int, doing: str, share: float | None) -> None:
        """On the worker's thread."""
        if generation != self.generation or not self.is_running:
            raise Superseded
        doing += "" if share is None else f" {int(share * _STEPS) / _STEPS:.0%}"
        if doing != self._doing:
            self._doing = doing
            self.app.from_thread(self._show_progress)

    def _show_progress(self) -> None:
        if self._kept_waiting:
            self.show_status()

    def _run_out_of_patience(self) -> None:
        self._kept_waiting = not self.settled
        self.show_status()

    def _show_part(self, part: R, generation: int) -> None:
        if generation == self.generation:
            self.result, self.error, self._part_shown = part, None, generation
            with self.app.batch_update():
                self.present(part)
                self.show_status()

    def _finish(self, outcome: R | InputError | None, generation: int) -> None:
        self._computing = self._kept_waiting = False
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

    def show_document(self, blocks: Sequence[Block]) -> None:
        """The last block says what was assumed, and stays in sight on the status line."""
        *body, basis = blocks
        assert isinstance(basis, Paragraph)
        self._basis = basis.text
        self.query_one(DocumentPane).show(body)

    def sentences(self) -> list[Line]:
        """About the result, in order of how much each could change the reader's conclusion."""
        return [[(self._basis, FAINT)]]

    def described(self, error: InputError) -> str:
        """In the words of the screen, in place of an option's name."""
        if (cause := cause_of(error)) == str(error):
            return cause
        if name := self.field_for(error):
            return f"{self.name_of(self._fields[name]).strip()}: {cause}"
        for option in OPTIONS.values():
            if option.name == error.field and option.palette:
                return f"The setting '{option.palette}' (ctrl+p) {cause}"
            if option.name == error.field and option.label:
                return f"{option.label}{' (on Pool)' * (option.passed_to is not None)}: {cause}"
        return str(error)

    def foot(self) -> list[Line]:
        """An error comes first, then news of what was just done, then the result's own sentences."""
        workspace, said = self.workspace, list[Line]()
        if workspace.notice:
            said.append([(workspace.notice, ALERT if workspace.notice_is_alert else "")])
        if workspace.autosave.problem:
            said.append([(workspace.autosave.problem, ALERT)])
        if not self.settled:
            return [*said, self.busy_status()]
        if self.error is None:
            return [*said, *self.sentences()]
        error = [(("Stale. " if self.result else "") + self.described(self.error), ALERT)]
        if advice := self.advice(self.error):
            error = [(advice, STRONG)]
        # A refusal of the last key is the newer error.
        return [*said, error] if workspace.notice_is_alert else [error, *said]

    def notes(self) -> list[Line]:
        """The whole of the foot, and how the table was read."""
        return [*self.foot(), [(self.workspace.scenario.sheet.reading, FAINT)]]

    def show_status(self) -> None:
        for widget in self.query(".result").results(Result):
            widget.stale = self.error is not None or self.generation not in (self._shown, self._part_shown)
        said = self.foot()
        self.query_one("#foot", Panel).show(lambda width, height: foot_lines(said, width))

    def busy_status(self) -> Line:
        return [(f"{self._doing}…", "")]

    def action_leave_fields(self) -> None:
        self.action_read(1)

    def action_read(self, direction: int) -> None:
        for reader in self.query(DocumentPane):
            reader.scroll_relative(
                y=direction * max(1, reader.size.height - 3), animate=False, immediate=True
            )
