"""Spreadsheet files, which read as the same table would in CSV."""

import contextlib
import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, BinaryIO
from xml.etree import ElementTree

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ...errors import InputError, field_error, quoted
from .asking import Choice, Doubt
from .header import SEARCHED_ROWS, Header, filled, find_header
from .instructions import Instructions
from .table import Batch, FileTable

MAX_WORKBOOK_BYTES = 100_000_000
MAX_CELLS = 20_000_000
_BATCH_ROWS = 1024
_CORNER = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
# A cell that is only coloured closes at once.
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)><(?!/)')
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row (?=[^>]*\bhidden="(?:1|true)")[^>]*?\br="(\d{1,9})"')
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
        self._loaded: dict[str, tuple[CalamineSheet, set[int]]] = {}
        with _as_input_error():
            self._parts = _sheet_parts(self._data) if self._data.startswith(b"PK") else {}
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(self._data))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self._visible = {sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in sheets}

    def table(self, said: Instructions, *, opening_only: bool = False) -> FileTable:
        name = self._chosen(said)
        hidden, told = self._sheet(name)[1], said.settings.get("hidden")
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
            map(shown, batches) if hidden and told != "keep" else batches, "\t", said, name, skipped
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

    def _sheet(self, name: str) -> tuple[CalamineSheet, set[int]]:
        """With its hidden rows."""
        if name not in self._loaded:
            with _as_input_error():
                hidden = _survey(self._data, self._parts[name]) if name in self._parts else set()
                self._loaded[name] = self._book.get_sheet_by_name(name, load_merged_cells=False), hidden
        return self._loaded[name]

    def _batches(self, name: str) -> Iterator[Batch]:
        cells: Iterator[Any] = iter(self._sheet(name)[0].iter_rows(preserve_errors=True))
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


def _sheet_parts(data: bytes) -> dict[str, str]:
    """Where each sheet's XML lies in an xlsx archive. calamine tells nothing of hidden rows."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > 20 * MAX_WORKBOOK_BYTES:
            raise InputError("the workbook unpacks to more than the limit of 2 GB; save the sheet as CSV")
        if "xl/workbook.xml" not in archive.namelist():
            return {}
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).findall(".//{*}sheet")
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    parts = {}
    for sheet in sheets:
        target = targets[next((value for name, value in sheet.attrib.items() if name.endswith("}id")), "")]
        parts[sheet.attrib["name"]] = target[1:] if target.startswith("/") else f"xl/{target}"
    return parts


def _survey(data: bytes, part: str) -> set[int]:
    """A sheet's hidden rows. calamine lays it out in full, and would abort the process on a far-off cell."""
    hidden: set[int] = set()
    width = height = 0
    with zipfile.ZipFile(io.BytesIO(data)) as archive, archive.open(part) as sheet:
        block = sheet.read(2**20)
        corner = _CORNER.search(block)
        small = corner is not None and _column_number(corner[1]) * int(corner[2]) <= MAX_CELLS
        while block:
            if b"hidden=" in block:
                hidden.update(map(int, _HIDDEN_ROW.findall(block)))
            if not small and (cells := _FILLED_CELL.findall(block)):
                width = max(width, *map(_column_number, {letters for letters, _ in cells}))
                height = max(height, *(int(row) for _, row in cells))
            # A tag that this block cut in two is whole in the next.
            following = sheet.read(2**20)
            block = following and block[-500:] + following
    if width * height > MAX_CELLS:
        reach = f"a sheet has cells as far as row {height:,} and column {width:,}"
        raise InputError(f"{reach}, past the limit of {MAX_CELLS:,} cells; save it as CSV")
    return hidden


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * int(26**place) for place, letter in enumerate(letters[::-1]))


def _cell_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(getattr(cell, "value", cell))
    text = repr(cell).removesuffix(".0")
    # A fourth decimal keeps 1.234 from being taken for a thousand.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text
