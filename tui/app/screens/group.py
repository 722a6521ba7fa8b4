"""Group: the conditional calculation, with the user's numbers in its formulas."""

from collections.abc import Iterator

from textual.widget import Widget

from partialpool.core.analysis.basis import basis_of_intervals
from partialpool.core.scenario.options import OPTIONS
from partialpool.core.scenario.questions.group import GroupAnswer, ask_group, stands_alone
from partialpool.core.scenario.request import Request

from ...output.document import View, pictures_of
from ...output.views.group import group_view, true_value, working
from ...text import FAINT, STRONG, Line, wrapped
from ..widgets.panel import Panel
from .kinds import GroupStepper


class GroupPage(GroupStepper[GroupAnswer]):
    NAME = COMMAND = "group"
    FIELDS = ("what_if_tau2 what_if_sigma2 n means fixed", "values variances correlation structure")
    EMPTY = "Type τ², σ² and the group's size n, with tab between them. A mean or its values adds the effect."

    def applies(self, name: str) -> bool:
        needs = {"variances": "values", "structure": "correlation"}
        return name not in needs or bool(self.workspace.scenario.fields.get(needs[name]))

    def body(self) -> Iterator[Widget]:
        yield Panel(id="working", classes="result")
        yield Panel(id="densities", classes="body result")

    def flags(self) -> dict[str, str]:
        scenario = self.workspace.scenario
        return {} if stands_alone(scenario.request()) else {"name": self.selected_group()}

    def compute(self, request: Request) -> GroupAnswer:
        return ask_group(request)

    def present(self, result: GroupAnswer) -> None:
        lines = [[], *working(result.conditional)]
        lines += [line for text in true_value(result) for line in wrapped(text, self.size.width, STRONG)]
        self.query_one("#working", Panel).fit_to([*lines, []])
        self.query_one("#densities", Panel).show(pictures_of(result)[0].draw)
        fields = (OPTIONS[name] for name in self.FIELDS[0].split())
        self.fill(**{option.name: result.borrowed.get(option.called) for option in fields})

    def sentences(self) -> list[Line]:
        if (result := self.result) is None:
            return []
        said = list(result.remarks)
        if result.borrowed.keys() - {"fixed"}:
            group = (
                f" and its group {self.selected_group()}" if result.borrowed.keys() & {"n", "means"} else ""
            )
            said.insert(0, f"Faint values come from Pool{group}; typing over them leaves the fit alone.")
        if result.fit:
            said.append(f"Pool's {basis_of_intervals(result.fit)}")
        return [[(sentence, FAINT)] for sentence in said]

    def view(self, result: GroupAnswer) -> View:
        return group_view(result)
