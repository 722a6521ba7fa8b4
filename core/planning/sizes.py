"""The smallest design that meets a precision target when τ² and σ² are known, in exact fractions."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import field_error
from ..model.formulas import intraclass_correlation
from ..numbers import Number, exact, positive, proportion, whole
from ..numerics.arrays import Array
from ..records import Record, named
from ..vocabulary import DEFAULT_LEVEL
from .assurance import Simulation
from .charts import Sketch
from .correlation import Correlation
from .planned import Planned
from .rates import Rate
from .search import MOST_TRADED_GROUPS, Design, Scope
from .target import SUBJECTS, Target
from .variance_curve import VarianceCurve


@dataclass(frozen=True, repr=False)
class Plan(Planned):
    """`n` is None where no size reaches the target; what depends on `have` is None without it."""

    tau2: Fraction
    sigma2: Fraction
    target: Target
    dependence: Correlation
    scope: Scope
    have: int | None
    simulation: Simulation
    rate: Rate | None = None
    # Whether τ² and σ² are those of the events themselves, as an ICC gives them.
    of_events: bool = False

    def truths(self, first: Array, second: Array) -> tuple[Array, Array]:
        return np.full(first.size, math.sqrt(self.tau2)), np.full(first.size, math.sqrt(self.sigma2))

    @property
    def events_icc(self) -> float | None:
        return self.icc if self.of_events else None

    def _worth(self, n: int) -> Any:
        return self.dependence.worth(n, self.tau2, self.sigma2)

    def variance_at(self, n: int, groups: int | None) -> Number:
        return VarianceCurve(self.tau2, self.sigma2, self.dependence, groups, self.target.quantity).at(n)

    def value_at(self, n: int, groups: int | None) -> float:
        """The precision, measured as the target is."""
        return float(self.target.measure(self.tau2, self.sigma2, self._worth(n), groups))

    def meets_at(self, n: int, groups: int | None) -> bool:
        if self.target.kind == "reliability":
            worth = self._worth(n)
            return bool(self.target.measure(self.tau2, self.sigma2, worth, None) >= self.target.value)
        return bool(self.variance_at(n, groups) <= self.target.variance)

    @cached_property
    def design(self) -> Design:
        return self.scope.solve(self.meets_at, self.variance_at)

    @property
    def n_exact(self) -> float | None:
        """Where the curve crosses the target."""
        if not (n := self.n) or self.scope.sought != "size" or self.scope.money is not None:
            return n
        if self.dependence.size_cv:
            before, after = (float(self.variance_at(size, self.groups)) for size in (n - 1, n))
            return n - (float(self.target.variance) - after) / (before - after)
        effective = float(self.sigma2) / self._just_enough()
        if effective * self.dependence.rho >= 1 and not self.dependence.serial:
            return n
        return float(np.clip(self.dependence.size_worth(effective), n - 1, n))

    def _just_enough(self) -> float:
        """The se² at which the target is met exactly."""
        target, groups = self.target, self.groups
        if target.kind == "reliability":
            return float(self.tau2 * (1 - target.value) / target.value)
        limit = target.variance
        if target.of_centres:
            return float(limit * (groups or 1) / target.arms - self.tau2)
        if target.quantity == "difference":
            limit, groups = limit / 2, None
        gap, product = float(self.tau2 - limit), float(limit * self.tau2)
        # The positive root of se⁴/J + (τ² − V)·se² − Vτ² = 0, by the form that does not cancel.
        root = math.hypot(gap, 2 * math.sqrt(product / (groups or math.inf)))
        return (2 * product / (gap + root) if gap > 0 else (root - gap) * (groups or 1) / 2) or math.inf

    @property
    def variance(self) -> float | None:
        return float(self.variance_at(self.n or 0, self.groups)) if self.found else None

    @property
    def variance_before(self) -> float | None:
        return float(self.variance_at(self.n - 1, self.groups)) if self.n and self.found else None

    @property
    def value(self) -> float | None:
        return self.value_at(self.n or 0, self.groups) if self.found else None

    def _at_floor(self, target: Target) -> float:
        """With what is sought as large as it can be."""
        if (size := self.scope.size) and self.scope.groups is None:
            return float(target.measure(self.tau2, self.sigma2, self._worth(size), math.inf))
        groups = math.inf if self.scope.sought == "both" else self.scope.groups
        if ceiling := self.dependence.ceiling:
            return float(target.measure(self.tau2, self.sigma2, ceiling, groups))
        if target.kind == "reliability":
            return float(self.tau2 > 0)
        return (
            float(target.in_own_unit(target.arms * self.tau2 / groups))
            if groups and target.of_centres
            else 0.0
        )

    @property
    def floor(self) -> float:
        """The variance that no n passes, or at a given size no number of groups."""
        return self._at_floor(replace(self.target, kind="variance"))

    @property
    def target_floor(self) -> float | None:
        """The same in the target's own unit, where there is one."""
        return self._at_floor(self.target) if self.floor else None

    @property
    def half_width(self) -> float | None:
        """In the data's own unit, where they are rates."""
        return self.variance and replace(self.target, kind="half-width", power=None).in_own_unit(
            self.variance
        )

    @cached_property
    def if_equal(self) -> Plan | None:
        """The same plan for equal groups, where they are not."""
        return (
            replace(self, dependence=replace(self.dependence, size_cv=0)) if self.dependence.size_cv else None
        )

    @property
    def icc(self) -> float:
        return float(intraclass_correlation(self.tau2, self.sigma2))

    @property
    def design_effect(self) -> float | None:
        """A group mean's variance, over that of as many independent observations: 1 + (n − 1)·ICC."""
        if not (n := self.n):
            return None
        return float(n * (self.tau2 + self.sigma2 / self._worth(n)) / (self.tau2 + self.sigma2))

    def gain_in(self, target: Target, n: int) -> float:
        now, after = (
            target.measure(self.tau2, self.sigma2, self._worth(size), self.groups) for size in (n, n + 1)
        )
        return abs(float(now - after))

    def caption(self) -> str:
        known = f"τ² = {float(self.tau2):.6g} and σ² = {float(self.sigma2):.6g}"
        return f"A plan for {self.target.aim} in {SUBJECTS[self.target.quantity]}, at {known}."

    def sketch(self) -> Sketch:
        known = float(self.tau2), float(self.sigma2)
        return Sketch(*known, self.target, self.dependence, self.scope, self.design, self.target_floor)

    def record(self) -> Record:
        return self.known_record() | self.simulated_record()

    def known_record(self) -> Record:
        return {
            **named(self, "n", "n_exact", "variance", "variance_before", "floor", "have", "meets", "more"),
            **named(self, "gain", "groups", "groups_needed"),
            "target": self.target.kind,
            "goal": float(self.target.value),
            "level": self.target.level,
            "tau2": float(self.tau2),
            "sigma2": float(self.sigma2),
            **named(self, "half_width", "target_floor", "target_gain"),
            **self.dependence.record(),
            "for": self.target.quantity,
            **named(self, "value", "n_needed", "cost", "icc", "design_effect"),
            **self.scope.record(),
            **({"power": self.target.power} if self.target.power else {}),
            **(
                {"size_cv": self.dependence.size_cv, "if_equal": named(equal, "n", "groups", "cost")}
                if (equal := self.if_equal)
                else {}
            ),
        }


