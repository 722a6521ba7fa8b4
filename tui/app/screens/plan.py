"""Plan: the observations needed, on the variance curve."""

from partialpool.core.errors import InputError
from partialpool.core.scenario import fields
from partialpool.core.scenario.scenario import Scenario

from ...output.document import Paragraph, View
from ...output.reproduce import self_contained
from ...text import FAINT, Line
from ..widgets.field import Spec
from ..widgets.panel import DocumentPane
from .kinds import DocumentPage
from .page import CORRELATION, SIGMA2, TAU2


class PlanPage(DocumentPage):
    NAME = "plan"
    FIELDS = (
        (
            Spec("target", "target", 12),
            Spec("goal", "of"),
            TAU2,
            SIGMA2,
            Spec("have", "have", 6),
            Spec("groups", "groups", 5),
        ),
        (
            *CORRELATION,
            Spec("assurance", "assurance", 5),
            Spec("budget", "budget", 7),
            Spec("objective", "to minimise", 6),
        ),
    )
    AUTO_FOCUS = "#goal"

    def compute(self, scenario: Scenario) -> View:
        from partialpool.core.scenario.questions import answer_plan

        from ...output.views.plan import plan_view

        typed = scenario.fields
        # With τ² and σ² both typed the plan stands alone, so a half-typed table is no obstacle.
        if len(fields.given(typed, "tau2", "sigma2")) == 2:
            try:
                scenario.fit()
            except InputError:
                return plan_view(*answer_plan(typed, None))
        return plan_view(*answer_plan(typed, scenario.fit))

    def present(self, result: View) -> None:
        self.query_one(DocumentPane).show([Paragraph(""), *result.blocks])
        self.fill(sigma2=result.record()["sigma2"])

    def field_for(self, error: InputError) -> str | None:
        return "goal" if error.field in fields.TARGETS else super().field_for(error)

    def resting_status(self) -> Line:
        pilot = not fields.text(self.app.scenario.fields, "tau2")
        return [("τ² is blank, so the groups on the Pool screen are the pilot data." * pilot, FAINT)]

    def command(self, scenario: Scenario, result: View) -> str:
        return self_contained(scenario.with_field("goal", fields.text(scenario.fields, "goal")), {}, "plan")
