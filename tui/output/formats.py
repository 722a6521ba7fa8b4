"""A view as a plain table, JSON, CSV or Markdown, written a piece at a time."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat

from .. import text
from .document import Block, Paragraph, Picture, Table, View
lazy from .as_csv import csv_pieces
lazy from .as_json import json_pieces

_MARKDOWN = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])|^[#+-](?= )")
# Cells with none of these need no escaping.
_NOT_PLAIN = re.compile(r"[^0-9A-Za-z ().,:/%▲▼-]")


def render(
    view: View, form: str, *, plots: bool = False, width: int = 80, command: str = ""
) -> Iterator[str]:
    if form == "json":
        yield from json_pieces(view.result.record())
    elif form == "csv":
        yield from csv_pieces(view.result.columns())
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
        if isinstance(block, Table):
            yield from (_padded(block, columns) for columns in block.batches())


def _shown(cells: Sequence[str]) -> Sequence[str]:
    joined = "".join(cells)
    return cells if text.printable(joined) == joined else list(map(text.printable, cells))


def _padded(table: Table, columns: Sequence[Sequence[str]]) -> str:
    """No name is cut short here."""
    padded: list[Iterable[str]] = []
    for place, (cells, size) in enumerate(zip(map(_shown, columns), table.widths, strict=True)):
        if place != table.name_at:
            padded.append(map(str.rjust, cells, repeat(size)))
        elif all(map(str.isascii, cells)):
            padded.append(map(str.ljust, cells, repeat(size)))
        else:
            padded.append([text.fitted(cell, max(size, text.width_of(cell))) for cell in cells])
    return "\n".join(map(str.rstrip, map("  ".join, zip(*padded, strict=True)))) + "\n"


def _lines(block: Block, width: int) -> Iterator[text.Line]:
    """Of a table, only the header."""
    if isinstance(block, Table):
        return map(block.line, range(block.height - block.count))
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
            for columns in block.batches():
                safe = (
                    _shown(cells) if _is_plain("".join(cells)) else map(escaped, cells) for cells in columns
                )
                yield "| " + " |\n| ".join(map(" | ".join, zip(*safe, strict=True))) + " |\n"
        elif isinstance(block, Picture):
            yield _fenced("text", "".join(_plain([block], 78)))
        else:
            yield escaped(block.text) + "\n"
    if command:
        yield "\nTo reproduce this:\n\n" + _fenced("sh", command + "\n")


def _is_plain(words: str) -> bool:
    return "- " not in words and not _NOT_PLAIN.search(words)


def _fenced(language: str, body: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}{language}\n{body}{fence}\n"
