"""A fit as the Pool screen shows it: beside each row of the table, and in the panels below."""

from collections.abc import Sequence

from partialpool.core.analysis.notes import show_tau, tau_summary
from partialpool.core.fit import Fit
from partialpool.core.numbers import percent, rounded
from partialpool.core.numerics.interval import Interval
from partialpool.core.planning.sizes import Plan, plan

from ...plots.axis import Axis
from ...plots.chart import Chart
from ...plots.forest import extent, forest_row
from ...text import FAINT, INTEGRATED, PLUGIN, RAW, STRONG, Line, fitted, printable, wrapped
from .common import bounds, estimate, precision
from .compare import verdict
from .plan import variance_chart
from .pool import tau_chart

_MEASURED_ROWS = 100
_LEAST_FOREST = 12


class Overview:
    """Everything slow is done on construction, which happens off the thread that handles keys."""

    def __init__(self, fit: Fit, marks: Sequence[str]) -> None:
        self.fit, self.notes = fit, fit.notes
        self._index = {name: j for j, name in enumerate(fit.groups.names)}
        self._methods = [("━ plug-in", fit.plugin, PLUGIN), ("├ integrated", fit.integrated, INTEGRATED)]
        if fit.known:
            self._methods.insert(0, ("known τ", fit.known, RAW))
        marked = [name for name in marks if name in self._index]
        self._comparison = fit.compare(*marked) if len(marked) == 2 else None
        self._extent = extent(fit.plugin, fit.integrated)
        self._population = [("μ", fit.mu), ("new", fit.new_group)]
        self._ratio, self._shrinkage = fit.width_ratio, fit.shrinkage
        sample = [
            self._numbers(j) for j in range(0, len(self._index), 1 + len(self._index) // _MEASURED_ROWS)
        ]
        self._digits = max(
            5, *(len(printable(text)) for row in sample for numbers in row for text in numbers)
        )
        self.tau_chart = tau_chart(fit) if fit.proper else None
        self.variance_chart = self._variance_chart()

    def _variance_chart(self) -> Chart | None:
        fit = self.fit
        sizes = fit.groups.distinct_sizes
        if not sizes or fit.sigma2 is None:
            return None
        curve: Plan = plan(tau2=fit.working_tau**2, sigma2=fit.sigma2, variance=1e100)
        return variance_chart(curve, sizes=sizes, bare=True)

    def _numbers(self, j: int) -> list[list[str]]:
        intervals = [interval.at(j) for _, interval, _ in self._methods]
        beside = precision(intervals[-2]) or precision(intervals[-1])
        return [
            [rounded(value, beside=beside) for value in (i.estimate, i.lower, i.upper)] for i in intervals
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
            (fitted(name, span, right=True), f"{STRONG} {style}") for name, _, style in self._methods[first:]
        ]
        level = percent(self.fit.settings.level)
        of = "effects" if self.fit.settings.effects else "intervals"
        return [
            *line,
            (" shrink wider" * extras, STRONG),
            (f"{level} {of}".center(forest + 1) if forest > 11 else "", FAINT),
        ]

    def row(self, name: str, room: int) -> Line:
        if (j := self._index.get(name)) is None:
            return []
        first, numbers, extras, forest = self._plan(room)
        line = [
            (" " + "".join(" " + printable(text).rjust(self._digits) for text in texts[-numbers:]), style)
            for texts, (_, _, style) in list(zip(self._numbers(j), self._methods, strict=True))[first:]
        ]
        if extras:
            line.append((f"{self._shrinkage[j]:7.2f}{printable(rounded(self._ratio[j], beside=1)):>6}", ""))
        if forest:
            line += [
                (" ", ""),
                *forest_row(
                    Axis.over(*self._extent, forest), self.fit.plugin.at(j), self.fit.integrated.at(j)
                ),
            ]
        return line

    def axis(self, room: int) -> Line:
        forest = self._plan(room)[3]
        return [(" " * (room - forest) + Axis.over(*self._extent, forest).labels(), FAINT)] if forest else []

    def details(self, selected: str, width: int, height: int) -> list[Line]:
        """The marked pair's difference, or the selected group's moments; then the population."""
        fit = self.fit
        lines: list[Line] = []
        if result := self._comparison:
            lines += wrapped(verdict(result), width, STRONG)
            lines.append([(f"{result.first} − {result.second}", STRONG)])
            lines += [
                _line("plug-in", result.difference.plugin, PLUGIN),
                _line("integr.", result.difference.integrated, INTEGRATED),
            ]
        elif (j := self._index.get(selected)) is not None:
            facts = f"  shrinkage {self._shrinkage[j]:.2f}"
            lines.append([(fitted(selected, width - len(facts)).rstrip(), STRONG), (facts, "")])
            for (_, interval, style), label in zip(
                reversed(self._methods), ("integr.", "plug-in", "known τ"), strict=False
            ):
                one = interval.at(j)
                lines.insert(1, [(f"{label:<8}", FAINT), (f"{estimate(one)}  sd {rounded(one.sd)}", style)])
            if fit.known:
                lines.insert(2, [(" " * 8 + bounds(fit.known.at(j)), RAW)])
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
