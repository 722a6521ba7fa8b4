"""A posterior is a weighted set of (τ, σ) nodes, and every quantity is a normal mixture over them.

`known` and `plugin` have one node, `integrated` has many.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array, blocks
from ..numerics.interval import Interval
from ..numerics.mixture import Mixture
from ..numerics.normal import cdf_for
from .design import Design
from .integration import Nodes
from .regression import Regression


class Quantities(NamedTuple):
    """Each is origin + x'β + Σ sign·b, summed over groups of the model. Row −1 is a group with no data."""

    origin: Array  # (quantity,), in the user's units
    x: Array  # (quantity, coefficient)
    rows: Array  # (quantity, term)
    signs: tuple[int, ...]

    def take(self, which: slice | list[int] | Array) -> "Quantities":
        return Quantities(self.origin[which], self.x[which], self.rows[which], self.signs)

    def beyond_means(self, model: Regression) -> Array:
        """The part of x that the groups' own means do not already carry."""
        x = self.x
        for row, sign in zip(self.rows.T, self.signs, strict=True):
            x = x - sign * model.x[row]
        return x


class Moments(NamedTuple):
    """Given each node, in standard units and for σ = 1: (dataset or 1, quantity, node)."""

    mean: Array
    own: Array  # (1 − B)·se², or τ² with no data
    centre: Array  # B²·Var(μ given τ)


class VarianceParts(NamedTuple):
    own: Array
    centre: Array
    tau: Array


def true_values(design: Design, *, effects: bool = False) -> Quantities:
    origin = np.full(len(design.x), 0.0 if effects else design.centre)
    return Quantities(origin, design.x * (not effects), design.row[:, None], (1,))


def population_mean(design: Design) -> Quantities:
    return Quantities(np.array([design.centre]), design.average[None], np.zeros((1, 0), int), ())


def new_group(design: Design, *, effects: bool = False) -> Quantities:
    origin = np.array([0.0 if effects else design.centre])
    return Quantities(origin, design.average[None] * (not effects), np.array([[-1]]), (1,))


def coefficients(design: Design) -> Quantities:
    count = len(design.coefficients)
    return Quantities(design.centre * np.eye(count)[0], design.coefficients, np.zeros((count, 0), int), ())


def difference(of: Quantities, first: int, second: int) -> Quantities:
    return Quantities(np.zeros(1), (of.x[first] - of.x[second])[None], of.rows[[first, second]].T, (1, -1))


