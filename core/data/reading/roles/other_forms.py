"""Tables of counts, ratios, correlations and arms. A spelling counts only where the whole form is there."""

from collections.abc import Mapping

import numpy as np

from ....errors import field_error
from ...forms import ARM_COUNTS, OF_MEANS, OF_MEASURES, PROPORTIONS, RATES, Column, Form
from ..asking import Doubt, Unplaced
from ..spellings import ROLES, TRIALS, is_sign_of, quantile_bounds, role_of, word
from .arms import side_by_side
from .assignment import Assignment
from .candidate import Evidence
from .candidates import numbers_of
from .layouts import SPREAD_ROLES
from .levels import holds_levels
from .profile import Profile

type Found = dict[str, list[Profile]]

# Roles that stand in for one of a form's own, as non-events do for a size in metafor's ai, bi, ci, di.
STAND_INS = {
    **{f"others{arm}": f"n{arm}" for arm in ("", "1", "2")},
    **{f"{role}{arm}": f"sd{arm}" for role in ("sample_variance", "se") for arm in "12"},
}
_SPELLINGS = {"others": "failures nonevents misses survivors", "others1": "bi tneg", "others2": "di cneg"}
_OF_MEANS = {column.name for form in OF_MEANS for column in form.columns} | {"lower", "upper", "level"}
_OWN_ROLES = {c.name for form in OF_MEASURES for c in form.columns} - _OF_MEANS | set(STAND_INS)
# An estimate is its arms' ratio if most rows are this close to that, on the log scale.
_SAME_RATIO = 0.1


def roles_of(form: Form) -> set[str]:
    own = {"group", *form.column_names}
    if form in (PROPORTIONS, RATES):
        own.add("arm")
    counted = form in (PROPORTIONS, ARM_COUNTS)
    return own | {role for role, name in STAND_INS.items() if name in own and counted == name.startswith("n")}


def ruled_out(role: str, profile: Profile) -> bool:
    """Whether most of its numbers could not be what its header says. A few that cannot are faults to name."""
    numbers = profile.numbers
    if role == "r":
        return bool(2 * np.count_nonzero(np.abs(numbers) > 1) > numbers.size)
    fractions = bool(2 * np.count_nonzero(numbers % 1) > numbers.size)
    return role.startswith("events") and fractions and not profile.is_whole


def match_other_form(assignment: Assignment) -> bool:
    """Whether the table is of one of these forms; if so, the assignment is filled in."""
    named = set(assignment.roles)
    forms = [form for form in OF_MEASURES if named <= roles_of(form)]
    asked_for = sorted(named & _OWN_ROLES)
    if asked_for and not forms:
        raise field_error("columns", f"no form of data has all of {', '.join(sorted(named - {'group'}))}")
    found = {form: _columns(assignment, form) for form in forms}
    whole = [form for form in forms if all(found[form].values())]
    if not (named - {"group"} or any(form.two_arms for form in whole)) and _match_arms(assignment):
        return True
    if asked_for and not whole:
        raise _incomplete(assignment, found)
    taken = [profile for form in whole for profiles in found[form].values() for profile in profiles]
    arms = {role: each[0] for form in whole if form.two_arms for role, each in found[form].items()}
    if not whole or (not asked_for and _has_own_estimate(assignment, taken, arms)):
        return False
    if len(whole) > 1:
        handle = assignment.table.handle
        choices = {
            form.title: {role: handle(p[0].column) for role, p in found[form].items()} for form in whole
        }
        raise Doubt("the table could be pooled in more than one way", choices)
    assignment.form = whole[0]
    for role, profiles in found[whole[0]].items():
        if len(profiles) > 1:
            raise Doubt(f"more than one column could be {ROLES[role][0]}", assignment.each_as(role, profiles))
        assignment.roles[role] = profiles[0].column
    if "lower" in assignment.roles and "level" not in assignment.said.roles:
        levels = [p for p in _spelled(assignment, "level", ROLES["level"][1]) if holds_levels(p)]
        if levels:
            assignment.roles["level"] = levels[0].column
    return True


def _match_arms(assignment: Assignment) -> bool:
    """By their structure. They are read without asking only if the headers leave no doubt."""
    found = [] if assignment.said.rest_unused else side_by_side(numbers_of(assignment))
    if not found or found[0].evidence < Evidence.HEADERS:
        return False
    roles = found[0].roles
    ratios = [p for p in assignment.free if is_sign_of(p.header, "ratio") and p.is_numeric]
    bounded = any(role_of(profile.header) == "lower" for profile in assignment.free)
    if (ratios and bounded) or _has_own_estimate(assignment, list(roles.values()), roles):
        return False
    background = any(profile.suggests("background") for profile in roles.values() if "mean1" in roles)
    if (
        background
        or found[0].evidence <= Evidence.ARMS
        or any(other.evidence >= Evidence.HEADERS for other in found[1:])
    ):
        raise Unplaced(
            f"columns {assignment.table.labels(sorted(p.column for p in roles.values()))} may be two arms"
        )
    assignment.roles |= {role: profile.column for role, profile in roles.items()}
    assignment.form = next(form for form in OF_MEASURES if roles.keys() <= roles_of(form))
    return True


