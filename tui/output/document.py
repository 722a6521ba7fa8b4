"""A view is one result, ready for any output: blocks to read, and a record for programs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ..text import STRONG, Line, fitted, printable, width_of

_WIDEST_CELL = 40


class Paragraph(NamedTuple):
    text: str
    style: str = ""


class Picture(NamedTuple):
    draw: Callable[[int, int], list[Line]]
    height: int = 12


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


class Columns(dict[str, Any]):
    """A list of records, held as arrays of equal length. A value may be a dict of more arrays."""


@dataclass(frozen=True)
class View:
    title: str
    blocks: Sequence[Block]
    record: Callable[[], Mapping[str, Any]]
    table: Callable[[], Columns]  # what CSV shows

    @property
    def pictures(self) -> list[Picture]:
        return [block for block in self.blocks if isinstance(block, Picture)]
