"""A view is one result, ready for any output: blocks for people, and the result itself for programs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from partialpool.core.records import Reportable

from ..text import STRONG, Line, fitted, printable, width_of

if TYPE_CHECKING:
    from ..plots.chart import Chart, Forest

_WIDEST_CELL = 40


class Paragraph(NamedTuple):
    text: str
    style: str = ""


class Picture(NamedTuple):
    """The chart is made only if it is drawn."""

    chart: "Callable[[], Chart | Forest]"
    height: int = 12

    def draw(self, width: int, height: int) -> list[Line]:
        from ..plots.chart import Forest
        from ..plots.forest import draw_forest
        from ..plots.terminal import draw_chart

        chart = self.chart()
        return draw_forest(chart, width) if isinstance(chart, Forest) else draw_chart(chart, width, height)


@dataclass(frozen=True)
class Table:
    """Rows are made on demand, so that a screen pays only for those it shows."""

    header: Sequence[str]
    count: int
    row: Callable[[int], Sequence[str]]
    styles: Sequence[str] = ()

    @classmethod
    def of(cls, header: Sequence[str], rows: Sequence[Sequence[str]], styles: Sequence[str] = ()) -> "Table":
        return cls(header, len(rows), rows.__getitem__, styles)

    @cached_property
    def widths(self) -> list[int]:
        sample = [
            self.header,
            *map(self.row, range(0, self.count, 1 + self.count // 300)),
            self.row(self.count - 1),
        ]
        return [
            min(_WIDEST_CELL, max(width_of(printable(cell)) for cell in column))
            for column in zip(*sample, strict=True)
        ]

    def line(self, index: int, room: int | None = None) -> Line:
        """Line 0 is the header. Given the `room`, a long name is cut to fit; a number never is."""
        cells, widths = list(map(printable, self.row(index - 1) if index else self.header)), self.widths
        first = max(widths[0], width_of(cells[0]))
        if room is not None:
            first = min(widths[0], max(8, room - sum(width + 2 for width in widths[1:])))
        texts = [
            fitted(cells[0], first),
            *("  " + c.rjust(w) for c, w in zip(cells[1:], widths[1:], strict=True)),
        ]
        styles = self.styles or [""] * len(texts)
        return [
            (text, style if index else f"{STRONG} {style}") for text, style in zip(texts, styles, strict=True)
        ]


Block = Paragraph | Picture | Table


@dataclass(frozen=True)
class View:
    title: str
    blocks: Sequence[Block]
    result: Reportable
    cautions: Sequence[str] = ()  # what must be said even where only the columns are written

    @property
    def pictures(self) -> list[Picture]:
        return [block for block in self.blocks if isinstance(block, Picture)]
