"""The variance components: τ, σ, and the intraclass correlation τ²/(τ² + σ²), each with its interval."""

import math
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array
from ..numerics.roots import find_roots
from .likelihood import Likelihood
from .spreads import Spreads
from .tau import TauDistribution, weighted_quantile
from .tau_summary import Tau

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
    def of(cls, variance: float, df: float = math.inf) -> "SigmaPoints":
        """σ² is a scaled inverse χ², or known."""
        if math.isinf(df):
            return cls(np.sqrt([variance]), np.ones(1))
        sd = math.sqrt(2 / df)
        # log(σ²/variance), whose upper tail falls only as fast as df/2.
        x = np.linspace(-_REACH * sd / (1 + sd), _REACH * sd * (1 + sd), _POINTS)
        mass = np.exp(-df / 2 * (x + np.expm1(-x)))
        return cls(np.sqrt(variance * np.exp(x)), mass / mass.sum())


def variance_components(
    likelihood: Likelihood | None, tau: Tau, sigma2: float | None, level: float
) -> dict[str, Component]:
    """`sigma2` is the plug-in's, or None where the data do not say what one observation is."""
    found = {"tau": Component(tau.plugin, tau.median, tau.lower, tau.upper)}
    if likelihood is None or sigma2 is None:
        return found
    shares, joint = 0.5 + level * np.array([0, -0.5, 0.5]), tau.distribution
    assert joint is None or isinstance(joint, TauDistribution)
    spreads = likelihood.spreads
    if joint and likelihood.integrates_sigma:
        sigma, ratio = joint.sigma_quantile(shares), joint.ratio_quantile(shares)
        sigma = sigma[0] * (sigma / sigma[0]) ** math.sqrt(spreads.pooled_df / _effective_df(spreads))
    else:
        known = likelihood.given_sigma2 is not None or not spreads.pooled_df
        points = (
            SigmaPoints.of(sigma2) if known else SigmaPoints.of(spreads.pooled[0], _effective_df(spreads))
        )
        sigma = weighted_quantile(points.sigma, points.mass, shares)
        ratio = _ratio_quantile(joint, points, shares) if joint else np.full(3, np.nan)
    return found | {
        "sigma": Component(math.sqrt(sigma2), *sigma.tolist()),
        "icc": Component(tau.plugin**2 / (tau.plugin**2 + sigma2), *(ratio**2 / (1 + ratio**2)).tolist()),
    }


def _effective_df(spreads: Spreads) -> float:
    """Unequal variances leave their pooled one fewer df than its parts have (Satterthwaite 1946)."""
    df, variance = spreads.df[spreads.estimated], spreads.moderated.variance[0, spreads.estimated]
    relative = variance / variance.max()
    return float((df @ relative) ** 2 / (df @ relative**2))


def _ratio_quantile(tau: TauDistribution, points: SigmaPoints, shares: Array) -> Array:
    def excess(ratio: Array) -> Array:
        return np.asarray(tau.below(ratio[:, None] * points.sigma) @ points.mass - shares)

    # τ/σ lies between what the two give at their far ends.
    spare = shares.min() / 4
    least, most = weighted_quantile(points.sigma, points.mass, np.array([spare, 1 - spare]))
    low, high = tau.quantile(shares - 2 * spare) / most, tau.quantile(shares + 2 * spare) / least
    return find_roots(excess, low, high, excess(low), excess(high))
