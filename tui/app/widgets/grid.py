"""How the table of groups is laid out and drawn: typed cells, then results, then the forest."""

from typing import TYPE_CHECKING, NamedTuple

from partialpool.core.scenario.scenario import Scenario

from ...text import FAINT, STRONG, Line, around_cursor, fitted, printable, shortened, width_of

if TYPE_CHECKING:
    from ..overview import Overview

_MEASURED_ROWS = 200
_WIDE = 110
_COVARIATES_SHOWN = 3


class Cursor(NamedTuple):
    row: int
    column: int


def columns_in_use(scenario: Scenario) -> list[int]:
    """All but the empty ones that are rarely used, or that an option stands in for."""
    sheet = scenario.sheet
    return [
        place
        for place, column in enumerate(sheet.columns)
        if not (column.rare or scenario.fields.get(column.replaced_by))
        or any(row[place] for row in sheet.rows[:_MEASURED_ROWS])
    ]


class Grid:
    """Column widths for one sheet, one result and one terminal width."""

    def __init__(self, scenario: Scenario, overview: "Overview | None", width: int, cursor: int) -> None:
        self.sheet, self.overview = scenario.sheet, overview
        sample, narrow = [*self.sheet.rows[:_MEASURED_ROWS], *self.sheet.rows[-1:]], width < _WIDE
        first_covariate = 1 + len(self.sheet.form.columns)
        # Where there is no room for every covariate, the one under the cursor is shown.
        shown = first_covariate + (0 if narrow else _COVARIATES_SHOWN)
        self.always_shown = [c for c in columns_in_use(scenario) if c < shown]
        self.columns = sorted({cursor, *self.always_shown})
        self.widths = {}
        for c in self.columns:
            column = self.sheet.columns[c]
            most = (14 if narrow else 26) if c == 0 else 18 if c >= first_covariate else 7 if narrow else 9
            least = max(column.width, width_of(printable(column.name)))
            self.widths[c] = min(most, max([least, *(width_of(printable(row[c][:most])) for row in sample)]))
        self.room = width - sum(size + 1 for size in self.widths.values()) - 1

    def header(self) -> Line:
        names = ["group", *self.sheet.headers[1:]]
        cells = "".join(fitted(names[c], self.widths[c], right=c > 0) + " " for c in self.columns)
        return [(" " + cells, STRONG), *(self.overview.header(self.room) if self.overview else [])]

    def footer(self, text: str) -> Line:
        used = sum(size + 1 for size in self.widths.values()) + 1
        return [
            (fitted(f" … {text}", used), FAINT),
            *(self.overview.axis(self.room) if self.overview else []),
        ]

    def row(self, row: int, mark: str, styles: dict[int, str], editing: int | None, *, stale: bool) -> Line:
        """The row after the last is the one to type a new group into."""
        adding = row == len(self.sheet.rows)
        line: Line = [(mark, STRONG)]
        for c in self.columns:
            text, style = ("" if adding else self.sheet.rows[row][c]), styles.get(c, "")
            if not text and c == 0 and c != editing:
                text, style = ("+ add" if adding else self.sheet.name(row)), style or FAINT
            if c == editing and width_of(printable(text)) > self.widths[c]:
                # As in a spreadsheet, it runs over the cells to its right.
                room = self.room + sum(size + 1 for other, size in self.widths.items() if other >= c)
                cells = around_cursor(
                    [(character, "") for character in printable(text)], len(printable(text)) - 1, room
                )
                return [*line, ("".join(character for character, _ in cells), style)]
            line += [
                (fitted(shortened(text, self.widths[c]) if c else text, self.widths[c], right=c > 0), style),
                (" ", ""),
            ]
        if self.overview and adding:
            return line + self.overview.axis(self.room)
        results = self.overview.row(self.sheet.name(row), self.room) if self.overview else []
        return line + ([(text, FAINT) for text, _ in results] if stale else results)
