"""Checks: does the model fit, and what are its coefficients?"""

from dataclasses import replace

from partialpool.core.scenario import Scenario

from ..document import View
from .kinds import ReadingPage


class ChecksPage(ReadingPage):
    NAME, EXTRA = "checks", "check"
    FIELDS = ()
    KEYS = "↑ ↓ scroll|^e export"

    def compute(self, scenario: Scenario) -> View:
        from partialpool.core.checks import check

        from ..views.checks import checks_view
        from ..views.pool import population_table

        fit = scenario.fit()
        view = checks_view(check(fit))
        return replace(view, blocks=[population_table(fit), *view.blocks]) if fit.coefficients else view
