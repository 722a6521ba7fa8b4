"""A fit as the Pool screen shows it: beside each row of the table, and under it."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from partialpool.core.analysis.basis import on_fitted_scale, quantity
from partialpool.core.analysis.notes import show_tau, tau_summary
from partialpool.core.charts.chart import Chart, extent
from partialpool.core.charts.groups import no_effect, on_log_axis, quantity_label
from partialpool.core.charts.tau import tau_chart
from partialpool.core.errors import listed
from partialpool.core.model.interface import METHOD_LABELS
from partialpool.core.numbers import percent, rounded
from partialpool.core.numerics.interval import Interval
from partialpool.core.planning.charts import standing_chart
from partialpool.core.planning.variance_curve import VarianceCurve
from partialpool.core.scenario.request import Request

from ..output.document import Picture
from ..output.views.common import METHOD_STYLES, SIDE_MARKS, SIDES_MEAN, shared_precision
from ..output.views.compare import contrasts, verdict
from ..output.views.pool import moment_cells, moment_headings, moments_basis
from ..plots.axis import Axis
from ..plots.forest import LEAST_WIDTH, forest_row
from ..text import ALERT, FAINT, INTEGRATED, PLUGIN, RAW, STRONG, Line, fitted, printable, width_of
from .columns_shown import ColumnsShown

_MEASURED_ROWS = 100
# Further columns must leave the forest this much.
_AMPLE_FOREST = 36
OUTLYING, APART = "!", "×"
_KEYS = {"plugin": "━ ", "integrated": "├●┤ "}

# A group's place in the fit, or the name of a row that describes them all.
Row = int | str


class _Block(NamedTuple):
    """Columns of results under one title."""

    title: str
    style: str
    headings: Sequence[str]
    widths: Sequence[int]
    cells: Callable[[Row], Sequence[str]]

    @property
    def width(self) -> int:
        return sum(self.widths) + len(self.widths) + 1

    def line(self, cells: Sequence[str]) -> str:
        return " " + "".join(
            " " + printable(cell).rjust(size) for cell, size in zip(cells, self.widths, strict=True)
        )


class Overview:
    """Everything slow is done on construction, which happens off the thread that handles keys."""

    def __init__(self, request: Request, marks: Sequence[str]) -> None:
        self.request = request
        self.fit = fit = request.fit()
        self.population = fit.population
        self._index = dict(zip(fit.names, range(len(fit.groups)), strict=True))
        self._intervals, self._outlying, self._side = fit.intervals, fit.outlying, fit.side
        self._extent = extent(fit.plugin, fit.integrated, log=on_log_axis(fit))
        self._sample: list[Row] = [
            *range(0, len(self._index), 1 + len(self._index) // _MEASURED_ROWS),
            *self.population,
        ]
        self._numbers, self._layout = cache(self._numbers_of), cache(self._layout_for)
        self._moments = self._block(
            f"conditional on {moments_basis(fit)}",
            METHOD_STYLES["known" if fit.known else "plugin"],
            moment_headings(fit),
            self._moment_cells,
        )
        spread = tau_summary(fit) if fit.proper else "unbounded"
        self.tau = [
            (f"τ: plug-in {show_tau(fit, fit.tau.plugin)};", PLUGIN),
            (f" integrated {spread}", INTEGRATED),
        ]
        self.urgent = [*self._comparison([name for name in marks if name in self._index]), *self._alarms()]
        self.remarks = self._remarks()
        self.pictures = [Picture.of(chart, 7) for chart in self._charts()]

    def _charts(self) -> list[Chart]:
        fit = self.fit
        charts = [tau_chart(fit)] if fit.proper else []
        if (sizes := fit.groups.distinct_sizes) and fit.sigma2 is not None:
            charts.append(
                standing_chart(VarianceCurve(Fraction(fit.working_tau**2), Fraction(fit.sigma2)), sizes)
            )
        return charts

    def _comparison(self, marked: Sequence[str]) -> Line:
        if len(marked) != 2:
            return []
        fit, result = self.fit, self.fit.compare(*marked)
        said = [(verdict(result) + (" at the known τ." if fit.known else "."), STRONG)]
        for label, contrast in contrasts(fit, result).items():
            said += [(f"{label}:", STRONG)]
            said += [
                (f"{METHOD_LABELS[name]} {each.text()};", METHOD_STYLES[name])
                for name, each in contrast.items()
            ]
            said[-1] = (said[-1][0][:-1] + ".", said[-1][1])
        return said

    def _alarms(self) -> Line:
        return [
            (f"{OUTLYING} {found.text.removesuffix('.')} (ctrl+x)." if found.groups else found.text, ALERT)
            for found in self.fit.alarms
        ]

    def _remarks(self) -> Line:
        """What the numbers are, then what τ does to them, then what else no field shows."""
        fit, (about_tau, *notes) = self.fit, self.fit.notes
        first = [f"Shown: {quantity(fit)}."] if fit.settings.effects or fit.groups.within else []
        if fit.groups.measure or fit.scale.title:
            first = [
                f"Shown: {quantity(fit)}" + (f"; τ and sd{on_fitted_scale(fit)}." if fit.scale.title else ".")
            ]
        if fit.settings.apart:
            first.append(f"{APART} Set apart, unpooled: {listed(fit.settings.apart, 3)}.")
        first += [SIDES_MEAN] * bool(self._side.any())
        few = not fit.proper or any(note.code == "few-groups" for note in notes)
        elsewhere = {"few-groups", "tau-zero", *(finding.code for finding in fit.alarms)}
        rest = [note.text for note in notes if note.code not in elsewhere]
        rest += ["Checks has the coefficients."] * bool(fit.groups.covariates)
        return [
            (" ".join(first), FAINT),
            (about_tau.text + " With so few groups, see Priors (F7)." * few, "" if fit.proper else ALERT),
            (" ".join(rest), FAINT),
        ]

    def _at(self, row: Row) -> dict[str, Interval[float]]:
        if isinstance(row, str):
            return self.population[row]
        return {method: interval.at(row) for method, interval in self._intervals.items()}

    def _numbers_of(self, row: Row) -> dict[str, list[str]]:
        intervals = self._at(row)
        return {method: each.figures(shared_precision(intervals)) for method, each in intervals.items()}

    def _moment_cells(self, row: Row) -> Sequence[str]:
        if isinstance(row, int):
            return moment_cells(self.fit, row)
        one = self.population[row]["known" if self.fit.known else "plugin"]
        # A new group is one with no data.
        sd, shrinkage = (
            (one.sd, "") if self.population[row] is self.fit.mu else (self.fit.moments.tau, "1.000")
        )
        return [one.figures()[0], rounded(sd**2), rounded(sd), shrinkage]

    def _block(
        self, title: str, style: str, headings: Sequence[str], cells: Callable[[Row], Sequence[str]]
    ) -> _Block:
        columns = zip(headings, *map(cells, self._sample), strict=True)
        widths = [max(width_of(printable(cell)) for cell in column) for column in columns]
        widths[0] += max(0, width_of(printable(title)) + 1 - sum(widths) - len(widths))
        return _Block(title, style, headings, widths, cells)

    def _method(self, method: str, count: int) -> _Block:
        """With its estimate, or with its bounds alone."""
        title, headings = (
            _KEYS.get(method, "") + METHOD_LABELS[method],
            ("estimate", "lower", "upper")[-count:],
        )
        return self._block(
            title, METHOD_STYLES[method], headings, lambda row: self._numbers(row)[method][-count:]
        )

    def _observed(self, row: Row) -> list[str]:
        return ["" if isinstance(row, str) else rounded(self.fit.scale.reported(self.fit.groups.mean[row]))]

    def _widening(self, row: Row) -> list[str]:
        return ["" if isinstance(row, str) else rounded(self.fit.width_ratio[row], beside=1)]

    def _layout_for(self, shown: ColumnsShown, room: int) -> tuple[list[_Block], int]:
        """The most that fits, and the forest's width."""
        full = [self._method(method, 3) for method in self._intervals]
        brief = [*(self._method(method, 2) for method in list(self._intervals)[:-1]), full[-1]]
        observed = self._block("", RAW, ["observed"], self._observed)
        if self.fit.groups.measure:
            full.insert(0, observed)
        everything = [*full, self._block("times", "", ["wider"], self._widening), self._moments]
        least = [full[-1]], [self._method("integrated", 2)], list[_Block]()
        choices: list[tuple[list[_Block], int]] = {
            ColumnsShown.INTERVALS: [
                (everything, _AMPLE_FOREST), (full, _AMPLE_FOREST), (brief, LEAST_WIDTH),
                (full, 0), (brief, 0), (brief[-2:], 0),
            ],
            ColumnsShown.MOMENTS: [([self._moments], 0)],
            ColumnsShown.FOREST: [([observed, full[-1]], _AMPLE_FOREST), ([observed], 0)],
        }[shown] + [(blocks, 0) for blocks in least]  # fmt: skip
        for blocks, forest in choices:
            if (left := room - sum(block.width for block in blocks) - 2) >= forest or (
                not forest and left >= -1
            ):
                break
        return list(blocks), left if left >= LEAST_WIDTH else 0

    def least_room(self, shown: ColumnsShown) -> int:
        """For every number that is promised."""
        blocks = (
            [self._moments]
            if shown is ColumnsShown.MOMENTS
            else [self._method("plugin", 2), self._method("integrated", 3)]
        )
        return sum(block.width for block in blocks) + 1

    def corner(self, shown: ColumnsShown, room: int) -> str:
        """What the numbers are, where there is no forest to say so."""
        level = f"{percent(self.fit.settings.level)}, " * (shown is not ColumnsShown.MOMENTS)
        return "" if self._layout(shown, room)[1] else level + quantity_label(self.fit)

    def header(self, shown: ColumnsShown, room: int) -> tuple[Line, Line]:
        blocks, forest = self._layout(shown, room)
        titles = [
            (fitted(block.title, block.width, right=True), f"{STRONG} {block.style}") for block in blocks
        ]
        headings = [(block.line(block.headings), STRONG) for block in blocks]
        level = percent(self.fit.settings.level)
        names = (f"{level} for the {quantity_label(self.fit)}", f"{level}, {quantity_label(self.fit)}", level)
        if forest:
            name = next(name for name in map(printable, names) if len(name) <= forest)
            titles.append(("  " + name.center(forest), ""))
            headings.append(("  " + self._axis(forest).labels(), FAINT))
        return titles, headings

    def row(self, name: str, shown: ColumnsShown, room: int) -> Line:
        return [] if (j := self._index.get(name)) is None else self.results(j, shown, room)

    def results(self, row: Row, shown: ColumnsShown, room: int) -> Line:
        fit, (blocks, forest), mark = self.fit, self._layout(shown, room), (" ", "")
        if isinstance(row, int):
            odd = APART if fit.apart[row] else OUTLYING if self._outlying[row] else ""
            mark = (odd, ALERT) if odd else (SIDE_MARKS[self._side[row]] or " ", STRONG)
        line = [*((block.line(block.cells(row)), block.style) for block in blocks), mark]
        # μ has no place on an axis of effects.
        if forest and not (fit.settings.effects and isinstance(row, str) and self.population[row] is fit.mu):
            intervals = self._at(row)
            line += [
                (" ", ""),
                *forest_row(self._axis(forest), intervals["plugin"], intervals["integrated"], no_effect(fit)),
            ]
        return line

    def _axis(self, cells: int) -> Axis:
        return Axis.over(*self._extent, cells, on_log_axis(self.fit))