@dataclass(frozen=True, eq=False)
class Posterior:
    """Results run (dataset × quantity), in the user's units."""

    design: Design
    nodes: Nodes
    # Whether τ² and σ² have finite means, which a cut-off range could never tell.
    finite_tau2: bool = True
    finite_sigma2: bool = True

    def moments(self, of: Quantities) -> Moments:
        model, at = self.design.model, self.nodes.solution
        tau2 = self.nodes.ratio[:, None, :] ** 2
        # b takes (1 − B)·x'β away. Taking all of it and putting B back keeps a small B's digits.
        loading = of.beyond_means(model)[None, :, None, :]
        mean = own = np.zeros((1, len(of.x), 1))
        for row, sign in zip(of.rows.T, of.signs, strict=True):
            signal = tau2 * ((row >= 0) / model.variance[row])[:, None]
            shrinkage = 1 / (1 + signal)
            mean = mean + signal * shrinkage * (sign * model.y[:, row, None])
            own = own + shrinkage * tau2
            loading = loading + shrinkage[..., None] * (sign * model.x[row])[:, None, :]
        if loading.shape[-1] == 1:
            mean = mean + loading[..., 0] * at.beta[:, None, :, 0]
            return Moments(mean, own, loading[..., 0] ** 2 * at.covariance[:, None, :, 0, 0])
        by_node = loading.swapaxes(1, 2)
        centre = np.maximum(0, np.vecdot(by_node @ at.covariance, by_node)).swapaxes(1, 2)
        return Moments(mean + np.vecdot(loading, at.beta[:, None]), own, centre)

    @cached_property
    def _components(self) -> tuple[Array | slice, Array, Array]:
        """The node, σ and weight of each (τ, σ) pair that carries any weight."""
        weight, sigma = self.nodes.weight, self.nodes.sigma
        if weight.shape[2] == 1:
            return slice(None), sigma[:, None, :, 0], weight[:, None, :, 0]
        matters = weight > 1e-12
        for scale in (sigma, sigma * self.nodes.ratio[..., None]) if self.finite_tau2 else (sigma,):
            size = weight * scale**2
            matters |= size > 1e-12 * size.sum(axis=(1, 2), keepdims=True)
        node, which = np.nonzero(matters.any(axis=0))
        return node, sigma[:, None, node, which], weight[:, None, node, which]

    def mixture(self, of: Quantities, noise: float = 0.0) -> Mixture:
        """About each quantity's origin. `noise` is a measurement's variance to add, in standard units."""
        given = self.moments(of)
        node, sigma, weight = self._components
        mean = given.mean[..., node] * self.design.unit
        sd = np.sqrt(given.own + given.centre + noise)[..., node] * (sigma * self.design.unit)
        flat = (-1, sd.shape[-1])
        return Mixture(
            np.repeat(weight, sd.shape[1], axis=1).reshape(flat), mean.reshape(flat), sd.reshape(flat)
        )

    def _blocks(self, of: Quantities) -> Iterator[Quantities]:
        cost = max(self._components[2].size, self.nodes.solution.beta.size)
        return map(of.take, blocks(len(of.x), cost, 2**15))

    def _joined(self, parts: list[tuple[Array, ...]]) -> list[Array]:
        datasets = len(self.nodes.weight)
        return [
            np.hstack([p.reshape(datasets, -1) for p in pieces]).ravel()
            for pieces in zip(*parts, strict=True)
        ]

    def interval(self, of: Quantities, level: float) -> Interval[Array]:
        # One node needs no Φ at all.
        cdf = cdf_for(len(of.x) * self._components[2].size * (self.nodes.weight[0].size > 1))
        parts: list[tuple[Array, ...]] = [
            self.mixture(block).interval(level, cdf).parts() for block in self._blocks(of)
        ]
        mean, sd, lower, upper = parts[0] if len(parts) == 1 else self._joined(parts)
        origin = np.concatenate([of.origin] * len(self.nodes.weight))
        if not (self.finite_tau2 and self.finite_sigma2):
            sd = np.where(np.tile(self._infinite(of), len(self.nodes.weight)) & (sd > 0), np.inf, sd)
        return Interval(origin + mean, sd, origin + lower, origin + upper)

    def above(self, of: Quantities, threshold: float) -> Array:
        return np.concatenate(
            [self.mixture(block).above(threshold - block.origin) for block in self._blocks(of)]
        )

    def variance_parts(self, of: Quantities) -> VarianceParts:
        weight = self.nodes.weight.sum(axis=2)[0]
        noise = (self.nodes.weight * self.nodes.sigma**2).sum(axis=2)[0]
        parts: list[tuple[Array, ...]] = []
        for block in self._blocks(of):
            mean, own, centre = (part[0] for part in np.broadcast_arrays(*self.moments(block)))
            parts.append((own @ noise, centre @ noise, (mean - (mean @ weight)[:, None]) ** 2 @ weight))
        own, centre, tau = (part * self.design.unit**2 for part in self._joined(parts))
        infinite, unseen = self._infinite(of), (of.rows < 0).any(axis=1)
        own = np.where(infinite & (unseen | (not self.finite_sigma2)), np.inf, own)
        return VarianceParts(own, np.where(infinite & (centre > 0), np.inf, centre), tau)

    def _infinite(self, of: Quantities) -> Array:
        """Which quantities have a variance that grows with a parameter whose own is infinite."""
        if self.finite_tau2 or not self.finite_sigma2:
            return np.full(len(of.x), not self.finite_sigma2)
        return grows_with_tau(self.design, of)


def grows_with_tau(design: Design, of: Quantities) -> Array:
    """Which quantities the data leave unbounded as τ grows: all but sums of group means and within slopes."""
    model = design.model
    loading, group_level = np.abs(of.beyond_means(model)), ~model.x[model.groups :].any(axis=0)
    rounding = 1e-9 * loading.sum(axis=1) + 1e-12 * np.abs(of.x).sum(axis=1)
    return np.asarray((loading[:, group_level].sum(axis=1) > rounding) | (of.rows < 0).any(axis=1))
