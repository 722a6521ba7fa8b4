"""The table within a file: its header, its width, and the rows that are not data."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, chain, repeat

from ....errors import InputError, listed, quoted
from ....records import Note
from ..asking import WIDE_CHOICES, Doubt, Preview
from ..instructions import Instructions
from ..spellings import role_of
from .batch import Batch, Cells, ParsedBatch, Wanted
from .cells import is_missing, is_number
from .compound import Compound, Ditto, Joined, compounds_in, ditto_in, holds_numbers
from .header import SEARCHED_ROWS, Header, filled, find_header, without_lead_in
from .missing import Missing

MAX_WIDTH = 20_000
# Columns are matched on about this many cells from the top, and on the first batch at least.
_SAMPLE_CELLS = 20_000
_RULE = re.compile(r"[-=:+_─━ ]{3,}|```.*")
_UNIT = re.compile(r"\(.*\)|\[.*\]|units?|", re.IGNORECASE)
# A line that begins with # is a comment, but a spreadsheet's #N/A is a cell.
_COMMENT = re.compile(r"#(?!N/A$|[A-Z/0]+[!?]$)")
_DITTO = Note("blank-names", "A blank in the first column is read as the name above it.")
_LISTED_SKIPS = 6
_PREVIEW_ROWS = 8


def is_blank_or_rule(row: Cells) -> bool:
    text = "".join(row)
    return not text.strip() or _RULE.fullmatch(text) is not None


class FileTable:
    """`first` holds the opening rows; `batches` yields them and then the rest, all as wide as `header`."""

    def __init__(
        self,
        batches: Iterator[Batch],
        separator: str,
        said: Instructions,
        sheet: str = "",
        *,
        hidden: Sequence[int] = (),
        wanted: Wanted | None = None,
        header: Header | None = None,
        line_word: str = "line",
    ) -> None:
        """`hidden` are the lines that the batches leave out, filled in as they are read.

        `wanted` is shared with a source that can parse columns, and `header` given by one that knows it.
        """
        self._hidden, self._wanted, self.line_word = hidden, wanted or Wanted(), line_word
        self._missing = Missing(said.missing)
        if said.missing:
            batches = map(self._missing.marked, batches)
        # By column: the levels of a category, where the source gives them an order.
        self.categories: Mapping[int, Sequence[str]] = {}
        self.separator, self.sheet, self._rest, self._said = separator, sheet, batches, said
        self._spaced = separator not in (",", ";", "\t", "|")
        self._skipped: list[tuple[int, str]] = []
        self._skipped_count = 0
        self._derived: list[Compound | Ditto | Joined] = []
        self._names_have_hashes = False
        opening = self._opening()
        found = header or find_header(opening.rows, said)
        if not found.width:
            raise InputError(f"no table of numbers was found in the first {SEARCHED_ROWS} lines")
        self.named = found.row is not None
        top = found.start if found.row is None else found.row
        # The text around the table, which may state a level.
        self.remarks = [" ".join(row) for row in opening.rows[:top]]
        self._header_row = opening.rows[top] if self.named else []
        body = opening.after(found.start)
        self.header = self._column_names(opening.rows[top - 1] if top else [], body, found.width)
        for row, line in zip(opening.rows[:top], opening.lines.tolist(), strict=False):
            if any(map(holds_numbers, row)):
                self.skip(line, "above the header")
        self._units: Cells = []
        if self.named and body.rows and self._is_units(body.rows[0]):
            self._units = body.rows[0]
            self.skip(int(body.lines[0]), "part of the header")
            self.header[0] = self.header[0] or body.rows[0][0].strip()
            body = body.after(1)
        self._width = len(self.header)
        self._names_have_hashes = all(row[0].startswith("#") for row in body.rows[:-1])
        self.first = self._evened(body)
        if not self.first.rows:
            raise InputError("the table has a header but no rows")
        self._uses = Counter(self.header)
        self._make_cells_whole()

    def _opening(self) -> Batch:
        taken, cells, rows = [], 0, 0
        self.complete = True  # whether `first` is the whole table
        for batch in self._rest:
            if max(map(len, batch.rows), default=0) > MAX_WIDTH:
                raise InputError(f"the table has more than the limit of {MAX_WIDTH:,} columns")
            taken.append(batch.where([not is_blank_or_rule(row) for row in batch.rows]))
            cells, rows = cells + sum(map(len, taken[-1].rows)), rows + len(taken[-1].rows)
            if cells > _SAMPLE_CELLS and rows >= SEARCHED_ROWS:
                self.complete = False
                break
        if not rows:
            raise InputError("the file is empty")
        return Batch.joined(taken)

    def _column_names(self, above: Cells, body: Batch, width: int) -> list[str]:
        row = self._header_row
        names = [cell.strip() for cell in (row if filled(row) <= width else without_lead_in(row))[:width]]
        if not names:
            return [""] * width
        counts = Counter(filter(None, names))
        if max(counts.values(), default=0) > 1 and sum(map(bool, above)) > 1:
            # Under a second header row, as pandas writes: "score" over "mean" and "std", then "age"
            # over the same.
            spans: Iterator[str] = accumulate(
                (cell.strip() for cell in above), lambda left, cell: cell or left
            )
            names = [
                f"{span} {name}".strip() if counts[name] > 1 else name or upper.strip()
                for name, span, upper in zip(
                    names, chain(spans, repeat("")), chain(above, repeat("")), strict=False
                )
            ]
        return ["", *names] if self._has_row_names(names, body) else names

    def _has_row_names(self, names: list[str], body: Batch) -> bool:
        """R writes a header one name short, and a name of its own for each row."""
        rows = [
            row for row in body.rows[:SEARCHED_ROWS] if len(row) > 1 and any(map(holds_numbers, row[::-1]))
        ]
        if not rows or {len(row) for row in rows} != {len(names) + 1} or not any(row[-1] for row in rows):
            return False
        firsts = {row[0] for row in rows}
        has_groups = any(role_of(name) == "group" for name in names)
        plain = all(row[0].isdigit() or row[0] == row[1] for row in rows)
        return len(firsts) == len(rows) and (plain or not has_groups)

    def _is_units(self, row: Cells) -> bool:
        unnamed = _UNIT.fullmatch(row[0].strip()) is not None
        # pandas puts the name of the index, alone, in a row under the header.
        blank = all(map(is_missing, row[not self.header[0] :]))
        return blank or (unnamed and not any(map(holds_numbers, row)))

    def _make_cells_whole(self) -> None:
        if ditto := ditto_in(self.header[0], self.first.rows):
            self._derive(ditto, ())
        for found in compounds_in(self.header, self.first.rows):
            self.header[found.column] = found.headers[0]
            self._derive(found, found.headers[1:])

    def join(self, columns: Sequence[int]) -> int:
        """Adds a column that holds the cells of these, and gives its place."""
        self._derive(Joined(columns), ["+".join(map(self.name, columns))])
        return len(self.header) - 1

    def _derive(self, how: Compound | Ditto | Joined, headers: Sequence[str]) -> None:
        self._derived.append(how)
        self.header += headers
        self._uses = Counter(self.header)
        self.first = Batch(list(map(how.extended, self.first.rows)), self.first.lines)

    def _extended(self, batch: Batch) -> Batch:
        for how in self._derived:
            batch = Batch(list(map(how.extended, batch.rows)), batch.lines)
        return batch

    def expect(self, texts: Collection[int], numbers: Collection[int]) -> None:
        """Say which columns will be used. A repeat of the header is caught by its failing as a number."""
        numbers = set(numbers) - set(texts)
        touched = {*range(self._width, len(self.header)), *(c for how in self._derived for c in how.columns)}
        if touched.isdisjoint({*texts, *numbers}):
            self._derived = []
        plain = not (self._derived or self._said.missing)
        if plain and any(not is_number(self.header[column]) for column in numbers):
            self._wanted.width, self._wanted.texts, self._wanted.numbers = self._width, set(texts), numbers

    def batches(self) -> Iterator[Batch]:
        rest = (self._extended(self._evened(batch)) for batch in self._rest)
        return (batch for batch in chain([self.first], rest) if len(batch))

    def _evened(self, batch: Batch) -> Batch:
        if isinstance(batch, ParsedBatch):
            return batch
        rows, width = batch.rows, self._width
        if set(map(len, rows)) == {width}:
            # An empty row, a comment or a repeated header would show in the first column.
            firsts = set(batch.distinct(0))
            plain = firsts.isdisjoint(self._header_row[:1]) and "#" not in "".join(firsts)
            if plain and ("" not in firsts or all(map(any, rows))):
                return batch
        if self._spaced:
            batch = Batch([parted(row, width) for row in rows], batch.lines)
        batch = batch.where(
            [self._is_data(*pair) for pair in zip(batch.rows, batch.lines.tolist(), strict=True)]
        )
        return Batch(
            [row if len(row) == width else (row + [""] * width)[:width] for row in batch.rows], batch.lines
        )

    def _is_data(self, row: Cells, line: int) -> bool:
        width, used = self._width, filled(row)
        if not used or row == self._header_row:
            return False
        fits = used <= width <= len(row)
        if _COMMENT.match(row[0]) and not self._names_have_hashes:
            return not self._is_comment(row, line, fits=fits)
        if fits:
            return True
        text = " ".join(row).strip()
        if _RULE.fullmatch(text):
            return False
        if self._is_remark(row):
            self.remarks.append(text)
            self.skip(line, "text")
            return False
        ragged = "wide" in self._said.settings and not (
            self._spaced and self._said.settings["wide"] == "columns"
        )
        if used > width or ((self._spaced or len(row) == 1) and not ragged):
            hint = "; quote any name or number that holds the separator" if used > width else ""
            cause = (
                f"{self.place(line)} has {len(row)} fields where the table has {width}: {quoted(text)}{hint}"
            )
            if not ragged and self._looks_ragged(row):
                raise Doubt(
                    f"{self.place(line)} has {used} fields where others have {width}, as in a ragged table",
                    WIDE_CHOICES,
                )
            raise InputError(cause)
        return True

    def _is_remark(self, row: Cells) -> bool:
        """Of a row that does not fit: "Source: ours, 2020", "Pooled SD = 9", or words that stand alone."""
        words = re.split(r"[\s;|]+", " ".join(row).strip())
        labelled = any(word.endswith(":") for word in words) or words[-2:-1] == ["="]
        if labelled and not (len(row) > 2 and is_number(row[1])):
            return True
        alone = len(row) == 1 or not any(row[: self._width])
        return (self._spaced or alone) and not any(map(is_number, words))

    def _looks_ragged(self, row: Cells) -> bool:
        return (
            all(map(is_number, row[1:]))
            and not any(role_of(name) for name in self.header[1:])
            and (self._width > 2 or not self.named)
        )

    def _is_comment(self, row: Cells, line: int, *, fits: bool) -> bool:
        said = self._said.settings.get("comments")
        could_be_data = (
            fits and any(map(holds_numbers, row[1:])) and not row[0].startswith("# ") and row[0] != "#"
        )
        if could_be_data and said is None:
            choices = {"leave such lines out": {"comments": "skip"}, "they are data": {"comments": "keep"}}
            raise Doubt(f"{self.place(line)} begins with #, so it may be a comment", choices)
        if comment := not (fits and said == "keep"):
            self.remarks.append(" ".join(row))
            self.skip(line, "a comment")
        return comment

    def skip(self, line: int, reason: str) -> None:
        self._skipped_count += 1
        if len(self._skipped) < _LISTED_SKIPS:
            self._skipped.append((line, reason))

    def notes(self) -> tuple[Note, ...]:
        filled_in = [_DITTO for how in self._derived if isinstance(how, Ditto)]
        return (*self._skipped_notes(), *self._missing.notes(), *filled_in)

    def _skipped_notes(self) -> tuple[Note, ...]:
        shown = sorted([*self._skipped, *((line, "hidden") for line in self._hidden[:_LISTED_SKIPS])])[
            :_LISTED_SKIPS
        ]
        if not shown:
            return ()
        more = self._skipped_count + len(self._hidden) - len(shown)
        lines = ", ".join(f"{self.place(line)} ({reason})" for line, reason in shown)
        return (Note("rows-skipped", f"Not read as data: {lines}{f' and {more:,} more' if more else ''}."),)

    def place(self, line: int) -> str:
        return f"{self.line_word} {line}"

    def name(self, column: int) -> str:
        return self.header[column] or str(column + 1)

    def with_unit(self, column: int) -> str:
        """The header, and what a row of units has under it."""
        unit = "".join(self._units[column : column + 1]).strip("()[] ")
        return f"{self.header[column]} ({unit})" if unit else self.header[column]

    def label(self, column: int) -> str:
        """How a message names a column."""
        name = self.header[column]
        if name and self._uses[name] > 1:
            return f"{column + 1} ({quoted(name)})"
        return quoted(name) if name else str(column + 1)

    def labels(self, columns: Iterable[int], most: int = 20) -> str:
        return listed(list(map(self.label, columns)), most)

    def handle(self, column: int) -> str:
        """How `columns` names a column."""
        name = self.header[column]
        usable = name.isprintable() and name and self._uses[name] == 1 and not set(name) & set(",=")
        return name if usable else str(column + 1)

    def preview(self, roles: Mapping[int, str]) -> Preview:
        columns = range(len(self.header))
        return Preview(
            list(map(self.name, columns)),
            list(map(self.handle, columns)),
            self.first.rows[:_PREVIEW_ROWS],
            roles,
        )


def parted(row: Cells, width: int) -> Cells:
    """In right-aligned text a long number may have one space before it, so that two cells run together."""
    for place in range(len(row) - 1, -1, -1):
        while len(row) < width and (parts := row[place].rpartition(" "))[0] and is_number(parts[2]):
            row = [*row[:place], parts[0], parts[2], *row[place + 1 :]]
    return row
