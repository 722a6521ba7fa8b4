"""The names of the groups in a table with one row for each."""

from ....errors import quoted
from ...groups import first_repeat
from ...nesting import joined_name
from ..asking import Doubt
from ..guards.repeats import could_mean_sets, readings_of_repeats, treatments
from ..roles.assignment import Assignment
from ..sources.cells import is_number
from ..sources.labels import Labels, tidy_name
from .body import Body


def labels_in(assignment: Assignment, body: Body, column: int) -> list[str]:
    """Of a column whose names recur."""
    labels = Labels(assignment.table.label(column), assignment.said.settings.get("spelling"))
    tidy = {cell: labels.group_name(cell) for cell in dict.fromkeys(body.cells[column])}
    return list(map(tidy.__getitem__, body.cells[column]))


def parents_of(assignment: Assignment, body: Body) -> list[str] | None:
    return None if assignment.parent is None else labels_in(assignment, body, assignment.parent)


def group_names(assignment: Assignment, candidates: list[int], body: Body) -> list[str] | None:
    """From the first candidate whose names are all different, with words preferred to numbers."""
    repeated, parents = None, parents_of(assignment, body)
    for column in sorted(candidates, key=lambda column: all(map(is_number, body.cells[column][:20]))):
        cells = body.cells[column]
        names = list(map(str.strip if all(map(str.isascii, cells)) else tidy_name, cells))
        if not all(names):
            names = [name or body.place(row) for row, name in enumerate(names)]
        keys = list(map(joined_name, parents, names, strict=True)) if parents else names
        if len(set(keys)) == len(keys) or "arm" in assignment.roles:
            # A column that only numbers the rows does not make a study's treatments independent.
            if repeated and assignment.form and treatments(assignment, assignment.profiles[repeated[0]]):
                break
            assignment.roles["group"] = column
            return names
        repeated = repeated or (column, keys)
    if repeated is None or not could_mean_sets(assignment, profile := assignment.profiles[repeated[0]]):
        return None
    first, again = first_repeat(keys := repeated[1])
    cause = f"the name {quoted(keys[again])} repeats {body.place(first)}"
    raise Doubt(
        f"{body.place(again)}, column {profile.label}: {cause}", readings_of_repeats(assignment, profile)
    )
