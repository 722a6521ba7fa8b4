"""The app: it joins a workspace to the screens that show it, and keys to actions."""

import asyncio
import signal
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import Any

from textual import events
from textual.binding import Binding
from textual.filter import LineFilter
from textual.screen import ModalScreen

from partialpool.core.data.forms import FORMS
from partialpool.core.data.measures import MEASURES
from partialpool.core.scenario.options import OPTIONS
from partialpool.core.scenario.scenario import Scenario
from partialpool.core.scenario.sheet import Sheet

from .. import text
from ..output.document import Paragraph
from ..text import FAINT
from .actions import ACTIONS, PAGES, Action
from .filters import AsciiFilter
from .opening import Opening
from .pasting import PastedTable
from .saving import Saving
from .screens.page import Page
from .widgets.dialogs import Choice, Palette, Reader, help_blocks
from .widgets.groups_table import GroupsTable
from .widgets.option_field import OptionField
from .workarounds import SteadyApp
from .workspace import Change, Source, Workspace

_ASCII = AsciiFilter()


class PartialPool(SteadyApp):
    CSS_PATH = "app.tcss"
    TITLE = "partialpool"
    DEFAULT_MODE = "pool"
    BINDINGS = [  # noqa: RUF012
        # Control and function keys work even inside a field; printable ones may be part of a name.
        Binding(key, action.name, priority=key.startswith(("ctrl", "f")))
        for action in ACTIONS
        if not action.in_table
        for key in filter(None, action.keys.split(","))
    ]

    def __init__(self, workspace: Workspace, first: Source | None = None) -> None:
        """`first` is what to open once the screen is up."""
        super().__init__()
        self.theme, self.animation_level = "ansi-dark", "none"
        self.workspace, self._first = workspace, first
        self.opening, self.saving = Opening(self, workspace), Saving(self, workspace)
        self.pages: list[Page[Any]] = []
        for name in PAGES:
            self.add_mode(name, partial(self._make_page, name))

    def _make_page(self, name: str) -> Page[Any]:
        page: Page[Any] = getattr(import_module(f"{__package__}.screens.{name}"), f"{name.title()}Page")(
            self.workspace
        )
        self.pages.append(page)
        return page

    @property
    def page(self) -> Page[Any]:
        return next(screen for screen in self.screen_stack if isinstance(screen, Page))

    def on_mount(self) -> None:
        self.workspace.on_change = self._show
        self.workspace.autosave.report = partial(self.from_thread, partial(self._show, Change.NOTICE))
        if not self.is_headless and sys.platform != "win32":
            for number in (signal.SIGHUP, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, self.exit)
        self.call_after_refresh(
            partial(self.opening.open, self._first) if self._first else self.opening.restore_table
        )

    def _show(self, change: Change) -> None:
        if change is Change.NOTICE:
            self.page.show_status()
        elif change is Change.TYPING:
            self.page.changed()
        else:
            if change is Change.NEW_DATA:
                for page in self.pages:
                    page.forget()
            self.page.sync()

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = super().get_line_filters()
        return [*filters, _ASCII] if text.ascii_only else filters

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if not isinstance(self.screen, ModalScreen):
            return True
        return action in ("quit", "focus_next", "focus_previous")

    def on_paste(self, event: events.Paste) -> None:
        if isinstance(self.screen, Page) and len(event.text.strip().splitlines()) > 1:
            self.opening.paste(event.text)

    def on_pasted_table(self, event: PastedTable) -> None:
        self.opening.paste(event.text, event.into_cells)

    def action_palette(self) -> None:

        def chosen(action: Action | None) -> None:
            if action:
                self.call_later(self._perform, action)

        has_rows = bool(self.workspace.scenario.sheet.rows)
        offered = [
            each for each in ACTIONS if each.applies(self.workspace) and (has_rows or not each.in_table)
        ]
        self.push_screen(Palette(offered), chosen)

    async def _perform(self, action: Action) -> None:
        if action.in_table:
            await self.action_show_page("pool")
            await self.page.query_one(GroupsTable).focus().run_action(action.name)
        else:
            await self.run_action(action.name)

    async def action_show_page(self, name: str) -> None:
        self.workspace.notice = ""
        await self.switch_mode(name)

    async def action_next_page(self) -> None:
        names = list(PAGES)
        await self.action_show_page(names[(names.index(self.page.NAME) + 1) % len(names)])

    def action_step_history(self, by: int) -> None:
        self.workspace.step(by)

    def action_nudge(self, direction: int) -> None:
        if isinstance(self.focused, OptionField | GroupsTable):
            self.focused.nudge(direction)

    def action_switch(self, name: str) -> None:
        scenario, choices = self.workspace.scenario, OPTIONS[name].choices
        titles = list(choices)
        if name == "measure":
            choices = scenario.sheet.form.measures if len(scenario.sheet.form.measures) > 1 else ()
            titles = [MEASURES[measure].title for measure in choices]
        elif len(choices) <= 2:
            self._set_field(name, "" if scenario.fields.get(name) else (choices or ("yes",))[-1])
            return

        def chosen(index: int | None) -> None:
            if index is not None:
                self._set_field(name, ("", *choices)[index])

        self.push_screen(Choice(f"{OPTIONS[name].palette}:", ["the default", *titles]), chosen)

    def _set_field(self, name: str, text: str) -> None:
        self.workspace.edit(self.workspace.scenario.with_field(name, text))

    def action_clear(self) -> None:
        self.workspace.begin(Scenario())
        self.workspace.say("Cleared; ctrl+z brings it back.")

    def action_choose_form(self) -> None:
        forms = list(FORMS.values())

        def chosen(index: int | None) -> None:
            if index is not None:
                self.workspace.change_sheet(lambda sheet: sheet.in_form(forms[index]))

        question = f"The table holds {self.workspace.scenario.sheet.form.title}. Change that to:"
        self.push_screen(
            Choice(question, [f"{form.title}: {', '.join(form.column_names)}" for form in forms]), chosen
        )

    def action_toggle_parents(self) -> None:
        self.workspace.change_sheet(Sheet.with_parents_toggled)
        if (sheet := self.workspace.scenario.sheet).nested:
            for table in self.page.query(GroupsTable):
                table.focus().go(0, sheet.first_covariate - 1)

    def action_use_theme(self, name: str) -> None:
        self.theme = name

    def action_choose_file(self) -> None:
        self.opening.choose()

    def action_kept_work(self) -> None:
        self.opening.list_kept_work()

    def action_reread(self, question: str) -> None:
        self.opening.reread(question)

    def action_save(self) -> None:
        self.saving.save()

    def action_export(self) -> None:
        self.saving.export(self.page)

    def action_word_figures(self, field: str) -> None:
        self.saving.ask_for_wording(field)

    def action_copy_results(self) -> None:
        self.saving.copy(self.page)

    def action_help(self) -> None:
        focused = self.focused
        meaning = focused.meaning if isinstance(focused, OptionField | GroupsTable) else self.page.HELP
        self.push_screen(Reader(help_blocks(meaning)))

    def action_notes(self) -> None:
        said = {" ".join(text for text, _ in line): line[0][1] for line in self.page.notes()}
        paragraphs = [
            Paragraph(text, "" if style == FAINT else style) for text, style in said.items() if text
        ]
        self.push_screen(Reader([block for each in paragraphs for block in (each, Paragraph(""))]))

    async def action_plan_with(self, fields: str) -> None:
        await self.action_show_page("plan")
        await self.page.run_action(f"reveal('{fields}')")
