"""Dialogs: type a line, choose from a list, or read the help."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static

from ..actions import ACTIONS, key_label
from ..document import Block, Paragraph, Table
from ..text import FAINT, STRONG, shown
from ..widgets.panel import Reader

T = TypeVar("T")
_LISTED = 200


def _text(text: str, style: str = "") -> Content:
    return Content.styled(shown(text), style) if style else Content(shown(text))


def _input(value: str = "") -> Input:
    field = Input(value, compact=True)
    field.cursor_blink = False
    return field


class Dialog(ModalScreen[T | None]):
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
            Static(_text(self._question, STRONG)),
            _input(self._value),
            Static(_text("enter accepts; esc cancels", FAINT)),
        )

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.action_answer(event.value.strip())


class Choice(Dialog[int]):
    AUTO_FOCUS = "OptionList"

    def __init__(self, question: str, options: Sequence[str], preview: Sequence[Sequence[str]] = ()) -> None:
        super().__init__(classes="" if preview else "short")
        self._question, self._options, self._preview = question, options, preview

    def compose(self) -> ComposeResult:
        with Vertical():
            yield Static(_text(self._question, STRONG))
            yield OptionList(*map(_text, self._options))
            if self._preview:
                yield Reader(
                    [Paragraph("The table begins:", FAINT), Table.of(self._preview[0], self._preview[1:])]
                )

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.action_answer(event.option_index)


class Opener(Dialog[Path | str]):
    """Answers with a path, or with the title of one of the `extras`. The list narrows as a path is typed."""

    BINDINGS = [Binding("up", "move(-1)"), Binding("down", "move(1)"), Binding("tab", "complete")]  # noqa: RUF012

    def __init__(self, extras: Sequence[str]) -> None:
        super().__init__()
        self._extras = extras
        self._offered: list[Path | str] = []

    def compose(self) -> ComposeResult:
        options = OptionList()
        options.can_focus = False
        yield Vertical(
            Static(_text("Open: type a path, or choose with ↑ ↓; tab completes", STRONG)), _input(), options
        )

    def on_mount(self) -> None:
        self._offer("")

    def on_input_changed(self, event: Input.Changed) -> None:
        self._offer(event.value)

    def _offer(self, typed: str) -> None:
        folder, slash, start = typed.rpartition("/")
        try:
            found = [
                p
                for p in Path(folder + slash).expanduser().iterdir()
                if p.name.lower().startswith(start.lower())
            ]
            found = [path for path in found if start or not path.name.startswith(".")]
            found.sort(key=lambda path: (path.name != start, path.is_dir(), path.name.lower()))
            labels = [path.name + "/" * path.is_dir() for path in found[:_LISTED]]
        except (OSError, ValueError, RuntimeError):
            found, labels = [], []
        extras = [title for title in self._extras if not slash and typed.lower() in title.lower()]
        self._offered = [*found[:_LISTED], *extras] if typed else [*extras, *found[:_LISTED]]
        options = self.query_one(OptionList)
        options.set_options(map(_text, [*labels, *extras] if typed else [*extras, *labels]))
        options.highlighted = 0 if self._offered else None

    def _chosen(self) -> Path | str:
        at = self.query_one(OptionList).highlighted
        return Path(self.query_one(Input).value) if at is None else self._offered[at]

    def action_move(self, by: int) -> None:
        options = self.query_one(OptionList)
        (options.action_cursor_down if by > 0 else options.action_cursor_up)()

    def action_complete(self) -> None:
        if isinstance(chosen := self._chosen(), Path) and self._offered:
            field = self.query_one(Input)
            field.value = f"{chosen}{'/' * chosen.is_dir()}"
            field.cursor_position = len(field.value)

    def on_input_submitted(self) -> None:
        if isinstance(chosen := self._chosen(), Path) and self._offered and chosen.is_dir():
            self.action_complete()
        else:
            self.action_answer(chosen)

    def on_option_list_option_selected(self) -> None:
        self.on_input_submitted()


class Help(Dialog[None]):
    BINDINGS = [Binding("question_mark,f1,q,enter", "answer")]  # noqa: RUF012

    def __init__(self, explanation: str) -> None:
        super().__init__()
        self._explanation = explanation

    def compose(self) -> ComposeResult:
        blocks: list[Block] = (
            [Paragraph(self._explanation, STRONG), Paragraph("")] if self._explanation else []
        )
        blocks += [
            Paragraph(
                "The plug-in interval (━━) treats the estimate of τ as the truth. The integrated "
                "interval (├─●─┤) averages over every τ that the data allow. In the table, type to replace "
                "a cell, tab across, enter down, esc to take it back; or paste a block from a spreadsheet."
            ),
            Paragraph(""),
            *(Paragraph(f"{key_label(action):<7} {action.title}") for action in ACTIONS if action.keys),
        ]
        yield Vertical(Reader(blocks), Static(_text("esc closes", FAINT)))
