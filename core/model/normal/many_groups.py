"""A regression on many groups, whose cost at each τ does not depend on their number.

Every sum that it needs is Σ f(se², τ)·zz', with z a group's x and y, and f smooth in log se². So each group
is shared among the nearest points of a grid in log se², by Lagrange's weights, and the sums run over those.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...numerics.arrays import Array, blocks, inverse
from ..formulas import weight
from .regression import Derivative, Regression, Solution

# With fewer groups than this, or fewer cells in x, the grid costs more than it saves.
_LEAST_GROUPS, _LEAST_CELLS = 500, 5000
# Six points at these steps reproduce every weight, and its square, to about 1e-11.
_OFFSETS = np.arange(-2, 4)
_STEPS_A_UNIT = 64
_LAGRANGE = np.linalg.inv(np.vander(_OFFSETS.astype(float))).T
# The most numbers held for the grid's cross-products.
_MOST_PRODUCTS = 20_000_000


class _Grid(NamedTuple):
    variance: Array
    groups: Array  # how many, in shares, each point stands for
    products: Array  # (point, column × column), of x and then the residuals from `beta`
    beta: Array
    extremes: Array  # the rows with the largest residual near each point


def suits_grid(x: Array, variance: Array, groups: int) -> bool:
    """For one dataset, with no within-group slopes."""
    if groups < _LEAST_GROUPS or max(groups, x.size) < _LEAST_CELLS or groups < len(x):
        return False
    points = _STEPS_A_UNIT * np.log(variance.max() / variance.min()) + _OFFSETS.size
    return bool(points * (x.shape[1] + 1) ** 2 < _MOST_PRODUCTS)


def _lagrange(position: Array) -> Array:
    """(offset, group), for positions from 0 to 1."""
    return np.asarray(_LAGRANGE @ np.vander(position, _OFFSETS.size).T)


@dataclass(frozen=True, eq=False)
class ManyGroups(Regression):
    def take(self, datasets: Array | slice) -> Regression:
        return self

    @cached_property
    def _grid(self) -> _Grid:
        # Residuals from a first fit keep a strong covariate from cancelling digits out of the squares.
        beta, _, _, residual = self.regress(1 / self.variance[:, None])
        position = _STEPS_A_UNIT * np.log(self.variance[0] / (least := self.variance.min()))
        order = (cell := position.astype(np.int16)).argsort(kind="stable")
        cell, width = cell[order], self.x.shape[1] + 1
        points = np.unique(np.add.outer(np.unique(cell), _OFFSETS).ravel())
        count, products, extremes = np.zeros(points.size), np.zeros((points.size, width, width)), []
        for start, end in pairwise([0, *(np.flatnonzero(np.diff(cell)) + 1), cell.size]):
            near = np.searchsorted(points, cell[start] + _OFFSETS)
            for part in blocks(end - start, width):
                rows = order[start:end][part]
                z = np.column_stack([self.x[rows], residual[0, 0, rows]])
                shares = _lagrange(position[rows] - cell[start])
                count[near] += shares.sum(axis=1)
                products[near] += (shares[:, None, :] * z.T) @ z
                extremes.append(rows[np.abs(z[:, -1]).argmax()])
        variance = least * np.exp(points / _STEPS_A_UNIT)
        return _Grid(variance, count, products.reshape(points.size, -1), beta[0, 0], np.array(extremes))

    def _sums(self, w: Array) -> Array:
        return np.asarray((w @ self._grid.products).reshape(*w.shape[:-1], *[self.x.shape[1] + 1] * 2))

    def solve(self, ratio: Array) -> Solution:
        grid = self._grid
        w = weight(grid.variance, ratio[..., None] ** 2)
        sums = self._sums(w)
        information, pull = sums[..., :-1, :-1], sums[..., :-1, -1]
        covariance = inverse(information)
        change = np.vecdot(covariance, pull[..., None, :])
        return Solution(
            beta=grid.beta + change,
            covariance=covariance,
            squares=np.maximum(0, sums[..., -1, -1] - np.vecdot(change, pull)),
            log_weights=np.log(w) @ grid.groups,
            log_information=np.linalg.slogdet(information)[1],
            weight_squares=w**2 @ grid.groups,
        )

    def derivative(self, ratio: Array) -> Derivative:
        at, grid = self.solve(ratio), self._grid
        w = weight(grid.variance, ratio[..., None] ** 2)
        sums = self._sums(w**2)
        contrast = np.concatenate([grid.beta - at.beta, np.ones((*ratio.shape, 1))], axis=-1)
        return Derivative(
            squares=at.squares,
            weights=w @ grid.groups,
            residuals=np.vecdot(contrast, np.vecdot(sums, contrast[..., None, :])),
            leverage=np.vecdot(at.covariance, sums[..., :-1, :-1]).sum(axis=-1),
        )

    def steepest(self, ratio: Array) -> Array:
        rows = self._grid.extremes
        variance, residual = self.variance[0, rows], self.y[0, rows] - self.solve(ratio).beta @ self.x[rows].T
        w = weight(variance, ratio[..., None] ** 2)
        return np.asarray(((w * residual) ** 2 * w * variance).max(axis=-1) * ratio**2)
