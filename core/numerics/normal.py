"""The normal and Student distributions, without SciPy's import time on small jobs."""

import math
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from .arrays import Array

# Importing scipy.special takes as long as a few million calls of math.erfc.
_WORTH_SCIPY = 30_000


@lru_cache
def z_value(level: float) -> float:
    """Half the width, in sd, of a central normal interval."""
    return -NormalDist().inv_cdf((1 - level) / 2)


def t_value(level: float, df: Array | float) -> Array:
    """The same for Student's t, which at infinite df is the normal."""
    if np.isinf(df).all():
        return np.full(np.shape(df), z_value(level))
    from scipy.special import stdtrit

    return np.asarray(-stdtrit(df, (1 - level) / 2))


def t_cdf(t: Array, df: Array | float) -> Array:
    if np.isinf(df).all():
        return cdf(t)
    from scipy.special import stdtr

    return np.asarray(stdtr(df, t))


def t_density(t: Array, df: float) -> Array:
    if math.isinf(df):
        return density(t, 0, 1)
    height = math.lgamma((df + 1) / 2) - math.lgamma(df / 2) - math.log(df * math.pi) / 2
    return np.asarray(np.exp(height - (df + 1) / 2 * np.log1p(t * t / df)))


def density(x: Array, mean: Array | float, sd: Array | float) -> Array:
    return np.asarray(np.exp(-0.5 * ((x - mean) / sd) ** 2) / (sd * math.sqrt(2 * math.pi)))


def cdf(z: Array) -> Array:
    if z.size >= _WORTH_SCIPY:
        from scipy.special import ndtr

        return np.asarray(ndtr(z))
    arguments = (z * -math.sqrt(0.5)).ravel().data
    return np.asarray(0.5 * np.fromiter(map(math.erfc, arguments), float, z.size).reshape(z.shape))


def coverage_from_width(ratio: Array, level: float) -> Array:
    """The coverage of a normal interval that is `ratio` times too narrow: 2Φ(z/k) − 1."""
    return np.asarray(2 * cdf(z_value(level) / ratio) - 1)
