"""A fit as the Pool screen shows it: beside each row of the table, and in the panels below."""

from collections.abc import Sequence
from fractions import Fraction

from partialpool.core.analysis.basis import on_fitted_scale, quantity
from partialpool.core.analysis.notes import show_tau, tau_summary
from partialpool.core.errors import listed
from partialpool.core.model.methods import METHOD_LABELS
from partialpool.core.numbers import percent, rounded
from partialpool.core.numerics.interval import Interval
from partialpool.core.planning.variance_curve import VarianceCurve
from partialpool.core.scenario.request import Request

from ..output.views.common import METHOD_STYLES, bounds, estimate, shared_precision
from ..output.views.compare import contrasts, verdict
from ..output.views.plan import standing_chart
from ..output.views.pool import on_log_axis
from ..output.views.tau import tau_chart
from ..plots.axis import Axis
from ..plots.chart import Chart
from ..plots.forest import extent, forest_row
from ..text import ALERT, FAINT, INTEGRATED, PLUGIN, STRONG, Line, fitted, printable, wrapped

_MEASURED_ROWS = 100
_LEAST_FOREST = 12
OUTLYING, APART = "!", "×"
_KEYS = {"plugin": "━ ", "integrated": "├ "}
_SHORT_LABELS = METHOD_LABELS | {"integrated": "integr."}