def plan(
    *,
    tau2: Number | None = None,
    sigma2: Number | None = None,
    icc: Number | None = None,
    total_sd: Number | None = None,
    variance: Number | None = None,
    sd: Number | None = None,
    half_width: Number | None = None,
    reliability: Number | None = None,
    detect: Number | None = None,
    power: Number | None = None,
    rate: Number | Rate | None = None,
    for_: str | None = None,
    have: Number | None = None,
    groups: Number | None = None,
    size: Number | None = None,
    size_cv: Number | None = None,
    cost_group: Number | None = None,
    cost_observation: Number | None = None,
    budget: Number | None = None,
    correlation: Number | Correlation | None = None,
    ar1: Number | None = None,
    level: Number = DEFAULT_LEVEL,
    assurance: Number | None = None,
    prior: str | None = None,
    seed: Number | None = None,
    estimate_sigma: bool = False,
) -> Plan:
    """Plan for one target, or for the most precision that a `budget` buys.

    Given `groups`, it finds their size; given `size`, their number; and given costs, both. For arms, the
    groups are those of each arm. Beside a `rate`, τ² is on the log-odds scale, and an ICC is the events'.
    """
    goals = {
        "variance": variance,
        "sd": sd,
        "half_width": half_width,
        "reliability": reliability,
        "detect": detect,
    }
    aimless = budget is not None and all(goal is None for goal in goals.values())
    target = Target.of(level, for_, power, **({"variance": 1} if aimless else goals))
    events = None if rate is None else Rate.of(rate).changed_by(exact(detect or 0))
    between, within = _variances(tau2, sigma2, icc, total_sd, events, scale_free=reliability is not None)
    if events and icc is None:
        target = replace(target, slope=events.slope)
    dependence = Correlation.of(correlation, ar1)
    if size_cv is not None:
        if not target.of_centres:
            raise field_error("size_cv", "goes with a plan for the mean or for arms")
        dependence = dependence.with_sizes_varying(size_cv)
    scope = Scope.of(
        groups=groups,
        size=size,
        cost_group=cost_group,
        cost_observation=cost_observation,
        budget=budget,
        fewest_groups=2 if target.quantity == "difference" else 1,
        largest_size=dependence.largest_size,
        arms=target.arms,
    )
    present = None if have is None else whole(have, "have")
    if present is not None and (scope.size or scope.money):
        raise field_error("have", "cannot be used with a given size, or with a sum of money")
    dependence.require(present or scope.size or 0)
    if target.of_centres and not scope.counts_groups:
        raise field_error(
            "groups", f"needed for {SUBJECTS[target.quantity]}; or give their size, or the costs", "design"
        )
    if target.power and assurance is not None:
        raise field_error("assurance", "cannot be used with a difference to detect; give the power")
    simulation = Simulation.of(assurance, prior, seed, estimate_sigma)
    if events and simulation.estimate_sigma:
        raise field_error("estimate_sigma", "cannot be used with a rate, which sets σ²")
    result = Plan(
        between,
        within,
        target,
        dependence,
        scope,
        present,
        simulation,
        events,
        bool(events) and icc is not None,
    )
    if not (scope.counts_groups and target.kind != "reliability"):
        given = {
            "assurance": assurance,
            "prior": prior,
            "seed": seed,
            "estimate_sigma": estimate_sigma or None,
        }
        for name in (name for name, value in given.items() if value is not None):
            raise field_error(name, "goes with a number of groups, and a variance, sd or half-width")
    if aimless:
        return replace(
            result, target=replace(target, value=Fraction(result.variance_at(result.n or 0, result.groups)))
        )
    _refuse_past_limits(result)
    return result


