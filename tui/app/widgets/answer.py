"""A plan's answer as a large number, beside the words that say what it is."""

from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Digits

from ... import text
from ...text import FAINT, STRONG, wrapped
from .panel import Panel

if TYPE_CHECKING:
    from ...output.views.plan_words import Headline

_DIGIT_WIDTH, _LEAST_WORDS = 3, 24


class Answer(Horizontal):
    def compose(self) -> ComposeResult:
        self._digits, self._words = Digits(), Panel(classes="result")
        yield self._digits
        yield self._words

    def show(self, headline: "Headline | None", room: int) -> None:
        title, number, unit, detail = headline or ("", "", "", "")
        large = bool(number) and not text.ascii_only and _DIGIT_WIDTH * len(number) + _LEAST_WORDS < room
        self._digits.display = large
        if self._digits.value != number:
            self._digits.update(number)
        counted = [(unit, "")] if large or not number else [(f"{number} {unit}", STRONG)]
        self._words.show(
            lambda width, height: [
                line
                for words, style in ((title, STRONG), *counted, (detail, FAINT))
                for line in wrapped(words, width, style)
            ]
        )
