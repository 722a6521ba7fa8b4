"""How precise is precise enough, and of what."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from ..errors import InputError, field_error
from ..model.formulas import reliability
from ..numbers import Number, exact, finite, percent, positive, proportion
from ..numerics.normal import score_of, z_value
from ..vocabulary import QUANTITIES, choice
from .variance_curve import ARMS, pooled_variance, variance_before_data

SUBJECTS = {
    "group": "a group's value",
    "mean": "the overall mean",
    "arms": "the difference of the arms",
    "difference": "the difference of two single groups",
}
USUAL_POWER = 0.8


@dataclass(frozen=True)
class Target:
    kind: str
    value: Fraction
    level: float
    quantity: str = "group"
    power: float | None = None  # with which `value` is to be detected
    # The target's unit for each unit of τ. It is not 1 where a rate is fitted on another scale.
    slope: float = 1

    @classmethod
    def of(cls, level: Number, quantity: str | None, power: Number | None, **given: Number | None) -> Target:
        chosen = [(kind, value) for kind, value in given.items() if value is not None]
        if len(chosen) != 1:
            raise InputError("give one target: variance, sd, half-width, reliability or detect", "target")
        kind, value = chosen[0][0].replace("_", "-"), chosen[0][1]
        quantity = quantity_of(quantity, detecting=kind == "detect")
        if kind == "reliability" and quantity in ARMS:
            raise field_error(
                "target", f"{SUBJECTS[quantity]} has no reliability; give a variance, sd or half-width"
            )
        level = proportion(level, "level")
        if kind != "detect":
            if power is not None:
                raise field_error("power", "goes with a difference to detect")
            (proportion if kind == "reliability" else positive)(value, kind)
            return cls(kind, exact(value), level, quantity)
        if quantity != "arms":
            raise field_error("for", "a difference to detect is between two arms, so plan for arms")
        positive(abs(finite(value, kind)), kind)
        if (power := proportion(USUAL_POWER if power is None else power, "power")) <= 1 - level:
            raise field_error(
                "power", f"must be above {1 - level:g}, which a test has with no difference at all"
            )
        return cls(kind, abs(exact(value)), level, quantity, power)

    @property
    def measured(self) -> str:
        return "detectable difference" if self.power else self.kind

    @property
    def aim(self) -> str:
        if self.power:
            return f"{percent(self.power)} power to detect {float(self.value):.6g}"
        return f"{self.kind} {'≥' if self.kind == 'reliability' else '≤'} {float(self.value):.6g}"

    @property
    def of_centres(self) -> bool:
        """Whether it is for the mean or for arms, which more groups improve without end."""
        return self.quantity in ARMS

    @property
    def arms(self) -> int:
        return ARMS.get(self.quantity, 1)

    @property
    def depends_on_groups(self) -> bool:
        """With τ² and σ² known."""
        return self.kind != "reliability" and self.quantity != "difference"

    @property
    def is_a_distance(self) -> bool:
        """Whether it can be stated in the data's own unit, whatever scale they are fitted on."""
        return self.kind in ("half-width", "detect")

    @property
    def _per_sd(self) -> float:
        if not self.is_a_distance:
            return 1
        return self.slope * (
            z_value(self.level) + (float(score_of(np.array(self.power))) if self.power else 0)
        )

    @property
    def variance(self) -> Fraction:
        """The variance that just meets any target but a reliability."""
        return self.value if self.kind == "variance" else (self.value / exact(self._per_sd)) ** 2

    def in_own_unit(self, variance: Any) -> Any:
        return variance if self.kind == "variance" else variance**0.5 * self._per_sd

    def measure(self, tau2: Any, sigma2: Any, worth: Any, groups: Any) -> Any:
        """The precision, in the target's own unit, of observations worth this many independent ones."""
        if self.kind == "reliability":
            # Scaled by their worth, so that no observations divide nothing.
            return reliability(sigma2, tau2 * worth)
        if getattr(worth, "ndim", 0) or worth:
            return self.in_own_unit(pooled_variance(tau2, sigma2 / worth, groups, self.quantity))
        return self.in_own_unit(variance_before_data(tau2, groups, self.quantity))


def quantity_of(typed: str | None, *, detecting: bool) -> str:
    usual = "arms" if detecting else "group"
    return choice(usual if typed is None else typed, QUANTITIES, "for")
