"""Rows of counts that share a name, added up."""

from collections.abc import Callable

import numpy as np

from ....errors import field_error, quoted
from ....numerics.arrays import Array
from ...groups import summaries
from ..roles.assignment import Assignment
from ..sources.batch import Coded
from .body import Body
from .names import labels_in


def summed(assignment: Assignment, labelled: list[int], body: Body) -> Body:
    """Each row must be sound by itself. One that has no data adds nothing."""
    assert assignment.form is not None
    if not labelled:
        raise field_error("columns", "repeats=sum needs a column of names (group)")
    summaries(assignment.form, body.values, place=body.place)
    names = [name or body.place(row) for row, name in enumerate(labels_in(assignment, body, labelled[0]))]
    arms = body.cells[assignment.roles["arm"]] if "arm" in assignment.roles else names
    member = Coded.of(zip(names, arms, strict=True)).codes
    firsts = np.unique(member, return_index=True)[1]
    for column in assignment.covariates:
        refuse_varying(
            assignment.table.name(column), Coded.of(body.cells[column]).codes, firsts[member], body.place
        )
    totals = {
        role: np.where(np.bincount(member, values >= 0), np.bincount(member, np.nan_to_num(values)), np.nan)
        for role, values in body.values.items()
    }
    return body.take(firsts).with_values(totals)


def refuse_varying(name: str, values: Array, first: Array, place: Callable[[int], str]) -> None:
    if (varies := values != values[first]).any():
        row = int(varies.argmax())
        cause = f"{quoted(name)} must be the same throughout a group, and {place(row)} differs"
        raise field_error("covariates", f"{cause} from {place(first[row])}")
