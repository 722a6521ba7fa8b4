"""Widgets that show lines of styled text."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import accumulate

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from ..document import Block, Paragraph, Table, lines_of
from ..text import Line, shown, width_of

Draw = Callable[[int, int], list[Line]]


@lru_cache(maxsize=512)
def _style(base: Style, name: str, stale: bool) -> Style:
    return base + Style.parse("dim" if stale else name.strip() or "none")


def strip_of(line: Line, widget: Widget, *, stale: bool = False, start: int = 0) -> Strip:
    base = widget.rich_style
    segments = [Segment(shown(text), _style(base, style, stale)) for text, style in line if text]
    strip, end = Strip(segments), start + widget.size.width
    if strip.cell_length > end and strip.crop(end).text.strip():
        # A number cut off without a sign would read as another number.
        strip = Strip([*strip.crop(0, end - 1), Segment(shown("…"), base)])
    return strip.crop_extend(start, end, base)


class Panel(Widget):
    """Draws itself to fit its size, and repaints only the lines that change."""

    def __init__(
        self, *, id: str | None = None, classes: str | None = None, draw: Draw | None = None
    ) -> None:
        super().__init__(id=id, classes=classes)
        self._draw: Draw = draw or (lambda width, height: [])
        self._lines: list[Line] = []
        self._drawn_at: Size | None = None
        self._stale = False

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

    def set_stale(self, stale: bool) -> None:
        if stale != self._stale:
            self._stale = stale
            self.refresh()

    def _current(self) -> list[Line]:
        if self._drawn_at != self.size:
            self._lines, self._drawn_at = self._draw(*self.size), self.size
        return self._lines

    def render_line(self, y: int) -> Strip:
        lines = self._current()
        return strip_of(lines[y] if y < len(lines) else [], self, stale=self._stale)


class Reader(ScrollView, can_focus=True):
    """A scrolling document. A table's rows are formatted only when they come into view."""

    def __init__(self, blocks: Sequence[Block] = ()) -> None:
        super().__init__()
        self._blocks = blocks
        self._parts: list[Callable[[int], Line]] = []
        self._starts = [0]
        self._stale = False

    def show(self, blocks: Sequence[Block]) -> None:
        self._blocks, self._parts, counts = blocks, [], []
        width = widest = self.size.width
        for place, block in enumerate(blocks if width else ()):
            if isinstance(block, Table):
                part, count = partial(block.line, room=width), block.count + 1
                widest = max(widest, sum(width_of(text) for text, _ in part(0)))
                self._parts.append(part)
            else:
                lines = list(lines_of(block, width))
                self._parts.append(lines.__getitem__)
                count = len(lines)
            counts.append(count)
            if (
                not all(isinstance(near, Paragraph) for near in blocks[place : place + 2])
                and block is not blocks[-1]
            ):
                self._parts.append(lambda _: [])
                counts.append(1)
        self._starts = list(accumulate(counts, initial=0))
        self.virtual_size = Size(widest, self._starts[-1])
        self.refresh()

    def set_stale(self, stale: bool) -> None:
        if stale != self._stale:
            self._stale = stale
            self.refresh()

    def on_resize(self, event: events.Resize) -> None:
        self.show(self._blocks)

    def render_line(self, y: int) -> Strip:
        at = y + self.scroll_offset.y
        if y == self.size.height - 1 and y and at < self._starts[-1] - 1:
            return strip_of([(f"… {self._starts[-1] - at:,} more lines: page down", "dim")], self)
        part = bisect_right(self._starts, at) - 1
        line = self._parts[part](at - self._starts[part]) if part < len(self._parts) else []
        return strip_of(line, self, stale=self._stale, start=self.scroll_offset.x)
