"""A record as strict JSON, with a line for each key and each row, written a piece at a time."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import msgspec

from partialpool.core.records import Columns, Record, as_list

from .. import text

_ENCODER = msgspec.json.Encoder(enc_hook=lambda numpy_value: numpy_value.tolist())
# JSON escapes the C0 controls itself, but not the others that a terminal obeys.
_CONTROLS = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_BEYOND_ASCII = re.compile("[^\x00-\x7e]")


def json_pieces(record: Record) -> Iterator[str]:
    unsafe = _BEYOND_ASCII if text.ascii_only else _CONTROLS
    for piece in _pieces(record, ""):
        plain = piece.isascii() and "\x7f" not in piece
        yield piece if plain else unsafe.sub(lambda found: json.dumps(found[0])[1:-1], piece)
    yield "\n"


def _pieces(value: Any, indent: str) -> Iterator[str]:
    """Only columns can be long, so whatever holds none goes to the encoder whole."""
    inner = indent + "  "
    if isinstance(value, Columns):
        yield "["
        for place, batch in enumerate(value.batches()):
            lines = _ENCODER.encode_lines(_rows(batch)).decode().removesuffix("\n")
            yield f"{',' if place else ''}\n{inner}" + lines.replace("\n", f",\n{inner}")
        yield f"\n{indent}]"
    elif indent and not _holds_columns(value):
        yield msgspec.json.format(_ENCODER.encode(value), indent=0).decode()
    else:
        keyed = isinstance(value, Mapping)
        yield "{" if keyed else "["
        for place, item in enumerate(value):
            yield f"{',' if place else ''}\n{inner}" + (f'"{item}": ' if keyed else "")
            yield from _pieces(value[item] if keyed else item, inner)
        yield f"\n{indent}{'}' if keyed else ']'}"


def _rows(columns: Mapping[str, Any]) -> list[msgspec.Struct]:
    values = (_rows(each) if isinstance(each, dict) else as_list(each) for each in columns.values())
    return list(map(_row_type(tuple(columns)), *values, strict=True))


@cache
def _row_type(keys: tuple[str, ...]) -> type[msgspec.Struct]:
    """A struct is made several times as fast as a dict."""
    fields = {f"field{place}": key for place, key in enumerate(keys)}
    return msgspec.defstruct("Row", list(fields), rename=fields, gc=False)


def _holds_columns(value: Any) -> bool:
    items = value.values() if isinstance(value, Mapping) else value if isinstance(value, list) else ()
    return isinstance(value, Columns) or any(map(_holds_columns, items))
