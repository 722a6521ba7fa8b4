"""Groups of one size, for simulated studies: their sum of squares stands for all but the first two."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..numerics.arrays import Array
from .regression import Regression, Solution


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
        return np.asarray(1 / (self.variance[:, :1] + ratio**2))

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
