"""The last step of --ascii: what Textual itself draws, such as borders, cell for cell."""

import re

from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

from ..text import ONE_CELL

_DRAWING = re.compile("[\u2190-\u2bff]")


class AsciiFilter(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            segment if segment.text.isascii() else segment._replace(text=_plain(segment.text))
            for segment in segments
        ]


def _plain(text: str) -> str:
    return _DRAWING.sub("+", text.translate(ONE_CELL))
