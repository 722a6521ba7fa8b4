"""Cells as numbers and names."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ...errors import ColumnsError, InputError, quoted
from ...numbers import LARGEST, is_decimal, plain_digits
from ...numerics.arrays import Array

MISSING = frozenset(
    ["", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "missing", ".", "-", "--", "—"]
)

DECIMAL_MARKS = {"point": ".", "comma": ","}

# 1,234 and 1.234 are each a decimal in some countries and a thousand in others.
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([., '’])\d{3}(?:\2\d{3})*)(?:(?!\2)([.,])(\d*))?")


def is_missing(cell: str) -> bool:
    return plain_digits(cell).casefold() in MISSING


def _as_decimal(text: str) -> tuple[str, str]:
    """The number in Python's form, and the decimal mark that it shows, if any."""
    if grouped := _GROUPED.fullmatch(text):
        mark = grouped[3] or {".": ",", ",": "."}.get(grouped[2], "")
        return f"{grouped[1].replace(grouped[2], '')}.{grouped[4] or 0}", mark
    return text.replace(",", "."), "," if "," in text else "." if "." in text else ""


def is_number(cell: str) -> bool:
    return len(cell) < 100 and is_decimal(_as_decimal(plain_digits(cell))[0])


def last_place(cell: str) -> float:
    """Half a unit in the last digit written: how far rounding may have moved the number."""
    mantissa, _, exponent = plain_digits(cell).lower().partition("e")
    decimals = len(mantissa.replace(",", ".").partition(".")[2])
    return 0.5 * 10.0 ** min(100, int(exponent or 0) - decimals)


class NumberReader:
    """Reads columns of numbers, taking the decimal mark from the cells that leave no doubt of it."""

    def __init__(self, sample: Iterable[str], separator: str, said: str | None) -> None:
        texts = {plain_digits(cell) for cell in set(sample)}
        clear = (_as_decimal(text) for text in texts if not _EITHER.fullmatch(text))
        marks = {mark for number, mark in clear if mark and is_decimal(number)}
        self._certain = bool(said) or len(marks) == 1
        # The mark that is decimal in a cell like 1,234 or 1.234. Semicolons go with decimal commas.
        self._mark = "," if separator == ";" and not marks else "" if "," in marks else "."
        if self._certain:
            self._mark = DECIMAL_MARKS[said] if said else marks.pop()

    def column(self, cells: Sequence[str], lines: Array, header: str, *, counts: bool = False) -> Array:
        """NaN where a cell is missing."""
        try:
            numbers = np.fromiter(map(float, self._with_points(cells, counts)), float, len(cells))
            if not (np.abs(numbers) > LARGEST).any():
                return numbers
        except ValueError:
            pass
        numbers = np.empty(len(cells))

        def place() -> str:
            return f"line {lines[row]}, column {header}: {quoted(cells[row])}"

        for row, cell in enumerate(cells):
            numbers[row] = self._number(cell, counts, place)
        return numbers

    def _with_points(self, cells: Sequence[str], counts: bool) -> Iterable[str]:
        """The cells as `float` may safely take them all at once."""
        joined = "\t".join(cells)
        if "_" in joined or ("." in joined and (counts or self._mark != ".")):
            raise ValueError
        if self._mark == "," and not counts:
            cells = [cell.replace(",", ".") for cell in cells]
        if "" in cells or "NA" in joined:
            return ["nan" if cell in ("", "NA") else cell for cell in cells]
        return cells

    def _number(self, cell: str, counts: bool, place: Callable[[], str]) -> float:
        text = plain_digits(cell)
        if text.casefold() in MISSING:
            return np.nan
        number = _as_decimal(text)[0]
        if either := _EITHER.fullmatch(text):
            if not self._certain and (either[1] != self._mark) != counts:
                thousands, decimal = ("point", "comma") if either[1] == "," else ("comma", "point")
                raise ColumnsError(
                    f"{place()} could be a decimal or a number of thousands",
                    {
                        f"it is {text.replace(either[1], '')}": f"decimal={thousands}",
                        f"it is the decimal {text.replace(',', '.')}": f"decimal={decimal}",
                    },
                )
            if either[1] == self._mark:
                number = text.replace(",", ".")
        if not is_decimal(number):
            raise InputError(f"{place()} is not a number")
        if abs(float(number)) > LARGEST:
            raise InputError(f"{place()} is past the limit of ±1e100")
        return float(number)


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
            raise ColumnsError(
                f"column {self._header} has both {quoted(first)} and {quoted(name)}",
                {"they are the same": "spelling=loose", "they are different": "spelling=exact"},
            )
        return first

    def group_name(self, cell: str) -> str:
        if self._spelling is None and cell.strip() == "NA":
            cause = f"column {self._header} has 'NA': if that marks a missing group, delete those rows"
            raise ColumnsError(cause, {"it is a group's name": "spelling=exact"})
        return self(cell)


def categories(cells: list[str], labels: Labels) -> list[str]:
    # "None" is as likely a level as a gap.
    tidy = {
        c: "" if is_missing(c) and c.strip().lower() != "none" else labels(c) for c in dict.fromkeys(cells)
    }
    return list(map(tidy.__getitem__, cells))
