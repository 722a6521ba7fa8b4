"""A table with one row a group: means with sizes, errors, variances, bounds or margins."""

from dataclasses import replace

import numpy as np

from ...errors import InputError, field_error, listed, quoted
from ...numbers import percent
from ...records import Note
from ...vocabulary import Kind
from ..forms import COLUMNS, ESTIMATES, Form, Values, form_with
from ..groups import MAX_GROUPS, Groups, first_repeat, summaries
from .asking import Choice, Doubt
from .assignment import Assignment
from .cells import is_number
from .labels import tidy_name
from .layouts import SPREAD_ROLES
from .levels import stated_level
from .other_forms import NON_EVENTS
from .precision import Precision
from .raw import collector_paused
from .spellings import ROLES, is_effect_size, role_of
from .totals import refuse_coefficients, row_that_sums_up, summary_doubt, without_totals
from .units import SCALES, in_one_unit

# The roles that are in the data's own unit.
_MEASURED = ("mean", "se", "sd", "lower", "upper", "margin")
_KINDS = {"n": Kind.COUNT, "df": Kind.DEGREES}


class _Body:
    """The columns in use, whole."""

    def __init__(self, assignment: Assignment, labelled: list[int]) -> None:
        table = assignment.table
        self.cells: dict[int, list[str]] = {
            c: [] for c in (*assignment.roles.values(), *assignment.covariates, *labelled)
        }
        lines, count = [], 0
        with collector_paused():
            for batch in without_totals(table, labelled, assignment.said.settings.get("totals"), raw=False):
                if (count := count + len(batch.rows)) > MAX_GROUPS:
                    raise InputError(f"the table has more than the limit of {MAX_GROUPS:,} groups")
                lines.append(batch.lines)
                for column, cells in self.cells.items():
                    cells += batch.column(column)
        if not count:
            raise InputError("the table has a total but no groups")
        self.lines = np.concatenate(lines)

    def drop(self, row: int) -> None:
        self.lines = np.delete(self.lines, row)
        for cells in self.cells.values():
            del cells[row]

    def place(self, row: int) -> str:
        return f"line {self.lines[row]}"


def read_summary(assignment: Assignment) -> Groups:
    table, roles = assignment.table, assignment.roles
    labelled = [roles["group"]] if "group" in roles else assignment.name_candidates
    body, covariates = _Body(assignment, labelled), assignment.covariate_readers()
    measures = {role: column for role, column in roles.items() if role != "group"}
    reader = assignment.number_reader([*measures.values(), *covariates])
    values = {
        role: reader.column(
            body.cells[column], body.lines, table.label(column), _KINDS.get(role, Kind.SIGNED)
        )
        for role, column in measures.items()
    }
    counts = {
        assignment.label(role): int((np.abs(values[role]) > 0).sum()) for role in _MEASURED if role in values
    }
    notes = reader.percent_notes(counts, assignment.label("mean"))
    values = in_one_unit(assignment, values)
    for label in labelled:
        refuse_coefficients(body.cells[label], body.lines)
    values = _without_hidden_total(assignment, body, labelled, values)
    # A mean left blank or NA means no data, whatever else the row holds. A NaN is the trace of a failed sum.
    for row in np.flatnonzero(np.isnan(values["mean"])).tolist():
        if body.cells[roles["mean"]][row].strip().lower() != "nan":
            for column in values.values():
                column[row] = np.nan
    names = _names(assignment, labelled, body)
    level = stated_level(assignment, values)
    cells = {role: body.cells[column] for role, column in measures.items()}
    precision = Precision(assignment, cells, values, body.lines, level)
    source, form, columns = _in_a_form(assignment, precision)
    varied = {
        table.name(c): covariate.read(body.cells[c], body.lines, reader)
        for c, covariate in covariates.items()
    }
    groups = summaries(form, columns, names=names, covariates=varied, place=body.place)
    if source == "se" and role_of(assignment.header("se")) == "sd" and "se" not in assignment.said.roles:
        notes += (Note("sd-as-se", "With no sizes, the sd column is taken to describe the estimates."),)
    what = f"{len(groups):,} groups" + ("" if names else ", numbered by row")
    reading = assignment.account(what, _uses(assignment, source, precision), covariates)
    return replace(groups, reading=reading, notes=(*groups.notes, *notes))


