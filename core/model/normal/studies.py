"""Simulated studies of normal data, by their sums of squares, so that a fit costs the same for any groups."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...numerics.arrays import Array
from ...numerics.interval import Interval
from ..formulas import weight
from ..priors import Prior
from ..targets import Quantities
from .many_studies import roughly
from .methods import integral_of
from .regression import Regression, Solution
from .unpooled import Unpooled


@dataclass(frozen=True, eq=False, kw_only=True)
class EqualGroups(Regression):
    """`y` holds two groups' means less the grand mean."""

    count: int
    between_squares: Array  # (dataset,): Σ(ȳ − grand mean)², over all the groups

    @property
    def between_df(self) -> int:
        return self.count - 1

    @cached_property
    def finest(self) -> float:
        return math.sqrt(self.variance.min() / self.count)

    @cached_property
    def reach(self) -> float:
        return 3 * math.sqrt((self.between_squares / self.within_variance).max() + self.variance.max())

    def _weight(self, ratio: Array) -> Array:
        return np.asarray(weight(self.variance[:, :1], ratio**2))

    def solve(self, ratio: Array) -> Solution:
        w = self._weight(ratio)
        log_weight, squares = np.log(w), w * self.between_squares[:, None]
        return Solution(
            beta=np.zeros((*squares.shape, 1)),
            covariance=(1 / (self.count * w))[..., None, None],
            squares=squares,
            log_weights=self.count * log_weight,
            log_information=math.log(self.count) + log_weight,
            weight_squares=self.count * w**2,
        )

    def steepest(self, ratio: Array) -> Array:
        w = self._weight(ratio)
        return np.asarray((w * self.y[:, :1] * ratio) ** 2 * w * self.variance[:, :1])


@dataclass(frozen=True, eq=False, kw_only=True)
class SizeClasses(Regression):
    """Groups of a few sizes, each with its `variance`. β is the mean, or the arms' difference."""

    # (arm, dataset, class): how many groups there are, and the sums of their means and squared means.
    counts: Array
    sums: Array
    squares: Array

    @cached_property
    def between_df(self) -> int:
        return int(self.counts[:, 0].sum()) - len(self.counts)

    @cached_property
    def finest(self) -> float:
        return math.sqrt(self.variance.min() / self.counts[:, 0].sum())

    @cached_property
    def reach(self) -> float:
        return 3 * math.sqrt(
            (self.squares.sum(axis=(0, 2)) / self.within_variance).max() + self.variance.max()
        )

    def solve(self, ratio: Array) -> Solution:
        w = weight(self.variance[0, :, None], ratio[:, None, :] ** 2)
        arms = len(self.counts)
        sums = np.concatenate([self.counts, self.sums, self.squares.sum(axis=0)[None]]).swapaxes(0, 1) @ w
        total, counts = sums[:, :arms], self.counts.sum(axis=0)[:, None]
        mean = sums[:, arms:-1] / total
        return Solution(
            beta=(mean[:, 0] - mean[:, 1:].sum(axis=1))[..., None],
            covariance=(1 / total).sum(axis=1)[..., None, None],
            squares=sums[:, -1] - (total * mean**2).sum(axis=1),
            log_weights=(counts @ np.log(w))[:, 0],
            log_information=np.log(total).sum(axis=1),
            weight_squares=(counts @ w**2)[:, 0],
        )

    def steepest(self, ratio: Array) -> Array:
        return np.zeros((len(self.y), ratio.shape[1]))


class Noise(NamedTuple):
    """σ in simulated studies. Everything else is in its `unit`."""

    unit: float
    within_squares: Array | None  # for each study, where it estimates σ
    within_df: float


def of_equal_groups(
    groups: int, se2: float, first: Array, between_squares: Array, noise: Noise
) -> Regression:
    """`first` is the first group's mean less the grand mean; the second lies opposite."""
    y, x = np.outer(first, [1, -1]), np.ones((2, 1))
    return EqualGroups(y, x, np.full((1, 2), se2), 2, *noise, count=groups, between_squares=between_squares)


def of_size_classes(se2: Array, member: Array, means: Array, noise: Noise) -> Regression:
    """`member` and `means` run (arm, study, group): each group's class, and its mean."""
    arms, studies, _ = means.shape
    cell = (member + se2.size * np.arange(arms * studies).reshape(arms, studies, 1)).ravel()
    counts, sums, squares = (
        np.bincount(cell, each, arms * studies * se2.size).reshape(arms, studies, -1)
        for each in (None, means.ravel(), means.ravel() ** 2)
    )
    y, x = np.zeros((studies, se2.size)), np.ones((se2.size, 1))
    return SizeClasses(y, x, se2[None], se2.size, *noise, counts=counts, sums=sums, squares=squares)


def integrated(
    model: Regression, quantity: str, prior: Prior, level: float, *, for_sd: bool
) -> Interval[Array]:
    """For the first group, its difference from the second, or else the coefficient."""
    two = Quantities.of_rows(0, model.x[:2], np.arange(2))
    of = {"group": two.take([0]), "difference": two.difference(0, 1)}
    wanted = of.get(quantity) or Quantities.fixed(np.zeros(1), model.x[:1])
    integral = integral_of(model, prior, level, vanishing=False)
    if integral.tau_moments > 0:
        return roughly(integral, for_sd=for_sd).interval(wanted, level)
    if quantity in of:
        return Unpooled(model).interval(wanted, level)
    return Interval(*np.outer([0, np.inf, -np.inf, np.inf], np.ones(len(model.y))))
