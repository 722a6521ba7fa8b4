"""What one cell means."""

import math
import re
from typing import Self

from ....numbers import is_decimal, plain_digits

MISSING = frozenset(
    ["", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "missing", ".", "-", "--", "—"]
)

DECIMAL_MARKS = {"point": ".", "comma": ","}

# 1,234 and 1.234 are each a decimal in some countries and a thousand in others.
EITHER = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([., '’])\d{3}(?:\2\d{3})*)(?:(?!\2)([.,])(\d*))?")


class Typed(str):
    """A cell whose source knows its number, which is NaN if it has none. Its text is only for show."""

    __slots__ = ("number",)
    number: float

    def __new__(cls, text: str, number: float) -> Self:
        cell = super().__new__(cls, text)
        cell.number = number
        return cell

    def __float__(self) -> float:
        return self.number


def is_missing(cell: str) -> bool:
    if isinstance(cell, Typed):
        return math.isnan(cell.number)
    return not cell[-1:].isdigit() and plain_digits(cell).casefold() in MISSING


def as_decimal(text: str) -> tuple[str, str]:
    """The number in Python's form, and the decimal mark that it shows, if any."""
    if grouped := _GROUPED.fullmatch(text):
        mark = grouped[3] or {".": ",", ",": "."}.get(grouped[2], "")
        return f"{grouped[1].replace(grouped[2], '')}.{grouped[4] or 0}", mark
    return text.replace(",", "."), "," if "," in text else "." if "." in text else ""


def is_number(cell: str) -> bool:
    if isinstance(cell, Typed):
        return math.isfinite(cell.number)
    if cell[:1].isalpha() or len(cell) >= 100:
        return False
    return is_decimal(as_decimal(without_percent(plain_digits(cell)))[0])


def stands_for_no_value(cell: str) -> bool:
    """Perhaps: words, a symbol or "<5". A mistyped number does not, nor does a spreadsheet's error."""
    return not (is_missing(cell) or is_number(cell) or re.match(r"\s*#|(?!\s*[<≤]).*\d", cell))


def without_percent(text: str) -> str:
    return text.removesuffix("%").rstrip()


def rough_value(cell: str) -> float:
    """NaN for what is no number. Where 1,234 could be either, it is a thousand."""
    try:
        return float(cell)
    except ValueError:
        return float(as_decimal(without_percent(plain_digits(cell)))[0]) if is_number(cell) else math.nan


def last_place(cell: str) -> float:
    """Half a unit in the last digit written: how far rounding may have moved the number."""
    mantissa, _, exponent = without_percent(plain_digits(cell)).lower().partition("e")
    decimals = len(mantissa.replace(",", ".").partition(".")[2])
    return 0.5 * 10.0 ** min(100, int(exponent or 0) - decimals)
