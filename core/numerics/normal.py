"""The normal and Student distributions, in the terms that intervals use."""

import math
from statistics import NormalDist

import numpy as np
lazy from scipy import special

from .arrays import Array

_LEAST_CHANCE = 2e-16


def cdf(z: Array | float) -> Array:
    return np.asarray(special.ndtr(z))


def score_of(chance: Array) -> Array:
    """The z that has this chance below it. It stays finite."""
    return np.asarray(special.ndtri(np.clip(chance, _LEAST_CHANCE, 1 - _LEAST_CHANCE)))


def z_value(level: float) -> float:
    """Half the width, in sd, of a central normal interval. It spares simple commands SciPy's import."""
    return -NormalDist().inv_cdf((1 - level) / 2)


def t_value(level: float, df: Array | float) -> Array:
    """The same for Student's t, which at infinite df is the normal."""
    return np.asarray(-special.stdtrit(df, (1 - level) / 2))


def t_cdf(t: Array, df: Array | float) -> Array:
    return np.asarray(special.stdtr(df, t))


def t_density(t: Array, df: float) -> Array:
    if math.isinf(df):
        return density(t, 0, 1)
    return np.asarray((1 + t * t / df) ** (-(df + 1) / 2) / (math.sqrt(df) * special.beta(0.5, df / 2)))


def density(x: Array, mean: Array | float, sd: Array | float) -> Array:
    return np.asarray(np.exp(-0.5 * ((x - mean) / sd) ** 2) / (sd * math.sqrt(2 * math.pi)))


def coverage_from_width(ratio: Array, level: float) -> Array:
    """The coverage of a normal interval that is `ratio` times too narrow: 2Φ(z/k) − 1."""
    with np.errstate(divide="ignore"):
        return np.asarray(2 * cdf(z_value(level) / ratio) - 1)
