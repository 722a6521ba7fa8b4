"""Some rows of a table, as cells of text or with the columns in use already parsed."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from ....numerics.arrays import Array

type Cells = list[str]


class Coded(NamedTuple):
    """A column as its distinct cells, in order of appearance, and the place of each row's among them."""

    labels: list[Any]
    codes: Array

    @classmethod
    def of(cls, cells: Iterable[Any]) -> Coded:
        places = numbering()
        codes = np.fromiter(map(places.__getitem__, cells), np.intp)
        return cls(list(places), codes)


def numbering() -> dict[Any, int]:
    """Gives each new key the next number."""
    return defaultdict(count().__next__)


@dataclass
class Wanted:
    """The columns in use. Once a table's layout is known, its source may parse just these."""

    width: int = 0
    texts: Collection[int] = ()
    numbers: Collection[int] = ()  # those whose cells mean what Python's `float` makes of them


class Batch:
    def __init__(self, rows: list[Cells], lines: Array) -> None:
        self.rows, self.lines = rows, lines
        self.numbers: Mapping[int, Array] = {}
        self._columns: dict[int, list[str]] = {}
        self._coded: dict[int, Coded] = {}

    def __len__(self) -> int:
        return int(self.lines.size)

    def column(self, index: int) -> list[str]:
        if index not in self._columns:
            self._columns[index] = list(map(itemgetter(index), self.rows))
        return self._columns[index]

    def coded(self, index: int) -> Coded:
        if index not in self._coded:
            self._coded[index] = Coded.of(self.column(index))
        return self._coded[index]

    def distinct(self, index: int) -> list[str]:
        return self.coded(index).labels

    def cell(self, row: int, index: int) -> str:
        labels, codes = self.coded(index)
        return str(labels[codes[row]])

    def where(self, keep: list[bool]) -> Batch:
        return Batch(list(compress(self.rows, keep)), self.lines[np.array(keep, dtype=bool)])

    def after(self, count: int) -> Batch:
        return Batch(self.rows[count:], self.lines[count:])

    @classmethod
    def joined(cls, batches: Sequence[Batch]) -> Batch:
        return cls(
            [row for batch in batches for row in batch.rows], np.concatenate([b.lines for b in batches])
        )


class ParsedBatch(Batch):
    """Rows that are all data, and all as wide as the table. Their cells are made only if asked for."""

    def __init__(
        self,
        cells: Callable[[], list[Cells]],
        lines: Array,
        numbers: Mapping[int, Array],
        coded: dict[int, Coded],
    ) -> None:
        self._cells, self.lines, self.numbers, self._coded, self._columns = cells, lines, numbers, coded, {}

    @cached_property
    def rows(self) -> list[Cells]:  # type: ignore[override]
        return self._cells()

    def column(self, index: int) -> list[str]:
        if index not in self._coded:
            return super().column(index)
        labels, codes = self._coded[index]
        return labels if len(labels) == codes.size else list(map(labels.__getitem__, codes.tolist()))
