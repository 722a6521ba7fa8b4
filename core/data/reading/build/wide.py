"""Tables with a column, or a row, of observations for each group."""

from collections import Counter
from dataclasses import replace

import numpy as np

from ....errors import InputError, field_error
from ...groups import Groups
from ...rows import Rows
from ...tally import Tally, are_counts
from ..asking import Doubt
from ..guards.totals import is_statistic, is_summary_name, without_totals
from ..roles.assignment import Assignment
from ..roles.profile import Profile
from ..sources.labels import Labels
from ..sources.table import FileTable
from ..spellings import role_of


def read_wide(assignment: Assignment) -> Groups:
    table, settings = assignment.table, assignment.said.settings
    by_rows = settings["wide"] == "rows"
    if strays := sorted(assignment.roles.keys() - ({"group"} if by_rows else set())):
        raise field_error("columns", f"{strays[0]} cannot be used with wide={settings['wide']}")
    if not table.named and "header" not in settings:
        _refuse_numbers_as_header(assignment)
    if by_rows and "group" not in assignment.said.roles and (label := _row_label(assignment)):
        assignment.roles["group"] = label.column
    columns = [profile.column for profile in assignment.free if _holds_observations(profile, assignment)]
    if not columns:
        raise InputError("no column holds observations")
    names = [] if by_rows else _column_names(table, columns)
    group, covariates = assignment.roles.get("group"), assignment.covariate_readers()
    reader = assignment.number_reader([*columns, *covariates])
    labels = Labels("of names", settings.get("spelling"))
    tally = Tally(
        [table.name(column) for column in covariates],
        labels.group_name,
        table.line_word,
        assignment.category_orders,
    )
    labelled = sorted({0, *assignment.roles.values()} - {*columns, *covariates})
    rows_read, nonzero = 0, Counter[str]()
    for batch in without_totals(table, labelled, settings.get("totals"), raw=not by_rows):
        count = len(batch)
        values = np.column_stack(
            [reader.column(batch.column(c), batch.lines, table.label(c)) for c in columns]
        )
        nonzero.update(
            dict(zip(map(table.label, columns), (np.abs(values) > 0).sum(axis=0).tolist(), strict=True))
        )
        if by_rows:
            names = (
                list(map(str, range(rows_read + 1, rows_read + count + 1)))
                if group is None
                else batch.column(group)
            )
        tally.meet(names, batch.lines if by_rows else np.full(len(names), batch.lines[0]))
        # A blank only ends a short group, so it is no missing value.
        row, column = np.nonzero(~np.isnan(values))
        varied = [covariate.read(batch.column(c), batch.lines, reader) for c, covariate in covariates.items()]
        labels_here = [names[place] for place in (row if by_rows else column)]
        tally.add(
            Rows(labels_here, values[row, column], batch.lines[row], [np.asarray(v)[row] for v in varied])
        )
        rows_read += count
    (counted,) = are_counts([tally.binary], as_normal="binary" in settings)
    groups, notes = tally.groups(counted=counted), reader.percent_notes(nonzero)
    uses = [f"a {'row' if by_rows else 'column'} for each group, in column {table.labels(columns, 6)}"]
    if group is not None:
        uses.append(f"{table.label(group)} as the name")
    what = f"{groups.n.sum():,.0f} observations in {len(groups):,} groups"
    return replace(
        groups, read_as=assignment.account(what, uses, covariates, columns), notes=(*groups.notes, *notes)
    )


def _refuse_numbers_as_header(assignment: Assignment) -> None:
    """A first row such as 2019, 2020, 2021 or 101, 205, 307 may name the columns."""
    values = np.column_stack([profile.values for profile in assignment.profiles if profile.is_numeric])
    first, rest = values[0][~np.isnan(values[0])], values[1:]
    if first.size < 2 or (first != np.round(first)).any() or np.unique(first).size < first.size:
        return
    if (np.diff(first) == np.diff(first)[0]).all() or (np.nan_to_num(rest) % 1).any(axis=1).all():
        choices = {"it is the header": {"header": "first"}, "it is data": {"header": "none"}}
        place = assignment.table.place(assignment.table.first.lines[0])
        raise Doubt(f"{place} holds whole numbers that may name the columns", choices)


def _row_label(assignment: Assignment) -> Profile | None:
    free = assignment.free
    named = [profile for profile in free if role_of(profile.header) == "group"]
    labels = [*named, *(profile for profile in free if profile.is_text)]
    first = free[0]
    if first.is_whole and not first.recurs and _stands_out(first, free[1:]):
        labels.append(first)
    return next((profile for profile in labels if not profile.recurs), labels[0] if labels else None)


def _stands_out(first: Profile, others: list[Profile]) -> bool:
    """Whether a first column of whole numbers labels the rows, and is not the first replicate."""
    stems = {profile.stem for profile in others if profile.is_numeric}
    return first.counts_rows or (len(stems) == 1 and first.stem not in stems)


def _holds_observations(profile: Profile, assignment: Assignment) -> bool:
    """Not a name, an index, a date, or a summary of the other columns."""
    if profile.is_empty:
        return not assignment.table.complete
    numbers_rows = profile.counts_rows and profile.numbers.size > 2
    if profile.column == 0 and (numbers_rows or role_of(profile.header) == "group"):
        return False
    return profile.is_numeric and not (
        profile.is_index or profile.is_time or _summarises(profile, assignment)
    )


def _summarises(profile: Profile, assignment: Assignment) -> bool:
    """A column called SD or N may be a group's, unless a Mean or a Total stands in the header too."""
    return is_statistic(profile.header) and any(map(is_summary_name, assignment.table.header))


def _column_names(table: FileTable, columns: list[int]) -> list[str]:
    if table.named and (nameless := [column for column in columns if not table.header[column]]):
        raise InputError(
            f"column {nameless[0] + 1} holds observations, but has no header to name their group"
        )
    return list(map(table.name, columns))
