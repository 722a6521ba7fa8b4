"""What a column's opening cells look like, which decides what it could be."""

import re
from functools import cached_property

import numpy as np

from ...numbers import LARGEST
from ...numerics.arrays import Array
from .cells import YES_NO, is_missing, is_number, rough_value
from .spellings import is_sign_of, key, role_of
from .table import FileTable

_YEARS = 1800, 2100


class Profile:
    def __init__(self, table: FileTable, column: int) -> None:
        self._table, self.column, self.header = table, column, table.header[column]

    @cached_property
    def cells(self) -> list[str]:
        """Those that are not missing."""
        cells = self._table.first.column(self.column)
        missing = set(filter(is_missing, set(cells)))
        return [cell.strip() for cell in cells if cell not in missing]

    @cached_property
    def values(self) -> Array:
        """For each row; NaN where there is no number."""
        cells = self._table.first.column(self.column)
        return np.fromiter(map(rough_value, cells), float, len(cells)).clip(-LARGEST, LARGEST)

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

    @property
    def is_numeric(self) -> bool:
        return bool(self.numbers.size) and 2 * self.numbers.size >= len(self.cells)

    @property
    def is_text(self) -> bool:
        return not (self.is_numeric or self.is_empty)

    @property
    def is_whole(self) -> bool:
        """Whole numbers, none negative. With a point for thousands, 1.200 is one."""
        return (
            self.is_numeric
            and all(
                re.fullmatch(r"\d+([.,]0*)?|\d{1,3}([., '’]\d{3})+", cell) or not is_number(cell)
                for cell in set(self.cells)
            )
            and not all(re.fullmatch(r"\d+\.\d{3}", cell) for cell in self.cells)
        )

    @property
    def is_yes_no(self) -> bool:
        return bool(self.cells) and {cell.casefold() for cell in self.cells} <= YES_NO.keys()

    @property
    def is_binary(self) -> bool:
        return self.is_numeric and bool(np.isin(self.numbers, (0, 1)).all())

    @property
    def is_positive(self) -> bool:
        return self.is_numeric and bool((self.numbers > 0).all())

    @cached_property
    def distinct(self) -> int:
        return len(set(self.cells))

    @property
    def recurs(self) -> bool:
        return self.distinct < len(self.cells)

    @property
    def could_group(self) -> bool:
        """Text that recurs, or whole numbers that mostly do."""
        return self.distinct > 1 and (
            self.recurs if self.is_text else self.is_whole and 2 * self.distinct <= len(self.cells)
        )

    @property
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

    @property
    def is_index(self) -> bool:
        """It only tells the rows apart, as R's row names and pandas' index do."""
        if self._table.named and not self.header:
            return not self.recurs and (self.is_whole or self.is_text)
        return is_sign_of(self.header, "index") and (self.counts_rows or (self.is_text and not self.recurs))

    @property
    def is_time(self) -> bool:
        years = self.is_whole and bool(((self.numbers >= _YEARS[0]) & (self.numbers <= _YEARS[1])).all())
        return is_sign_of(self.header, "time") or (years and "y" in self.header.lower())

    @property
    def could_be_measured(self) -> bool:
        """Numbers that are not an index, an identifier or a date."""
        identifier = re.search(r"(^|[\W_]|geo)(id|code|fips)$", self.header, re.IGNORECASE)
        named = role_of(self.header) == "group" or identifier
        return self.is_numeric and not (
            self.is_index or self.is_time or named or (self.counts_rows and self.numbers.size > 3)
        )

    @property
    def could_be_sizes(self) -> bool:
        return (
            self.could_be_measured and self.is_whole and not self.counts_rows and bool(self.numbers.min() > 0)
        )
