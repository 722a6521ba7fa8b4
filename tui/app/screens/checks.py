"""Checks: does the model fit, and what are its coefficients?"""

from dataclasses import replace

from partialpool.core.scenario.request import Request

from ...output.document import Paragraph, View
from ...text import FAINT
from .kinds import DocumentPage


class ChecksPage(DocumentPage):
    NAME, SWITCH = "checks", "check"
    HELP = (
        "Q = Σ(ȳ − μ)²/se² measures spread beyond noise, I² = 1 − df/Q, and the intraclass correlation "
        "is τ²/(τ² + σ²). Each check raises a false alarm on about 1 in 100 good datasets."
    )
    KEYS = "↑ ↓ scroll|^e export"

    def compute(self, request: Request) -> View:
        from partialpool.core.analysis.checks import check

        from ...output.views.checks import checks_view
        from ...output.views.pool import population_table

        fit = request.fit()
        view = checks_view(check(fit))
        coefficients = [population_table(fit)] if fit.coefficients else []
        said = [fit.groups.reading, *(note.text for note in fit.groups.notes)]
        return replace(
            view, blocks=[*coefficients, *view.blocks, *(Paragraph(text, FAINT) for text in said if text)]
        )
