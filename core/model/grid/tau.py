"""The marginal posterior of τ for counts, and the peak of its likelihood."""

import math
from collections.abc import Callable

import numpy as np

from ...numbers import SMALLEST
from ...numerics.arrays import Array
from ...numerics.tabulated import interpolated
from .lattice import TauNodes

# Between two rows of the lattice, the density is drawn at this many points.
_FINER = 32
_MIRRORED = 4


def _between(nodes: TauNodes, heights: Array) -> tuple[Array, Array]:
    """Finer steps in u, and the heights there. They are even in u, so rows near zero have mirror images."""
    u, step, first = nodes.u, nodes.u[1] - nodes.u[0], 0.0
    if u[0] < step:
        u, heights, first = (
            np.append(-u[:_MIRRORED][::-1], u),
            np.append(heights[:_MIRRORED][::-1], heights),
            _MIRRORED - 0.5,
        )
    position = np.linspace(first, u.size - 1, round((u.size - 1 - first) * _FINER) + 1)
    return np.abs(u[0] + step * position), interpolated(heights - heights.max(), position)


def _peak(u: Array, height: Array) -> float:
    """By a parabola through the highest three points."""
    best = int(height.argmax())
    if best in (0, u.size - 1):
        return float(u[best]) if u[best] > (u[1] - u[0]) / 2 else 0.0
    before, top, after = height[best - 1 : best + 2]
    return float(u[best] + (u[1] - u[0]) * (after - before) / (2 * (2 * top - before - after)))


def highest_tau(nodes: TauNodes, heights: Array) -> float:
    return nodes.knee * math.sinh(_peak(*_between(nodes, heights)))


class TabulatedTau:
    """Answers what a `TauDistribution` does."""

    def __init__(self, nodes: TauNodes, log_prior: Callable[[Array], Array], moments: float) -> None:
        self._knee, self._moments = nodes.knee, moments
        self._u, height = _between(nodes, nodes.lattice.heights)
        tau = self._knee * np.sinh(self._u)
        self._height = height + log_prior(np.maximum(tau, SMALLEST))
        self._height -= self._height.max()
        mass = np.exp(self._height) * np.cosh(self._u)
        area = np.append(0, (mass[1:] + mass[:-1]).cumsum() / 2)
        self._area, self._total = area / area[-1], area[-1] * self._knee * (self._u[1] - self._u[0])
        mass[[0, -1]] /= 2
        self.sigma, self.grid_tau, self.grid_mass = np.ones(1), tau[None], mass[None] / mass.sum()

    def below(self, tau: Array) -> Array:
        return np.asarray(np.interp(np.arcsinh(tau / self._knee), self._u, self._area))

    def density(self, tau: Array) -> Array:
        return np.asarray(
            np.interp(np.arcsinh(tau / self._knee), self._u, np.exp(self._height), 0, 0) / self._total
        )

    def quantile(self, probability: Array) -> Array:
        return np.asarray(self._knee * np.sinh(np.interp(probability, self._area, self._u)))

    @property
    def mean(self) -> float:
        return float(np.vecdot(self.grid_tau, self.grid_mass)[0]) if self._moments > 1 else math.inf

    @property
    def mode(self) -> float:
        return self._knee * math.sinh(_peak(self._u, self._height))
