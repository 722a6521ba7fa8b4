"""Matching a table to a known layout: the user's word first, then the usual spellings, and never a guess."""

import re

from ....errors import field_error
from ..asking import Doubt, Unplaced
from ..spellings import ROLES, is_sign_of, quantile_bounds, role_of, role_within, word, words
from .assignment import Assignment
from .candidate import Evidence
from .candidates import plausible, refuse_means_of_replicates
from .layouts import INCOMPLETE, NEVER_ASSUMED, PARTNERS, RAW_LAYOUT, SPREAD_ROLES, SUMMARY_LAYOUTS, Layout
from .levels import holds_levels
from .observations import match_raw
from .other_forms import match_other_form, ruled_out
from .profile import Profile
from .spreads import settle_summary

type Found = dict[str, list[Profile]]

_ESTIMATE_ROLES = ("mean", "value")
# In fewer rows, any two columns may be in order by chance.
_FEWEST_ROWS = 3


def match(assignment: Assignment) -> Layout | None:
    """Fills in the assignment, or raises a doubt. A wide table has no layout."""
    if "wide" in assignment.said.settings:
        return None
    named = dict(assignment.roles)
    try:
        layout = _by_headers(assignment)
        if "mean" in assignment.roles and not named.keys() & {"mean", "value"}:
            _refuse_rivals(assignment, named, spread=layout.needs != ("mean", "n"))
    except Unplaced as doubt:
        own, doubt.choices = doubt.choices, {}
        for meaning, choice in (*((c.meaning, c.choice) for c in plausible(assignment, named)), *own.items()):
            doubt.choices.setdefault(meaning, choice)
        raise
    return layout


def _refuse_rivals(assignment: Assignment, named: dict[str, int], *, spread: bool) -> None:
    """A value with no spread may be a count, and a "mean age" may only describe the subjects."""
    mean = assignment.profile("mean")
    background = mean.suggests("background")
    if role_of(mean.header) == "mean" or (spread and not background) or len(mean.cells) < _FEWEST_ROWS:
        return
    for rival in plausible(assignment, named):
        strong = rival.evidence >= (Evidence.ONE_CLUE if background else Evidence.NEIGHBOURS)
        if strong or rival.roles.get("events") is mean:
            raise Unplaced(f"column {mean.label} may not be the outcome's mean")


def _by_headers(assignment: Assignment) -> Layout:
    if not assignment.table.named and not assignment.roles:
        raise Unplaced("the table has no header row; add one, or name its columns by position")
    if match_other_form(assignment):
        assert assignment.form is not None
        _offer_names(assignment, _names(_by_spelling(assignment).get("group", [])))
        return Layout(assignment.form.column_names, fears=("level",) if "lower" in assignment.roles else ())
    found = _by_spelling(assignment)
    _follow_conventions(assignment, found)
    names = _names(found.pop("group", []))
    if _is_summary(assignment, found):
        if not (assignment.roles.keys() - {"group"} or found.keys() & {"n", "se", "lower", "margin"}):
            refuse_means_of_replicates(assignment, found.get("mean", []))
        layout = _match_summary(assignment, found, names)
    else:
        layout = RAW_LAYOUT
        if "value" not in assignment.roles and "value" not in found:
            _refuse_incomplete(assignment)
            rivals = plausible(assignment, assignment.roles)
            if rivals and rivals[0].evidence >= Evidence.ONE_CLUE and "value" not in rivals[0].roles:
                raise Unplaced("the columns' names do not say what they hold")
        match_raw(assignment, found.pop("value", []), names)
    if strays := sorted(assignment.roles.keys() - {*layout.needs, *layout.takes}):
        raise field_error("columns", f"{strays[0]} cannot be used with {' and '.join(layout.needs)}")
    return layout


