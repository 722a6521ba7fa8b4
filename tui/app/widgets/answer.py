"""A plan's answer as a large number, beside the words that say what it is."""

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Digits

from ... import text
from ...output.views.plan_words import Headline
from ...text import FAINT, STRONG, wrapped
from .panel import Panel

_DIGIT_WIDTH, _DIGIT_HEIGHT, _LEAST_WORDS = 3, 3, 24


class Answer(Horizontal):
    def compose(self) -> ComposeResult:
        self._digits, self._words = Digits(), Panel(classes="result")
        yield self._digits
        yield self._words

    def show(self, headline: Headline, room: int) -> int:
        """Returns the lines that it takes."""
        title, number, unit, detail = headline
        size = _DIGIT_WIDTH * len(number) + 1
        self._digits.display = large = bool(number) and not text.ascii_only and size + _LEAST_WORDS <= room
        if self._digits.value != number:
            self._digits.update(number)
        counted = (unit, "") if large or not number else (f"{number} {unit}", STRONG)
        parts = ((title, STRONG), counted, *((part, FAINT) for part in detail.split("; ")))
        lines = [line for words, style in parts for line in wrapped(words, room - size * large, style)]
        self._words.say(*lines)
        return max(_DIGIT_HEIGHT, len(lines))
