"""For a long run: MONKEY_STEPS=5000 MONKEY_SEED=2 pytest tests/tui/app/test_monkey.py"""

import asyncio
import os
import random

from driving import drive
from textual import events

from partialpool.core.scenario.example import EIGHT_GROUPS
from partialpool.tui.app.actions import ACTIONS

KEYS = [
    *(key for action in ACTIONS for key in action.keys.split(",") if key not in ("", "ctrl+q", "ctrl+c")),
    *["up", "down", "left", "right", "pageup", "pagedown", "tab", "shift+tab"] * 3,
    *["enter", "escape", "backspace", "delete", "f2", "ctrl+z"] * 3,
]
# No slash, tilde or dot-dot, so that whatever is saved stays in the test's own folder.
CHARACTERS = "0123456789012345-,egGx []北"
PASTES = [
    "",
    "1\r2\r",
    "[/]\x1b",
    "group,value\na,1\na,2\nb,5\nb,9\nc,1\nc,0\n",
    "a\t1\t2\nb\t3\t4",
    '"',
    "1e99",
    "0.5",
]


def test_random_keys_pastes_and_resizes_never_crash(tmp_path, monkeypatch):
    chance = random.Random(int(os.environ.get("MONKEY_SEED", 1)))

    async def script(user):
        app, visited = user.app, set()
        least = int(os.environ.get("MONKEY_STEPS", 300))
        for step in range(max(least, 5000)):
            if step >= least and len(visited) == 8:
                break
            roll = chance.random()
            if roll < 0.01:
                await user.pilot.resize_terminal(
                    *chance.choice([(80, 24), (chance.randint(1, 170), chance.randint(1, 50))])
                )
            elif roll < 0.03:
                app.post_message(events.Paste(chance.choice(PASTES)))
            elif roll < 0.04:
                app.workspace.begin(EIGHT_GROUPS.with_field("datasets", "20"))
            elif roll < 0.3:
                app.post_message(events.Key(character := chance.choice(CHARACTERS), character))
            else:
                app.post_message(events.Key(chance.choice(KEYS), None))
            await asyncio.sleep(chance.choice([0.002, 0.002, 0.03]))
            assert app.is_running
            visited.add(app.current_mode)
        await app.waiting_keys.join()
        assert len(visited) == 8

    monkeypatch.chdir(tmp_path)
    # The palette can reach Quit, which is no crash but would end the run.
    monkeypatch.setattr("partialpool.tui.app.app.PartialPool.action_quit", lambda app: None)
    drive(script)
