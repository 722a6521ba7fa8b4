"""A scrolling document. A table's rows are formatted only when they come into view."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, pairwise, zip_longest
from typing import NamedTuple

from textual import events
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from ...output.document import Block, Paragraph, Picture, Table
from ...text import FAINT, Line, length_of, wrapped
from .panel import Result, strip_of

_GAP = 3
_NARROWEST_PICTURE, _SHORTEST_PICTURE, _AMPLE_PICTURE = 38, 7, 15
_TALL = 30
# From this width on, the pictures of a long document stand beside its text, which keeps this much.
_WIDE, _TEXT_WIDTH = 130, 80


class _Run(NamedTuple):
    """Some lines, and how to get each."""

    height: int
    line: Callable[[int], Line]
    headings: int = 0  # these first lines stay in sight while the rest scroll


def _run_of(lines: list[Line]) -> _Run:
    return _Run(len(lines), lines.__getitem__)


def _abreast(pictures: Sequence[Picture], width: int, height: int) -> list[Line]:
    each = (width + _GAP) // len(pictures) - _GAP
    drawn = [picture.draw(each, height) for picture in pictures]
    return [
        [span for line in row for span in (*line, (" " * (each + _GAP - length_of(line)), ""))]
        for row in zip_longest(*drawn, fillvalue=list[tuple[str, str]]())
    ]


def _rows_of(blocks: Sequence[Block], width: int) -> list[Paragraph | Table | list[Picture]]:
    """Neighbouring pictures share a row, as far as they fit."""
    rows: list[Paragraph | Table | list[Picture]] = []
    across = max(1, (width + _GAP) // (_NARROWEST_PICTURE + _GAP))
    for block in blocks:
        last = rows[-1] if rows else None
        if not isinstance(block, Picture):
            rows.append(block)
        elif isinstance(last, list) and block.stretches and last[0].stretches and len(last) < across:
            last.append(block)
        else:
            rows.append([block])
    return rows


class DocumentPane(ScrollView, Result, can_focus=True):
    def __init__(self, blocks: Sequence[Block] = ()) -> None:
        super().__init__()
        self._blocks = blocks
        self._runs: list[_Run] = []
        self._starts = [0]
        self._beside: list[Line] = []

    def show(self, blocks: Sequence[Block]) -> None:
        self._blocks, self._beside = blocks, []
        width, height = self.size
        if not width:
            return
        pictures = [block for block in blocks if isinstance(block, Picture) and block.stretches]
        if (
            pictures
            and width >= _WIDE
            and self._needed(blocks, width) > max(height - _AMPLE_PICTURE, _AMPLE_PICTURE)
        ):
            each, width = (height + 1) // len(pictures) - 1, _TEXT_WIDTH
            room = self.size.width - width - _GAP
            self._beside = [line for picture in pictures for line in (*picture.draw(room, each), [])]
            blocks = [block for block in blocks if block not in pictures]
        self._runs = self._laid_out(_rows_of(blocks, width), width, height)
        self._starts = list(accumulate((run.height for run in self._runs), initial=0))
        tables = (length_of(block.line(0, width)) for block in blocks if isinstance(block, Table))
        self.virtual_size = Size(self.size.width + max(0, max(tables, default=0) - width), self._starts[-1])
        self.refresh()

    def _needed(self, blocks: Sequence[Block], width: int) -> int:
        return sum(
            self._text_run(block, width).height + 1 for block in blocks if not isinstance(block, Picture)
        )

    def _text_run(self, block: Paragraph | Table, width: int) -> _Run:
        if isinstance(block, Table):
            return _Run(block.height, partial(block.line, room=width), block.height - block.count)
        return _run_of(wrapped(block.text, width, block.style))

    def _laid_out(
        self, rows: Sequence[Paragraph | Table | list[Picture]], width: int, height: int
    ) -> list[_Run]:
        runs = [
            _Run(row[0].height, lambda _: []) if isinstance(row, list) else self._text_run(row, width)
            for row in rows
        ]
        # Sentences run on, and a picture's own rule sets it apart where room is short.
        gaps = [
            not (isinstance(above, Paragraph) and isinstance(below, Paragraph))
            and not (isinstance(below, list) and height < _TALL)
            for above, below in pairwise(rows)
        ]
        spare, laid = height - sum(run.height for run in runs) - sum(gaps), []
        for row, run, gap in zip(rows, runs, [*gaps, False], strict=False):
            if isinstance(row, list):
                # A picture takes up the room that is left, and gives some back to fit the screen.
                fitting = row[0].stretches and run.height + spare >= min(run.height, _SHORTEST_PICTURE)
                tall = run.height + spare if fitting else run.height
                spare, run = spare - tall + run.height, _run_of(_abreast(row, width, tall))
            laid += [run, _Run(gap, lambda _: [])]
        return laid

    def on_resize(self, event: events.Resize) -> None:
        self.show(self._blocks)

    def render_line(self, y: int) -> Strip:
        at, start = y + self.scroll_offset.y, self.scroll_offset.x
        part = bisect_right(self._starts, at) - 1
        line = []
        if part < len(self._runs):
            run, place = self._runs[part], at - self._starts[part]
            line = run.line(y if y < run.headings and place > y else place)
        if y == self.size.height - 1 and y and at < self._starts[-1] - 1:
            line, start = [(f"… {self._starts[-1] - at:,} more lines: page down", FAINT)], 0
        if not self._beside:
            return strip_of(line, self, stale=self.stale, start=start)
        text = strip_of(line, self, stale=self.stale, start=start, width=_TEXT_WIDTH)
        beside = [(" " * _GAP, ""), *(self._beside[y] if y < len(self._beside) else [])]
        return Strip.join(
            [text, strip_of(beside, self, stale=self.stale, width=self.size.width - _TEXT_WIDTH)]
        )
