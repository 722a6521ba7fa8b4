"""A view as a plain table, JSON, CSV or Markdown, written a piece at a time."""

import csv
import io
import json
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

from .. import text
from .document import Block, Columns, Paragraph, Picture, Table, View

_ROWS_AT_ONCE = 2000
_MARKDOWN = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])|^[#+-](?= )")


def render(
    view: View, form: str, *, plots: bool = False, width: int = 80, command: str = ""
) -> Iterator[str]:
    if form == "json":
        yield from _json(view.record(), "")
        yield "\n"
    elif form == "csv":
        yield from _csv(view.table())
    else:
        blocks = [block for block in view.blocks if plots or not isinstance(block, Picture)]
        yield from _markdown(view.title, blocks, command) if form == "markdown" else _plain(blocks, width)


def _plain(blocks: list[Block], width: int) -> Iterator[str]:
    for place, block in enumerate(blocks):
        if place and not (isinstance(block, Paragraph) and isinstance(blocks[place - 1], Paragraph)):
            yield "\n"
        yield from (text.plain(line) + "\n" for line in _lines(block, width))


def _lines(block: Block, width: int) -> Iterator[text.Line]:
    if isinstance(block, Table):
        return map(block.line, range(block.count + 1))
    if isinstance(block, Picture):
        return iter(block.draw(width, block.height))
    return iter(text.wrapped(block.text, width, block.style))


def _markdown(title: str, blocks: list[Block], command: str) -> Iterator[str]:
    def escaped(words: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", text.printable(words))

    yield f"# {escaped(title)}\n"
    for block in blocks:
        yield "\n"
        if isinstance(block, Table):
            yield f"| {' | '.join(map(escaped, block.header))} |\n|:--|{'--:|' * (len(block.header) - 1)}\n"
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


def _leaves(columns: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in columns.items():
        if isinstance(value, Mapping):
            yield from _leaves(value, f"{prefix}{name}_")
        else:
            yield prefix + name, value


def _batches(columns: Columns) -> Iterator[list[list[Any]]]:
    leaves = [values for _, values in _leaves(columns)]
    for start in range(0, len(leaves[0]), _ROWS_AT_ONCE):
        yield [_python(values[start : start + _ROWS_AT_ONCE]) for values in leaves]


def _python(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


def _scalar(value: Any) -> str:
    if isinstance(value, float):
        return repr(value) if math.isfinite(value) else "null"
    # JSON escapes the C0 controls itself, but not the others that a terminal obeys.
    return json.dumps(value, ensure_ascii=text.ascii_only or not str(value).isprintable())


def _template(columns: Mapping[str, Any]) -> str:
    fields = (
        f'"{name}": {_template(value) if isinstance(value, Mapping) else "%s"}'
        for name, value in columns.items()
    )
    return "{" + ", ".join(fields) + "}"


def _json(value: Any, indent: str) -> Iterator[str]:
    value, inner = _python(value), indent + "  "
    if isinstance(value, Columns):
        template, opener = f"\n{inner}{_template(value)}", "["
        for batch in _batches(value):
            yield opener + ",".join(
                map(template.__mod__, zip(*(map(_scalar, c) for c in batch), strict=True))
            )
            opener = ","
        yield f"\n{indent}]"
    elif isinstance(value, Mapping | list):
        keyed = isinstance(value, Mapping)
        items = (
            [(f"{_scalar(k)}: ", v) for k, v in value.items()]
            if isinstance(value, Mapping)
            else [("", v) for v in value]
        )
        nested = not indent or any(isinstance(_python(item), Mapping | list) for _, item in items)
        yield "{" if keyed else "["
        for place, (key, item) in enumerate(items):
            yield ("," if place else "") + (f"\n{inner}" if nested else " " if place else "") + key
            yield from _json(item, inner)
        yield (f"\n{indent}" if nested else "") + ("}" if keyed else "]")
    else:
        yield _scalar(value)


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        value = text.escape_controls(value)
        # A spreadsheet would run these as formulas.
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
    return "" if value != value else value


def _csv(columns: Columns) -> Iterator[str]:
    yield ",".join(name for name, _ in _leaves(columns)) + "\n"
    for batch in _batches(columns):
        buffer = io.StringIO()
        csv.writer(buffer, lineterminator="\n").writerows(
            zip(*(map(_csv_cell, c) for c in batch), strict=True)
        )
        yield buffer.getvalue()
