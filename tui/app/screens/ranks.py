"""Ranks: who is on top, and who is past a threshold?"""

from partialpool.core.scenario.questions.pool import ask_ranks
from partialpool.core.scenario.request import Request

from ...output.document import View
from ...output.views.ranks import ranks_view
from .kinds import DocumentPage


class RanksPage(DocumentPage):
    NAME = SWITCH = "ranks"
    HELP = (
        "Rank 1 has the highest estimate. The mean rank, the range of ranks and the chance of being top "
        "come from draws of the joint posterior."
    )
    KEYS = "pgdn more|^e export|tab field"
    FIELDS = ("threshold level seed",)

    def compute(self, request: Request) -> View:
        return ranks_view(ask_ranks(request))
