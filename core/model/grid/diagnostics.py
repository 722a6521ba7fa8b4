"""How well counts agree: as a whole, and each with what the others predict of it."""

import math
from typing import Any

import numpy as np

from ...numbers import SMALLEST
from ...numerics import normal
from ...numerics.arrays import Array
from ..formulas import shrinkage, weight
from ..interface import Heterogeneity
from .given_prior import mode
from .lattice import LEAST_TAU
from .methods import NO_POOLING, Methods
from .unpooled import UnpooledCounts


def heterogeneity(methods: Methods[Any]) -> Heterogeneity:
    """The score statistic about the fit at τ = 0. For rates it is Pearson's χ²."""
    if not methods.has_centre:
        return Heterogeneity(0.0, 0)
    counts, theta = methods.pooled, methods.completely_pooled
    q = (counts.score(theta) ** 2 / (counts.information(theta) + SMALLEST)).sum()
    return Heterogeneity(float(q), len(counts) - methods.x.shape[1])


def most_extreme(methods: Methods[Any], centres: Array, count: int) -> tuple[Array, Array]:
    """The rows furthest from the plug-in's `centres`, in order, and tail areas that err on the small side."""
    counts, groups = methods.pooled, len(methods.pooled)
    tau = max(methods.estimate(methods.settings.estimator), LEAST_TAU * np.sum(counts.width**-2) ** -0.5)
    theta, unpooled = mode(counts, centres, tau), mode(counts, centres, NO_POOLING)
    deviance = (
        2 * (counts.log_likelihood(unpooled) - counts.log_likelihood(theta)) + ((theta - centres) / tau) ** 2
    )
    se2 = 1 / (counts.information(theta) + SMALLEST)
    noise, w = shrinkage(se2, tau**2), weight(se2, tau**2)
    leverage = np.square(np.linalg.qr(np.sqrt(w)[:, None] * methods.x)[0]).sum(axis=1)
    # An outlier widens τ itself, so each is measured against the others, or else against its own noise.
    spread = np.maximum((deviance.sum() - deviance) / max(groups - methods.x.shape[1] - 1, 1), noise)
    squares = np.maximum(deviance, 0) / np.minimum(spread, 1) / np.maximum(1 - leverage, SMALLEST)
    # A group that alone decides a coefficient cannot be predicted from the rest.
    squares[np.isclose(leverage, 1, rtol=1e-12, atol=0)] = 0
    rows = np.argsort(-squares)[:count]
    return rows, normal.cdf(-np.sqrt(squares[rows]))


def tail_area(methods: Methods[Any], row: int) -> float:
    """The chance of a count as far out as this group's, on its side, from a fit to the others."""
    if isinstance(rest := methods.without(row).integrated, UnpooledCounts):
        return math.inf
    # The chance of as many events rises with θ like a distribution function, so integrate by parts.
    grid, theta, _ = methods.raw.conditional(row)
    at_least, more = methods.counts.take([row]).tails(grid.value(np.arange(theta.size + 1) - 0.5))
    below = rest.new_group_below(methods.x[row], theta)
    return float(min(at_least[0] + np.diff(at_least) @ (1 - below), 1 - more[-1] + np.diff(more) @ below))
