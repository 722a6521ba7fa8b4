"""The variance components: τ, σ, and the intraclass correlation."""

import math
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array

# A distribution of σ is held as this many points, over this many sds of its log on each side.
_POINTS, _REACH = 401, 8


class Component(NamedTuple):
    """The plug-in's value, and the posterior's median and interval. NaN where the data cannot say."""

    plugin: float
    median: float
    lower: float
    upper: float


class SigmaPoints(NamedTuple):
    """A distribution of σ that is independent of τ."""

    sigma: Array
    mass: Array

    @classmethod
    def of(cls, variance: float, df: float = math.inf) -> SigmaPoints:
        """σ² is a scaled inverse χ², or known."""
        if math.isinf(df):
            return cls(np.sqrt([variance]), np.ones(1))
        sd = math.sqrt(2 / df)
        # log(σ²/variance), whose upper tail falls only as fast as df/2.
        x = np.linspace(-_REACH * sd / (1 + sd), _REACH * sd * (1 + sd), _POINTS)
        mass = np.exp(-df / 2 * (x + np.expm1(-x)))
        return cls(np.sqrt(variance * np.exp(x)), mass / mass.sum())
