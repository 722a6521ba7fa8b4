"""Group: the conditional calculation, with the user's numbers in its formulas."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from textual.widget import Widget

from partialpool.core.errors import InputError
from partialpool.core.numbers import as_typed
from partialpool.core.scenario.scenario import Scenario

from ...output.document import View
from ...text import FAINT, Line
from ..widgets.field import Spec
from ..widgets.panel import Panel
from .kinds import GroupStepper
from .page import CORRELATION, SIGMA2, TAU2

if TYPE_CHECKING:
    from partialpool.core.scenario.questions import GroupAnswer


class GroupPage(GroupStepper["GroupAnswer"]):
    NAME = "group"
    FIELDS = (
        (TAU2, SIGMA2, Spec("n", "n", 6), Spec("means", "mean", 9), Spec("fixed", "fixed part", "1fr")),
        (Spec("values", "or values", "2fr"), Spec("variances", "their σ²", "1fr"), *CORRELATION),
    )

    def body(self) -> Iterator[Widget]:
        working = Panel(id="working", classes="result")
        working.styles.height = 9
        yield working
        yield Panel(id="densities", classes="body result")

    def compute(self, scenario: Scenario) -> "GroupAnswer":
        from partialpool.core.scenario.questions import answer_group

        return answer_group(scenario.fields, scenario.fit, self.app.selected)

    def present(self, result: "GroupAnswer") -> None:
        from ...output.views.group import densities, working

        self.query_one("#working", Panel).say([], *working(result.result))
        self.query_one("#densities", Panel).show(densities(result.result).draw)
        self.fill(**{name: result.borrowed.get(name) for name in ("tau2", "sigma2", "n", "means", "fixed")})

    def field_for(self, error: InputError) -> str | None:
        own_variances = error.field == "sigma2" and self.app.scenario.fields.get("variances")
        return "variances" if own_variances else super().field_for(error)

    def resting_status(self) -> Line:
        borrowed = self.result.borrowed if self.result else {}
        if not borrowed.keys() - {"fixed"}:
            return [("", FAINT)]
        group = f" and its group {self.app.selected}" if "n" in borrowed else ""
        remarks = " ".join(self.result.remarks) if self.result else ""
        return [(f"Faint values come from the fit{group}; type over any. {remarks}".strip(), FAINT)]

    def view(self, result: "GroupAnswer") -> View:
        from ...output.views.group import group_view

        return group_view(result.result)

    def command(self, scenario: Scenario, result: "GroupAnswer") -> str:
        lists = {
            name: value if isinstance(value, list) else [value] for name, value in result.arguments.items()
        }
        options = (
            f"--{name} {','.join(map(as_typed, values))}"
            for name, values in lists.items()
            if values != [None]
        )
        return " ".join(["partialpool group", *options, "--format markdown --plot"])