def _refuse_incomplete(assignment: Assignment) -> None:
    """Where the table has no estimate of its own, a part of some other form is not to be taken for one."""
    for sign, least, what in () if assignment.said.rest_unused else INCOMPLETE:
        columns = [p.column for p in assignment.free if is_sign_of(p.header, sign) and _bears_out(sign, p)]
        if len(columns) >= least:
            shown = assignment.table.labels(columns if least > 1 else columns[:1], 6)
            raise Unplaced(f"column{'s' * (least > 1)} {shown} {what}")


def _bears_out(sign: str, profile: Profile) -> bool:
    if sign == "events":
        return profile.is_whole and not profile.is_binary
    return profile.is_numeric and (sign != "correlation" or not ruled_out("r", profile))


def _by_spelling(assignment: Assignment) -> Found:
    """The free columns whose headers name a role that the user has not settled."""
    said = assignment.said
    found: Found = {}
    if said.rest_unused:
        return found
    for profile in assignment.free:
        role = role_of(profile.header)
        absent = role and profile.is_empty and assignment.table.complete and role not in _ESTIMATE_ROLES
        if (
            role
            and role not in NEVER_ASSUMED
            and not absent
            and (role == "group" or (role == "value" and profile.is_yes_no) or not _is_words(profile))
        ):
            found.setdefault(role, []).append(profile)
    if not (found.keys() | assignment.roles.keys()) & {"value", *SPREAD_ROLES}:
        _add_longer_headers(assignment, found)
    named = assignment.roles.keys()
    settled = set(said.roles)
    if named & set(_ESTIMATE_ROLES):
        settled |= set(_ESTIMATE_ROLES)
    if named & set(SPREAD_ROLES):
        settled |= set(SPREAD_ROLES) - ({"lower", "upper"} if named & {"lower", "upper"} else set())
    return {role: profiles for role, profiles in found.items() if role not in settled}


def _is_words(profile: Profile) -> bool:
    """A column of faulty numbers keeps its role, so that the fault is named by its cell."""
    return profile.is_text and not all(
        cell.startswith("#") or re.search(r"\d", cell) for cell in profile.cells
    )


def _add_longer_headers(assignment: Assignment, found: Found) -> None:
    """Headers such as mean_score and sd_score, where the table is a summary by their account."""
    stems: dict[str, dict[str, Profile]] = {}
    for profile in assignment.free:
        if profile.is_numeric and not role_of(profile.header) and (within := role_within(profile.header)):
            stems.setdefault(within[1], {})[within[0]] = profile
    known = (
        [assignment.header("mean")]
        if "mean" in assignment.roles
        else [p.header for p in found.get("mean", ())]
    )
    if known:
        chosen = [stems.get((role_within(known[0]) or ("", "".join(words(known[0]))))[1], {})]
    else:
        chosen = [roles for roles in stems.values() if "mean" in roles]
    sizes = [roles["n"] for roles in chosen if "n" in roles] or [
        r["n"] for r in stems.values() if r.keys() == {"n"}
    ]
    longer = {role: [roles[role] for roles in chosen if role in roles] for role in ("mean", "se", "sd")} | {
        "n": sizes
    }
    has_mean = "mean" in found or "mean" in assignment.roles or longer["mean"]
    if has_mean and ("n" in found or any(longer[role] for role in ("n", "se", "sd"))):
        found |= {role: profiles for role, profiles in longer.items() if profiles and role not in found}


