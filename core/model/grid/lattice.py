"""The posterior of (μ, τ) for counts, on nodes that are even in μ at each τ.

τ is a·sinh(u), at u = ½, 1½, 2½ … steps. Everything is an even function of u, so that midpoint rule is
exact to many digits, and its smallest τ is still wide enough for a modest grid in μ to follow.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...errors import InputError, field_error
from ...numbers import SMALLEST
from ...numerics.arrays import Array
from ...numerics.stretched_grid import EvenGrids
from .. import formulas
from ..priors import Prior
from ..tabulated_tau import log_prior_of, row_weights
from .given_prior import mode
from .likelihoods import Likelihood
from .theta_rule import COARSE, FINE, ThetaRule

# The nodes reach this many e-folds below the peak, and less far in the tail that only τ's variance needs.
DEPTH, _MOMENT_DEPTH = 16.0, 9.0
# No edge of the lattice may hold more of the posterior than this.
_EDGE = 3e-7
# The longest step in u, and the fewest steps across the range.
_LONGEST_STEP, _FEWEST_STEPS, _MOST_STEPS = 0.25, 18, 160
_SCANNED, _MOST_SCANS, _MOST_WIDENINGS = 20, 30, 8
# Below this share of μ's sd, τ is not told from zero.
LEAST_TAU = 1 / 100
LARGEST_TAU = 1e12
_BELIEVED_CLIMB = 4.5
_MOST_NODES = 100_000
_MOST_NEWTON_STEPS, _CONVERGED = 100, 1e-9
# With few events, μ's tail is exponential. This share of that tail's depth is added to a normal's reach.
_TAIL_SHARE = 0.7
# A likelihood of few counts turns over about this much of θ; and steps in μ may be this many τs long.
_SHARPEST_TURN, _STEPS_IN_TAU = 0.7, 1.1
# A lattice that cuts off too much grows by these factors, in μ and in τ.
_WIDER, _LONGER = 1.4, 0.2


class Ridge(NamedTuple):
    """At each τ: where μ peaks, its sd there, and the log likelihood with μ integrated out."""

    tau: Array
    mu: Array
    sd: Array
    height: Array

    def at(self, tau: Array) -> Ridge:
        """Carried to other values of τ. Past the last, μ's place and spread grow with τ."""
        beyond = np.maximum(1, tau / self.tau[-1]) if self.tau[-1] else 1
        mu, sd, height = (np.interp(tau, self.tau, part) for part in self[1:])
        return Ridge(tau, mu, sd * beyond, height)


class Lattice(NamedTuple):
    """Rows of nodes, one for each τ."""

    taus: Array
    rows: EvenGrids  # of μ
    row: Array  # of each node
    mu: Array
    log_likelihood: Array
    rule: ThetaRule | None  # None at τ = 0

    @property
    def tau(self) -> Array:
        return np.asarray(self.taus[self.row])

    @property
    def starts(self) -> Array:
        return np.searchsorted(self.row, np.arange(self.taus.size))

    @property
    def heights(self) -> Array:
        """The log likelihood at each τ, with μ integrated out."""
        top = np.maximum.reduceat(self.log_likelihood, self.starts)
        areas = np.bincount(self.row, np.exp(self.log_likelihood - top[self.row])) * self.rows.spacing
        return np.asarray(top + np.log(areas))

    @property
    def peaks(self) -> Array:
        """The same with μ at its best, from a parabola through the highest three nodes of each row."""
        best = [
            start + 1 + row[1:-1].argmax()
            for start, row in zip(self.starts, np.split(self.log_likelihood, self.starts[1:]), strict=True)
        ]
        around = np.clip(np.array(best)[:, None] + np.arange(-2, 3), 0, self.mu.size - 1)
        series = self.log_likelihood[around] @ np.linalg.inv(np.vander(np.arange(-2, 3))).T
        return np.asarray((series @ np.vander(np.linspace(-0.6, 0.6, 241), 5).T).max(axis=1))

    def weights(self, of_rows: Array) -> Array:
        """`of_rows` are the logs of the prior's weights."""
        height = self.log_likelihood + (of_rows + np.log(self.rows.spacing))[self.row]
        weight = np.exp(height - height.max())
        return np.asarray(weight / weight.sum())

    def edge_in_mu(self, weight: Array) -> float:
        ends = np.append(self.starts, np.append(self.starts[1:], self.mu.size) - 1)
        return 0.0 if self.mu.size == self.taus.size else float(weight[ends].sum())


