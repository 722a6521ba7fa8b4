"""Driving the app: in this process through Textual's Pilot, or as a real process on a terminal."""

import asyncio
import contextlib
import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

from textual import _wait, events

from partialpool.core.scenario.example import EIGHT_GROUPS
from partialpool.tui.app.app import PartialPool
from partialpool.tui.app.autosave import Autosave
from partialpool.tui.app.workspace import Workspace

PROGRAM = str(Path(sys.executable).with_name("partialpool"))
# Pilot naps after every key. `settle` waits for the results, so a short nap is enough.
_wait.SLEEP_GRANULARITY = 0.004


class User:
    def __init__(self, pilot):
        self.pilot, self.app, self.workspace = pilot, pilot.app, pilot.app.workspace

    async def settle(self):
        async with asyncio.timeout(120):
            await self.pilot.pause()
            await self.app.waiting_keys.join()
            while self.app.jobs_running or not self.app.page.settled:
                await self.pilot.pause(0.01)
            await self.pilot.pause()

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.settle()

    async def type(self, text):
        await self.press(*({"\n": "enter", "\t": "tab"}.get(key, key) for key in text))

    async def set(self, field, text):
        self.app.page.query_one(f"#{field}").focus()
        await self.pilot.pause()
        await self.press("end", "ctrl+u", *text)

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.settle()

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        return " ".join(" ".join(self.lines).split())


def drive(script, scenario=EIGHT_GROUPS, size=(80, 24), folder=None):
    async def session():
        # As App.run does, which changes the order in which widgets mount.
        asyncio.get_running_loop().set_task_factory(asyncio.eager_task_factory)
        async with app.run_test(size=size) as pilot:
            user = User(pilot)
            await user.settle()
            await script(user)

    app = PartialPool(Workspace(scenario, Autosave(folder)))
    try:
        asyncio.run(session())
    finally:
        app.workspace.autosave.close()


class Terminal:
    """A command on a pseudo-terminal of 80×24."""

    def __init__(self, command=PROGRAM, **environment):
        self.fd, far = pty.openpty()
        fcntl.ioctl(far, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        self.process = subprocess.Popen(
            ["sh", "-c", command if "|" in command else f"exec {command}"],
            stdin=far,
            stdout=far,
            stderr=far,
            env=os.environ | {"TERM": "xterm-256color"} | environment,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(far)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, 9)
        self.process.wait()
        with contextlib.suppress(OSError):
            os.close(self.fd)

    def send(self, keys):
        os.write(self.fd, keys.encode())

    def read_until(self, text):
        seen, deadline = b"", time.monotonic() + 60
        while text.encode() not in seen:
            assert select.select([self.fd], [], [], max(0, deadline - time.monotonic()))[0], seen[-500:]
            seen += os.read(self.fd, 65536)
        return seen

    def drain(self, quiet=0.5):
        seen = b""
        while select.select([self.fd], [], [], quiet)[0]:
            seen += os.read(self.fd, 65536)
        return seen
