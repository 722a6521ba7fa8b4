"""Keys take effect in the order typed, however they are bunched on the way.

Textual routes each key as it arrives, but runs bindings only after the key has bubbled up. So in a burst
over a slow link, "tab 900" would type 900 into the widget that the tab was about to leave.
"""

import asyncio
import contextlib

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

# A widget that is closing may never answer.
_PATIENCE = 1.0


class OrderedApp(App[None]):
    def __init__(self, *, ansi_color: bool | None) -> None:
        super().__init__(ansi_color=ansi_color)
        self.waiting_keys: asyncio.Queue[events.Event] = asyncio.Queue()
        self._released: events.Event | None = None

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
