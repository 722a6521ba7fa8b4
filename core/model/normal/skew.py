"""How strongly the data show that a group's sd rises or falls with its mean.

In skewed data a group whose mean came out low also has a low sd. Weighting by those sds would drag μ down.
"""

import math

import numpy as np

from ...numerics import normal
from ...numerics.arrays import Array

# Each sign counts for nothing at its first figure, and in full at its second.
_P_OF_ROW_SKEWNESS = 0.02, 0.002
_P_OF_CORRELATION = 0.05, 0.005
_SD_OVER_MEAN = 0.4, 0.7
# What is left of a column after a fit is only rounding, below this share of it.
_ROUNDING = 1e-10


def ramp(value: Array | float, start: float, end: float) -> Array:
    """From 0 at `start` to 1 at `end`, in even steps of the log. It takes the place of a switch."""
    return np.asarray(
        np.log(np.clip(value, min(start, end), max(start, end)) / start) / math.log(end / start)
    )


def shown_by_rows(skewness_z: float) -> float:
    return float(ramp(math.erfc(abs(skewness_z) / math.sqrt(2)), *_P_OF_ROW_SKEWNESS))


def shown_by_correlation(mean: Array, variance: Array, x: Array) -> float:
    """Of the means with the log sds, both less what the covariates `x` explain."""
    both = np.column_stack([mean - mean[0], np.log(variance / variance[0])])
    design = np.column_stack([np.ones(mean.size), x])
    slopes, _, rank, _ = np.linalg.lstsq(design, both)
    left, df = both - design @ slopes, mean.size - rank - 1
    lengths = np.linalg.norm(left, axis=0)
    if df < 1 or (lengths <= _ROUNDING * np.linalg.norm(both, axis=0)).any():
        return 0.0
    r = abs(float(np.vecdot(*(left / lengths).T)))
    t = r * math.sqrt(df / max(1 - r * r, _ROUNDING))
    return float(ramp(2 * normal.t_cdf(np.array(-t), df), *_P_OF_CORRELATION))


def shown_by_range(mean: Array, sd: Array, size: Array) -> float:
    """Values that cannot be negative are skewed if their sd is near their mean (Altman and Bland 1996).

    The mean of such values is never less than its standard error.
    """
    mean, sd, size = (values[sd > 0] for values in (mean, sd, size))
    could_be_positive = float((mean * np.sqrt(size) / sd).min(initial=1))
    if could_be_positive <= 0 or not mean.size:
        return 0.0
    return could_be_positive * float(ramp(np.median(sd / mean), *_SD_OVER_MEAN))