def read_measures(assignment: Assignment, form: Form) -> Groups:
    """A row of counts, a ratio, a correlation or two arms for each group."""
    table, roles = assignment.table, assignment.roles
    labelled = [roles["group"]] if "group" in roles else assignment.name_candidates
    body, covariates = _Body(assignment, labelled), assignment.covariate_readers()
    measures = {role: column for role, column in roles.items() if role != "group"}
    reader = assignment.number_reader([*measures.values(), *covariates])
    values = {
        role: reader.column(
            body.cells[c], body.lines, table.label(c), COLUMNS[role].kind if role in COLUMNS else Kind.COUNT
        )
        for role, c in measures.items()
    }
    for size, others in NON_EVENTS.items():
        if others in values:
            values[size] = values[size.replace("n", "events")] + values.pop(others)
    values = _without_sum(assignment, body, labelled, values)
    names, level = _names(assignment, labelled, body), stated_level(assignment, values)
    values.pop("level", None)
    uses = [f"{assignment.label(role)} as {ROLES[role][0]}" for role in ("group", *measures) if role in roles]
    if level is not None:
        if "bounds" in assignment.said.settings:
            raise field_error("columns", "bounds cannot be used with ratios, whose bounds are normal")
        values["level"] = np.broadcast_to(np.where(level == 0.95, np.nan, level), body.lines.shape)
        uses.append(f"the bounds at {listed([percent(each) for each in np.unique(level[level > 0])], 3)}")
    varied = {
        table.name(c): covariate.read(body.cells[c], body.lines, reader)
        for c, covariate in covariates.items()
    }
    groups = summaries(form, values, names=names, covariates=varied, place=body.place)
    what = f"{len(groups):,} groups" + ("" if names else ", numbered by row")
    return replace(groups, reading=assignment.account(what, [f"column {uses[0]}", *uses[1:]], covariates))


def _without_sum(assignment: Assignment, body: _Body, labelled: list[int], values: Values) -> Values:
    """A row whose counts and sizes are all the sums of the others', whatever it is called."""
    additive = [
        np.nan_to_num(values[role]) for role in values if role.rstrip("12") in ("events", "n", "exposure")
    ]
    if len(additive) < 2 or body.lines.size < 3:
        return values
    sums = np.all([np.isclose(2 * column, column.sum(), rtol=1e-3) for column in additive], axis=0)
    return _without_row(assignment, body, labelled, values, int(sums.argmax()) if sums.sum() == 1 else None)


def _without_hidden_total(assignment: Assignment, body: _Body, labelled: list[int], values: Values) -> Values:
    names = body.cells[labelled[0]] if labelled else ["?"] * body.lines.size
    unnamed = np.array([not name.strip() for name in names])
    # Anything in proportion to the standard errors will do.
    se = values.get("se", values.get("margin"))
    if se is None and "variance" in values:
        se = np.sqrt(np.abs(values["variance"]))
    elif se is None and "lower" in values:
        se = values["upper"] - values["lower"]
    return _without_row(
        assignment, body, labelled, values, row_that_sums_up(unnamed, values["mean"], values.get("n"), se)
    )


def _without_row(
    assignment: Assignment, body: _Body, labelled: list[int], values: Values, row: int | None
) -> Values:
    said = assignment.said.settings.get("totals")
    if row is None or said == "keep":
        return values
    if said is None:
        raise summary_doubt(body.cells[labelled[0]][row] if labelled else "?", body.lines[row])
    assignment.table.skip(int(body.lines[row]), "a total")
    body.drop(row)
    return {role: np.delete(column, row) for role, column in values.items()}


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


def _names(assignment: Assignment, candidates: list[int], body: _Body) -> list[str] | None:
    """From the first candidate whose names are all different, with words preferred to numbers."""
    table, repeated = assignment.table, None
    for column in sorted(candidates, key=lambda column: all(map(is_number, body.cells[column][:20]))):
        names = [tidy_name(cell) or body.place(row) for row, cell in enumerate(body.cells[column])]
        if len(set(names)) == len(names):
            assignment.roles["group"] = column
            return names
        repeated = repeated or (column, names)
    if repeated is None:
        return None
    column, names = repeated
    could_be_raw = not assignment.form and role_of(assignment.header("mean")) == "value"
    if not ("group" in assignment.roles or role_of(table.header[column]) or could_be_raw):
        return None
    first, again = first_repeat(names)
    choices: dict[str, Choice] = {"each row is a group of its own": {"group": ""}}
    settled = assignment.form or assignment.said.roles.keys() & {"n", "mean", *SPREAD_ROLES}
    if not settled and not is_effect_size(assignment.header("mean")):
        choices["these are raw rows"] = {"group": table.handle(column), "value": assignment.handle("mean")}
    place = f"{body.place(again)}, column {table.label(column)}"
    raise Doubt(f"{place}: the name {quoted(names[again])} repeats {body.place(first)}", choices)
