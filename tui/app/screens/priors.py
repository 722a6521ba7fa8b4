"""Priors: does the choice of prior matter?"""

from partialpool.core.scenario.scenario import Scenario

from ...output.document import View
from .kinds import DocumentPage
from .page import LEVEL, PRIOR


class PriorsPage(DocumentPage):
    NAME, EXTRA = "priors", "sensitivity"
    FIELDS = ((PRIOR, LEVEL),)
    KEYS = "[ ] prior|pgdn groups|^e export"

    def compute(self, scenario: Scenario) -> View:
        from partialpool.core.analysis.sensitivity import prior_sensitivity

        from ...output.views.priors import priors_view

        return priors_view(prior_sensitivity(scenario.fit()))
