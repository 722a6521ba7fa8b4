"""Group means as weighted least squares at each ratio τ/σ.

Everything here is in standard units. Where σ is known it is folded into the rows' variances, so that
σ = 1 and the ratio is τ itself. Arrays run (dataset, node, row); a user's fit has one dataset.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...numerics.arrays import BLOCK, Array, blocks, inverse
from ..formulas import weight

# Fourth powers of ratios up to this stay far from overflow.
WIDEST_RATIO = 1e20


class Solution(NamedTuple):
    """The fit of the coefficients at each node, with w = 1/(se² + τ²)."""

    beta: Array
    covariance: Array  # (X'WX)⁻¹
    squares: Array  # Σw·residual²
    log_weights: Array  # Σ log w
    log_information: Array  # log det X'WX
    weight_squares: Array  # Σw², over groups


class Derivative(NamedTuple):
    """The pieces of the likelihood's derivative in τ², each summed over groups."""

    squares: Array
    weights: Array  # Σw
    residuals: Array  # Σw²·residual²
    leverage: Array  # Σw²·x'(X'WX)⁻¹x


@dataclass(frozen=True, eq=False)
class Regression:
    """The first `groups` rows are group means. Any others carry within-group slopes, and no τ."""

    y: Array  # (dataset, row)
    x: Array  # (row, coefficient)
    variance: Array  # (dataset or 1, row)
    groups: int
    unit: float  # one standard unit, in the user's
    # What is left within groups, where σ is estimated from it.
    within_squares: Array | None = None
    within_df: float = 0
    # Where some groups' own intervals take more noise than their weights in the fit do.
    raised_variance: Array | None = None

    @property
    def own_variance(self) -> Array:
        return self.variance if self.raised_variance is None else self.raised_variance

    @property
    def between_df(self) -> int:
        """Groups less group-level coefficients: the likelihood falls as τ to this power."""
        return int(self.x.shape[0] - self.x.shape[1])

    @property
    def residual_df(self) -> float:
        return self.between_df + self.within_df

    @property
    def within_variance(self) -> Array:
        """σ² from within groups alone, for each dataset."""
        if self.within_squares is None:
            return np.ones(len(self.y))
        return self.within_squares / self.within_df

    @cached_property
    def has_tau(self) -> Array:
        return (np.arange(len(self.x)) < self.groups).astype(float)

    @cached_property
    def _ones(self) -> Array:
        """Summing short rows is several times quicker as a product."""
        return np.ones(len(self.x))

    @cached_property
    def mean_only(self) -> bool:
        return self.x.shape[1] == 1 and bool((self.x == 1).all())

    @cached_property
    def finest(self) -> float:
        """The ratio below which nothing changes: the sd of the completely pooled mean."""
        return float((1 / self.variance[:, : self.groups]).sum(axis=1).max() ** -0.5)

    @cached_property
    def reach(self) -> float:
        """A ratio past which the likelihood only falls."""
        means = self.y[:, : self.groups]
        spread = np.vecdot(means, means)
        if self.groups < len(self.x):
            slopes = np.linalg.lstsq(self.x[self.groups :], self.y[:, self.groups :].T)[0]
            adjusted = means - (self.x[: self.groups] @ slopes).T
            spread = spread + np.vecdot(adjusted, adjusted)
        largest = (spread / self.within_variance).max() + self.variance[:, : self.groups].max()
        return 3 * math.sqrt(largest)

    def take(self, datasets: Array | slice) -> Regression:
        squares = None if self.within_squares is None else self.within_squares[datasets]
        variance = self.variance if len(self.variance) == 1 else self.variance[datasets]
        return replace(
            self, y=self.y[datasets], variance=variance, within_squares=squares, raised_variance=None
        )

    def at_sigma(self, sigma: float) -> Regression:
        """With an unknown σ taken to be this, in the user's units."""
        if self.within_squares is None:
            return self
        return replace(self, y=self.y * self.unit / sigma, unit=sigma, within_squares=None, within_df=0)

    def without(self, row: int) -> Regression:
        kept = np.arange(len(self.x)) != row
        return replace(
            self,
            y=self.y[:, kept],
            x=self.x[kept],
            variance=self.variance[:, kept],
            groups=self.groups - 1,
            raised_variance=self.own_variance[:, kept],
        )

    def weights(self, ratio: Array) -> Array:
        tau2 = (ratio * ratio)[..., None]
        return np.asarray(
            weight(self.variance[:, None], tau2 if self.groups == len(self.x) else tau2 * self.has_tau)
        )

    def regress(self, w: Array) -> tuple[Array, Array, Array, Array]:
        """Coefficients, their covariance, log det X'WX and the residuals, under these weights."""
        x, y = self.x, self.y[:, None, :]
        if self.mean_only:
            # The usual case needs none of LAPACK's overhead.
            information = (w @ x)[..., None]
            beta = np.vecdot(w, y)[..., None] / information[..., 0]
            return beta, 1 / information, np.log(information[..., 0, 0]), y - beta
        weighted = x.T * w[..., None, :]
        information = weighted @ x
        covariance = inverse(information)
        beta = (covariance @ (weighted @ y[..., None]))[..., 0]
        return beta, covariance, np.linalg.slogdet(information)[1], y - beta @ x.T

    def leverage(self, covariance: Array) -> Array:
        return np.asarray(np.vecdot(self.x @ covariance, self.x))

    def _solve_together(self, ratio: Array) -> Solution:
        """For simulated datasets that share their weights. They lie about zero, so little cancels."""
        w = self.weights(ratio)
        information, sums = w.sum(axis=-1), self.y @ w[0].T
        return Solution(
            beta=(sums / information)[..., None],
            covariance=1 / information[..., None, None],
            squares=np.maximum(0, self.y**2 @ w[0].T - sums**2 / information),
            log_weights=np.log(w).sum(axis=-1),
            log_information=np.log(information),
            weight_squares=np.vecdot(w, w),
        )

    def solve(self, ratio: Array) -> Solution:
        if len(self.y) > 1 and len(self.variance) == len(ratio) == 1 and self.mean_only:
            return self._solve_together(ratio)
        parts = []
        for w in self._weight_blocks(ratio):
            beta, covariance, log_information, residual = self.regress(w)
            own = w[..., : self.groups]
            squares = np.vecdot(w * residual, residual)
            parts.append(
                (beta, covariance, squares, np.log(w) @ self._ones, log_information, np.vecdot(own, own))
            )
        return Solution(*_joined(parts))

    def derivative(self, ratio: Array) -> Derivative:
        parts = []
        for w in self._weight_blocks(ratio):
            _, covariance, _, residual = self.regress(w)
            pull, own = w * residual, w * self.has_tau
            leverage = np.vecdot(own * own, self.leverage(covariance))
            parts.append(
                (np.vecdot(pull, residual), w @ self.has_tau, (pull * pull) @ self.has_tau, leverage)
            )
        return Derivative(*_joined(parts))

    def steepest(self, ratio: Array) -> Array:
        """The most that any group's estimate moves, in its own sds, for each unit of log τ²; squared."""
        parts = []
        for w in self._weight_blocks(ratio):
            pull = w * self.regress(w)[3]
            parts.append(((pull * pull * (w * (self.variance[:, None] * self.has_tau))).max(axis=-1),))
        return np.asarray(_joined(parts)[0] * ratio**2)

    def _weight_blocks(self, ratio: Array) -> Iterable[Array]:
        cost = max(self.y.size, max(len(ratio), len(self.variance)) * self.x.size)
        if cost * ratio.shape[1] <= BLOCK:
            return [self.weights(ratio)]
        return map(self.weights, (ratio[:, nodes] for nodes in blocks(ratio.shape[1], cost, 2 * BLOCK)))


def _joined(parts: Sequence[tuple[Array, ...]]) -> tuple[Array, ...]:
    if len(parts) == 1:
        return parts[0]
    return tuple(np.concatenate(pieces, axis=1) for pieces in zip(*parts, strict=True))
