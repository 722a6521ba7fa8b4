"""A plan. With τ² typed it is exact; without it, the groups are pilot data."""

import contextlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ...analysis.basis import basis_record
from ...analysis.checked import CheckedFit
from ...charts.chart import Charts
from ...data.groups import MAX_GROUPS
from ...data.scales import IDENTITY, Scale
from ...errors import InputError, field_error
from ...numbers import parse_number, whole
from ...planning.budget import Allocation, share_budget
from ...planning.correlation import Correlation
from ...planning.pilot import PilotPlan, plan_from_pilot, plan_like, planning_rate, refuse_nested
from ...planning.planned import Planned
from ...planning.rates import Rate
from ...planning.sizes import Plan, plan
from ...planning.variance_curve import ARMS
from ...records import Columns, Record, named
from ...result import Result
from ..entries import Entries
from ..request import Request

_OF_THE_STUDY = ("assurance", "prior", "seed", "estimate_sigma")


@dataclass(frozen=True, eq=False, repr=False)
class PlanAnswer(Result):
    plan: Plan | None
    pilot: PilotPlan | None
    allocation: Allocation | None
    dependence: Correlation
    sizes: Sequence[float]  # of the present groups
    fit: CheckedFit | None  # where the answer takes anything from one
    given: Mapping[str, Fraction]  # τ² and σ², or the ICC and total sd, where they were typed
    rate: Rate | None  # for counts: that of the group planned for

    @property
    def planned(self) -> Planned | None:
        return self.pilot or self.plan

    @property
    def scale(self) -> Scale | None:
        """That of τ, where it is not the data's own."""
        if self.rate:
            return None if "icc" in self.given else self.rate.scale
        return self.fit.scale if self.fit and self.fit.scale.title else None

    @property
    def target_scale(self) -> Scale | None:
        """That of the target, where it is not the data's own."""
        target = self.plan.target if self.plan else None
        own = target is None or target.kind == "reliability" or (self.rate and target.is_a_distance)
        return None if own else self.scale

    def _figures(self) -> Record:
        figures = (self.planned.record() if self.planned else {}) | self.dependence.record()
        basis: Record = {}
        if self.fit:
            basis = basis_record(self.fit)
        given = basis.get("given", {}) | {name: float(value) for name, value in self.given.items()}
        fitted = {name: basis[name] for name in ("estimator", "prior", "spreads", "apart") if name in basis}
        on_scale: Record = {"rate": self.rate and float(self.rate.usual)} if self.rate or self.scale else {}
        if self.scale:
            on_scale |= {"scale": self.scale.name, "target_scale": (self.target_scale or IDENTITY).name}
        return figures | fitted | {"given": given} | on_scale

    def record(self) -> Record:
        reading = {"reading": self.fit.groups.account} if self.fit and self.fit.groups.account else {}
        return self._figures() | reading | ({"budget": self.allocation.record()} if self.allocation else {})

    def columns(self) -> Columns:
        if self.allocation is None:
            return Columns.of_one(self._figures())
        return self.allocation.columns().stating(
            named(self.allocation, "objective", "tau2") | {"plan": self._figures()}
        )

    def caption(self) -> str:
        return self.planned.caption() if self.planned else ""

    def charts(self) -> Charts:
        return self.planned.charts(self.sizes) if self.planned else {}


def has_costs(entries: Entries) -> bool:
    return bool(entries.text("cost_group") or entries.text("cost_observation"))


def ask_plan(request: Request) -> PlanAnswer:
    entries = request.entries
    given, typed_rate = _given(request), entries.number("rate")
    rate = None if typed_rate is None else Rate.of(typed_rate, binomial=_binomial(request))
    shared = None if has_costs(entries) else entries.number("budget")
    targeted = shared is None or bool(entries.get("goal"))
    stands_alone = "icc" in given or "total_sd" in given or len(given) + bool(rate) == 2
    _refuse_unused(request, given, alone=stands_alone, targeted=targeted, shared=shared is not None)
    fit, sizes = None, entries.value("sizes") or ()
    if not stands_alone or (shared is not None and request.table):
        if request.table is None:
            missing = next(name for name in ("tau2", "sigma2") if name not in given)
            raise field_error(
                missing, "needed, unless there is an ICC, or groups to take as pilot data", "missing"
            )
        refuse_nested(fit := request.fit())
        sizes = fit.groups.distinct_sizes
        if rate is not None and not fit.groups.of_rates and "tau2" not in given:
            raise field_error(
                "rate", f"needs a τ² on the log-odds scale, and these are {fit.groups.form.title}"
            )
        if fit.groups.of_rates and "sigma2" not in given:
            rate = rate or planning_rate(fit)
    elif request.table and "icc" not in given:
        # The plan stands alone, so a half-typed table only goes without its marks on the curve.
        with contextlib.suppress(InputError):
            sizes = request.table().distinct_sizes

    exact, pilot = (
        _planned(request, None if stands_alone else fit, given | {"rate": rate}) if targeted else (None, None)
    )
    allocation = None
    if shared is not None:
        known = named(exact, "tau2", "sigma2") if exact and "icc" in given else given
        if rate and typed_rate is not None and "icc" not in given:
            known = known | {"sigma2": rate.sigma2}
        sharing = known | entries.keywords("objective") | entries.dependence()
        allocation = share_budget(fit or sizes or _equal_groups(entries), shared, **sharing)
    return PlanAnswer(
        plan=exact,
        pilot=pilot,
        allocation=allocation,
        dependence=Correlation.of(**entries.dependence()),
        sizes=sizes,
        fit=fit,
        given=given,
        rate=rate,
    )


