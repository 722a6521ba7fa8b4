"""Priors on τ."""

import math
from dataclasses import dataclass

import numpy as np

from ..errors import field_error, quoted
from ..numbers import parse_number, positive
from ..numerics.arrays import Array
from ..vocabulary import DEFAULT_PRIOR, as_text

# For large τ each density goes as τ to this power.
_TAIL_POWERS = {"flat": 0, "half-normal": -math.inf, "half-cauchy": -2, "jeffreys": -1, "flat-variance": 1}
_SCALED = ("half-normal", "half-cauchy")
PRIORS = tuple(f"{family}:SCALE" if family in _SCALED else family for family in _TAIL_POWERS)


@dataclass(frozen=True)
class Prior:
    family: str = DEFAULT_PRIOR
    scale: float | None = None

    @classmethod
    def parse(cls, text: str) -> Prior:
        family, colon, scale = as_text(text, "prior").lower().partition(":")
        family = family.strip()
        if family not in _TAIL_POWERS:
            raise field_error("prior", f"{quoted(text)} is not one of {', '.join(PRIORS)}")
        if family not in _SCALED:
            if colon:
                raise field_error("prior", f"{family} takes no scale")
            return cls(family)
        if not scale.strip():
            raise field_error("prior", f"{family} needs a scale in the data's units, as in {family}:10")
        return cls(family, positive(parse_number(scale, "prior"), "prior"))

    def __str__(self) -> str:
        return self.family if self.scale is None else f"{self.family}:{self.scale:.12g}"

    @property
    def tail_power(self) -> float:
        return _TAIL_POWERS[self.family]

    def tau_moments(self, between_df: int) -> float:
        """τ's posterior has finite moments of every order below this. At 0 or less it is improper."""
        return between_df - self.tail_power - 1

    @property
    def rises_from_zero(self) -> bool:
        """Whether the density is zero at τ = 0, and proportional to τ near it."""
        return self.family in ("jeffreys", "flat-variance")

    def in_units_of(self, unit: float) -> Prior:
        return self if self.scale is None else Prior(self.family, self.scale / unit)

    def log_density(self, ratio: Array, sigma: Array | float, weight_squares: Array) -> Array | float:
        """Up to a constant, at τ = ratio·σ. `weight_squares` is Σw² at σ = 1, for Jeffreys' prior."""
        if self.family == "flat":
            return 0.0
        tau = ratio * sigma
        if self.scale is not None:
            squared: Array = (tau / self.scale) ** 2
            return -0.5 * squared if self.family == "half-normal" else -np.log1p(squared)
        with np.errstate(divide="ignore"):
            if self.family == "jeffreys":
                return np.asarray(np.log(ratio / sigma) + 0.5 * np.log(weight_squares))
            return np.asarray(np.log(tau))

    def slope(self, tau: Array) -> Array | float:
        """How the log density changes with log σ at a fixed ratio τ/σ."""
        if self.scale is None:
            return self.tail_power
        squared: Array = (tau / self.scale) ** 2
        return -squared if self.family == "half-normal" else -2 * squared / (1 + squared)
