"""One option, typed as text and kept in the scenario."""

from collections.abc import Sequence

from textual import events
from textual.binding import Binding
from textual.strip import Strip
from textual.widgets import Input

from partialpool.core.errors import InputError, escape_controls
from partialpool.core.numbers import Number, parse_number, rounded
from partialpool.core.scenario.entries import typed_sd
from partialpool.core.scenario.options import Option
from partialpool.core.vocabulary import Kind

from ...text import FAINT, Line, around_cursor, printable, shortened
from ..nudging import nudged
from ..pasting import PastedTable
from ..workspace import Change, Workspace
from .panel import strip_of

_WIDEST = 24
# These are keys of the app's, even inside a field.
_RESERVED = ("?", "[", "]")


class OptionField(Input):
    BINDINGS = [Binding("down", "screen.leave_fields"), Binding("enter", "app.focus_next")]  # noqa: RUF012

    def __init__(self, option: Option, workspace: Workspace) -> None:
        super().__init__(id=option.name, compact=True)
        self.option, self._workspace, self.cursor_blink = option, workspace, False
        self.styles.width = option.width
        self.choices: Sequence[str] = option.choices
        self._filled: float | str | None = None
        self._synced, self._visit = "", object()

    @property
    def meaning(self) -> str:
        return self.option.meaning

    @property
    def as_sd(self) -> bool:
        return self.option.kind is Kind.VARIANCE and bool(self._workspace.scenario.fields.get("spread"))

    @property
    def label(self) -> str:
        return printable(self.option.label.removesuffix("²") + " " if self.as_sd else self.option.label)

    def fill(self, value: Number | str | None) -> None:
        """Show, faintly, what a blank field stands for at present."""
        self._filled = value if value is None or isinstance(value, str) else float(value)
        text = self._filled
        if isinstance(text, float):
            text = f"{float(rounded(text**0.5 if self.as_sd else text, 4)):.10g}"
        self.placeholder = printable(text or self.option.default or self.option.blank)

    def sync(self) -> None:
        stored = self._workspace.scenario.fields.get(self.option.name, "")
        if self.as_sd and stored:
            stored = self._root(stored)
        self._synced = escape_controls(stored)
        if self.value != self._synced:
            self.value = self._synced
            self.select_all()
        self.fill(self._filled)

    def _root(self, stored: str) -> str:
        if (root := typed_sd(stored)) is not None:
            return root
        try:
            variance = parse_number(stored, self.option.called)
        except InputError:
            return stored
        return f"{float(variance) ** 0.5:.6g}" if variance > 0 else stored

    def render_line(self, y: int) -> Strip:
        """Input's own scrolls sideways, and so would show 1.22474 as .22474."""
        width, value, (start, end) = self.size.width, self.value, sorted(self.selection)
        line: Line
        if not value:
            blank = shortened(self.placeholder, width) or " "
            line = [(blank[0], "reverse" if self.has_focus else FAINT), (blank[1:], FAINT)]
        elif not self.has_focus or end - start == len(value):
            line = [(shortened(value, width), "reverse" if self.has_focus else "")]
        else:
            # The cursor after the last character gives way to a value that just fits.
            cursor = min(self.cursor_position, width - 1) if len(value) == width else self.cursor_position
            cells = [
                (c, "reverse" if start <= at < end or at == cursor else "")
                for at, c in enumerate(value.ljust(cursor + 1))
            ]
            line = around_cursor(cells, cursor, width)
        return strip_of(line, self)

    def watch_value(self, value: str) -> None:
        # At once, and not by message, so that a key that follows straight on sees the edit.
        self._make_room()
        if self.is_mounted and value != self._synced:
            self._synced = value
            text = f"{value}^2" if self.as_sd and value.strip() else value
            self._workspace.edit(
                self._workspace.scenario.with_field(self.option.name, text), self._visit, Change.TYPING
            )

    def on_focus(self) -> None:
        self._visit = object()
        self._make_room()

    def on_blur(self) -> None:
        self.styles.width = self.option.width

    def _make_room(self) -> None:
        """A list is shown whole while it is typed."""
        if isinstance(usual := self.option.width, int) and self.is_mounted:
            is_list = self.has_focus and " " in self.value.strip()
            self.styles.width = max(usual, min(len(self.value) + 1, _WIDEST)) if is_list else usual

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return character not in _RESERVED and super().check_consume_key(key, character)

    def on_key(self, event: events.Key) -> None:
        if event.character in _RESERVED:
            event.prevent_default()

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default()
        event.stop()
        if len(event.text.strip().splitlines()) > 1 and not self.option.many:
            self.app.post_message(PastedTable(event.text))
        else:
            self.replace(escape_controls(" ".join(event.text.split())), *self.selection)

    def nudge(self, direction: int) -> None:
        now = self.value.strip() or self.placeholder
        if self.choices:
            families = [choice.partition(":")[0] for choice in self.choices]
            family = now.lower().partition(":")[0]
            self.value = self.choices[
                (families.index(family) + direction) % len(families) if family in families else 0
            ]
        else:
            is_share = (
                self.option.name == "goal"
                and self._workspace.scenario.entries.text("target") == "reliability"
            )
            stepped = nudged(now, Kind.SHARE if is_share else self.option.kind, direction)
            self.value = self.value if stepped == now else stepped
        self.cursor_position = len(self.value)
