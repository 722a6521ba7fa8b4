"""The posterior of (τ, σ), and the nodes that integrate over it.

The ratio τ/σ is a·sinh(u): even steps in u are even in τ near zero and in log τ along the tail. A scan
finds the range of u that holds the mass, a Chebyshev series measures how much detail lies in it, and a
Gauss–Legendre rule is sized to match. Where σ is unknown, each of its nodes has a rule in log σ as well.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array
from ..numerics.quadrature import MOST_POINTS, chebyshev_points, chebyshev_series, gauss_legendre
from .priors import Prior
from .regression import Regression, Solution

# The range ends where the density, even weighted by τ², is this many e-folds below its peak.
DEPTH = 23.0
# The estimate of a rule's error takes a leap as steady across the step; this allows for one that is not.
_MARGIN = 1.7
_ONE = np.ones((1, 1, 1))


class Nodes(NamedTuple):
    """Ratios (dataset or 1, node), with their values of σ and weights (dataset, node, σ)."""

    ratio: Array
    solution: Solution
    sigma: Array
    weight: Array


def one_node(model: Regression, ratio: Array, sigma: Array) -> Nodes:
    return Nodes(
        ratio[:, None], model.solve(ratio[:, None]), sigma[:, None, None], np.ones((len(sigma), 1, 1))
    )


@dataclass(frozen=True, eq=False)
class Integral:
    model: Regression
    prior: Prior
    level: float
    # Whether the quantities wanted have no spread at τ = 0, as effects have none.
    vanishing: bool = False

    @property
    def rarity(self) -> float:
        """How many e-folds smaller the tail areas are than at 95%. The rule grows finer with it."""
        return max(0.0, math.log(0.05 / (1 - self.level)))

    @property
    def tau_moments(self) -> float:
        """τ has finite moments of every order below this. At 0 or less the posterior is improper."""
        return self.model.between_df - self.prior.tail_power - 1

    @property
    def sigma_moments(self) -> float:
        if self.model.within_squares is None:
            return math.inf
        return self.model.residual_df - max(0, self.prior.tail_power + 1)

    @cached_property
    def knee(self) -> float:
        """The a of a·sinh(u)."""
        finest = self.model.finest / (30 if self.vanishing else 1)
        if self.prior.scale is None:
            return finest
        knee = min(finest, self.prior.scale / math.sqrt(self.model.within_variance.max()))
        # Under a prior with a scale, a heavy tail in σ is fine detail near a ratio of zero.
        return knee * (1e-5 if self.sigma_moments < 8 else 1)

    def log_density(self, ratio: Array, at: Solution, sigma: Array) -> Array:
        """The joint density of the ratio and log σ, up to a constant: (dataset, node, σ)."""
        shared = (0.5 * (at.log_weights - at.log_information))[..., None]
        prior = self.prior.log_density(ratio[..., None], sigma, at.weight_squares[..., None])
        if self.model.within_squares is None:
            return np.asarray(shared + prior - 0.5 * at.squares[..., None])
        df, within = self.model.within_df, self.model.within_squares[:, None, None]
        # Measured from the within-group estimate, so that a large df costs no digits.
        excess = np.log(sigma) - 0.5 * np.log(within / df)
        own = -df * (excess + 0.5 * np.expm1(-2 * excess)) - (self.model.between_df - 1) * excess
        return np.asarray(shared + prior + own - 0.5 * at.squares[..., None] / sigma**2)

    def evaluate(self, u: Array, *, at_mode: bool = False) -> Nodes:
        """Nodes at these u (dataset or 1, node), with the log of their mass per unit of u for weights."""
        ratio = self.knee * np.sinh(u)
        at = self.model.solve(ratio)
        sigma, log_step = self._sigma_rule(ratio, at, at_mode)
        log_mass = self.log_density(ratio, at, sigma) + (np.log(np.cosh(u))[..., None] + log_step)
        return Nodes(ratio, at, sigma, log_mass)

    def _sigma_rule(self, ratio: Array, at: Solution, at_mode: bool) -> tuple[Array, Array | float]:
        """Even steps in log σ about its mode given each ratio, and the log of the step."""
        if self.model.within_squares is None:
            return _ONE, 0.0
        squares = at.squares + self.model.within_squares[:, None]
        power, scaled = self.model.residual_df - 1, self.prior.scale is not None
        mode = np.sqrt(squares / max(1, self.sigma_moments))
        if at_mode:
            return mode[..., None], 0.0
        for _ in range(20 * scaled):
            # In logs the condition for the mode has a slope from 2 to 4, so this gains a factor of 3 a turn.
            mode *= (squares / mode**2 / (power - self.prior.slope(ratio * mode) + 1e-9)) ** (1 / 3)
        fineness = (0.65 if scaled else 0.95) / (1 + self.rarity / 12)
        # About one sd of log σ, and less at a small df, where its density is skewed.
        step = fineness / np.sqrt(2 * squares / mode**2 + 16)
        # The lower tail falls like a normal's, but the upper only as σ^−df, less 2 for E σ².
        df = max(1, power if scaled else self.sigma_moments)
        decay = df - 2 if df > 2 else df if df < 2 else 1
        reach = (DEPTH + self.rarity) / decay
        tail = math.sqrt(reach) + reach * (1 if df < 12 else 0.6)
        above = math.ceil(tail * math.sqrt(2 * df + 16) / fineness)
        below = above if scaled and df < 3 else math.ceil((7.2 + self.rarity / 6) / fineness)
        offsets = step[..., None] * np.arange(-below, above + 1)
        return mode[..., None] * np.exp(offsets), np.log(step)[..., None]

    def _log_marginal(self, u: Array) -> tuple[Array, Array]:
        """The log density of u, and a typical σ there."""
        # Under a prior with no scale, log σ has one shape at every ratio, so its peak stands for its area.
        _, _, sigma, log_mass = self.evaluate(u[None], at_mode=self.prior.scale is None)
        if log_mass.shape[-1] == 1:
            return log_mass[..., 0], sigma[..., 0]
        top = log_mass.max(axis=-1)
        mass = np.exp(log_mass - top[..., None])
        return top + np.log(mass.sum(axis=-1)), np.vecdot(mass, sigma) / mass.sum(axis=-1)

    @cached_property
    def span(self) -> tuple[float, float]:
        """The range of u that matters to any dataset."""
        order, depth = min(2.0, self.tau_moments - 1), DEPTH + self.rarity
        reach = max(
            self.model.reach, 8 * (self.prior.scale or 0) / math.sqrt(self.model.within_variance.min())
        )
        low, high = 0.0, math.asinh(reach / self.knee) + 1 + depth / min(self.tau_moments - order, 12)
        count = math.ceil(high / 0.3)
        for _ in range(40):
            step = (high - low) / count
            u = low + step * (np.arange(count) + 0.5)
            height, sigma = self._log_marginal(u)
            # A peak narrower than the step may stand above its nearest point by about the bend there.
            rise = height[:, 1:] - height[:, :-1]
            hope = height.copy()
            hope[:, 1:-1] += (rise[:, :-1] - rise[:, 1:]) * ((rise[:, :-1] > 0) & (rise[:, 1:] < 0))
            # The answers need the means of 1, of τ² and, where it is unknown, of σ².
            matters = np.zeros(height.shape, bool)
            for lift in (0, order * u, *([] if sigma.size == 1 else [2 * np.log(sigma)])):
                matters |= hope + lift > (height + lift).max(axis=1, keepdims=True) - depth
            first, last = np.flatnonzero(matters.any(axis=0))[[0, -1]].tolist()
            low, high = max(low, u[first] - step), min(high, u[last] + step)
            if last - first >= min(12, count // 2):
                break
            count = 24
        return low, high

    def spread(self, x: Array) -> Array:
        """Points of [−1, 1] as points of the span."""
        low, high = self.span
        return np.asarray(low + (high - low) / 2 * (x + 1))

    @cached_property
    def degree(self) -> int:
        """The degree that draws the density to 3e-5. A Gauss rule of as many nodes is exact to twice that."""
        count = 96
        while True:
            height, _ = self._log_marginal(self.spread(chebyshev_points(count)))
            series = np.abs(chebyshev_series(np.exp(height - height.max(axis=1, keepdims=True))))
            degree = int(np.flatnonzero((series > 3e-5 * series[:, :1]).any(axis=0))[-1])
            if degree < 0.85 * count or count >= MOST_POINTS:
                return degree
            count *= 2

    @cached_property
    def nodes(self) -> Nodes:
        low, high = self.span
        # A quantile far in the tail turns on a step about one unit of u wide, wherever that falls.
        count = max(1.1 * self.degree + 7, 5.5 * (high - low)) * (1 + self.rarity / 10)
        nodes, coarseness = self.rule(count)
        return nodes if coarseness <= 1 else self.rule(nodes.ratio.size * coarseness)[0]

    def rule(self, count: float) -> tuple[Nodes, float]:
        """A Gauss rule, and the factor by which it must grow to follow every group's estimate.

        A smooth density is not enough: an outlier's estimate can leap many of its own sds between nodes.
        Leaps of s sds leave an error near exp(−2π²/s²) of the weight there.
        """
        x, weights = gauss_legendre(4 * math.ceil(min(count, MOST_POINTS) / 4))
        u = self.spread(x)
        nodes = self.evaluate(u[None])
        mass = np.exp(nodes.weight - nodes.weight.max(axis=(1, 2), keepdims=True)) * weights[:, None]
        mass /= mass.sum(axis=(1, 2), keepdims=True)
        sigma = np.broadcast_to(nodes.sigma, mass.shape)
        step = weights * (self.span[1] - self.span[0]) / np.tanh(u)  # in log τ²
        leaps = self.model.steepest(nodes.ratio)[..., None] * (step[:, None] / sigma) ** 2
        coarseness = _MARGIN * math.sqrt((leaps * np.log(1 + 1e10 * mass)).max() / 2) / math.pi
        return Nodes(nodes.ratio, nodes.solution, sigma, mass), coarseness
