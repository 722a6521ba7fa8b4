"""A view is one result, ready for any output: blocks for people, and the result itself for programs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from partialpool.core import progress
from partialpool.core.charts.chart import AnyChart
from partialpool.core.numerics.arrays import Array
from partialpool.core.result import Result

from ..text import STRONG, Line, fitted, printable, width_of
lazy from ..plots.terminal import draw

_WIDEST_CELL = 40
_BATCH, _MEASURED_ROWS = 2000, 300


class Paragraph(NamedTuple):
    text: str
    style: str = ""


class Picture(NamedTuple):
    """The chart is made only if it is drawn."""

    chart: Callable[[], AnyChart]
    height: int = 12
    stretches: bool = True  # a forest has a line for each row, whatever the room

    @classmethod
    def of(cls, chart: AnyChart, height: int) -> Picture:
        return cls(lambda: chart, height)

    def draw(self, width: int, height: int) -> list[Line]:
        return draw(self.chart(), width, height)


def pictures_of(result: Result, height: int = 12) -> list[Picture]:
    return [Picture(cache(chart), height) for chart in result.charts().values()]


class Column(NamedTuple):
    heading: str
    cells: Callable[[Array], Sequence[str]]  # of these rows
    style: str = ""


@dataclass(frozen=True)
class Table:
    """Rows are made on demand, so that a screen pays only for those it shows."""

    header: Sequence[str]  # a heading may have two lines
    count: int
    row: Callable[[int], Sequence[str]]
    styles: Sequence[str] = ()
    name_at: int | None = 0  # the column that is set to the left, and may be cut to fit
    # The cells of many rows at once, a list for each column, where that is quicker than a row at a time.
    bulk: Callable[[Array], Sequence[Sequence[str]]] | None = None

    @classmethod
    def by_columns(
        cls, header: Sequence[str], count: int, bulk: Callable[[Array], Sequence[Sequence[str]]]
    ) -> Table:
        return cls(header, count, lambda j: [cells[0] for cells in bulk(np.array([j]))], bulk=bulk)

    @classmethod
    def of_columns(cls, columns: Sequence[Column], rows: Array, name_at: int | None = 0) -> Table:
        """With those rows, in that order."""
        headings, cells, styles = zip(*columns, strict=True)
        table = cls.by_columns(headings, rows.size, lambda places: [each(rows[places]) for each in cells])
        return replace(table, styles=styles, name_at=name_at)

    def columns(self, rows: Sequence[int]) -> Sequence[Sequence[str]]:
        if self.bulk is None:
            return list(zip(*map(self.row, rows), strict=True))

        return self.bulk(np.array(rows))

    def batches(self) -> Iterator[Sequence[Sequence[str]]]:
        for start in range(0, self.count, _BATCH):
            progress.report("Writing", start / self.count)
            yield self.columns(range(start, min(self.count, start + _BATCH)))

    @classmethod
    def of(cls, header: Sequence[str], rows: Sequence[Sequence[str]], styles: Sequence[str] = ()) -> Table:
        return cls(header, len(rows), rows.__getitem__, styles)

    @cached_property
    def _headings(self) -> list[Sequence[str]]:
        above, _, below = zip(*(heading.rpartition("\n") for heading in self.header), strict=True)
        return [above, below] if any(above) else [below]

    @property
    def height(self) -> int:
        return len(self._headings) + self.count

    @cached_property
    def widths(self) -> list[int]:
        rows = (*range(0, self.count, 1 + self.count // _MEASURED_ROWS), *range(self.count)[-2:])
        return [
            min(_WIDEST_CELL, max(width_of(printable(cell)) for cell in (*headings, *cells)))
            for *headings, cells in zip(*self._headings, self.columns(rows), strict=True)
        ]

    @property
    def width(self) -> int:
        return sum(width + 2 for width in self.widths) - 2

    def line(self, index: int, room: int | None = None) -> Line:
        """The header comes first. Given the `room`, a long name is cut to fit; a number never is."""
        row, at, widths = index - len(self._headings), self.name_at, self.widths
        cells = list(map(printable, self.row(row) if row >= 0 else self._headings[index]))
        texts = list(map(str.rjust, cells, widths, strict=True))
        if at is not None:
            size = max(widths[at], width_of(cells[at]))
            if room is not None:
                size = min(widths[at], max(8, room + widths[at] - self.width))
            texts[at] = fitted(cells[at], size)
        return [
            ("  " * bool(place) + text, style if row >= 0 else f"{STRONG} {style}")
            for place, (text, style) in enumerate(zip(texts, self.styles or [""] * len(texts), strict=True))
        ]


type Block = Paragraph | Picture | Table


@dataclass(frozen=True)
class View:
    title: str
    blocks: Sequence[Block]
    result: Result
    cautions: Sequence[str] = ()  # what must be said even where only the columns are written
    # Blocks that follow, and take long enough that the first should not wait for them.
    later: Callable[[], Sequence[Block]] = list

    def each_block(self) -> Iterator[Block]:
        yield from self.blocks
        yield from self.later()
