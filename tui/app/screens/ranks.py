"""Ranks: who is on top, and who is past a threshold?"""

from partialpool.core.scenario import fields
from partialpool.core.scenario.scenario import Scenario

from ...output.document import View
from ..widgets.field import Spec
from .kinds import DocumentPage
from .page import LEVEL


class RanksPage(DocumentPage):
    NAME, EXTRA = "ranks", "ranks"
    FIELDS = ((Spec("threshold", "threshold", 10), LEVEL, Spec("seed", "seed", 6)),)

    def compute(self, scenario: Scenario) -> View:
        from partialpool.core.analysis.ranking import ranks
        from partialpool.core.scenario.questions import answer_threshold

        from ...output.views.ranks import ranks_view

        fit = scenario.fit()
        above = answer_threshold(scenario.fields, fit)
        return ranks_view(fit, ranks(fit, **fields.given(scenario.fields, "seed")), above)
