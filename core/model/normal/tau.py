"""The marginal posterior of τ: its density, distribution function and summaries."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from ...numerics.arrays import Array
from ...numerics.quadrature import (
    MOST_POINTS,
    chebyshev_points,
    chebyshev_series,
    evaluate_series,
    gauss_legendre,
    integrated_series,
    series_quantile,
    weighted_quantile,
)
from ...numerics.roots import find_roots
from .integration import Integral, Nodes

# The last terms of the series, as a share of the first, at which it has converged.
_SERIES_TOLERANCE = 1e-8
# The grid in log σ covers the nodes with more weight than this, in steps of this share of theirs.
_NEGLIGIBLE, _SIGMA_STEP, _MOST_SIGMAS = 1e-13, 0.6, 1500
# Points enough for the smooth, single-peaked density of log σ.
_SIGMA_POINTS = 256


class TauDistribution:
    """In the user's units. Holds, for each σ on an even grid in log σ, a Chebyshev series in u."""

    def __init__(self, integral: Integral) -> None:
        self._integral, self._nodes, self._unit = integral, integral.nodes, integral.model.unit
        sigma = _sigma_grid(self._nodes)
        count = 64 * math.ceil(integral.degree / 32)
        while True:
            self._u = integral.spread(chebyshev_points(count))
            self._ratio = integral.knee * np.sinh(self._u)[None]
            self._solution = integral.model.solve(self._ratio)
            table = self._table(sigma)
            series = chebyshev_series(table)
            if count >= MOST_POINTS or np.abs(series[:, -4:]).sum() < _SERIES_TOLERANCE * series[:, 0].sum():
                break
            count *= 2
        # The terms past those that matter would only cost time, in every search.
        sizes = np.abs(series).sum(axis=0)
        series = series[:, : 2 + np.flatnonzero(sizes > _SERIES_TOLERANCE / 10 * sizes[0])[-1]]
        area = integrated_series(series)
        self._series, self._area = series / area.sum(), area / area.sum()
        self.sigma: Array = sigma * self._unit
        mass = table * np.sqrt(1 - chebyshev_points(count) ** 2)
        # The joint posterior as points, fine enough to draw a band or start a search from.
        self.grid_tau: Array = self.sigma[:, None] * self._ratio
        self.grid_mass: Array = mass / mass.sum()

    def _table(self, sigma: Array) -> Array:
        """The joint density of log σ and u, up to a constant."""
        height = self._integral.log_density(self._ratio, self._solution, sigma)[0].T
        return np.asarray(np.exp(height - height.max()) * np.cosh(self._u))

    def _position(self, ratio: Array) -> Array:
        low, high = self._integral.span
        return np.asarray(2 * (np.arcsinh(ratio / self._integral.knee) - low) / (high - low) - 1)

    def below(self, tau: Array) -> Array:
        """The distribution function."""
        x = self._position(tau[..., None] / self.sigma)
        return np.asarray(np.clip(evaluate_series(self._area, x).sum(axis=-1), 0, 1))

    def below_curve(self, limit: Callable[[Array], Array], corners: Sequence[float]) -> float:
        """P(τ ≤ limit(σ)), for an unknown σ. The rule closes in on the limit's sharp `corners`."""
        even = np.log(self.sigma)
        near = np.log(corners)[:, None] + np.outer([-1, 1], (even[1] - even[0]) / 4.0 ** np.arange(6)).ravel()
        edges = np.sort(np.clip(np.concatenate([even, np.log(corners), near.ravel()]), even[0], even[-1]))
        (x, weights), half = gauss_legendre(3), np.diff(edges)[:, None] / 2
        sigma = np.exp(edges[:-1, None] + half * (x + 1)).ravel()
        area = integrated_series(chebyshev_series(self._table(sigma / self._unit))) * (
            half * weights
        ).reshape(-1, 1)
        return float(
            np.clip(evaluate_series(area, self._position(limit(sigma) / sigma)).sum() / area.sum(), 0, 1)
        )

    def density(self, tau: Array) -> Array:
        low, high = self._integral.span
        x = self._position(tau[:, None] / self.sigma)
        stretch = 2 / (high - low) / np.hypot(tau[:, None], self.sigma * self._integral.knee)
        height = evaluate_series(self._series, x) * stretch * (np.abs(x) <= 1 + 1e-12)
        return np.asarray(np.maximum(0, height.sum(axis=1)))

    def quantile(self, probability: Array) -> Array:
        ends = self.grid_tau.min() / 1e3, self.grid_tau.max() * 2
        rough = weighted_quantile(self.grid_tau, self.grid_mass, probability)
        ladder = np.unique(np.clip([*ends, *np.outer(rough, [0.9, 1.1]).ravel()], *ends))
        ladder = np.concatenate([[0], ladder])
        area = np.maximum.accumulate(self.below(ladder))
        right = np.clip(np.searchsorted(area, probability), 1, ladder.size - 1)
        return find_roots(
            lambda tau: self.below(tau) - probability,
            ladder[right - 1],
            ladder[right],
            area[right - 1] - probability,
            area[right] - probability,
        )

    def ratio_quantile(self, probability: Array) -> Array:
        """Of τ/σ, for an unknown σ."""
        x = series_quantile(self._area.sum(axis=0), probability)
        return np.asarray(self._integral.knee * np.sinh(self._integral.spread(x)))

    def joint_quantile(self, first: Array, second: Array) -> tuple[Array, Array]:
        """For an unknown σ: τ at the `first` quantile given σ, which is at the `second` of its own."""
        sigma = weighted_quantile(self.sigma, self.grid_mass.sum(axis=1), second)
        nearest, ratio = np.abs(np.log(sigma[:, None] / self.sigma)).argmin(axis=1), np.empty(sigma.size)
        for row in np.unique(nearest):
            own, mass = nearest == row, self.grid_mass[row]
            ratio[own] = weighted_quantile(self._ratio, mass / mass.sum(), first[own])
        return ratio * sigma, sigma

    def sigma_quantile(self, probability: Array) -> Array:
        """For an unknown σ."""
        low, high = np.log(self.sigma[[0, -1]])

        def sigma_at(x: Array) -> Array:
            return np.asarray(np.exp(low + (high - low) * (x + 1) / 2))

        table = self._table(sigma_at(chebyshev_points(_SIGMA_POINTS)) / self._unit)
        marginal = table @ np.sqrt(1 - chebyshev_points(table.shape[1]) ** 2)
        return sigma_at(series_quantile(integrated_series(chebyshev_series(marginal)), probability))

    @property
    def mean(self) -> float:
        if self._integral.tau_moments <= 1:
            return math.inf
        return float(
            (self._nodes.weight * self._nodes.sigma * self._nodes.ratio[..., None]).sum() * self._unit
        )

    @cached_property
    def mode(self) -> float:
        tau = np.unique(
            np.append(0, weighted_quantile(self.grid_tau, self.grid_mass, np.linspace(0.001, 0.99, 30)))
        )
        height = self.density(tau)
        at_zero = height[0]
        for _ in range(4):
            best = int(height.argmax())
            tau = np.linspace(tau[max(best - 1, 0)], tau[min(best + 1, tau.size - 1)], 9)
            height = self.density(tau)
        if at_zero >= height.max() * (1 - 1e-7):
            return 0.0
        best = int(np.clip(height.argmax(), 1, tau.size - 2))
        before, top, after = height[best - 1 : best + 2]
        bend = 2 * top - before - after
        return float(
            tau[best] + (tau[1] - tau[0]) * (np.clip((after - before) / (2 * bend), -1, 1) if bend > 0 else 0)
        )


def _sigma_grid(nodes: Nodes) -> Array:
    if nodes.sigma.shape[2] == 1:
        return np.ones(1)
    log_sigma, matters = np.log(nodes.sigma[0]), nodes.weight[0] > _NEGLIGIBLE
    step = (log_sigma[:, 1] - log_sigma[:, 0])[matters.any(axis=1)].min()
    low, high = log_sigma[matters].min() - step, log_sigma[matters].max() + step
    return np.asarray(
        np.exp(np.linspace(low, high, min(_MOST_SIGMAS, math.ceil((high - low) / (_SIGMA_STEP * step)))))
    )
