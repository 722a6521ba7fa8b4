"""From a table to its groups: the roles, then the guards, then the build."""

from ...errors import InputError, field_error, quoted
from ..groups import Groups
from ..segments import Segment
from .build.summaries import read_summary
from .guards.parents import ask_about_parents
from .guards.totals import refuse_rows_of_statistics
from .guards.unused import ask_about_unused
from .roles.assignment import Assignment
from .roles.matching import match
from .roles.named import take_instructions
lazy from .build.observations import read_raw
lazy from .build.wide import read_wide


def read_table(assignment: Assignment) -> list[Segment]:
    take_instructions(assignment)
    refuse_rows_of_statistics(assignment.table)
    said = assignment.said
    if "wide" not in said.settings:
        ask_about_unused(assignment, match(assignment))
    if assignment.sums and not (assignment.form and "events" in assignment.form.column_names[0]):
        raise field_error("columns", "repeats=sum adds up rows of counts, and these are not")
    if "wide" in said.settings:
        if assignment.by:
            raise field_error("by", "cannot be used with a wide table")
        if assignment.parent is not None:
            raise field_error("columns", "parent needs a row for each group or observation, not a wide table")
        segments = [Segment({}, read_wide(assignment))]
    elif assignment.raw:
        segments = read_raw(assignment)
    elif assignment.outcomes:
        raise field_error(
            "columns", "several values go with raw rows, and this table has a row for each group"
        )
    else:
        segments = read_summary(assignment)
    if not assignment.roles.keys() & {"lower", "margin"}:
        for name, given in (("bounds_level", said.bounds_level), ("bounds", said.settings.get("bounds"))):
            if given is not None:
                raise field_error(name, "cannot be used, since no column of bounds or margins is read")
    of_rows = assignment.raw or "wide" in said.settings
    if "binary" in said.settings and not of_rows:
        segments = [
            each._replace(groups=each.groups.as_normal()) if isinstance(each.groups, Groups) else each
            for each in segments
        ]
    if "first" in said.settings and "arm" not in assignment.roles:
        raise field_error("columns", "first goes with a column of arms")
    if "units" in said.settings and (of_rows or assignment.form):
        raise field_error("columns", "units goes with a table of means and their spreads")
    if "wide" not in said.settings and isinstance(first := segments[0].groups, Groups):
        ask_about_parents(assignment, first)
    return segments


def first_read(segments: list[Segment]) -> Groups:
    """Where none could be read, the fault is the table's."""
    for segment in segments:
        if isinstance(segment.groups, Groups):
            return segment.groups
    raise InputError(f"no segment could be read; in {quoted(segments[0].name)}, {segments[0].groups}")