def _follow_conventions(assignment: Assignment, found: Found) -> None:
    spelled = {word(profile.header): profile for profile in assignment.free}
    if "sc" in spelled and "se" in found:
        # In meta's tables, Se and Sc are the sds of the experimental and control arms.
        found["se"] = [profile for profile in found["se"] if word(profile.header) != "se"]
    for spread, estimate in PARTNERS.items():
        if spread in spelled and estimate in spelled and spelled[estimate] in found.get("mean", ()):
            found["mean"] = [spelled[estimate]]
            # Any other value or sd describes the data that the estimate was made from.
            for role in ("value", "sd", "sample_variance"):
                found.pop(role, None)
    if "mean" in assignment.roles:
        # A spread that belongs to another estimate says nothing of the one that the user chose.
        for role in ("se", "variance"):
            if own := [p for p in found.pop(role, []) if PARTNERS.get(word(p.header)) not in spelled]:
                found[role] = own
    # broom's tidy() of a t test calls the degrees of freedom its parameter.
    from_broom = {"parameter", "statistic", "conflow"} <= spelled.keys() and spelled["parameter"].is_positive
    if from_broom and "df" not in assignment.said.roles and not assignment.said.rest_unused:
        found.setdefault("df", [spelled["parameter"]])
    quantiles = quantile_bounds(assignment.table.header)
    # Beside a size and an sd, quantiles describe the observations, as in pandas' describe().
    describes = {"n", "sd"} <= found.keys() | assignment.roles.keys() or {"min", "max"} <= spelled.keys()
    settled = (
        assignment.said.rest_unused
        or assignment.roles.keys() & set(SPREAD_ROLES)
        or "lower" in assignment.said.roles
    )
    if quantiles and not (describes or settled or "lower" in found):
        found["lower"], found["upper"] = ([assignment.profiles[column]] for column in quantiles[:2])


def _names(candidates: list[Profile]) -> list[Profile]:
    """In order of preference. A column called "group" has no rival."""
    order = ROLES["group"][1].split()
    names = sorted(candidates, key=lambda profile: order.index(word(profile.header)))
    return [profile for profile in names if word(profile.header) == "group"] or names


def _is_summary(assignment: Assignment, found: Found) -> bool:
    named = assignment.roles.keys()
    if named & {"n", "mean", *SPREAD_ROLES}:
        return True
    if "arm" in named and not {"mean", "n"} <= found.keys():
        return False
    return "value" not in named and bool(found.keys() & {"n", "mean", *SPREAD_ROLES})


def _match_summary(assignment: Assignment, found: Found, names: list[Profile]) -> Layout:
    roles = assignment.roles
    # Beside a size or an error, a value is a group's mean.
    if "value" in roles:
        if "mean" in roles:
            raise field_error(
                "columns", "give a mean for each group or a value for each observation, not both"
            )
        roles["mean"] = roles.pop("value")
    elif estimates := found.pop("mean", []) + found.pop("value", []):
        found["mean"] = estimates
    own = [profile for profile in found.get("mean", ()) if not is_sign_of(profile.header, "two arms")]
    if "mean" not in roles and not any(role_of(profile.header) for profile in own):
        _refuse_incomplete(assignment)
    # A column called "level" or "CI" holds a level only if its numbers are ones that people use.
    found["level"] = list(filter(holds_levels, found.get("level", ())))
    for role in ("mean", *found):
        if found.get(role) and role not in roles:
            roles[role] = _only(assignment, role, found[role])
    if "mean" not in roles:
        raise Unplaced("no column gives the mean")
    settle_summary(assignment)
    layout = next((layout for layout in SUMMARY_LAYOUTS if set(layout.needs) <= roles.keys()), None)
    if layout is None:
        raise Unplaced("no column gives a standard error (se), variance, interval or size (n)")
    for role in roles.keys() - {*layout.needs, *layout.takes, *assignment.said.roles}:
        del roles[role]
    _offer_names(assignment, names)
    return layout


def _offer_names(assignment: Assignment, names: list[Profile]) -> None:
    if "group" not in assignment.said.roles:
        others = [
            p for p in assignment.free if p.is_text or (assignment.form and p.column == 0 and p.could_group)
        ]
        others = [] if assignment.said.rest_unused else others
        assignment.name_candidates = [profile.column for profile in names or others]


def _only(assignment: Assignment, role: str, profiles: list[Profile]) -> int:
    if role == "n":
        profiles = [profile for profile in profiles if word(profile.header) == "n"] or profiles
    if role == "mean":
        profiles = [profile for profile in profiles if not profile.is_empty] or profiles
    if len({tuple(profile.cells) for profile in profiles}) > 1:
        doubt = Unplaced if role == "mean" else Doubt
        raise doubt(f"more than one column could be {ROLES[role][0]}", assignment.each_as(role, profiles))
    return profiles[0].column
