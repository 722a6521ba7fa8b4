"""No pooling: each group's own mean. It is also the limit of an improper posterior, as τ grows."""

import math
from dataclasses import dataclass

import numpy as np

from ..numerics import normal
from ..numerics.arrays import Array
from ..numerics.interval import Interval
from .design import Design
from .posterior import Quantities, VarianceParts, grows_with_tau


@dataclass(frozen=True, eq=False)
class Unpooled:
    """Answers the questions that a `Posterior` does, with Student's t where σ is estimated."""

    design: Design

    @property
    def df(self) -> float:
        return self.design.model.within_df or math.inf

    def location_and_se(self, of: Quantities) -> tuple[Array, Array]:
        """NaN and infinity for a quantity that only pooling can estimate."""
        model = self.design.model
        mean, variance = np.zeros((len(model.y), len(of.x))), np.zeros(len(of.x))
        for row, sign in zip(of.rows.T, of.signs, strict=True):
            mean, variance = mean + sign * model.y[:, row], variance + model.variance[row]
        if model.groups < len(model.x):
            on_slopes = of.beyond_means(model) @ np.linalg.pinv(model.x[model.groups :])
            mean = mean + model.y[:, model.groups :] @ on_slopes.T
            variance = variance + on_slopes**2 @ model.variance[model.groups :]
        unknown = grows_with_tau(self.design, of)
        mean = np.where(unknown, np.nan, of.origin + self.design.unit * mean)
        se = np.where(unknown, np.inf, self.design.unit * np.sqrt(variance * model.within_variance[:, None]))
        return mean.ravel(), se.ravel()

    def interval(self, of: Quantities, level: float) -> Interval[Array]:
        mean, se = self.location_and_se(of)
        half = se * (normal.z_value(level) if math.isinf(self.df) else normal.t_value(level, self.df))
        centre = np.nan_to_num(mean)
        return Interval(mean, self._sd(se), centre - half, centre + half)

    def _sd(self, se: Array) -> Array:
        return se / math.sqrt(1 - 2 / self.df) if self.df > 2 else np.where(se > 0, np.inf, 0)

    def above(self, of: Quantities, threshold: float) -> Array:
        mean, se = self.location_and_se(of)
        z = (mean - threshold) / np.maximum(se, 1e-200)
        if math.isinf(self.df):
            return normal.cdf(z)
        from scipy.special import stdtr

        return np.asarray(stdtr(self.df, z))

    def variance_parts(self, of: Quantities) -> VarianceParts:
        own = self._sd(self.location_and_se(of)[1]) ** 2
        return VarianceParts(own, np.zeros_like(own), np.zeros_like(own))
