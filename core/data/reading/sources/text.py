"""Text files, with whichever encoding and separator they use."""

import codecs
import contextlib
import csv
import io
import re
from _csv import Reader
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import BinaryIO

import numpy as np
lazy import chardet

from .... import progress
from ....errors import InputError, field_error, quoted
from ..asking import Choice, Doubt
from ..instructions import Instructions
from .batch import Batch, Cells, Wanted
from .header import SEARCHED_ROWS, find_header
from .plain_lines import parsed
from .table import FileTable, is_blank_or_rule, parted

MAX_LINE = 1_000_000
BLOCK_BYTES = 2**16
_LARGEST_BLOCK = 2**19
_BATCH_CELLS = 2**14
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_OFFERED_ENCODINGS = ("cp1252", "mac_roman", "cp850", "cp1250", "cp1251")
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1a]")
_ALIGNED, _SPACES = "two or more spaces", " "
# How much less aligned text is believed where two of its numbers share a cell.
_CROWDED = 0.8
_BINARY = "this is a binary file, not a table; export it as CSV"


class TextFile:
    """Keeps its opening lines, so that other readings can be tried on them."""

    def __init__(self, head: bytes, rest: BinaryIO, encoding: str | None) -> None:
        self._blocks = _text_blocks(chain([head], _later_blocks(rest)), encoding)
        self._opening: list[str] = []
        for block in self._blocks:
            self._opening += _lines_of(block)
            if len(self._opening) >= SEARCHED_ROWS:
                break
        text = "".join(self._opening)[:BLOCK_BYTES]
        if len(_CONTROLS.findall(text)) > 2 + len(text) // 50:
            raise InputError(_BINARY)
        self._separators: dict[object, str] = {}

    def table(self, said: Instructions, *, opening_only: bool = False) -> FileTable:
        lines = self._opening[:]
        if "sheet" in said.settings or "hidden" in said.settings:
            raise field_error("columns", "sheet and hidden are for workbooks, and this is a text file")
        if lines and (declared := re.fullmatch(r'"?sep=(.)"?[,;\t]*\s*', lines[0], re.IGNORECASE)):
            separator, lines[0] = declared[1].replace('"', ","), "\n"
        else:
            separator = self._separator(said)
        blocks, wanted = chain(["".join(lines)], () if opening_only else self._blocks), Wanted()
        return FileTable(_text_batches(blocks, separator, wanted), separator, said, wanted=wanted)

    def _separator(self, said: Instructions) -> str:
        if (wide := "wide" in said.settings) not in self._separators:
            sample = [line[:5000] for line in self._opening if line.strip()][:SEARCHED_ROWS]
            text = "".join(sample)
            present = [mark for mark in ("\t", ";", ",", "|", "  ", " ") if mark in text] or [","]
            separators = [_ALIGNED if mark == "  " else mark for mark in present]
            self._separators[wide] = (
                max(separators, key=partial(_fitness, sample, said)) if present[1:] else separators[0]
            )
        return self._separators[wide]


def _later_blocks(file: BinaryIO) -> Iterator[bytes]:
    """Small at first, since the layout is not yet known, and then large enough to parse quickly."""
    size = BLOCK_BYTES
    while block := file.read(min(size, _LARGEST_BLOCK)):
        yield block
        size += BLOCK_BYTES


