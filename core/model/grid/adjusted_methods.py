"""Each method's posterior for counts with covariates, on nodes that are even in u, where τ = knee·sinh(u)."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
lazy from scipy import special

from ... import progress
from ...numerics.arrays import Array
from ...numerics.quadrature import tail_depth
from ..priors import Prior
from ..tabulated_tau import Heights, log_prior_of, row_weights
from .adjusted import AdjustedCounts
from .lattice import LARGEST_TAU
from .methods import Methods
from .propagation import Design, GivenTau
from .separation import runaway

# The nodes reach this many e-folds below the peak, and less far in the tail that only τ's variance needs.
_DEPTH, _MOMENT_DEPTH = 10.0, 6.0
# A first search, by Laplace's approximation, goes this much deeper to allow for its error.
_MARGIN = 3.0
# The longest step in u; the steps across a range; and the fewest that must fall in the posterior's bulk.
_LONGEST_STEP, _STEPS, _FEWEST_IN_BULK = 0.3, 14, 7
_MOST_SEARCHES = 30


class _Nodes(NamedTuple):
    knee: float
    u: Array
    given: GivenTau


class AdjustedMethods(Methods[_Nodes]):
    @cached_property
    def _design(self) -> Design:
        return Design(self.pooled, self.x, self.settings.mu or 0.0)

    @cached_property
    def has_centre(self) -> bool:
        return runaway(self.pooled, self.x) is None

    @cached_property
    def completely_pooled(self) -> Array:
        return np.asarray(self._design.at_mode(np.zeros(1))[1].centre[0])

    @cached_property
    def _information(self) -> Array:
        return self.pooled.information(self.completely_pooled)

    def _log_prior(self, tau: Array) -> Array:
        return log_prior_of(self.settings.prior, tau, self._information, np.ones(len(self.x)))

    def _log_weights(self, knee: float, u: Array) -> Array:
        return row_weights(self.settings.prior, u, self._log_prior(knee * np.sinh(u)) + np.log(np.cosh(u)))

    def _over_tau(self, prior: Prior, *, peak_only: bool) -> _Nodes:
        knee = min(float(np.sum(self.pooled.width**-2)) ** -0.5, prior.scale or math.inf)
        order = 0.0 if peak_only else min(2.0, self.tau_moments - 1)
        depth, tried = _DEPTH + tail_depth(self.settings.level), list[GivenTau]()

        def log_weights(u: Array) -> Array:
            return 0 * u if peak_only else self._log_weights(knee, u)

        def rough(u: Array) -> Array:
            return np.asarray(self._design.rough_heights(knee * np.sinh(u)) + log_weights(u))

        def refined(u: Array) -> Array:
            progress.report("Pooling", None)
            tried[:] = [self._design.given(knee * np.sinh(u))]
            return np.asarray(tried[0].height + log_weights(u))

        limit = math.asinh(LARGEST_TAU / knee)
        high = math.asinh(min(2 * np.ptp(self.pooled.peak) + 2, 10 * (prior.scale or math.inf)) / knee)
        _, low, high = _span(rough, 0.0, high, limit, depth + _MARGIN, order, _FEWEST_IN_BULK - 1)
        u, _, _ = _span(refined, low, high, limit, depth, order, _FEWEST_IN_BULK)
        return _Nodes(knee, u, tried[0])

    def _heights(self, nodes: _Nodes, *, profiled: bool = False) -> Heights:
        given = self._design.given(nodes.given.regression.tau, profiled=True) if profiled else nodes.given
        return Heights(nodes.knee, nodes.u, given.height)

    def _mixed(self, nodes: _Nodes) -> AdjustedCounts:
        weight = special.softmax(nodes.given.height + self._log_weights(nodes.knee, nodes.u))
        return AdjustedCounts(self._design, nodes.given, weight, self.raw, self.tau_moments)

    def _at(self, tau: float, near: _Nodes | None = None) -> AdjustedCounts:
        return AdjustedCounts(self._design, self._design.given(np.array([tau], float)), np.ones(1), self.raw)


def _span(
    heights: Callable[[Array], Array],
    low: float,
    high: float,
    limit: float,
    depth: float,
    order: float,
    fewest: int,
) -> tuple[Array, float, float]:
    """Nodes that resolve the posterior and hold the mean of τ to this `order`; then the range needed."""
    for _ in range(_MOST_SEARCHES):
        step = min(_LONGEST_STEP, (high - low) / _STEPS)
        u = step * (np.arange(math.floor(low / step), math.ceil(high / step)) + 0.5)
        height = heights(u)
        bulk, lifted = height > height.max() - depth, height + order * u
        first, last = np.flatnonzero(bulk | (lifted > lifted.max() - _MOMENT_DEPTH))[[0, -1]]
        open_below = first == 0 and u[0] > step
        open_above = last == u.size - 1 and high < limit
        span = high - low
        low = max(0.0, low - span / 2 if open_below else u[first] - 1.5 * step)
        high = min(limit, high + span / 2 if open_above else u[last] + 1.5 * step)
        if not (open_below or open_above) and bulk.sum() >= fewest:
            break
    return u, low, high
