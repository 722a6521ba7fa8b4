"""The columns in use of a table with one row a group, whole."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ....errors import InputError
from ....numerics.arrays import Array
from ....vocabulary import Kind
from ...forms import Values
from ...groups import MAX_GROUPS
from ..guards.totals import without_totals
from ..roles.assignment import Assignment
from ..roles.layouts import SPREAD_ROLES
from ..sources.cells import Typed, is_missing
from ..sources.columns import NumberReader
from .segmenting import Segmenter, members


@dataclass(frozen=True)
class Body:
    lines: Array
    values: Values  # by role
    # By column: of names and covariates, and of numbers whose rounding matters.
    cells: Mapping[int, list[str]]
    # Whether some number in the row is said to be missing, as by NA, and not merely left out.
    marked: Array
    # Whether the mean is the word NaN, which is the trace of a failed sum and no blank.
    typed_nan: Array
    line_word: str

    def take(self, rows: Array) -> Body:
        places = rows.tolist()
        return replace(
            self,
            marked=self.marked[rows],
            lines=self.lines[rows],
            values={role: values[rows] for role, values in self.values.items()},
            cells={column: list(map(cells.__getitem__, places)) for column, cells in self.cells.items()},
            typed_nan=self.typed_nan[rows],
        )

    def without(self, row: int) -> Body:
        return self.take(np.delete(np.arange(self.lines.size), row))

    def with_values(self, values: Values) -> Body:
        return replace(self, values=values)

    def place(self, row: int) -> str:
        return f"{self.line_word} {self.lines[row]}"


def bodies(
    assignment: Assignment, labelled: list[int], kinds: Mapping[str, Kind], reader: NumberReader
) -> Iterator[tuple[dict[str, str], Body]]:
    """For each segment. `kinds` says, by role, what each column of numbers holds."""
    table, roles, segmenter = assignment.table, assignment.roles, Segmenter(assignment)
    # Measures of spread are held to agree as closely as their digits allow.
    compared = kinds if len(kinds.keys() & set(SPREAD_ROLES)) > 1 else {}
    cells: dict[int, list[str]] = {
        c: []
        for c in (
            *labelled,
            assignment.parent,
            roles.get("arm"),
            *assignment.covariates,
            *map(roles.__getitem__, compared),
        )
        if c is not None
    }
    plain = {roles[role] for role, kind in kinds.items() if reader.takes_as_python_does(kind)}
    # A row called Total is one whether or not its column names the groups.
    watched = [c for c in (assignment.parent, *labelled) if c is not None] or [
        p.column for p in assignment.free if p.is_text
    ][:1]
    table.expect({*cells, *watched, *assignment.by, *(set(map(roles.__getitem__, kinds)) - plain)}, plain)
    pieces, count = [], 0
    for batch in without_totals(table, watched, assignment.said.settings.get("totals"), raw=False):
        if (count := count + len(batch)) > MAX_GROUPS:
            raise InputError(f"the table has more than the limit of {MAX_GROUPS:,} groups")
        values = {
            role: reader.numbers(batch, roles[role], assignment.label(role), kind)
            for role, kind in kinds.items()
        }
        marked, typed_nan = np.zeros((2, len(batch)), bool)
        for role in kinds:
            if roles[role] not in batch.numbers and np.isnan(values[role]).any():
                texts = batch.column(roles[role])
                marked |= [bool(cell.strip()) and is_missing(cell) for cell in texts]
                if role == "mean":
                    typed_nan[:] = [
                        cell.strip().lower() == "nan" and not isinstance(cell, Typed) for cell in texts
                    ]
        pieces.append((segmenter.of(batch), batch.lines, marked, typed_nan, *values.values()))
        for column, so_far in cells.items():
            so_far += batch.column(column)
    if not count:
        raise InputError("the table has a total but no groups")
    segments, lines, marked, typed_nan, *numbers = map(np.concatenate, zip(*pieces, strict=True))
    whole = Body(lines, dict(zip(kinds, numbers, strict=True)), cells, marked, typed_nan, table.line_word)
    keys = segmenter.keys()
    if not assignment.by:
        return iter([({}, whole)])
    return ((keys[segment], whole.take(rows)) for segment, rows in members(segments))
