"""events ~ Binomial(n, expit θ), or Poisson(exposure · exp θ)."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...numbers import LARGEST_COUNT
from ...numerics.arrays import Array

# exp of this, times any exposure, is still a float.
_LARGEST_LOG_RATE = 400
_MOST_STEPS = 100
_CONVERGED = 1e-6  # in the mode's own sds


@dataclass(frozen=True, eq=False)
class Counts:
    """Arrays broadcast against θ."""

    events: Array
    size: Array  # trials, or exposure
    binomial: bool

    def __len__(self) -> int:
        return len(self.events)

    def take(self, which: Any) -> "Counts":
        return Counts(self.events[which], self.size[which], self.binomial)

    def distinct(self) -> tuple["Counts", Array]:
        """Each different pair of events and size once, and where every group is among those."""
        order = np.lexsort((self.events, self.size))
        events, size = self.events[order], self.size[order]
        fresh = np.append(True, (events[1:] != events[:-1]) | (size[1:] != size[:-1]))
        place = np.empty(order.size, int)
        place[order] = fresh.cumsum() - 1
        return self.take(order[fresh]), place

    @property
    def non_events(self) -> Array:
        return self.size - self.events if self.binomial else np.full(self.events.shape, np.inf)

    @property
    def two_sided(self) -> Array:
        """Which groups bound their θ both ways, and so say something of how large τ can be."""
        return np.asarray((self.events > 0) & (self.non_events > 0))

    def rate(self, theta: Array) -> Array:
        if self.binomial:
            return np.asarray(np.exp(-np.logaddexp(0, -theta)))
        return np.asarray(np.exp(np.minimum(theta, _LARGEST_LOG_RATE)))

    def cumulant(self, theta: Array) -> Array:
        return np.asarray(np.logaddexp(0, theta)) if self.binomial else self.rate(theta)

    def log_likelihood(self, theta: Array) -> Array:
        return np.asarray(self.events * theta - self.size * self.cumulant(theta))

    @property
    def saturated(self) -> Array:
        """The highest that each log likelihood can be."""
        first = self.events * np.log(np.maximum(self.events, 1) / self.size)
        if not self.binomial:
            return np.asarray(first - self.events)
        return np.asarray(first + self.non_events * np.log(np.maximum(self.non_events, 1) / self.size))

    def score(self, theta: Array) -> Array:
        if self.binomial:
            return np.asarray(self.events * self.rate(-theta) - self.non_events * self.rate(theta))
        return np.asarray(self.events - self.size * self.rate(theta))

    def information(self, theta: Array) -> Array:
        return np.asarray(self.size * self.rate(theta) * (self.rate(-theta) if self.binomial else 1))

    def tails(self, theta: Array) -> tuple[Array, Array]:
        """The chances of at least these events, and of more."""
        from scipy.special import betainc, gammainc

        def at_least(events: Array) -> Array:
            possible, some = events <= self.events + self.non_events, np.maximum(events, 1)
            if self.binomial:
                chance = betainc(some, np.maximum(self.size - events + 1, 1), self.rate(theta))
            else:
                chance = gammainc(some, self.size * self.rate(theta))
            return np.where(events > 0, chance * possible, 1)

        return at_least(self.events), at_least(self.events + 1)

    @cached_property
    def landmark(self) -> Array:
        """About where each likelihood peaks, or falls away.

        The halves only place grids and starting points.
        """
        return np.asarray(
            np.log((self.events + 0.5) / (self.non_events + 0.5 if self.binomial else self.size))
        )

    @cached_property
    def width(self) -> Array:
        """Of each likelihood there."""
        return np.asarray(np.sqrt(1 / (self.events + 0.5) + 1 / (self.non_events + 0.5)))

    def mode(self, mu: Array | float, tau: Array | float) -> Array:
        """Of θ given μ and τ, by Newton's method, in steps short enough not to overshoot a steep side."""
        precision = 1 / np.square(tau)
        theta = (self.landmark / self.width**2 + mu * precision) / (self.width**-2 + precision)
        for _ in range(_MOST_STEPS):
            information = self.information(theta)
            step = (self.score(theta) - (theta - mu) * precision) / (information + precision)
            # Heading away from the landmark, the likelihood only flattens.
            limit = np.maximum(1, np.abs(theta - self.landmark) / 2)
            theta = theta + np.clip(step, -limit, limit)
            if (step**2 * (information + precision)).max() < _CONVERGED**2:
                break
        return np.asarray(theta)

    def draw(self, mu: Array, tau: Array, node: Array, random: "np.random.Generator") -> Array:
        """(draw, group): θ given μ[node] and τ[node], exactly, by rejection under two tangents to
        its log density.
        """
        mu, tau = mu[:, None], tau[:, None]
        mode = self.mode(mu, tau)

        def height(theta: Array) -> Array:
            return np.asarray(self.log_likelihood(theta) - ((theta - mu) / tau) ** 2 / 2)

        top, tangents = height(mode), []
        for side in (-1, 1):
            reach = side / np.sqrt(self.information(mode) + tau**-2)
            while (steep := height(mode + reach) < top - 3).any():
                reach = np.where(steep, reach / 2, reach)
            slope = self.score(mode + reach) - (mode + reach - mu) / tau**2
            tangents.append((height(mode + reach) - slope * reach, slope))
        (left_height, rise), (right_height, fall) = tangents
        corner = (right_height - left_height) / (rise - fall)
        peak, corner = left_height + rise * corner, mode + corner

        drawn = np.empty((node.size, len(self)))
        row, group = (index.ravel() for index in np.indices(drawn.shape))
        while row.size:
            at = node[row], group
            slope = np.where(random.random(row.size) * (rise[at] - fall[at]) < -fall[at], rise[at], fall[at])
            drop = random.standard_exponential(row.size)
            drawn[row, group] = theta = corner[at] - drop / slope
            actual = (
                self.take(group).log_likelihood(theta) - ((theta - mu[at[0], 0]) / tau[at[0], 0]) ** 2 / 2
            )
            again = peak[at] - drop - actual > random.standard_exponential(row.size)
            row, group = row[again], group[again]
        return drawn

    def simulate(self, theta: Array, random: "np.random.Generator") -> "Counts":
        if self.binomial:
            events = random.binomial(self.size.astype(np.int64), self.rate(theta))
        else:
            events = random.poisson(np.minimum(self.size * self.rate(theta), LARGEST_COUNT))
        return replace(self, events=np.asarray(events, float))
