"""One group's likelihood in θ. Each is log-concave, and its arrays broadcast against θ."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
lazy from scipy import special

from ...numbers import LARGEST_COUNT
from ...numerics.arrays import Array
from ...numerics.interval import Interval

# exp of this, times any exposure, is still a float.
_LARGEST_LOG_RATE = 400


@dataclass(frozen=True, eq=False)
class Likelihood(ABC):
    """A subclass is found by its `name`, which a measure gives."""

    name: ClassVar[str]
    columns: ClassVar[tuple[str, ...]]  # of the form

    cells: Array  # (column, group, …)

    def __len__(self) -> int:
        return int(self.cells.shape[1])

    def take(self, which: Any) -> Self:
        return replace(self, cells=self.cells[:, *np.index_exp[which]])

    def distinct(self) -> tuple[Self, Array]:
        """Each different group once, and where every group is among those."""
        _, first, place = np.unique(self.cells, axis=1, return_index=True, return_inverse=True)
        return self.take(first), place.ravel()

    @property
    @abstractmethod
    def rise(self) -> Array:
        """The log likelihood's slope far below its peak. It is zero for a group with no events."""

    @property
    @abstractmethod
    def fall(self) -> Array:
        """The same far above it, without its sign."""

    @property
    def two_sided(self) -> Array:
        """Which groups bound their θ both ways, and so say something of how large τ can be."""
        return np.asarray((self.rise > 0) & (self.fall > 0))

    @property
    @abstractmethod
    def peak(self) -> Array:
        """About where the likelihood peaks, or falls away. It only places grids and starting points."""

    @cached_property
    def width(self) -> Array:
        """About the likelihood's sd there."""
        return np.asarray(np.sqrt(1 / (self.rise + 0.5) + 1 / (self.fall + 0.5)))

    @abstractmethod
    def log_likelihood(self, theta: Array) -> Array: ...

    @abstractmethod
    def score(self, theta: Array) -> Array: ...

    @abstractmethod
    def information(self, theta: Array) -> Array: ...

    @abstractmethod
    def tails(self, theta: Array) -> tuple[Array, Array]:
        """The chances of at least these events, and of more. The exact interval inverts them."""

    @abstractmethod
    def own_interval(self, level: float) -> Interval[Array]: ...

    @abstractmethod
    def simulate(self, theta: Array, random: np.random.Generator) -> Array:
        """The cells of fresh data on the same design."""

    def _with_events(self, events: Array) -> Array:
        return np.array(np.broadcast_arrays(events, *self.cells[1:]), float)


class Binomial(Likelihood):
    """events ~ Binomial(n, expit(θ + offset))."""

    name = "binomial"
    columns: ClassVar[tuple[str, ...]] = ("events", "n")

    @property
    def offset(self) -> Array | float:
        return 0.0

    @property
    def rise(self) -> Array:
        return np.asarray(self.cells[0])

    @cached_property
    def fall(self) -> Array:
        return np.asarray(self.cells[1] - self.cells[0])

    @cached_property
    def peak(self) -> Array:
        return np.asarray(np.log((self.rise + 0.5) / (self.fall + 0.5)) - self.offset)

    def log_likelihood(self, theta: Array) -> Array:
        logit = theta + self.offset
        softplus = np.maximum(logit, 0) + np.log1p(np.exp(-np.abs(logit)))
        return np.asarray(self.rise * logit - (self.rise + self.fall) * softplus)

    def score(self, theta: Array) -> Array:
        logit = theta + self.offset
        return np.asarray(self.rise * special.expit(-logit) - self.fall * special.expit(logit))

    def information(self, theta: Array) -> Array:
        logit = theta + self.offset
        return np.asarray((self.rise + self.fall) * special.expit(logit) * special.expit(-logit))

    def tails(self, theta: Array) -> tuple[Array, Array]:
        events, others, risk = self.rise, self.fall, special.expit(theta + self.offset)
        at_least = special.betainc(np.maximum(events, 1), others + 1, risk)
        more = special.betainc(events + 1, np.maximum(others, 1), risk)
        return np.where(events > 0, at_least, 1), np.where(others > 0, more, 0)

    def own_interval(self, level: float) -> Interval[Array]:
        """Clopper and Pearson's."""

        def lower(events: Array, others: Array) -> Array:
            # Each side from its own quantile, since 1 − p would lose the digits of a rate near 1.
            some, tail = np.maximum(events, 1), (1 - level) / 2
            odds = special.betaincinv(some, others + 1, tail) / special.betaincinv(others + 1, some, 1 - tail)
            return np.asarray(np.where(events > 0, np.log(odds), -np.inf))

        events, others = self.rise, self.fall
        with np.errstate(divide="ignore", invalid="ignore"):
            estimate, sd = np.log(events / others), np.sqrt(1 / events + 1 / others)
        low, high = lower(events, others), -lower(others, events)
        return Interval(estimate - self.offset, sd, low - self.offset, high - self.offset)

    def simulate(self, theta: Array, random: np.random.Generator) -> Array:
        return self._with_events(random.binomial(self.cells[1].astype(np.int64), special.expit(theta)))


class RateRatio(Binomial):
    """Two Poisson arms, given their total: the first arm's share of it is binomial."""

    name, columns = "conditional Poisson", ("events1", "exposure1", "events2", "exposure2")

    @cached_property
    def offset(self) -> Array:
        return np.asarray(np.log(self.cells[1]) - np.log(self.cells[3]))

    @cached_property
    def fall(self) -> Array:
        return np.asarray(self.cells[2])

    def simulate(self, theta: Array, random: np.random.Generator) -> Array:
        total = (self.rise + self.fall).astype(np.int64)
        first = random.binomial(total, special.expit(theta + self.offset))
        return np.array([first, self.cells[1], total - first, self.cells[3]], float)


class Poisson(Likelihood):
    """events ~ Poisson(exposure · exp θ)."""

    name, columns = "Poisson", ("events", "exposure")

    @property
    def rise(self) -> Array:
        return np.asarray(self.cells[0])

    @property
    def fall(self) -> Array:
        return np.full(self.rise.shape, np.inf)

    @cached_property
    def peak(self) -> Array:
        return np.asarray(np.log((self.rise + 0.5) / self.cells[1]))

    def information(self, theta: Array) -> Array:
        """This is also the number of events expected."""
        return np.asarray(self.cells[1] * np.exp(np.minimum(theta, _LARGEST_LOG_RATE)))

    def log_likelihood(self, theta: Array) -> Array:
        return np.asarray(self.rise * theta - self.information(theta))

    def score(self, theta: Array) -> Array:
        return np.asarray(self.rise - self.information(theta))

    def tails(self, theta: Array) -> tuple[Array, Array]:
        events, expected = self.rise, self.information(theta)
        at_least = np.where(events > 0, special.gammainc(np.maximum(events, 1), expected), 1)
        return at_least, special.gammainc(events + 1, expected)

    def own_interval(self, level: float) -> Interval[Array]:
        """Garwood's."""
        (events, exposure), tail = self.cells, (1 - level) / 2
        lower = special.gammaincinv(np.maximum(events, 1), tail) * (events > 0)
        with np.errstate(divide="ignore"):
            estimate, *bounds = np.log([events, lower, special.gammainccinv(events + 1, tail)] / exposure)
            return Interval(estimate, events**-0.5, *bounds)

    def simulate(self, theta: Array, random: np.random.Generator) -> Array:
        return self._with_events(random.poisson(np.minimum(self.information(theta), LARGEST_COUNT)))
