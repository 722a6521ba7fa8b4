"""The plausible readings of a table that its headers' spellings do not settle, the likeliest first."""

from dataclasses import replace

import numpy as np

from ..asking import WIDE_CHOICES, Doubt
from .arms import as_four_cells, side_by_side
from .assignment import Assignment
from .candidate import Candidate, Evidence
from .counts import of_counts
from .estimates import could_be_an_estimate, of_estimates
from .observations import groupings, measured, of_raw_rows
from .profile import Profile
from .wide import of_replicates

# Pairs of columns are looked for among this many.
_MOST_COLUMNS = 60
# The roles that any reading may have beside its own.
_EXTRAS = ("group", "weight", "repeats", "arm", "df", "level", "k")


def numbers_of(assignment: Assignment) -> list[Profile]:
    return [profile for profile in assignment.free if profile.could_be_measured][:_MOST_COLUMNS]


def plausible(assignment: Assignment, named: dict[str, int]) -> list[Candidate]:
    """Those that keep the roles that the user `named`."""
    given = {role: assignment.profiles[column] for role, column in named.items()}
    bare = replace(assignment, roles={})
    bare.profiles = assignment.profiles
    free = [profile for profile in bare.free if profile not in given.values()]
    own = [profile for role, profile in given.items() if role not in _EXTRAS and profile.is_numeric]
    numbers = sorted([*own, *(p for p in numbers_of(bare) if p in free)], key=lambda profile: profile.column)
    groups = [given["group"]] if "group" in given else groupings(free[:_MOST_COLUMNS])
    groups = [group for group in groups if group.recurs or not assignment.table.complete]
    clear = [group for group in groups if 2 * group.distinct <= len(group.cells) and group not in numbers]
    names = [p for p in free if p.is_text and not p.recurs and not p.is_index]
    values = [given["value"]] if "value" in given else [*numbers, *(p for p in free if p.is_yes_no)]
    found = [
        *(as_four_cells(numbers) if names else ()),
        *side_by_side(numbers),
        *of_counts(numbers, [] if names else clear),
        *of_estimates(numbers, of_observations=bool(clear) and not names),
        *of_raw_rows(values, groups, names),
        *of_replicates([p for p in bare.free if p.could_be_measured and could_be_an_estimate(p)], bare.free),
    ]
    found = list(map(_doubting_background, found))
    found.sort(key=lambda candidate: -candidate.evidence)
    return [candidate for candidate in found if _keeps(candidate, given)]


def _doubting_background(candidate: Candidate) -> Candidate:
    """The subjects' mean age is seldom the outcome, however well its headers fit."""
    mean = candidate.roles.get("mean") or candidate.roles.get("mean1")
    if mean and mean.suggests("background"):
        return candidate._replace(evidence=min(candidate.evidence, Evidence.USUAL + candidate.evidence / 100))
    return candidate


def _keeps(candidate: Candidate, given: dict[str, Profile]) -> bool:
    if candidate.settings.get("wide") == "columns" and given:
        return False
    return all(candidate.roles.get(role) is profile for role, profile in given.items() if role not in _EXTRAS)


def refuse_means_of_replicates(assignment: Assignment, means: list[Profile]) -> None:
    """Beside rep1, rep2, rep3 and their mean, no other column says as much as they do."""
    by_stem: dict[str, list[Profile]] = {}
    for profile in measured(assignment):
        by_stem.setdefault(profile.stem, []).append(profile)
    for replicates in (profiles for profiles in by_stem.values() if len(profiles) > 1):
        values = np.ma.masked_invalid([profile.values for profile in replicates])
        for mean in means:
            if mean not in replicates and np.ma.allclose(
                values.mean(axis=0), np.ma.masked_invalid(mean.values), rtol=0.05
            ):
                columns = assignment.table.labels((profile.column for profile in replicates), 4)
                raise Doubt(
                    f"column {mean.label} looks like the mean of {columns}",
                    dict([list(WIDE_CHOICES.items())[1]]),
                )
