"""After a deliberate change to a screen: pytest tests/tui/app/test_snapshots.py --snapshot-update"""

import pytest
from driving import drive
from syrupy.extensions.image import SVGImageSnapshotExtension

from partialpool.tui.app.actions import PAGES


@pytest.mark.parametrize("screen", [*PAGES, "help"])
def test_screen(screen, snapshot):
    async def script(user):
        await user.press("?" if screen == "help" else f"f{list(PAGES).index(screen) + 2}")
        assert user.app.export_screenshot(simplify=True) == snapshot(
            extension_class=SVGImageSnapshotExtension
        )

    drive(script)
