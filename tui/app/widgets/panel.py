"""Widgets that show lines of styled text."""

from collections.abc import Callable
from functools import lru_cache

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region, Size
from textual.reactive import reactive
from textual.strip import Strip
from textual.widget import Widget

from ...text import Line, printable

type Draw = Callable[[int, int], list[Line]]


@lru_cache(maxsize=512)
def _style(base: Style, name: str, stale: bool) -> Style:
    return base + Style.parse("dim" if stale else name.strip() or "none")


def strip_of(line: Line, widget: Widget, *, stale: bool = False, start: int = 0, width: int = 0) -> Strip:
    base = widget.rich_style
    segments = [Segment(printable(text), _style(base, style, stale)) for text, style in line if text]
    strip, end = Strip(segments), start + (width or widget.size.width)
    if strip.cell_length > end and strip.crop(end).text.strip():
        # A number cut off without a sign would read as another number.
        strip = Strip([*strip.crop(0, end - 1), Segment(printable("…"), base)])
    if start and strip.crop(0, start).text.strip():
        return Strip([Segment(printable("…"), base), *strip.crop_extend(start + 1, end, base)])
    return strip.crop_extend(start, end, base)


class Result(Widget):
    """Goes faint while what it shows no longer matches the scenario."""

    stale = reactive(False)


class Panel(Result):
    """Draws itself to fit its size, and repaints only the lines that change."""

    def __init__(
        self, *, id: str | None = None, classes: str | None = None, draw: Draw | None = None
    ) -> None:
        super().__init__(id=id, classes=classes)
        self._draw: Draw = draw or (lambda width, height: [])
        self._lines: list[Line] = []
        self._drawn_at: Size | None = None

    def show(self, draw: Draw) -> None:
        before, self._draw, self._drawn_at = self._lines, draw, None
        width, height = self.size
        if width and height:
            after = self._current()
            for y in range(height):
                if before[y : y + 1] != after[y : y + 1]:
                    self.refresh(Region(0, y, width, 1))

    def say(self, *lines: Line) -> None:
        self.show(lambda width, height: list(lines))

    def fit_to(self, lines: list[Line]) -> None:
        """Say these, and take just their height."""
        if self.styles.height is None or self.styles.height.value != len(lines):
            self.styles.height = len(lines)
        self.say(*lines)

    def _current(self) -> list[Line]:
        if self._drawn_at != self.size:
            self._lines, self._drawn_at = self._draw(*self.size), self.size
        return self._lines

    def render_line(self, y: int) -> Strip:
        lines = self._current()
        return strip_of(lines[y] if y < len(lines) else [], self, stale=self.stale)
