"""Columns as CSV, a batch of rows at a time."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice, repeat
from typing import Any

import msgspec
import numpy as np

from partialpool.core.errors import escape_controls
from partialpool.core.numerics.arrays import Array
from partialpool.core.records import Columns, Repeated

# A spreadsheet would run a cell that begins with one of these as a formula.
_FORMULA = ("=", "+", "-", "@")
_NOT_PLAIN = re.compile(r'[,"]|\t\s*[-=+@]')
_FLAGS = np.array(["False", "True"], object)


def csv_pieces(columns: Columns) -> Iterator[str]:
    flat = Columns(columns.flat())
    yield ",".join(map(_cell, flat)) + "\n"
    for batch in flat.batches():
        parts: list[Iterable[str]] = []
        for kind, run in groupby(batch.values(), _kind):
            if kind is float:
                parts.append(_floats(np.column_stack(list(run))))
            elif kind is Repeated:
                parts.append(repeat(",".join(_cell(values[0]) for values in run)))
            else:
                parts += map(_cells, run)
        rows = map(",".join, zip(*parts, strict=False))
        yield "\n".join(islice(rows, batch.count)) + "\n"


def _kind(values: Any) -> type:
    return float if isinstance(values, np.ndarray) and values.dtype.kind == "f" else type(values)


def _floats(rows: Array) -> list[str]:
    """Each row's, joined. JSON's encoder writes the same shortest digits as Python does, but far faster."""
    if np.isinf(rows).any():
        return [",".join(map(_cell, row)) for row in rows.tolist()]
    text = msgspec.json.encode(rows.tolist()).decode()
    return (text.replace("null", "") if np.isnan(rows).any() else text)[2:-2].split("],[")


def _cells(values: Sequence[Any] | Array) -> Iterable[str]:
    if isinstance(values, np.ndarray):
        return _FLAGS[values.astype(int)].tolist() if values.dtype == bool else map(str, values.tolist())
    kinds = set(map(type, values))
    if kinds == {str} and "".join(values).isprintable() and not _NOT_PLAIN.search("\t" + "\t".join(values)):
        return values
    if kinds <= {int, type(None)}:
        return map(str, ["" if value is None else value for value in values])
    return map(_cell, values)


def _cell(value: Any) -> str:
    if isinstance(value, list):
        value = "; ".join(value)
    if not isinstance(value, str):
        return "" if value is None or (isinstance(value, float) and math.isnan(value)) else str(value)
    text = escape_controls(value)
    text = f"'{text}" if text.lstrip().startswith(_FORMULA) else text
    return '"{}"'.format(text.replace('"', '""')) if "," in text or '"' in text else text
