"""The columns whose headers spell a role, in the conventions of the programs that write them."""

import re

import numpy as np

from ....numerics.arrays import Array
from ..spellings import ROLES, TRIALS, is_sign_of, quantile_bounds, role_of, role_within, spells, word, words
from .assignment import Assignment
from .layouts import RAW_ROWS, SPREAD_ROLES, Layout
from .levels import holds_levels
from .profile import Profile
from .relations import is_mostly_below

type Found = dict[str, list[Profile]]

# These are never taken on the strength of a header: a weight may be a person's, or a count of repeats.
_NEVER_ASSUMED = ("weight", "repeats")
# metafor and meta write a spread beside the estimate that it belongs to, whatever other means there are.
_PARTNERS = {"vi": "yi", "sei": "yi", "sete": "te"}
_ESTIMATES = {"mean", "value"}
_OF_SUMMARIES = {"n", "mean", *SPREAD_ROLES}


def spelled(assignment: Assignment) -> Found:
    """By role, with the columns that the user named. "trials" are the sizes that only counts have."""
    said, named = assignment.said, assignment.roles.keys()
    found: Found = {}
    for column in [] if said.rest_unused else assignment.free:
        for role in spells(column.header):
            if role not in _NEVER_ASSUMED and _could_be(role, column):
                found.setdefault(role, []).append(column)
    if not said.rest_unused:
        _follow_conventions(assignment, found)
    # Whoever names one estimate, or one spread, has chosen among them.
    settled = {*said.roles, *(_ESTIMATES if named & _ESTIMATES else ())}
    if named & set(SPREAD_ROLES):
        settled |= set(SPREAD_ROLES) - ({"lower", "upper"} if named & {"lower", "upper"} else set())
    found = {role: _best(role, columns) for role, columns in found.items() if columns and role not in settled}
    found |= {role: [assignment.profile(role)] for role in named}
    # Beside a size or an error, a value is a group's mean.
    summary = {"mean", "n"} <= found.keys() if "arm" in named else found.keys() & _OF_SUMMARIES
    if summary and "value" in found.keys() - named and not found["value"][0].is_yes_no:
        found["mean"] = found.get("mean", []) + found.pop("value")
    return found


def _best(role: str, columns: list[Profile]) -> list[Profile]:
    """A column that bears the role's own name has no rival, unless it is an estimate or a spread."""
    if role == "group":
        columns = sorted(columns, key=lambda column: ROLES[role][1].split().index(word(column.header)))
    if role in (*_ESTIMATES, *SPREAD_ROLES):
        return [column for column in columns if not column.is_empty] or columns
    return [column for column in columns if word(column.header) == role] or columns


def _could_be(role: str, column: Profile) -> bool:
    """A header's usual meaning gives way when most numbers rule it out. A few are faults, to be named."""
    if column.is_empty:
        return role in _ESTIMATES or not column.table.complete
    if role == "group" or (role == "value" and column.is_yes_no):
        return True
    if column.is_text:
        faulty = all(cell.startswith("#") or re.search(r"(?i)\d|^inf", cell) for cell in column.cells)
        return faulty and role == role_of(column.header)
    if role == "level":
        return holds_levels(column)
    if role == "n":
        return not (column.is_binary and column.distinct == 2)
    if role.startswith("events"):
        return not column.is_index and (column.is_whole or not _mostly(column.numbers % 1 > 0))
    return role != "r" or not (
        _mostly(np.abs(column.numbers) > 1) or (column.is_whole and column.numbers.any())
    )


def _mostly(holds: Array) -> bool:
    return bool(2 * np.count_nonzero(holds) > holds.size)


def _follow_conventions(assignment: Assignment, found: Found) -> None:
    by_word = {word(column.header): column for column in assignment.free}
    # In meta's tables, Se and Sc are the sds of the experimental and control arms.
    if "sc" in by_word:
        found["se"] = [column for column in found.get("se", ()) if word(column.header) != "se"]
    # Beside l, u is no uncertainty.
    for low, high in (map(by_word.get, pair) for pair in (("l", "u"), ("l95", "u95"))):
        if low and high and is_mostly_below(low, high):
            found |= {role: [p for p in found.get(role, ()) if p is not high] for role in ("se", "margin")}
            found |= {"lower": [low], "upper": [high]}
    for spread, estimate in _PARTNERS.items():
        if spread in by_word and by_word.get(estimate) in found.get("mean", ()):
            # Any other value or sd describes the data that the estimate was made from.
            found |= {"mean": [by_word[estimate]], "value": [], "sd": [], "sample_variance": []}
            if assignment.roles.keys() & _ESTIMATES:
                found |= {
                    role: [p for p in found.get(role, ()) if p is not by_word[spread]]
                    for role in SPREAD_ROLES
                }
    # broom's tidy() of a t test calls the degrees of freedom its parameter.
    if {"parameter", "statistic", "conflow"} <= by_word.keys() and by_word["parameter"].is_positive:
        found.setdefault("df", [by_word["parameter"]])
    # Beside a size and an sd, quantiles describe the observations, as in pandas' describe().
    describes = {"n", "sd"} <= found.keys() | assignment.roles.keys() or {"min", "max"} <= by_word.keys()
    if (quantiles := quantile_bounds(assignment.table.header)) and not (
        describes or "lower" in found or "lower" in assignment.roles
    ):
        found["lower"], found["upper"] = ([assignment.profiles[column]] for column in quantiles[:2])
    found["trials"] = found.get("n", []) + [
        p for name, p in by_word.items() if name in TRIALS.split() and p.is_numeric
    ]


