"""What it could mean that a name repeats, in a table that should have one row for each group."""

from collections import Counter
from itertools import compress, product

import numpy as np

from ..asking import Choice
from ..roles.assignment import Assignment
from ..roles.layouts import SPREAD_ROLES
from ..roles.profile import Profile
from ..spellings import comes_before, is_effect_size, is_sign_of, role_of

# With at least this share of its names distinct, a column is one of names that a year would complete.
_MOSTLY_DISTINCT = 0.6
_FEWEST_SETS = 4


def could_mean_sets(assignment: Assignment, names: Profile) -> bool:
    """If not, the column only describes the groups, and they are numbered."""
    if "group" in assignment.roles or role_of(names.header) or _as_arms(assignment, names):
        return True
    if "events" in assignment.roles:
        return not _is_kind(names)
    of_values = not assignment.form and role_of(assignment.header("mean")) == "value"
    return of_values or (names.suggests("group") and not is_sign_of(names.header, "arm"))


def _is_kind(names: Profile) -> bool:
    """As a sex or a design is."""
    return names.is_yes_no or (names.distinct < _FEWEST_SETS and not names.names_groups)


def readings_of_repeats(assignment: Assignment, names: Profile) -> dict[str, Choice]:
    """The likeliest first."""
    form, group, keys = assignment.form, {"group": names.handle}, _with_data(assignment, names)
    own: dict[str, Choice] = {"each row is a group of its own": {"group": ""}}
    if len(set(keys)) == len(keys):
        return own
    completing = [
        p
        for p in assignment.free
        if (p.is_text or p.is_time or p.is_codes) and _completes(assignment, names, p)
    ]
    joins = {
        p: (f"{names.label} and {p.label} together name each group", {"group": f"{names.handle}+{p.handle}"})
        for p in sorted(completing, key=lambda profile: not profile.is_time)
    }
    choices = _as_arms(assignment, names)
    for treatment in treatments(assignment, names):
        meaning, choice = joins.get(treatment, *own.items())
        choices[f"{meaning}, adjusted for {treatment.label}"] = {**choice, "factor": treatment.handle}
    # Players with names of their own are the groups, and not their teams.
    named = [p for p in assignment.free if p.names_rows and not (p.is_time or p.is_identifier)]
    if names.distinct > 2 and "events" not in assignment.roles:
        named = [p for p in named if p.suggests("group")]
    choices |= assignment.each_as("group", named[:1])
    if len(set(keys)) >= _MOSTLY_DISTINCT * len(keys):
        choices |= dict(join for profile, join in joins.items() if profile.is_time)
    summed = {"add up the rows that share a name": group | {"repeats": "sum"}}
    nested = {"rows that share a name are groups within one parent": {"parent": names.handle, "group": ""}}
    together = summed if "events" in assignment.roles or "events1" in assignment.roles else nested
    if assignment.parent is not None and together is nested:
        together = {}
    # Effects and counts that share a name are seldom independent, unless the name is only a kind.
    effects = is_effect_size(assignment.header("mean")) if not form else "events1" not in assignment.roles
    choices |= together | own if effects and not _is_kind(names) else own | together
    if not (form or effects or assignment.said.roles.keys() & {"n", "mean", *SPREAD_ROLES}):
        choices["these are raw rows"] = group | {"value": assignment.handle("mean")}
    return choices | dict(list(joins.values())[:1])


def treatments(assignment: Assignment, names: Profile) -> list[Profile]:
    """The columns that say which of a study's several treatments a row is."""
    if assignment.form and assignment.form.two_arms:
        return []
    return [p for p in assignment.free if is_sign_of(p.header, "arm") and not p.is_constant_within(names)]


def _completes(assignment: Assignment, names: Profile, other: Profile) -> bool:
    """Whether the two together tell all the rows apart."""
    pairs = list(zip(_with_data(assignment, names), _with_data(assignment, other), strict=True))
    return len(set(pairs)) == len(pairs)


def _with_data(assignment: Assignment, profile: Profile) -> list[str]:
    """Its cells in the rows that have numbers."""
    numbers = [assignment.profile(role).values for role in assignment.roles if role != "group"]
    return [cell.strip() for cell in compress(profile.rows, ~np.isnan(np.array(numbers)).all(axis=0))]


def _as_arms(assignment: Assignment, names: Profile) -> dict[str, Choice]:
    """Two rows for each study. The names may be the studies', or the arms'."""
    roles = assignment.roles.keys()
    if not ("events" in roles or ({"mean", "n"} <= roles and roles & {"sd", "se", "sample_variance"})):
        return {}
    others = sorted((p for p in assignment.free if p is not names and p.recurs), key=lambda p: p.distinct)
    studies = [
        p
        for p in others
        if (p.names_groups or (names.distinct == 2 and 2 * p.distinct == len(p.cells)))
        and not is_sign_of(p.header, "arm")
    ]
    arms = [
        p
        for p in (*others, names)
        if not p.is_time and (p.is_text or p.distinct == 2 or is_sign_of(p.header, "arm"))
    ]
    pairs = product([names] if "group" in roles else [names, *studies], arms)
    return {
        f"each {study.label} has two arms, told apart by {arm.label}": {
            "group": study.handle,
            "arm": arm.handle,
        }
        for study, arm in sorted(pairs, key=lambda pair: not _names_a_control(pair[1]))
        if _mostly_twice(_with_data(assignment, study)) and _completes(assignment, study, arm)
    }


def _names_a_control(arms: Profile) -> bool:
    return any(comes_before("", cell) for cell in set(arms.cells))


def _mostly_twice(names: list[str]) -> bool:
    rows = Counter(Counter(names).values())
    return max(rows, default=0) == 2 and rows[1] <= rows[2]
