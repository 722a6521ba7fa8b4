"""Spreadsheet files."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import BinaryIO

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook

from ...errors import ColumnsError, InputError, quoted
from .instructions import Instructions
from .table import Batch, FileTable, find_header

MAX_BYTES = 100_000_000
MAX_CELLS = 20_000_000
_LAST_CELL = re.compile(r'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')


def workbook_table(head: bytes, rest: BinaryIO, instructions: Instructions) -> FileTable:
    data = head + rest.read(MAX_BYTES)
    if len(data) > MAX_BYTES:
        raise InputError("the workbook is past the limit of 100 MB; save the sheet as CSV")
    try:
        _refuse_vast_sheets(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        wanted = instructions.options.get("sheet")
        names = [name for name in book.sheet_names if wanted is None or name.casefold() == wanted.casefold()]
        sheets = {
            name: sheet
            for name in names
            if (sheet := book.get_sheet_by_name(name, load_merged_cells=False)).start
        }
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise InputError(f"this is not a workbook that can be read ({error})") from None
    if not sheets:
        raise InputError(
            f"there is no sheet {quoted(wanted)} with data" if wanted else "the workbook is empty"
        )
    batches: dict[str, Callable[[], Iterator[Batch]]] = {
        name: partial(_sheet_batches, sheet.iter_rows) for name, sheet in sheets.items()
    }
    known = [
        name
        for name in sheets
        if find_header([r for r in next(batches[name]()).rows if any(r)], instructions).known
    ]
    if len(candidates := known or list(sheets)) > 1:
        choices = {f"sheet {quoted(name)}": f"sheet={name}" for name in candidates}
        raise ColumnsError("the workbook has more than one sheet of data", choices)
    return FileTable(batches[candidates[0]](), "\t", instructions)


def _refuse_vast_sheets(data: bytes) -> None:
    """calamine lays a sheet out in full, and aborts the process if a far-off cell makes that too large."""
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > 20 * MAX_BYTES:
            raise InputError("the workbook unpacks to more than the limit of 2 GB; save the sheet as CSV")
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                with archive.open(name) as sheet:
                    corner = _LAST_CELL.search(sheet.read(4096).decode("ascii", "replace"))
                if corner:
                    columns = sum((ord(letter) - 64) * 26**k for k, letter in enumerate(corner[1][::-1]))
                    if columns * int(corner[2]) > MAX_CELLS:
                        where = f"a sheet reaches cell {corner[1]}{corner[2]}"
                        raise InputError(f"{where}, past the limit of {MAX_CELLS:,} cells; save it as CSV")


def _sheet_batches(iter_rows: Callable[[], Iterable[Iterable[object]]]) -> Iterator[Batch]:
    cells, line = iter(iter_rows()), 1
    while rows := [[_cell_text(cell) for cell in row] for row in islice(cells, 200 if line == 1 else 4096)]:
        yield Batch(rows, np.arange(line, line + len(rows)))
        line += len(rows)


def _cell_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    # A fourth decimal keeps 1.234 from being taken for a thousand.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text
