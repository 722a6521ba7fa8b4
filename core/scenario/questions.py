"""Questions put in typed fields, where a blank is filled from the groups' fit."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import field_error
from ..numbers import whole
from ..planning.sizes import Plan, plan
from . import fields
from .fields import Fields

if TYPE_CHECKING:
    from ..fit import Exceedance, Fit
    from ..planning.budget import Allocation
    from ..planning.conditional import Conditional
    from ..planning.pilot import PilotPlan


class PlanAnswer(NamedTuple):
    plan: Plan | None
    pilot: "PilotPlan | None"
    allocation: "Allocation | None"
    sizes: Sequence[float]


def answer_plan(
    typed: Fields,
    fitted: "Callable[[], Fit] | None",
    sizes: Sequence[float] | None = None,
    *,
    target: bool = True,
) -> PlanAnswer:
    """With τ² typed the plan is exact; without it, the groups are pilot data."""
    known = fields.given(typed, "tau2", "sigma2")
    options = fields.plan_options(typed) if target else {}
    fit = fitted() if fitted else None
    exact = pilot = allocation = None
    if fit is not None:
        from ..planning.pilot import plan_from_pilot, planning_sigma2

        known = {"sigma2": planning_sigma2(fit)} | known
        sizes = fit.groups.distinct_sizes
        if target and "tau2" not in known:
            pilot = plan_from_pilot(fit, **fields.given(typed, "assurance"), **options)
            exact = pilot.plugin
    if target and exact is None:
        exact = plan(**known, **options)
    if (budget := fields.number(typed, "budget")) is not None:
        from ..planning.budget import share_budget

        present = fit or sizes or _equal_groups(typed)
        objective = fields.text(typed, "objective")
        allocation = share_budget(
            present, budget, **known, objective=objective, **fields.correlation_options(typed)
        )
    return PlanAnswer(exact, pilot, allocation, sizes or ())


def _equal_groups(typed: Fields) -> list[float]:
    from ..data.groups import MAX_GROUPS

    have, groups = fields.number(typed, "have"), fields.number(typed, "groups")
    if have is None or groups is None:
        raise field_error(
            "budget", "needs the present groups: a table, their sizes (n), or both have and groups"
        )
    return [float(have)] * whole(groups, "groups", 1, MAX_GROUPS)


def answer_threshold(typed: Fields, fit: "Fit") -> "Exceedance | None":
    threshold = fields.number(typed, "threshold")
    return None if threshold is None else fit.above(threshold)


class GroupAnswer(NamedTuple):
    result: "Conditional"
    borrowed: dict[str, float]  # what each blank field was filled with
    arguments: dict[str, Any]
    remarks: list[str]


def answer_group(typed: Fields, fitted: "Callable[[], Fit]", name: str) -> GroupAnswer:
    """One group's conditional moments. Blanks come from the fit, and from its group of this name."""
    from ..planning.conditional import group

    given: dict[str, Any] = fields.given(typed, "tau2", "sigma2", "n", "means")
    given |= {key: values for key in ("values", "fixed") if (values := fields.numbers(typed, key))}
    if (mu := fields.number(typed, "mu")) is not None:
        given.setdefault("fixed", mu)
    if variances := fields.numbers(typed, "variances"):
        given["sigma2"] = variances
    if "values" in given:
        given = {key: value for key, value in given.items() if key not in ("n", "means")}
    borrowed: dict[str, float] = {}
    remarks = []
    own_data = bool(given.keys() & {"values", "n"})
    if not (own_data and given.keys() >= {"tau2", "sigma2"}):
        borrowed = {
            key: value for key, value in _from_fit(fitted(), name, own_data).items() if key not in given
        }
        if "tau2" in borrowed and fitted().working_tau != fitted().tau.plugin:
            remarks.append("The plug-in's τ is 0, so this τ is the posterior median.")
        if "n" in borrowed and not (fitted().groups.n > 0).any():
            remarks.append("With no size given, the mean counts as one observation.")
    borrowed |= {} if "fixed" in given or "fixed" in borrowed else {"fixed": 0.0}
    arguments = given | borrowed | fields.given(typed, "level") | fields.correlation_options(typed)
    return GroupAnswer(group(**arguments), borrowed, arguments, remarks)


def _from_fit(fit: "Fit", name: str, own_data: bool) -> dict[str, float]:
    from ..planning.pilot import planning_sigma2

    borrowed = {"tau2": fit.working_tau**2}
    if own_data:
        return borrowed | {"sigma2": planning_sigma2(fit)}
    j = fit.groups.index(name) if name in fit.groups.names else 0
    borrowed["fixed"] = float(fit.fixed_part[j])
    if not fit.groups.observed[j]:
        return borrowed | {"n": 0, "sigma2": planning_sigma2(fit)}
    n, se2 = float(fit.groups.n[j]), float(fit.se[j]) ** 2
    if fit.settings.sigma2 is not None and fit.groups.se[j] > 0:
        raise field_error(
            "n", "this group has a standard error of its own, so type an n to go with σ², or clear σ²"
        )
    n = n if n > 0 else 1
    return borrowed | {"n": n, "means": float(fit.groups.mean[j]), "sigma2": n * se2}
