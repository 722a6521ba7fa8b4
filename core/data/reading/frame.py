"""A pandas or polars data frame, which reads as the same table would in CSV."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import narwhals
import numpy as np

from ...errors import InputError, field_error
from ...numbers import LARGEST, as_typed
from ...vocabulary import FRAME_LIBRARIES
from ..groups import Groups
from ..segments import Segment
from ..sequences import categories_of, is_absent
from .assignment import Assignment
from .batch import Batch, Cells, Coded, ParsedBatch, Wanted
from .header import Header
from .instructions import Instructions
from .table import FileTable

_OPENING_CELLS, _BATCH_CELLS = 25_000, 500_000
_FEWEST_ROWS = 200
# A flag with its value, a line's number, or the user's own text in quotation marks, which must stay as it is.
_FILE_TERMS = re.compile(
    r"""(?<= )--(\w+)-?(\w*) (?:'([^']*)'|(\S+))|\bline (?=\d)|(?<!\w)(?:'.*?'|".*?")(?!\w)"""
)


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
        self._library = library if library in FRAME_LIBRARIES else None

    def table(self, said: Instructions, *, opening_only: bool = False) -> FileTable:
        if unused := said.settings.keys() & {"sheet", "hidden", "header", "comments"}:
            raise field_error("columns", f"{min(unused)} is for files, and this is a data frame")
        said, wanted = replace(said, settings={**said.settings, "comments": "keep"}), Wanted()
        header = Header(row=0, start=1, width=len(self._columns), known=True, fit=1)
        table = FileTable(self._batches(wanted, opening_only), "\t", said, wanted=wanted, header=header)
        orders = dict(enumerate(map(_levels, self._columns)))
        table.categories = {place: order for place, order in orders.items() if order is not None}
        return table

    def with_own_labels(self, segments: list[Segment], assignment: Assignment) -> list[Segment]:
        """Groups and segments remember what their names were in the frame."""
        labels = self._labels(assignment.roles["group"]) if "group" in assignment.roles else {}
        keys = {assignment.table.name(column): self._labels(column) for column in assignment.by}
        return [
            Segment(
                {name: keys.get(name, {}).get(text, text) for name, text in by.items()},
                replace(groups, frame_library=self._library, labels=labels)
                if isinstance(groups, Groups)
                else InputError(in_rows(str(groups))),
            )
            for by, groups in segments
        ]

    def _labels(self, column: int) -> dict[str, Any]:
        """A column's values, by the text that they are read as."""
        if column >= len(self._columns):
            return {}
        return {_text(value).strip(): value for value in self._columns[column].unique().to_list()}

    def _batches(self, wanted: Wanted, opening_only: bool) -> Iterator[Batch]:
        width, count = len(self._columns), len(self._frame)
        opening = slice(0, min(count, max(_FEWEST_ROWS, _OPENING_CELLS // width)))
        header = [_text(column.name) for column in self._columns]
        # The header is line 0, so that a line's number is its row's.
        yield Batch([header, *self._cells(opening)], np.arange(opening.stop + 1))
        for start in () if opening_only else range(opening.stop, count, step := _BATCH_CELLS // width + 1):
            rows = slice(start, min(count, start + step))
            yield self._parsed(rows, wanted) or Batch(self._cells(rows), np.arange(rows.start, rows.stop) + 1)

    def _cells(self, rows: slice) -> list[Cells]:
        texts = (map(_text, column[rows].to_list()) for column in self._columns)
        return list(map(list, zip(*texts, strict=True)))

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
            values, codes = Coded.of(self._columns[column][rows].to_list())
            texts = Coded.of(map(_text, values))
            coded[column] = Coded(texts.labels, texts.codes[codes])
        could_be_empty = np.isnan(stacked).all(axis=0).any() and all(
            "" in each.labels for each in coded.values()
        )
        if could_be_empty or (np.abs(stacked) > LARGEST).any():
            return None
        return ParsedBatch(partial(self._cells, rows), np.arange(rows.start, rows.stop) + 1, numbers, coded)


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
    if not any(index.names) and index.dtype.kind in "iu":
        return native.reset_index(drop=True)
    if all(name in native.columns for name in index.names):
        return native.reset_index(drop=True)
    return native.reset_index(names=[name or f"index{place or ''}" for place, name in enumerate(index.names)])


def _text(value: Any) -> str:
    if isinstance(value, float):
        return as_typed(value)
    return value if isinstance(value, str) else "" if is_absent(value) else str(value)


def _for_a_frame(term: re.Match[str]) -> str:
    if term[1]:
        return f"{'_'.join(filter(None, term.group(1, 2)))}={term[3] or term[4]!r}"
    return "row " if term[0] == "line " else term[0]


def in_rows(message: str) -> str:
    """A frame has rows where a file has lines, and keywords where a command has flags."""
    return _FILE_TERMS.sub(_for_a_frame, message)
