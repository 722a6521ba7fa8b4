"""A table with one row a group: means with sizes, errors, variances or interval bounds."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...errors import ColumnsError, InputError, quoted
from ...numbers import percent
from ...numerics.arrays import Array
from ...records import Note
from ..forms import ESTIMATES, form_with
from ..groups import MAX_GROUPS, Groups, first_repeat, summaries
from .cells import Labels, NumberReader, categories, is_number, tidy_name
from .columns import Layout
from .precision import Precision
from .spellings import is_plain_mean, level_in, role_of
from .table import FileTable
from .totals import doubt, ends_in_summary, without_totals

_MEANINGS = {
    "group": "the name",
    "n": "the size",
    "mean": "the mean",
    "se": "the standard error",
    "variance": "the variance of the mean",
    "sd": "the sd of single observations",
    "sample_variance": "the variance of single observations",
}
# Below this size, bounds made with Student's t are over 5% wider than the normal's.
_SMALL = 25


def read_summary(table: FileTable, layout: Layout, bounds_level: float | None) -> Groups:
    labelled = [layout.roles["group"]] if "group" in layout.roles else layout.name_candidates
    cells, lines = _gather(table, layout, labelled)
    measures = {role: column for role, column in layout.roles.items() if role != "group"}
    numbers = _numbers(table, layout, cells, lines)
    last_name = cells[labelled[0]][-1] if labelled else "?"
    said = layout.options.get("totals")
    if said != "keep" and ends_in_summary(
        last_name, numbers[measures["mean"]], numbers.get(measures.get("n", -1))
    ):
        if said is None:
            raise doubt(last_name, lines[-1])
        table.skip(int(lines[-1]), "a total")
        cells, numbers = {c: v[:-1] for c, v in cells.items()}, {c: v[:-1] for c, v in numbers.items()}
    values = {role: numbers[column] for role, column in measures.items()}
    # A mean left blank or NA means no data, whatever else the row holds. A NaN is the trace of a failed sum.
    for row in np.flatnonzero(np.isnan(values["mean"])).tolist():
        if cells[measures["mean"]][row].strip().lower() != "nan":
            for column in values.values():
                column[row] = np.nan

    def place(row: int) -> str:
        return f"line {lines[row]}"

    level = bounds_level or ("lower" in measures and level_in(table.header[measures["lower"]])) or 0.95
    se = Precision(table, measures, cells, values, place, level).standard_errors()
    sd = np.sqrt(values["sample_variance"]) if "sample_variance" in values else values.get("sd")
    chosen, names = _names(table, layout, labelled, cells, place)
    covariates = {
        table.name(column): numbers[column].tolist()
        if column in numbers
        else categories(cells[column], Labels(table.label(column), layout.options.get("spelling")))
        for column in layout.covariates
    }
    columns = {"mean": values["mean"], "n": values.get("n"), "se": se, "sd": sd}
    given = {name: column for name, column in columns.items() if column is not None}
    known = se is not None and not is_plain_mean(table.header[measures["mean"]])
    form = ESTIMATES if known else form_with(given)
    groups = summaries(form, given, names=names, covariates=covariates, place=place)
    return _with_account(groups, table, replace(layout, roles=layout.roles | chosen), level)


def _with_account(groups: Groups, table: FileTable, layout: Layout, level: float) -> Groups:
    """Say how the columns were read, and what that reading takes on trust."""
    used = next((role for role in ("se", "variance", "lower") if role in layout.roles), None)
    meanings = {role: text for role, text in _MEANINGS.items() if role != "variance" or used == role}
    notes = groups.notes
    if used == "lower":
        meanings |= {"lower": f"the lower {percent(level)} normal bound", "upper": "the upper"}
        if ((groups.n > 0) & (groups.n < _SMALL)).any():
            notes += (Note("t-bounds", "If the bounds came from Student's t, give standard errors instead."),)
    elif used == "se" and role_of(table.header[layout.roles["se"]]) == "sd" and "n" not in layout.roles:
        notes += (
            Note(
                "sd-as-se",
                "With no sizes, the sd column is taken to describe the means; add n if it does not.",
            ),
        )
    numbered = "" if "group" in layout.roles else "; groups are numbered by row"
    reading = (
        f"Read {len(groups):,} groups, with column {', '.join(layout.describe(table, meanings))}{numbered}."
    )
    return replace(groups, reading=reading, notes=notes)


def _gather(table: FileTable, layout: Layout, labelled: list[int]) -> tuple[dict[int, list[str]], Array]:
    cells: dict[int, list[str]] = {c: [] for c in (*layout.roles.values(), *layout.covariates, *labelled)}
    lines, count = [], 0
    for batch in without_totals(table, labelled, layout.options.get("totals")):
        if (count := count + len(batch.rows)) > MAX_GROUPS:
            raise InputError(f"the table has more than the limit of {MAX_GROUPS:,} groups")
        lines.append(batch.lines)
        for column in cells:
            cells[column] += batch.column(column)
    if not count:
        raise InputError("the table has a total but no groups")
    return cells, np.concatenate(lines)


def _numbers(table: FileTable, layout: Layout, cells: dict[int, list[str]], lines: Array) -> dict[int, Array]:
    sample = (cell for column in layout.numeric for cell in cells[column][:500])
    reader = NumberReader(sample, table.separator, layout.options.get("decimal"))
    size = layout.roles.get("n")
    return {c: reader.column(cells[c], lines, table.label(c), counts=c == size) for c in layout.numeric}


def _names(
    table: FileTable,
    layout: Layout,
    candidates: list[int],
    cells: dict[int, list[str]],
    place: Callable[[int], str],
) -> tuple[dict[str, int], list[str] | None]:
    """The first candidate whose names are all different, with words preferred to numbers."""
    repeated = None
    for column in sorted(candidates, key=lambda column: all(map(is_number, cells[column][:20]))):
        names = [tidy_name(cell) or place(row) for row, cell in enumerate(cells[column])]
        if len(set(names)) == len(names):
            return {"group": column}, names
        repeated = repeated or (column, names)
    if repeated is None or not ("group" in layout.roles or role_of(table.header[repeated[0]])):
        return {}, None
    column, names = repeated
    first, again = first_repeat(names)
    raise ColumnsError(
        f"{place(again)}, column {table.label(column)}: "
        f"the name {quoted(names[again])} repeats {place(first)}",
        {
            "each row is a group of its own": "group=",
            "these are raw rows": f"group={table.handle(column)},value={table.handle(layout.roles['mean'])}",
        },
    )
