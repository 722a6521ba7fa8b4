"""A rate of events as planners state it, and the model of counts that it stands for."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
lazy from scipy.optimize import brentq

from ..data.scales import LOG, LOGIT, Scale
from ..errors import field_error
from ..numbers import Number, as_typed, exact, positive, proportion
from ..numerics.arrays import Array

# Points and weights for a normal's expectations, fine enough for a τ of 30 on the log-odds scale.
_Z = np.linspace(-8, 8, 801)
_WEIGHT = np.exp(-(_Z**2) / 2) / np.exp(-(_Z**2) / 2).sum()
_LARGEST_TAU = 30


@dataclass(frozen=True)
class Rate:
    usual: Fraction
    binomial: bool = True  # or else per unit of exposure
    change: Fraction = Fraction(0)  # in the other arm

    @classmethod
    def of(cls, rate: Number | Rate, *, binomial: bool = True) -> Rate:
        if isinstance(rate, Rate):
            return rate
        (proportion if binomial else positive)(rate, "rate")
        return cls(exact(rate), binomial)

    def changed_by(self, change: Fraction) -> Rate:
        rate, after = as_typed(float(self.usual)), self.usual + change
        if after <= 0:
            cause = f"a rate of {rate} cannot fall by {float(-change):g}"
            raise field_error("detect", f"{cause}; give a fall of less than {rate}, or a rise")
        if self.binomial and after >= 1:
            cause, room = f"a rate of {rate} cannot rise by {float(change):g}", float(1 - self.usual)
            fall = float(-min(change, self.usual / 2))
            raise field_error("detect", f"{cause}; give less than {room:g}, or a fall, as in {fall:g}")
        return Rate(self.usual, self.binomial, change)

    @property
    def scale(self) -> Scale:
        return LOGIT if self.binomial else LOG

    @property
    def in_arms(self) -> tuple[Fraction, Fraction]:
        """The higher first."""
        other = self.usual + self.change
        return max(self.usual, other), min(self.usual, other)

    def _variance(self, rate: Fraction) -> Fraction:
        """Of one trial, or one unit of exposure. It is also the rate's slope in the fitted scale."""
        return rate * (1 - rate) if self.binomial else rate

    @property
    def total_variance(self) -> Fraction:
        return sum(map(self._variance, self.in_arms), Fraction(0)) / 2

    @property
    def sigma2(self) -> Fraction:
        """On the fitted scale."""
        return sum((1 / self._variance(rate) for rate in self.in_arms), Fraction(0)) / 2

    @property
    def slope(self) -> float:
        """The change in the rate for each unit of the fitted scale."""
        higher, lower = self.scale.forward(np.array(self.in_arms, float))
        return float(abs(self.change) / (higher - lower) if higher > lower else self._variance(self.usual))

    def slope_at(self, theta: Array) -> Array:
        rate = self.scale.reported(theta.clip(-_LARGEST_TAU, _LARGEST_TAU))
        return rate * (1 - rate) if self.binomial else rate

    def centres(self, icc: float | None) -> tuple[Array, Array | None]:
        """Each arm's μ. With an ICC among the events, the rate is their mean, and each arm has a τ."""
        if icc is None:
            return self.scale.forward(np.array(self.in_arms, float)), None
        mu, tau = np.transpose([_logit_normal(float(rate), icc) for rate in self.in_arms])
        return mu, tau


def _logit_normal(rate: float, icc: float) -> tuple[float, float]:
    """The μ and τ of groups whose rates have this mean, and this share of the variance."""
    rarer = min(rate, 1 - rate)

    def rates(mu: float, tau: float) -> Array:
        return LOGIT.reported(mu + tau * _Z)

    def centre(tau: float) -> float:
        return brentq(lambda mu: rates(mu, tau) @ _WEIGHT / rarer - 1, math.log(rarer) - 1 - tau**2, 1)

    def excess(tau: float) -> float:
        return float((rates(centre(tau), tau) - rarer) ** 2 @ _WEIGHT / (rarer * (1 - rarer)) - icc)

    tau = (
        0.0
        if excess(0) >= 0
        else _LARGEST_TAU
        if excess(_LARGEST_TAU) < 0
        else brentq(excess, 0, _LARGEST_TAU, xtol=1e-6)
    )
    return math.copysign(centre(tau), rate - 0.5), tau
