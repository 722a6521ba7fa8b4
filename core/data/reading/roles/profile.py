"""What a column's opening cells look like, which decides what it could be."""

import re
from collections.abc import Mapping
from functools import cached_property
from itertools import groupby, permutations

import numpy as np

from ....numbers import LARGEST, plain_digits
from ....numerics.arrays import Array
from ..sources.cells import Typed, is_missing, is_number, rough_value
from ..sources.table import FileTable
from ..spellings import has_clue, is_opposite, is_sign_of, key, role_of, statistic_in, words

_YES_NO = {"yes": "1", "no": "0", "y": "1", "n": "0", "true": "1", "false": "0"}
_YEARS = 1800, 2100
_MOST_GAP_TEXTS = 4
_MOSTLY = 0.6
_GROUPED = re.compile(r"[1-9]\d{0,2}([., '’]\d{3})+")
# Whole numbers that all have this many digits, and as many as each other, are serial numbers.
# Fewer are enough under a header such as "Provider number".
_SERIAL_DIGITS, _CODE_DIGITS = 7, 4


class Profile:
    def __init__(self, table: FileTable, column: int) -> None:
        self.table, self.column, self.header = table, column, table.header[column]

    @property
    def label(self) -> str:
        return self.table.label(self.column)

    @property
    def handle(self) -> str:
        return self.table.handle(self.column)

    def suggests(self, clue: str) -> bool:
        return has_clue(words(self.header), clue)

    @property
    def statistic(self) -> str:
        """The one that its header names, if any."""
        return statistic_in(self.header)[0]

    @property
    def subject(self) -> str:
        """What that is a statistic of."""
        return statistic_in(self.header)[1]

    @cached_property
    def rows(self) -> list[str]:
        return self.table.first.column(self.column)

    @cached_property
    def cells(self) -> list[str]:
        """Those that are not missing."""
        cells = self.rows
        missing = set(filter(is_missing, set(cells)))
        return [cell.strip() for cell in cells if cell not in missing]

    @cached_property
    def values(self) -> Array:
        """For each row; NaN where there is no number."""
        values = np.fromiter(map(rough_value, self.rows), float, len(self.rows))
        if self._all_whole:
            for row in np.flatnonzero(np.isfinite(values)).tolist():
                if not (cell := self.rows[row]).isdecimal() and _in_thousands(cell):
                    values[row] = float(re.sub(r"\D", "", plain_digits(cell)))
        return np.where(np.isfinite(values), values, np.nan).clip(-LARGEST, LARGEST)

    @cached_property
    def numbers(self) -> Array:
        return self.values[~np.isnan(self.values)]

    @property
    def stem(self) -> str:
        """The header, less any numbers."""
        return re.sub(r"\d+", "", key(self.header))

    @property
    def is_empty(self) -> bool:
        return not self.cells

    @cached_property
    def is_numeric(self) -> bool:
        """Numbers, though a few texts such as "Not Available" may stand in most of the rows."""
        if not self.numbers.size or 2 * self.numbers.size >= len(self.cells):
            return bool(self.numbers.size)
        texts = self.distinct - (numbers := np.unique(self.numbers).size)
        return texts < min(numbers, _MOST_GAP_TEXTS)

    @property
    def is_text(self) -> bool:
        return not (self.is_numeric or self.is_empty)

    @property
    def is_whole(self) -> bool:
        """Whole numbers, none negative. In text with a point for thousands, 1.200 is one."""
        return self.is_numeric and self._all_whole

    @cached_property
    def _all_whole(self) -> bool:
        cells = [cell for cell in set(self.rows) if cell.isdecimal() or is_number(cell)]
        return all(map(_is_whole, cells)) and not all(re.fullmatch(r"\d+\.\d{3}", c.strip()) for c in cells)

    @cached_property
    def as_binary(self) -> Mapping[str, str]:
        """Its words as 1 and 0, if they are an event's and its opposite: yes and no, Pass and Fail."""
        texts = {cell.casefold() for cell in self.cells}
        if texts and texts <= _YES_NO.keys():
            return _YES_NO
        for event, other in permutations(texts) if len(texts) == 2 else ():
            if is_opposite(words(event), words(other)):
                return {event: "1", other: "0"}
        return {}

    @property
    def is_yes_no(self) -> bool:
        return bool(self.as_binary)

    @cached_property
    def is_binary(self) -> bool:
        return self.is_numeric and bool(np.isin(self.numbers, (0, 1)).all())

    @cached_property
    def is_positive(self) -> bool:
        return self.is_numeric and bool((self.numbers > 0).all())

    @cached_property
    def distinct(self) -> int:
        return len(set(self.cells))

    @property
    def recurs(self) -> bool:
        return self.distinct < len(self.cells)

    @property
    def stands_in_runs(self) -> bool:
        """Rows with the same cell are next to each other."""
        return sum(1 for _ in groupby(self.cells)) == self.distinct

    @property
    def may_recur(self) -> bool:
        return self.recurs or not (self.table.complete or self.is_index)

    @property
    def names_rows(self) -> bool:
        return self.is_text and not (self.recurs or self.is_index)

    @property
    def has_digits(self) -> bool:
        return all(re.search(r"\d", cell) for cell in self.cells)

    @property
    def names_groups(self) -> bool:
        return self.is_identifier or self.suggests("group")

    @property
    def could_group(self) -> bool:
        """Text that recurs, or whole numbers that mostly do."""
        return self.distinct > 1 and (
            self.recurs if self.is_text else self.is_whole and 2 * self.distinct <= len(self.cells)
        )

    @cached_property
    def is_codes(self) -> bool:
        """1, 2, 3 and so on, each of them several times."""
        codes = np.unique(self.numbers)
        return (
            self.is_numeric and self.could_group and codes[0] in (0, 1) and bool((np.diff(codes) == 1).all())
        )

    @property
    def counts_rows(self) -> bool:
        numbers = self.numbers
        return numbers.size > 1 and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())

    @cached_property
    def mostly_counts_up(self) -> bool:
        """As the numbers of pupils within schools, or of runs within batches, do."""
        steps = np.diff(self.numbers)
        return self.is_whole and steps.size > 3 and bool((steps == 1).mean() > _MOSTLY)

    @property
    def is_index(self) -> bool:
        """It only tells the rows apart, as R's row names and pandas' index do."""
        if self.table.named and not self.header:
            return not self.recurs and (self.is_whole or self.is_text)
        return is_sign_of(self.header, "index") and (self.counts_rows or (self.is_text and not self.recurs))

    @property
    def is_time(self) -> bool:
        years = self.is_whole and bool(((self.numbers >= _YEARS[0]) & (self.numbers <= _YEARS[1])).all())
        return is_sign_of(self.header, "time") or (
            years and re.search("y|date", self.header.lower()) is not None
        )

    @cached_property
    def is_identifier(self) -> bool:
        """By its header, as "Phone Number" is, or by its digits."""
        parts, lengths = words(self.header), set(map(len, self.cells))
        numbered = bool(parts[1:]) and parts[-1] in ("number", "no", "nr")
        # An "Area (m2)" was measured, and a "Count of PatientID" counted.
        if self.statistic == "n" or (self.header.endswith(")") and self.is_numeric and not self.is_whole):
            return False
        if role_of(self.header) == "group" or has_clue(parts[-1 - numbered :], "identifier"):
            return True
        # A "Placebo number" may be a count, but counts seldom only rise.
        numbered |= self.column == 0 and key(self.header).startswith("id")
        if numbered and not self.suggests("events") and (np.diff(self.numbers) >= 0).all():
            return True
        serial = (
            len(lengths) == 1
            and min(lengths) >= (_CODE_DIGITS if numbered else _SERIAL_DIGITS)
            and len(self.cells) > 3
        )
        padded = any(len(cell) > 2 and cell[0] == "0" for cell in self.cells)
        return all(map(str.isdecimal, self.cells)) and (serial or padded)

    @cached_property
    def could_be_measured(self) -> bool:
        """Numbers that are not an index, an identifier or a date."""
        numbers_rows = self.counts_rows and self.numbers.size > 3
        return self.is_numeric and not (self.is_index or self.is_time or self.is_identifier or numbers_rows)

    def is_constant_within(self, groups: Profile) -> bool:
        return len(set(zip(groups.rows, self.rows, strict=True))) == len(set(groups.rows))

    @property
    def could_be_sizes(self) -> bool:
        return (
            self.could_be_measured and self.is_whole and not self.counts_rows and bool(self.numbers.min() > 0)
        )


def _in_thousands(cell: str) -> bool:
    return not isinstance(cell, Typed) and _GROUPED.fullmatch(plain_digits(cell)) is not None


def _is_whole(cell: str) -> bool:
    if cell.isdecimal() or _in_thousands(cell):
        return True
    return (value := rough_value(cell)) >= 0 and value.is_integer() and "%" not in cell
