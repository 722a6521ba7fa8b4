"""Priors: does the choice of prior matter?"""

from partialpool.core.scenario.request import Request

from ...output.document import View
from .kinds import DocumentPage


class PriorsPage(DocumentPage):
    NAME, SWITCH = "priors", "sensitivity"
    HELP = "A move is how far a group's endpoint shifts under another prior, over its interval's width."
    FIELDS = ("prior level",)
    KEYS = "[ ] prior|pgdn groups|^e export"

    def compute(self, request: Request) -> View:
        from partialpool.core.scenario.questions.pool import ask_priors

        from ...output.views.priors import priors_view

        return priors_view(ask_priors(request))
