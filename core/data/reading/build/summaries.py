"""A table with one row a group: means with sizes, errors, variances, bounds or margins."""

from dataclasses import replace
from functools import partial
from string import ascii_letters

import numpy as np

from ....errors import InputError, field_error, listed
from ....numbers import percent
from ....records import Note
from ....vocabulary import Kind
from ...forms import COLUMNS, ESTIMATES, Form, Values, form_with
from ...groups import Groups, summaries
from ...segments import Segment
from ..guards.precision import Precision
from ..guards.totals import refuse_coefficients, row_that_sums_up, summary_doubt
from ..guards.units import SCALES, in_one_unit
from ..roles.assignment import Assignment
from ..roles.layouts import SPREAD_ROLES, STAND_INS
from ..roles.levels import stated_level
from ..sources.columns import NumberReader
from ..spellings import ROLES, is_effect_size, role_of
from .arms import in_pairs
from .body import Body, bodies
from .names import group_names, labels_in, parents_of
from .segmenting import attempted
from .sums import summed

# The roles that are in the data's own unit.
_MEASURED = ("mean", "se", "sd", "lower", "upper", "margin")
_OUTCOMES = ("events", "mean", "ratio", "r")
_KINDS = {"n": Kind.COUNT, "df": Kind.DEGREES}


def read_summary(assignment: Assignment) -> list[Segment]:
    """Of means; or, where the assignment has a form, of counts, ratios, correlations or arms."""
    roles, form = assignment.roles, assignment.form
    labelled = [roles["group"]] if "group" in roles else assignment.name_candidates
    kinds = {role: _kind(role, form) for role in roles if role not in ("group", "arm")}
    reader = assignment.number_reader([*map(roles.__getitem__, kinds), *assignment.covariates])
    parts = list(bodies(assignment, labelled, kinds, reader))
    if len(parts) > 1:
        # One column names the groups in every segment.
        distinct = [
            c for c in labelled if all(len(set(body.cells[c])) == body.lines.size for _, body in parts)
        ]
        labelled = distinct or labelled
    if form:
        return [
            attempted(by, partial(_of_measures, assignment, form, labelled, reader, body))
            for by, body in parts
        ]
    counts = {
        assignment.label(role): sum(int(np.count_nonzero(np.abs(body.values[role]) > 0)) for _, body in parts)
        for role in _MEASURED
        if role in kinds
    }
    notes = reader.percent_notes(counts, assignment.label("mean"))
    return [
        attempted(by, partial(_of_means, assignment, labelled, reader, notes, body)) for by, body in parts
    ]


def _kind(role: str, form: Form | None) -> Kind:
    if form:
        return COLUMNS[STAND_INS.get(role, role)].kind
    return _KINDS.get(role, Kind.SIGNED)


def _of_means(
    assignment: Assignment, labelled: list[int], reader: NumberReader, notes: tuple[Note, ...], body: Body
) -> Groups:
    body = body.with_values(in_one_unit(assignment, body.values))
    for label in labelled:
        refuse_coefficients(body.cells[label], body.place)
    body = _without_row(assignment, body, labelled, _hidden_total(body, labelled))
    # A mean left blank or NA means no data, whatever else the row holds.
    precisions = np.array([values for role, values in body.values.items() if role in ("n", *SPREAD_ROLES)])
    blank = np.isnan(body.values["mean"]) | (body.marked & np.isnan(precisions).all(axis=0))
    for column in body.values.values():
        column[blank & ~body.typed_nan] = np.nan
    names, level = group_names(assignment, labelled, body), stated_level(assignment, body.values)
    cells = {role: body.cells[column] for role, column in assignment.roles.items() if column in body.cells}
    precision = Precision(assignment, cells, body.values, body.lines, level)
    source, form, columns = _in_a_form(assignment, precision)
    groups = _groups(
        assignment, form, body.with_values(columns), names, reader, _uses(assignment, source, precision)
    )
    if source == "se" and role_of(assignment.header("se")) == "sd" and "se" not in assignment.said.roles:
        notes += (Note("sd-as-se", "With no sizes, the sd column is taken to describe the estimates."),)
    return replace(groups, notes=(*groups.notes, *notes)) if notes else groups


