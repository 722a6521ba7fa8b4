"""The manual's formulas for one group, given τ. They take numbers, exact fractions or arrays.

A group with no data has an infinite se².
"""

from typing import Any

import numpy as np

# Stands in for an infinite se², so that ∞/∞ comes to 1.
_NO_DATA = 1e300


def _finite(se2: Any) -> Any:
    return np.minimum(se2, _NO_DATA) if isinstance(se2, np.ndarray) else se2


def shrinkage(se2: Any, tau2: Any) -> Any:
    """B: the share of the way that a mean is pulled towards the centre."""
    se2 = _finite(se2)
    return se2 / (se2 + tau2)


def reliability(se2: Any, tau2: Any) -> Any:
    """1 − B, without the digits that subtracting would lose."""
    return tau2 / (se2 + tau2)


def conditional_mean(mean: Any, centre: Any, se2: Any, tau2: Any) -> Any:
    return shrinkage(se2, tau2) * centre + reliability(se2, tau2) * mean


def conditional_variance(se2: Any, tau2: Any) -> Any:
    """V = 1/(1/τ² + 1/se²), which is also Bτ² and (1 − B)se²."""
    return shrinkage(se2, tau2) * tau2


def weight(se2: Any, tau2: Any) -> Any:
    """w: a mean's weight in the estimate of the centre, whose variance is 1/Σw."""
    return 1 / (se2 + tau2)


def intraclass_correlation(tau2: Any, sigma2: Any) -> Any:
    return tau2 / (tau2 + sigma2)
