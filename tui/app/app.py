"""The app: one scenario, its history, and the screens that show it."""

import asyncio
import os
import signal
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from importlib import import_module
from typing import Any

from textual import events
from textual.binding import Binding
from textual.filter import LineFilter
from textual.screen import ModalScreen, Screen

from partialpool.core.errors import InputError
from partialpool.core.scenario.scenario import COLUMNS, Scenario, Sheet

from .. import text
from ..text import ALERT, Line
from .actions import ACTIONS, PAGES, Action
from .autosave import Autosave
from .files import Files
from .filters import AsciiFilter
from .history import History
from .key_order import OrderedApp
from .screens.page import Page
from .widgets.field import Field
from .widgets.groups_table import GroupsTable

_ASCII = AsciiFilter()


def _make_page(name: str) -> Screen[Any]:
    page: Screen[Any] = getattr(import_module(f"{__package__}.screens.{name}"), f"{name.title()}Page")()
    return page


class PartialPool(OrderedApp):
    CSS_PATH = "app.tcss"
    TITLE = "partialpool"
    MODES = {name: partial(_make_page, name) for name in PAGES}  # noqa: RUF012
    DEFAULT_MODE = "pool"
    ALLOW_SELECT = ENABLE_COMMAND_PALETTE = False
    BINDINGS = [  # noqa: RUF012
        # Control and function keys work even inside a field; printable ones may be part of a name.
        Binding(key, action.name, priority=key.startswith(("ctrl", "f")))
        for action in ACTIONS
        if not action.in_table
        for key in filter(None, action.keys.split(","))
    ]

    def __init__(
        self,
        scenario: Scenario,
        autosave: Autosave,
        greeting: str = "",
        first: Callable[[Files], None] | None = None,
    ) -> None:
        """`first` is what to open once the screen is up."""
        # Textual picks its NO_COLOR filter before our theme is set, and the other one paints black on black.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.theme, self.animation_level = "ansi-dark", "none"
        self.history, self.autosave, self.files = History(scenario), autosave, Files(self)
        self.selected = scenario.sheet.name(0) if scenario.sheet.rows else ""
        self._said: Line = [(greeting, "")] if greeting else []
        self._first = first
        self.pages: list[Page[Any]] = []

    @property
    def scenario(self) -> Scenario:
        return self.history.now

    @property
    def page(self) -> Page[Any]:
        return next(screen for screen in self.screen_stack if isinstance(screen, Page))

    @property
    def message(self) -> Line:
        return self._said or (
            [(self.autosave.problem, ALERT)] if self.autosave.problem and not self.page.error else []
        )

    def on_mount(self) -> None:
        self.autosave.report = lambda _: self.post_message(events.Callback(lambda: self.page.show_status()))
        if not self.is_headless:
            for number in (signal.SIGHUP, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, self.exit)
        if self._first:
            self.call_after_refresh(self._first, self.files)

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *[_ASCII] * text.ascii_only]

    def clear_selection(self) -> None:
        """Nothing is selectable. From Python 3.12, a field calls this before Textual has a screen to ask."""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if not isinstance(self.screen, ModalScreen):
            return True
        return action in ("quit", "focus_next", "focus_previous")

    def action_palette(self) -> None:
        from .screens.dialogs import Palette

        def chosen(action: Action | None) -> None:
            if action:
                self.call_later(self._perform, action)

        self.push_screen(Palette(), chosen)

    async def _perform(self, action: Action) -> None:
        if action.in_table:
            await self.action_show_page("pool")
            await self.page.query_one(GroupsTable).focus().run_action(action.name)
        else:
            await self.run_action(action.name)

    def say(self, message: str, *, alert: bool = False) -> None:
        """Shown until the next edit or change of screen."""
        self._said = [(message, ALERT if alert else "")] if message else []
        self.page.show_status()

    def edit(self, scenario: Scenario, run: Hashable = None, *, sync: bool = True) -> None:
        """`sync` is off for the widget being typed into, which already shows its own text."""
        self.history.record(scenario, run)
        self._changed(sync=sync)

    def abandon(self, run: Hashable) -> None:
        self.history.abandon(run)
        self._changed()

    def change_sheet(self, change: Callable[[Sheet], Sheet]) -> None:
        try:
            self.edit(self.scenario.with_sheet(change(self.scenario.sheet)))
        except InputError as error:
            self.say(str(error), alert=True)

    def replace(self, scenario: Scenario, *, unsaved: bool = False) -> None:
        """New data bring their own settings: a σ² left over from the last would give wrong numbers."""
        self.autosave.start_afresh()
        for page in self.pages:
            page.forget()
        self.history.record(scenario)
        self._changed(unsaved=unsaved)
        self.selected = scenario.sheet.name(0) if scenario.sheet.rows else ""
        for table in self.page.query(GroupsTable):
            table.focus().go(0, 2 if scenario.sheet.rows else 0)

    def _changed(self, *, sync: bool = True, unsaved: bool = True) -> None:
        self._said = []
        if unsaved:
            self.autosave.keep(self.scenario)
        (self.page.sync if sync else self.page.changed)()

    def on_paste(self, event: events.Paste) -> None:
        if isinstance(self.screen, Page) and len(event.text.strip().splitlines()) > 1:
            self.files.paste(event.text)

    async def action_show_page(self, name: str) -> None:
        self._said = []
        await self.switch_mode(name)

    async def action_next_page(self) -> None:
        await self.action_show_page(PAGES[(PAGES.index(self.page.NAME) + 1) % len(PAGES)])

    def action_step_history(self, by: int) -> None:
        if self.history.step(by):
            self._changed()
        else:
            self.say(f"Nothing to {'undo' if by < 0 else 'redo'}.")

    def action_nudge(self, direction: int) -> None:
        if isinstance(self.focused, Field | GroupsTable):
            self.focused.nudge(direction)

    def action_switch(self, name: str) -> None:
        self.edit(self.scenario.with_field(name, "" if self.scenario.fields.get(name) else "yes"))

    def action_clear(self) -> None:
        self.replace(Scenario())
        self.say("Cleared; ctrl+z brings it back. Type a name, tab, n, tab, the mean, enter.")

    def action_use_theme(self, name: str) -> None:
        self.theme = name

    def action_files(self, method: str, *arguments: str) -> None:
        getattr(self.files, method)(*arguments)

    def action_help(self) -> None:
        from .glossary import GLOSSARY
        from .screens.dialogs import Help

        topic = self.focused.id if isinstance(self.focused, Field) else self.page.NAME + " screen"
        if isinstance(self.focused, GroupsTable):
            topic = (*COLUMNS, "covariate")[min(self.focused.cursor.column, len(COLUMNS))]
        self.push_screen(Help(GLOSSARY.get(topic or "", "")))
