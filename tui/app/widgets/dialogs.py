"""Dialogs: type a line, choose from a list, or read the help."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static

from ...output.document import Block, Paragraph
from ...text import FAINT, STRONG, printable
from ..actions import ACTIONS, Action, key_label
from ..widgets.document_pane import DocumentPane
from ..workarounds import Menu

_LISTED = 200


def plain_content(text: str, style: str = "") -> Content:
    return Content.styled(printable(text), style) if style else Content(printable(text))


def _input(value: str = "") -> Input:
    field = Input(value, compact=True)
    field.cursor_blink = False
    return field


def _described(action: Action) -> str:
    return f"{key_label(action):<7} {action.title}"


class Dialog[T](ModalScreen[T | None]):
    BINDINGS = [Binding("escape,ctrl+c", "answer", priority=True)]  # noqa: RUF012

    def action_answer(self, answer: T | None = None) -> None:
        # A second Enter can arrive before the first has closed the dialog.
        if self.app.screen is self:
            self.dismiss(answer)


class Prompt(Dialog[str]):
    def __init__(self, question: str, value: str = "") -> None:
        super().__init__(classes="short")
        self._question, self._value = question, value

    def compose(self) -> ComposeResult:
        yield Vertical(
            Static(plain_content(self._question, STRONG)),
            _input(self._value),
            Static(plain_content("enter accepts; esc cancels", FAINT)),
        )

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.action_answer(event.value.strip())


class Choice(Dialog[int]):
    AUTO_FOCUS = "OptionList"

    def __init__(self, question: str, options: Sequence[str]) -> None:
        super().__init__(classes="short")
        self._question, self._options = question, options

    def compose(self) -> ComposeResult:
        yield Vertical(
            Static(plain_content(self._question, STRONG)), Menu(*map(plain_content, self._options))
        )

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.action_answer(event.option_index)


class Picker[T](Dialog[T]):
    """A list that narrows as the user types."""

    QUESTION: ClassVar[str]
    BINDINGS = [Binding("up", "move(-1)"), Binding("down", "move(1)")]  # noqa: RUF012

    def __init__(self) -> None:
        super().__init__()
        self._offered: list[T] = []
        self._typed: str | None = None

    def matches(self, typed: str) -> list[tuple[str, T]]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        self.field, self._menu = _input(), Menu()
        self._menu.can_focus = False
        yield Vertical(Static(plain_content(self.QUESTION, STRONG)), self.field, self._menu)

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        if self._typed != self.field.value:
            self._typed, found = self.field.value, self.matches(self.field.value)
            self._offered = [answer for _, answer in found]
            self._menu.set_options(plain_content(label) for label, _ in found)
            self._menu.highlighted = 0 if found else None

    def chosen(self) -> T | None:
        # Enter can overtake the message that says the text has changed.
        self.on_input_changed()
        return None if self._menu.highlighted is None else self._offered[self._menu.highlighted]

    def action_move(self, by: int) -> None:
        (self._menu.action_cursor_down if by > 0 else self._menu.action_cursor_up)()

    def accept(self) -> None:
        self.action_answer(self.chosen())

    def on_input_submitted(self) -> None:
        self.accept()

    def on_option_list_option_selected(self) -> None:
        self.accept()


class Palette(Picker[Action]):
    QUESTION = "Type part of an action's name"

    def __init__(self, actions: Sequence[Action]) -> None:
        super().__init__()
        self._actions = actions

    def matches(self, typed: str) -> list[tuple[str, Action]]:
        words = typed.lower().split()
        found = [action for action in self._actions if all(word in action.title.lower() for word in words)]
        found.sort(key=lambda action: not action.title.lower().startswith(typed.lower()))
        return [(_described(action), action) for action in found if action.name != "palette"]


class Opener(Picker[Path | str]):
    """Answers with a path, or with the title of one of the `extras`."""

    QUESTION = "Open: type a path, or choose with ↑ ↓; tab completes"
    BINDINGS = [Binding("tab", "complete")]  # noqa: RUF012

    def __init__(self, extras: Sequence[str]) -> None:
        super().__init__()
        self._extras = extras

    def matches(self, typed: str) -> list[tuple[str, Path | str]]:
        folder, slash, start = typed.strip("'\"").rpartition("/")
        try:
            paths = [
                p
                for p in Path(folder + slash).expanduser().iterdir()
                if p.name.lower().startswith(start.lower())
            ]
            paths = [path for path in paths if start or not path.name.startswith(".")]
            paths.sort(key=lambda path: (path.name != start, path.name.lower()))
            files: list[tuple[str, Path | str]] = [(p.name + "/" * p.is_dir(), p) for p in paths[:_LISTED]]
        except OSError, ValueError, RuntimeError:
            files = []
        extras = [(title, title) for title in self._extras if typed.lower() in title.lower()]
        return [*files, *extras] if typed else [*extras, *files]

    def action_complete(self) -> None:
        if isinstance(chosen := self.chosen(), Path):
            self.field.value = f"{chosen}{'/' * chosen.is_dir()}"
            self.field.cursor_position = len(self.field.value)

    def accept(self) -> None:
        if isinstance(chosen := self.chosen(), Path) and chosen.is_dir():
            self.action_complete()
        else:
            self.action_answer(chosen or Path(self.field.value))


class Reader(Dialog[None]):
    BINDINGS = [Binding("question_mark,f1,q,enter,ctrl+w", "answer")]  # noqa: RUF012

    def __init__(self, blocks: Sequence[Block]) -> None:
        super().__init__()
        self._blocks = blocks

    def compose(self) -> ComposeResult:
        yield Vertical(DocumentPane(self._blocks), Static(plain_content("esc closes", FAINT)))


def help_blocks(explanation: str) -> list[Block]:
    return [
        *([Paragraph(explanation, STRONG), Paragraph("")] if explanation else []),
        Paragraph(
            "The plug-in interval (━━) treats the estimate of τ as the truth. The integrated "
            "interval (├─●─┤) averages over every τ that the data allow. In the table, type to replace "
            "a cell, tab across, enter down, esc to take it back; or paste a block from a spreadsheet."
        ),
        Paragraph(""),
        *(Paragraph(_described(action)) for action in ACTIONS if action.keys),
    ]
