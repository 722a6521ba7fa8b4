"""A pandas or polars data frame."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import Any

import narwhals
import numpy as np

from ....errors import InputError, field_error
from ....numbers import LARGEST
from ....vocabulary import FRAME_LIBRARIES
from ...sequences import categories_of, is_absent
from ..instructions import Instructions
from .batch import Batch, Cells, Coded, ParsedBatch, Wanted
from .cells import Typed
from .header import Header
from .table import FileTable

_OPENING_CELLS, _BATCH_CELLS = 25_000, 500_000
_FEWEST_ROWS = 200


class Frame:
    def __init__(self, native: Any, encoding: str | None) -> None:
        if encoding:
            raise field_error("encoding", "is for text files, and this is a data frame")
        try:
            frame = narwhals.from_native(_with_index(native))
        except (TypeError, ValueError) as error:
            raise InputError(f"this data frame cannot be read: {error}") from None
        self._frame: narwhals.DataFrame[Any] = (
            frame.collect() if isinstance(frame, narwhals.LazyFrame) else frame
        )
        if not self._frame.columns:
            raise InputError("the data frame has no columns")
        self._columns = list(self._frame.iter_columns())
        library = self._frame.implementation.value
        self.library = library if library in FRAME_LIBRARIES else None

    def table(self, said: Instructions, *, opening_only: bool = False) -> FileTable:
        if unused := said.settings.keys() & {"sheet", "hidden", "header", "comments"}:
            raise field_error("columns", f"{min(unused)} is for files, and this is a data frame")
        said, wanted = replace(said, settings={**said.settings, "comments": "keep"}), Wanted()
        header = Header(row=0, start=1, width=len(self._columns), known=True, fit=1)
        table = FileTable(
            self._batches(wanted, opening_only), "\t", said, wanted=wanted, header=header, line_word="row"
        )
        orders = dict(enumerate(map(_levels, self._columns)))
        table.categories = {place: order for place, order in orders.items() if order is not None}
        return table

    def labels(self, column: int) -> dict[str, Any]:
        """A column's values, by the text that they are read as."""
        if column >= len(self._columns):
            return {}
        series = self._columns[column]
        values = _coded(series).labels
        return dict(zip(map(str.strip, _as_cells(values, series)), values, strict=True))

    def _batches(self, wanted: Wanted, opening_only: bool) -> Iterator[Batch]:
        width, count = len(self._columns), len(self._frame)
        opening = slice(0, min(count, max(_FEWEST_ROWS, _OPENING_CELLS // width)))
        header = [str(column.name) for column in self._columns]
        # The header is line 0, so that a line's number is its row's.
        yield Batch([header, *self._cells(opening)], np.arange(opening.stop + 1))
        for start in () if opening_only else range(opening.stop, count, step := _BATCH_CELLS // width + 1):
            rows = slice(start, min(count, start + step))
            yield self._parsed(rows, wanted) or Batch(self._cells(rows), np.arange(rows.start, rows.stop) + 1)

    def _cells(self, rows: slice) -> list[Cells]:
        columns = []
        for column in self._columns:
            values, codes = _coded(column[rows])
            columns.append(map(_as_cells(values, column).__getitem__, codes.tolist()))
        return list(map(list, zip(*columns, strict=True)))

    def _parsed(self, rows: slice, wanted: Wanted) -> Batch | None:
        """Numbers are taken as they are, unless a row could be empty or a number is out of range."""
        if not (
            wanted.numbers and all(self._columns[column].dtype.is_numeric() for column in wanted.numbers)
        ):
            return None
        numbers = {
            c: self._columns[c][rows].cast(narwhals.Float64).to_numpy().astype(float) for c in wanted.numbers
        }
        stacked = np.array(list(numbers.values()))
        coded = {}
        for column in wanted.texts:
            values, codes = _coded(self._columns[column][rows])
            texts = Coded.of(_as_cells(values, self._columns[column]))
            coded[column] = Coded(texts.labels, texts.codes[codes])
        could_be_empty = np.isnan(stacked).all(axis=0).any() and all(
            "" in each.labels for each in coded.values()
        )
        if could_be_empty or (np.abs(stacked) > LARGEST).any():
            return None
        return ParsedBatch(partial(self._cells, rows), np.arange(rows.start, rows.stop) + 1, numbers, coded)


def _coded(column: narwhals.Series[Any]) -> Coded:
    try:
        return Coded.of(column.to_list())
    except TypeError:
        # Lists and the like, which are known only by their text.
        return Coded.of(map(str, column.to_list()))


def _levels(column: narwhals.Series[Any]) -> list[str] | None:
    """Of a categorical column. Those with no order of their own have none to give."""
    return categories_of(column.to_native()) or ([] if column.dtype == narwhals.Categorical else None)


def _with_index(native: Any) -> Any:
    """pandas' index is a column, unless it only numbers the rows."""
    if not hasattr(native, "reset_index"):
        return native
    index = native.index
    if native.columns.nlevels > 1:
        native = native.set_axis([" ".join(map(str, names)).strip() for names in native.columns], axis=1)
    native = native.rename(columns=str)
    if index.names == [None] and index.dtype.kind in "iu":
        return native.reset_index(drop=True)
    native = native.copy(deep=False)
    for level, given in reversed(list(enumerate(index.names))):
        name, values = f"index{level or ''}" if given is None else str(given), index.get_level_values(level)
        if name in native.columns and values.astype(str).equals(native.set_index(name).index.astype(str)):
            continue
        native.insert(0, f"index of {name}" if name in native.columns else name, values)
    return native.reset_index(drop=True)


def _as_cells(values: list[Any], column: narwhals.Series[Any]) -> list[str]:
    if column.dtype == narwhals.Float32:
        # A float32 shows the digits that it was given, by which its rounding is judged.
        return [
            "" if is_absent(value) else Typed(str(np.float32(value)).removesuffix(".0"), value)
            for value in values
        ]
    return list(map(_cell, values))


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    if is_absent(value):
        return ""
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal | np.integer | np.floating):
        return str(value)
    return Typed(text := str(value).removesuffix(".0"), float(text))
