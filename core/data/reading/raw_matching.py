"""Which columns of a table of observations are the group and the value."""

from dataclasses import replace

from .asking import Doubt
from .assignment import Assignment
from .parents import nested_choices
from .profile import Profile
from .spellings import hints_at, word
from .suggestions import groupings, looks_like_counts, measured, refuse_incomplete, unplaced, wide_choices


def match_raw(assignment: Assignment, values: list[Profile], names: list[Profile]) -> None:
    """`values` and `names` are the columns whose headers say that they are those."""
    roles, assignment.raw = assignment.roles, True
    if "value" not in roles and not values and not measured(assignment):
        values = [profile for profile in assignment.free if profile.is_yes_no]
    if "value" not in roles and not values:
        refuse_incomplete(assignment, has_estimate=False)
    if "group" not in roles:
        roles["group"] = _grouping(assignment, values, names).column
    group = assignment.profiles[roles["group"]]
    if "value" not in roles:
        roles["value"] = _value(assignment, values, group).column
    unexplained = [] if group.recurs or not assignment.table.complete else measured(assignment)
    if unexplained and "value" not in assignment.said.roles:
        # One row for each group and further numbers beside it: more likely a summary.
        if errors := [p for p in assignment.free if hints_at(p.header, "uncertainty") and p.is_positive]:
            choices = assignment.each_as("se", errors) | assignment.each_as("margin", errors)
        else:
            spreads = assignment.each_as("se", [profile for profile in unexplained if profile.is_positive])
            choices = wide_choices(replace(assignment, roles={})) | spreads
        raise assignment.doubt(
            "no group has two rows, and no column is known to give a standard error or size", choices
        )


def _grouping(assignment: Assignment, values: list[Profile], names: list[Profile]) -> Profile:
    """A column groups the rows if its header says so, or if the table has nothing else but the values."""
    recurring = [p for p in names if p.recurs or word(p.header) == "group"]
    if not recurring and not assignment.table.complete:
        recurring = [profile for profile in names if not profile.is_index]
    if len({tuple(profile.cells) for profile in recurring}) > 1:
        choices = nested_choices(assignment, recurring) | assignment.each_as("group", recurring)
        raise Doubt("more than one column could be the group", choices)
    if recurring:
        return recurring[0]
    # A column that names each row afresh is no grouping, whatever it is called.
    others = [p for p in assignment.free if p not in values and not (p.is_empty or p.is_index)]
    numbers = values or measured(assignment)
    has_value = "value" in assignment.roles or values
    if not has_value and len(numbers) > 1:
        numbers = [profile for profile in numbers if not profile.is_codes]
    labels = others if has_value else [profile for profile in others if profile not in numbers]
    if len(labels) == 1 and (has_value or len(numbers) == 1):
        whole = all(p.is_whole for p in numbers) and "value" not in assignment.roles
        if labels[0].is_text or labels[0] in names or (labels[0].is_codes and not whole):
            return labels[0]
    if not has_value:
        raise unplaced(assignment, "the columns' names do not say what they hold")
    if looks_like_counts([*values, *others]):
        raise unplaced(assignment, "no column is known to name the groups")
    table, groups = assignment.table, groupings(others)
    if names and not groups:
        return names[0]
    errors = [p for p in others if p.could_be_measured and p.is_positive and not p.is_whole] if names else []
    choices = assignment.each_as("se", errors)
    choices |= {
        f"raw rows, grouped by {table.label(p.column)}": {"group": table.handle(p.column)} for p in groups
    }
    raise assignment.doubt("no column is known to group the rows", choices)


def _value(assignment: Assignment, values: list[Profile], group: Profile) -> Profile:
    candidates = values or measured(assignment)
    if len({tuple(profile.cells) for profile in candidates}) == 1:
        return candidates[0]
    if candidates and not group.recurs:
        roles = {"group": group.column} if "group" in assignment.said.roles else {}
        raise unplaced(replace(assignment, roles=roles), "the columns' names do not say what they hold")
    cause = "more than one column could be the value" if candidates else "no column gives the value"
    raise assignment.doubt(cause, assignment.each_as("value", sorted(candidates, key=lambda p: p.is_codes)))
