"""How well counts agree: as a whole, and each with what the others predict of it."""

import math

import numpy as np

from ...numbers import SMALLEST
from ...numerics import normal
from ...numerics.arrays import Array
from ..formulas import shrinkage, weight
from ..interface import Heterogeneity
from .given_prior import mode
from .lattice import LEAST_TAU
from .methods import LatticeMethods
from .pooled import PooledCounts

# A τ that leaves each group at its own peak.
_NO_POOLING = 100.0


def heterogeneity(methods: LatticeMethods) -> Heterogeneity:
    """Pearson's χ², about one rate for all."""
    model = methods.model
    if not model.has_centre:
        return Heterogeneity(0.0, 0)
    theta = model.pooled_theta if model.mu is None else np.array([model.mu])
    q = model.repeats @ (model.columns.score(theta) ** 2 / model.columns.information(theta))
    return Heterogeneity(float(q), methods.pooled - (model.mu is None))


def most_extreme(methods: LatticeMethods, count: int) -> tuple[Array, Array]:
    """The rows furthest from the fit, in order, and tail areas for them that err on the small side."""
    plugin = methods.plugin
    if methods.tau_moments <= 1 or methods.between_df < 2 or not isinstance(plugin, PooledCounts):
        return np.zeros(0, int), np.zeros(0)
    counts, mu = methods.counts.take(slice(methods.pooled)), float(plugin.weight @ plugin.lattice.mu)
    tau = max(float(plugin.lattice.taus[0]), methods.model.finest * LEAST_TAU)
    theta, unpooled = mode(counts, mu, tau), mode(counts, mu, _NO_POOLING)
    deviance = (
        2 * (counts.log_likelihood(unpooled) - counts.log_likelihood(theta)) + ((theta - mu) / tau) ** 2
    )
    se2 = 1 / (counts.information(theta) + SMALLEST)
    noise, w = shrinkage(se2, tau**2), weight(se2, tau**2)
    # An outlier widens τ itself, so each is measured against the others, or else against its own noise.
    spread = np.maximum((deviance.sum() - deviance) / (methods.pooled - 2 + (methods.pooled < 3)), noise)
    squares = np.maximum(deviance, 0) / np.minimum(spread, 1) / np.maximum(1 - w / w.sum(), SMALLEST)
    rows = np.argsort(-squares)[:count]
    return rows, normal.cdf(-np.sqrt(squares[rows]))


def tail_area(methods: LatticeMethods, row: int) -> float:
    """The chance of a count as far out as this group's, on its side, from a fit to the others."""
    others = np.delete(np.arange(methods.pooled), row)
    rest = LatticeMethods(methods.counts.take(others), others.size, methods.settings).integrated
    if not isinstance(rest, PooledCounts):
        return math.inf
    # The chance of as many events rises with θ like a distribution function, so integrate by parts.
    grid, theta, _ = methods.raw.conditional(row)
    at_least, more = methods.counts.take([row]).tails(grid.value(np.arange(theta.size + 1) - 0.5))
    below = rest.new_group_below(theta)
    return float(min(at_least[0] + np.diff(at_least) @ (1 - below), 1 - more[-1] + np.diff(more) @ below))