def _lines_of(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


def _line_count(text: str) -> int:
    data = np.frombuffer(text.encode(errors="replace"), np.uint8)
    return int(np.count_nonzero(data == ord("\n"))) or text.count("\r")


def _text_blocks(blocks: Iterator[bytes], encoding: str | None) -> Iterator[str]:
    """Whole lines. The encodings that we detect read ASCII alike, so the choice waits for what is not."""
    decoder = _decoder(encoding) if encoding else None
    count, unfinished = 0, ""
    for block in chain(blocks, [b""]):
        if decoder is None and not (block.isascii() and b"\0" not in block):
            block += next(blocks, b"")
            encoding = chardet.detect(block, include_encodings=_ENCODINGS)["encoding"]
            decoder = _decoder(encoding or "utf-8")
        try:
            text = unfinished + (decoder.decode(block, final=not block) if decoder else block.decode())
        except UnicodeDecodeError as error:
            raise _undecodable(error, count, encoding) from None
        except UnicodeError as error:
            raise field_error("encoding", str(error)) from None
        if len(text) > MAX_LINE and not re.search("[\r\n]", text[: MAX_LINE + 1]):
            raise InputError(f"line {count + 1} is longer than the limit of {MAX_LINE:,} characters")
        # A line may go on in the next block, and so may its ending of \r\n.
        end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1 if block else len(text)
        text, unfinished = text[:end], text[end:]
        count += _line_count(text)
        yield text


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        # This refuses codecs that do not give text, such as base64.
        "a".encode(encoding)
        return codecs.getincrementaldecoder(
            "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        )()
    except LookupError, ValueError:
        raise field_error(
            "encoding", f"{quoted(encoding)} is not a text encoding; try cp1250 or mac_roman"
        ) from None


def _undecodable(error: UnicodeDecodeError, lines_before: int, encoding: str | None) -> InputError:
    if encoding is None:
        return InputError(_BINARY)
    before = error.object[: error.start].decode(encoding, "replace")
    line = lines_before + 1 + len(re.findall(r"\r\n?|\n", before))
    start = re.split(rb"[\s,;]", error.object[: error.start])[-1][-20:]
    word = start + re.split(rb"[\s,;]", error.object[error.start :][:20])[0]
    choices: dict[str, Choice] = {}
    for other in _OFFERED_ENCODINGS:
        with contextlib.suppress(UnicodeError):
            error.object.decode(other)
            choices.setdefault(f"it reads {quoted(word.decode(other))}", {"encoding": other})
    cause = (
        f"line {line}: the byte {error.object[error.start]:#x} is not {encoding}; name the file's encoding"
    )
    return Doubt(cause, choices)


def _csv(lines: Iterable[str], separator: str) -> Reader:
    csv.field_size_limit(MAX_LINE)
    if separator in (_ALIGNED, _SPACES):
        # Stata rules off the names.
        lines = (line.replace(" | ", "   ") for line in lines)
    if separator == _ALIGNED:
        lines, separator = (re.sub(r"\s{2,}", "\t", line.strip()) for line in lines), "\t"
    elif separator == _SPACES:
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _fitness(sample: list[str], said: Instructions, separator: str) -> tuple[bool, float, bool]:
    """Whether it reveals a known header, how well the rows line up, and whether it parts all numbers."""
    try:
        rows = [row for row in _csv(sample, separator) if not is_blank_or_rule(row)]
    except csv.Error:
        return False, 0, False
    if separator == _ALIGNED:
        width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
        rows = [parted(row, width) for row in rows]
    header = find_header(rows, said)
    # R leaves one space after a column's longest number, and no header over the rows' names.
    crowded = separator == _ALIGNED and any(
        re.search(r"\.\d+ -?\d+$", cell) for row in rows for cell in row[1:]
    )
    if separator in (_ALIGNED, _SPACES) and header.fit < 0.5:
        return False, header.fit, False
    run_together = separator == _ALIGNED and any(re.search(r"\d \d", cell) for row in rows for cell in row)
    return header.known, round(header.fit * (_CROWDED if crowded else 1), 1), not run_together


def _text_batches(blocks: Iterator[str], separator: str, wanted: Wanted) -> Iterator[Batch]:
    """Each block goes by the fast route if it can. The careful one reads on to the end of a quoted cell."""
    waiting, done, size = deque[str](), 0, SEARCHED_ROWS

    def careful_lines() -> Iterator[str]:
        for block in chain([""], blocks):
            waiting.extend(_lines_of(block))
            while waiting:
                yield waiting.popleft()

    for text in blocks:
        progress.report(f"Reading line {done:,}")
        # Splitting at \n alone is right unless some line ends in \r alone, which NumPy then refuses.
        lines = text.removesuffix("\n").split("\n") if wanted.numbers else []
        if batch := parsed(text, lines, done + 1, separator, wanted, partial(_rows_of, lines, separator)):
            done += len(batch)
            yield batch
            continue
        waiting.extend(_lines_of(text))
        while waiting:
            batch, used = _careful_batch(careful_lines(), min(size, len(waiting)), done + 1, separator)
            done += used
            yield batch
            characters = sum(map(len, batch.rows[-1])) // 50
            size = max(1, _BATCH_CELLS // max(2, len(batch.rows[-1]), characters))


def _rows_of(lines: list[str], separator: str) -> list[Cells]:
    return list(_csv(lines, separator))


def _careful_batch(lines: Iterator[str], size: int, first_line: int, separator: str) -> tuple[Batch, int]:
    """With the number of lines that it took."""
    reader = _csv(lines, separator)
    try:
        rows = list(islice(reader, size))
    except csv.Error:
        raise InputError(
            f"a quotation mark before line {first_line - 1 + reader.line_num} is never closed"
        ) from None
    numbers = np.arange(first_line, first_line + len(rows))
    if reader.line_num != len(rows):
        breaks = np.array([len(re.findall(r"\r\n?|\n", "".join(row))) for row in rows])
        numbers += breaks.cumsum() - breaks
        _refuse_swallowed_rows(rows, numbers.tolist(), separator)
    return Batch(rows, numbers), reader.line_num


def _refuse_swallowed_rows(rows: list[Cells], lines: list[int], separator: str) -> None:
    row_end = re.compile(rf"{re.escape(separator) if len(separator) == 1 else ' '}\s*[-+]?[\d.,]+[\r\n]")
    for row, line in zip(rows, lines, strict=True):
        if any(map(row_end.search, row)):
            raise InputError(
                f"line {line}: a quotation mark is not closed, so the next rows run into this one"
            )