def _binomial(request: Request) -> bool:
    with contextlib.suppress(InputError):
        return request.table is None or "exposure" not in request.table().given
    return True


def _given(request: Request) -> dict[str, Any]:
    """A what-if or an ICC comes before the fit's own τ² and σ²."""
    entries = request.entries
    if by_icc := entries.keywords("icc", "total_sd"):
        request.refuse("with an ICC, which sets it", "tau2", "sigma2")
        return by_icc | entries.keywords("what_if_tau2", "what_if_sigma2")
    if not entries.text("rate"):
        return entries.keywords("tau2", "sigma2", "what_if_tau2", "what_if_sigma2")
    request.refuse("with --rate, which sets σ²", "sigma2")
    if entries.text("what_if_sigma2"):
        raise field_error("rate", "cannot be used with σ², which it sets")
    return entries.keywords("tau2", "what_if_tau2")


def _planned(
    request: Request, fit: CheckedFit | None, given: dict[str, Any]
) -> tuple[Plan, PilotPlan | None]:
    entries, target = request.entries, request.entries.value("target")
    options = entries.keywords("have", "groups", "size", "cost_group", "cost_observation", "level")
    options |= entries.typed("quantity")
    # A scenario's own settings wait until they apply.
    waiting = {"power": target == "detect", "size_cv": target == "detect" or entries.text("quantity") in ARMS}
    options |= entries.typed(*(name for name, applies in waiting.items() if applies or name in request.flags))
    options |= entries.dependence() | (entries.keywords("budget") if has_costs(entries) else {})
    if entries.get("goal") or "budget" not in options:
        if not entries.text("goal"):
            raise field_error(target, "a number is needed", "missing")
        options[target.replace("-", "_")] = parse_number(entries.text("goal"), target)
    simulated = options.keys() & {"groups", "size", "cost_group"} and "reliability" not in options
    study = entries.typed(*(name for name in _OF_THE_STUDY if simulated or name in request.flags))
    if target == "detect" and "assurance" not in request.flags:
        study.pop("assurance", None)
    if fit is None:
        return plan(**given, **options, **study), None

    if "tau2" in given:
        return plan_like(fit, **given, **options, **study), None
    study.pop("prior", None)
    if "estimate_sigma" not in request.flags and fit.model.noise.kind != "known" and "sigma2" not in given:
        study.pop("estimate_sigma", None)
    pilot = plan_from_pilot(fit, **given, **options, **study | entries.keywords("assurance"))
    return pilot.plugin, pilot


def _refuse_unused(
    request: Request, given: Collection[str], *, alone: bool, targeted: bool, shared: bool
) -> None:
    request.refuse("in a plan, since the precision of an effect does not depend on it", "at")
    about_the_study = ("tau2", "sigma2", "level", "prior")
    if request.table is None:
        request.refuse_fitting("without a FILE of pilot data", but=about_the_study)
    else:
        request.refuse("with a FILE, which gives the sizes", "sizes")
    if alone or "tau2" in given:
        request.refuse("with a given τ², which leaves nothing about τ to estimate", "estimator", "mu")
        if alone and not shared:
            request.refuse_fitting("with both τ² and σ² given", but=about_the_study)
    elif request.entries.text("target") not in ("half-width", "detect") and request.entries.get("goal"):
        request.refuse(
            "with pilot data, unless the target is a half-width or a difference to detect", "level"
        )
    if not shared:
        request.refuse(
            "without a --budget of observations; for the present size use --have", "sizes", "objective"
        )
    if not targeted:
        unused = (
            "assurance",
            "seed",
            "estimate_sigma",
            "level",
            "estimator",
            "quantity",
            "size",
            "size_cv",
            "power",
            "icc",
            "total_sd",
        )
        request.refuse("without a target", *unused, *(["prior"] if "tau2" in given else []))
        if request.table or "sizes" in request.flags:
            request.refuse(
                "without a target, since the budget already has the present sizes", "have", "groups"
            )


def _equal_groups(entries: Entries) -> list[float]:
    have, groups = entries.number("have"), entries.number("groups")
    if have is None or groups is None:
        raise field_error(
            "budget",
            "needs costs; or, to share observations, a table, the sizes, or the groups and their size now",
        )
    return [float(have)] * whole(groups, "groups", 1, MAX_GROUPS)
