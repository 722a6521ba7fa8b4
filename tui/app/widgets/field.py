"""One setting, typed as text and kept in the scenario."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from textual import events
from textual.binding import Binding
from textual.widgets import Input

from partialpool.core.errors import InputError
from partialpool.core.numbers import rounded
from partialpool.core.scenario import fields

from ...text import escape_controls, printable
from ..nudging import nudged

if TYPE_CHECKING:
    from ..app import PartialPool

VARIANCES = ("tau2", "sigma2")
_LISTS = ("values", "fixed", "variances", "tau")
_CHOICES = {
    "estimator": fields.ESTIMATORS,
    "target": fields.TARGETS,
    "structure": fields.STRUCTURES,
    "objective": fields.OBJECTIVES,
}


class Spec(NamedTuple):
    name: str
    label: str
    width: int | str = 7
    blank: str = "none"  # what an empty field means, where it has no default


class Field(Input):
    app: "PartialPool"

    BINDINGS = [Binding("down", "screen.leave_fields"), Binding("enter", "app.focus_next")]  # noqa: RUF012

    def __init__(self, spec: Spec) -> None:
        super().__init__(id=spec.name, compact=True)
        self.spec, self.cursor_blink = spec, False
        self.styles.width = spec.width
        self.choices: Sequence[str] = _CHOICES.get(spec.name, ())
        self._filled: float | str | None = None
        self._synced, self._visit = "", object()

    @property
    def as_sd(self) -> bool:
        return self.spec.name in VARIANCES and bool(self.app.scenario.fields.get("spread"))

    @property
    def label(self) -> str:
        return printable(self.spec.label.removesuffix("²") + " " if self.as_sd else self.spec.label)

    def fill(self, value: float | str | None) -> None:
        """Show, faintly, what a blank field stands for at present."""
        self._filled = value
        if isinstance(value, float | int):
            value = f"{float(rounded(value**0.5 if self.as_sd else value, 4)):.10g}"
        self.placeholder = printable(value or fields.DEFAULTS[self.spec.name] or self.spec.blank)

    def sync(self) -> None:
        stored = self.app.scenario.fields.get(self.spec.name, "")
        if self.as_sd and stored:
            stored = self._root(stored)
        self._synced = escape_controls(stored)
        if self.value != self._synced:
            self.value = self._synced
            self.select_all()
        self.fill(self._filled)

    def _root(self, stored: str) -> str:
        if (root := fields.typed_sd(stored)) is not None:
            return root
        try:
            variance = fields.number({self.spec.name: stored}, self.spec.name)
        except InputError:
            return stored
        return f"{float(variance) ** 0.5:.6g}" if variance and variance > 0 else stored

    def watch_value(self, value: str) -> None:
        # At once, and not by message, so that a key that follows straight on sees the edit.
        if self.is_mounted and value != self._synced:
            self._synced = value
            text = f"{value}^2" if self.as_sd and value.strip() else value
            self.app.edit(self.app.scenario.with_field(self.spec.name, text), run=self._visit, sync=False)

    def on_focus(self) -> None:
        self._visit = object()

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return character not in ("?", "[", "]") and super().check_consume_key(key, character)

    def on_key(self, event: events.Key) -> None:
        if event.character in ("?", "[", "]"):
            event.prevent_default()

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default()
        event.stop()
        if len(event.text.strip().splitlines()) > 1 and self.spec.name not in _LISTS:
            self.app.files.paste(event.text)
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
            kind = fields.text(self.app.scenario.fields, "target") if self.spec.name == "goal" else ""
            stepped = nudged(now, kind if kind == "reliability" else self.spec.name, direction)
            self.value = self.value if stepped == now else stepped
        self.cursor_position = len(self.value)