def with_longer_headers(assignment: Assignment, found: Found, *, means: bool) -> Found:
    """Such as sd_score and n_obs, beside mean_score. They count only in a table with no other spread."""
    spreads = [p for role in ("value", *SPREAD_ROLES) for p in found.get(role, ())]
    if assignment.said.rest_unused or any(
        role_of(p.header) or p.column in assignment.roles.values() for p in spreads
    ):
        return found
    longer = [p for p in assignment.free if role_within(p.header) and not role_of(p.header) and p.is_numeric]
    estimates = found.get("mean") or [p for p in longer if p.statistic == "mean" and means]
    subjects = {subject for p in estimates for subject in (p.subject, "".join(words(p.header)))}
    own: Found = {"mean": estimates}
    for role in ("se", "sd", "n"):
        own[role] = [p for p in longer if p.statistic == role and p.subject in subjects]
    # A size with a subject of its own, as n_obs has, is everyone's.
    described = {p.subject for p in longer if p.statistic != "n"}
    own["n"] = own["n"] or [p for p in longer if p.statistic == "n" and p.subject not in described]
    unsettled = {role: own[role] for role in own.keys() - assignment.said.roles.keys() if own[role]}
    return unsettled | found if estimates else found


def for_layout(assignment: Assignment, layout: Layout, found: Found) -> Found:
    """The candidates for each of its roles."""
    columns = {role: found.get(role, []) for role in (*layout.needs, *layout.takes)}
    events, named = columns.get("events", []), assignment.roles.keys()
    if layout is RAW_ROWS:
        values = found.get("value") or _implied_values(assignment, found)
        groups = _groupings(assignment, found.get("group", []), values)
        # With a row for each name, another column of numbers may well be the values' error.
        lone_rows = groups and not groups[0].may_recur and _measured(assignment, values)
        columns |= {"value": [] if lone_rows and "value" not in named else values, "group": groups}
    elif layout.needs == ("events", "n") and "n" not in assignment.said.roles:
        columns["n"] = sizes = _best("n", found.get("trials", []))
        if (
            len(events) == len(sizes) == 1
            and "events" not in named
            and _mostly(events[0].values > sizes[0].values)
        ):
            columns["events"] = []
    elif "others" in columns:
        columns["events"] = [column for column in events if column not in columns["others"]]
    elif "exposure" in columns and not named & {"events", "exposure"}:
        # Observed and expected, or an event and a time, are as often measurements or single subjects.
        columns["events"] = [p for p in events if p.is_whole and word(p.header) != "event"]
    return columns


def _measured(assignment: Assignment, besides: list[Profile]) -> list[Profile]:
    numbers = [p for p in assignment.free if p.could_be_measured and p not in besides]
    return [p for p in numbers if p.statistic != "df" and not is_sign_of(p.header, "arm")]


def _implied_values(assignment: Assignment, found: Found) -> list[Profile]:
    """The table's only measurement, unless that is part of some other form."""
    parts = [column for role in ("events", "ratio", "r") for column in found.get(role, ())]
    if (
        "value" in assignment.said.roles
        or found.keys() & _OF_SUMMARIES
        or not all(p.is_binary for p in parts)
    ):
        return []
    values = _measured(assignment, []) or [p for p in assignment.free if p.is_yes_no]
    if values[1:] and "group" not in found:
        values = [column for column in values if not column.is_codes]
    return [] if values[1:] else values


def _groupings(assignment: Assignment, names: list[Profile], values: list[Profile]) -> list[Profile]:
    """A column groups raw rows if its header says so, or if the table has nothing else but the values."""
    if "group" in assignment.said.roles:
        return names
    if recurring := [p for p in names if p.may_recur or word(p.header) == "group"]:
        return recurring
    others = [p for p in assignment.free if not (p.is_empty or p.is_index or p in values)]
    if len(others) == 1:
        coded = others[0].is_codes and ("value" in assignment.roles or not all(p.is_whole for p in values))
        if others[0].is_text or coded:
            return others
    return [] if any(p.could_group for p in others) else names[:1]
