"""How precise is precise enough, and of what."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ..errors import InputError, field_error
from ..model.formulas import reliability
from ..numbers import Number, exact, positive, proportion
from ..numerics.normal import z_value
from ..vocabulary import QUANTITIES, choice
from .variance_curve import pooled_variance, variance_before_data

SUBJECTS = {
    "group": "a group's value",
    "mean": "the overall mean",
    "difference": "a difference of two groups",
}


@dataclass(frozen=True)
class Target:
    kind: str
    value: Fraction
    level: float
    quantity: str = "group"

    @classmethod
    def of(cls, level: Number, quantity: str, **given: Number | None) -> Target:
        chosen = [(kind, value) for kind, value in given.items() if value is not None]
        if len(chosen) != 1:
            raise InputError("give one target: variance, sd, half-width or reliability", "target")
        kind, value = chosen[0][0].replace("_", "-"), chosen[0][1]
        quantity = choice(quantity, QUANTITIES, "for")
        if (kind, quantity) == ("reliability", "mean"):
            raise field_error(
                "target", "the overall mean has no reliability; give a variance, sd or half-width"
            )
        (proportion if kind == "reliability" else positive)(value, kind)
        return cls(kind, exact(value), proportion(level, "level"), quantity)

    @property
    def aim(self) -> str:
        return f"{self.kind} {'≥' if self.kind == 'reliability' else '≤'} {float(self.value):.6g}"

    @property
    def depends_on_groups(self) -> bool:
        """With τ² and σ² known."""
        return self.kind != "reliability" and self.quantity != "difference"

    @property
    def variance(self) -> Fraction:
        """The variance that just meets any target but a reliability."""
        if self.kind == "variance":
            return self.value
        return (self.value / (exact(z_value(self.level)) if self.kind == "half-width" else 1)) ** 2

    def in_own_unit(self, variance: Any) -> Any:
        if self.kind == "variance":
            return variance
        return variance**0.5 * (z_value(self.level) if self.kind == "half-width" else 1)

    def measure(self, tau2: Any, sigma2: Any, worth: Any, groups: Any) -> Any:
        """The precision, in the target's own unit, of observations worth this many independent ones."""
        if self.kind == "reliability":
            # Scaled by their worth, so that no observations divide nothing.
            return reliability(sigma2, tau2 * worth)
        if getattr(worth, "ndim", 0) or worth:
            return self.in_own_unit(pooled_variance(tau2, sigma2 / worth, groups, self.quantity))
        return self.in_own_unit(variance_before_data(tau2, groups, self.quantity))
