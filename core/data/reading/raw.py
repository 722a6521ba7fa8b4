"""A table with one row an observation, streamed."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ..groups import Groups
from ..tally import Rows, Tally
from .cells import Labels, NumberReader, categories
from .columns import Layout
from .table import FileTable
from .totals import without_totals


def read_raw(table: FileTable, layout: Layout) -> Groups:
    group, value = layout.roles["group"], layout.roles["value"]
    labels = {
        column: Labels(table.label(column), layout.options.get("spelling"))
        for column in (group, *layout.covariates)
    }
    numeric = layout.numeric
    sample = (cell for column in numeric for cell in table.first.column(column))
    reader = NumberReader(sample, table.separator, layout.options.get("decimal"))
    tally = Tally(
        [table.name(column) for column in layout.covariates],
        labels[group].group_name,
        "line",
    )
    # A spreadsheet writes "Total" in its first column, whichever holds the groups.
    labelled = list({group, 0} - {*numeric, *layout.covariates})
    with _collector_paused():
        for batch in without_totals(table, labelled, layout.options.get("totals")):
            numbers = {c: reader.column(batch.column(c), batch.lines, table.label(c)) for c in numeric}
            covariates = [
                categories(batch.column(column), labels[column]) if category else numbers[column]
                for column, category in layout.covariates.items()
            ]
            tally.add(Rows(batch.column(group), numbers[value], batch.lines, covariates))
    groups = tally.groups()
    parts = layout.describe(table, {"group": "the group", "value": "one observation"})
    counts = f"{groups.n.sum():,.0f} raw rows in {len(groups):,} groups"
    return replace(groups, reading=f"Read {counts}, with column {', '.join(parts)}.")


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Rows hold no cycles, and searching them for some takes a third of the reading time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
