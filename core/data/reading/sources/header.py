"""Finding where a table begins, among a file's opening rows."""

from collections import Counter
from functools import partial
from typing import NamedTuple

from ..instructions import Instructions
from ..spellings import known_as, quantile_bounds
from .batch import Cells
from .cells import is_missing, is_number
from .compound import holds_numbers, is_fraction

# A header is looked for among this many rows that are not empty, and this many of their cells.
SEARCHED_ROWS = 200
_SEARCHED_CELLS = 300
# How well a row fits if it is one cell longer than the header, as R's row names make it.
_WITH_ROW_NAME = 0.85
# How much less a table with no header is believed, when separators compete.
_HEADERLESS = 0.6
# This many rows above a header that look like those below it are data, and no preamble.
_TOO_MANY_ALIKE = 3


class Header(NamedTuple):
    row: int | None
    start: int  # the first row of data
    width: int
    known: bool  # it has a column name that we know or were given
    fit: float  # the share of rows below it that match its width


def filled(row: Cells) -> int:
    """A row's width, less its trailing empty cells."""
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell.strip()), 0)


def without_lead_in(row: Cells) -> Cells:
    """A header after "#" or "Data:", which name no column."""
    return row[1:] if len(row) > 2 and (row[0] == "#" or row[0].endswith(":")) else row


class _Opening:
    def __init__(self, rows: list[Cells]) -> None:
        self.rows = [row[:_SEARCHED_CELLS] for row in rows[:SEARCHED_ROWS]]
        self.widths = [filled(row) for row in rows[:SEARCHED_ROWS]]
        self.lengths = [len(row) for row in rows[:SEARCHED_ROWS]]
        self.patterns = [tuple(map(holds_numbers, row)) for row in self.rows]
        if not any(map(any, self.patterns)):
            # Beside other numbers, 1/10 is as likely a heading.
            self.patterns = [tuple(map(is_fraction, row)) for row in self.rows]
        self.numeric = [any(pattern) for pattern in self.patterns]
        # Numbers that this separator failed to part still mark a row of data.
        self.data = [
            has or is_number(" ".join(row).split()[-1])
            for row, has in zip(self.rows, self.numeric, strict=True)
        ]

    def fit(self, start: int, width: int) -> float:
        below = range(start, len(self.rows))
        shares = [
            1.0
            if self.widths[i] <= width <= self.lengths[i]
            else _WITH_ROW_NAME * (self.lengths[i] == width + 1)
            for i in [i for i in below if self.data[i]] or below
        ]
        return sum(shares) / len(shares) if shares else 1.0

    def header_at(self, index: int, *, known: bool) -> Header:
        width = self.widths[index]
        shorter = width - (len(self.rows[index]) - len(without_lead_in(self.rows[index])))
        # A sheet may have notes beside its table, in columns with no header.
        width = max((width, shorter, self.lengths[index]), key=partial(self.fit, index + 1))
        return Header(index, index + 1, width, known, self.fit(index + 1, width))

    def run_below(self, index: int) -> int:
        """How many rows of numbers follow this one, up to the next row of text that is not among them."""
        end = index + 1
        while end < len(self.rows) and self.widths[end] <= self.widths[index] + 1:
            if not (self.numeric[end] or self.lacks_its_numbers(end)):
                break
            end += 1
        return sum(self.numeric[index + 1 : end])

    def lacks_its_numbers(self, index: int) -> bool:
        """As "Leeds, Not Available, Not Available" does, in the midst of rows that have them."""
        above, row = self.patterns[index - 1] if index else (), self.rows[index]
        fits = self.widths[index] > 1 and len(above) == len(row)
        gaps = {cell for cell, numeric in zip(row, above, strict=False) if numeric}
        return fits and len(gaps) == 1 and above in self.patterns[index + 1 : index + 4]

    def known_names(self, index: int, said: Instructions) -> int:
        row = self.rows[index]
        cells = zip(row, self.patterns[index], strict=True)
        names = {(not numeric and known_as(cell)) or said.names(cell) for cell, numeric in cells} - {None}
        if not (row[0].strip() or any(self.numeric[:index])) and quantile_bounds(row):
            return len(names) + 2
        like_another = self.numeric[index] and self.patterns.count(self.patterns[index]) > 1
        if not names or like_another or self._is_like_a_neighbour(index):
            return 0
        if quantile_bounds(row):
            return len(names) + 2
        return len(names) if len(names) > 1 or not self.numeric[index] else 0

    def _is_like_a_neighbour(self, index: int) -> bool:
        """A row with numbers just where the next has them is data, though its labels be W and V."""

        def places(row: Cells) -> list[bool]:
            return [holds_numbers(cell) or (bool(cell.strip()) and is_missing(cell)) for cell in row]

        beside = [i for i in (index - 1, index + 1) if 0 <= i < len(self.rows) and self.numeric[i]]
        return any(places(self.rows[i]) == places(self.rows[index]) for i in beside)


