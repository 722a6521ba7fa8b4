"""The smallest n that meets a precision target, decided in exact fractions."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import InputError, field_error
from ..numbers import LARGEST_COUNT, Number, exact, positive, proportion, whole
from ..numerics.normal import z_value
from ..records import Record, named
from .correlation import Correlation
from .variance_curve import VarianceCurve, pooled_variance


@dataclass(frozen=True)
class Target:
    kind: str
    value: Fraction
    level: float

    @classmethod
    def of(cls, level: Number, **given: Number | None) -> "Target":
        chosen = [(kind, value) for kind, value in given.items() if value is not None]
        if len(chosen) != 1:
            raise InputError("give one target: variance, sd, half-width or reliability", "target")
        kind, value = chosen[0][0].replace("_", "-"), chosen[0][1]
        (proportion if kind == "reliability" else positive)(value, kind)
        return cls(kind, exact(value), proportion(level, "level"))

    def variance(self, tau2: Any) -> Any:
        """The conditional variance that just meets the target."""
        if self.kind == "reliability":
            return tau2 * (1 - self.value)
        if self.kind == "variance":
            return self.value
        return (self.value / (exact(z_value(self.level)) if self.kind == "half-width" else 1)) ** 2

    def measure(self, tau2: Any, sigma2: Any, worth: Any, groups: int | None) -> Any:
        """The precision, in the target's own unit, of observations worth this many independent ones."""
        if self.kind == "reliability":
            return tau2 * worth / (tau2 * worth + sigma2)
        variance = (
            pooled_variance(tau2, sigma2 / worth, groups) if worth else tau2 + (math.inf if groups else 0)
        )
        if self.kind == "variance":
            return variance
        return variance**0.5 * (z_value(self.level) if self.kind == "half-width" else 1)


def smallest_size(meets: Callable[[int], bool], dependence: Correlation) -> int | None:
    """The first n that meets a condition which, once met, stays met."""

    def past(n: int) -> bool:
        return not dependence.allows(n) or meets(n)

    low, high = -1, 0
    while not past(high):
        if high > LARGEST_COUNT:
            return None
        low, high = high, 2 * high + 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if past(middle) else (middle, high)
    dependence.require(high)
    return high


