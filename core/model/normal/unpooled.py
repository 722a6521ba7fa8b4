"""No pooling: each group's own mean. It is also the limit of an improper posterior, as τ grows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...numbers import SMALLEST
from ...numerics import normal
from ...numerics.arrays import Array
from ...numerics.interval import Interval
from ..interface import VarianceParts
from ..targets import Quantities
from .regression import Regression


class _Location(NamedTuple):
    """A shifted and scaled Student's t for each (dataset × quantity)."""

    mean: Array  # NaN for a quantity that only pooling can estimate
    se: Array
    df: Array

    @property
    def sd(self) -> Array:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(np.where(self.se > 0, self.se / np.sqrt(np.maximum(0, 1 - 2 / self.df)), 0))


@dataclass(frozen=True, eq=False)
class Unpooled:
    model: Regression
    # (dataset, row): each variance's own degrees of freedom, where the rows share no σ.
    df: Array | None = None

    def _locate(self, of: Quantities) -> _Location:
        model = self.model
        mean = np.zeros((len(model.y), len(of.x)))
        inverse_df = np.zeros_like(model.variance) if self.df is None else 1 / self.df
        variance, doubt = mean + of.noise / model.unit**2 / model.within_variance[:, None], mean
        for row, sign in of.terms:
            part = np.abs(sign) * model.variance[:, row]
            mean, variance = mean + sign * model.y[:, row], variance + part
            doubt = doubt + part**2 * inverse_df[:, row]
        if model.groups < len(model.x):
            on_slopes = of.beyond_means(model.x) @ np.linalg.pinv(model.x[model.groups :])
            mean = mean + model.y[:, model.groups :] @ on_slopes.T
            part = model.variance[:, model.groups :] @ on_slopes.T**2
            variance, doubt = variance + part, doubt + part**2 * inverse_df[:, -1:]
        # Welch (1947), for a sum of separately estimated variances.
        df = np.divide(variance**2, doubt, out=np.full(mean.shape, np.inf), where=doubt > 0)
        if model.within_df:
            df[:, of.noise == 0] = model.within_df
        unknown = of.grow_with_tau(model.x, model.groups)
        mean = np.where(unknown, np.nan, of.origin + model.unit * mean)
        se = np.where(unknown, np.inf, model.unit * np.sqrt(variance * model.within_variance[:, None]))
        return _Location(mean.ravel(), se.ravel(), df.ravel())

    def interval(self, of: Quantities, level: float) -> Interval[Array]:
        at = self._locate(of)
        degrees = np.unique(at.df)
        half = at.se * normal.t_value(level, degrees)[np.searchsorted(degrees, at.df)]
        centre = np.nan_to_num(at.mean)
        return Interval(at.mean, at.sd, centre - half, centre + half)

    def above(self, of: Quantities, threshold: float) -> Array:
        at = self._locate(of)
        return normal.t_cdf((at.mean - threshold) / np.maximum(at.se, SMALLEST**2), at.df)

    def either_side(self, of: Quantities, centre: Quantities | None) -> tuple[Array, Array]:
        return (above := self.above(of.less(centre), 0)), 1 - above

    def density(self, of: Quantities, x: Array) -> Array:
        at = self._locate(of)
        return np.asarray(normal.t_density((x - at.mean) / at.se, at.df.item()) / at.se)

    def draw(self, of: Quantities, count: int, random: np.random.Generator) -> Array:
        at = self._locate(of)
        t = random.standard_normal((count, at.mean.size))
        if (estimated := np.isfinite(at.df)).any():
            df = at.df[estimated]
            # One σ stretches every group alike.
            squares = (
                random.chisquare(df[0], (count, 1))
                if self.df is None
                else random.chisquare(df, (count, df.size))
            )
            t[:, estimated] *= np.sqrt(df / squares)
        return np.asarray(at.mean + at.se * t)

    def variance_parts(self, of: Quantities) -> VarianceParts:
        own = self._locate(of).sd ** 2
        return VarianceParts(own, np.zeros_like(own), np.zeros_like(own))
