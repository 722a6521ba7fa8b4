"""Columns that a layout leaves over, and that could change what it means."""

from ..asking import Doubt
from ..roles.assignment import Assignment
from ..roles.layouts import Layout
from ..roles.levels import holds_levels
from ..roles.profile import Profile
from ..spellings import ROLES, SIGNS, hints_at, is_sign_of, role_of


def ask_about_unused(assignment: Assignment, layout: Layout) -> None:
    said = assignment.said
    if said.rest_unused:
        return
    for profile in assignment.free:
        if profile.column in assignment.name_candidates or (profile.is_empty and assignment.table.complete):
            continue
        for fear in (*layout.fears, "flag"):
            if fear not in said.roles and fear not in assignment.roles and _is(fear, profile, assignment):
                raise _doubt(assignment, profile, fear)


def _is(fear: str, profile: Profile, assignment: Assignment) -> bool:
    if fear in ("arm", "measure"):
        varies = profile.distinct > 1 or not assignment.table.complete
        return is_sign_of(profile.header, fear) and varies and (fear == "arm" or profile.is_text)
    if fear == "repeats" and not assignment.raw and "n" in (*assignment.roles, *assignment.said.roles):
        return False
    if fear == "flag":
        return is_sign_of(profile.header, fear) and not profile.is_empty
    if fear == "level":
        one_level = profile.distinct == 1 < len(profile.cells) and holds_levels(profile)
        # The default needs no question, and a half is more often something else.
        return (
            one_level
            and profile.numbers[0] not in (0.5, 50, 0.95, 95)
            and assignment.said.bounds_level is None
        )
    named = is_sign_of(profile.header, fear) if fear in SIGNS else role_of(profile.header) == fear
    return (named or hints_at(profile.header, fear)) and not profile.is_text


def _doubt(assignment: Assignment, profile: Profile, fear: str) -> Doubt:
    table, raw = assignment.table, assignment.raw
    name, handle = table.label(profile.column), table.handle(profile.column)
    # With the rest unused, nothing is found by its header any more, so the roles so far must be spelled out.
    so_far = {role: assignment.handle(role) for role in assignment.roles if role not in assignment.said.roles}
    if not raw and assignment.name_candidates and "group" not in so_far:
        so_far["group"] = table.handle(assignment.name_candidates[0])
    unused = {"it is not to be used": {fear: ""} if fear in ROLES else so_far | {"rest": "unused"}}
    as_covariate = {"it is a covariate, to adjust for": {"covariate": handle}}
    if fear == "arm":
        choices = {
            "pool each group's difference between its arms": {"arm": handle},
            **as_covariate,
            "it is the group": {"group": handle},
            **unused,
        }
        return Doubt(f"column {name} may tell two arms apart", choices)
    if fear == "flag":
        return Doubt(f"column {name} may mark rows to leave out; if so, delete them", unused)
    if fear == "measure":
        cause = f"column {name} suggests that the rows measure different things; keep the rows of one of them"
        return Doubt(cause, {"it is the group": {"group": handle}, **as_covariate, **unused})
    if fear in ("weight", "repeats", "n") and raw:
        as_weight = {"it is a weight: a row's variance is σ² over it": {"weight": handle}}
        as_repeats = {"it counts how often the row occurs": {"repeats": handle}} if profile.is_whole else {}
        first = as_repeats | as_weight if fear == "repeats" else as_weight | as_repeats
        return Doubt(
            f"column {name} may weight the rows",
            {**first, **(as_covariate if fear == "weight" else {}), **unused},
        )
    if fear == "weight":
        return Doubt(
            f"column {name} may weight the groups",
            {"it is each group's total weight": {"weight": handle}, **unused},
        )
    if fear in ("df", "level"):
        return Doubt(
            f"column {name} may give {ROLES[fear][0]}", {**assignment.each_as(fear, [profile]), **unused}
        )
    if fear == "repeats":
        return Doubt(f"column {name} may give the groups' sizes", {"it is the size": {"n": handle}, **unused})
    roles = ("se", "sd", "margin") if fear == "uncertainty" else ("se" if fear == "sd" else fear,)
    spreads = {
        meaning: choice for role in roles for meaning, choice in assignment.each_as(role, [profile]).items()
    }
    return Doubt(f"column {name} may give each row's precision", {**spreads, **unused})
