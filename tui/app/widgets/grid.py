"""How the table of groups is laid out and drawn: typed cells, then results, then the forest."""

from typing import TYPE_CHECKING, NamedTuple

from partialpool.core.scenario.scenario import COLUMNS, Sheet

from ...text import FAINT, STRONG, Line, fitted, printable, width_of

if TYPE_CHECKING:
    from ...output.views.overview import Overview

_LEAST = (5, 3, 5, 4, 4)
_MEASURED_ROWS = 200


class Cursor(NamedTuple):
    row: int
    column: int


class Grid:
    """Column widths for one sheet, one result and one terminal width."""

    def __init__(
        self, sheet: Sheet, overview: "Overview | None", width: int, column: int, *, with_sd: bool
    ) -> None:
        self.sheet, self.overview = sheet, overview
        sample = [*sheet.rows[:_MEASURED_ROWS], *sheet.rows[-1:]]
        narrow = width < 110
        # Where there is no room for every covariate, the one under the cursor is shown.
        covariates = range(len(COLUMNS), len(sheet.columns))
        self.columns = [
            0,
            1,
            2,
            3,
            *[4] * with_sd,
            *(c for c in covariates if c == column or (not narrow and c < 8)),
        ]
        self.widths = {}
        for c in self.columns:
            most = (14 if narrow else 26) if c == 0 else 7 if narrow else 9
            least = _LEAST[c] if c < len(COLUMNS) else width_of(printable(sheet.columns[c]))
            most = most if c < len(COLUMNS) else 18
            self.widths[c] = min(most, max([least, *(width_of(printable(row[c][:most])) for row in sample)]))
        self.room = width - sum(size + 1 for size in self.widths.values()) - 1

    def header(self) -> Line:
        names = ["group", *self.sheet.columns[1:]]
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
            line += [(self._cell(text, c, editing=c == editing), style), (" ", "")]
        if self.overview and adding:
            return line + self.overview.axis(self.room)
        results = self.overview.row(self.sheet.name(row), self.room) if self.overview else []
        return line + ([(text, FAINT) for text, _ in results] if stale else results)

    def _cell(self, text: str, column: int, *, editing: bool) -> str:
        width = self.widths[column]
        if editing:
            text = text[-width:]
            while width_of(printable(text)) > width:
                text = text[1:]
        elif column and len(text) > width:
            text = _shortened(text, width)
        return fitted(text, width, right=column > 0)


def _shortened(text: str, width: int) -> str:
    """Rounded to fit, since cutting a number short could drop its exponent."""
    try:
        forms = [
            f"{float(text):.{digits}g}".replace("e+0", "e").replace("e-0", "e-")
            for digits in range(width, 0, -1)
        ]
    except ValueError:
        return text
    return next((form for form in forms if len(form) <= width), text)
