"""The columns that the user named."""

from ....errors import field_error, quoted
from ....vocabulary import split_names
from ..sources.table import FileTable
from ..spellings import key
from .assignment import Assignment
from .layouts import SPREAD_ROLES


def take_instructions(assignment: Assignment) -> None:
    table, said = assignment.table, assignment.said
    names = dict(said.roles)
    # A comma parts the names of several values, unless one column is so named.
    if "," in (value := names.get("value", "")) and value not in table.header:
        assignment.outcomes = [_find(table, name, "columns") for name in split_names(value)]
        del names["value"]
    if names.get("repeats", "").lower() == "sum" and ("events" in names or not _matches(table, "sum")):
        assignment.sums = bool(names.pop("repeats"))
    named = {}
    for role, name in names.items():
        if role in ("group", "parent") and "+" in name and name not in table.header:
            parts = [_find(table, part.strip(), "columns") for part in name.split("+")]
            assignment.joined += parts
            named[role] = table.join(parts)
        elif name:
            named[role] = _find(table, name, "columns")
    covariates = [(_find(table, name, "covariates"), name) for name in said.covariates]
    assignment.by = [_find(table, name, "by") for name in said.by]
    # Two arms may have one column of sizes.
    single = [column for role, column in named.items() if not (role == "n2" and column == named.get("n1"))]
    taken = [*single, *(column for column, _ in covariates), *assignment.by, *assignment.outcomes]
    assignment.parent = named.pop("parent", None)
    assignment.roles = named | ({"value": assignment.outcomes[0]} if assignment.outcomes else {})
    assignment.covariates = dict(covariates)
    # Beside a size or an error, a value is a group's mean.
    if "value" in assignment.roles and named.keys() & {"mean", "n", *SPREAD_ROLES}:
        if "mean" in named:
            raise field_error(
                "columns", "give a mean for each group or a value for each observation, not both"
            )
        assignment.roles["mean"] = assignment.roles.pop("value")
    if len(set(taken)) < len(taken):
        raise field_error("columns", f"column {table.label(max(taken, key=taken.count))} is given two roles")


def _matches(table: FileTable, name: str) -> list[int]:
    exact = [column for column, header in enumerate(table.header) if header == name]
    return exact or [column for column, header in enumerate(table.header) if key(header) == key(name) != ""]


def _find(table: FileTable, name: str, field: str) -> int:
    if len(matches := _matches(table, name)) > 1:
        raise field_error(field, f"{len(matches)} columns are named {quoted(name)}; give a position instead")
    if matches:
        return matches[0]
    if name.isdecimal() and len(name) < 9 and 1 <= int(name) <= len(table.header):
        return int(name) - 1
    everything = table.labels(range(len(table.header)))
    raise field_error(field, f"there is no column {quoted(name)}; the table has {everything}")