@dataclass(frozen=True)
class Plan:
    """`n` is None where no size reaches the target; what depends on `have` is None without it."""

    tau2: Fraction
    sigma2: Fraction
    target: Target
    dependence: Correlation
    groups: int | None
    have: int | None

    @cached_property
    def curve(self) -> VarianceCurve:
        return VarianceCurve(self.tau2, self.sigma2, self.dependence, self.groups)

    def value_at(self, n: int) -> float:
        """The precision at n, measured as the target is."""
        return float(
            self.target.measure(self.tau2, self.sigma2, self.dependence.effective_size(n), self.groups)
        )

    def meets_at(self, n: int) -> bool:
        if self.target.kind == "reliability":
            return bool(
                self.tau2 and replace(self.curve, groups=None).at(n) <= self.target.variance(self.tau2)
            )
        return bool(self.curve.at(n) <= self.target.variance(self.tau2))

    @property
    def target_variance(self) -> float:
        """The height of the target on `curve`."""
        limit = self.target.variance(self.tau2)
        if self.target.kind == "reliability" and self.groups and self.tau2:
            limit = pooled_variance(self.tau2, limit / self.target.value, self.groups)
        return float(limit)

    @cached_property
    def n(self) -> int | None:
        return smallest_size(self.meets_at, self.dependence)

    @property
    def n_exact(self) -> float | None:
        """Where the curve crosses the target."""
        if not (n := self.n):
            return n
        tau2, limit = float(self.tau2), self.target_variance
        gap = float(self.tau2 - self.target.variance(self.tau2)) if not self.groups else tau2 - limit
        # The positive root of se⁴/J + (τ² − V)·se² − Vτ² = 0, by the form that does not cancel.
        root = math.hypot(gap, 2 * math.sqrt(limit * tau2 / (self.groups or math.inf)))
        se2 = 2 * limit * tau2 / (gap + root) if gap > 0 else (root - gap) * (self.groups or 1) / 2
        effective = float(self.sigma2) / se2
        if effective * self.dependence.rho >= 1 and not self.dependence.serial:
            return n
        return float(np.clip(self.dependence.size_worth(effective), n - 1, n))

    @property
    def variance(self) -> float | None:
        return None if (n := self.n) is None else float(self.curve.at(n))

    @property
    def variance_before(self) -> float | None:
        return float(self.curve.at(n - 1)) if (n := self.n) else None

    @property
    def floor(self) -> float:
        """The variance that no n passes."""
        ceiling = self.dependence.ceiling
        return float(self.curve.at_worth(ceiling)) if ceiling else 0.0

    @property
    def target_floor(self) -> float | None:
        """The best that any n can do, in the target's own unit, where correlation sets a limit."""
        ceiling = self.dependence.ceiling
        return float(self.target.measure(self.tau2, self.sigma2, ceiling, self.groups)) if ceiling else None

    @property
    def half_width(self) -> float | None:
        return None if self.variance is None else z_value(self.target.level) * math.sqrt(self.variance)

    @property
    def meets(self) -> bool | None:
        return None if self.have is None else self.meets_at(self.have)

    @property
    def more(self) -> int | None:
        return None if self.have is None or (n := self.n) is None else max(0, n - self.have)

    @property
    def gain_at(self) -> int | None:
        """The size at which one more observation is valued: `have`, or else `n`."""
        at = self.n if self.have is None else self.have
        return at if at is not None and self.dependence.allows(at + 1) else None

    @property
    def gain(self) -> float | None:
        """The variance that it removes."""
        return None if (at := self.gain_at) is None else float(self.curve.at(at) - self.curve.at(at + 1))

    @property
    def target_gain(self) -> float | None:
        """The same, in the target's own unit."""
        if (at := self.gain_at) is None:
            return None
        return self.gain if self.target.kind == "variance" else abs(self.value_at(at) - self.value_at(at + 1))

    @property
    def groups_needed(self) -> int | None:
        """How many groups of size `have` meet the target, when they also supply the centre."""
        if not self.have or self.target.kind == "reliability":
            return None
        se2: Fraction = self.sigma2 / self.dependence.effective_size(self.have)
        room: Fraction = self.target.variance(self.tau2) - pooled_variance(self.tau2, se2, None)
        return math.ceil(se2**2 / (se2 + self.tau2) / room) if room > 0 else None

    def record(self) -> Record:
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
        }


def plan(
    *,
    tau2: Number,
    sigma2: Number,
    variance: Number | None = None,
    sd: Number | None = None,
    half_width: Number | None = None,
    reliability: Number | None = None,
    have: Number | None = None,
    groups: Number | None = None,
    correlation: Number | None = None,
    ar1: Number | None = None,
    level: Number = 0.95,
) -> Plan:
    """Plan for one target. With `groups`, the centre is estimated from that many groups of equal size."""
    positive(tau2, "tau2", or_zero=True)
    positive(sigma2, "sigma2")
    target = Target.of(level, variance=variance, sd=sd, half_width=half_width, reliability=reliability)
    dependence = Correlation.of(correlation, ar1)
    size = None if have is None else whole(have, "have")
    dependence.require(size or 0)
    count = None if groups is None else whole(groups, "groups", 1)
    result = Plan(exact(tau2), exact(sigma2), target, dependence, count, size)
    if result.n is None and result.floor < result.target_variance:
        raise field_error(target.kind, "this target needs more than the limit of 1e15 observations")
    return result


def rate_variance(rate: Number, *, binomial: bool = True) -> float:
    """The σ² of one trial on the log-odds scale, or of one unit of exposure on the log scale."""
    if not binomial:
        return 1 / positive(rate, "rate")
    share = proportion(rate, "rate")
    return 1 / (share * (1 - share))
