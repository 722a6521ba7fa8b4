"""Ranks: who is on top, and who is past a threshold?"""

from partialpool.core import fields
from partialpool.core.scenario import Scenario

from ..document import View
from ..widgets.field import Spec
from .kinds import ReadingPage
from .page import LEVEL


class RanksPage(ReadingPage):
    NAME, EXTRA = "ranks", "ranks"
    FIELDS = ((Spec("threshold", "threshold", 10), LEVEL, Spec("seed", "seed", 6)),)

    def compute(self, scenario: Scenario) -> View:
        from partialpool.core.questions import answer_threshold
        from partialpool.core.ranking import ranks

        from ..views.ranks import ranks_view

        fit = scenario.fit()
        above = answer_threshold(scenario.fields, fit)
        return ranks_view(fit, ranks(fit, **fields.given(scenario.fields, "seed")), above)
