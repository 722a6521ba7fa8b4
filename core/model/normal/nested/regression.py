"""Two levels as weighted least squares, at each pair of ratios r = τ/σ and q = τ_parent/σ.

Given r, a parent reduces to its groups' weighted mean, whose variance is 1/Σw. So the work on groups is done
once for each r, and that on parents for each pair.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ....numerics.arrays import Array, blocks, inverse
from ...formulas import weight
from ..regression import Regression, Solution

_CHUNK = 2**18
# A column of length one that varies less than this within parents describes whole parents.
_CONSTANT = 1e-9


class Reduced(NamedTuple):
    """The parents that have data, as (r, parent)."""

    se2: Array  # 1/Σw
    mean: Array  # on a last axis: the weighted means of x, and then of y


class Solved(NamedTuple):
    """(r, q)."""

    at: Solution
    parent_weight_squares: Array


@dataclass(frozen=True, eq=False)
class NestedRegression:
    model: Regression  # of one dataset
    parent: Array  # of each of its groups

    @cached_property
    def _layout(self) -> tuple[Array, Array, Array, Array]:
        """The parents with data; an order that puts their groups together; their starts and sizes in it."""
        order = np.argsort(self.parent, kind="stable")
        seen, starts, sizes = np.unique(self.parent[order], return_index=True, return_counts=True)
        return seen, order, starts, sizes

    def place_of(self, parents: Array) -> Array:
        """Among those with data, or −1."""
        seen = self._layout[0]
        place = np.searchsorted(seen, parents).clip(max=seen.size - 1)
        return np.where(seen[place] == parents, place, -1)

    @cached_property
    def _rows(self) -> tuple[Array, Array, Array]:
        """The groups' x and y, and their se², in that order; and the cross-products of the slopes' rows."""
        model, order = self.model, self._layout[1]
        z, variance = np.column_stack([model.x, model.y[0]]), model.variance[0]
        slopes = z[model.groups :]
        return z[order], variance[order], slopes.T @ (slopes / variance[model.groups :, None])

    @property
    def has_siblings(self) -> bool:
        return bool(self._layout[3].max() > 1)

    @cached_property
    def between_parents_df(self) -> int:
        """Parents, less the coefficients that only they can estimate."""
        x, (_, order, starts, sizes) = self.model.x, self._layout
        if self.model.mean_only or not x.size:
            return int(sizes.size - x.shape[1])
        x = x / np.linalg.norm(x, axis=0)
        within = np.vstack([x[order] - x[order][starts].repeat(sizes, axis=0), x[self.model.groups :]])
        return int(sizes.size - x.shape[1] + np.linalg.matrix_rank(within, _CONSTANT))

    def without(self, row: int) -> NestedRegression:
        return NestedRegression(self.model.without(row), np.delete(self.parent, row))

    def _reduced(self, r: Array) -> tuple[Array, Reduced]:
        (z, se2, _), starts = self._rows, self._layout[2]
        w = weight(se2, r[:, None] ** 2)
        total = np.add.reduceat(w, starts, axis=1)
        return w, Reduced(1 / total, np.add.reduceat(w[..., None] * z, starts, axis=1) / total[..., None])

    def parents(self, r: Array) -> Reduced:
        parts = [self._reduced(r[rows])[1] for rows in blocks(r.size, self._rows[0].size, _CHUNK)]
        return Reduced(*map(np.concatenate, zip(*parts, strict=True)))

    def solve(self, r: Array, q: Array) -> Solved:
        """`q` is (r or 1, q)."""
        z, sizes, q = self._rows[0], self._layout[3], np.broadcast_to(q, (r.size, q.shape[1]))
        cost = z.size + q.shape[1] * sizes.size * z.shape[1]
        parts = [self._solved(r[rows], q[rows]) for rows in blocks(r.size, cost, _CHUNK)]
        *at, parent_weight_squares = map(np.concatenate, zip(*parts, strict=True))
        return Solved(Solution(*at), parent_weight_squares)

    def _solved(self, r: Array, q: Array) -> tuple[Array, ...]:
        (w, parents), (z, _, of_slopes) = self._reduced(r), self._rows
        departures = z - parents.mean.repeat(self._layout[3], axis=1)
        within = (departures * w[..., None]).swapaxes(1, 2) @ departures + of_slopes
        between, means = weight(parents.se2[:, None], q[..., None] ** 2), parents.mean[:, None]
        products = within[:, None] + (means.swapaxes(2, 3) * between[..., None, :]) @ means
        information, pull = products[..., :-1, :-1], products[..., :-1, -1]
        covariance = inverse(information)
        beta = np.vecdot(covariance, pull[..., None, :])
        squares = np.maximum(products[..., -1, -1] - np.vecdot(beta, pull), 0)
        log_weights = (np.log(w).sum(axis=1) + np.log(parents.se2).sum(axis=1))[:, None] + np.log(
            between
        ).sum(axis=2)
        weight_squares = np.vecdot(w, w)[:, None] + 0 * squares
        log_information = np.linalg.slogdet(information)[1]
        return (
            beta,
            covariance,
            squares,
            log_weights,
            log_information,
            weight_squares,
            np.vecdot(between, between),
        )

    @property
    def furthest(self) -> float:
        """The u = asinh(ratio/finest) past which the likelihood only falls."""
        return math.asinh(self.model.reach / self.model.finest)
