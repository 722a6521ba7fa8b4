"""The variance of what a study estimates, as a function of its groups' size."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ..model.formulas import conditional_variance, shrinkage
from ..numbers import Number
from ..numerics.arrays import Array
from .correlation import Correlation

# The quantities that are made of centres, and how many each takes. There are J groups for each centre.
ARMS = {"mean": 1, "arms": 2}


def pooled_variance(tau2: Any, se2: Any, groups: Any, quantity: str = "group") -> Any:
    """With equal groups. A group's is (1 − B)·se², and B·se²/J more where the centre comes from J of them."""
    if quantity in ARMS:
        return ARMS[quantity] * (tau2 + se2) / groups
    if quantity == "difference":
        # Two equal groups lean on the centre alike, so its error cancels.
        return 2 * pooled_variance(tau2, se2, None)
    return conditional_variance(se2, tau2) + (0 if groups is None else shrinkage(se2, tau2) * se2 / groups)


def variance_before_data(tau2: Any, groups: int | None, quantity: str) -> Any:
    if quantity == "difference":
        return 2 * tau2
    return tau2 + (math.inf if groups else 0)


@dataclass(frozen=True)
class VarianceCurve:
    """Exact, for whole sizes. With `groups`, the centre is estimated from that many of equal size."""

    tau2: Fraction
    sigma2: Fraction
    dependence: Correlation = Correlation()  # noqa: RUF009 (frozen)
    groups: int | None = None
    quantity: str = "group"

    def at_worth(self, effective: Fraction) -> Number:
        """For observations worth this many independent ones."""
        variance: Number = (
            pooled_variance(self.tau2, self.sigma2 / effective, self.groups, self.quantity)
            if effective
            else variance_before_data(self.tau2, self.groups, self.quantity)
        )
        return variance

    def at(self, n: int) -> Number:
        return self.at_worth(self.dependence.worth(n, self.tau2, self.sigma2))

    def along(self, n: Array) -> tuple[Array, Array]:
        """At each n, from 1: the variance, and that of one group's own mean."""
        se2 = float(self.sigma2) / self.dependence.effective_size(n)
        return pooled_variance(float(self.tau2), se2, self.groups, self.quantity), se2
