"""Which segment each row belongs to."""

from collections.abc import Callable, Iterator

import numpy as np

from ....errors import InputError
from ....numerics.arrays import Array
from ...groups import Groups
from ...segments import MAX_SEGMENTS, Segment
from ..asking import Doubt
from ..roles.assignment import Assignment
from ..sources.batch import Batch, Coded, numbering
from ..sources.labels import Labels


class Segmenter:
    """Numbers the segments in order of appearance. With no columns to part them by, there is one."""

    def __init__(self, assignment: Assignment) -> None:
        table, spelling = assignment.table, assignment.said.settings.get("spelling")
        self._table, self._columns = table, assignment.by
        self._labels = [Labels(table.label(column), spelling) for column in self._columns]
        self._numbers: dict[tuple[str, ...], int] = numbering() if self._columns else {(): 0}

    def of(self, batch: Batch) -> Array:
        if not self._columns:
            return np.zeros(len(batch), np.intp)
        keys, codes = Coded.of(zip(*map(batch.column, self._columns), strict=True))
        numbers = np.array(
            [self._numbers[tuple(map(Labels.__call__, self._labels, key, strict=True))] for key in keys]
        )
        if len(self._numbers) > MAX_SEGMENTS:
            raise InputError(
                f"{self._table.place(batch.lines[-1])}: past the limit of {MAX_SEGMENTS:,} segments"
            )
        return np.asarray(numbers[codes])

    def keys(self) -> list[dict[str, str]]:
        return [dict(zip(map(self._table.name, self._columns), key, strict=True)) for key in self._numbers]


def members(numbers: Array) -> Iterator[tuple[int, Array]]:
    """Each segment that is present, with its rows."""
    order = numbers.argsort(kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1):
        yield int(numbers[rows[0]]), rows


def attempted(by: dict[str, str], read: Callable[[], Groups]) -> Segment:
    """One segment's fault does not stop the others. A question is for the whole table."""
    try:
        return Segment(by, read())
    except InputError as error:
        if isinstance(error, Doubt) or not by:
            raise
        return Segment(by, error)
