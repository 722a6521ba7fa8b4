"""Rows of summaries that share a name: a study's two arms, or counts to add up."""

from dataclasses import replace

import numpy as np

from ....errors import InputError, field_error, listed, quoted
from ....numerics.arrays import Array
from ...forms import ARM_COUNTS, ARM_MEANS, ARM_RATES, PROPORTIONS, RATES
from ...groups import Groups, summaries
from ..roles.assignment import Assignment
from ..sources.batch import Coded
from .arms import first_arms
from .body import Body
from .names import labels_in


def summed(assignment: Assignment, labelled: list[int], body: Body) -> Body:
    """Each row must be sound by itself. One that has no data adds nothing."""
    assert assignment.form is not None
    if not labelled:
        raise field_error("columns", "repeats=sum needs a column of names (group)")
    summaries(assignment.form, body.values, place=body.place)
    names = [name or body.place(row) for row, name in enumerate(labels_in(assignment, body, labelled[0]))]
    arms = body.cells[assignment.roles["arm"]] if "arm" in assignment.roles else names
    member = Coded.of(zip(names, arms, strict=True)).codes
    firsts = np.unique(member, return_index=True)[1]
    for column in assignment.covariates:
        _refuse_varying(
            assignment.table.name(column), Coded.of(body.cells[column]).codes, firsts[member], body
        )
    totals = {
        role: np.where(np.bincount(member, values >= 0), np.bincount(member, np.nan_to_num(values)), np.nan)
        for role, values in body.values.items()
    }
    return body.take(firsts).with_values(totals)


def _refuse_varying(name: str, values: Array, first: Array, body: Body) -> None:
    if (varies := values != values[first]).any():
        row = int(varies.argmax())
        cause = f"{quoted(name)} must be the same throughout a group, and {body.place(row)} differs"
        raise field_error("covariates", f"{cause} from {body.place(first[row])}")


def in_pairs(
    assignment: Assignment, rows: Groups, body: Body, names: list[str] | None, parents: list[str] | None
) -> tuple[Groups, str]:
    """`rows` has a group for each arm. A study with one arm has no data. With what the arms are."""
    if names is None:
        raise field_error("columns", "arm needs a column that names the studies (group)")
    if not (rows.counted or (rows.n > 0).any()):
        raise field_error("columns", "arm needs each row's size (n), with its mean and its spread")
    label, codes = assignment.label("arm"), labels_in(assignment, body, assignment.roles["arm"])
    studies = _rows_by_study(list(zip(parents or names, names, strict=True)), codes, body, label)
    pairs = {frozenset(arms): list(arms) for arms in studies.values() if len(arms) == 2}
    if not pairs:
        raise InputError(f"no study has two arms in column {label}")
    firsts = first_arms(pairs.values(), label, assignment.said.settings.get("first"))
    ordered = [sorted(arms.values(), key=lambda row: codes[row] not in firsts) for arms in studies.values()]
    one, other = np.array([(arms[0], arms[-1]) for arms in ordered]).T
    whole = (one != other) & rows.observed[one] & rows.observed[other]
    form = {PROPORTIONS.name: ARM_COUNTS, RATES.name: ARM_RATES}.get(rows.form.name, ARM_MEANS)
    given = {**rows.given, "sd": np.where(rows.has_se, rows.se * np.sqrt(rows.n), rows.sd)}
    columns = {
        name: np.where(whole, given[name[:-1]][one if name.endswith("1") else other], np.nan)
        for name in form.column_names
    }
    partner = np.arange(len(rows))
    partner[other] = one
    for name, values in rows.covariates.items():
        _refuse_varying(name, values, partner, body)
    groups = summaries(
        form,
        columns,
        names=[name for _, name in studies],
        place=lambda study: body.place(one[study]),
        parent=parents and [parent for parent, _ in studies],
    )
    covariates = {name: values[one] for name, values in rows.covariates.items()}
    first, second = (
        listed(list(dict.fromkeys(quoted(codes[row]) for row in arm[one != other])), 3)
        for arm in (one, other)
    )
    use = f"{label} as the arm (arm 1 is {first}, arm 2 is {second})"
    return replace(groups, covariates=covariates, baselines=rows.baselines), use


def _rows_by_study(
    keys: list[tuple[str, str]], codes: list[str], body: Body, label: str
) -> dict[tuple[str, str], dict[str, int]]:
    """By (parent, name), and then by arm."""
    studies: dict[tuple[str, str], dict[str, int]] = {}
    for row, (study, code) in enumerate(zip(keys, codes, strict=True)):
        arms = studies.setdefault(study, {})
        if not code or code in arms or len(arms) == 2:
            fault = f"{quoted(code)} {'repeats' if code in arms else 'is a third'}" if code else "is missing"
            raise InputError(f"{body.place(row)}, column {label}: the arm {fault}; give each study two rows")
        arms[code] = row
    return studies
