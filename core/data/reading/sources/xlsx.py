"""What calamine does not tell of an xlsx sheet: its reach, hidden rows, formulas and percentages."""

import io
import re
import warnings
import zipfile
from dataclasses import dataclass, field
from typing import Any
from xml.etree import ElementTree

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.worksheet._reader import WorkSheetParser

from .... import progress
from ....errors import InputError

MAX_CELLS = 20_000_000
_MAX_UNPACKED_BYTES = 2_000_000_000
_SIGNS_OF_LAYOUT = (b"<f", b":f", b"hidden")
_ROWS_A_REPORT = 1000


@dataclass
class SheetLayout:
    """Cells are (row, column), from 1."""

    hidden: set[int] = field(default_factory=set)
    percents: set[tuple[int, int]] = field(default_factory=set)
    formulas: set[tuple[int, int]] = field(default_factory=set)
    # XlsxWriter saves 0 for every formula, and asks for all of them to be worked out on opening.
    zeros_are_unsaved: bool = False


def is_xlsx(data: bytes) -> bool:
    if not data.startswith(b"PK"):
        return False
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
            raise InputError("the workbook unpacks to more than the limit of 2 GB; save the sheet as CSV")
        return "xl/workbook.xml" in archive.namelist()


class Xlsx:
    """openpyxl tells of hidden rows only through its parser, short of holding every cell in memory."""

    def __init__(self, data: bytes) -> None:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            loaded: Any = openpyxl.load_workbook(io.BytesIO(data), read_only=True, keep_links=False)
        self._book = loaded
        # openpyxl takes this for true where the file does not say.
        book = ElementTree.fromstring(self._book._archive.read("xl/workbook.xml"))
        self._asks_for_results = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None

    def layout(self, name: str) -> SheetLayout:
        sheet, layout = self._book[name], SheetLayout(zeros_are_unsaved=self._asks_for_results)
        styles = range(len(self._book._cell_styles))
        formats = [ReadOnlyCell(sheet, 1, 1, None, style_id=style).number_format for style in styles]
        # A quoted or escaped % is only a label.
        percents = {style for style in styles if "%" in re.sub(r'"[^"]*"|\\.', "", formats[style] or "")}
        if not percents and _is_plain(sheet):
            return layout
        height = width = 0
        with sheet._get_source() as source, warnings.catch_warnings(action="ignore", category=UserWarning):
            parser = WorkSheetParser(source, sheet._shared_strings)
            for row, cells in parser.parse():
                if row % _ROWS_A_REPORT == 0:
                    progress.report(f"Reading row {row:,}")
                for cell in (cell for cell in cells if cell["value"] is not None):
                    height, width = max(height, row), max(width, cell["column"])
                    if cell["data_type"] == "f":
                        layout.formulas.add((row, cell["column"]))
                    if cell["style_id"] in percents:
                        layout.percents.add((row, cell["column"]))
                # calamine lays a sheet out in full, and would abort the process on a far-off cell.
                if height * width > MAX_CELLS:
                    reach = f"a sheet has cells as far as row {height:,} and column {width:,}"
                    raise InputError(f"{reach}, past the limit of {MAX_CELLS:,} cells; save it as CSV")
        rows: dict[str, Any] = parser.row_dimensions
        layout.hidden = {int(row) for row, marks in rows.items() if marks.get("hidden") in ("1", "true")}
        return layout


def _is_plain(sheet: Any) -> bool:
    """Whether there is nothing to find, which saves a pass at a tenth of calamine's speed."""
    if not sheet.max_row or sheet.max_row * sheet.max_column > MAX_CELLS:
        return False
    with sheet._get_source() as source:
        block = b""
        while following := source.read(2**20):
            block = block[-10:] + following
            if any(sign in block for sign in _SIGNS_OF_LAYOUT):
                return False
    return True
