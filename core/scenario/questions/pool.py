"""A fit, and the questions that follow it."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ...analysis.basis import basis_record
from ...analysis.checks import Checks, check
from ...analysis.probabilities import Compared, Exceedance
from ...fit import Fit
from ...records import Columns, Record, named
from ..request import Request

if TYPE_CHECKING:
    from ...analysis.explanation import Explanation
    from ...analysis.ranking import Ranks
    from ...analysis.sensitivity import Sensitivity


@dataclass(frozen=True, eq=False)
class PoolAnswer:
    fit: Fit
    above: Exceedance | None = None
    checks: Checks | None = None
    ranks: "Ranks | None" = None
    sensitivity: "Sensitivity | None" = None
    why: "Explanation | None" = None

    def _chances(self) -> Record:
        return {"probability_above": self.above.groups} if self.above else {}

    def _threshold(self) -> Record:
        return {"threshold": self.above.threshold, "method": self.fit.leading_method} if self.above else {}

    def record(self) -> Record:
        record = self.fit.record() | self._threshold()
        record["groups"].update(self._chances())
        if self.above:
            record["new_group"]["probability_above"] = self.above.new_group
        parts = named(self, "checks", "ranks", "sensitivity", "why")
        return record | {name: part.record() for name, part in parts.items() if part}

    def columns(self) -> Columns:
        parts = {name: part.figures() for name, part in named(self, "ranks", "sensitivity").items() if part}
        columns = Columns(self.fit.group_columns() | self._chances() | parts | self.fit.marks())
        method = {"method": self.fit.leading_method} if self.ranks else {}
        return columns.stating(self._threshold() | method | basis_record(self.fit))


def ask_pool(request: Request) -> PoolAnswer:
    entries = request.entries
    if not entries.value("ranks"):
        request.refuse("without --ranks, since nothing else is drawn at random", "seed")
    fit = request.fit()
    return PoolAnswer(
        fit=fit,
        above=_above(request),
        checks=check(fit) if entries.value("check") else None,
        ranks=ask_ranks(request) if entries.value("ranks") else None,
        sensitivity=ask_priors(request) if entries.value("sensitivity") else None,
        why=ask_why(request) if entries.value("why") else None,
    )


def _above(request: Request) -> Exceedance | None:
    threshold = request.entries.number("threshold")
    return None if threshold is None else request.fit().above(threshold)


def ask_ranks(request: Request) -> "Ranks":
    from ...analysis.ranking import ranks

    above = _above(request)
    return replace(ranks(request.fit(), **request.entries.keywords("seed")), above=above)


def ask_priors(request: Request) -> "Sensitivity":
    from ...analysis.sensitivity import prior_sensitivity

    return prior_sensitivity(request.fit())


def ask_why(request: Request) -> "Explanation":
    from ...analysis.explanation import explain

    fit = request.fit()
    return explain(fit, request.entries.text("why") or fit.names[0])


def ask_compare(request: Request, first: str, second: str) -> Compared:
    fit = request.fit()
    return Compared(
        fit, fit.compare(first, second), [note for note in fit.notes if note.code != "plugin-gap"]
    )
