"""A fit, and the questions that follow it."""

from dataclasses import dataclass, replace
from functools import partial

from ...analysis.basis import basis_of_intervals, basis_record
from ...analysis.checked import CheckedFit
from ...analysis.checks import Checks, check, with_failed_checks
from ...analysis.explanation import Explanation, explain
from ...analysis.probabilities import Comparison, Exceedance
from ...analysis.ranking import Ranks, ranks
from ...analysis.sensitivity import Sensitivity, prior_sensitivity
from ...analysis.sorting import order_for
from ...charts.chart import Charts
from ...data.segments import Segments
from ...errors import listed
from ...fit.pool import pool
from ...numerics.arrays import Array
from ...records import Columns, Record, named
from ...result import Result
from ..entries import Entries
from ..request import Request
lazy from ...fit.segments import Fits, Mapper


@dataclass(frozen=True, eq=False, repr=False)
class PoolAnswer(Result):
    fit: CheckedFit
    above: Exceedance | None = None
    checks: Checks | None = None
    ranks: Ranks | None = None
    sensitivity: Sensitivity | None = None
    why: Explanation | None = None
    with_moments: bool = False
    order: Array | None = None  # of the groups, where that is not the table's

    def _additions(self) -> Record:
        chances = {"probability_above": self.above.groups} if self.above else {}
        return chances | ({"moments": self.fit.moments.record()} if self.with_moments else {})

    def _threshold(self) -> Record:
        return {"threshold": self.above.threshold, "method": self.fit.leading_method} if self.above else {}

    def _in_order(self, columns: Columns) -> Columns:
        return columns if self.order is None else columns.take(self.order)

    def record(self) -> Record:
        record = self.fit.record() | self._threshold()
        record["groups"] = self._in_order(Columns(record["groups"] | self._additions()))
        if self.above:
            record["new_group"]["probability_above"] = self.above.new_group
        parts = named(self, "checks", "ranks", "sensitivity", "why")
        return record | {name: part.record() for name, part in parts.items() if part}

    def _parts(self) -> Record:
        return {name: part.figures() for name, part in named(self, "ranks", "sensitivity").items() if part}

    def columns(self) -> Columns:
        columns = Columns(self.fit.group_columns() | self._additions() | self._parts() | self.fit.marks())
        method = {"method": self.fit.leading_method} if self.ranks else {}
        return self._in_order(columns).stating(self._threshold() | method | basis_record(self.fit))

    def caption(self) -> str:
        covariates = basis_record(self.fit)["covariates"]
        adjusted = f" Covariates: {listed(covariates)}." if covariates else ""
        return with_failed_checks(basis_of_intervals(self.fit) + adjusted, self.fit)

    def charts(self) -> Charts:
        charts = self.fit.charts(self.order)
        if self.ranks:
            charts = self.ranks.charts() | {name: charts[name] for name in charts if name != "forest"}
        for part in filter(None, (self.checks, self.sensitivity, self.why)):
            charts |= part.charts()
        return charts

    def sorted_by(self, key: str) -> PoolAnswer:
        columns = self.fit.sortable() | Columns(self._additions() | self._parts()).flat()
        return replace(self, order=order_for(key, columns))


def ask_pool(request: Request) -> PoolAnswer:
    _refuse_unused(request)
    return _answer(request.entries, request.fit())


def ask_segments(request: Request, segments: Segments, mapper: Mapper) -> Fits:
    _refuse_unused(request)
    return replace(
        pool(segments, **request.pooling()), answer=partial(_answer, request.entries), mapper=mapper
    )


def _refuse_unused(request: Request) -> None:
    if not request.entries.value("ranks"):
        request.refuse("without --ranks, since nothing else is drawn at random", "seed")


def _answer(entries: Entries, fit: CheckedFit) -> PoolAnswer:
    answer = PoolAnswer(
        fit=fit,
        above=_above(entries, fit),
        checks=check(fit) if entries.value("check") else None,
        ranks=_ranks(entries, fit) if entries.value("ranks") else None,
        sensitivity=_priors(fit) if entries.value("sensitivity") else None,
        why=_why(entries, fit) if entries.value("why") else None,
        with_moments=bool(entries.value("moments")),
    )
    return answer.sorted_by(key) if (key := entries.value("sort")) else answer


def _above(entries: Entries, fit: CheckedFit) -> Exceedance | None:
    threshold = entries.number("threshold")
    return None if threshold is None else fit.above(threshold)


def _ranks(entries: Entries, fit: CheckedFit) -> Ranks:
    above = _above(entries, fit)
    return replace(ranks(fit, **entries.keywords("seed")), above=above)


def _priors(fit: CheckedFit) -> Sensitivity:
    return prior_sensitivity(fit)


def _why(entries: Entries, fit: CheckedFit) -> Explanation:
    return explain(fit, entries.text("why") or fit.names[0])


def ask_ranks(request: Request) -> Ranks:
    return _ranks(request.entries, request.fit())


def ask_priors(request: Request) -> Sensitivity:
    return _priors(request.fit())


def ask_why(request: Request) -> Explanation:
    return _why(request.entries, request.fit())


def ask_compare(request: Request, first: str, second: str) -> Comparison:
    fit = request.fit()
    return replace(
        fit.compare(first, second),
        notes=[note for note in fit.notes if note.code not in ("plugin-gap", "tau-given")],
    )
