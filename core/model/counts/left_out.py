"""How well counts agree: as a whole, and each with what the others predict of it."""

import math

import numpy as np

from ...numbers import SMALLEST
from ...numerics import normal
from ...numerics.arrays import Array
from ..left_out import Heterogeneity
from .lattice import LEAST_TAU
from .methods import CountMethods
from .pooled import PooledCounts
from .unpooled import own_distribution


def heterogeneity(methods: CountMethods) -> Heterogeneity:
    """Pearson's χ², about one rate for all."""
    model = methods.model
    if not model.has_centre:
        return Heterogeneity(0.0, 0, 0)
    theta = model.pooled_theta if model.mu is None else np.array([model.mu])
    q = model.repeats @ (model.columns.score(theta) ** 2 / model.columns.information(theta))
    return Heterogeneity(float(q), methods.pooled - (model.mu is None), 0)


def most_extreme(methods: CountMethods, count: int) -> tuple[Array, Array]:
    """The rows furthest from the fit, in order, and tail areas for them that err on the small side."""
    plugin = methods.plugin
    if methods.tau_moments <= 1 or methods.between_df < 2 or not isinstance(plugin, PooledCounts):
        return np.zeros(0, int), np.zeros(0)
    counts, mu = methods.counts.take(slice(methods.pooled)), float(plugin.weight @ plugin.lattice.mu)
    tau = max(float(plugin.lattice.taus[0]), methods.model.finest * LEAST_TAU)
    mode = counts.mode(mu, tau)
    deviance = 2 * (counts.saturated - counts.log_likelihood(mode)) + ((mode - mu) / tau) ** 2
    noise = 1 / (1 + tau**2 * counts.information(mode))
    w = noise * counts.information(mode)
    # An outlier widens τ itself, so each is measured against the others, or else against its own noise.
    spread = np.maximum((deviance.sum() - deviance) / (methods.pooled - 2 + (methods.pooled < 3)), noise)
    squares = np.maximum(deviance, 0) / np.minimum(spread, 1) / np.maximum(1 - w / w.sum(), SMALLEST)
    rows = np.argsort(-squares)[:count]
    return rows, normal.cdf(-np.sqrt(squares[rows]))


def tail_area(methods: CountMethods, row: int) -> float:
    """The chance of a count as far out as this group's, on its side, from a fit to the others."""
    others = np.delete(np.arange(methods.pooled), row)
    rest = CountMethods(methods.counts.take(others), others.size, methods.settings).integrated
    if not isinstance(rest, PooledCounts):
        return math.inf
    own, areas = methods.counts.take([row]), [1.0]
    # P(as many events | θ) is P(T ≤ θ) for a beta or gamma T, as in the exact interval.
    for side, possible, more in ((1, own.events, (0, 1)), (-1, own.non_events, (1, 0))):
        if possible[0] > 0:
            grid, mass = own_distribution(own, *more)
            z = (rest.lattice.mu[:, None] - grid.value(np.arange(mass.size))) / rest.lattice.tau[:, None]
            areas.append(float(rest.weight @ normal.cdf(side * z) @ mass))
    return min(areas)
