"""Unused columns that gather the groups into sets, so that the groups are not independent."""

import numpy as np
lazy from scipy import special

from ...groups import Groups
from ..asking import Doubt
from ..roles.assignment import Assignment
from ..roles.profile import Profile
from ..sources.labels import tidy_name
from ..spellings import is_sign_of

# For the data alone to raise the question, it takes this many sets, and differences among them this sure.
_FEWEST_SETS, _SURE = 4, 0.001


def ask_about_parents(assignment: Assignment, groups: Groups) -> None:
    """It goes by the table's opening rows."""
    said, table = assignment.said, assignment.table
    if "parent" in said.roles or said.roles.get("group") == "" or said.rest_unused or groups.counted:
        return
    candidates = [
        profile
        for profile in assignment.free
        if not profile.is_time
        and (is_sign_of(profile.header, "parent") or profile.is_text or _numbers_sets(profile))
    ]
    names = list(groups.names[: len(table.first)]) if candidates else []
    if candidates and "group" in assignment.roles:
        names = list(map(tidy_name, table.first.column(assignment.roles["group"])))
    for profile in candidates:
        pairs = {
            (name, cell.strip())
            for name, cell in zip(names, table.first.column(profile.column), strict=False)
        }
        pairs = {(name, cell) for name, cell in pairs if cell}
        sets = dict(pairs)
        if len(sets) < len(pairs) or not 1 < len(set(sets.values())) < len(sets):
            continue
        if is_sign_of(profile.header, "parent") or _sets_differ(groups, sets):
            handle = table.handle(profile.column)
            raise Doubt(
                f"column {table.label(profile.column)} gathers the groups into sets, "
                "so they may not be independent",
                {
                    "it is the parent that the groups lie within": {"parent": handle},
                    "it is a category, to adjust for": {"factor": handle},
                    "it is not to be used": {"parent": ""},
                },
            )


def _numbers_sets(profile: Profile) -> bool:
    return profile.is_codes or (profile.is_whole and not profile.could_be_measured)


def _sets_differ(groups: Groups, sets: dict[str, str]) -> bool:
    """By an analysis of variance of the means' ranks, after any covariates."""
    rows = [row for row, name in enumerate(groups.names) if name in sets and groups.observed[row]]
    _, member, sizes = np.unique(
        [sets[groups.names[row]] for row in rows], return_inverse=True, return_counts=True
    )
    if sizes.size < _FEWEST_SETS or (df := len(rows) - sizes.size) < sizes.size:
        return False
    x, y = np.column_stack([np.ones(len(groups)), *groups.covariates.values()])[rows], groups.mean[rows]
    _, tied, counts = np.unique(
        y - x[:, 1:] @ np.linalg.lstsq(x, y)[0][1:], return_inverse=True, return_counts=True
    )
    rank = (counts.cumsum() - counts / 2)[tied]
    within, total = np.sum((rank - (np.bincount(member, rank) / sizes)[member]) ** 2), rank.size * rank.var()
    return bool(total and special.betainc(df / 2, (sizes.size - 1) / 2, min(within / total, 1)) < _SURE)
