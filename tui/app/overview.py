"""A fit as the Pool screen shows it: beside each row of the table, and under it."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache

import numpy as np

from partialpool.core.analysis.basis import basis_of_intervals, quantity
from partialpool.core.analysis.notes import show_tau, tau_summary
from partialpool.core.charts.chart import Chart, extent
from partialpool.core.charts.groups import no_effect, on_log_axis
from partialpool.core.charts.tau import tau_chart
from partialpool.core.errors import listed
from partialpool.core.model.interface import METHOD_LABELS
from partialpool.core.numbers import percent
from partialpool.core.planning.charts import standing_chart
from partialpool.core.planning.variance_curve import VarianceCurve
from partialpool.core.scenario.request import Request

from ..output.document import Column, Picture, Table
from ..output.views.columns import FitColumns
from ..output.views.common import METHOD_STYLES, SIDES_MEAN
from ..output.views.compare import contrasts, verdict
from ..output.views.pool import centre_name
from ..output.views.tables import heterogeneity_sentence
from ..plots.axis import Axis
from ..plots.forest import LEAST_WIDTH, forest_row
from ..text import ALERT, FAINT, INTEGRATED, PLUGIN, RAW, STRONG, Line, Span
from .columns_shown import ColumnsShown

# Further columns must leave the forest this much.
_AMPLE_FOREST = 36
OUTLYING, APART = "!", "×"
_MARKS = {"apart": (APART, ALERT), "outlier": (OUTLYING, ALERT), "": (" ", "")}
# A gap before the numbers, and the mark and a gap after them.
_MARGINS = 4
_LEGEND_WIDTH = 24
# Names are cut short to keep the numbers that fit in this much.
_USUAL_ROOM = 46


class Overview:
    """Everything slow is done on construction, which happens off the thread that handles keys."""

    def __init__(self, request: Request, marks: Sequence[str]) -> None:
        self.request = request
        self.fit = fit = request.fit()
        self.population = list(fit.population)
        self._columns = FitColumns(fit)
        self._index = dict(zip(fit.names, range(len(fit.groups)), strict=True))
        self._marks, self._moments = self._columns.marks, self._columns.moments()
        self._extent = extent(fit.plugin, fit.integrated, log=on_log_axis(fit))
        self._layout = cache(self._layout_for)
        self.tau = self._about_tau()
        self._parents = {
            name: row
            for row, name in enumerate(fit.parents.names if fit.parents else (), self._columns.first_parent)
        }
        self.foot = [*self._comparison([name for name in marks if name in self._index]), *self._sentences()]
        self.pictures = [Picture.of(chart, 7) for chart in self._charts()]

    def _about_tau(self) -> Line:
        """Where room is short, only its last part is shown."""
        fit = self.fit
        own, above = (
            tau_summary(fit, tau) if fit.proper else "unbounded" for tau in (fit.tau, fit.tau_parent)
        )
        line = [("τ:", ""), *([(f" yours {fit.moments.tau:.4g};", RAW)] if fit.known else [])]
        if fit.tau_parent:
            return [*line, (f" groups {own};", INTEGRATED), (f" parents {above}", INTEGRATED)]
        return [
            *line,
            (f" plug-in {show_tau(fit, fit.tau.plugin)};", PLUGIN),
            (f" integrated {own}", INTEGRATED),
        ]

    def _charts(self) -> list[Chart]:
        fit = self.fit
        charts = [tau_chart(fit)] if fit.proper else []
        if (sizes := fit.groups.distinct_sizes) and fit.sigma2 is not None:
            charts.append(
                standing_chart(VarianceCurve(Fraction(fit.working_tau**2), Fraction(fit.sigma2)), sizes)
            )
        return charts

    def _comparison(self, marked: Sequence[str]) -> list[Line]:
        if len(marked) != 2:
            return []
        fit, result = self.fit, self.fit.compare(*marked)
        said = [[(verdict(result) + (" at your τ." if fit.known else "."), STRONG)]]
        for label, contrast in contrasts(fit, result).items():
            methods = (fit.leading_method, "plugin")
            each = [
                (f"{METHOD_LABELS[name]} {contrast[name].text()}{end}", METHOD_STYLES[name])
                for name, end in zip(methods, ";.", strict=True)
            ]
            said.append([(f"{label}:", STRONG), *each])
        return said

    def _sentences(self) -> list[Line]:
        """In order of how much each could change the reader's conclusion."""
        fit, said = self.fit, list[Span]()
        for note in fit.warnings:
            said.append(
                (f"{OUTLYING} {note.text} (ctrl+x)" if note.code == "outlying-group" else note.text, ALERT)
            )
        if fit.main_note not in fit.warnings:
            said.append((fit.main_note.text, ""))
        if fit.known:
            said.append(
                (
                    f"The variance holds {centre_name(fit)} fixed; the interval allows for doubt about it.",
                    FAINT,
                )
            )
        if fit.settings.apart:
            said.append((f"{APART} Set apart, unpooled: {listed(fit.settings.apart, 3)}.", FAINT))
        if fit.settings.effects or fit.groups.within or fit.groups.measure or fit.scale.title:
            said.append((f"Shown: {quantity(fit)}.", FAINT))
        if fit.side.any():
            said.append((SIDES_MEAN, FAINT))
        said += [(note.text, FAINT) for note in fit.notes if note not in (fit.main_note, *fit.warnings)]
        if fit.groups.of_studies:
            said.append((heterogeneity_sentence(fit), FAINT))
        if fit.groups.covariates:
            said.append(("Checks (F6) has the coefficients, subgroups and tests.", FAINT))
        return [[span] for span in (*said, (basis_of_intervals(fit), FAINT))]

    def _choices(self, shown: ColumnsShown) -> list[tuple[list[Column], int]]:
        """From the fullest to the least, each with the width of forest that it must leave."""
        columns, moments, methods = self._columns, self._moments, self.fit.settings.methods
        level = percent(self.fit.settings.level)
        whole = {
            name: columns.interval(name, f"{METHOD_LABELS[name]}\nestimate ({level})") for name in methods
        }
        bounds = {name: columns.bounds(name, f"{METHOD_LABELS[name]}\n{level}") for name in methods}
        observed = [columns.observed] if self.fit.groups.measure else []
        full, brief = [*observed, *whole.values()], [bounds["plugin"], whole["integrated"]]
        if shown is ColumnsShown.FOREST:
            return [([columns.observed, whole["integrated"]], _AMPLE_FOREST), ([columns.observed], 0)]
        if shown is ColumnsShown.INTERVALS:
            return [
                ([*full, columns.widening, *moments.values()], _AMPLE_FOREST), (full, _AMPLE_FOREST),
                (brief, LEAST_WIDTH), (full, 0), (brief, 0), ([bounds["plugin"], bounds["integrated"]], 0),
                ([whole["integrated"]], 0), ([bounds["integrated"]], 0),
            ]  # fmt: skip
        both = [moments["mean"], moments["variance"]]
        if not self.fit.known:
            return [([*moments.values(), bounds["plugin"]], 0), (list(moments.values()), 0), (both, 0)]
        short = [column._replace(heading=column.heading.replace("conditional", "cond.")) for column in both]
        return [
            ([*moments.values(), *bounds.values()], _AMPLE_FOREST),
            ([*both, *bounds.values()], _AMPLE_FOREST),
            ([*both, bounds["known"]], _LEGEND_WIDTH), ([*short, bounds["known"]], LEAST_WIDTH),
            ([*short, *bounds.values()], 0), ([*short, bounds["known"], bounds["integrated"]], 0),
            ([*short, bounds["known"]], 0), (short, 0),
        ]  # fmt: skip

    def _table(self, columns: Sequence[Column]) -> Table:
        """Its headings always take two lines."""
        first = columns[0]._replace(heading=" \n" * ("\n" not in columns[0].heading) + columns[0].heading)
        return Table.of_columns([first, *columns[1:]], np.arange(len(self._columns.names)), name_at=None)

    def _layout_for(self, shown: ColumnsShown, room: int) -> tuple[Table, int]:
        """The most that fits, and the forest's width."""
        for columns, forest in self._choices(shown):
            table = self._table(columns)
            if (left := room - table.width - _MARGINS) >= (forest or -1):
                break
        return table, left if left >= LEAST_WIDTH else 0

    def least_room(self, shown: ColumnsShown) -> int:
        """For every number that is promised."""
        return (
            self._layout(shown, _USUAL_ROOM)[0].width + _MARGINS - 1
            if shown is not ColumnsShown.FOREST
            else 0
        )

    def header(self, line: int, shown: ColumnsShown, room: int) -> Line:
        table, forest = self._layout(shown, room)
        over = [(self._axis(forest).labels(), FAINT)] if line and forest else []
        if forest and not line:
            over = [
                ("━ plug-in ", PLUGIN),
                ("├●┤ integrated" if forest >= _LEGEND_WIDTH else "├●┤ int.", INTEGRATED),
            ]
        return [("  ", ""), *table.line(line), ("  ", ""), *over]

    def row(self, name: str, shown: ColumnsShown, room: int) -> Line:
        return [] if (j := self._index.get(name)) is None else self._results(j, shown, room)

    def parent_row(self, name: str, shown: ColumnsShown, room: int) -> Line:
        return [] if (row := self._parents.get(name)) is None else self._results(row, shown, room)

    def population_row(self, place: int, shown: ColumnsShown, room: int) -> Line:
        return self._results(len(self._index) + place, shown, room)

    def _results(self, row: int, shown: ColumnsShown, room: int) -> Line:
        fit, (table, forest) = self.fit, self._layout(shown, room)
        mark = self._marks[row] if row < len(self._index) else ""
        line = [("  ", ""), *table.line(table.height - table.count + row), _MARKS.get(mark, (mark, STRONG))]
        # μ has no place on an axis of effects.
        if forest and not (fit.settings.effects and row == len(self._index)):
            plugin, integrated = (
                self._columns.intervals[method].at(row) for method in ("plugin", "integrated")
            )
            line += [(" ", ""), *forest_row(self._axis(forest), plugin, integrated, no_effect(fit))]
        return line

    def _axis(self, cells: int) -> Axis:
        return Axis.over(*self._extent, cells, on_log_axis(self.fit))
