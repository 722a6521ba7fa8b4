"""Checks: does the model fit, and what are its coefficients?"""

from dataclasses import replace

from partialpool.core.scenario.scenario import Scenario

from ...output.document import View
from .kinds import DocumentPage


class ChecksPage(DocumentPage):
    NAME, EXTRA = "checks", "check"
    FIELDS = ()
    KEYS = "↑ ↓ scroll|^e export"

    def compute(self, scenario: Scenario) -> View:
        from partialpool.core.analysis.checks import check

        from ...output.views.checks import checks_view
        from ...output.views.pool import population_table

        fit = scenario.fit()
        view = checks_view(check(fit))
        return replace(view, blocks=[population_table(fit), *view.blocks]) if fit.coefficients else view
