"""A list in place of one number gives a table of plans, and two lists a grid."""

import math
from dataclasses import dataclass, replace
from itertools import product

from ... import progress
from ...errors import InputError, field_error
from ...records import Columns, Record
from ...result import Result
from ..entries import Entries
from ..options import OPTIONS, VARIED_IN_PLANS
from ..request import Request
from .plan import PlanAnswer, ask_plan

MAX_PLANS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Plans(Result):
    varied: dict[str, list[str]]  # by the name that the user knows, each item as typed
    answers: list[PlanAnswer]  # the last of the lists runs fastest

    def simulate(self) -> None:
        for done, answer in enumerate(self.answers):
            if (planned := answer.planned) and planned.simulated:
                progress.report("Simulating studies", done / len(self.answers))
                planned.simulated_record()

    def record(self) -> Record:
        self.simulate()
        return {"varied": list(self.varied), "plans": [answer.record() for answer in self.answers]}

    def columns(self) -> Columns:
        self.simulate()
        return Columns.stacked([answer.columns() for answer in self.answers])


def ask_plans(request: Request) -> PlanAnswer | Plans:
    entries = request.entries
    typed = {name: entries.alternatives(name) for name in VARIED_IN_PLANS if entries.get(name, "").strip()}
    lists = {name: items for name, items in typed.items() if len(items) > 1}
    if len(lists) > 2:
        raise field_error(OPTIONS[list(lists)[2]].called, "is a third list, and a grid takes two")
    if (count := math.prod(map(len, lists.values()))) > MAX_PLANS:
        raise InputError(f"the lists make {count:,} plans; the limit is {MAX_PLANS:,}")
    answers: list[PlanAnswer] = []
    for items in product(*typed.values()):
        progress.report("Planning", len(answers) / count)
        answers.append(
            ask_plan(replace(request, entries=Entries(entries | dict(zip(typed, items, strict=True)))))
        )
    if not lists:
        return answers[0]
    names = {"goal": entries.text("target")}
    return Plans({names.get(name, OPTIONS[name].called): items for name, items in lists.items()}, answers)