def _of_measures(
    assignment: Assignment, form: Form, labelled: list[int], reader: NumberReader, body: Body
) -> Groups:
    measures = list(body.values)
    _fill_in(assignment, body)
    body = _without_row(assignment, body, labelled, _sum_of_others(body))
    if assignment.sums:
        body, labelled = summed(assignment, labelled, body), labelled[:1]
    names, level = group_names(assignment, labelled, body), stated_level(assignment, body.values)
    body.values.pop("level", None)
    uses = [f"{assignment.label(r)} as {ROLES[r][0]}" for r in ("group", *measures) if r in assignment.roles]
    if level is not None:
        if "bounds" in assignment.said.settings:
            raise field_error("columns", "bounds cannot be used with ratios, whose bounds are normal")
        body.values["level"] = np.broadcast_to(np.where(level == 0.95, np.nan, level), body.lines.shape)
        uses.append(f"the bounds at {listed([percent(each) for each in np.unique(level[level > 0])], 3)}")
    return _groups(assignment, form, body, names, reader, [f"column {uses[0]}", *uses[1:]])


def _fill_in(assignment: Assignment, body: Body) -> None:
    """The form's own columns from those that stand in for them, and blanks where a row lacks its outcome."""
    values = body.values
    for role in [role for role in values if role in STAND_INS]:
        own, given = STAND_INS[role], values.pop(role)
        if (negative := given < 0).any():
            place = f"{body.place(int(negative.argmax()))}, column {assignment.label(role)}"
            raise InputError(f"{place}: {ROLES[role][0]} cannot be negative")
        if role.startswith("others"):
            values[own] = values[role.replace("others", "events")] + given
        else:
            values[own] = (
                given * np.abs(values[f"n{role[-1]}"]) ** 0.5 if role.startswith("se") else given**0.5
            )
    outcomes = np.array([column for role, column in values.items() if role.rstrip("12") in _OUTCOMES])
    needed = np.array([column for role, column in values.items() if role != "level"])
    lacking = np.isnan(outcomes).any(axis=0) | (body.marked & np.isnan(needed).any(axis=0))
    for size in values.keys() & {"exposure", "exposure1", "exposure2", "n1", "n2"}:
        events = values.get("events" + size.lstrip(ascii_letters), 0)
        lacking |= (values[size] == 0) & (events == 0)
    for column in values.values():
        column[lacking] = np.nan


def _groups(
    assignment: Assignment,
    form: Form,
    body: Body,
    names: list[str] | None,
    reader: NumberReader,
    uses: list[str],
) -> Groups:
    covariates = assignment.covariate_readers()
    varied = {
        assignment.table.name(column): covariate.read(body.cells[column], body.lines, reader)
        for column, covariate in covariates.items()
    }
    paired, parents = "arm" in assignment.roles, parents_of(assignment, body)
    groups = summaries(
        form,
        body.values,
        names=None if paired else names,
        covariates=varied,
        place=body.place,
        orders=assignment.category_orders,
        parent=None if paired else parents,
    )
    if paired:
        if names is None:
            raise field_error("columns", "arm needs a column that names the studies (group)")
        if not (groups.counted or (groups.n > 0).any()):
            raise field_error("columns", "arm needs each row's size (n), with its mean and its spread")
        cells = {"group": names, "arm": labels_in(assignment, body, assignment.roles["arm"])}
        cells |= {"parent": parents} if parents else {}
        groups, use = in_pairs(assignment, groups, groups.observed, cells, body.place)
        uses = [*(each for each in uses if not each.endswith(f" as {ROLES['arm'][0]}")), use]
    if assignment.sums:
        uses = [*uses, "and the rows that share a name added up"]
    what = f"{len(groups):,} group{'s' * (len(groups) > 1)}" + ("" if names else ", numbered by row")
    return replace(groups, read_as=assignment.account(what, uses, covariates))


