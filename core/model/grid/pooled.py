"""Counts pooled over a lattice of (μ, τ). Answers are on the fitted scale."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...data.scales import Scale
from ...numbers import SMALLEST
from ...numerics import normal
from ...numerics.arrays import Array
from ...numerics.interval import Interval
from ...numerics.mixture import Mixture
from ...numerics.normal import density
from ...numerics.quadrature import weighted_quantile
from ...numerics.roots import find_roots
from ...numerics.stretched_grid import EvenGrids
from ...numerics.tabulated import Areas
from ..interface import VarianceParts
from ..targets import Quantities
from .given_prior import draw
from .lattice import Integrand, Lattice
from .pair import GivenNodes, Pair
from .theta_rule import Chunk
from .unpooled import UnpooledCounts

# A node with less weight than this is left out of the mixture for a new group.
_NEGLIGIBLE = 1e-13


@dataclass(frozen=True, eq=False)
class PooledCounts:
    """A quantity with no term is μ.

    Its row is −1 for a new group, and past the pooled ones for a group apart.
    """

    model: Integrand
    place: Array  # of each pooled group among the model's columns
    unpooled: UnpooledCounts
    lattice: Lattice
    weight: Array
    # τ has finite moments of every order below this.
    tau_moments: float = math.inf

    def _kinds(self, of: Quantities) -> tuple[Array, Array, Array, Array]:
        """Which quantities are pooled groups, new groups, groups apart and μ.

        At τ = 0 the first two are μ.
        """
        if not of.rows.shape[1]:
            nothing = np.zeros(len(of.x), bool)
            return nothing, nothing, nothing, ~nothing
        rows, spread = of.rows[:, 0], self.lattice.rule is not None
        apart = rows >= self.place.size
        return (rows >= 0) & ~apart & spread, (rows < 0) & spread, apart, ~apart & (not spread)

    def _marginals(self, rows: Array) -> Iterator[tuple[Chunk, Array, Array]]:
        """For each chunk that holds any of these groups: it, its grid's points, and its groups' masses."""
        assert self.lattice.rule is not None
        wanted = np.zeros(len(self.model.columns), bool)
        wanted[self.place[rows]] = True
        for chunk in self.lattice.rule.chunks() if rows.size else ():
            if wanted[chunk.columns].any():
                yield chunk, chunk.theta[:, 0], chunk.masses(self.weight)

    @cached_property
    def _new_group(self) -> Mixture:
        kept = self.weight * (1 + self.lattice.tau**2) > _NEGLIGIBLE
        return Mixture(self.weight[None, kept], self.lattice.mu[None, kept], self.lattice.tau[None, kept])

    def new_group_below(self, x: Array, theta: Array) -> Array:
        """For a new group with this row of the design, at each θ."""
        weight, mu, tau = self._new_group
        return np.asarray(np.vecdot(weight, normal.cdf((theta[:, None] - mu) / tau)))

    @cached_property
    def _mu_areas(self) -> Areas:
        lattice = self.lattice
        mass = np.zeros((lattice.taus.size, np.bincount(lattice.row).max()))
        mass[lattice.row, np.arange(lattice.row.size) - lattice.starts[lattice.row]] = self.weight
        return Areas(mass)

    def _mu_below(self, x: float) -> float:
        if self.model.mu is not None:
            return float(x >= self.model.mu)
        return float(self._mu_areas.below(self.lattice.rows.position(np.array(x))).sum())

    def _mu_quantiles(self, shares: Array) -> Array:
        mu = self.lattice.mu
        if self.model.mu is not None:
            return np.full(shares.size, self.model.mu)
        if self.lattice.taus.size == 1:
            return np.concatenate(
                [self.lattice.rows.value(self._mu_areas.position_of(share)) for share in shares]
            )
        spare = np.minimum(shares, 1 - shares) / 2
        low, high = (
            weighted_quantile(mu, self.weight, shares + side * spare) + side * self.model.finest
            for side in (-1, 1)
        )

        def excess(x: Array) -> Array:
            return np.asarray(list(map(self._mu_below, low + (high - low) * (x - 1))) - shares)

        ones = np.ones(shares.size)
        return np.asarray(
            low + (high - low) * (find_roots(excess, ones, 2 * ones, excess(ones), excess(2 * ones)) - 1)
        )

    def interval(self, of: Quantities, level: float) -> Interval[Array]:
        """Where a mean does not exist, the estimate is the median."""
        pooled, new, apart, centre = self._kinds(of)
        parts, tail = np.empty((4, len(of.x))), (1 - level) / 2
        unbounded = new | (centre & (self.model.mu is None))
        if pooled.any():
            found, rows = np.empty((4, len(self.model.columns))), of.rows[pooled, 0]
            for chunk, theta, mass in self._marginals(rows):
                areas, mean = Areas(mass), np.vecdot(mass, theta)
                sd = np.sqrt(np.vecdot(mass, (theta - mean[:, None]) ** 2))
                if self.tau_moments <= 1:
                    median = chunk.grid.value(areas.position_of(0.5))
                    mean = np.where(self.model.columns.two_sided[chunk.columns], mean, median)
                found[:, chunk.columns] = (
                    mean,
                    sd,
                    *(chunk.grid.value(areas.position_of(p)) for p in (tail, 1 - tail)),
                )
            parts[:, pooled] = found[:, self.place[rows]]
            unbounded[pooled] = ~self.model.columns.two_sided[self.place[rows]]
        mean = float(self.weight @ self.lattice.mu)
        if new.any():
            parts[:, new] = self._new_group.interval(level).parts()
            if self.tau_moments <= 1:
                parts[0, new] = self._new_group.interval(SMALLEST).lower
        if centre.any():
            ends = self._mu_quantiles(np.array([tail, 1 - tail, *([0.5] if self.tau_moments <= 1 else [])]))
            sd = 0.0 if self.model.mu is not None else math.sqrt(self.weight @ (self.lattice.mu - mean) ** 2)
            parts[:, centre] = np.array([ends[2] if ends.size > 2 else mean, sd, *ends[:2]])[:, None]
        if apart.any():
            parts[:, apart] = self.unpooled.interval(of.take(apart), level).parts()
        parts[1, unbounded & (self.tau_moments <= 2)] = np.inf
        return Interval(*parts)

    def above(self, of: Quantities, threshold: float) -> Array:
        pooled, new, apart, centre = self._kinds(of)
        chance = np.empty(len(of.x))
        if pooled.any():
            found, rows = np.empty(len(self.model.columns)), of.rows[pooled, 0]
            for chunk, _, mass in self._marginals(rows):
                found[chunk.columns] = 1 - Areas(mass).below(
                    chunk.grid.position(np.full(len(mass), threshold))
                )
            chance[pooled] = found[self.place[rows]]
        if new.any():
            chance[new] = self._new_group.above(np.array([threshold]))
        if centre.any():
            chance[centre] = 1 - self._mu_below(threshold)
        if apart.any():
            chance[apart] = self.unpooled.above(of.take(apart), threshold)
        return np.asarray(chance.clip(0, 1))

    def either_side(self, of: Quantities, centre: Quantities | None) -> tuple[Array, Array]:
        pooled, _, apart, same = self._kinds(of)
        below, mu = np.full(len(of.x), 0.5), self.lattice.mu
        if pooled.any():
            found, rows = np.empty(len(self.model.columns)), of.rows[pooled, 0]
            for chunk, _, _ in self._marginals(rows):
                found[chunk.columns] = chunk.below(mu) @ self.weight
            below[pooled] = found[self.place[rows]]
        if apart.any():
            below[apart] = self.weight @ self.unpooled.below(of.take(apart), mu[:, None])
        return np.where(same, 0, 1 - below), np.where(same, 0, below)

    def density(self, of: Quantities, x: Array) -> Array:
        pooled, new, apart, _ = self._kinds(of)
        if apart[0]:
            return self.unpooled.density(of, x)
        if new[0]:
            return self._new_group.density(x)
        if pooled[0]:
            _, theta, mass = self.conditional(of.rows[0, 0])
            return np.asarray(np.interp(x, theta, self.weight @ mass / np.gradient(theta), 0, 0))
        if self.model.mu is not None:
            return np.zeros(x.size)
        step = self.model.finest / 100
        return np.array(
            [(self._mu_below(each + step) - self._mu_below(each - step)) / (2 * step) for each in x]
        )

    def draw(self, of: Quantities, count: int, random: np.random.Generator) -> Array:
        pooled, new, apart, _ = self._kinds(of)
        picked = random.choice(self.weight.size, count, p=self.weight)
        drawn = self.lattice.mu[picked, None] + new * self.lattice.tau[picked, None] * random.standard_normal(
            (count, new.size)
        )
        if pooled.any():
            used = np.unique(picked)
            groups = self.model.columns.take(self.place[of.rows[pooled, 0]])
            drawn[:, pooled] = draw(
                groups,
                self.lattice.mu[used, None],
                self.lattice.tau[used, None],
                np.searchsorted(used, picked),
                random,
            )
        if apart.any():
            drawn[:, apart] = self.unpooled.draw(of.take(apart), count, random)
        return np.asarray(drawn)

    def variance_parts(self, of: Quantities) -> VarianceParts:
        """By the law of total variance: given μ and τ, from μ given τ, and from τ."""
        (pooled, _, apart, _), total = self._kinds(of), self.interval(of, 0.5).sd ** 2
        centre, tau = (np.where(apart, 0, part) for part in self._moved_by(self.lattice.mu[None]))
        if pooled.any():
            found, rows = np.empty((2, len(self.model.columns))), of.rows[pooled, 0]
            for chunk, _, _ in self._marginals(rows):
                found[:, chunk.columns] = self._moved_by(chunk.means())
            centre[pooled], tau[pooled] = found[:, self.place[rows]]
        return VarianceParts(total - centre - tau, centre, tau)

    def _moved_by(self, means: Array) -> tuple[Array, Array]:
        """The variance of (quantity, node) means that comes from μ given τ, and from τ."""
        means = means - (means @ self.weight)[:, None]
        of_rows = np.bincount(self.lattice.row, self.weight)
        sums = np.add.reduceat(means * self.weight, self.lattice.starts, axis=1)
        from_tau = sums**2 @ (1 / np.maximum(of_rows, SMALLEST**2))
        return np.maximum(0, means**2 @ self.weight - from_tau), from_tau

    def conditional(self, row: int) -> GivenNodes:
        """One group's θ, given each node."""
        lattice = self.lattice
        if row >= self.place.size:
            return self.unpooled.conditional(row)
        if lattice.rule is None:
            return lattice.rows, lattice.mu, np.eye(lattice.mu.size)
        if row < 0:
            grid = lattice.rule.shared_grid
            mass = density(grid.x, lattice.mu[:, None], lattice.tau[:, None]) * grid.step(grid.x)
            return grid, grid.x, mass / mass.sum(axis=1, keepdims=True)
        chunk = next(chunk for chunk in lattice.rule.chunks() if self.place[row] in chunk.columns)
        at = int((chunk.columns == self.place[row]).argmax())
        own, member = (at, 0) if isinstance(chunk.grid, EvenGrids) else (0, at)
        mass = chunk.likelihood[own, member] * chunk.kernel[own] / chunk.marginal[own, member, :, None]
        grids = chunk.grid
        return (
            (EvenGrids(grids.start[[at]], grids.spacing[[at]]) if isinstance(grids, EvenGrids) else grids),
            chunk.theta[own, 0],
            mass,
        )

    def pair(self, of: Quantities, scale: Scale) -> Pair | None:
        """None where the two are one and the same μ."""
        first, second = of.rows[:, 0]
        if self.lattice.rule is None and (max(first, second) < self.place.size or self.model.mu is not None):
            return None
        return Pair(scale, self.weight, self.conditional(first), self.conditional(second))
