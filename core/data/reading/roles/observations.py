"""Which columns of a table of observations are the group and the value."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from ..asking import Choice, Doubt, Unplaced
from ..spellings import is_sign_of, role_of, word
from .assignment import Assignment
from .candidate import Candidate, Evidence
from .estimates import could_be_an_estimate
from .profile import Profile

# A measurement takes at least this many values, where there are the rows for it.
_MANY_VALUES = 10


def measured(assignment: Assignment) -> list[Profile]:
    """The free columns that could be a mean or a value: no header of theirs says otherwise."""
    return [
        profile
        for profile in assignment.free
        if profile.could_be_measured
        and role_of(profile.header) in (None, "mean", "value", "weight", "level", "k")
        and not any(is_sign_of(profile.header, sign) for sign in ("uncertainty", "arm"))
    ]


def match_raw(assignment: Assignment, values: list[Profile], names: list[Profile]) -> None:
    """`values` and `names` are the columns whose headers say that they are those."""
    roles, assignment.raw = assignment.roles, True
    if "value" not in roles and not values and not measured(assignment):
        values = [profile for profile in assignment.free if profile.is_yes_no]
    if "group" not in roles:
        roles["group"] = _grouping(assignment, values, names).column
    if "value" not in roles:
        candidates = values or measured(assignment)
        if len({tuple(profile.cells) for profile in candidates}) != 1:
            raise Unplaced(
                f"{'more than one column could be' if candidates else 'no column gives'} the value"
            )
        roles["value"] = candidates[0].column
    lone_rows = assignment.table.complete and not assignment.profile("group").recurs
    if lone_rows and measured(assignment) and "value" not in assignment.said.roles:
        raise Unplaced("no group has two rows, and no column is known to give a standard error or size")


def _grouping(assignment: Assignment, values: list[Profile], names: list[Profile]) -> Profile:
    """A column groups the rows if its header says so, or if the table has nothing else but the values."""
    recurring = [p for p in names if p.recurs or word(p.header) == "group"]
    if not recurring and not assignment.table.complete:
        recurring = [profile for profile in names if not profile.is_index]
    has_value = "value" in assignment.roles or bool(values)
    if len({tuple(profile.cells) for profile in recurring}) > 1:
        choices = _nested_choices(assignment, recurring) | assignment.each_as("group", recurring)
        raise Doubt("more than one column could be the group", choices)
    if recurring:
        return recurring[0]
    # A column that names each row afresh is no grouping, whatever it is called.
    others = [p for p in assignment.free if p not in values and not (p.is_empty or p.is_index)]
    numbers = values or measured(assignment)
    if not has_value and len(numbers) > 1:
        numbers = [profile for profile in numbers if not profile.is_codes]
    labels = others if has_value else [profile for profile in others if profile not in numbers]
    if len(labels) == 1 and (has_value or len(numbers) == 1):
        whole = all(p.is_whole for p in numbers) and "value" not in assignment.roles
        if labels[0].is_text or labels[0] in names or (labels[0].is_codes and not whole):
            return labels[0]
    if not has_value:
        raise Unplaced("the columns' names do not say what they hold")
    if names and not groupings(others):
        return names[0]
    raise Unplaced("no column is known to group the rows")


def _nested_choices(assignment: Assignment, columns: list[Profile]) -> dict[str, Choice]:
    """Each pair of these columns in which one lies within the other."""
    return {
        f"{inner.label} is the group, within {outer.label}": {"parent": outer.handle, "group": inner.handle}
        for outer, inner in permutations(columns, 2)
        if assignment.parent is None
        and 1 < outer.distinct < inner.distinct
        and outer.is_constant_within(inner)
    }


def groupings(profiles: Sequence[Profile]) -> list[Profile]:
    """Those that could group raw rows. Numbers that merely recur count only where there is nothing better."""
    possible = [
        p for p in profiles if p.could_group and not p.is_time and role_of(p.header) in (None, "group")
    ]
    return [
        p for p in possible if p.is_text or p.is_codes or p.is_identifier or p.suggests("group")
    ] or possible


def of_raw_rows(
    values: Sequence[Profile], groups: Sequence[Profile], names: Sequence[Profile]
) -> Iterator[Candidate]:
    """`names` are the columns that name each row afresh, which suggests that the rows are groups."""
    of_groups = any(p.suggests("group") and word(p.header) not in ("name", "id", "label") for p in names)
    for group in groups:
        for value in values:
            measurement = could_be_an_estimate(value) or word(value.header) == "count"
            if value is group or not measurement or value.is_constant_within(group):
                continue
            evidence = Evidence.USUAL + _as_group(group) + _as_value(value)
            if of_groups or (names and not group.suggests("group")):
                evidence -= Evidence.USUAL - Evidence.FAINT
            meaning = f"raw rows of {value.label}, grouped by {group.label}"
            yield Candidate(evidence, meaning, {"group": group, "value": value})


def _as_group(group: Profile) -> float:
    """Two sets are more often sexes or arms, and more sets are likelier until they are mostly single rows."""
    return (
        4 * (group.suggests("group") or group.is_identifier)
        + group.is_text
        + 2 * min(group.distinct / _MANY_VALUES, 1)
        - 1 / group.distinct
        - 6 * (group.distinct == 2 or group.suggests("background") or group.mostly_counts_up)
        - 15 * (2 * group.distinct > len(group.cells))
    )


def _as_value(value: Profile) -> float:
    """A measurement takes many values. An age, a dose or a pupil's number only describes it."""
    return (
        5 * value.suggests("value")
        + 2 * (role_of(value.header) == "value")
        + (not value.is_whole)
        + 4 * min(value.distinct / min(_MANY_VALUES, len(value.cells)) - 1, 0)
        + value.distinct / len(value.cells)
        - 6 * (value.is_codes and not value.is_binary)
        - 8 * (value.suggests("background") or value.suggests("group") or value.mostly_counts_up)
    )
