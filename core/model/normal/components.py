"""σ and the intraclass correlation, each with its interval."""

import math

import numpy as np

from ...numerics.arrays import Array
from ...numerics.quadrature import weighted_quantile
from ...numerics.roots import find_roots
from ..components import Component, SigmaPoints
from ..formulas import intraclass_correlation
from .likelihood import NormalLikelihood
from .spreads import Spreads
from .tau import TauDistribution


def sigma_components(
    likelihood: NormalLikelihood, joint: TauDistribution | None, plugin: tuple[float, float], level: float
) -> dict[str, Component]:
    """`plugin` is the plug-in's τ² and σ²."""
    (tau2, sigma2), shares = plugin, 0.5 + level * np.array([0, -0.5, 0.5])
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
    return {
        "sigma": Component(math.sqrt(sigma2), *sigma.tolist()),
        "icc": Component(intraclass_correlation(tau2, sigma2), *intraclass_correlation(ratio**2, 1).tolist()),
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
