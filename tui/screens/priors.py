"""Priors: does the choice of prior matter?"""

from partialpool.core.scenario import Scenario

from ..document import View
from .kinds import ReadingPage
from .page import LEVEL, PRIOR


class PriorsPage(ReadingPage):
    NAME, EXTRA = "priors", "sensitivity"
    FIELDS = ((PRIOR, LEVEL),)
    KEYS = "[ ] prior|pgdn groups|^e export"

    def compute(self, scenario: Scenario) -> View:
        from partialpool.core.sensitivity import prior_sensitivity

        from ..views.priors import priors_view

        return priors_view(prior_sensitivity(scenario.fit()))