class Overview:
    """Everything slow is done on construction, which happens off the thread that handles keys."""

    def __init__(self, request: Request, marks: Sequence[str]) -> None:
        self.request = request
        self.fit = fit = request.fit()
        self.notes = fit.notes
        self._index = {name: j for j, name in enumerate(fit.groups.names)}
        self._intervals = fit.intervals
        self._methods = list(self._intervals)
        marked = [name for name in marks if name in self._index]
        self._comparison = fit.compare(*marked) if len(marked) == 2 else None
        self._extent = extent(fit.plugin, fit.integrated, log=on_log_axis(fit))
        self._population = [("μ", fit.mu), ("new", fit.new_group)]
        self._ratio, self._outlying = fit.width_ratio, fit.outlying
        self._shrinkage = {"plugin": fit.shrinkage}
        if (tau2 := fit.settings.tau2) is not None:
            self._shrinkage["known"] = fit.shrinkage_at(
                tau2, fit.se if fit.groups.counted else fit.shrinking().se
            )
        sample = [
            self._numbers(j) for j in range(0, len(self._index), 1 + len(self._index) // _MEASURED_ROWS)
        ]
        self._digits = max(
            5, *(len(printable(text)) for row in sample for numbers in row for text in numbers)
        )
        self.tau_chart = tau_chart(fit) if fit.proper else None
        self.variance_chart = self._variance_chart()

    @property
    def warnings(self) -> list[str]:
        return [
            f"{OUTLYING} {finding.text.removesuffix('.')} (ctrl+x)." if finding.groups else finding.text
            for finding in self.fit.alarms
        ]

    @property
    def assumptions(self) -> list[str]:
        """Those that no field shows, and the notes that are not said elsewhere on the screen."""
        fit = self.fit
        said = [f"Shown: {quantity(fit)}."] if fit.settings.effects or fit.groups.within else []
        if fit.groups.measure or fit.scale.title:
            said = [
                f"Shown: {quantity(fit)}" + (f"; τ and sd{on_fitted_scale(fit)}." if fit.scale.title else ".")
            ]
        if fit.settings.apart:
            said.append(f"{APART} Set apart, unpooled: {listed(fit.settings.apart, 3)}.")
        elsewhere = {"few-groups", "tau-zero", *(finding.code for finding in fit.alarms)}
        return said + [note.text for note in self.notes[1:] if note.code not in elsewhere]

    def _variance_chart(self) -> Chart | None:
        fit = self.fit
        sizes = fit.groups.distinct_sizes
        if not sizes or fit.sigma2 is None:
            return None
        return standing_chart(VarianceCurve(Fraction(fit.working_tau**2), Fraction(fit.sigma2)), sizes)

    def _numbers(self, j: int) -> list[list[str]]:
        intervals = {method: interval.at(j) for method, interval in self._intervals.items()}
        beside = shared_precision(intervals)
        return [
            [rounded(value, beside=beside) for value in (i.estimate, i.lower, i.upper)]
            for i in intervals.values()
        ]

    def _plan(self, room: int) -> tuple[int, int, bool, int]:
        """The first method shown, how many numbers for each, whether extras fit, and the forest's width."""
        count, each = len(self._methods), self._digits + 1
        for first, numbers, extras in ((0, 3, True), (0, 2, False), (count - 2, 2, False)):
            left = room - (count - first) * (numbers * each + 1) - 13 * extras - 1
            if left >= (36 if extras else _LEAST_FOREST):
                return first, numbers, extras, left
        if left < 0:
            first, left = count - 1, left + 2 * each + 1
        return first, 2, False, left if left > 5 else 0

    def header(self, room: int) -> Line:
        first, numbers, extras, forest = self._plan(room)
        span = numbers * (self._digits + 1) + 1
        line = [
            (
                fitted(_KEYS.get(method, "") + METHOD_LABELS[method], span, right=True),
                f"{STRONG} {METHOD_STYLES[method]}",
            )
            for method in self._methods[first:]
        ]
        level = percent(self.fit.settings.level)
        of = "for b" if self.fit.settings.effects else "for θ"
        return [
            *line,
            (" shrink" * extras, f"{STRONG} {PLUGIN}"),
            (" wider" * extras, STRONG),
            (f"{level} {of}".center(forest + 1) if forest > 11 else "", FAINT),
        ]

    def row(self, name: str, room: int) -> Line:
        if (j := self._index.get(name)) is None:
            return []
        first, numbers, extras, forest = self._plan(room)
        line: Line = [(APART if self.fit.apart[j] else OUTLYING if self._outlying[j] else " ", ALERT)]
        for place, (texts, method) in enumerate(
            list(zip(self._numbers(j), self._methods, strict=True))[first:]
        ):
            cells = "".join(" " + printable(text).rjust(self._digits) for text in texts[-numbers:])
            line.append((" " + cells if place else cells, METHOD_STYLES[method]))
        if extras:
            line.append(
                (f"{self._shrinkage['plugin'][j]:7.2f}{printable(rounded(self._ratio[j], beside=1)):>6}", "")
            )
        if forest:
            line += [
                (" ", ""),
                *forest_row(self._axis(forest), self.fit.plugin.at(j), self.fit.integrated.at(j)),
            ]
        return line

    def _axis(self, cells: int) -> Axis:
        return Axis.over(*self._extent, cells, on_log_axis(self.fit))

    def axis(self, room: int) -> Line:
        forest = self._plan(room)[3]
        return [(" " * (room - forest) + self._axis(forest).labels(), FAINT)] if forest else []

    def details(self, selected: str, width: int, height: int) -> list[Line]:
        """The marked pair's difference, or the selected group's moments; then the population."""
        fit = self.fit
        lines: list[Line] = []
        if result := self._comparison:
            lines += wrapped(verdict(result) + (" at the known τ" if fit.known else ""), width, STRONG)
            shown = contrasts(fit, result)
            # With two contrasts there is room for one method of each.
            methods = [fit.leading_method] if len(shown) > 1 else self._methods
            for label, contrast in shown.items():
                lines.append([(label + f"  {_SHORT_LABELS[methods[0]]}" * (len(shown) > 1), STRONG)])
                lines += [
                    _line(_SHORT_LABELS[m] * (len(shown) == 1), contrast[m], METHOD_STYLES[m])
                    for m in methods
                ]
        elif (j := self._index.get(selected)) is not None:
            # Beside the name stands the shrinkage at the τ that the user gave, or else the plug-in's.
            method = "known" if fit.known else "plugin"
            facts = f"  {_SHORT_LABELS[method]} shrinks {self._shrinkage[method][j]:.2f}"
            lines.append(
                [(fitted(selected, width - len(facts)).rstrip(), STRONG), (facts, METHOD_STYLES[method])]
            )
            for method, interval in self._intervals.items():
                one, style = interval.at(j), METHOD_STYLES[method]
                lines.append(
                    [
                        (f"{_SHORT_LABELS[method]:<8}", FAINT),
                        (f"{estimate(one)}  sd {rounded(one.sd)}", style),
                    ]
                )
                if method == "known":
                    lines.append([(" " * 8 + bounds(one), style)])
        spread = tau_summary(fit) if fit.proper else "unbounded"
        rest = [
            [(fitted("τ", 4), FAINT), (spread, INTEGRATED)],
            [(" " * 4, ""), (f"{show_tau(fit, fit.tau.plugin)} plug-in", PLUGIN)],
        ]
        roomy = len(lines) + len(rest) + 2 * len(self._population) <= height
        for name, pair in self._population:
            rest += [_line(name, pair.integrated, INTEGRATED), *[_line("", pair.plugin, PLUGIN)] * roomy]
        return lines + [[]] * (len(lines) + len(rest) < height) + rest


def _line(label: str, interval: Interval[float], style: str) -> Line:
    return [
        (label.ljust(3) + " ", FAINT),
        (f"{estimate(interval)} ({bounds(interval, joint=', ')})", style),
    ]
