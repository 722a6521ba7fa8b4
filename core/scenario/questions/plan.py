"""A plan. With τ² typed it is exact; without it, the groups are pilot data."""

import contextlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from ...errors import InputError, field_error
from ...numbers import parse_number, whole
from ...planning.correlation import Correlation
from ...planning.sizes import Plan, plan, rate_variance
from ...records import Columns, Record, named
from ..entries import Entries
from ..request import Request

if TYPE_CHECKING:
    from ...data.scales import Scale
    from ...fit import Fit
    from ...planning.budget import Allocation
    from ...planning.pilot import PilotPlan

# These shape the posterior of τ, or its estimate, and nothing else that a plan uses.
_ABOUT_TAU = ("prior", "estimator", "mu", "assurance")


@dataclass(frozen=True, eq=False)
class PlanAnswer:
    plan: Plan | None
    pilot: "PilotPlan | None"
    allocation: "Allocation | None"
    dependence: Correlation
    sizes: Sequence[float]  # of the present groups
    fit: "Fit | None"  # where the answer takes anything from one
    given: Mapping[str, Fraction]  # τ² and σ², where they were typed
    rate: float | None = None  # for counts: that of the group planned for
    binomial: bool = True

    @property
    def scale(self) -> "Scale | None":
        """That of τ and the target, where it is not the data's own."""
        if self.rate is None and self.fit is None:
            return None
        from ...data.scales import LOG, LOGIT

        scale = self.fit.scale if self.fit and self.rate is None else LOGIT if self.binomial else LOG
        return scale if scale.title else None

    def _figures(self) -> Record:
        planned = self.pilot or self.plan
        figures = (planned.record() if planned else {}) | self.dependence.record()
        basis: Record = {}
        if self.fit:
            from ...analysis.basis import basis_record

            basis = basis_record(self.fit)
        given = basis.get("given", {}) | {name: float(value) for name, value in self.given.items()}
        fitted = {name: basis[name] for name in ("estimator", "prior", "spreads", "apart") if name in basis}
        on_scale = {"rate": self.rate, "scale": self.scale.name} if self.scale else {}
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


def ask_plan(request: Request) -> PlanAnswer:
    entries = request.entries
    given = entries.keywords("tau2", "sigma2", "what_if_tau2", "what_if_sigma2")
    budget, rate, binomial = entries.number("budget"), entries.number("rate"), True
    if rate is not None:
        request.refuse("with --rate, which sets σ²", "sigma2")
        if entries.text("what_if_sigma2"):
            raise field_error("rate", "cannot be used with σ², which it sets")
        with contextlib.suppress(InputError):
            binomial = request.table is None or "exposure" not in request.table().given
        given["sigma2"] = Fraction(rate_variance(rate, binomial=binomial))
    targeted = budget is None or bool(entries.get("goal"))
    _refuse_unused(request, given, targeted=targeted, budgeted=budget is not None)
    fit, sizes, known = None, entries.value("sizes") or (), dict(given)
    if len(given) < 2 or (budget is not None and request.table):
        if request.table is None:
            missing = next(name for name in ("tau2", "sigma2") if name not in given)
            raise field_error(missing, "needed, unless there are groups to take as pilot data")
        fit = request.fit()
        sizes, binomial = fit.groups.distinct_sizes, "exposure" not in fit.groups.given
        if rate is not None and not fit.groups.counted and "tau2" not in given:
            raise field_error(
                "rate", f"needs a τ² on the log-odds scale, and these are {fit.groups.form.title}"
            )
        if fit.groups.counted and "sigma2" not in given:
            from ...planning.pilot import planning_rate

            rate = Fraction(planning_rate(fit))
    elif request.table:
        # The plan stands alone, so a half-typed table only goes without its marks on the curve.
        with contextlib.suppress(InputError):
            sizes = request.table().distinct_sizes

    exact = pilot = allocation = None
    if targeted:
        target = entries.value("target")
        options = {target.replace("-", "_"): parse_number(entries.text("goal"), target)}
        options |= entries.keywords("have", "groups", "level") | entries.dependence()
        if fit:
            from ...planning.pilot import plan_from_pilot, planning_sigma2

            if "tau2" not in known:
                pilot = plan_from_pilot(fit, **entries.keywords("assurance"), **known, **options)
            known = known if "sigma2" in known else known | {"sigma2": planning_sigma2(fit)}
        exact = pilot.plugin if pilot else plan(**known, **options)
    if budget is not None:
        from ...planning.budget import share_budget

        sharing = given | entries.keywords("objective") | entries.dependence()
        allocation = share_budget(fit or sizes or _equal_groups(entries), budget, **sharing)
    dependence = Correlation.of(**entries.dependence())
    return PlanAnswer(
        exact,
        pilot,
        allocation,
        dependence,
        sizes,
        fit,
        given,
        None if rate is None else float(rate),
        binomial,
    )


def _refuse_unused(request: Request, given: Collection[str], *, targeted: bool, budgeted: bool) -> None:
    request.refuse("in a plan, since the precision of an effect does not depend on it", "at")
    if request.table is None:
        request.refuse_fitting("without a FILE of pilot data", but=("tau2", "sigma2", "level"))
        request.refuse("without a FILE of pilot data", "assurance")
    else:
        request.refuse("with a FILE, which gives the sizes", "sizes")
    if "tau2" in given:
        request.refuse("with a given τ², which leaves nothing about τ to estimate", *_ABOUT_TAU)
        if "sigma2" in given and not budgeted:
            request.refuse_fitting("with both τ² and σ² given", but=("tau2", "sigma2", "level"))
    elif request.entries.text("target") != "half-width":
        request.refuse("with pilot data, unless the target is a half-width", "level")
    if not budgeted:
        request.refuse("without --budget; for the present size use --have", "sizes", "objective")
    if not targeted:
        request.refuse("without a target", "assurance", "level", "estimator", "plot")
        if request.table or "sizes" in request.flags:
            request.refuse(
                "without a target, since the budget already has the present sizes", "have", "groups"
            )


def _equal_groups(entries: Entries) -> list[float]:
    from ...data.groups import MAX_GROUPS

    have, groups = entries.number("have"), entries.number("groups")
    if have is None or groups is None:
        raise field_error(
            "budget", "needs the present groups: a table, their sizes (n), or both have and groups"
        )
    return [float(have)] * whole(groups, "groups", 1, MAX_GROUPS)
