"""Checks: does the model fit, and what are its coefficients?"""

from dataclasses import replace

from partialpool.core.analysis.checks import check
from partialpool.core.scenario.request import Request

from ...output.document import Paragraph, View
from ...output.views.checks import checks_view
from ...text import FAINT
from .kinds import DocumentPage


class ChecksPage(DocumentPage):
    NAME, SWITCH = "checks", "check"
    HELP = (
        "Q = Σ(ȳ − μ)²/se² measures spread beyond noise, I² = 1 − df/Q, and the intraclass correlation "
        "is τ²/(τ² + σ²). Each check raises a false alarm on about 1 in 100 good datasets. In the "
        "funnel, most groups should lie between the solid curves."
    )
    KEYS = "↑↓ scroll|^e export"

    def compute(self, request: Request) -> View:
        fit = request.fit()
        view = checks_view(check(fit))
        failed = {finding.code for finding in fit.alarms}
        said = [*(note.text for note in fit.notes if note.code not in failed), fit.groups.reading]
        *body, basis = view.blocks
        return replace(view, blocks=[*body, *(Paragraph(text, FAINT) for text in said if text), basis])
