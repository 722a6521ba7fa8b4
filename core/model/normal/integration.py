"""The posterior of (τ, σ), and the nodes that integrate over it.

The ratio τ/σ is a·sinh(u): even steps in u are even in τ near zero and in log τ along the tail. A scan
finds the range of u that holds the mass, a Chebyshev series measures how much detail lies in it, and a
Gauss–Legendre rule is sized to match. Where σ is unknown, each of its nodes has a rule in log σ as well.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ...numerics.arrays import Array
from ...numerics.quadrature import MOST_POINTS, chebyshev_points, chebyshev_series, gauss_legendre, tail_depth
from ..priors import Prior
from .regression import Regression, Solution

# These are set by tests/benchmarks/accuracy.py; run it after changing one.

# The range ends where the density, even weighted by τ², is this many e-folds below its peak.
DEPTH = 23.0
# A quantity with no spread at τ = 0 bends at ratios this many times smaller than others do.
_CLOSER_FOR_VANISHING = 30
# With fewer moments than this, σ's tail puts detail at ratios down to this share of the usual knee.
_HEAVY_SIGMA_TAIL, _HEAVY_TAIL_KNEE = 8, 1e-5

# The scan starts in steps of u no wider than a broad peak, and reaches this many of the prior's scales.
_SCAN_STEP, _PRIOR_REACH = 0.3, 8
# However fast the far tail falls, the scan allows it this rate, since it may not yet have begun.
_FASTEST_DECAY = 12
# It zooms in, on a few points each time, until half of them lie within the mass.
_ZOOM_POINTS, _MOST_ZOOMS = 24, 40

# The Chebyshev series starts with points enough for most fits, and must draw the density this closely.
_FIRST_POINTS, _SERIES_TOLERANCE = 96, 3e-5
# Its last terms are aliased, so it has converged only if it ends within this share of them.
_TRUSTED_TERMS = 0.85
# The Gauss rule has a little more than that degree, for the answers that multiply the density.
_NODES_A_DEGREE, _SPARE_NODES = 1.1, 7
# A quantile far in the tail turns on a step about one unit of u wide, wherever that falls.
_NODES_A_UNIT = 5.5
# What a leap between nodes may cost, as a share of the whole weight.
_LEAP_TOLERANCE = 1e-10
# The estimate of that error takes a leap as steady across the step; this allows for one that is not.
_LEAP_MARGIN = 1.7

# Steps in log σ, in its sds. A prior with a scale bends the density, and needs finer ones.
_SIGMA_STEP, _SIGMA_STEP_SCALED = 0.95, 0.65
# Added to the curvature of log σ, to shorten the steps at a small df, where its density is skewed.
_SKEW = 16
# The sds below the mode at which a normal tail has fallen past DEPTH.
_LOWER_REACH = 7.2
# From this df on, σ's upper tail is nearly normal too, and this share of its power-law reach is enough.
_NEARLY_NORMAL_DF, _SHORTER_TAIL = 12, 0.6
# The search for σ's mode gains a factor of 3 a turn.
_MODE_TURNS, _ROUGH_MODE_TURNS = 20, 5
# For each e-fold by which the tail areas are rarer than at 95%: the shares by which the rules in u
# and in log σ grow finer, and the sds added to σ's lower reach.
_FINER_RATIOS, _FINER_SIGMAS, _FURTHER_SIGMAS = 1 / 10, 1 / 12, 1 / 6

_ONE = np.ones((1, 1, 1))


class Nodes(NamedTuple):
    """Ratios (dataset or 1, node), with their values of σ and weights (dataset, node, σ)."""

    ratio: Array
    solution: Solution
    sigma: Array
    weight: Array


class Rule(NamedTuple):
    nodes: Nodes
    steepest: Array  # as the regression gives it, at each node
    coarseness: float  # the factor by which the rule must grow to follow every group's estimate


@dataclass(frozen=True, eq=False)
class Integral:
    model: Regression
    prior: Prior
    level: float
    # Whether the quantities wanted have no spread at τ = 0, as effects have none.
    vanishing: bool = False

    @property
    def extra_depth(self) -> float:
        return tail_depth(self.level)

    @property
    def tau_moments(self) -> float:
        return self.prior.tau_moments(self.model.between_df)

    @property
    def sigma_moments(self) -> float:
        if self.model.within_squares is None:
            return math.inf
        return self.model.residual_df - max(0, self.prior.tail_power + 1)

    @cached_property
    def knee(self) -> float:
        """The a of a·sinh(u)."""
        finest = self.model.finest / (_CLOSER_FOR_VANISHING if self.vanishing else 1)
        if self.prior.scale is None:
            return finest
        knee = min(finest, self.prior.scale / math.sqrt(self.model.within_variance.max()))
        # Under a prior with a scale, a heavy tail in σ is fine detail near a ratio of zero.
        return knee * (_HEAVY_TAIL_KNEE if self.sigma_moments < _HEAVY_SIGMA_TAIL else 1)

    def log_density(self, ratio: Array, at: Solution, sigma: Array) -> Array:
        """The joint density of the ratio and log σ, up to a constant: (dataset, node, σ).

        With β integrated out, the likelihood is |W|^½·|X'WX|^−½·exp(−Σw·residual²/2), which is REML's.
        """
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
        for _ in range((_ROUGH_MODE_TURNS if at_mode else _MODE_TURNS) if scaled else 0):
            # In logs the condition for the mode has a slope from 2 to 4, hence the cube root.
            mode *= (squares / mode**2 / (power - self.prior.slope(ratio * mode) + 1e-9)) ** (1 / 3)
        if at_mode:
            return mode[..., None], 0.0
        fineness = (_SIGMA_STEP_SCALED if scaled else _SIGMA_STEP) / (1 + self.extra_depth * _FINER_SIGMAS)
        step = fineness / np.sqrt(2 * squares / mode**2 + _SKEW)
        # The lower tail falls like a normal's, but the upper only as σ^−df, less 2 for E σ².
        df = max(1, power if scaled else self.sigma_moments)
        decay = df - 2 if df > 2 else df if df < 2 else 1
        reach = (DEPTH + self.extra_depth) / decay
        tail = math.sqrt(reach) + reach * (1 if df < _NEARLY_NORMAL_DF else _SHORTER_TAIL)
        above = math.ceil(tail * math.sqrt(2 * df + _SKEW) / fineness)
        below = (
            above
            if scaled and df < 3
            else math.ceil((_LOWER_REACH + self.extra_depth * _FURTHER_SIGMAS) / fineness)
        )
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

    def farthest(self, order: float, depth: float) -> float:
        """A u past which the density, times τ to this power, is more than `depth` e-folds below its peak."""
        of_prior = _PRIOR_REACH * (self.prior.scale or 0) / math.sqrt(self.model.within_variance.min())
        decay = min(self.tau_moments - order, _FASTEST_DECAY)
        return math.asinh(max(self.model.reach, of_prior) / self.knee) + 1 + depth / decay

    @cached_property
    def span(self) -> tuple[float, float]:
        """The range of u that matters to any dataset."""
        order, depth = min(2.0, self.tau_moments - 1), DEPTH + self.extra_depth
        low, high = 0.0, self.farthest(order, depth)
        count = math.ceil(high / _SCAN_STEP)
        for _ in range(_MOST_ZOOMS):
            step = (high - low) / count
            u = low + step * (np.arange(count) + 0.5)
            height, sigma = self._log_marginal(u)
            # A peak narrower than the step may stand above its nearest point by about the bend there.
            rise = height[:, 1:] - height[:, :-1]
            highest = height.copy()
            highest[:, 1:-1] += (rise[:, :-1] - rise[:, 1:]) * ((rise[:, :-1] > 0) & (rise[:, 1:] < 0))
            # The answers need the means of 1, of τ² and, where it is unknown, of σ².
            matters = highest > height.max(axis=1, keepdims=True) - depth
            for lift in (order * u, *([] if sigma.size == 1 else [2 * np.log(sigma)])):
                matters |= highest + lift > (height + lift).max(axis=1, keepdims=True) - depth
            first, last = itemgetter(0, -1)(matters.any(axis=0).nonzero()[0].tolist())
            low, high = max(low, u[first] - step), min(high, u[last] + step)
            if last - first >= min(_ZOOM_POINTS, count) // 2:
                break
            count = _ZOOM_POINTS
        return low, high

    def spread(self, x: Array) -> Array:
        """Points of [−1, 1] as points of the span."""
        low, high = self.span
        return np.asarray(low + (high - low) / 2 * (x + 1))

    @cached_property
    def degree(self) -> int:
        """The degree that draws the density. A Gauss rule of as many nodes is exact to twice that."""
        count = _FIRST_POINTS
        while True:
            height, _ = self._log_marginal(self.spread(chebyshev_points(count)))
            series = np.abs(chebyshev_series(np.exp(height - height.max(axis=1, keepdims=True))))
            degree = int(np.flatnonzero((series > _SERIES_TOLERANCE * series[:, :1]).any(axis=0))[-1])
            if degree < _TRUSTED_TERMS * count or count >= MOST_POINTS:
                return degree
            count *= 2

    @cached_property
    def chosen_rule(self) -> Rule:
        low, high = self.span
        count = max(_NODES_A_DEGREE * self.degree + _SPARE_NODES, _NODES_A_UNIT * (high - low))
        first = self.rule(count * (1 + self.extra_depth * _FINER_RATIOS))
        return first if first.coarseness <= 1 else self.rule(first.nodes.ratio.size * first.coarseness)

    @property
    def nodes(self) -> Nodes:
        return self.chosen_rule.nodes

    def rule(self, count: float) -> Rule:
        """A smooth density is not enough: an outlier's estimate can leap many of its sds between nodes.

        Leaps of s sds leave an error near exp(−2π²/s²) of the weight there.
        """
        x, weights = gauss_legendre(4 * math.ceil(min(count, MOST_POINTS) / 4))
        u = self.spread(x)
        nodes = self.evaluate(u[None])
        mass = np.exp(nodes.weight - nodes.weight.max(axis=(1, 2), keepdims=True)) * weights[:, None]
        mass /= mass.sum(axis=(1, 2), keepdims=True)
        sigma = nodes.sigma + 0 * mass
        step = weights * (self.span[1] - self.span[0]) / np.tanh(u)  # in log τ²
        steepest = self.model.steepest(nodes.ratio)
        leaps = steepest[..., None] * (step[:, None] / sigma) ** 2
        coarseness = _LEAP_MARGIN * math.sqrt((leaps * np.log1p(mass / _LEAP_TOLERANCE)).max() / 2) / math.pi
        return Rule(Nodes(nodes.ratio, nodes.solution, sigma, mass), steepest, coarseness)
