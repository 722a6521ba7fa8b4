"""From a table's columns to their roles: the user's word first, then known spellings, and never a guess."""

from collections.abc import Mapping
from functools import cache
from itertools import permutations

from ....errors import field_error
from ..asking import Choice, Doubt, Unplaced
from ..spellings import ROLES
from .assignment import Assignment
from .evidence import STRONG, alone
from .layouts import LAYOUTS, OUTCOMES_OF_ARMS, RAW_ROWS, SPREAD_ROLES, Layout, layout_of
from .objections import objection
from .profile import Profile
from .spelled import Found, for_layout, spelled, with_longer_headers
from .spreads import settle_spreads
lazy from .ranking import Candidate, ranked


def match(assignment: Assignment) -> Layout:
    """Fills in the assignment, or raises a doubt whose choices are the readings by structure."""
    named, found, said = dict(assignment.roles), spelled(assignment), assignment.said
    ranking = cache(lambda: ranked(assignment, named))
    try:
        layout = _by_headers(assignment, found)
        if layout.needs[0] not in named and (cause := objection(assignment, layout, ranking)):
            raise Unplaced(cause)
    except Unplaced as doubt:
        candidates = ranking()
        if named.keys() - {"group"} or said.rest_unused or not _are_surely_arms(candidates):
            doubt.choices = dict(candidate.offer for candidate in candidates) | doubt.choices
            raise
        assignment.roles = named | {role: column.column for role, column in candidates[0].roles.items()}
        layout = layout_of(assignment.roles)
    assignment.form, assignment.raw = layout.form, layout is RAW_ROWS
    if not (assignment.raw or "group" in said.roles or said.rest_unused):
        assignment.name_candidates = [profile.column for profile in found.get("group") or _labels(assignment)]
    return layout


def _labels(assignment: Assignment) -> list[Profile]:
    """The columns that may name a summary's rows, though their headers do not say so."""
    filled = [p for p in assignment.free if 2 * len(p.cells) > len(p.rows)]
    codes = [
        p for p in filled if assignment.form and (p.column == 0 or p.suggests("group")) and p.could_group
    ]
    # R numbers its rows as 1: or X11.
    return sorted((p for p in filled if p.is_text or p in codes), key=lambda p: p.is_index and p.has_digits)


def _are_surely_arms(candidates: list[Candidate]) -> bool:
    """Their headers are plain, and there is no third arm and no second outcome."""
    close = [each for each in candidates if each.evidence > candidates[0].evidence - STRONG]
    outcomes = {each.roles[role] for each in close for role in OUTCOMES_OF_ARMS if role in each.roles}
    return bool(close) and close[0].certain and outcomes <= set(close[0].roles.values())


def _by_headers(assignment: Assignment, found: Found) -> Layout:
    named = set(assignment.roles)
    if not (assignment.table.named or named):
        raise Unplaced("the table has no header row; add one, or name its columns by position")
    layouts = [layout for layout in LAYOUTS if named <= layout.roles]
    if not layouts:
        nearest = max(LAYOUTS, key=lambda each: len(found.keys() & each.needs) / len(each.needs))
        raise field_error(
            "columns", f"{min(named - nearest.roles)} cannot be used with {' and '.join(nearest.needs)}"
        )
    # A mean under a longer header comes after every other layout.
    for means in (False, True):
        known = with_longer_headers(assignment, found, means=means)
        columns = {layout: for_layout(assignment, layout, known) for layout in layouts}
        # Which summary it is, and whether an sd needs a size, is settled afterwards.
        spreads = {role for role in SPREAD_ROLES if columns[layouts[0]].get(role)}
        if columns[layouts[0]].get("mean") and spreads not in (set(), {"lower"}, {"upper"}):
            return _taken(assignment, layouts[0], columns[layouts[0]])
        if whole := [layout for layout in layouts if all(map(columns[layout].get, layout.needs))]:
            _refuse_several_forms({layout: columns[layout] for layout in whole})
            return _taken(assignment, whole[0], columns[whole[0]])
    raise _incomplete(assignment, columns)


def _refuse_several_forms(whole: Mapping[Layout, Found]) -> None:
    choices: dict[str, Choice] = {}
    for layout, columns in whole.items():
        if layout.form:
            choices.setdefault(layout.form.title, {role: columns[role][0].handle for role in layout.needs})
    if next(iter(whole)).form and len(choices) > 1:
        raise Doubt("the table could be pooled in more than one way", choices)


def _taken(assignment: Assignment, layout: Layout, found: Found) -> Layout:
    """Gives the layout's roles their columns. A summary's spreads may then make it another layout."""
    for role, columns in found.items():
        if len({tuple(column.cells) for column in columns}) > 1:
            raise _rivals(assignment, layout, role, columns)
        if columns:
            assignment.roles[role] = columns[0].column
    if "mean" in assignment.roles:
        settle_spreads(assignment)
        layout = layout_of(assignment.roles)
        for role in assignment.roles.keys() - layout.roles - assignment.said.roles.keys():
            del assignment.roles[role]
    return layout


def _rivals(assignment: Assignment, layout: Layout, role: str, columns: list[Profile]) -> Doubt:
    if role == "group":
        columns = sorted(columns, key=lambda column: -alone(role, column))
    choices = assignment.each_as(role, columns)
    if role != "group":
        doubt = Unplaced if role in layout.needs else Doubt
        return doubt(f"more than one column could be {ROLES[role][0]}", choices)
    nested: dict[str, Choice] = {
        f"{inner.label} is the group, within {outer.label}": {"parent": outer.handle, "group": inner.handle}
        for outer, inner in permutations(columns, 2)
        if assignment.parent is None
        and 1 < outer.distinct < inner.distinct
        and outer.is_constant_within(inner)
    }
    return Doubt("more than one column could be the group", nested | choices)


def _incomplete(assignment: Assignment, columns: Mapping[Layout, Found]) -> Unplaced:
    """Names what the nearest layouts lack."""
    begun = [
        [role for role in layout.needs if not found[role]]
        for layout, found in columns.items()
        if any(found[role] for role in layout.needs if role != "group")
    ]
    lacking = list(dict.fromkeys(roles[0] for roles in begun if len(roles) == min(map(len, begun))))
    if not lacking:
        return Unplaced("the columns' names do not say what they hold")
    if "group" in lacking:
        return Unplaced("no column is known to group the rows")
    # Where the user has begun on two arms, the headers' structure may have nothing to add.
    choices: dict[str, Choice] = {}
    if assignment.roles.keys() & OUTCOMES_OF_ARMS:
        choices = assignment.each_as(lacking[0], (p for p in assignment.free if p.could_be_measured))
    return Unplaced(f"no column gives {' or '.join(ROLES[role][0] for role in lacking[:4])}", choices)
