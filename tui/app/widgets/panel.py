"""Widgets that show lines of styled text."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import accumulate, pairwise

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Region, Size
from textual.reactive import reactive
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from ...output.document import Block, Paragraph, Picture, Table
from ...text import Line, printable, width_of, wrapped

Draw = Callable[[int, int], list[Line]]


@lru_cache(maxsize=512)
def _style(base: Style, name: str, stale: bool) -> Style:
    return base + Style.parse("dim" if stale else name.strip() or "none")


def strip_of(line: Line, widget: Widget, *, stale: bool = False, start: int = 0) -> Strip:
    base = widget.rich_style
    segments = [Segment(printable(text), _style(base, style, stale)) for text, style in line if text]
    strip, end = Strip(segments), start + widget.size.width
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

    def _current(self) -> list[Line]:
        if self._drawn_at != self.size:
            self._lines, self._drawn_at = self._draw(*self.size), self.size
        return self._lines

    def render_line(self, y: int) -> Strip:
        lines = self._current()
        return strip_of(lines[y] if y < len(lines) else [], self, stale=self.stale)


class DocumentPane(ScrollView, Result, can_focus=True):
    """A scrolling document. A table's rows are formatted only when they come into view."""

    def __init__(self, blocks: Sequence[Block] = ()) -> None:
        super().__init__()
        self._blocks = blocks
        self._parts: list[Callable[[int], Line]] = []
        self._starts = [0]

    def show(self, blocks: Sequence[Block]) -> None:
        self._blocks = blocks
        width, height = self.size
        runs = [self._run(block) for block in blocks if width]
        gaps = [not (isinstance(a, Paragraph) and isinstance(b, Paragraph)) for a, b in pairwise(blocks)]
        spare = height - sum(count for count, _ in runs) - sum(gaps)
        self._parts, counts = [], []
        for block, (count, line), gap in zip(blocks, runs, [*gaps, False], strict=False):
            if isinstance(block, Picture):
                # A picture takes up the room that is left, and gives a little back to fit the screen.
                count, spare = count + (spare if spare >= -3 else 0), 0
                lines = block.draw(width, count)
                count, line = len(lines), lines.__getitem__
            self._parts += [line, lambda _: []]
            counts += [count, gap]
        self._starts = list(accumulate(counts, initial=0))
        tables = (block.line(0, width) for block in blocks if isinstance(block, Table))
        widest = max((sum(width_of(text) for text, _ in header) for header in tables), default=0)
        self.virtual_size = Size(max(width, widest), self._starts[-1])
        self.refresh()

    def _run(self, block: Block) -> tuple[int, Callable[[int], Line]]:
        """A block's number of lines, and how to get each. Pictures are drawn once their room is known."""
        if isinstance(block, Table):
            return block.count + 1, partial(block.line, room=self.size.width)
        if isinstance(block, Picture):
            return block.height, lambda _: []
        lines = wrapped(block.text, self.size.width, block.style)
        return len(lines), lines.__getitem__

    def on_resize(self, event: events.Resize) -> None:
        self.show(self._blocks)

    def render_line(self, y: int) -> Strip:
        at = y + self.scroll_offset.y
        if y == self.size.height - 1 and y and at < self._starts[-1] - 1:
            return strip_of([(f"… {self._starts[-1] - at:,} more lines: page down", "dim")], self)
        part = bisect_right(self._starts, at) - 1
        line = self._parts[part](at - self._starts[part]) if part < len(self._parts) else []
        return strip_of(line, self, stale=self.stale, start=self.scroll_offset.x)
