"""Spreadsheet files, whose sheets read as they are shown."""

import contextlib
import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain, islice, repeat
from typing import Any, BinaryIO
from xml.etree import ElementTree

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from .... import progress
from ....errors import InputError, field_error, quoted
from ..asking import Choice, Doubt
from ..instructions import Instructions
from .batch import Batch, Cells
from .cells import Typed
from .header import SEARCHED_ROWS, Header, filled, find_header
from .table import FileTable
from .xlsx import SheetLayout, Xlsx, is_xlsx

MAX_WORKBOOK_BYTES = 100_000_000
_BATCH_ROWS = 1024
_FAULTS = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    ElementTree.ParseError,
    RuntimeError,
    EOFError,
    LookupError,
    OSError,
    TypeError,
    ValueError,
)


class Workbook:
    def __init__(self, head: bytes, rest: BinaryIO, encoding: str | None) -> None:
        if encoding:
            raise field_error("encoding", "is for text files, and this is a workbook")
        data = head + rest.read(MAX_WORKBOOK_BYTES)
        if len(data) > MAX_WORKBOOK_BYTES:
            raise InputError("the workbook is past the limit of 100 MB; save the sheet as CSV")
        self._loaded: dict[str, tuple[CalamineSheet, SheetLayout]] = {}
        with _as_input_error():
            self._xlsx = Xlsx(data) if is_xlsx(data) else None
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self._visible = {sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in sheets}

    def table(self, said: Instructions, *, opening_only: bool = False) -> FileTable:
        name = self._chosen(said)
        hidden, told = self._sheet(name)[1].hidden, said.settings.get("hidden")
        if told and not self._xlsx:
            raise field_error("columns", "hidden rows can be told only in xlsx; save the workbook as that")
        skipped: list[int] = []

        def shown(batch: Batch) -> Batch:
            lines = batch.lines.tolist()
            out = [
                line for line, row in zip(lines, batch.rows, strict=True) if line in hidden and filled(row)
            ]
            if out and told is None:
                choices = {"leave hidden rows out": {"hidden": "skip"}, "they are data": {"hidden": "keep"}}
                raise Doubt(f"row {out[0]} of sheet {quoted(name)} is hidden", choices)
            skipped.extend(out)
            return batch.where([line not in hidden for line in lines])

        batches: Iterator[Batch] = islice(self._batches(name), 1 if opening_only else None)
        if hidden and told != "keep":
            batches = map(shown, batches)
        return FileTable(batches, "\t", said, name, hidden=skipped, line_word="row")

    def _chosen(self, said: Instructions) -> str:
        """A hidden sheet is read only when it is named."""
        wanted = said.settings.get("sheet")
        if wanted is None:
            names = [name for name, visible in self._visible.items() if visible]
        else:
            names = [name for name in self._visible if name.casefold() == wanted.casefold()]
        headers = {name: self._header(name, said) for name in names if self._sheet(name)[0].start}
        if not headers:
            missing = f"no sheet {quoted(wanted)}" if wanted else "no visible sheet"
            raise Doubt(f"there is {missing} with data", _sheet_choices(self._visible))
        tables = [name for name, header in headers.items() if header.width > 1]
        if len(tables) > 1:
            raise Doubt("the workbook has more than one sheet of data", _sheet_choices(tables))
        return (tables or list(headers))[0]

    def _header(self, name: str, said: Instructions) -> Header:
        rows = (row for batch in self._batches(name) for row in batch.rows if filled(row))
        return find_header(list(islice(rows, SEARCHED_ROWS)), said)

    def _sheet(self, name: str) -> tuple[CalamineSheet, SheetLayout]:
        if name not in self._loaded:
            with _as_input_error():
                layout = self._xlsx.layout(name) if self._xlsx else SheetLayout()
                self._loaded[name] = (
                    self._book.get_sheet_by_name(name, load_merged_cells=bool(self._xlsx)),
                    layout,
                )
        return self._loaded[name]

    def _batches(self, name: str) -> Iterator[Batch]:
        sheet, layout = self._sheet(name)
        rows = _as_shown(sheet, layout)
        line = 1
        while some := list(islice(rows, _BATCH_ROWS)):
            progress.report(f"Reading row {line:,}")
            yield Batch(some, np.arange(line, line + len(some)))
            line += len(some)


def _sheet_choices(names: Iterable[str]) -> dict[str, Choice]:
    return {f"sheet {quoted(name)}": {"sheet": name} for name in names}


@contextlib.contextmanager
def _as_input_error() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _FAULTS as error:
        raise InputError(f"this is not a workbook that can be read ({error}); export it as CSV") from None


def _as_shown(sheet: CalamineSheet, layout: SheetLayout) -> Iterator[Cells]:
    """Percentages get their sign, and a name merged down several rows of numbers stands in each."""
    if not (sheet.start and sheet.end):
        return
    first, rows = sheet.start[1] + 1, iter(sheet.iter_rows(preserve_errors=True, empty_as_none=True))
    merged = {}
    with contextlib.suppress(CalamineError):
        ranges = sheet.merged_cell_ranges or ()
        merged = {(top + 1, left + 1): end + 1 for (top, left), (end, right) in ranges if left == right}
    if not (merged or layout.percents or layout.formulas):
        yield from (list(map(_cell, row)) for row in rows)
        return
    # calamine ends a sheet at its last value, and a formula with none may lie beyond that.
    last_row, last = (max(ends) for ends in zip(np.add(sheet.end, 1), *layout.formulas, strict=True))
    spans: dict[int, tuple[int, Any]] = {}
    for line, row in zip(range(1, last_row + 1), chain(rows, repeat([])), strict=False):
        values: dict[int, Any] = dict.fromkeys(range(first, last + 1)) | dict(enumerate(row, first))
        if any(isinstance(value, float) for value in row):
            values |= {column: name for column, (end, name) in spans.items() if line <= end}
        for column, value in values.items():
            if (line, column) in merged and (isinstance(value, str) or column == first):
                spans[column] = merged[line, column], value
            unsaved = value is None or (value == 0 and layout.zeros_are_unsaved)
            if unsaved and (line, column) in layout.formulas:
                values[column] = "#formula never run"
            elif isinstance(value, float) and (line, column) in layout.percents:
                values[column] = Typed(f"{100 * value:.15g}%", float(f"{100 * value:.15g}"))
        yield list(map(_cell, values.values()))


def _cell(value: Any) -> str:
    if type(value) in (int, float):
        return Typed(repr(value).removesuffix(".0"), float(value))
    if isinstance(value, str):
        return value
    return "" if value is None else str(getattr(value, "value", value))
