"""The posterior of a τ from its log likelihood at some nodes, and the peak of that likelihood."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..numbers import SMALLEST
from ..numerics.arrays import Array, blocks
from ..numerics.tabulated import interpolated
from .priors import Prior

# Between two rows of the lattice, the density is drawn at this many points.
_FINER = 32
_MIRRORED = 4
# Euler–Maclaurin's corrections to the first midpoints, for a prior that rises as |τ| from zero.
_KINK = np.linalg.solve(
    (np.arange(5) + 0.5) ** (2 * np.arange(5)[:, None]),
    [-1 / 24, 7 / 960, -31 / 8064, 127 / 30720, -511 / 67584],
)


def log_prior_of(prior: Prior, tau: Array, information: Array, repeats: Array) -> Array:
    """Jeffreys' prior takes each group's se² as the inverse of its information under complete pooling."""
    squares = np.ones(1)
    if prior.family == "jeffreys":
        parts = (
            (information / (1 + information * tau[rows, None] ** 2)) ** 2 @ repeats
            for rows in blocks(tau.size, information.size)
        )
        squares = np.concatenate(list(parts))
    return np.asarray(prior.log_density(tau, 1.0, squares) + 0 * tau)


class Heights(NamedTuple):
    """The log likelihood at τ = knee·sinh(u), for even steps in u."""

    knee: float
    u: Array
    height: Array

    @property
    def highest_tau(self) -> float:
        return self.knee * math.sinh(_peak(*_between(self.u, self.height)))


def row_weights(prior: Prior, u: Array, log_prior: Array) -> Array:
    """The logs of the midpoint rule's weights, from those of the prior's density in u."""
    step, weights = u[1] - u[0], log_prior.copy()
    if prior.rises_from_zero and u[0] < step:
        weights[: _KINK.size] += np.log1p(_KINK * step / u[: _KINK.size])
    return weights


def _between(u: Array, heights: Array) -> tuple[Array, Array]:
    """Finer steps in u, and the heights there. They are even in u, so rows near zero have mirror images."""
    step, first = u[1] - u[0], 0.0
    if u[0] < step:
        u = np.append(-u[:_MIRRORED][::-1], u)
        heights = np.append(heights[:_MIRRORED][::-1], heights)
        first = _MIRRORED - 0.5
    position = np.linspace(first, u.size - 1, round((u.size - 1 - first) * _FINER) + 1)
    return np.abs(u[0] + step * position), interpolated(heights - heights.max(), position)


def _peak(u: Array, height: Array) -> float:
    """By a parabola through the highest three points."""
    best = int(height.argmax())
    if best in (0, u.size - 1):
        return float(u[best]) if u[best] > (u[1] - u[0]) / 2 else 0.0
    before, top, after = height[best - 1 : best + 2]
    return float(u[best] + (u[1] - u[0]) * (after - before) / (2 * (2 * top - before - after)))


class TabulatedTau:
    """A `TauPosterior`."""

    def __init__(self, nodes: Heights, log_prior: Callable[[Array], Array], moments: float) -> None:
        self._knee, self._moments = nodes.knee, moments
        self._u, height = _between(nodes.u, nodes.height)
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
