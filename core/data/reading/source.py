"""From bytes to a table: workbooks, and text with whichever separator it uses."""

import codecs
import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, BinaryIO, TextIO

import numpy as np

from ...errors import InputError
from .instructions import Instructions
from .table import Batch, FileTable, Row, find_header

if TYPE_CHECKING:
    from _csv import Reader

MAX_LINE = 1_000_000
_HEAD = 2**16
_BATCH_CELLS = 2**12
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1a\ufffd]")
_ALIGNED, _SPACES = "two or more spaces", " "


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Excel's CSV files are in this encoding. Guessing it for a whole file misreads some valid UTF-8."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("as_windows_1252", _as_windows_1252)


def open_table(file: BinaryIO, instructions: Instructions) -> FileTable:
    head = file.read(_HEAD)
    if head.startswith(_WORKBOOK_MARKS):
        from .workbook import workbook_table

        return workbook_table(head, file, instructions)
    stream = io.BufferedReader(_Rejoined(head, file), _HEAD)
    text = io.TextIOWrapper(stream, json.detect_encoding(head), "as_windows_1252", newline="")
    lines = chain.from_iterable(_line_blocks(text))
    sample = list(islice(lines, 120))
    if not any(map(str.strip, sample)) and len(sample) < 120:
        raise InputError("the file is empty")
    if len(_CONTROLS.findall(opening := "".join(sample)[:_HEAD])) > 2 + len(opening) // 50:
        raise InputError("this is a binary file, not a table; save it as CSV or xlsx")
    if declared := re.fullmatch(r'"?sep=(.)"?[,;\t]*\s*', sample[0], re.IGNORECASE):
        separator, sample[0] = declared[1].replace('"', ","), "\n"
    else:
        separators = ("\t", ";", ",", "|", _ALIGNED, _SPACES)
        separator = max(separators, key=partial(_fitness, sample, instructions))
    return FileTable(_text_batches(chain(sample, lines), separator), separator, instructions)


class _Rejoined(io.RawIOBase):
    """A stream with its first bytes put back, since a pipe cannot seek."""

    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def _line_blocks(text: TextIO) -> Iterator[list[str]]:
    count = 0
    while block := text.read(_HEAD):
        block += text.readline(MAX_LINE + 2)
        lines = io.StringIO(block, newline="").readlines()
        count += len(lines)
        if lines and len(lines[-1]) > MAX_LINE:
            raise InputError(f"line {count} is longer than the limit of {MAX_LINE:,} characters")
        yield lines


def _csv(lines: Iterable[str], separator: str) -> "Reader":
    csv.field_size_limit(MAX_LINE)
    if separator == _ALIGNED:
        lines, separator = (re.sub(r"\s{2,}", "\t", line.strip()) for line in lines), "\t"
    elif separator == _SPACES:
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _fitness(sample: list[str], instructions: Instructions, separator: str) -> tuple[bool, float]:
    """Whether the separator reveals a header that we know, and how well the rows then line up."""
    try:
        rows = [row[:300] for row in _csv((line[:5000] for line in sample), separator) if any(row)]
    except csv.Error:
        return False, 0
    header = find_header(rows, instructions)
    if separator in (_ALIGNED, _SPACES) and header.fit < 0.5:
        return False, header.fit
    return header.known, round(header.fit, 1)


def _text_batches(lines: Iterable[str], separator: str) -> Iterator[Batch]:
    reader, size = _csv(lines, separator), 200
    while True:
        start = reader.line_num
        try:
            rows = list(islice(reader, size))
        except csv.Error:
            raise InputError(f"a quotation mark before line {reader.line_num} is never closed") from None
        if not rows:
            return
        numbers = np.arange(start + 1, start + 1 + len(rows))
        if reader.line_num - start != len(rows):
            breaks = np.array([len(re.findall(r"\r\n?|\n", "".join(row))) for row in rows])
            numbers += breaks.cumsum() - breaks
            _refuse_swallowed_rows(rows, numbers.tolist(), separator)
        yield Batch(rows, numbers)
        characters = sum(map(len, rows[-1])) // 50
        size = max(1, _BATCH_CELLS // max(2, len(rows[-1]), characters))


def _refuse_swallowed_rows(rows: list[Row], lines: list[int], separator: str) -> None:
    row_end = re.compile(rf"{re.escape(separator) if len(separator) == 1 else ' '}\s*[-+]?[\d.,]+[\r\n]")
    for row, line in zip(rows, lines, strict=True):
        if any(map(row_end.search, row)):
            raise InputError(
                f"line {line}: a quotation mark is not closed, so the next rows run into this one"
            )
