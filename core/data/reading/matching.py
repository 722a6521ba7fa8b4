"""Matching a table to a known layout: the user's word first, then the usual spellings, and never a guess."""

import re

from ...errors import field_error, quoted
from ...vocabulary import split_names
from .asking import Doubt
from .assignment import Assignment
from .layouts import NEVER_ASSUMED, PARTNERS, RAW_LAYOUT, SPREAD_ROLES, SUMMARY_LAYOUTS, Layout
from .leftovers import account_for_leftovers
from .levels import holds_levels
from .other_forms import match_other_form
from .profile import Profile
from .raw_matching import match_raw
from .spellings import ROLES, is_sign_of, key, quantile_bounds, role_of, role_within, word
from .spreads import settle_summary
from .suggestions import headerless, no_mean, no_precision, refuse_incomplete, refuse_means_of_replicates
from .table import FileTable
from .totals import refuse_rows_of_statistics

type Found = dict[str, list[Profile]]

_ESTIMATE_ROLES = ("mean", "value")


def match(assignment: Assignment) -> None:
    """Fills in the assignment, or raises a doubt."""
    take_instructions(assignment)
    refuse_rows_of_statistics(assignment.table)
    if "wide" in assignment.said.settings:
        return
    if not assignment.table.named and not assignment.roles:
        raise headerless(assignment)
    if match_other_form(assignment):
        assert assignment.form is not None
        _offer_names(assignment, _names(_by_spelling(assignment).get("group", [])))
        fears = ("level",) if "lower" in assignment.roles else ()
        account_for_leftovers(assignment, Layout(assignment.form.column_names, fears=fears))
        return
    found = _by_spelling(assignment)
    _follow_conventions(assignment, found)
    names = _names(found.pop("group", []))
    if _is_summary(assignment, found):
        if not (assignment.roles.keys() - {"group"} or found.keys() & {"n", "se", "lower", "margin"}):
            refuse_means_of_replicates(assignment, found.get("mean", []))
        layout = _match_summary(assignment, found, names)
    else:
        layout = RAW_LAYOUT
        match_raw(assignment, found.pop("value", []), names)
    if strays := sorted(assignment.roles.keys() - {*layout.needs, *layout.takes}):
        raise field_error("columns", f"{strays[0]} cannot be used with {' and '.join(layout.needs)}")
    account_for_leftovers(assignment, layout)


def take_instructions(assignment: Assignment) -> None:
    table, said = assignment.table, assignment.said
    names = dict(said.roles)
    # A comma parts the names of several values, unless one column is so named.
    if "," in (value := names.get("value", "")) and value not in table.header:
        assignment.outcomes = [_find(table, name, "columns") for name in split_names(value)]
        del names["value"]
    named = {role: _find(table, name, "columns") for role, name in names.items() if name}
    covariates = [(_find(table, name, "covariates"), name) for name in said.covariates]
    assignment.by = [_find(table, name, "by") for name in said.by]
    taken = [*named.values(), *(column for column, _ in covariates), *assignment.by, *assignment.outcomes]
    assignment.parent = named.pop("parent", None)
    assignment.roles = named | ({"value": assignment.outcomes[0]} if assignment.outcomes else {})
    assignment.covariates = dict(covariates)
    if len(set(taken)) < len(taken):
        raise field_error("columns", f"column {table.label(max(taken, key=taken.count))} is given two roles")


def _find(table: FileTable, name: str, field: str) -> int:
    for same in (lambda header: header == name, lambda header: key(header) == key(name) != ""):
        if matches := [column for column, header in enumerate(table.header) if same(header)]:
            if len(matches) > 1:
                raise field_error(
                    field, f"{len(matches)} columns are named {quoted(name)}; give a position instead"
                )
            return matches[0]
    if name.isdecimal() and len(name) < 9 and 1 <= int(name) <= len(table.header):
        return int(name) - 1
    everything = table.labels(range(len(table.header)))
    raise field_error(field, f"there is no column {quoted(name)}; the table has {everything}")


def _by_spelling(assignment: Assignment) -> Found:
    """The free columns whose headers name a role that the user has not settled."""
    said, found = assignment.said, dict[str, list[Profile]]()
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
        chosen = [stems.get((role_within(known[0]) or ("", key(known[0])))[1], {})]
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
    words = {word(profile.header): profile for profile in assignment.free}
    if "sc" in words and "se" in found:
        # In meta's tables, Se and Sc are the sds of the experimental and control arms.
        found["se"] = [profile for profile in found["se"] if word(profile.header) != "se"]
    for spread, estimate in PARTNERS.items():
        if spread in words and estimate in words and words[estimate] in found.get("mean", ()):
            found["mean"] = [words[estimate]]
            # Any other value or sd describes the data that the estimate was made from.
            for role in ("value", "sd", "sample_variance"):
                found.pop(role, None)
    if "mean" in assignment.roles:
        # A spread that belongs to another estimate says nothing of the one that the user chose.
        for role in ("se", "variance"):
            if own := [p for p in found.pop(role, []) if PARTNERS.get(word(p.header)) not in words]:
                found[role] = own
    # broom's tidy() of a t test calls the degrees of freedom its parameter.
    from_broom = {"parameter", "statistic", "conflow"} <= words.keys() and words["parameter"].is_positive
    if from_broom and "df" not in assignment.said.roles and not assignment.said.rest_unused:
        found.setdefault("df", [words["parameter"]])
    quantiles = quantile_bounds(assignment.table.header)
    # Beside a size and an sd, quantiles describe the observations, as in pandas' describe().
    describes = {"n", "sd"} <= found.keys() | assignment.roles.keys() or {"min", "max"} <= words.keys()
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
    return not named & {"value", "arm"} and bool(found.keys() & {"n", "mean", *SPREAD_ROLES})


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
    refuse_incomplete(assignment, has_estimate="mean" in roles or bool(own))
    # A column called "level" or "CI" holds a level only if its numbers are ones that people use.
    found["level"] = list(filter(holds_levels, found.get("level", ())))
    for role in ("mean", *found):
        if found.get(role) and role not in roles:
            roles[role] = _only(assignment, role, found[role])
    if "mean" not in roles:
        raise no_mean(assignment)
    settle_summary(assignment)
    layout = next((layout for layout in SUMMARY_LAYOUTS if set(layout.needs) <= roles.keys()), None)
    if layout is None:
        raise no_precision(assignment)
    for role in roles.keys() - {*layout.needs, *layout.takes, *assignment.said.roles}:
        del roles[role]
    _offer_names(assignment, names)
    return layout


def _offer_names(assignment: Assignment, names: list[Profile]) -> None:
    if "group" not in assignment.said.roles:
        others = [p for p in assignment.free if p.is_text and not assignment.said.rest_unused]
        assignment.name_candidates = [profile.column for profile in names or others]


def _only(assignment: Assignment, role: str, profiles: list[Profile]) -> int:
    if role == "n":
        profiles = [profile for profile in profiles if word(profile.header) == "n"] or profiles
    if role == "mean":
        profiles = [profile for profile in profiles if not profile.is_empty] or profiles
    if len({tuple(profile.cells) for profile in profiles}) > 1:
        raise Doubt(f"more than one column could be {ROLES[role][0]}", assignment.each_as(role, profiles))
    return profiles[0].column
