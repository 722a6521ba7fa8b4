"""Cells as names: of groups, and of a covariate's levels."""

import unicodedata
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

from ....errors import InputError, quoted
from ....numerics.arrays import Array
from ...nesting import joined_name
from ..asking import Doubt
from .batch import Batch
from .cells import Typed, is_missing, is_number
from .columns import NumberReader


def tidy_name(cell: str) -> str:
    return cell.strip() if cell.isascii() else unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip()


class Labels:
    """Names that recur from row to row. Near-twins such as "north" and "North" need the user's word."""

    def __init__(self, header: str, spelling: str | None) -> None:
        self._header, self._spelling = header, spelling
        self._first: dict[str, str] = {}

    def __call__(self, cell: str) -> str:
        name = tidy_name(cell)
        if self._spelling == "exact":
            return name
        loose = " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")
        first = self._first.setdefault(loose, name)
        if first != name and self._spelling is None:
            raise Doubt(
                f"column {self._header} has both {quoted(first)} and {quoted(name)}",
                {"they are the same": {"spelling": "loose"}, "they are different": {"spelling": "exact"}},
            )
        return first

    def group_name(self, cell: str) -> str:
        if self._spelling is None and cell.strip() == "NA":
            cause = f"column {self._header} has 'NA': if that marks a missing group, delete those rows"
            raise Doubt(cause, {"it is a group's name": {"spelling": "exact"}})
        return self(cell)


class Keys:
    """Names made of several cells: a group's own, with its parent's or its arm's."""

    def __init__(self, labels: Mapping[str, Labels]) -> None:
        """By role."""
        self._labels, self._keys = labels, dict[str, tuple[str, ...]]()

    def group_name(self, cells: tuple[str, ...]) -> str:
        key = tuple(map(Labels.group_name, self._labels.values(), cells, strict=True))
        if self._keys.setdefault(name := reduce(joined_name, key), key) != key:
            raise InputError(f"two groups would both be called {quoted(name)}; take the / out of their names")
        return name

    def parts(self, names: Sequence[str]) -> dict[str, list[str]]:
        """By role, of names that were given here."""
        return {role: [self._keys[name][place] for name in names] for place, role in enumerate(self._labels)}


class Covariate:
    """One column's cells, a batch at a time.

    All numbers are a slope, and all text a category, wherever they lie.
    """

    def __init__(self, header: str, name: str, factor: bool, spelling: str | None) -> None:
        """`name` is how the user named it."""
        self._header, self._name, self._factor = header, name, factor
        self._labels = Labels(header, spelling)
        self.is_category: bool | None = True if factor else None

    def of(self, batch: Batch, column: int, reader: NumberReader) -> Any:
        if column in batch.numbers:
            return batch.numbers[column]
        return self.read(batch.column(column), batch.lines, reader)

    def read(self, cells: list[str], lines: Array, reader: NumberReader) -> Any:
        """An array of numbers, or a list of levels."""
        if self.is_category is None and (first := next((cell for cell in cells if is_level(cell)), None)):
            self.is_category = not is_number(first)
        if not self.is_category:
            try:
                return reader.column(cells, lines, self._header)
            except InputError:
                self._refuse_mixture(cells, lines, reader)
                raise
        if not self._factor:
            self._refuse_mixture(cells, lines, reader)
        tidy = {cell: self._labels(cell) if is_level(cell) else "" for cell in dict.fromkeys(cells)}
        return list(map(tidy.__getitem__, cells))

    def _refuse_mixture(self, cells: list[str], lines: Array, reader: NumberReader) -> None:
        odd = (
            cell for cell in dict.fromkeys(cells) if is_level(cell) and is_number(cell) == self.is_category
        )
        if (cell := next(odd, None)) is not None:
            place = f"{reader.place(lines[cells.index(cell)])}, column {self._header}: {quoted(cell)}"
            cause = "is a number among text" if self.is_category else "is not a number, as the rest are"
            raise Doubt(f"{place} {cause}", {"the column is a category": {"factor": self._name}})


def is_level(cell: str) -> bool:
    # "None" is as likely a level as a gap.
    return not is_missing(cell) or (cell.strip().lower() == "none" and not isinstance(cell, Typed))