def _variances(
    tau2: Number | None,
    sigma2: Number | None,
    icc: Number | None,
    total_sd: Number | None,
    rate: Rate | None,
    *,
    scale_free: bool,
) -> tuple[Fraction, Fraction]:
    if rate and (sigma2 is not None or total_sd is not None):
        raise field_error(
            "rate", f"cannot be used with {'σ²' if total_sd is None else 'a total sd'}, which it sets"
        )
    if rate and icc is None:
        sigma2 = rate.sigma2
    elif rate and not rate.binomial:
        raise field_error("icc", "is for events out of n, not per exposure; give τ² on the log scale")
    if icc is None and total_sd is None:
        if tau2 is None or sigma2 is None:
            raise field_error(
                "tau2" if tau2 is None else "sigma2", "needed, or else an ICC with a total sd or a rate"
            )
        positive(tau2, "tau2", or_zero=True)
        positive(sigma2, "sigma2")
        return exact(tau2), exact(sigma2)
    if tau2 is not None or sigma2 is not None:
        raise field_error("total_sd" if icc is None else "icc", "cannot be used with τ² or σ², which it sets")
    if icc is None:
        raise field_error("icc", "needed with a total sd")
    if total_sd is None and not (scale_free or rate):
        raise field_error(
            "total_sd", "needed with an ICC, unless there is a rate or the target is a reliability"
        )
    if positive(icc, "icc", or_zero=True):
        proportion(icc, "icc")
    sd = 1 if total_sd is None else total_sd
    positive(positive(sd, "total_sd") ** 2, "total_sd")
    total = rate.total_variance if rate else exact(sd) ** 2
    return exact(icc) * total, (1 - exact(icc)) * total


def _refuse_past_limits(result: Plan) -> None:
    """A target that is out of reach is an answer. One that only a limit of ours stands before is not."""
    scope, target = result.scope, result.target
    if scope.sought == "both" and (result.groups or 0) > MOST_TRADED_GROUPS:
        raise field_error("cost_group", f"the best design is past the limit of {MOST_TRADED_GROUPS:,} groups")
    if result.found:
        return
    if scope.sought != "groups":
        result.dependence.require(scope.largest_size + 1)
    floor = result._at_floor(target)
    if floor > float(target.value) if target.kind == "reliability" else floor < float(target.value):
        limit = {"size": "1e15 observations", "groups": "1e15 groups"}.get(
            scope.sought, f"{MOST_TRADED_GROUPS:,} groups"
        )
        raise field_error(target.kind, f"this target needs more than the limit of {limit}")
