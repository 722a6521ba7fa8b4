"""The editable table of groups, with a spreadsheet's habits."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable

from textual import events
from textual.binding import Binding
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip

from partialpool.core.data.forms import Column
from partialpool.core.errors import InputError, quoted
from partialpool.core.scenario.sheet import Sheet
from partialpool.core.vocabulary import Kind, joined_names

from ...text import ALERT, FAINT, STRONG
from ..actions import ACTIONS
from ..columns_shown import ColumnsShown
from ..nudging import nudged
from ..overview import Overview
from ..pasting import PastedTable, belongs_at_cursor, cells_of
from ..workspace import Change, Workspace
from .dialogs import Prompt
from .grid import HEADER, SUMMARIES, Cursor, Grid, columns_in_use
from .panel import Result, strip_of
from .sorting import ask_to_sort

_MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1), "shift+tab": (0, -1)}


class GroupsTable(Result, can_focus=True):
    """Draws only the rows in view, so its speed does not depend on their number."""

    BINDINGS = [Binding(action.keys, action.name) for action in ACTIONS if action.in_table]  # noqa: RUF012

    class Marked(Message):
        """The marks have changed."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.cursor, self._top = self._first_cell(), 0
        # The marked groups' names, in the sheet that they were last looked up in.
        self._marks: tuple[list[str], Sheet] = [], self.sheet
        self._presses = 0  # of the key that changes the columns shown
        self._overview: Overview | None = None
        self._grid: Grid | None = None
        self._wrong: Cursor | None = None
        self._edit: Hashable = None  # stands for the cell edit in progress
        self._home: int | None = None  # the column that Enter returns to, after tabbing along a row
        self._sought = ""
        self._column_before_forest = 0

    def _first_cell(self) -> Cursor:
        """The first mean, or in an empty table the first name."""
        signed = (place for place, column in enumerate(self.sheet.columns) if column.kind is Kind.SIGNED)
        return Cursor(0, next(signed, 1) if self.sheet.rows else 0)

    def start_afresh(self) -> None:
        self._marks, self._overview, self._home = ([], self.sheet), None, None
        self.cursor, self._top, self._presses = self._first_cell(), 0, 0
        self._redraw()

    @property
    def sheet(self) -> Sheet:
        return self._workspace.scenario.sheet

    @property
    def shown(self) -> ColumnsShown:
        return ColumnsShown.after(self._presses, tau_given=bool(self._overview and self._overview.fit.known))

    @property
    def marks(self) -> list[str]:
        self._marks = self.sheet.followed(*self._marks), self.sheet
        return self._marks[0]

    @property
    def _column(self) -> Column:
        return self.sheet.columns[self.cursor.column]

    @property
    def meaning(self) -> str:
        return self._column.help

    def _columns_from_cursor(self) -> list[int]:
        here = self.cursor.column
        return [here, *(column for column in columns_in_use(self._workspace.scenario) if column > here)]

    @property
    def _text(self) -> str:
        row, column = self.cursor
        return self.sheet.rows[row][column] if row < len(self.sheet.rows) else ""

    def show(self, overview: Overview | None) -> None:
        self._overview = overview
        self._redraw()

    def mark_wrong(self, error: InputError | None) -> None:
        columns, wrong = self.sheet.headers, None
        if error and error.row is not None and error.field in columns:
            wrong = Cursor(error.row, columns.index(error.field))
        if wrong != self._wrong:
            self._wrong = wrong
            self.refresh()

    def sync(self) -> None:
        """The scenario was changed from elsewhere."""
        self._edit = None
        self.go(*self.cursor)
        self._redraw()

    def _redraw(self) -> None:
        self._grid = None
        self.refresh()

    def on_resize(self) -> None:
        # A result can change its height in the middle of a word.
        edit = self._edit
        self.sync()
        self._edit = edit

    @property
    def _visible(self) -> int:
        """How many lines of groups there is room for."""
        return max(1, self.size.height - HEADER - 1 - SUMMARIES)

    def _line_of(self, row: int) -> int:
        """Each parent's heading takes a line too."""
        return row + bisect_right(self.sheet.headings, row)

    def render_line(self, y: int) -> Strip:
        if self._grid is None or self._grid.sheet is not self.sheet:
            scenario = self._workspace.scenario
            self._grid = Grid(scenario, self._overview, self.shown, self.size.width, self.cursor.column)
        line, count, headings = self._top + y - HEADER, len(self.sheet.rows), self.sheet.headings
        last = min(self._line_of(count), self._top + self._visible)
        if y < HEADER:
            return strip_of(self._grid.header(y), self)
        if line > last:
            return strip_of(
                self._grid.summary(line - last - 1, stale=self.stale) if line <= last + SUMMARIES else [],
                self,
            )
        row = bisect_left(range(count), line, key=self._line_of)
        if line == last and row < count:
            return strip_of(self._grid.rule([(f" … {count - row:,} more", FAINT)], stale=self.stale), self)
        if headings and self._line_of(row) > line:
            return strip_of(self._grid.heading(self.sheet.parent(row), stale=self.stale), self)
        here, styles = row == self.cursor.row, {}
        if self._wrong and self._wrong.row == row:
            styles[self._wrong.column] = f"{ALERT} reverse"
        if here and self.has_focus:
            alert = ALERT if self._wrong == self.cursor else ""
            styles[self.cursor.column] = f"{alert} " + (f"{STRONG} underline" if self._edit else "reverse")
        marked = row < count and self.sheet.name(row) in self.marks
        mark = "!" if self._wrong and self._wrong.row == row else "*" if marked else "▸" if here else " "
        editing = self.cursor.column if here and self._edit else None
        return strip_of(self._grid.row(row, mark, styles, editing, stale=self.stale), self)

    def go(self, row: int, column: int) -> None:
        before, top, visible = self.cursor, self._top, self._visible
        count = len(self.sheet.rows)
        self.cursor = Cursor(max(0, min(row, count)), max(0, min(column, len(self.sheet.columns) - 1)))
        last = self._line_of(min(self.cursor.row, count - 1))
        if not top <= last < top + visible:
            # Half a page at a time, so that most moves repaint two rows and not the table.
            top = last - visible // 2
        top = max(0, min(top, self._line_of(count) - visible)) if self.cursor.row else 0
        shown = self._grid.always_shown if self._grid else ()
        if top != self._top or (
            self.cursor.column != before.column
            and not (self.cursor.column in shown and before.column in shown)
        ):
            self._top = top
            self._redraw()
        for at in (before.row, self.cursor.row):
            self._refresh_row(at)
        self._edit = None
        if self.cursor.row < count:
            self._workspace.selected = self.sheet.name(self.cursor.row)

    def _refresh_row(self, row: int) -> None:
        if HEADER <= (y := self._line_of(row) - self._top + HEADER) < self.size.height:
            self.refresh(Region(0, y, self.size.width, 1))

    def on_blur(self) -> None:
        self._edit = self._home = None

    def on_key(self, event: events.Key) -> None:
        if self._typed(event) or self._moved(event.key):
            event.stop()
            event.prevent_default()

    def _typed(self, event: events.Key) -> bool:
        key, character, naming = event.key, event.character or "", self._column.kind is Kind.TEXT
        if event.is_printable:
            if self._edit and (naming or character not in "?[]"):
                self._write(self._text + character)
            elif character == "/":
                self.action_find()
            elif character in "gG" and not naming:
                self.action_jump(0 if character == "g" else -1)
            elif character in " ?[]":
                return False
            elif naming or not character.isalpha() or self._column.kind is Kind.DEGREES:
                self._write(character)
        elif key in ("backspace", "delete"):
            if self._text:
                self._write(self._text[:-1] if key == "backspace" else "")
        elif key == "escape" and self._edit:
            self._workspace.abandon(self._edit)
        elif key == "enter" and not self._edit and self._home is None:
            self._edit = object()
            self._refresh_row(self.cursor.row)
        else:
            return False
        return True

    def _moved(self, key: str) -> bool:
        row, column = self.cursor
        entering = bool(self._edit) or self._home is not None
        if key == "tab" and entering:
            self._home = column if self._home is None else self._home
            if ahead := self._columns_from_cursor()[1:]:
                self.go(row, ahead[0])
                return True
            key = "enter"
        if key == "enter":
            self.go(row + 1, column if self._home is None else self._home)
        elif key == "up" and row == 0:
            self.screen.focus_next()
        elif key in _MOVES and (entering or key != "shift+tab"):
            self.go(row + _MOVES[key][0], column + _MOVES[key][1])
        elif key in ("pageup", "pagedown"):
            self.go(row + self._visible * (1 if key == "pagedown" else -1), column)
        else:
            return False
        self._home = self._home if key == "shift+tab" else None
        return True

    def _write(self, text: str, run: Hashable = None) -> None:
        self._edit = None if run else self._edit or object()
        try:
            sheet = self.sheet.with_cells(self.cursor.row, [self.cursor.column], [[text]])
        except InputError as error:
            self._edit = None
            self._workspace.say(str(error), alert=True)
        else:
            self._workspace.edit(self._workspace.scenario.with_sheet(sheet), run or self._edit, Change.TYPING)
            self._workspace.selected = sheet.name(self.cursor.row)
        self._refresh_row(self.cursor.row)

    def nudge(self, direction: int) -> None:
        row, column = self.cursor
        if (
            self._column.kind is not Kind.TEXT
            and (text := nudged(self._text, self.sheet.columns[column].kind, direction)) != self._text
        ):
            self._write(text, run=("nudge", row, column))

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        block = cells_of(event.text)

        def into_cells() -> None:
            # A block fills the columns in order, hidden or not, but for those that are rarely used.
            row, here = self.cursor
            shown = self._columns_from_cursor()
            places = [
                c
                for c in range(here, len(self.sheet.columns))
                if c in shown or not self.sheet.columns[c].rare
            ]
            self._workspace.change_sheet(lambda sheet: sheet.with_cells(row, places, block))

        if not block:
            return
        if self._edit and [len(row) for row in block] == [1]:
            self._write(self._text + block[0][0])
        elif belongs_at_cursor(block, among_names=self.cursor.column == 0):
            into_cells()
        else:
            self.app.post_message(PastedTable(event.text, into_cells))

    def action_jump(self, row: int) -> None:
        self.go(row % max(1, len(self.sheet.rows)), self.cursor.column)

    def action_add_row(self) -> None:
        row = self.cursor.row
        self._workspace.change_sheet(lambda sheet: sheet.with_blank_row(row))
        self.go(row, 0)

    def action_delete_row(self) -> None:
        if (row := self.cursor.row) < len(self.sheet.rows):
            self._workspace.change_sheet(lambda sheet: sheet.without_row(row))

    def action_next_columns(self) -> None:
        row, column = self.cursor
        if self.shown is ColumnsShown.FOREST:
            self.go(row, column or self._column_before_forest)
        self._presses += 1
        if self.shown is ColumnsShown.FOREST:
            # A lone column of numbers beside the forest would read as its estimates.
            self._column_before_forest = column
            self.go(row, 0)
        self._redraw()

    def action_sort(self) -> None:
        fit = self._overview.fit if self._overview and not self.stale else None
        ask_to_sort(self.app, self._workspace, self.cursor.column, fit)

    def action_mark(self) -> None:
        if self.cursor.row < len(self.sheet.rows):
            name = self.sheet.name(self.cursor.row)
            others = [mark for mark in self.marks if mark != name]
            self._marks = others if name in self.marks else [*others[-1:], name], self.sheet
            self.post_message(self.Marked())

    def action_set_apart(self) -> None:
        if self.cursor.row in self.sheet.used_rows:
            scenario, name = self._workspace.scenario, self.sheet.name(self.cursor.row)
            apart = (
                [other for other in scenario.apart if other != name]
                if name in scenario.apart
                else [*scenario.apart, name]
            )
            self._workspace.edit(scenario.with_field("apart", joined_names(apart)))

    def action_find(self) -> None:

        def found(sought: str | None) -> None:
            if not sought:
                return
            self._sought, rows, after = sought, self.sheet.rows, self.cursor.row + 1
            order = (*range(after, len(rows)), *range(min(after, len(rows))))
            matches = [row for row in order if sought.casefold() in rows[row][0].casefold()]
            if matches:
                self.go(
                    min(matches, key=lambda row: rows[row][0].casefold() != sought.casefold()),
                    self.cursor.column,
                )
            else:
                self._workspace.say(f"No group's name contains {quoted(sought)}.", alert=True)

        self.app.push_screen(Prompt("Find a group by name", self._sought), found)
