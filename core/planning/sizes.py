"""The smallest design that meets a precision target when τ² and σ² are known, in exact fractions."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from ..errors import field_error
from ..model.formulas import intraclass_correlation
from ..numbers import Number, exact, positive, proportion, whole
from ..numerics.arrays import Array
from ..numerics.normal import z_value
from ..records import Record, named
from ..vocabulary import DEFAULT_LEVEL
from .assurance import Simulation
from .charts import Sketch
from .correlation import Correlation
from .planned import Planned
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

    def truths(self, first: Array, second: Array) -> tuple[Array, Array]:
        return np.full(first.size, math.sqrt(self.tau2)), np.full(first.size, math.sqrt(self.sigma2))

    def variance_at(self, n: int, groups: int | None) -> Number:
        return VarianceCurve(self.tau2, self.sigma2, self.dependence, groups, self.target.quantity).at(n)

    def value_at(self, n: int, groups: int | None) -> float:
        """The precision, measured as the target is."""
        return float(self.target.measure(self.tau2, self.sigma2, self.dependence.effective_size(n), groups))

    def meets_at(self, n: int, groups: int | None) -> bool:
        if self.target.kind == "reliability":
            worth = self.dependence.effective_size(n)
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
        if target.quantity == "mean":
            return float(limit * (groups or 1) - self.tau2)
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
            return float(
                target.measure(self.tau2, self.sigma2, self.dependence.effective_size(size), math.inf)
            )
        groups = math.inf if self.scope.sought == "both" else self.scope.groups
        if ceiling := self.dependence.ceiling:
            return float(target.measure(self.tau2, self.sigma2, ceiling, groups))
        if target.kind == "reliability":
            return float(self.tau2 > 0)
        return float(target.in_own_unit(self.tau2 / groups)) if groups and target.quantity == "mean" else 0.0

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
        return None if self.variance is None else z_value(self.target.level) * math.sqrt(self.variance)

    @property
    def icc(self) -> float:
        return float(intraclass_correlation(self.tau2, self.sigma2))

    @property
    def design_effect(self) -> float | None:
        """A group mean's variance, over that of as many independent observations: 1 + (n − 1)·ICC."""
        if not (n := self.n):
            return None
        return float(
            n * (self.tau2 + self.sigma2 / self.dependence.effective_size(n)) / (self.tau2 + self.sigma2)
        )

    def gain_in(self, target: Target, n: int) -> float:
        now, after = (
            target.measure(self.tau2, self.sigma2, self.dependence.effective_size(size), self.groups)
            for size in (n, n + 1)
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
    for_: str = "group",
    have: Number | None = None,
    groups: Number | None = None,
    size: Number | None = None,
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

    Given `groups`, it finds their size; given `size`, their number; and given costs, both.
    """
    between, within = _variances(tau2, sigma2, icc, total_sd, scale_free=reliability is not None)
    goals = {"variance": variance, "sd": sd, "half_width": half_width, "reliability": reliability}
    aimless = budget is not None and all(goal is None for goal in goals.values())
    target = Target.of(level, for_, **({"variance": 1} if aimless else goals))
    dependence = Correlation.of(correlation, ar1)
    scope = Scope.of(
        groups=groups,
        size=size,
        cost_group=cost_group,
        cost_observation=cost_observation,
        budget=budget,
        fewest_groups=2 if target.quantity == "difference" else 1,
        largest_size=dependence.largest_size,
    )
    present = None if have is None else whole(have, "have")
    if present is not None and (scope.size or scope.money):
        raise field_error("have", "cannot be used with a given size, or with a sum of money")
    dependence.require(present or scope.size or 0)
    if target.quantity == "mean" and not scope.counts_groups:
        raise field_error("groups", "needed for the overall mean; or give their size, or the costs")
    simulation = Simulation.of(assurance, prior, seed, estimate_sigma)
    result = Plan(between, within, target, dependence, scope, present, simulation)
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
    *,
    scale_free: bool,
) -> tuple[Fraction, Fraction]:
    if icc is None and total_sd is None:
        if tau2 is None or sigma2 is None:
            raise field_error("tau2" if tau2 is None else "sigma2", "needed, or else an ICC and a total sd")
        positive(tau2, "tau2", or_zero=True)
        positive(sigma2, "sigma2")
        return exact(tau2), exact(sigma2)
    if tau2 is not None or sigma2 is not None:
        raise field_error("total_sd" if icc is None else "icc", "cannot be used with τ² or σ², which it sets")
    if icc is None:
        raise field_error("icc", "needed with a total sd")
    if total_sd is None and not scale_free:
        raise field_error("total_sd", "needed with an ICC, unless the target is a reliability")
    if positive(icc, "icc", or_zero=True):
        proportion(icc, "icc")
    sd = 1 if total_sd is None else total_sd
    positive(positive(sd, "total_sd") ** 2, "total_sd")
    total = exact(sd) ** 2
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


def rate_variance(rate: Number, *, binomial: bool = True) -> float:
    """The σ² of one trial on the log-odds scale, or of one unit of exposure on the log scale."""
    if not binomial:
        return 1 / positive(rate, "rate")
    share = proportion(rate, "rate")
    return 1 / (share * (1 - share))
