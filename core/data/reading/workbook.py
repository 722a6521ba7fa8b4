"""Spreadsheet files, which read as the same table would in CSV."""

import contextlib
import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain, islice, repeat
from typing import Any, BinaryIO
from xml.etree import ElementTree

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ...errors import InputError, field_error, quoted
from .asking import Choice, Doubt
from .batch import Batch
from .header import SEARCHED_ROWS, Header, filled, find_header
from .instructions import Instructions
from .table import FileTable
from .xlsx_layout import SheetLayout, sheet_parts, survey

MAX_WORKBOOK_BYTES = 100_000_000
_BATCH_ROWS = 1024
_FAULTS = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    ElementTree.ParseError,
    RuntimeError,
    EOFError,
    KeyError,
)


class Workbook:
    def __init__(self, head: bytes, rest: BinaryIO, encoding: str | None) -> None:
        if encoding:
            raise field_error("encoding", "is for text files, and this is a workbook")
        self._data = head + rest.read(MAX_WORKBOOK_BYTES)
        if len(self._data) > MAX_WORKBOOK_BYTES:
            raise InputError("the workbook is past the limit of 100 MB; save the sheet as CSV")
        self._loaded: dict[str, tuple[CalamineSheet, SheetLayout]] = {}
        with _as_input_error():
            self._parts = sheet_parts(self._data) if self._data.startswith(b"PK") else {}
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(self._data))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self._visible = {sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in sheets}

    def table(self, said: Instructions, *, opening_only: bool = False) -> FileTable:
        name = self._chosen(said)
        hidden, told = self._sheet(name)[1].hidden, said.settings.get("hidden")
        if told and name not in self._parts:
            raise field_error("columns", "hidden rows can be told only in xlsx; save the workbook as that")
        skipped: list[int] = []

        def shown(batch: Batch) -> Batch:
            lines = batch.lines.tolist()
            out = [
                line for line, row in zip(lines, batch.rows, strict=True) if line in hidden and filled(row)
            ]
            if out and told is None:
                choices = {"leave hidden rows out": {"hidden": "skip"}, "they are data": {"hidden": "keep"}}
                raise Doubt(f"line {out[0]} of sheet {quoted(name)} is hidden", choices)
            skipped.extend(out)
            return batch.where([line not in hidden for line in lines])

        batches = islice(self._batches(name), 1 if opening_only else None)
        return FileTable(
            map(shown, batches) if hidden and told != "keep" else batches, "\t", said, name, hidden=skipped
        )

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
                layout = survey(self._data, self._parts[name]) if name in self._parts else SheetLayout()
                self._loaded[name] = self._book.get_sheet_by_name(name, load_merged_cells=False), layout
        return self._loaded[name]

    def _batches(self, name: str) -> Iterator[Batch]:
        sheet, layout = self._sheet(name)
        cells: Iterator[Any] = iter(sheet.iter_rows(preserve_errors=True))
        if sheet.start and (layout.percents or layout.uncalculated or layout.merged):
            # calamine ends a sheet at its last value, and a formula with none may lie below that.
            (_, first), (last_line, last) = sheet.start, sheet.end or sheet.start
            below = max(layout.uncalculated, default=0) - last_line - 1
            cells = chain(cells, repeat([""] * (last - first + 1), below))
            cells = _as_shown(cells, layout, first_column=sheet.start[1] + 1)
        line = 1
        while rows := [list(map(_cell_text, row)) for row in islice(cells, _BATCH_ROWS)]:
            yield Batch(rows, np.arange(line, line + len(rows)))
            line += len(rows)


def _sheet_choices(names: Iterable[str]) -> dict[str, Choice]:
    return {f"sheet {quoted(name)}": {"sheet": name} for name in names}


@contextlib.contextmanager
def _as_input_error() -> Iterator[None]:
    try:
        yield
    except _FAULTS as error:
        raise InputError(f"this is not a workbook that can be read ({error})") from None


def _as_shown(rows: Iterator[list[Any]], layout: SheetLayout, first_column: int) -> Iterator[list[Any]]:
    """Percentages get their sign, and a name merged down several rows of numbers stands in each."""
    spans: dict[int, tuple[int, Any]] = {}
    for line, row in enumerate(rows, 1):
        cells = dict(enumerate(row, first_column))
        if any(isinstance(cell, float) for cell in row):
            cells |= {column: name for column, (last, name) in spans.items() if line <= last}
        for column, last in layout.merged.get(line, {}).items():
            if column in cells and (isinstance(cells[column], str) or column == first_column):
                spans[column] = last, cells[column]
        for column in layout.percents.get(line, ()):
            if isinstance(share := cells.get(column), float):
                cells[column] = _cell_text(float(f"{100 * share:.15g}")) + "%"
        cells |= dict.fromkeys(layout.uncalculated.get(line, set()) & cells.keys(), "#formula never run")
        yield list(cells.values())


def _cell_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(getattr(cell, "value", cell))
    text = repr(cell).removesuffix(".0")
    # A fourth decimal keeps 1.234 from being taken for a thousand.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text
