"""What calamine does not tell of an xlsx sheet: its reach, hidden rows, merged cells and percentages."""

import io
import re
import zipfile
from dataclasses import dataclass, field
from xml.etree import ElementTree

from ...errors import InputError

MAX_CELLS = 20_000_000
_MAX_UNPACKED_BYTES = 2_000_000_000
_CORNER = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_CELL = rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,9})"'
# A cell that is only coloured closes at once.
_FILLED_CELL = re.compile(_CELL + rb"[^>]*(?<!/)><(?!/)")
# A formula with no result saved. One whose result is empty text has the type "str".
_FORMULA = rb'(?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)'
_UNCALCULATED = re.compile(_CELL + _FORMULA + rb"(?:<v ?/>|<v></v>)?</c>")
# XlsxWriter saves 0 for every result, and asks for all of them to be worked out on opening.
_NEVER_RUN = re.compile(_CELL + _FORMULA + rb"(?:<v ?/>|<v>0?</v>)?</c>")
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row (?=[^>]*\bhidden="(?:1|true)")[^>]*?\br="(\d{1,9})"')
_MERGED_DOWN = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,9}):\1(\d{1,9})"')
_BUILT_IN_PERCENTS = ("9", "10")


@dataclass
class SheetLayout:
    """Lines and columns count from 1. The dictionaries go by line."""

    hidden: set[int] = field(default_factory=set)
    percents: dict[int, set[int]] = field(default_factory=dict)
    uncalculated: dict[int, set[int]] = field(default_factory=dict)
    # By column: the last line of the merged cell that starts here.
    merged: dict[int, dict[int, int]] = field(default_factory=dict)


def sheet_parts(data: bytes) -> dict[str, str]:
    """Where each sheet's XML lies in an xlsx archive."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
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


def survey(data: bytes, part: str) -> SheetLayout:
    """calamine lays a sheet out in full, and would abort the process on a far-off cell."""
    layout = SheetLayout()
    width = height = 0
    with zipfile.ZipFile(io.BytesIO(data)) as archive, archive.open(part) as sheet:
        block, percent_cell = sheet.read(2**20), _percent_cells(archive)
        corner = _CORNER.search(block)
        uncalculated = (
            _NEVER_RUN if b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml") else _UNCALCULATED
        )
        small = corner is not None and _column_number(corner[1]) * int(corner[2]) <= MAX_CELLS
        while block:
            if b"hidden=" in block:
                layout.hidden.update(map(int, _HIDDEN_ROW.findall(block)))
            if b"<f" in block:
                _mark(layout.uncalculated, uncalculated.findall(block))
            if percent_cell:
                _mark(layout.percents, percent_cell.findall(block))
            for letters, first, last in _MERGED_DOWN.findall(block):
                layout.merged.setdefault(int(first), {})[_column_number(letters)] = int(last)
            if not small and (cells := _FILLED_CELL.findall(block)):
                width = max(width, *map(_column_number, {letters for letters, _ in cells}))
                height = max(height, *(int(row) for _, row in cells))
            # A tag that this block cut in two is whole in the next.
            following = sheet.read(2**20)
            block = following and block[-500:] + following
    if width * height > MAX_CELLS:
        reach = f"a sheet has cells as far as row {height:,} and column {width:,}"
        raise InputError(f"{reach}, past the limit of {MAX_CELLS:,} cells; save it as CSV")
    return layout


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * int(26**place) for place, letter in enumerate(letters[::-1]))


def _percent_cells(archive: zipfile.ZipFile) -> re.Pattern[bytes] | None:
    if "xl/styles.xml" not in archive.namelist():
        return None
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    # A quoted or escaped % is only a label.
    custom = [
        form.get("numFmtId")
        for form in styles.findall("{*}numFmts/{*}numFmt")
        if "%" in re.sub(r'"[^"]*"|\\.', "", form.get("formatCode", ""))
    ]
    numbers = [
        b"%d" % number
        for number, style in enumerate(styles.findall("{*}cellXfs/{*}xf"))
        if style.get("numFmtId") in (*_BUILT_IN_PERCENTS, *custom)
    ]
    return re.compile(_CELL + rb'[^>]* s="(?:%b)"' % b"|".join(numbers)) if numbers else None


def _mark(by_line: dict[int, set[int]], cells: list[tuple[bytes, bytes]]) -> None:
    for letters, line in cells:
        by_line.setdefault(int(line), set()).add(_column_number(letters))
