"""Finding the table within a file: its header, its width, and the rows that are not data."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, compress
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ...errors import InputError, listed, quoted
from ...numerics.arrays import Array
from .cells import is_missing, is_number
from .instructions import Instructions
from .spellings import role_of

Row = list[str]

MAX_COLUMNS = 20_000
_RULE = re.compile(r"[-=:+_─━ ]{3,}|```.*")
_UNIT = re.compile(r"\(.*\)|\[.*\]|units?|", re.IGNORECASE)


class Batch:
    def __init__(self, rows: list[Row], lines: Array) -> None:
        self.rows, self.lines = rows, lines
        self._columns: dict[int, list[str]] = {}
        self._distinct: dict[int, set[str]] = {}

    def column(self, index: int) -> list[str]:
        if index not in self._columns:
            self._columns[index] = list(map(itemgetter(index), self.rows))
        return self._columns[index]

    def distinct(self, index: int) -> set[str]:
        if index not in self._distinct:
            self._distinct[index] = set(self.column(index))
        return self._distinct[index]

    def where(self, keep: list[bool]) -> "Batch":
        return Batch(list(compress(self.rows, keep)), self.lines[np.array(keep, dtype=bool)])


class Header(NamedTuple):
    row: int | None
    start: int  # the first row of data
    width: int
    known: bool  # it has a column name that we know or were given
    fit: float  # the share of rows below it that match its width


def _filled(row: Row) -> int:
    """A row's width, less its trailing empty cells."""
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell.strip()), 0)


def find_header(rows: list[Row], instructions: Instructions) -> Header:
    """The header is the row with most known names, or else the last row of text above the numbers."""
    numeric = [any(map(is_number, row)) for row in rows]

    def fit(start: int, width: int) -> float:
        body = [row for row, has in zip(rows[start:], numeric[start:], strict=True) if has] or rows[start:]
        shares = [
            1.0 if _filled(row) <= width <= len(row) else 0.85 * (len(row) == width + 1) for row in body
        ]
        return sum(shares) / len(shares) if shares else 1.0

    def known(row: Row) -> int:
        names = {role_of(cell) or instructions.names(cell) for cell in row[:300]} - {None}
        return len(names) if len(names) > 1 or not any(map(is_number, row)) else 0

    scores = {
        index: (fit(index + 1, _filled(row)) > 0.5, score, index)
        for index, row in enumerate(rows[:60])
        if _filled(row) > 1 and sum(numeric[:index]) < 20 and (score := known(row))
    }
    # A lone known word among other text may be a title or a name, so it must stand right above the numbers.
    scores = {
        i: (fits, score, -i)
        for i, (fits, score, _) in scores.items()
        if score > 1 or any(numeric[i + 1 : i + 3])
    }
    if scores:
        best = max(scores, key=scores.__getitem__)
        return Header(best, best + 1, _filled(rows[best]), True, fit(best + 1, _filled(rows[best])))
    widths = Counter(_filled(row) for row, has in zip(rows, numeric, strict=True) if has)
    if not widths:
        return Header(None, 0, 0, False, 0)
    width = widths.most_common(1)[0][0]
    start = next(i for i, row in enumerate(rows) if numeric[i] and len(row) >= width)
    named = start > 0 and _filled(rows[start - 1]) in (width, width - 1) and _filled(rows[start - 1]) > 1
    if named:
        width = _filled(rows[start - 1])
    share = fit(start, width) * (width > 1) * (1 if named else 0.6)
    return Header(start - 1 if named else None, start, width, False, share)


