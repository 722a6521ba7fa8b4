"""Given (τ, τ_parent, σ), a parent shrinks towards the fixed part, and its groups towards it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from ....numerics.arrays import Array
from ...formulas import conditional_mean, conditional_variance, reliability, shrinkage
from ...targets import Quantities
from ..integration import Nodes
from ..pooled import Moments, Pooled
from ..regression import Solution
from .integration import NestedIntegral
from .regression import NestedRegression


@dataclass(frozen=True, eq=False, kw_only=True)
class NestedPooled(Pooled):
    nested: NestedRegression
    q: Array  # τ_parent/σ at each node
    over_both: NestedIntegral | None = None

    @classmethod
    def at_ratios(cls, nested: NestedRegression, r: float, q: float, sigma: float) -> NestedPooled:
        at = nested.solve(np.array([r]), np.array([[q]])).at
        nodes = Nodes(np.array([[r]]), Solution(*at), np.full((1, 1, 1), sigma), np.ones((1, 1, 1)))
        return cls(nested.model, nodes, nested=nested, q=np.array([q]))

    @classmethod
    def of_integral(cls, integral: NestedIntegral) -> NestedPooled:
        nodes, q = integral.nodes
        return cls(integral.nested.model, nodes, nested=integral.nested, q=q, over_both=integral)

    @property
    def tau_parent(self) -> float:
        """Of a posterior with one node."""
        return float(self.q[0] * self.sigma[0])

    @property
    def _finite_tau2(self) -> bool:
        return self.over_both is None or self.over_both.tau_moments > 2

    @property
    def _finite_sigma2(self) -> bool:
        return self.over_both is None or self.over_both.sigma_moments > 2

    def _infinite(self, of: Quantities) -> Array:
        infinite = super()._infinite(of)
        if self.over_both and self._finite_sigma2 and self.over_both.moments[0] > 2:
            # Only τ_parent is unbounded, and a parent's own data bound what lies within it.
            return np.asarray(infinite & ~(self.nested.place_of(of.parents) >= 0).any(axis=1))
        return infinite

    @cached_property
    def _parents(self) -> tuple[Array, Array, Array]:
        """Their se² and means, as (parent, r) with a last parent that has no data; and each node's r."""
        r, place = np.unique(self.nodes.ratio[0], return_inverse=True)
        se2, mean = (part.swapaxes(0, 1) for part in self.nested.parents(r))
        return np.vstack([se2, np.full(r.size, np.inf)]), np.concatenate([mean, 0 * mean[:1]]), place

    def moments(self, of: Quantities) -> Moments:
        """Arrays run (quantity, node). The doubt about a parent counts as doubt about the centre."""
        model, at, tau2 = self.model, self.nodes.solution, self.nodes.ratio**2
        parents_se2, parents_mean, r = self._parents
        loading, through_parents = of.beyond_means(model.x)[:, None, :], []
        mean = own = centre = np.zeros((len(of.x), self.q.size))
        for (row, sign), parent, parent_sign in zip(of.terms, of.parents.T, of.parent_signs.T, strict=True):
            se2, sign, place = self._se2(row).T, sign[:, None], self.nested.place_of(parent)
            pulled, parent_se2 = shrinkage(se2, tau2), parents_se2[place][:, r]
            # b gives back (1 − B) of its parent's effect, which is R(ȳ − x̄'β) for a parent of reliability R.
            share = parent_sign[:, None] - sign + sign * pulled
            taken = (share * reliability(parent_se2, self.q**2))[..., None] * parents_mean[place][:, r]
            mean = mean + reliability(se2, tau2) * sign * model.y[0, row, None] + taken[..., -1]
            own = own + conditional_variance(se2, tau2) * np.abs(sign)
            loading = loading + (sign * pulled)[..., None] * model.x[row, None] - taken[..., :-1]
            doubt = conditional_variance(parent_se2, self.q**2)
            centre = centre + share**2 * doubt
            through_parents.append((parent, share, doubt))
        for (parent, share, doubt), (other, other_share, _) in combinations(through_parents, 2):
            centre = centre + 2 * (parent == other)[:, None] * share * other_share * doubt
        by_node = np.broadcast_to(loading, (*mean.shape, loading.shape[-1])).swapaxes(0, 1)
        centre = np.maximum(0, centre + np.einsum("nqi,nqi->qn", by_node @ at.covariance[0], by_node))
        return Moments((mean + np.einsum("nqi,ni->qn", by_node, at.beta[0]))[None], own[None], centre[None])

    def draw(self, of: Quantities, count: int, random: np.random.Generator) -> Array:
        """A node; then the coefficients, each parent and each group, given those before."""
        model, (node, sigma, beta) = self.model, self._drawn_nodes(self.nodes, count, random)
        (row, sign), (parents, member) = next(of.terms), np.unique(of.parents[:, 0], return_inverse=True)
        se2, mean, r = self._parents
        at = self.nested.place_of(parents), r[node, None]
        departure = mean[..., -1][at] - np.vecdot(mean[..., :-1][at], beta[:, None])

        def effects(departure: Array, se2: Array, ratio: Array) -> Array:
            sd = sigma * np.sqrt(conditional_variance(se2, ratio**2))
            return np.asarray(
                conditional_mean(departure, 0, se2, ratio**2) + sd * random.standard_normal(departure.shape)
            )

        a = effects(departure, se2[at], self.q[node, None])[:, member]
        b = effects(
            model.y[0, row] - beta @ model.x[row].T - a, self._se2(row), self.nodes.ratio[0, node, None]
        )
        noise = np.sqrt(of.noise) * random.standard_normal(b.shape) if of.noise.any() else 0
        return np.asarray(
            of.origin + noise + model.unit * (beta @ of.x.T + of.parent_signs[:, 0] * a + sign * b)
        )
