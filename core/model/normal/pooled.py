"""A pooled posterior is a weighted set of (τ, σ) nodes, and every quantity is a normal mixture over them.

`known` and `plugin` have one node, `integrated` has many.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...errors import field_error
from ...numerics.arrays import Array, blocks
from ...numerics.interval import Interval
from ...numerics.mixture import Mixture
from ..formulas import conditional_mean, conditional_variance, reliability, shrinkage
from ..interface import VarianceParts
from ..targets import Quantities
from .integration import Integral, Nodes
from .regression import WIDEST_RATIO, Regression
from .thinning import thinned

# A node with less than this share of the weight, and of E σ² and E τ², is left out of the mixture.
_NEGLIGIBLE = 1e-12
# Mixtures are worked on in blocks of this many components.
_IN_CACHE = 7000


class Moments(NamedTuple):
    """Given each node, in standard units and for σ = 1: (dataset or 1, quantity, node)."""

    mean: Array  # Bμ + (1 − B)ȳ
    own: Array  # (1 − B)·se², or τ² with no data
    centre: Array  # B²·Var(μ given τ)


@dataclass(frozen=True, eq=False)
class Pooled:
    model: Regression
    nodes: Nodes
    # The integral that the nodes stand for, where there is one.
    integral: Integral | None = None

    @classmethod
    def at(cls, model: Regression, ratio: Array, sigma: Array) -> Pooled:
        """At one (τ/σ, σ) for each dataset."""
        ratio, sigma = ratio[:, None], sigma[:, None, None]
        return cls(model, Nodes(ratio, model.solve(ratio), sigma, np.ones(sigma.shape)))

    @classmethod
    def at_tau(cls, model: Regression, tau: float) -> Pooled:
        """An unknown σ is taken from within groups."""
        if tau / model.unit > WIDEST_RATIO:
            raise field_error("tau2", "τ is over 1e20 times the smallest standard error")
        sigma = np.sqrt(model.within_variance)
        return cls.at(model, tau / model.unit / sigma, sigma)

    @classmethod
    def over(cls, integral: Integral) -> Pooled:
        return cls(integral.model, thinned(integral), integral)

    @property
    def sigma(self) -> Array:
        """Of a posterior with one node, for each dataset. Where σ is known, this is only the unit."""
        return np.asarray(self.nodes.sigma[:, 0, 0] * self.model.unit)

    @property
    def tau(self) -> Array:
        return np.asarray(self.nodes.ratio[:, 0] * self.sigma)

    def with_centre_as_known(self) -> Pooled:
        """As lme4's conditional variances take it."""
        solution = self.nodes.solution._replace(covariance=0 * self.nodes.solution.covariance)
        return replace(self, nodes=self.nodes._replace(solution=solution))

    @property
    def _finite_tau2(self) -> bool:
        """Whether τ² has a finite mean, which a cut-off range could never tell."""
        return self.integral is None or self.integral.tau_moments > 2

    @property
    def _finite_sigma2(self) -> bool:
        return self.integral is None or self.integral.sigma_moments > 2

    def _se2(self, rows: Array) -> Array:
        return np.where(rows >= 0, self.model.own_variance.take(rows, axis=1), np.inf)

    def moments(self, of: Quantities) -> Moments:
        model, at = self.model, self.nodes.solution
        tau2 = self.nodes.ratio[:, None, :] ** 2
        # b takes (1 − B)·x'β away. Taking all of it and putting B back keeps a small B's digits.
        loading = of.beyond_means(model.x)[None, :, None, :]
        mean = own = np.zeros((1, len(of.x), 1))
        for row, sign in of.terms:
            se2 = self._se2(row)[..., None]
            pulled = shrinkage(se2, tau2)
            mean = mean + reliability(se2, tau2) * (sign * model.y.take(row, axis=1))[..., None]
            own = own + conditional_variance(se2, tau2) * np.abs(sign)[:, None]
            loading = loading + pulled[..., None] * (sign[:, None] * model.x.take(row, axis=0))[:, None, :]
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
        matters = weight > _NEGLIGIBLE
        for scale in (sigma, sigma * self.nodes.ratio[..., None]) if self._finite_tau2 else (sigma,):
            size = weight * scale**2
            matters |= size > _NEGLIGIBLE * size.sum(axis=(1, 2), keepdims=True)
        node, which = np.nonzero(matters.any(axis=0))
        return node, sigma[:, None, node, which], weight[:, None, node, which]

    def mixture(self, of: Quantities, error: float = 0.0) -> Mixture:
        """About each quantity's origin. `error` is a measurement's variance to add, in standard units."""
        given = self.moments(of)
        node, sigma, weight = self._components
        mean = given.mean[..., node] * self.model.unit
        sd = np.sqrt(given.own + given.centre + error)[..., node] * (sigma * self.model.unit)
        if np.count_nonzero(of.noise):
            sd = np.sqrt(sd * sd + of.noise[:, None])
        flat = (-1, sd.shape[-1])
        return Mixture(weight.repeat(sd.shape[1], axis=1).reshape(flat), mean.reshape(flat), sd.reshape(flat))

    def _blocks(self, of: Quantities) -> Iterable[Quantities]:
        cost = max(self._components[2].size, self.nodes.solution.beta.size)
        if cost * len(of.x) <= _IN_CACHE:
            return [of]
        return map(of.take, blocks(len(of.x), cost, _IN_CACHE))

    def _joined(self, parts: list[tuple[Array, ...]]) -> list[Array]:
        datasets = len(self.nodes.weight)
        return [
            np.hstack([p.reshape(datasets, -1) for p in pieces]).ravel()
            for pieces in zip(*parts, strict=True)
        ]

    def interval(self, of: Quantities, level: float) -> Interval[Array]:
        parts: list[tuple[Array, ...]] = [
            self.mixture(block).interval(level).parts() for block in self._blocks(of)
        ]
        mean, sd, lower, upper = parts[0] if len(parts) == 1 else self._joined(parts)
        origin = of.origin if mean.size == of.origin.size else np.tile(of.origin, len(self.nodes.weight))
        if not (self._finite_tau2 and self._finite_sigma2):
            sd = np.where(np.tile(self._infinite(of), len(self.nodes.weight)) & (sd > 0), np.inf, sd)
        return Interval(origin + mean, sd, origin + lower, origin + upper)

    def above(self, of: Quantities, threshold: float) -> Array:
        return np.concatenate(
            [self.mixture(block).above(threshold - block.origin) for block in self._blocks(of)]
        )

    def either_side(self, of: Quantities, centre: Quantities | None) -> tuple[Array, Array]:
        parts = [self.mixture(block).either_side(-block.origin) for block in self._blocks(of.less(centre))]
        above, below = np.hstack(parts)
        return above, below

    def density(self, of: Quantities, x: Array) -> Array:
        return self.mixture(of).density(x - of.origin)

    @staticmethod
    def _drawn_nodes(nodes: Nodes, count: int, random: np.random.Generator) -> tuple[Array, Array, Array]:
        """Each draw's node, σ and coefficients."""
        pick = random.choice(nodes.weight.size, count, p=nodes.weight.ravel())
        node, sigma = pick // nodes.weight.shape[2], nodes.sigma.ravel()[pick, None]
        values, vectors = np.linalg.eigh(nodes.solution.covariance[0])
        root = (vectors * np.sqrt(np.maximum(values, 0))[:, None, :])[node]
        standard = random.standard_normal((count, 1, root.shape[1]))
        return node, sigma, nodes.solution.beta[0, node] + sigma * np.vecdot(root, standard)

    def draw(self, of: Quantities, count: int, random: np.random.Generator) -> Array:
        """A node, then the coefficients given that, then each group's effect given both."""
        model, nodes = self.model, self.integral.nodes if self.integral else self.nodes
        standard = random.standard_normal((count, len(of.x)))
        node, sigma, beta = self._drawn_nodes(nodes, count, random)
        tau2 = nodes.ratio[0, node, None] ** 2
        mean, variance = beta @ of.x.T, of.noise / model.unit**2
        for row, sign in of.terms:
            se2, departure = self._se2(row), model.y[0, row] - beta @ model.x[row].T
            mean += sign * conditional_mean(departure, 0, se2, tau2)
            variance = variance + np.abs(sign) * conditional_variance(se2, tau2) * sigma**2
        return np.asarray(of.origin + model.unit * (mean + np.sqrt(variance) * standard))

    def variance_parts(self, of: Quantities) -> VarianceParts:
        weight = self.nodes.weight.sum(axis=2)[0]
        sigma2 = (self.nodes.weight * self.nodes.sigma**2).sum(axis=2)[0]
        own, centre, tau = parts = VarianceParts(*(np.empty(len(of.x)) for _ in VarianceParts._fields))
        done = 0
        for block in self._blocks(of):
            given = Moments(*(part[0] for part in np.broadcast_arrays(*self.moments(block))))
            rows = slice(done, done + len(block.x))
            own[rows], centre[rows] = given.own @ sigma2, given.centre @ sigma2
            tau[rows], done = (given.mean - (given.mean @ weight)[:, None]) ** 2 @ weight, rows.stop
        for part in parts:
            part *= self.model.unit**2
        own += of.noise
        infinite = self._infinite(of)
        own[infinite & (of.unseen | (not self._finite_sigma2))] = centre[infinite & (centre > 0)] = np.inf
        return parts

    def _infinite(self, of: Quantities) -> Array:
        """Which quantities have a variance that grows with a parameter whose own is infinite."""
        if self._finite_tau2 or not self._finite_sigma2:
            return np.full(len(of.x), not self._finite_sigma2)
        return of.grow_with_tau(self.model.x, self.model.groups)
