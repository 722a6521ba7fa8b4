"""The columns in use of a table with one row a group, whole."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...errors import InputError
from ...numerics.arrays import Array
from ...vocabulary import Kind
from ..forms import Values
from ..groups import MAX_GROUPS
from .assignment import Assignment
from .cells import NumberReader
from .layouts import SPREAD_ROLES
from .segmenting import Segmenter, members
from .totals import without_totals


@dataclass(frozen=True)
class Body:
    lines: Array
    values: Values  # by role
    cells: Mapping[
        int, list[str]
    ]  # by column: of names and covariates, and of numbers whose rounding matters
    typed_nan: Array  # whether the mean is the word NaN, which is the trace of a failed sum and no blank

    def take(self, rows: Array) -> Body:
        places = rows.tolist()
        return Body(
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
        return f"line {self.lines[row]}"


def bodies(
    assignment: Assignment, labelled: list[int], kinds: Mapping[str, Kind], reader: NumberReader
) -> Iterator[tuple[dict[str, str], Body]]:
    """For each segment. `kinds` says, by role, what each column of numbers holds."""
    table, roles, segmenter = assignment.table, assignment.roles, Segmenter(assignment)
    # Measures of spread are held to agree as closely as their digits allow.
    compared = kinds if len(kinds.keys() & set(SPREAD_ROLES)) > 1 else {}
    cells: dict[int, list[str]] = {
        c: []
        for c in (*labelled, assignment.parent, *assignment.covariates, *map(roles.__getitem__, compared))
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
        typed_nan = np.zeros(len(batch), bool)
        if "mean" in values and roles["mean"] not in batch.numbers and np.isnan(values["mean"]).any():
            typed_nan = np.array([cell.strip().lower() == "nan" for cell in batch.column(roles["mean"])])
        pieces.append((segmenter.of(batch), batch.lines, typed_nan, *values.values()))
        for column, so_far in cells.items():
            so_far += batch.column(column)
    if not count:
        raise InputError("the table has a total but no groups")
    segments, lines, typed_nan, *numbers = map(np.concatenate, zip(*pieces, strict=True))
    whole, keys = Body(lines, dict(zip(kinds, numbers, strict=True)), cells, typed_nan), segmenter.keys()
    if not assignment.by:
        return iter([({}, whole)])
    return ((keys[segment], whole.take(rows)) for segment, rows in members(segments))
