"""A view as a plain table, JSON, CSV or Markdown, written a piece at a time."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

from partialpool.core.errors import escape_controls
from partialpool.core.records import Columns

from .. import text
from .document import Block, Paragraph, Picture, Table, View

_MARKDOWN = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])|^[#+-](?= )")


def render(
    view: View, form: str, *, plots: bool = False, width: int = 80, command: str = ""
) -> Iterator[str]:
    if form == "json":
        from .as_json import json_pieces

        yield from json_pieces(view.result.record())
    elif form == "csv":
        yield from _csv(view.result.columns())
    else:
        blocks = (block for block in view.each_block() if plots or not isinstance(block, Picture))
        yield from _markdown(view.title, blocks, command) if form == "markdown" else _plain(blocks, width)


def _plain(blocks: Iterable[Block], width: int) -> Iterator[str]:
    before = None
    for block in blocks:
        if before and not (isinstance(block, Paragraph) and isinstance(before, Paragraph)):
            yield "\n"
        before = block
        yield from (text.plain(line) + "\n" for line in _lines(block, width))


def _lines(block: Block, width: int) -> Iterator[text.Line]:
    if isinstance(block, Table):
        return map(block.line, range(block.height))
    if isinstance(block, Picture):
        return iter(block.draw(width, block.height))
    return iter(text.wrapped(block.text, width, block.style))


def _markdown(title: str, blocks: Iterable[Block], command: str) -> Iterator[str]:
    def escaped(words: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", text.printable(words))

    yield f"# {escaped(title)}\n"
    for block in blocks:
        yield "\n"
        if isinstance(block, Table):
            headings = (escaped(heading.replace("\n", " ")) for heading in block.header)
            sides = (":--" if place == block.name_at else "--:" for place in range(len(block.header)))
            yield f"| {' | '.join(headings)} |\n|{'|'.join(sides)}|\n"
            yield from (f"| {' | '.join(map(escaped, block.row(row)))} |\n" for row in range(block.count))
        elif isinstance(block, Picture):
            yield _fenced("text", "".join(_plain([block], 78)))
        else:
            yield escaped(block.text) + "\n"
    if command:
        yield "\nTo reproduce this:\n\n" + _fenced("sh", command + "\n")


def _fenced(language: str, body: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}{language}\n{body}{fence}\n"


def _csv_cell(value: Any) -> Any:
    if isinstance(value, list):
        value = "; ".join(value)
    if isinstance(value, str):
        value = escape_controls(value)
        # A spreadsheet would run these as formulas.
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
    return "" if value != value else value


def _csv_cells(values: list[Any], numeric: bool) -> Iterable[Any]:
    if numeric:
        return ["" if value != value else value for value in values] if math.isnan(sum(values)) else values
    # What a result assumed is one object, repeated down its column.
    if values[0] is values[-1] and values.count(values[0]) == len(values):
        cell = _csv_cell(values[0])
        return [None if cell is None else str(cell)] * len(values)
    return map(_csv_cell, values)


def _csv(columns: Columns) -> Iterator[str]:
    flat = Columns(columns.flat())
    numeric = [hasattr(values, "dtype") for values in flat.values()]
    yield ",".join(flat) + "\n"
    for batch in flat.batches():
        buffer = io.StringIO()
        rows = zip(*map(_csv_cells, batch.values(), numeric), strict=True)
        csv.writer(buffer, lineterminator="\n").writerows(rows)
        yield buffer.getvalue()
