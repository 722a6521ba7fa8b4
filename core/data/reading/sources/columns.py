"""Columns of cells as numbers."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from ....errors import InputError, listed, quoted
from ....numbers import INFINITY, LARGEST, is_decimal, plain_digits
from ....numerics.arrays import Array
from ....records import Note
from ....vocabulary import Kind, joined_names
from ..asking import Choice, Doubt
from .batch import Batch
from .cells import (
    DECIMAL_MARKS,
    EITHER,
    MISSING,
    Typed,
    as_decimal,
    is_number,
    stands_for_no_value,
    without_percent,
)
from .table import FileTable

# The decimal mark is taken from this many rows.
_MARK_SAMPLE = 500
# More different texts than this are a column of words, not gaps in one of numbers.
_MOST_GAP_TEXTS = 6


class NumberReader:
    """Reads columns of numbers, taking the decimal mark from the cells that leave no doubt of it."""

    def __init__(self, table: FileTable, columns: Iterable[int], settings: Mapping[str, str]) -> None:
        self.place, separator = table.place, table.separator
        self._opening = list(map(table.first.column, columns))
        sample = {
            cell for cells in self._opening for cell in cells[:_MARK_SAMPLE] if not isinstance(cell, Typed)
        }
        texts = {without_percent(plain_digits(cell)) for cell in sample}
        clear = (as_decimal(text) for text in texts if not EITHER.fullmatch(text))
        marks = {mark for number, mark in clear if mark and is_decimal(number)}
        said = settings.get("decimal")
        self._certain = bool(said) or len(marks) == 1
        # The mark that is decimal in a cell like 1,234 or 1.234. Semicolons go with decimal commas.
        self._mark = "," if separator == ";" and not marks else "" if "," in marks else "."
        if self._certain:
            self._mark = DECIMAL_MARKS[said] if said else next(iter(marks))
        # Any other, met further down, would have left that in doubt.
        self._expected = {".", ","} if said else marks | {self._mark}
        self._percent_settled = "percent" in settings
        in_points = settings.get("percent") == "points" or settings.get("units") == "relative"
        self.percent = 1.0 if in_points else 0.01
        # By column: how many cells had a percent sign, less those that were zero.
        self.percents: Counter[str] = Counter()

    def takes_as_python_does(self, kind: Kind) -> bool:
        """Whether any cell that `float` reads means just that. In a count, 1.200 may be a thousand."""
        return self._mark == "." and kind is not Kind.COUNT

    def numbers(self, batch: Batch, column: int, header: str, kind: Kind = Kind.SIGNED) -> Array:
        if column in batch.numbers:
            return batch.numbers[column]
        return self.column(batch.column(column), batch.lines, header, kind)

    def column(self, cells: Sequence[str], lines: Array, header: str, kind: Kind = Kind.SIGNED) -> Array:
        """NaN where a cell is missing."""
        with contextlib.suppress(ValueError):
            numbers = np.fromiter(map(float, self._with_points(cells, kind)), float, len(cells))
            if not (np.abs(numbers) > LARGEST).any():
                return numbers
        numbers = np.empty(len(cells))

        def place() -> str:
            return f"{self.place(lines[row])}, column {header}: {quoted(cells[row])}"

        for row, cell in enumerate(cells):
            text = plain_digits(cell)
            if isinstance(cell, Typed) and not abs(cell.number) > LARGEST:
                numbers[row] = cell.number
            else:
                numbers[row] = self._number(without_percent(text), kind, place, cells)
            if text.endswith("%"):
                numbers[row] *= self.percent
                self.percents[header] += bool(abs(numbers[row]) > 0)
        return numbers

    def _with_points(self, cells: Sequence[str], kind: Kind) -> Iterable[str]:
        """The cells as `float` may safely take them all at once."""
        joined, counts = "\t".join(cells), kind is Kind.COUNT
        if "%" in joined or "_" in joined or ("." in joined and not self.takes_as_python_does(kind)):
            raise ValueError
        if self._mark == "," and not counts:
            cells = [cell if isinstance(cell, Typed) else cell.replace(",", ".") for cell in cells]
        if "" in cells or "NA" in joined:
            return ["nan" if cell in ("", "NA") else cell for cell in cells]
        return cells

    def _number(self, text: str, kind: Kind, place: Callable[[], str], cells: Sequence[str]) -> float:
        if text.casefold() in MISSING:
            return np.nan
        if kind is Kind.DEGREES and text.casefold() in INFINITY:
            return np.inf
        number, mark = as_decimal(text)
        if not is_decimal(number):
            gaps = self._gaps(cells) if stands_for_no_value(text) else {}
            cause = f"{place()} is not a number"
            raise Doubt(cause, gaps) if gaps else InputError(cause)
        if either := EITHER.fullmatch(text):
            if not self._certain and (either[1] != self._mark) != (kind is Kind.COUNT):
                thousands, decimal = ("point", "comma") if either[1] == "," else ("comma", "point")
                raise Doubt(
                    f"{place()} could be a decimal or a number of thousands",
                    {
                        f"it is {text.replace(either[1], '')}": {"decimal": thousands},
                        f"it is the decimal {text.replace(',', '.')}": {"decimal": decimal},
                    },
                )
            if either[1] == self._mark:
                number = text.replace(",", ".")
        elif mark and mark not in self._expected:
            choices = {
                f"in a cell like 1{m}234 that is the decimal mark": {"decimal": n}
                for n, m in DECIMAL_MARKS.items()
            }
            raise Doubt(f"{place()} has another decimal mark than the rows above it", choices)
        if abs(float(number)) > LARGEST:
            raise InputError(f"{place()} is past the limit of ±1e100")
        return float(number)

    def _gaps(self, cells: Sequence[str]) -> dict[str, Choice]:
        """The offer to take every such text, here and in the other columns of numbers, for no value."""
        columns = [cells, *(column for column in self._opening if any(map(is_number, column)))]
        distinct = dict.fromkeys(cell for column in columns for cell in column)
        texts = list(dict.fromkeys(cell.strip() for cell in distinct if stands_for_no_value(cell)))
        if not 0 < len(texts) <= _MOST_GAP_TEXTS:
            return {}
        return {
            f"there is no value where a cell says {listed(list(map(quoted, texts)))}": {
                "missing": joined_names(texts)
            }
        }

    def percent_notes(self, numbers: Mapping[str, int], mean: str = "") -> tuple[Note, ...]:
        """`numbers` counts, for each column in the data's unit, the cells that are not zero or missing."""
        signed = sum(self.percents[header] for header in numbers)
        if not signed or self.percent == 1:
            return ()
        if signed < sum(numbers.values()) and not self._percent_settled:
            header = next(header for header, count in numbers.items() if self.percents[header] < count)
            cause = f"some cells have a percent sign, and others in column {header} have none"
            choices = {
                "they are all percentages; read 12% as 12": {"percent": "points"},
                "the others are shares; read 12% as 0.12": {"percent": "shares"},
            }
            if mean and not self.percents[mean]:
                choices["the spreads are percentages of the mean"] = {"units": "relative"}
            raise Doubt(cause, choices)
        return (Note("percent", "A cell like 12% is read as 0.12."),)
