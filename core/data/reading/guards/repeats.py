"""What it could mean that a name repeats, in a table that should have one row for each group."""

from collections import Counter
from itertools import compress

import numpy as np

from ...forms import PROPORTIONS, RATES
from ...measures import MEASURES
from ..asking import Choice
from ..roles.assignment import Assignment
from ..roles.layouts import SPREAD_ROLES
from ..roles.profile import Profile
from ..spellings import is_effect_size, is_sign_of, role_of

# With at least this share of its names distinct, a column is one of names that a year would complete.
_MOSTLY_DISTINCT = 0.6
_OWN_ROWS = "each row is a group of its own", {"group": ""}


def could_mean_sets(assignment: Assignment, names: Profile) -> bool:
    """If not, the column only describes the groups, and they are numbered."""
    if "group" in assignment.roles or role_of(names.header) or names.suggests("group"):
        return True
    if assignment.form:
        return assignment.form in (PROPORTIONS, RATES)
    return role_of(assignment.header("mean")) == "value" or bool(_arm_columns(assignment, names))


def readings_of_repeats(assignment: Assignment, names: Profile) -> dict[str, Choice]:
    """The likeliest first."""
    form, group = assignment.form, {"group": names.handle}
    counted = form is not None and bool(MEASURES[form.measures[0]].likelihood)
    effects = bool(form and not counted) or (not form and is_effect_size(assignment.header("mean")))
    keys = _with_data(assignment, names)
    own = dict([_OWN_ROWS])
    if len(set(keys)) == len(keys):
        return dict(own)
    completing = [
        p
        for p in assignment.free
        if (p.is_text or p.is_time or p.is_codes) and _completes(assignment, names, p)
    ]
    joins = {
        p: (f"{names.label} and {p.label} together name each group", {"group": f"{names.handle}+{p.handle}"})
        for p in sorted(completing, key=lambda profile: not profile.is_time)
    }
    choices: dict[str, Choice] = {}
    for arm in _arm_columns(assignment, names):
        choices[f"each {names.label} has two arms, told apart by {arm.label}"] = group | {"arm": arm.handle}
    for treatment in treatments(assignment, names):
        meaning, choice = joins.get(treatment, _OWN_ROWS)
        choices[f"{meaning}, adjusted for {treatment.label}"] = choice | {"factor": treatment.handle}
    if len(set(keys)) >= _MOSTLY_DISTINCT * len(keys):
        choices |= dict(join for profile, join in joins.items() if profile.is_time)
    if form in (PROPORTIONS, RATES):
        choices["add up the rows that share a name"] = group | {"repeats": "sum"}
    nested = {"rows that share a name are groups within one parent": {"parent": names.handle, "group": ""}}
    if counted or assignment.parent is not None:
        nested = {}
    choices |= nested | own if effects else own | nested
    if counted and form not in (PROPORTIONS, RATES):
        choices["add up the rows that share a name"] = group | {"repeats": "sum"}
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
    return [cell.strip() for cell in compress(profile.rows, ~np.isnan(numbers).all(axis=0))]


def _arm_columns(assignment: Assignment, names: Profile) -> list[Profile]:
    """Those that tell apart each name's two rows."""
    roles, keys = assignment.roles.keys(), _with_data(assignment, names)
    summarised = not assignment.form and "n" in roles and roles & {"sd", "se", "sample_variance"}
    rows = Counter(Counter(keys).values())
    if (
        not (summarised or assignment.form in (PROPORTIONS, RATES))
        or max(rows, default=0) != 2
        or rows[1] > rows[2]
    ):
        return []
    codes = [p for p in assignment.free if p.is_text or p.distinct == 2 or is_sign_of(p.header, "arm")]
    found = [p for p in codes if p.recurs and not p.is_time and _completes(assignment, names, p)]
    return sorted(found, key=lambda profile: profile.distinct)
