"""What a group of n is worth, where its residuals are correlated (1'S⁻¹1) or the groups' sizes differ."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
lazy from scipy import special

from ..errors import InputError, field_error
from ..numbers import Number, as_typed, exact, finite
from ..numerics.arrays import Array
from ..records import Record

# Curves divide by an effective size.
_NEXT_TO_NONE = 1e-9
LARGEST_CV = 3
_CLASSES = 128


@lru_cache(maxsize=32)
def relative_sizes(size_cv: float, classes: int) -> Array:
    """The mean of each of so many equally likely stretches of a gamma whose own mean is 1."""
    shape = max(size_cv, 1e-4) ** -2
    edges = special.gammaincinv(shape, np.linspace(0, 1, classes + 1))
    return np.maximum(classes * np.diff(special.gammainc(shape + 1, edges)), _NEXT_TO_NONE)


@dataclass(frozen=True)
class Correlation:
    """Every pair correlated by ρ, or, if serial, by ρ to the power of their distance."""

    rho: Fraction = Fraction(0)
    serial: bool = False
    # Observations that count for nothing, as three do in Fisher's z.
    lost: int = 0
    # The coefficient of variation of the groups' sizes, which are gamma about their mean n.
    size_cv: float = 0

    @classmethod
    def of(cls, correlation: Number | Correlation | None = None, ar1: Number | None = None) -> Correlation:
        if isinstance(correlation, Correlation):
            return correlation
        if correlation is not None and ar1 is not None:
            raise InputError("give correlation or ar1, not both", "ar1")
        field, rho = (
            ("correlation", 0 if correlation is None else correlation) if ar1 is None else ("ar1", ar1)
        )
        if not -1 < finite(rho, field) < 1:
            raise field_error(field, f"must be between -1 and 1, not {as_typed(rho)}")
        return cls(exact(rho), ar1 is not None)

    def record(self) -> Record:
        return {"ar1" if self.serial else "correlation": float(self.rho)} if self.rho else {}

    def with_sizes_varying(self, size_cv: Number) -> Correlation:
        if not 0 <= finite(size_cv, "size_cv") <= LARGEST_CV:
            raise field_error("size_cv", f"must be from 0 to {LARGEST_CV}, not {as_typed(size_cv)}")
        if size_cv and self.largest_size < math.inf:
            raise field_error("size_cv", "cannot be used with a negative correlation, which limits the size")
        return replace(self, size_cv=float(size_cv))

    @property
    def largest_size(self) -> float:
        """Only so many residuals can all be negatively correlated with each other."""
        return math.inf if self.serial or self.rho >= 0 else math.ceil(-1 / self.rho)

    def allows(self, n: int) -> bool:
        return n <= self.largest_size

    def require(self, n: int) -> None:
        if not self.allows(n):
            raise field_error(
                "correlation", f"{n:,} observations cannot all be correlated by {as_typed(self.rho)}"
            )

    def effective_size(self, n: Any) -> Any:
        """How many independent observations n are worth: exact for an int, floats for an array."""
        rho = self.rho if isinstance(n, int) else float(self.rho)
        if self.lost:
            n = max(n - self.lost, 0) if isinstance(n, int) else np.maximum(n - self.lost, _NEXT_TO_NONE)
        if self.serial:
            return (n > 0) * (n * (1 - rho) + 2 * rho) / (1 + rho)
        return n / (1 + (n - 1) * rho)

    def worth(self, n: Any, tau2: Any, sigma2: Any) -> Any:
        """The independent observations that would give equal groups the same mean weight 1/(τ² + σ²/n)."""
        if not self.size_cv or not np.any(n):
            return self.effective_size(n)
        each = self.effective_size(np.asarray(n, float)[..., None] * relative_sizes(self.size_cv, _CLASSES))
        shrinkage = 1 / (1 + each * np.asarray(tau2 / sigma2, float)[..., None])
        return (shrinkage * each).sum(axis=-1) / shrinkage.sum(axis=-1)

    def size_worth(self, effective: float) -> float:
        """The inverse of `effective_size`."""
        rho = float(self.rho)
        if not self.serial:
            return self.lost + effective * (1 - rho) / (1 - effective * rho)
        return self.lost + (effective if effective < 1 else (effective * (1 + rho) - 2 * rho) / (1 - rho))

    @property
    def ceiling(self) -> Fraction | None:
        """The effective size that no n passes, if there is one."""
        return 1 / self.rho if self.rho > 0 and not self.serial else None

    def weights(self, variances: Array) -> Array:
        """S⁻¹1, for residuals with these variances."""
        rho, n, scaled = float(self.rho), variances.size, variances**-0.5
        self.require(n)
        if self.serial:
            innovation = (scaled[1:] - rho * scaled[:-1]) / (1 - rho**2)
            solved = np.append(scaled[0], innovation) - rho * np.append(innovation, 0)
        else:
            solved = (scaled - rho * scaled.sum() / (1 + (n - 1) * rho)) / (1 - rho)
        return np.asarray(solved * scaled)