def _is_their_ratio(estimate: Profile, arms: Mapping[str, Profile]) -> bool:
    """A ratio's standard error is that of its log, so the two must not be pooled as a mean and its own."""
    if "events1" not in arms:
        return False
    events, sizes = [], []
    for arm in "12":
        size = next(role for role in ("n", "others", "exposure") if role + arm in arms)
        events.append(arms[f"events{arm}"].values)
        sizes.append(arms[size + arm].values + (events[-1] if size == "others" else 0))
    with np.errstate(all="ignore"):
        risks = np.divide(events, sizes)
        for each in (risks, risks / (1 - risks)):
            gaps = np.abs(np.abs(np.log(estimate.values)) - np.abs(np.log(each[0] / each[1])))
            if 2 * np.count_nonzero(gaps < _SAME_RATIO) > estimate.numbers.size:
                return True
    return False


def _spelled(assignment: Assignment, role: str, spellings: str) -> list[Profile]:
    if role in assignment.said.roles or assignment.said.rest_unused:
        return []
    words = spellings.split()
    found = [p for p in assignment.free if word(p.header) in words]
    return [p for p in found if not (p.is_text or p.is_index or p.is_empty or ruled_out(role, p))]


def _candidates(assignment: Assignment, form: Form, column: Column) -> list[Profile]:
    role = column.name
    extra = TRIALS if role == "n" and form is PROPORTIONS else ""
    found = _spelled(assignment, role, f"{column.spellings} {ROLES[role][1]} {extra}")
    if not found and role in ("lower", "upper") and (bounds := quantile_bounds(assignment.table.header)):
        return [assignment.profiles[bounds[1] if role == "upper" else bounds[0]]]
    return [profile for profile in found if word(profile.header) == role] or found


def _columns(assignment: Assignment, form: Form) -> Found:
    """The candidates for each role that the form needs and the user has not named."""
    found: Found = {}
    for column in form.columns:
        role, others = column.name, "others" + column.name[1:] if column.name[0] == "n" else ""
        if column.rare or role in {STAND_INS.get(named, named) for named in assignment.roles}:
            continue
        found[role] = _candidates(assignment, form, column)
        if not found[role] and others in roles_of(form):
            rest = _spelled(assignment, others, _SPELLINGS[others])
            events = [profile for profile in found.get("events", ()) if profile not in rest]
            if rest and (events or "events" not in found):
                del found[role]
                found |= {others: rest} | ({"events": events} if events else {})
    if form is PROPORTIONS and len(found.get("events", ())) == len(found.get("n", ())) == 1:
        spare = found["n"][0].values - found["events"][0].values
        if np.count_nonzero(spare < 0) > np.count_nonzero(spare >= 0):
            found["events"] = []
    if form is RATES and "events" not in assignment.roles and "exposure" not in assignment.roles:
        # Observed and expected, or an event and a time, are as often measurements or single subjects.
        found["events"] = [p for p in found["events"] if p.is_whole and word(p.header) != "event"]
    return found


def _has_own_estimate(assignment: Assignment, taken: list[Profile], arms: Mapping[str, Profile]) -> bool:
    """It comes before whatever it was worked out from; but before arms, only with its spread."""
    rest = [p for p in assignment.free if p not in taken and p.is_numeric]
    if arms and not any(role_of(profile.header) in SPREAD_ROLES for profile in rest):
        return False
    return any(
        role_of(p.header) in ("mean", "value")
        and not (is_sign_of(p.header, "two arms") or _is_their_ratio(p, arms))
        for p in rest
    )


def _incomplete(assignment: Assignment, found: dict[Form, Found]) -> Doubt:
    missing = [[role for role, profiles in each.items() if not profiles] for each in found.values()]
    fewest = [roles[0] for roles in missing if len(roles) == min(map(len, missing))]
    numbers = [profile for profile in assignment.free if profile.could_be_measured]
    choices = {
        meaning: choice for role in fewest for meaning, choice in assignment.each_as(role, numbers).items()
    }
    return Unplaced(
        f"no column gives {' or '.join(f'{ROLES[role][0]} ({role})' for role in dict.fromkeys(fewest))}",
        choices,
    )
