"""A study's two arms, from groups that are each one arm."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from ....errors import InputError, listed, quoted
from ....numerics.arrays import Array
from ...forms import ARM_COUNTS, ARM_MEANS, ARM_RATES, PROPORTIONS, RATES
from ...groups import Groups, summaries
from ..asking import Doubt
from ..roles.assignment import Assignment
from ..spellings import comes_before
from .sums import refuse_varying


def in_pairs(
    assignment: Assignment,
    rows: Groups,
    usable: Array,
    cells: Mapping[str, list[str]],
    place: Callable[[int], str],
) -> tuple[Groups, str]:
    """`cells` are each row's group, arm and any parent. With what the arms are.

    A study with one usable arm has no data.
    """
    label, codes, parents = assignment.label("arm"), cells["arm"], cells.get("parent")
    keys = list(zip(parents or cells["group"], cells["group"], strict=True))
    studies = _rows_by_study(keys, codes, lambda row: f"{place(row)}, column {label}")
    pairs = {frozenset(arms): list(arms) for arms in studies.values() if len(arms) == 2}
    if not pairs:
        raise InputError(f"no study has two arms in column {label}")
    firsts = _first_arms(pairs.values(), label, assignment.said.settings.get("first"))
    ordered = [sorted(arms.values(), key=lambda row: codes[row] not in firsts) for arms in studies.values()]
    one, other = np.array([(arms[0], arms[-1]) for arms in ordered]).T
    whole = (one != other) & usable[one] & usable[other]
    form = {PROPORTIONS.name: ARM_COUNTS, RATES.name: ARM_RATES}.get(rows.form.name, ARM_MEANS)
    given = {**rows.given, "sd": np.where(rows.has_se, rows.se * np.sqrt(rows.n), rows.sd)}
    columns = {
        name: np.where(whole, given[name[:-1]][one if name.endswith("1") else other], np.nan)
        for name in form.column_names
    }
    partner = np.arange(len(rows))
    partner[other[whole]] = one[whole]
    for name, values in rows.covariates.items():
        refuse_varying(name, values, partner, place)
    groups = summaries(
        form,
        columns,
        names=[name for _, name in studies],
        place=lambda study: place(one[study]),
        parent=parents and [parent for parent, _ in studies],
    )
    covariates = {
        name: values[np.where(rows.observed[one], one, other)] for name, values in rows.covariates.items()
    }
    first, second = (
        listed(list(dict.fromkeys(quoted(codes[row]) for row in arm[one != other])), 3)
        for arm in (one, other)
    )
    use = f"{label} as the arm (arm 1 is {first}, arm 2 is {second})"
    return replace(groups, covariates=covariates, baselines=rows.baselines), use


def _rows_by_study(
    keys: list[tuple[str, str]], codes: list[str], place: Callable[[int], str]
) -> dict[tuple[str, str], dict[str, int]]:
    """By (parent, name), and then by arm."""
    studies: dict[tuple[str, str], dict[str, int]] = {}
    for row, (study, code) in enumerate(zip(keys, codes, strict=True)):
        arms = studies.setdefault(study, {})
        if not code or code in arms or len(arms) == 2:
            fault = f"{quoted(code)} {'repeats' if code in arms else 'is a third'}" if code else "is missing"
            raise InputError(f"{place(row)}: the arm {fault}; give each study two arms")
        arms[code] = row
    return studies


def _first_arms(pairs: Collection[Sequence[str]], label: str, said: str | None) -> set[str]:
    """The codes of arm 1, from each study's two. None is first here and second there."""
    codes = list(dict.fromkeys(chain(*pairs)))
    if said is None:
        firsts = {one for pair in pairs for one, other in (pair, pair[::-1]) if comes_before(one, other)}
    else:
        firsts = {said} if said in codes else {code for code in codes if code.casefold() == said.casefold()}
    if all(len(firsts & {*pair}) == 1 for pair in pairs):
        return firsts
    in_all = [code for code in codes if all(code in pair for pair in pairs)]
    if not in_all:
        raise InputError(f"no one arm in column {label} is common to all the pairs; give them the same two")
    choices = {
        f"{quoted(one)} against {listed([quoted(code) for code in codes if code != one], 3)}": {"first": one}
        for one in in_all
    }
    raise Doubt(f"which of the arms in column {label} comes first must be said", choices)
