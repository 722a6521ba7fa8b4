"""Sorting the table by one of its own columns, or by a result."""

from collections.abc import Callable
from functools import partial
from typing import Any

from textual.app import App

from partialpool.core.analysis.checked import CheckedFit
from partialpool.core.analysis.sorting import order_by
from partialpool.core.data.forms import PARENT
from partialpool.core.scenario.sheet import Sheet

from ..pasting import number_in
from ..workspace import Workspace
from .dialogs import Choice

# By their keys in `CheckedFit.sortable`. They sort with the highest first.
_RESULTS = {
    "estimate": "estimate",
    "lower": "lower bound",
    "upper": "upper bound",
    "variance": "conditional variance",
    "shrinkage": "shrinkage",
    "width_ratio": "times wider than the plug-in",
    "plugin_estimate": "plug-in estimate",
    "plugin_lower": "plug-in lower bound",
    "plugin_upper": "plug-in upper bound",
}


def _typed(sheet: Sheet, column: int) -> list[Any]:
    if sheet.columns[column] is PARENT:
        return list(map(sheet.parent, range(len(sheet.rows))))
    return [number_in(row[column]) if column else sheet.name(at) for at, row in enumerate(sheet.rows)]


def _result(sheet: Sheet, fit: CheckedFit, key: str) -> list[Any]:
    by_name = dict(zip(fit.names, fit.sortable()[key].tolist(), strict=True))
    return [by_name.get(sheet.name(row)) for row in range(len(sheet.rows))]


def ask_to_sort(app: App[Any], workspace: Workspace, cursor: int, fit: CheckedFit | None) -> None:
    """The estimate is offered first, then the column under the cursor."""
    sheet = workspace.scenario.sheet
    columns = sorted(range(len(sheet.columns)), key=lambda column: column != cursor)
    keys: list[tuple[str, Callable[[], list[Any]], bool]] = [
        (sheet.headers[column], partial(_typed, sheet, column), False)
        for column in columns
        if any(row[column] for row in sheet.rows) or not column
    ]
    if fit:
        results = [(label, partial(_result, sheet, fit, key), True) for key, label in _RESULTS.items()]
        keys = [results[0], *keys, *results[1:]]

    def chosen(index: int | None) -> None:
        if index is not None and workspace.scenario.sheet is sheet:
            _, values, descending = keys[index]
            order = order_by(cells := values(), descending=descending).tolist()
            if order == sorted(order):
                order = order_by(cells, descending=not descending).tolist()
            workspace.change_sheet(lambda sheet: sheet.reordered(order))

    app.push_screen(Choice("Sort by (the same again reverses):", [label for label, _, _ in keys]), chosen)