def find_header(rows: list[Cells], said: Instructions) -> Header:
    """The row with most known names, or else the row of text above the longest run of numbers."""
    opening = _Opening(rows)
    if not any(opening.numeric) and not any(
        opening.known_names(i, said) > 1 for i in range(len(opening.rows))
    ):
        return Header(None, 0, 0, False, 0)
    headed = said.settings.get("header") != "none"
    found = (_with_known_names(opening, said) or _above_numbers(opening)) if headed else None
    return found or _among_numbers(opening, said)


def _with_known_names(opening: _Opening, said: Instructions) -> Header | None:
    candidates = []
    for index, width in enumerate(opening.widths):
        score = opening.known_names(index, said) if width > 1 else 0
        # A lone known word among other text may be a title or a name, so it must stand right above
        # the numbers.
        if score > 1 or (
            score and any(opening.numeric[index + 1 : index + 3]) and not _follows_data(opening, index)
        ):
            header = opening.header_at(index, known=True)
            # Of two rows of headings, the upper may name the last columns alone.
            named = max(opening.widths[max(0, index - 1) : index + 1])
            candidates.append(((header.fit > 0.5, header.width <= named, score, -index), header))
    return max(candidates)[1] if candidates else None


def _follows_data(opening: _Opening, index: int) -> bool:
    below = next((i for i in range(index + 1, len(opening.rows)) if opening.numeric[i]), None)
    return below is not None and opening.patterns[:index].count(opening.patterns[below]) >= _TOO_MANY_ALIKE


def _above_numbers(opening: _Opening) -> Header | None:
    candidates = [
        (run, -index)
        for index, row in enumerate(opening.rows)
        if not opening.numeric[index]
        and opening.widths[index] > 1
        and not any(cell.strip() and is_missing(cell) for cell in row)
        and (run := opening.run_below(index))
        and not (_follows_data(opening, index) or opening.lacks_its_numbers(index))
    ]
    if not candidates:
        return None
    header = opening.header_at(-max(candidates)[1], known=False)
    widest = max(opening.widths[header.start : header.start + max(candidates)[0]])
    # A title can have more words than the table has columns.
    return header if header.width <= widest or header.fit > 0.5 else None


def _among_numbers(opening: _Opening, said: Instructions) -> Header:
    """No row of text heads the table. Its first row may still, if that holds years or 1, 2, 3."""
    widths = Counter(width for width, has in zip(opening.widths, opening.numeric, strict=True) if has)
    if not widths:
        return Header(None, 0, 0, False, 0)
    usual = widths.most_common(1)[0][0]
    ragged = "wide" in said.settings
    start = next(
        i for i, has in enumerate(opening.numeric) if has and (opening.lengths[i] >= usual or ragged)
    )
    width = max(opening.widths[start:]) if ragged else usual
    if said.settings.get("header") == "first":
        return opening.header_at(start, known=False)
    return Header(None, start, width, False, opening.fit(start, width) * (width > 1) * _HEADERLESS)
