"""The posterior of (τ, τ_parent, σ), and the nodes that integrate over it.

Each ratio is knee·sinh(u), at u = ½, 1½, 2½ … steps. The density is even in each u, so that midpoint rule is
exact to many digits. Where σ is unknown, each pair has a rule in log σ as well.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
lazy from scipy import special

from ....numerics.arrays import Array
from ....numerics.quadrature import gauss_rule, tail_depth
from ...priors import Prior
from ...tabulated_tau import Heights, TabulatedTau, row_weights
from ..integration import Nodes
from ..regression import Solution
from .regression import NestedRegression, Solved

# The nodes reach this many e-folds below the peak, and less far in the tail that only a variance needs.
_DEPTH, _MOMENT_DEPTH = 14.0, 9.0
# Steps in u are at most this long, and this many of the posterior's conditional sds.
_LONGEST_STEP, _STEP_IN_SDS = 0.25, 0.9
_FIRST_STEP, _FASTEST_ZOOM, _SLACK = 0.6, 4, 1.15
_FEWEST_STEPS, _MOST_STEPS, _MOST_SEARCHES = 6, 160, 40
# A quantity with no spread at τ = 0 bends at ratios this many times smaller than others do.
_CLOSER_FOR_VANISHING = 10
_PRIOR_REACH = 8
# Steps in log σ, in its sds; what is added to its curvature, for its skew; and the steps below its mode.
_SIGMA_STEP, _SKEW, _STEPS_BELOW = 0.7, 16, 9
_MODE_TURNS, _FINER_SIGMAS = 12, 3
# With this many moments, a short Gauss rule stands in for σ's steps.
_SHORT_RULE_MOMENTS = 10


class Span(NamedTuple):
    """Of one u."""

    low: float
    high: float
    step: float

    @property
    def points(self) -> Array:
        first = math.floor(self.low / self.step)
        return self.step * (
            np.arange(first, max(math.ceil(self.high / self.step), first + _FEWEST_STEPS)) + 0.5
        )


class Lattice(NamedTuple):
    r: Array
    q: Array
    solved: Solved
    sigma: Array  # (r, q, σ)
    log_mass: Array


@dataclass(frozen=True, eq=False)
class NestedIntegral:
    nested: NestedRegression
    prior: Prior
    level: float
    vanishing: bool = False
    ratio: float | None = None  # τ/σ, where that is given

    @cached_property
    def moments(self) -> tuple[float, float]:
        """Of τ and of τ_parent: they are finite at every order below these."""
        prior, growing = self.prior, max(0, self.prior.tail_power + 1)
        of_parents = prior.tau_moments(self.nested.between_parents_df)
        if self.ratio is not None:
            return math.inf, of_parents
        # Both can grow together. Parents of one group each would leave only their sum to the data.
        of_groups = prior.tau_moments(self.nested.model.between_df) - growing
        told_apart = self.nested.has_siblings or prior.scale is not None
        return of_groups, min(of_parents, of_groups) if told_apart else 0

    @property
    def tau_moments(self) -> float:
        return min(self.moments)

    @property
    def sigma_moments(self) -> float:
        model = self.nested.model
        return (
            math.inf
            if model.within_squares is None
            else model.residual_df - 2 * max(0, self.prior.tail_power + 1)
        )

    @property
    def _depth(self) -> float:
        return _DEPTH + tail_depth(self.level)

    @cached_property
    def _knee(self) -> float:
        finest = self.nested.model.finest / (_CLOSER_FOR_VANISHING if self.vanishing else 1)
        return min(finest, (self.prior.scale or math.inf) / math.sqrt(self.nested.model.within_variance[0]))

    def _log_density(self, r: Array, q: Array, solved: Solved, sigma: Array) -> Array:
        """Of the two ratios and log σ, as (r, q, σ). `q` is (r or 1, q)."""
        (at, parent_squares), model = solved, self.nested.model
        density = (at.log_weights - at.log_information)[..., None] / 2 - at.squares[..., None] / (
            2 * sigma**2
        )
        density = density + self.prior.log_density(q[..., None], sigma, parent_squares[..., None])
        if self.ratio is None:
            density = density + self.prior.log_density(r[:, None, None], sigma, at.weight_squares[..., None])
        if model.within_squares is None:
            return np.asarray(density)
        excess = np.log(sigma) - np.log(model.within_variance[0]) / 2
        return np.asarray(
            density - model.within_df * (excess + np.expm1(-2 * excess) / 2) - (model.between_df - 2) * excess
        )

    def _sigmas(self, r: Array, q: Array, at: Solution, finer: int) -> tuple[Array, Array | float]:
        """Even steps in log σ about its mode given each pair, and the log of the step."""
        if (within := self.nested.model.within_squares) is None:
            return np.ones((1, 1, 1)), 0.0
        squares, df = at.squares + within[0], max(1, self.sigma_moments)
        mode = np.sqrt(squares / df)
        for _ in range(0 if self.prior.scale is None else _MODE_TURNS):
            pull = (
                self.nested.model.residual_df
                - 2
                - self.prior.slope(r[:, None] * mode)
                - self.prior.slope(q * mode)
            )
            mode *= (squares / mode**2 / np.maximum(pull, 1)) ** (1 / 3)
        step = _SIGMA_STEP / np.sqrt(2 * squares / mode**2 + _SKEW)
        # The upper tail falls only as σ^−df, less 2 for E σ².
        reach = self._depth / max(df - 2, 1)
        above = math.ceil((math.sqrt(reach) + reach) * math.sqrt(2 * df + _SKEW) / _SIGMA_STEP)
        offsets = step[..., None] * np.arange(-_STEPS_BELOW * finer, above * finer + 1) / finer
        return mode[..., None] * np.exp(offsets), np.log(step)[..., None]

    def _axis(self, span: Span) -> tuple[Array, Array]:
        """Its ratios, and the logs of the rule's weights."""
        return self._knee * np.sinh(u := span.points), row_weights(self.prior, u, np.log(np.cosh(u)))

    def _lattice(self, spans: list[Span], finer: int = 1) -> Lattice:
        r, of_r = self._axis(spans[0]) if self.ratio is None else (np.array([self.ratio]), np.zeros(1))
        q, of_q = self._axis(spans[1])
        solved = self.nested.solve(r, q[None])
        sigma, log_step = self._sigmas(r, q, solved.at, finer)
        log_mass = self._log_density(r, q[None], solved, sigma) + log_step + (of_r[:, None] + of_q)[..., None]
        return Lattice(r, q, solved, sigma + 0 * log_mass, log_mass)

    @cached_property
    def _found(self) -> tuple[list[Span], Lattice]:
        scale = _PRIOR_REACH * (self.prior.scale or 0) / math.sqrt(self.nested.model.within_variance[0])
        spans = [Span(0, math.asinh(max(self.nested.model.reach, scale) / self._knee) + 1, _FIRST_STEP)] * 2
        for _ in range(_MOST_SEARCHES):
            lattice = self._lattice(tried := spans)
            top = lattice.log_mass.max(axis=2)
            height = top + np.log(np.exp(lattice.log_mass - top[..., None]).sum(axis=2))
            of_r = self._fitted(tried[0], height, self.moments[0]) if self.ratio is None else (tried[0], True)
            of_q = self._fitted(tried[1], height.T, self.moments[1])
            if of_r[1] and of_q[1]:
                break
            spans = [of_r[0], of_q[0]]
        return tried, lattice

    def _fitted(self, span: Span, height: Array, moments: float) -> tuple[Span, bool]:
        """A better span for the first axis, and whether this one will do."""
        u, profile, order = span.points, height.max(axis=1), min(2.0, moments - 1)
        lifted = profile + order * u
        spare = np.maximum(profile - profile.max() + self._depth, lifted - lifted.max() + _MOMENT_DEPTH)
        first, last = np.flatnonzero(spare > 0)[[0, -1]]
        open_below, open_above, length = first == 0 and u[0] > span.step, last == u.size - 1, u[-1] - u[0]
        low = max(0.0, u[0] - length / 2 if open_below else u[first] - 1.5 * span.step)
        high = (
            u[last] + 1.5 * span.step + open_above * min(length, spare[-1] / max(min(moments - order, 2), 1))
        )
        smooth = height - np.log(u)[:, None] * self.prior.rises_from_zero
        bend = np.abs(np.diff(smooth, 2, axis=0, prepend=smooth[:1], append=smooth[-1:]))
        wanted = _STEP_IN_SDS * span.step / math.sqrt(np.vdot(special.softmax(height), bend) + 1e-9)
        wanted = max(min(wanted, _LONGEST_STEP), (high - low) / _MOST_STEPS)
        fits = span.step <= _SLACK * wanted and not (open_below or open_above)
        return Span(low, high, max(wanted, span.step / _FASTEST_ZOOM)), fits

    @cached_property
    def nodes(self) -> tuple[Nodes, Array]:
        """Those that carry any weight, and the q of each."""
        lattice = self._found[1]
        mass = special.softmax(lattice.log_mass)
        share, (r, q) = mass.sum(axis=2), np.meshgrid(lattice.r, lattice.q, indexing="ij")
        lifted = share * (r**2 + q**2) ** (min(2.0, self.tau_moments - 1) / 2)
        kept = (share > share.max() * math.exp(-self._depth)) | (
            lifted > lifted.max() * math.exp(-_MOMENT_DEPTH)
        )
        sigma, mass = lattice.sigma[kept], mass[kept] / share[kept].sum()
        if _SHORT_RULE_MOMENTS <= self.sigma_moments < math.inf:
            count = max(2, math.ceil(self._depth / math.log(self.sigma_moments)))
            log_sigma, mass = gauss_rule(np.log(sigma), mass, count)
            sigma = np.exp(log_sigma)
        at = Solution(*(part[kept][None] for part in lattice.solved.at))
        return Nodes(r[kept][None], at, sigma[None], mass[None]), q[kept]

    def closely(self, count: int) -> Lattice:
        """With about this many nodes on each axis, for quantiles that are read off them."""
        spans = [
            span._replace(step=min(span.step, (span.high - span.low) / count)) for span in self._found[0]
        ]
        return self._lattice(spans, _FINER_SIGMAS)

    def marginal(self, axis: int) -> TabulatedTau:
        """Of τ, or with axis 1 of τ_parent, in the user's units."""
        (spans, lattice), model = self._found, self.nested.model
        matters = lattice.log_mass > lattice.log_mass.max() - self._depth - 2
        typical, sigma = float(lattice.sigma.flat[lattice.log_mass.argmax()]), np.ones(1)
        if model.within_squares is not None:
            low, high = np.log([lattice.sigma[matters].min(), lattice.sigma[matters].max()])
            steps = (high - low) * math.sqrt(2 * model.residual_df + _SKEW) / _SIGMA_STEP
            sigma = np.exp(np.linspace(low, high, min(math.ceil(steps), _MOST_STEPS) + 1))
        ratios = (lattice.r[:, None, None], lattice.q[:, None])[axis]
        reached = np.arcsinh((ratios * lattice.sigma)[matters] / (self._knee * typical))
        step = spans[axis].step
        low, high = max(0, reached.min() - step), max(reached.max(), spans[axis].high) + step
        u = Span(low, high, max(step / 2, (high - low) / _MOST_STEPS)).points
        tau, (other, weights) = self._knee * typical * np.sinh(u), self._axis(spans[1 - axis])
        heights = []
        for each in sigma:
            r, q = (other, tau / each) if axis else (tau / each, other)
            density = self._log_density(r, q[None], self.nested.solve(r, q[None]), np.array(each))[..., 0]
            heights.append(
                special.logsumexp((density.T if axis else density) + weights, axis=1) - math.log(each)
            )

        def rising(tau: Array) -> Array:
            """Taken out, so that what is left is smooth at zero."""
            return np.asarray(np.log(tau) * self.prior.rises_from_zero)

        smooth = Heights(
            self._knee * typical * model.unit, u, special.logsumexp(heights, axis=0) - rising(tau)
        )
        return TabulatedTau(smooth, rising, self.moments[axis])
