"""After a deliberate change to a screen: pytest tests/tui/app/test_snapshots.py --snapshot-update"""

import pytest
from driving import User

from partialpool.core.scenario.example import EIGHT_GROUPS
from partialpool.tui.app.actions import PAGES
from partialpool.tui.app.app import PartialPool
from partialpool.tui.app.autosave import Autosave
from partialpool.tui.app.workspace import Workspace


@pytest.mark.parametrize("screen", [*PAGES, "help"])
def test_screen(screen, snap_compare):
    async def show(pilot):
        await User(pilot).settle()
        await User(pilot).press("?" if screen == "help" else f"f{list(PAGES).index(screen) + 2}")

    app = PartialPool(Workspace(EIGHT_GROUPS, Autosave()))
    assert snap_compare(app, run_before=show)
    app.workspace.autosave.close()
