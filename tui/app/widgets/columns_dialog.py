"""The reader's question, over a preview whose columns can each be given a role by keyboard."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.widgets import OptionList, Static

from partialpool.core.data.reading.asking import Offer, Preview
from partialpool.core.data.reading.instructions import Instructions
from partialpool.core.data.reading.spellings import ROLES

from ...text import ALERT, FAINT, INTEGRATED, STRONG, Line, fitted, printable, shortened, width_of
from ..workarounds import Menu
from .dialogs import Dialog, plain_content
from .panel import Panel

_UNUSED = "–"
_SHARED_ROLES = (_UNUSED, "covariate", "factor")
_ROLES = (*_SHARED_ROLES, *ROLES)
_MEANINGS = {
    _UNUSED: "not used",
    "covariate": "a covariate, to adjust for",
    "factor": "a covariate whose values are categories",
    **{role: meaning for role, (meaning, _) in ROLES.items()},
}
_AS_SHOWN = "read it with the roles shown below"
_WIDEST = 15

# Options for reading, as typed; or the title of one of the caller's extra choices.
type Answer = Mapping[str, str] | str


class ColumnsDialog(Dialog[Answer]):
    BINDINGS = [  # noqa: RUF012
        Binding("left,shift+tab", "move(-1)", priority=True),
        Binding("right,tab", "move(1)", priority=True),
        Binding("left_square_bracket", "cycle(-1)"),
        Binding("right_square_bracket", "cycle(1)"),
        Binding("space", "toggle_covariate"),
        Binding("backspace,delete,minus", "set_unused"),
    ]
    AUTO_FOCUS = "OptionList"

    def __init__(
        self,
        question: str,
        preview: Preview,
        options: Mapping[str, str],
        offers: Sequence[Offer] = (),
        extras: Sequence[str] = (),
    ) -> None:
        """`options` are those that the table was read with."""
        super().__init__()
        self._question, self._preview, self._options = question, preview, options
        self._offers, self._extras = offers, extras
        self._roles = dict(preview.roles)
        self._column = next((c for c in range(len(preview.headers)) if c not in preview.roles), 0)
        self._problem = ""

    def compose(self) -> ComposeResult:
        titles = [*(offer.meaning for offer in self._offers), *self._extras]
        self._menu = Menu(*map(plain_content, [*titles, _AS_SHOWN] if self._preview.headers else titles))
        self._table = Panel(id="preview", draw=self._draw)
        yield Vertical(Static(plain_content(self._question, STRONG)), self._menu, self._table)

    @property
    def _shown_roles(self) -> Mapping[int, str]:
        at = self._menu.highlighted or 0
        return self._offers[at].roles if at < len(self._offers) else self._roles

    def _draw(self, width: int, height: int) -> list[Line]:
        preview, roles = self._preview, self._shown_roles
        if not preview.headers:
            return []
        rows = [[roles.get(c, _UNUSED) for c in range(len(preview.headers))], preview.headers, *preview.rows]
        columns = self._in_view(rows, width)
        lines: list[Line] = [[]]
        for place, row in enumerate(rows[: max(2, height - 3)]):
            style = (INTEGRATED, STRONG, "")[min(place, 2)]
            line: Line = [("…" if min(columns) else " ", FAINT)]
            for c, size in columns.items():
                here = place == 0 and c == self._column
                line += [(fitted(shortened(row[c], size), size), "reverse" if here else style), ("  ", "")]
            lines.append([*line, ("…" if max(columns) < len(row) - 1 else "", FAINT)])
        meaning = f"{preview.headers[self._column]}: {_MEANINGS[roles.get(self._column, _UNUSED)]}"
        keys = "← → column  [ ] or a letter: role  space covariate  - unused  enter reads"
        return [*lines, [(self._problem or meaning, ALERT if self._problem else "")], [(keys, FAINT)]]

    def _in_view(self, rows: Sequence[Sequence[str]], room: int) -> dict[int, int]:
        """The widths of the columns on the page that holds the cursor."""
        page: dict[int, int] = {}
        for c in range(len(rows[0])):
            size = min(_WIDEST, max(len("covariate"), *(width_of(printable(row[c])) for row in rows)))
            if page and sum(page.values()) + 2 * len(page) + size + 4 > room:
                if self._column in page:
                    break
                page = {}
            page[c] = size
        return page

    def on_option_list_option_highlighted(self) -> None:
        self._table.show(self._draw)

    def action_move(self, by: int) -> None:
        self._column = max(0, min(self._column + by, len(self._preview.headers) - 1))
        self._table.show(self._draw)

    def _set(self, role: str) -> None:
        if self._preview.headers:
            self._roles, self._problem = {**self._shown_roles, self._column: role}, ""
            self._menu.highlighted = self._menu.option_count - 1
            self._table.show(self._draw)

    def _following(self, by: int) -> list[str]:
        at = _ROLES.index(self._shown_roles.get(self._column, _UNUSED))
        return [_ROLES[(at + by * step) % len(_ROLES)] for step in range(1, len(_ROLES) + 1)]

    def action_cycle(self, by: int) -> None:
        self._set(self._following(by)[0])

    def action_toggle_covariate(self) -> None:
        self._set(_UNUSED if self._shown_roles.get(self._column) in ("covariate", "factor") else "covariate")

    def action_set_unused(self) -> None:
        self._set(_UNUSED)

    def on_key(self, event: events.Key) -> None:
        letter = (event.character or "").lower()
        if letter.isalpha() and (roles := [role for role in self._following(1) if role.startswith(letter)]):
            self._set(roles[0])

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        answers: list[Answer] = [*(offer.options for offer in self._offers), *self._extras]
        # A role given to another column leaves the one that was read as it.
        moved = {role for column, role in self._roles.items() if self._preview.roles.get(column) != role}
        self._roles = {
            column: role
            for column, role in self._roles.items()
            if role in _SHARED_ROLES or role not in moved or self._preview.roles.get(column) != role
        }
        roles = Counter(role for role in self._roles.values() if role not in _SHARED_ROLES)
        if event.option_index < len(answers):
            self.action_answer(answers[event.option_index])
        elif twice := [role for role, count in roles.items() if count > 1]:
            self._problem = f"Only one column can be {_MEANINGS[twice[0]]}."
            self._table.show(self._draw)
        else:
            self.action_answer(self._as_options())

    def _as_options(self) -> dict[str, str]:
        def own(roles: Mapping[int, str]) -> dict[str, str]:
            return {role: handles[c] for c, role in roles.items() if role not in _SHARED_ROLES}

        handles, said = self._preview.handles, Instructions.parse(self._options.get("columns", ""))
        # A table that was read, and whose covariates alone have changed, is read as before.
        if not self._preview.settled or own(self._roles) != own(self._preview.roles):
            settings = {name: text for name, text in said.settings.items() if name != "wide"}
            said = Instructions(own(self._roles), settings | {"rest": "unused"})
        covariates = {
            handles[c]: role == "factor"
            for c, role in sorted(self._roles.items())
            if role in _SHARED_ROLES[1:]
        }
        typed = replace(said, covariates=covariates).as_typed()
        return {**self._options, "columns": typed["columns"], "covariates": typed["covariates"]}
