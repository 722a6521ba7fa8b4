"""Tables of counts, ratios, correlations and arms. A spelling counts only where the whole form is there."""

from ...errors import field_error
from ..forms import ARM_COUNTS, OF_MEANS, OF_MEASURES, PROPORTIONS, RATES, Column, Form
from .asking import Doubt
from .assignment import Assignment
from .levels import holds_levels
from .profile import Profile
from .spellings import ROLES, is_sign_of, quantile_bounds, role_of, word

type Found = dict[str, list[Profile]]

_TRIALS = (
    "trials attempts visitors visits operations patients total atbats ab tested population admissions views"
)
# Non-events stand in for a size, as in metafor's ai, bi, ci, di.
NON_EVENTS = {"n": "others", "n1": "others1", "n2": "others2"}
_SPELLINGS = {"others": "failures nonevents misses survivors", "others1": "bi tneg", "others2": "di cneg"}
_OF_MEANS = {column.name for form in OF_MEANS for column in form.columns} | {"lower", "upper", "level"}
_OWN_ROLES = {c.name for form in OF_MEASURES for c in form.columns} - _OF_MEANS | set(NON_EVENTS.values())


def roles_of(form: Form) -> set[str]:
    stand_ins = [
        NON_EVENTS[name]
        for name in form.column_names
        if name in NON_EVENTS and form in (PROPORTIONS, ARM_COUNTS)
    ]
    return {"group", *form.column_names, *stand_ins}


def match_other_form(assignment: Assignment) -> bool:
    """Whether the table is of one of these forms; if so, the assignment is filled in."""
    named = set(assignment.roles)
    forms = [form for form in OF_MEASURES if named <= roles_of(form)]
    asked_for = sorted(named & _OWN_ROLES)
    if asked_for and not forms:
        raise field_error("columns", f"no form of data has all of {', '.join(sorted(named - {'group'}))}")
    found = {form: _columns(assignment, form) for form in forms}
    whole = [form for form in forms if all(found[form].values())]
    if asked_for and not whole:
        raise _incomplete(assignment, found)
    if not whole or (not asked_for and _has_an_estimate(assignment, [found[form] for form in whole])):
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


def _spelled(assignment: Assignment, role: str, spellings: str) -> list[Profile]:
    if role in assignment.said.roles or assignment.said.rest_unused:
        return []
    words = spellings.split()
    return [
        p for p in assignment.free if word(p.header) in words and not (p.is_text or p.is_index or p.is_empty)
    ]


def _candidates(assignment: Assignment, form: Form, column: Column) -> list[Profile]:
    role = column.name
    extra = _TRIALS if role == "n" and form is PROPORTIONS else ""
    found = _spelled(assignment, role, f"{column.spellings} {ROLES[role][1]} {extra}")
    if not found and role in ("lower", "upper") and (bounds := quantile_bounds(assignment.table.header)):
        return [assignment.profiles[bounds[1] if role == "upper" else bounds[0]]]
    return [profile for profile in found if word(profile.header) == role] or found


def _columns(assignment: Assignment, form: Form) -> Found:
    """The candidates for each role that the form needs and the user has not named."""
    found: Found = {}
    for column in form.columns:
        role, others = column.name, NON_EVENTS.get(column.name, "")
        if column.rare or assignment.roles.keys() & {role, others}:
            continue
        found[role] = _candidates(assignment, form, column)
        if not found[role] and others in roles_of(form):
            rest = _spelled(assignment, others, _SPELLINGS[others])
            events = [profile for profile in found.get("events", ()) if profile not in rest]
            if rest and (events or "events" not in found):
                del found[role]
                found |= {others: rest} | ({"events": events} if events else {})
    if form is RATES and "events" not in assignment.roles and "exposure" not in assignment.roles:
        # Observed and expected, or an event and a time, are as often measurements or single subjects.
        found["events"] = [p for p in found["events"] if p.is_whole and word(p.header) != "event"]
    return found


def _has_an_estimate(assignment: Assignment, found: list[Found]) -> bool:
    """One of the table's own comes before whatever it was worked out from."""
    taken = {profile for each in found for profiles in each.values() for profile in profiles}
    return any(
        role_of(p.header) in ("mean", "value") and p.is_numeric and not is_sign_of(p.header, "two arms")
        for p in assignment.free
        if p not in taken
    )


def _incomplete(assignment: Assignment, found: dict[Form, Found]) -> Doubt:
    missing = [[role for role, profiles in each.items() if not profiles] for each in found.values()]
    fewest = [roles[0] for roles in missing if len(roles) == min(map(len, missing))]
    numbers = [profile for profile in assignment.free if profile.could_be_measured]
    choices = {
        meaning: choice for role in fewest for meaning, choice in assignment.each_as(role, numbers).items()
    }
    return assignment.doubt(
        f"no column gives {' or '.join(f'{ROLES[role][0]} ({role})' for role in dict.fromkeys(fewest))}",
        choices,
    )
