"""Groups of one size, for simulated studies: their sum of squares stands for all but the first two."""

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
from .methods import integral_of
from .pooled import Pooled
from .regression import Regression, Solution
from .unpooled import Unpooled


@dataclass(frozen=True, eq=False, kw_only=True)
class EqualGroups(Regression):
    """`y` holds two groups' means less the grand mean, so a fit costs the same for any `count`."""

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


class EqualStudies(NamedTuple):
    """Simulated studies of `groups` equal groups, in units of σ. Arrays have an item for each study."""

    groups: int
    unit: float
    se2: Array  # a single item, where the studies all share it
    first: Array  # the first group's mean less the grand mean; the second lies opposite
    between_squares: Array
    within_squares: Array | None
    within_df: float

    def integrated(self, quantity: str, prior: Prior, level: float) -> Interval[Array]:
        """For a group, the mean or a difference."""
        model = EqualGroups(
            y=np.outer(self.first, [1, -1]),
            x=np.ones((2, 1)),
            variance=np.outer(self.se2, [1, 1]),
            groups=2,
            unit=self.unit,
            within_squares=self.within_squares,
            within_df=self.within_df,
            count=self.groups,
            between_squares=self.between_squares,
        )
        two = Quantities.of_rows(0, model.x, np.arange(2))
        of = {
            "group": two.take([0]),
            "mean": Quantities.fixed(np.zeros(1), model.x[:1]),
            "difference": two.difference(0, 1),
        }
        integral = integral_of(model, prior, level, vanishing=quantity == "difference")
        posterior = Pooled.over(integral) if integral.tau_moments > 0 else Unpooled(model)
        return posterior.interval(of[quantity], level)
