"""Every place where we work round Textual's own behaviour, each with its reason."""

import asyncio
import codecs
import contextlib
import os
import sys
import threading
from collections.abc import Callable
from functools import partial

from textual import events
from textual.app import App
from textual.binding import Binding
from textual.message_pump import MessagePump
from textual.reactive import Reactive
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import OptionList
lazy from textual.drivers import linux_driver

# A widget that is closing may never answer.
_PATIENCE = 1.0


class SteadyApp(App[None]):
    """Keys take effect in the order typed, however they are bunched on the way.

    Textual routes each key as it arrives, but runs bindings only after the key has bubbled up. So in a burst
    over a slow link, "tab 900" would type 900 into the widget that the tab was about to leave.
    """

    # Its palette blinks, draws an emoji, and crashes on keys that arrive while it loads.
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(self) -> None:
        # It takes an empty NO_COLOR as set.
        if not os.environ.get("NO_COLOR"):
            os.environ.pop("NO_COLOR", None)
        # It picks its NO_COLOR filter before our theme is set, and the other one paints black on black.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.waiting_keys: asyncio.Queue[events.Event] = asyncio.Queue()
        self._released: events.Event | None = None
        self.jobs_running = 0

    def run_on_terminal(self) -> None:
        # It draws on standard error, which may have been sent to a log.
        sys.__stderr__ = sys.__stdout__  # type: ignore[misc]
        if sys.platform != "win32":
            # It decodes keys as strict UTF-8, and dies on one from a Latin-1 keyboard.
            lenient = partial(codecs.getincrementaldecoder("utf-8"), errors="replace")
            vars(linux_driver)["getincrementaldecoder"] = lambda encoding: lenient
        # With the mouse left to the terminal, text can be selected and copied as usual.
        self.run(mouse=False)

    def in_background(self, work: Callable[[], Callable[[], object]], *, must_finish: bool = False) -> None:
        """`work` runs on a thread, and returns what to do next. Quitting waits for Textual's workers."""

        def finish(outcome: Callable[[], object] | Exception) -> None:
            self.jobs_running -= 1
            if isinstance(outcome, Exception):
                raise outcome
            outcome()

        def run() -> None:
            outcome: Callable[[], object] | Exception
            try:
                outcome = work()
            except Exception as error:
                outcome = error
            self.from_thread(partial(finish, outcome))

        self.jobs_running += 1
        threading.Thread(target=run, daemon=not must_finish).start()

    def from_thread(self, callback: Callable[[], None]) -> None:
        """Unlike `call_from_thread`, this neither waits nor minds that the app has quit."""
        with contextlib.suppress(RuntimeError):
            self.post_message(events.Callback(callback))

    def clear_selection(self) -> None:
        """Nothing is selectable. A field calls this before Textual has a screen to ask."""

    def on_mount(self) -> None:
        self._usher = asyncio.create_task(self._release_in_turn())

    def on_unmount(self) -> None:
        self._usher.cancel()

    async def on_event(self, event: events.Event) -> None:
        if (
            isinstance(event, events.Key | events.Paste)
            and not event.is_forwarded
            and event is not self._released
        ):
            self.waiting_keys.put_nowait(event)
        else:
            await super().on_event(event)

    async def _release_in_turn(self) -> None:
        while True:
            self._released = await self.waiting_keys.get()
            screen = self.screen
            route = (self.focused or screen).ancestors_with_self
            self.post_message(self._released)
            # Follow the key down and up again; then whatever its action queued, such as a change of focus.
            for node in (self, *route, self):
                await _caught_up(node)
            if self.screen_stack and self.screen is not screen:
                for node in (self.screen, self, self.screen, self):
                    await _caught_up(node)
            self.waiting_keys.task_done()


async def _caught_up(node: MessagePump) -> None:
    done = asyncio.Event()
    if node.call_later(done.set):
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE):
                await done.wait()


class QuietScreen(Screen[None]):
    app: SteadyApp

    # Textual's own repaints the whole screen at every change of focus.
    focused: Reactive[Widget | None] = Reactive(None, repaint=False)

    @property
    def focus_chain(self) -> list[Widget]:
        """In the order composed. Its own goes by position, which a field that has just appeared lacks."""
        return sorted(super().focus_chain, key=self.walk_children(Widget).index)


class Menu(OptionList):
    """OptionList's page keys crash it if they arrive before its first layout."""

    BINDINGS = [Binding("pageup", "first"), Binding("pagedown", "last")]  # noqa: RUF012
