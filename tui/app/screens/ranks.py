"""Ranks: who is on top, and who is past a threshold?"""

from partialpool.core.scenario.request import Request

from ...output.document import View
from .kinds import DocumentPage


class RanksPage(DocumentPage):
    NAME = SWITCH = "ranks"
    HELP = "Rank 1 is the highest true value θ. Ranks are averaged over draws from the joint posterior."
    FIELDS = ("threshold level seed",)

    def compute(self, request: Request) -> View:
        from partialpool.core.scenario.questions.pool import ask_ranks

        from ...output.views.ranks import ranks_view

        return ranks_view(ask_ranks(request))
