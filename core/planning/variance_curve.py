"""A group's variance as a function of its size."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ..numbers import Number
from ..numerics.arrays import Array
from .correlation import Correlation


def pooled_variance(tau2: Any, se2: Any, groups: int | None) -> Any:
    """(1 − B)·se², and B·se²/J more where the centre comes from J equal groups."""
    return se2 * ((tau2 + (se2 / groups if groups else 0)) / (se2 + tau2))


@dataclass(frozen=True)
class VarianceCurve:
    """Exact, for whole sizes. With `groups`, the centre is estimated from that many of equal size."""

    tau2: Fraction
    sigma2: Fraction
    dependence: Correlation = Correlation()  # noqa: RUF009 (frozen)
    groups: int | None = None

    def at_worth(self, effective: Fraction) -> Number:
        """For observations worth this many independent ones."""
        if not effective:
            return math.inf if self.groups else self.tau2
        return Fraction(pooled_variance(self.tau2, self.sigma2 / effective, self.groups))

    def at(self, n: int) -> Number:
        return self.at_worth(self.dependence.effective_size(n))

    def along(self, n: Array) -> tuple[Array, Array]:
        """The pooled and unpooled variances at each n, from 1."""
        se2 = float(self.sigma2) / self.dependence.effective_size(n)
        return pooled_variance(float(self.tau2), se2, self.groups), se2
