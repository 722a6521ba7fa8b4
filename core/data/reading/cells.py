"""Cells as numbers."""

import contextlib
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from ...errors import InputError, quoted
from ...numbers import INFINITY, LARGEST, is_decimal, plain_digits
from ...numerics.arrays import Array
from ...records import Note
from ...vocabulary import Kind
from .asking import Doubt
from .batch import Batch

MISSING = frozenset(
    ["", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "missing", ".", "-", "--", "—"]
)

DECIMAL_MARKS = {"point": ".", "comma": ","}

# 1,234 and 1.234 are each a decimal in some countries and a thousand in others.
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([., '’])\d{3}(?:\2\d{3})*)(?:(?!\2)([.,])(\d*))?")


YES_NO = {"yes": "1", "no": "0", "y": "1", "n": "0", "true": "1", "false": "0"}


def is_missing(cell: str) -> bool:
    return not cell[-1:].isdigit() and plain_digits(cell).casefold() in MISSING


def _as_decimal(text: str) -> tuple[str, str]:
    """The number in Python's form, and the decimal mark that it shows, if any."""
    if grouped := _GROUPED.fullmatch(text):
        mark = grouped[3] or {".": ",", ",": "."}.get(grouped[2], "")
        return f"{grouped[1].replace(grouped[2], '')}.{grouped[4] or 0}", mark
    return text.replace(",", "."), "," if "," in text else "." if "." in text else ""


def is_number(cell: str) -> bool:
    if cell[:1].isalpha() or len(cell) >= 100:
        return False
    return is_decimal(_as_decimal(_without_percent(plain_digits(cell)))[0])


def _without_percent(text: str) -> str:
    return text.removesuffix("%").rstrip()


def rough_value(cell: str) -> float:
    """NaN for what is no number. Where 1,234 could be either, it is a thousand."""
    try:
        return float(cell)
    except ValueError:
        return float(_as_decimal(_without_percent(plain_digits(cell)))[0]) if is_number(cell) else math.nan


def last_place(cell: str) -> float:
    """Half a unit in the last digit written: how far rounding may have moved the number."""
    mantissa, _, exponent = _without_percent(plain_digits(cell)).lower().partition("e")
    decimals = len(mantissa.replace(",", ".").partition(".")[2])
    return 0.5 * 10.0 ** min(100, int(exponent or 0) - decimals)


class NumberReader:
    """Reads columns of numbers, taking the decimal mark from the cells that leave no doubt of it."""

    def __init__(self, sample: Iterable[str], separator: str, settings: Mapping[str, str]) -> None:
        texts = {_without_percent(plain_digits(cell)) for cell in set(sample)}
        clear = (_as_decimal(text) for text in texts if not _EITHER.fullmatch(text))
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
            return f"line {lines[row]}, column {header}: {quoted(cells[row])}"

        for row, cell in enumerate(cells):
            text = plain_digits(cell)
            numbers[row] = self._number(_without_percent(text), kind, place)
            if text.endswith("%"):
                numbers[row] *= self.percent
                self.percents[header] += bool(abs(numbers[row]) > 0)
        return numbers

    def _with_points(self, cells: Sequence[str], kind: Kind) -> Iterable[str]:
        """The cells as `float` may safely take them all at once."""
        joined, counts = "\t".join(cells), kind is Kind.COUNT
        if "_" in joined or ("." in joined and not self.takes_as_python_does(kind)):
            raise ValueError
        if self._mark == "," and not counts:
            cells = [cell.replace(",", ".") for cell in cells]
        if "" in cells or "NA" in joined:
            return ["nan" if cell in ("", "NA") else cell for cell in cells]
        return cells

    def _number(self, text: str, kind: Kind, place: Callable[[], str]) -> float:
        if text.casefold() in MISSING:
            return np.nan
        if kind is Kind.DEGREES and text.casefold() in INFINITY:
            return np.inf
        number, mark = _as_decimal(text)
        if not is_decimal(number):
            raise InputError(f"{place()} is not a number")
        if either := _EITHER.fullmatch(text):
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