class FileTable:
    """`first` holds the opening rows; `batches` yields them and then the rest, all as wide as `header`."""

    def __init__(self, batches: Iterator[Batch], separator: str, instructions: Instructions) -> None:
        self.separator, self._rest = separator, batches
        self._skipped: list[str] = []
        self._skipped_count = 0
        opening = next(batches)
        opening = opening.where(
            [bool(_filled(row)) and not _RULE.fullmatch("".join(row)) for row in opening.rows]
        )
        if max(map(len, opening.rows), default=0) > MAX_COLUMNS:
            raise InputError(f"the table has more than the limit of {MAX_COLUMNS:,} columns")
        found = find_header(opening.rows, instructions)
        body = Batch(opening.rows[found.start :], opening.lines[found.start :])
        if not found.width:
            raise InputError("no table of numbers was found in the first 200 lines")
        self.named = found.row is not None
        self._header_row = [] if found.row is None else opening.rows[found.row]
        self.header = [cell.strip() for cell in self._header_row[: found.width]] or [""] * found.width
        if self.named and self._has_row_names(body):
            self.header.insert(0, "")
        if self.named and body.rows and self._is_units(body.rows[0]):
            self.skip(int(body.lines[0]), "part of the header")
            body = Batch(body.rows[1:], body.lines[1:])
        self.first = self._evened(body)
        if not self.first.rows:
            raise InputError("the table has a header but no rows")

    def _has_row_names(self, body: Batch) -> bool:
        """R writes a header one name short, and a name of its own for each row."""
        rows = [row for row in body.rows if any(map(is_number, row))]
        if (
            not rows
            or {len(row) for row in rows} != {len(self.header) + 1}
            or not any(row[-1] for row in rows)
        ):
            return False
        names = {row[0] for row in rows}
        has_groups = any(role_of(name) == "group" for name in self.header)
        return len(names) == len(rows) and (all(map(str.isdigit, names)) or not has_groups)

    def _is_units(self, row: Row) -> bool:
        unnamed = _UNIT.fullmatch(row[0].strip()) is not None
        # pandas puts the name of the index, alone, in a row under the header.
        blank = all(map(is_missing, row[not self.header[0] :]))
        return blank or (unnamed and not any(map(is_number, row)))

    def batches(self) -> Iterator[Batch]:
        return (batch for batch in chain([self.first], map(self._evened, self._rest)) if batch.rows)

    def _evened(self, batch: Batch) -> Batch:
        rows, width = batch.rows, len(self.header)
        if set(map(len, rows)) == {width}:
            # An empty row or a repeated header would show in the first column.
            firsts = batch.distinct(0)
            if ("" not in firsts or all(map(any, rows))) and firsts.isdisjoint(self._header_row[:1]):
                return batch
        keep = [self._is_data(row, line) for row, line in zip(rows, batch.lines.tolist(), strict=True)]
        batch = batch.where(keep)
        return Batch(
            [row if len(row) == width else (row + [""] * width)[:width] for row in batch.rows], batch.lines
        )

    def _is_data(self, row: Row, line: int) -> bool:
        width, filled = len(self.header), _filled(row)
        if not filled or row == self._header_row:
            return False
        if filled <= width <= len(row):
            return True
        text = " ".join(row).strip()
        if _RULE.fullmatch(text):
            return False
        words = re.split(r"[\s;|]+", text)
        spaced = self.separator not in ",;\t|"
        remark = text.startswith("#") or words[0].endswith(":")
        if (remark and not (len(row) > 2 and is_number(row[1]))) or (
            (spaced or len(row) == 1) and not any(map(is_number, words))
        ):
            self.skip(line, "text")
            return False
        if filled > width or spaced or len(row) == 1:
            hint = "; quote any name or number that holds the separator" if filled > width else ""
            raise InputError(
                f"line {line} has {len(row)} fields where the table has {width}: {quoted(text)}{hint}"
            )
        return True

    def skip(self, line: int, reason: str) -> None:
        self._skipped_count += 1
        if len(self._skipped) < 6:
            self._skipped.append(f"line {line} ({reason})")

    def skipped(self) -> list[str]:
        more = self._skipped_count - len(self._skipped)
        rest = f" and {more:,} more" if more else ""
        return [f"Not read as data: {listed(self._skipped)}{rest}."] if self._skipped else []

    def name(self, column: int) -> str:
        return self.header[column] or str(column + 1)

    def label(self, column: int) -> str:
        """How a message names a column."""
        return quoted(self.header[column]) if self.header[column] else str(column + 1)

    def handle(self, column: int) -> str:
        """How `--columns` names a column."""
        name = self.header[column]
        usable = name.isprintable() and name and self.header.count(name) == 1 and not set(name) & set(",=")
        return name if usable else str(column + 1)

    def preview(self) -> list[Row]:
        return [list(map(self.name, range(len(self.header)))), *self.first.rows[:5]]
