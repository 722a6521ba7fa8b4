"""Columns made from others: the parts of 12 (3), 12 ± 3, 3/12, $12 or 0.5 (0.2, 0.8), and whole names."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress, islice, takewhile
from typing import NamedTuple

from ....numbers import percent, plain_digits
from ..spellings import is_sign_of, level_in, role_of, statistic_in
from .batch import Cells
from .cells import is_missing, is_number

_NUMBER = r"([-+]?(?:\d[\d.,]*\d|\d|\.\d+)(?:e[-+]?\d+)?(?: ?%)?)"
_PLUS_MINUS = r"(?:±|\+/-|\+-)"
_RANGE = rf"{_NUMBER}(?:\s*(?:;|to|-)\s*|,\s+|,(?=[-+]?\d*\.)){_NUMBER}"
_CURRENCIES = "$€£¥"
# Left as text, since most tables need none of them compiled.
_SHAPES = {
    "spread": rf"{_NUMBER}(?:\s*{_PLUS_MINUS}\s*|\s+[(\[]{_PLUS_MINUS}?\s*){_NUMBER}[)\]]?",
    "tight spread": rf"{_NUMBER}\({_NUMBER}\)",
    "interval": rf"{_NUMBER}\s*[(\[]\s*{_RANGE}\s*[)\]]",
    # The cell stays as it is, since 3/12 may also be a date or a dilution.
    "fraction": r"((\d+) ?/ ?(\d+)(?: \([\d.,]+ ?%?\))?)",
    "bounds": rf"[(\[]?\s*{_RANGE}\s*[)\]]?",
    "bracketed": rf"\({_NUMBER}\)",
    # A shape for each, so that a cell in another currency is refused.
    **{sign: rf"(?=.*[{sign}])[{sign}]? ?{_NUMBER} ?[{sign}]?" for sign in _CURRENCIES},
}
_SECOND_PART = rf"(.*?)\s*(?:{_PLUS_MINUS}\s*(.+)|[(\[]([^()\[\]]+)[)\]])\s*"
_INTERVAL_WORDS = re.compile(r"(?<![a-z])(ci|cri|cl|confidence|credible|hdi|hpd)(?![a-z])", re.IGNORECASE)
_LONGEST = 100
_MOST_NAMED = 0.6  # as a share of the rows


def _match(shape: str, cell: str) -> re.Match[str] | None:
    return re.fullmatch(_SHAPES[shape], plain_digits(cell), re.IGNORECASE) if len(cell) < _LONGEST else None


def _may_be_compound(cell: str) -> bool:
    return not cell.lstrip()[:1].isalpha() and not is_missing(cell) and not is_number(cell)


def holds_numbers(cell: str) -> bool:
    return is_number(cell) or (
        _may_be_compound(cell) and any(_match(s, cell) for s in _SHAPES if s not in ("fraction", "bounds"))
    )


def is_fraction(cell: str) -> bool:
    return _match("fraction", cell) is not None


class Compound(NamedTuple):
    """A column to be split. Its first number stays in its place, and the rest go after the last column."""

    column: int
    shape: str
    headers: list[str]

    @property
    def columns(self) -> Sequence[int]:
        return [self.column]

    def extended(self, row: Cells) -> Cells:
        """A cell of another shape stays whole, so that a refusal quotes it as it was."""
        found = _match(self.shape, cell := row[self.column])
        first, *rest = found.groups() if found else [cell, *[""] * (len(self.headers) - 1)]
        return [*row[: self.column], first, *row[self.column + 1 :], *rest]


class Joined(NamedTuple):
    """Columns that make one name, as an author and a year do."""

    columns: Sequence[int]

    def extended(self, row: Cells) -> Cells:
        return [*row, " ".join(filter(None, (row[column].strip() for column in self.columns)))]


class Ditto:
    """Leading columns whose names are written once, and stand for the rows below, as merged cells do."""

    def __init__(self, width: int) -> None:
        self.columns, self._above = range(width), [""] * width

    def extended(self, row: Cells) -> Cells:
        if row[0].strip():
            self._above = row[: len(self._above)]
        return [
            *(cell or above for cell, above in zip(row, self._above, strict=False)),
            *row[len(self._above) :],
        ]


def ditto_in(header: str, rows: Sequence[Cells]) -> Ditto | None:
    """Where no name in the first column recurs, and about half the rows or more have none."""
    named = [bool(row[0].strip()) for row in rows]
    names = [row[0] for row in compress(rows, named)]
    are_names = role_of(header) == "group" or not any(map(holds_numbers, names))
    if not (named[0] and are_names and 1 < len(set(names)) == len(names) <= _MOST_NAMED * len(rows)):
        return None
    alike = takewhile(
        lambda column: [bool(cell.strip()) for cell in column] == named, zip(*rows, strict=True)
    )
    return Ditto(len(list(alike)))


def compounds_in(headers: Sequence[str], rows: Sequence[Cells]) -> list[Compound]:
    """Where two would have parts of one name, as two arms do, each part's header says whose it is."""
    each = (
        _compound_in(column, header, (row[column] for row in rows)) for column, header in enumerate(headers)
    )
    found = list(filter(None, each))
    uses = Counter(part for compound in found for part in compound.headers)
    for compound in found:
        if any(uses[part] > 1 for part in compound.headers):
            subject = _subject(headers[compound.column])
            compound.headers[:] = [
                part if subject in part else f"{subject} {part}" for part in compound.headers
            ]
    return found


def _subject(header: str) -> str:
    """Drug, of "Drug, mean (SD)"."""
    return re.split(r"[(\[±]|\bmean\b", header, flags=re.IGNORECASE)[0].strip(" ,:")


def _compound_in(column: int, header: str, cells: Iterable[str]) -> Compound | None:
    present = list(islice((cell for cell in cells if not is_missing(cell)), 9))
    if not any(map(_may_be_compound, present)) or role_of(header) == "group":
        return None
    for shape in _SHAPES:
        if 2 * sum(bool(_match(shape, cell)) for cell in present) > len(present):
            if shape == "fraction" and (is_sign_of(header, "time") or not all(map(_is_proper, present))):
                return None
            headers = _headers(shape, header)
            return Compound(column, shape, headers) if headers else None
    return None


def _is_proper(cell: str) -> bool:
    return not (found := _match("fraction", cell)) or int(found[2]) <= int(found[3])


def _headers(shape: str, header: str) -> list[str]:
    """A part gets a header that we know only if the column's own header says what the part is."""
    if shape == "fraction":
        return [header, f"{header}: events", f"{header}: total"]
    if shape in _CURRENCIES:
        return [header]
    if shape == "bracketed":
        # Anywhere else, (2.9) may be an accountant's negative.
        return [header] if statistic_in(header)[0] in ("se", "sd") else []
    found = re.fullmatch(_SECOND_PART, re.sub(r"\((.*±.*)\)$", r"\1", header[: 2 * _LONGEST]))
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
