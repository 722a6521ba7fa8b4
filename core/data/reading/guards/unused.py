"""Columns that a layout leaves over, and that could change what it means."""

from ..asking import Doubt
from ..roles.assignment import Assignment
from ..roles.layouts import Layout
from ..roles.levels import holds_levels
from ..roles.profile import Profile
from ..spellings import ROLES, SIGNS, hints_at, is_sign_of, role_of

_MOST_MARKS = 3
# By risk: why the column matters, and what it could be, the likeliest first.
_PRECISION = "may give each row's precision"
_IN_EITHER = {
    "flag": ("may mark rows to leave out; if so, delete them", ""),
    "uncertainty": (_PRECISION, "se sd margin"),
}
_IN_RAW_ROWS = {
    "arm": ("may tell two arms apart", "arm covariate group"),
    "measure": (
        "suggests that the rows measure different things; keep the rows of one of them",
        "group covariate",
    ),
    "weight": ("may weight the rows", "weight repeats covariate"),
    "repeats": ("may weight the rows", "repeats weight"),
    "n": ("may weight the rows", "weight repeats"),
    **{role: (_PRECISION, role.replace("sd", "se")) for role in ("se", "sd", "variance", "margin")},
}
_IN_SUMMARIES = {
    "weight": ("may weight the groups", "weight"),
    "repeats": ("may give the groups' sizes", "n"),
    **{role: (f"may give {ROLES[role][0]}", role) for role in ("df", "level")},
}
_USES = {
    "arm": "pool each group's difference between its arms",
    "covariate": "it is a covariate, to adjust for",
    "group": "it is the group",
    "weight": "it is a weight: a row's variance is σ² over it",
    "repeats": "it counts how often the row occurs",
}


def ask_about_unused(assignment: Assignment, layout: Layout) -> None:
    said = assignment.said
    if said.rest_unused:
        return
    for profile in assignment.free:
        if profile.column in assignment.name_candidates or (assignment.table.complete and profile.is_empty):
            continue
        for risk in (*layout.risks, "flag"):
            if risk not in said.roles and risk not in assignment.roles and _is(risk, profile, assignment):
                raise _doubt(assignment, profile, risk)


def _is(risk: str, profile: Profile, assignment: Assignment) -> bool:
    if risk in ("arm", "measure", "flag") and not is_sign_of(profile.header, risk):
        return False
    if risk in ("arm", "measure"):
        return (profile.distinct > 1 or not assignment.table.complete) and (risk == "arm" or profile.is_text)
    if risk == "repeats" and not assignment.raw and "n" in (*assignment.roles, *assignment.said.roles):
        return False
    if risk == "flag":
        # "Rejected" may also count something, but any words there are reasons.
        return not (profile.is_empty or (profile.is_numeric and profile.distinct > _MOST_MARKS))
    if risk == "level":
        one_level = profile.distinct == 1 < len(profile.cells) and holds_levels(profile)
        # The default needs no question, and a half is more often something else.
        return (
            one_level
            and profile.numbers[0] not in (0.5, 50, 0.95, 95)
            and assignment.said.bounds_level is None
        )
    named = is_sign_of(profile.header, risk) if risk in SIGNS else role_of(profile.header) == risk
    return (named or hints_at(profile.header, risk)) and not profile.is_text


def _doubt(assignment: Assignment, profile: Profile, risk: str) -> Doubt:
    # With the rest unused, nothing is found by its header any more, so the roles so far must be spelled out.
    so_far = {role: assignment.handle(role) for role in assignment.roles if role not in assignment.said.roles}
    if assignment.name_candidates:
        so_far.setdefault("group", assignment.table.handle(assignment.name_candidates[0]))
    unused = {"it is not to be used": {risk: ""} if risk in ROLES else so_far | {"rest": "unused"}}
    cause, roles = (_IN_RAW_ROWS if assignment.raw else _IN_SUMMARIES).get(risk) or _IN_EITHER[risk]
    uses = {
        _USES.get(role) or f"it is {ROLES[role][0]}": {role: profile.handle}
        for role in sorted(roles.split(), key=lambda role: role != profile.statistic)
        if role != "repeats" or profile.is_whole
    }
    # In a header such as baseline_weight, the word is more often part of a measurement's name.
    described = risk == "weight" and profile.suggests("background")
    return Doubt(f"column {profile.label} {cause}", unused | uses if described else uses | unused)
