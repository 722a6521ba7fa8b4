"""Cells that hold more than one number: 12 (3), 12 ± 3, 0.5 (0.2, 0.8) and 0.2 to 0.8."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...numbers import percent, plain_digits
from .cells import is_missing, is_number
from .spellings import level_in, role_of

_NUMBER = r"([-+]?(?:\d[\d.,]*\d|\d|\.\d+)(?:e[-+]?\d+)?(?: ?%)?)"
_PLUS_MINUS = r"(?:±|\+/-|\+-)"
_RANGE = rf"{_NUMBER}(?:\s*(?:;|to|-)\s*|,\s+|,(?=[-+]?\d*\.)){_NUMBER}"
_SHAPES = {
    "spread": re.compile(
        rf"{_NUMBER}(?:\s*{_PLUS_MINUS}\s*|\s+[(\[]{_PLUS_MINUS}?\s*){_NUMBER}[)\]]?", re.IGNORECASE
    ),
    "tight spread": re.compile(rf"{_NUMBER}\({_NUMBER}\)", re.IGNORECASE),
    "interval": re.compile(rf"{_NUMBER}\s*[(\[]\s*{_RANGE}\s*[)\]]", re.IGNORECASE),
    "bounds": re.compile(rf"[(\[]?\s*{_RANGE}\s*[)\]]?", re.IGNORECASE),
}
_SECOND_PART = re.compile(rf"(.*?)\s*(?:{_PLUS_MINUS}\s*(.+)|[(\[]([^()\[\]]+)[)\]])\s*")
_INTERVAL_WORDS = re.compile(r"\b(ci|cri|cl|confidence|credible|hdi|hpd)\b", re.IGNORECASE)
_LONGEST = 100


def _match(shape: str, cell: str) -> re.Match[str] | None:
    return _SHAPES[shape].fullmatch(plain_digits(cell)) if len(cell) < _LONGEST else None


def holds_numbers(cell: str) -> bool:
    return is_number(cell) or any(_match(shape, cell) for shape in _SHAPES if shape != "bounds")


class Compound(NamedTuple):
    """A column to be split. Its first number stays in its place, and the rest go after the last column."""

    column: int
    shape: str
    headers: list[str]

    def parts(self, cell: str) -> list[str]:
        """A cell of another shape stays whole, so that a refusal quotes it as it was."""
        found = _match(self.shape, cell)
        return list(found.groups()) if found else [cell, *[""] * (len(self.headers) - 1)]


def compound_in(column: int, header: str, cells: Sequence[str]) -> Compound | None:
    present = [cell for cell in cells[:50] if not is_missing(cell)]
    if not present or role_of(header) == "group":
        return None
    for shape in _SHAPES:
        if 2 * sum(bool(_match(shape, cell)) for cell in present) > len(present):
            headers = _headers(shape, header)
            return Compound(column, shape, headers) if headers else None
    return None


def _headers(shape: str, header: str) -> list[str]:
    """A part gets a header that we know only if the column's own header says what the part is."""
    found = _SECOND_PART.fullmatch(header[: 2 * _LONGEST])
    first, second = (found[1], found[2] or found[3]) if found and found[1] else (header, "")
    last_word = re.split(r"[\s,:]+", first)[-1]
    first = last_word if role_of(last_word) == "mean" else first
    if shape in ("spread", "tight spread"):
        if shape == "tight spread" and not role_of(second):
            # In a laboratory's 1.234(5), the 5 is in the last digit.
            return []
        if _INTERVAL_WORDS.search(second):
            return [first, f"margin ({second})"]
        if role_of(second) or second == "%":
            return [first, second]
        return [header, "plus-minus"]
    if not _INTERVAL_WORDS.search(header):
        return [] if shape == "bounds" else [first, f"{header}: from", f"{header}: to"]
    level = f" {percent(stated)}" if (stated := level_in(header)) else ""
    return [*([first] if shape == "interval" else []), f"lower{level}", f"upper{level}"]
