"""How the table of groups is laid out and drawn: typed cells, then results, then the forest."""

from collections.abc import Sequence
from typing import NamedTuple

from partialpool.core.charts.groups import quantity_label
from partialpool.core.data.forms import MEANS, PARENT, SPREAD
from partialpool.core.scenario.scenario import Scenario
from partialpool.core.vocabulary import Kind

from ...text import FAINT, STRONG, Line, around_cursor, fitted, length_of, printable, shortened, width_of
from ..columns_shown import ColumnsShown
from ..overview import Overview

_MEASURED_ROWS = 200
_WIDE = 110
_COVARIATES_SHOWN = 3
_NARROWEST_NAME, _WIDEST_HEADING = 8, 18
# Nobody types more digits than this, so a longer number was computed, and is shown rounded.
_LONGEST_TYPED, _ROUNDED_WIDTH = 9, 6

# The lines of headings, and of results for the population.
HEADER, SUMMARIES = 2, 2


class Cursor(NamedTuple):
    row: int
    column: int


def columns_in_use(scenario: Scenario) -> list[int]:
    """All but the empty ones that are rarely used, that an option stands in for, or that a file lacked."""
    sheet = scenario.sheet
    from_file = sheet.form is not MEANS and bool(sheet.rows) and any(sheet.origins or [True])
    return [
        place
        for place, column in enumerate(sheet.columns)
        if not (
            column.rare
            or scenario.fields.get(column.replaced_by)
            or (from_file and place and column is not PARENT)
        )
        or any(row[place] for row in sheet.rows[:_MEASURED_ROWS])
    ]


def _computed(cells: Sequence[str]) -> bool:
    return any(len(cell) > _LONGEST_TYPED for cell in cells)


def _width_for(cells: Sequence[str], *, numbers: bool) -> int:
    if numbers and _computed(cells):
        return max(_ROUNDED_WIDTH, *(8 if "e" in cell else len(cell.partition(".")[0]) for cell in cells))
    return max((width_of(printable(cell[:_WIDE])) for cell in cells), default=0)


class Grid:
    """Column widths for one sheet, one result and one terminal width."""

    def __init__(
        self, scenario: Scenario, overview: Overview | None, shown: ColumnsShown, width: int, cursor: int
    ) -> None:
        self.sheet, self.overview, self.shown = scenario.sheet, overview, shown
        sample, narrow = [*self.sheet.rows[:_MEASURED_ROWS], *self.sheet.rows[-1:]], width < _WIDE
        first_covariate = self.sheet.first_covariate
        # A column that is out of sight comes into it under the cursor.
        last = 1 if shown is ColumnsShown.FOREST else first_covariate + (0 if narrow else _COVARIATES_SHOWN)
        self.always_shown = [
            c
            for c in columns_in_use(scenario)
            # The sds of raw rows give way to the forest.
            if c < last
            and not (
                self.sheet.columns[c] is PARENT and self.sheet.headings and overview and overview.fit.parents
            )
            and not (narrow and self.sheet.columns[c] is SPREAD and _computed([row[c] for row in sample]))
        ]
        self.columns = sorted({cursor, *self.always_shown})
        self.widths = {}
        for c in self.columns:
            column = self.sheet.columns[c]
            wanted = _width_for(
                [row[c] for row in sample], numbers=self.sheet.columns[c].kind is not Kind.TEXT
            )
            most = (14 if narrow and last > 1 else 26) if c == 0 else 7 if narrow else 9
            self.widths[c] = max(
                column.width, min(most, wanted), min(_WIDEST_HEADING, width_of(printable(column.name)))
            )
        if overview:
            # The population's rows are named across the typed columns.
            self.widths[0] += max(0, 1 + max(map(width_of, overview.population), default=0) - self._used)
            short = overview.least_room(shown) - (width - self._used)
            self.widths[0] = max(min(self.widths[0], _NARROWEST_NAME), self.widths[0] - max(0, short))
        self.room = width - self._used

    @property
    def _used(self) -> int:
        return sum(size + 1 for size in self.widths.values())

    def header(self, line: int) -> Line:
        if line:
            names = ["group", *self.sheet.headers[1:]]
            cells = "".join(" " + fitted(names[c], self.widths[c], right=c > 0) for c in self.columns)
        else:
            label = " " + printable(quantity_label(self.overview.fit)) if self.overview else ""
            cells = fitted(label if width_of(label) <= self._used else "", self._used)
        return [
            (cells, STRONG),
            *(self.overview.header(line, self.shown, self.room) if self.overview else []),
        ]

    def rule(self, start: Line, *, stale: bool) -> Line:
        """It sets the groups apart from the population, and carries τ."""
        tau = (
            [(text, FAINT if stale else style) for text, style in self.overview.tau] if self.overview else []
        )
        if self._used + self.room - length_of([*start, *tau]) < 6:
            tau = tau[-1:] and [("τ:" + tau[-1][0], tau[-1][1])]
        if (spare := self._used + self.room - length_of([*start, *tau]) - 5) < 1:
            return start
        return [*start, (" " + "─" * spare + " ", FAINT), *tau, (" ──", FAINT)]

    def summary(self, place: int, *, stale: bool) -> Line:
        if self.overview is None:
            return []
        name = fitted(" " + self.overview.population[place], self._used)
        line = [(name, ""), *self.overview.population_row(place, self.shown, self.room)]
        return [(text, FAINT) for text, _ in line] if stale else line

    def heading(self, parent: str, *, stale: bool) -> Line:
        line = [(fitted(parent, self._used), STRONG)]
        line += self.overview.parent_row(parent, self.shown, self.room) if self.overview else []
        return [(text, FAINT) for text, _ in line] if stale else line

    def row(self, row: int, mark: str, styles: dict[int, str], editing: int | None, *, stale: bool) -> Line:
        """The row after the last is the one to type a new group into."""
        adding = row == len(self.sheet.rows)
        line: Line = [(mark, STRONG)]
        for c in self.columns:
            text, style = ("" if adding else self.sheet.rows[row][c]), styles.get(c, "")
            if not text and c == 0 and c != editing:
                text, style = ("+ add" if adding else self.sheet.own_name(row)), style or FAINT
            if c == editing and width_of(printable(text)) > self.widths[c]:
                # As in a spreadsheet, it runs over the cells to its right.
                room = self.room - 1 + sum(size + 1 for other, size in self.widths.items() if other >= c)
                cells = around_cursor(
                    [(character, "") for character in printable(text)], len(printable(text)) - 1, room
                )
                return [*line, ("".join(character for character, _ in cells), style)]
            line += [
                (
                    fitted(
                        text if self.sheet.columns[c].kind is Kind.TEXT else shortened(text, self.widths[c]),
                        self.widths[c],
                        right=c > 0,
                    ),
                    style,
                ),
                (" ", ""),
            ]
        line.pop()
        if adding:
            while not line[-1][0].strip() and not line[-1][1]:
                line.pop()
            return self.rule(line, stale=stale) if self.overview else line
        results = self.overview.row(self.sheet.name(row), self.shown, self.room) if self.overview else []
        return line + ([(text, FAINT) for text, _ in results] if stale else results)
