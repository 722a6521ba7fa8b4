"""Checks: does the model fit?"""

from partialpool.core.scenario import Scenario

from ..document import View
from .page import ReadingPage


class ChecksPage(ReadingPage):
    NAME, EXTRA = "checks", "check"
    FIELDS = ()
    KEYS = "↑ ↓ scroll|^e export"

    def compute(self, scenario: Scenario) -> View:
        from partialpool.core.checks import check

        from ..views.checks import checks_view

        return checks_view(check(scenario.fit()))