def _sum_of_others(body: Body) -> int | None:
    """A row whose counts and sizes are all the sums of the others', whatever it is called."""
    additive = [
        np.nan_to_num(values)
        for role, values in body.values.items()
        if role.rstrip("12") in ("events", "n", "exposure")
    ]
    if len(additive) < 2 or body.lines.size < 3:
        return None
    sums = np.all([np.isclose(2 * column, column.sum(), rtol=1e-3) for column in additive], axis=0)
    return int(sums.argmax()) if sums.sum() == 1 else None


def _hidden_total(body: Body, labelled: list[int]) -> int | None:
    values, unnamed = body.values, np.zeros(body.lines.size, bool)
    if labelled and not all(map(str.strip, names := body.cells[labelled[0]])):
        unnamed = np.array([not name.strip() for name in names])
    # Anything in proportion to the standard errors will do.
    se = values.get("se", values.get("margin"))
    if se is None and "variance" in values:
        se = np.sqrt(np.abs(values["variance"]))
    elif se is None and "lower" in values:
        se = values["upper"] - values["lower"]
    return row_that_sums_up(unnamed, values["mean"], values.get("n"), se)


def _without_row(assignment: Assignment, body: Body, labelled: list[int], row: int | None) -> Body:
    said = assignment.said.settings.get("totals")
    if row is None or said == "keep":
        return body
    if said is None:
        raise summary_doubt(body.cells[labelled[0]][row] if labelled else "?", body.place(row))
    assignment.table.skip(int(body.lines[row]), "a total")
    return body.without(row)


def _in_a_form(assignment: Assignment, precision: Precision) -> tuple[str, Form, Values]:
    """The role that gives the precision, the form, and its columns."""
    values, found = precision.values, precision.standard_errors()
    columns = {role: values[role] for role in ("mean", "n", "weight") if role in values}
    if found is None or found[0] in ("sd", "sample_variance"):
        source = next((role for role in ("sd", "sample_variance") if role in values), "n")
        if source != "n":
            columns["sd"] = values["sd"] if source == "sd" else np.sqrt(values[source])
        if "df" in values and assignment.said.roles.get("df"):
            raise field_error("columns", "df goes with a standard error, and the table gives sds")
        return source, form_with(columns), columns
    columns["se"] = found[1]
    if "df" in values:
        columns["df"] = values["df"]
    return found[0], ESTIMATES if is_effect_size(assignment.header("mean")) else form_with(columns), columns


def _uses(assignment: Assignment, source: str, precision: Precision) -> list[str]:
    meanings = {role: meaning for role, (meaning, _) in ROLES.items()}
    if precision.level is not None and source in ("lower", "margin"):
        levels = listed([percent(level) for level in np.unique(precision.level[precision.level > 0])], 3)
        made = f"{levels} {'normal' if np.isinf(precision.df).all() else 't'}"
        meanings |= {"lower": f"the lower {made} bound", "upper": "the upper", "margin": f"the {made} margin"}
    if assignment.said.settings.get("bounds") == "width":
        meanings["upper"] += ", by their width alone"
    if assignment.said.settings.get("units") == "relative":
        meanings |= {role: f"{meanings[role]}, in percent of the mean" for role in SCALES}
    giving = ("lower", "upper") if source == "lower" else (source,)
    checks = [role for role in SPREAD_ROLES if role in assignment.roles and role not in giving]
    uses = [
        f"{assignment.label(r)} as {meanings[r]}"
        for r in meanings
        if r in assignment.roles and r not in checks
    ]
    if checks:
        uses.append(
            f"{assignment.table.labels(assignment.roles[role] for role in checks)} as a check on that"
        )
    return [f"column {uses[0]}", *uses[1:]]