class TauNodes(NamedTuple):
    """A lattice over a range of τ."""

    lattice: Lattice
    knee: float
    u: Array
    weight: Array  # of each node
    ridge: Ridge


@dataclass(frozen=True, eq=False)
class Integrand:
    """Groups with equal counts are one column. A `mu` is given, and not integrated over."""

    columns: Likelihood
    repeats: Array
    mu: float | None = None

    @cached_property
    def slopes(self) -> tuple[float, float]:
        """The `rise` and `fall` of all the groups as one."""
        return float(self.repeats @ self.columns.rise), float(self.repeats @ self.columns.fall)

    @property
    def has_centre(self) -> bool:
        """With no events at all, or nothing else, μ runs off to infinity."""
        return self.mu is not None or min(self.slopes) > 0

    @cached_property
    def pooled_theta(self) -> Array:
        """Of all the groups as one, or as given where that has no bound."""
        if not min(self.slopes):
            return np.array([self.mu])

        counts = self.columns
        theta = np.average(self.columns.peak, weights=self.repeats / self.columns.width**2)
        longest = 1.0
        for _ in range(_MOST_NEWTON_STEPS):
            information = self.repeats @ counts.information(theta) + SMALLEST
            step = float(np.clip(self.repeats @ counts.score(theta) / information, -longest, longest))
            # A step that overshoots is not taken, and the next is shorter.
            if self.repeats @ (counts.log_likelihood(theta + step) - counts.log_likelihood(theta)) < 0:
                longest = abs(step) / 2
            else:
                theta, longest = theta + step, 2 * longest
            if step**2 * information < _CONVERGED:
                break
        return np.array([theta])

    @cached_property
    def between_df(self) -> int:
        """The likelihood falls as τ to this power."""
        return int(self.repeats @ self.columns.two_sided) - (self.mu is None)

    @cached_property
    def _pooled_information(self) -> Array:
        return self.columns.information(self.pooled_theta)

    @cached_property
    def finest(self) -> float:
        """About the sd of μ under complete pooling."""
        return 1 / math.sqrt(self.repeats @ self._pooled_information + 0.5)

    def rough_ridge(self, tau: Array) -> Ridge:
        """By one step of weighted least squares, from about each group's mode."""
        counts, centre = self.columns, self.pooled_theta if self.mu is None else self.mu
        theta = mode(counts, centre, np.maximum(tau[:, None], self.finest * LEAST_TAU), steps=1)
        information = counts.information(theta) + SMALLEST
        w = formulas.weight(1 / information, tau[:, None] ** 2)
        total = w @ self.repeats
        mu = (w * (theta + counts.score(theta) / information)) @ self.repeats / total
        return Ridge(tau, mu if self.mu is None else 0 * mu + self.mu, total**-0.5, np.zeros(tau.size))

    def _evaluate(
        self, mu: Array, tau: Array, ridge: Ridge, fineness: float
    ) -> tuple[Array, ThetaRule | None]:
        if not tau[0]:
            return self.columns.log_likelihood(mu[:, None]) @ self.repeats, None
        best = int(ridge.height.argmax())
        rule = ThetaRule(self.columns, mu, tau, (ridge.mu[best], ridge.tau[best]), fineness)
        return rule.log_likelihood(self.repeats), rule

    def climb(self, ridge: Ridge) -> tuple[Ridge, Array]:
        """One Newton step in μ at each τ, and how many sds each moved."""
        if self.mu is not None:
            return ridge._replace(height=self._evaluate(ridge.mu, ridge.tau, ridge, COARSE)[0]), 0 * ridge.tau
        mu = (ridge.mu[:, None] + ridge.sd[:, None] * [-1, 0, 1]).ravel()
        before, here, after = self._evaluate(mu, ridge.tau.repeat(3), ridge, COARSE)[0].reshape(-1, 3).T
        slope, bend = (after - before) / 2, np.clip(2 * here - before - after, 1 / 9, 9)
        longest = np.maximum(3, np.maximum(1, ridge.tau) / ridge.sd)
        move, sd = np.clip(slope / bend, -longest, longest), ridge.sd / np.sqrt(bend)
        # Far from the peak the parabola can promise anything, so only a short climb is believed.
        height = here + np.minimum(slope * move / 2, _BELIEVED_CLIMB) + np.log(sd)
        return Ridge(ridge.tau, ridge.mu + ridge.sd * move, sd, height), np.abs(move) + np.abs(np.log(bend))

    def _lattice(self, ridge: Ridge, depth: float, widened: float) -> Lattice:
        if self.mu is not None:
            rows, counts = EvenGrids(ridge.mu, np.ones(ridge.tau.size)), np.ones(ridge.tau.size, int)
        else:
            # With few events in all, the likelihood falls only as exp(events·μ) on that side.
            normal = math.sqrt(2 * depth) * ridge.sd
            below, above = (widened * (normal + _TAIL_SHARE * depth / slope) for slope in self.slopes)
            # Given μ, θ has an sd of at most τ, so longer steps would leave its posterior in lumps.
            spacing = np.minimum(
                FINE * np.minimum(ridge.sd, np.hypot(_SHARPEST_TURN, ridge.tau)),
                np.where(ridge.tau > 0, _STEPS_IN_TAU * ridge.tau, np.inf),
            )
            rows = EvenGrids(ridge.mu - below, spacing)
            counts = np.ceil((below + above) / spacing).astype(int) + 1
        if counts.sum() > _MOST_NODES:
            raise InputError("the counts are too far from anything that this τ or prior allows")
        row = np.arange(counts.size).repeat(counts)
        mu = rows.start[row] + rows.spacing[row] * (np.arange(row.size) - (counts.cumsum() - counts)[row])
        return Lattice(ridge.tau, rows, row, mu, *self._evaluate(mu, ridge.tau[row], ridge, FINE))

    def at_tau(self, tau: float, depth: float, near: Ridge | None = None) -> tuple[Lattice, Array]:
        """The nodes at one τ, and their weights."""
        taus = np.array([tau if tau > LEAST_TAU * self.finest else 0], float)
        ridge = near.at(taus) if near else self.rough_ridge(taus)
        for _ in range(0 if near else _MOST_SCANS):
            ridge, moved = self.climb(ridge)
            if moved.max() < 0.5:
                break
        for widening in range(_MOST_WIDENINGS):
            lattice = self._lattice(ridge, depth, _WIDER**widening)
            weight = lattice.weights(np.zeros(1))
            if lattice.edge_in_mu(weight) < _EDGE:
                break
        return lattice, weight

    def over_tau(self, prior: Prior, depth: float, *, peak_only: bool = False) -> TauNodes:
        """With `peak_only`, the nodes span the likelihood's peak, and need be no posterior."""
        knee = min(self.finest / (30 if self.mu is not None else 1), prior.scale or math.inf)
        if knee < 7 * LEAST_TAU * self.finest and self.mu is None:
            raise field_error(
                "prior", "its scale is too small to tell from complete pooling; give τ² = 0 instead"
            )
        moments = prior.tau_moments(self.between_df)

        def log_prior(u: Array) -> Array:
            tau = knee * np.sinh(u)
            return 0 * u if peak_only else self.log_prior(prior, tau) + np.log(np.cosh(u))

        ridge, low, high, bulk = self._search(
            knee, log_prior, depth, 0 if peak_only else min(2.0, moments - 1)
        )
        step = max(
            min(_LONGEST_STEP, bulk / _FEWEST_STEPS, self._steady_step(ridge, knee)),
            (high - low) / _MOST_STEPS,
        )
        widened, limit = 1.0, math.asinh(LARGEST_TAU / knee)
        for _ in range(_MOST_WIDENINGS):
            order = np.arange(math.floor(low / step), math.ceil(min(high, limit) / step)) + 0.5
            u = step * order
            of_rows = row_weights(prior, u, log_prior(u))
            lattice = self._lattice(
                ridge.at(knee * np.sinh(u))._replace(
                    height=np.interp(u, np.arcsinh(ridge.tau / knee), ridge.height)
                ),
                depth,
                widened,
            )
            weight = lattice.weights(of_rows)
            ends = np.bincount(lattice.row, weight)[[0, -1]] * [order[0] > 1, high < limit] * (not peak_only)
            if (narrow := lattice.edge_in_mu(weight) > _EDGE) | (ends.max() > _EDGE):
                widened *= _WIDER if narrow else 1
                low, high = (
                    max(0.0, low - _LONGER * (high - low) * (ends[0] > _EDGE)),
                    high + _LONGER * (high - low) * (ends[1] > _EDGE),
                )
                continue
            break
        return TauNodes(lattice, knee, u, weight, ridge)

    def log_prior(self, prior: Prior, tau: Array) -> Array:
        return log_prior_of(prior, tau, self._pooled_information, self.repeats)

    def _search(
        self, knee: float, log_prior: Callable[[Array], Array], depth: float, order: float
    ) -> tuple[Ridge, float, float, float]:
        """The ridge, whose heights include the prior; the range of u that matters; and its bulk's length.

        It zooms in while Newton's method settles μ. The range also holds the mean of τ to the power `order`.
        """
        reach = 3 * (
            np.ptp(self.columns.peak)
            + (0 if self.mu is None else np.abs(self.columns.peak - self.mu).min())
            + 1
        )
        low, high = 0.0, math.asinh(reach / knee)
        ridge = None
        for scan in range(_MOST_SCANS):
            count = max(_SCANNED, math.ceil(2 * (high - low)))
            step = (high - low) / count
            u = low + step * (np.arange(count) + 0.5)
            tau = knee * np.sinh(u)
            if ridge is None:
                ridge = self.rough_ridge(tau)._replace(
                    height=-np.abs(np.log(tau / max(np.std(self.columns.peak) / 2, knee)))
                )
            ridge, moved = self.climb(ridge.at(tau))
            ridge = ridge._replace(height=ridge.height + log_prior(u))
            bulk, lifted = ridge.height > ridge.height.max() - depth, ridge.height + order * u
            matters = bulk | (lifted > lifted.max() - _MOMENT_DEPTH)
            first, last = np.flatnonzero(matters)[[0, -1]]
            unsettled = moved[matters].max() > 1
            if moved[matters].max() > _BELIEVED_CLIMB and scan < _MOST_SCANS // 2:
                continue
            open_below, open_above = first == 0 and low > 0, last == count - 1 and tau[-1] < LARGEST_TAU
            span = high - low
            low = max(0.0, low - span / 2) if open_below else max(low, u[first] - step)
            high = high + min(span / 2, 5) if open_above else min(high, u[last] + step)
            if not (unsettled or open_below or open_above or bulk.sum() < 6):
                break
        assert ridge is not None
        return ridge, low, high, (bulk.sum() + 1) * step

    def _steady_step(self, ridge: Ridge, knee: float) -> float:
        """The step in u over which no group's estimate moves by more than its own sd."""
        best = int(ridge.height.argmax())
        mu, tau = ridge.mu[best], ridge.tau[best]
        theta = mode(self.columns, mu, tau)
        precision = self.columns.information(theta) + tau**-2
        rate = 2 * np.abs(theta - mu) / tau**2 / np.sqrt(precision) * math.hypot(1, knee / tau)
        return float(1 / max(rate.max(), SMALLEST))
