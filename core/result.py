"""What every result can do, given that it names its own record, columns and charts."""

import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any, ClassVar
lazy from html import escape

lazy import narwhals
lazy from matplotlib import pyplot
lazy from matplotlib.axes import Axes

from .charts.chart import Charts
from .errors import InputError, escape_controls, field_error
from .records import Columns, Record
from .vocabulary import FRAME_LIBRARIES, choice
lazy from .charts.image import axes_for, draw, layout_for, size_of

_ROWS_SHOWN = 12


class Result:
    # The columns that stand for it in a notebook, where it has them.
    SHOWN: ClassVar[Sequence[str]] = ()

    def record(self) -> Record:
        """For JSON."""
        raise NotImplementedError

    def columns(self) -> Columns:
        """For CSV and data frames."""
        raise NotImplementedError

    def charts(self) -> Charts:
        """The main one first."""
        return {}

    def caption(self) -> str:
        """What it is, and what it assumed."""
        raise NotImplementedError

    @property
    def frame_library(self) -> str | None:
        """That of the frame which its data came in."""
        return None

    @property
    def labels(self) -> Mapping[str, Any]:
        """Each group's name as that frame held it, such as a number."""
        return {}

    def plot(self, ax: Axes | None = None, which: str | None = None) -> Axes:
        """Draw one of its charts, by default the main one, on these axes or on new ones."""
        if not (charts := self.charts()):
            raise InputError("this result has no plot")
        chart = charts[choice(next(iter(charts)) if which is None else which, tuple(charts), "which")]()
        if ax is None:
            size = size_of(chart)
            ax = axes_for(chart, pyplot.figure(figsize=size, layout=layout_for([chart])), size[0])
        elif not isinstance(ax, Axes):
            raise field_error("ax", f"must be matplotlib's Axes, not {type(ax).__name__}")
        draw(chart, ax)
        return ax

    def to_frame(self, library: str | None = None) -> Any:
        """The table that CSV holds, in the library that the data came in, or else the one in use."""
        installed = [name for name in FRAME_LIBRARIES if find_spec(name)]
        usual = next((name for name in installed if name in sys.modules), next(iter(installed), "pandas"))
        chosen = choice(
            (self.frame_library or usual) if library is None else library, FRAME_LIBRARIES, "library"
        )
        if chosen not in installed:
            raise InputError(f"a data frame needs {chosen}; install it with: pip install {chosen}")
        data = {name: _plain(values) for name, values in self.columns().flat().items()}
        labels = self.labels
        for name in data.keys() & {"name", "first", "second"}:
            if labels.keys() >= set(data[name]) - {None}:
                data[name] = list(map(labels.get, data[name]))
        return narwhals.from_dict(data, backend=import_module(chosen)).to_native()

    def _opening_rows(self) -> tuple[list[list[str]], str]:
        """The header and the first rows as text, and how many more there are."""
        columns = Columns(self.columns().flat())
        names = [name for name in self.SHOWN if name in columns] or list(columns)
        cells = [[name, *map(_cell, columns[name][:_ROWS_SHOWN])] for name in names]
        rows = zip(*(column for column in cells if any(column[1:])), strict=True)
        rest = columns.count - _ROWS_SHOWN
        return list(map(list, rows)), f"… and {rest:,} more rows" if rest > 0 else ""

    def __repr__(self) -> str:
        rows, rest = self._opening_rows()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.rjust, row, widths, strict=True)) for row in rows]
        return "\n".join(filter(None, [escape_controls(self.caption()), *lines, rest]))

    def _repr_html_(self) -> str:

        def tagged(tag: str, texts: Sequence[str]) -> str:
            return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)

        rows, rest = self._opening_rows()
        body = "".join(f"<tr>{tagged('td' if place else 'th', row)}</tr>" for place, row in enumerate(rows))
        # The classes keep a notebook from typesetting a name such as $x$.
        table = f"{tagged('p', [self.caption()])}<table>{body}</table>{tagged('p', [rest] if rest else [])}"
        return f'<div class="tex2jax_ignore mathjax_ignore">{table}</div>'


def _plain(values: Any) -> Any:
    if hasattr(values, "dtype"):
        return values
    return ["; ".join(value) if isinstance(value, list) else value for value in values]


def _cell(value: Any) -> str:
    if value is None or value != value:
        return ""
    return f"{value:.4g}" if isinstance(value, float) else escape_controls(str(value))
