"""The noise within groups: whether their variances agree, and what to take for each where they do not.

Arrays run (dataset, group); a user's fit has one dataset.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..data.groups import Groups
from ..errors import InputError, field_error, quoted
from ..numbers import SMALLEST
from ..numerics.arrays import Array
from ..numerics.normal import t_value, z_value
from ..numerics.special import digamma, gamma_tail, inverse_trigamma, trigamma
from .fixed_part import Slopes
from .settings import Settings

# Bartlett's p-value at or above which the groups share one σ.
AGREEMENT = 0.05
_NORMAL_95 = 1.645
# Within-group squares below this share of the total are what rounding leaves of an exact fit.
_EXACT_FIT = 1e-24
# With fewer degrees of freedom than this, a group's squares are all rounding.
_LEAST_DF = 1e-6
# At these df, Student's t and a normal of its variance have the same 95% point. Below, that is matched.
_VARIANCE_MATCHES = 4


class Moderated(NamedTuple):
    """The groups' variances come from a scaled inverse χ² with `prior_df` and `prior_variance`."""

    variance: Array
    df: Array  # inf where the variance is known
    prior_df: Array  # (dataset,); inf for one σ
    prior_variance: Array


@dataclass(frozen=True, eq=False)
class Spreads:
    """A group's mean has a sampling variance of σ²/size."""

    size: Array  # (group,)
    variance: Array  # its σ², as given or as estimated from itself alone
    df: Array  # (group,): inf where σ² is known, and 0 where the group says nothing of it
    at_face_value: Array  # (group,): whether the plug-in uses that σ², or the pooled one
    assume_equal: bool = False

    @cached_property
    def estimated(self) -> Array:
        return np.asarray(np.isfinite(self.df))

    @cached_property
    def pooled_df(self) -> float:
        return float(self.df[self.estimated].sum())

    @cached_property
    def pooled(self) -> Array:
        """(dataset,): Σdf·s²/Σdf."""
        return np.asarray(self.variance[:, self.estimated] @ self.df[self.estimated] / self.pooled_df)

    @cached_property
    def _informative(self) -> Array:
        """An sd of zero says that the measurements were coarse, not that the group has no noise."""
        return np.asarray(self.estimated & (self.df > _LEAST_DF) & (self.variance > 0).all(axis=0))

    @property
    def zeros(self) -> Array:
        """The places of the groups whose observations are all the same."""
        return np.flatnonzero(self.estimated & (self.df > _LEAST_DF) & ~self._informative)

    @property
    def sd_range(self) -> tuple[float, float]:
        variance = self.variance[:, self._informative]
        return math.sqrt(variance.min()), math.sqrt(variance.max())

    @cached_property
    def _bartlett(self) -> Array:
        """Σdf·log(pooled/s²), from Bartlett (1937)."""
        df, variance = self.df[self._informative], self.variance[:, self._informative]
        return np.asarray(np.log((variance @ df / df.sum())[:, None] / variance) @ df)

    @property
    def testable(self) -> bool:
        return bool(np.count_nonzero(self._informative) > 1)

    @cached_property
    def p_equal(self) -> Array:
        """Bartlett's statistic, against a gamma with its exact mean and variance; NaN if untestable.

        Unlike the usual χ², that holds for groups of two or three.
        """
        if not self.testable:
            return np.full(len(self.variance), np.nan)
        df, statistic = self.df[self._informative], self._bartlett
        # Each term has reached its limit by a million df, and past that it only loses digits.
        each, sign = np.minimum(np.append(df, df.sum()), 1e6), np.append(np.ones_like(df), -1)
        mean = sign @ (each * (np.log(each / 2) - digamma(each / 2)))
        spread = sign @ (each**2 * trigamma(each / 2) - 2 * each)
        return gamma_tail(mean**2 / spread, statistic * mean / spread)

    @cached_property
    def differ(self) -> Array:
        """(dataset,): whether the integrated intervals give each group a variance of its own."""
        between = int(np.count_nonzero(self._informative)) - 1
        # The statistic runs above a χ², whose 95% point is above a normal's. So most data need no p-value.
        usual = between + _NORMAL_95 * math.sqrt(2 * max(between, 0))
        if self.assume_equal or between < 1 or self._bartlett.max() < usual:
            return np.zeros(len(self.variance), bool)
        return np.asarray(self.p_equal < AGREEMENT)

    def moderated(self, *, differ: bool) -> Moderated:
        """Each variance pulled towards the others: (d₀s₀² + d·s²)/(d₀ + d), on d₀ + d df (Smyth 2004)."""
        prior_df, prior_variance = np.full(len(self.variance), np.inf), self.pooled
        if differ:
            prior_df, prior_variance = self._fit_prior()
        own = np.where(self._informative, self.df, 0)
        share = own / (prior_df[:, None] + own)
        variance = share * self.variance + (1 - share) * prior_variance[:, None]
        # No group can know more of its variance than all of them together do.
        df = np.minimum(prior_df[:, None] + own, self.pooled_df)
        return Moderated(
            np.where(self.estimated, variance, self.variance),
            np.where(self.estimated, df, np.inf),
            prior_df,
            prior_variance,
        )

    def _fit_prior(self) -> tuple[Array, Array]:
        """Smyth's moments of log s², with groups weighted by their precision as in DerSimonian–Laird."""
        half = self.df[self._informative] / 2
        logs = np.log(self.variance[:, self._informative]) - digamma(half) + np.log(half)
        noise = trigamma(half)
        w = 1 / noise
        q = (logs - (logs @ w / w.sum())[:, None]) ** 2 @ w
        # The floor stands for one σ: it gives d₀ in the millions.
        between = np.maximum((q - (w.size - 1)) / (w.sum() - w @ w / w.sum()), 1e-6)
        prior_half = inverse_trigamma(between)
        w = 1 / (noise + between[:, None])
        centre = np.vecdot(logs, w) / w.sum(axis=1)
        return 2 * prior_half, np.exp(centre + digamma(prior_half) - np.log(prior_half))

    def take(self, datasets: Array) -> "Spreads":
        return replace(self, variance=self.variance[datasets])

    def true_variances(self) -> Array:
        """(group,): what a simulation takes each σ² to be."""
        if not self.pooled_df:
            return np.asarray(self.variance[0])
        return np.asarray(self.moderated(differ=bool(self.p_equal[0] < AGREEMENT)).variance[0])

    def resampled(self, truth: Array, count: int, random: "np.random.Generator") -> "Spreads":
        """Fresh sample variances about these true ones."""
        if not self.pooled_df:
            return self
        sampled = self.estimated & (self.df > _LEAST_DF)
        variance, df = np.tile(truth, (count, 1)), self.df[sampled]
        variance[:, sampled] *= random.chisquare(df, (count, df.size)) / df
        return replace(self, variance=variance)


def inflation(df: Array) -> Array:
    """The factor by which a normal's variance must grow to stand in for Student's t."""
    factor = 1 / (1 - 2 / np.maximum(df, _VARIANCE_MATCHES))
    if (few := df < _VARIANCE_MATCHES).any():
        factor[few] = (t_value(0.95, np.maximum(df[few], 1)) / z_value(0.95)) ** 2
    return np.asarray(factor)


def spreads_of(groups: Groups, pooled: Array, slopes: Slopes, settings: Settings) -> Spreads:
    """For the groups marked in `pooled`."""
    has_se, se_df, weight = groups.has_se[pooled], groups.df[pooled], groups.weight[pooled]
    # With no n, a standard error on d degrees of freedom is taken for that of a mean of d + 1.
    size = np.where(weight > 0, weight, np.where(se_df < np.inf, se_df + 1, 1))
    from_se, assume_equal = size * groups.se[pooled] ** 2, settings.equal_sd
    if settings.sigma2 is not None or has_se.all():
        variance = np.where(has_se, from_se, settings.sigma2 or 1)
        return Spreads(
            size, variance[None], np.where(has_se, se_df, np.inf), np.ones(size.size, bool), assume_equal
        )

    squares, df = _within_squares(groups, pooled & ~groups.has_se, slopes)
    variance = np.where(has_se, from_se, (squares / np.maximum(df, _LEAST_DF))[pooled])
    assume_equal |= groups.within is not None and groups.within.leftovers is None
    return Spreads(size, variance[None], np.where(has_se, se_df, df[pooled]), has_se, assume_equal)


def _within_squares(groups: Groups, needed: Array, slopes: Slopes) -> tuple[Array, Array]:
    """Each group's squares and their degrees of freedom, from which the `needed` ones estimate σ."""
    if not np.count_nonzero(groups.sd[needed] >= 0):
        if (groups.n[needed] == 1).all() and not groups.has_se.any():
            raise field_error(
                "sigma2", "needed, since every group has one observation and σ cannot be estimated"
            )
        raise field_error(
            "sigma2", "needed with sizes and means; give it, or standard errors (se) or an sd column"
        )
    if np.count_nonzero(lacking := needed & (groups.n > 1) & np.isnan(groups.sd)):
        row = int(lacking.argmax())
        raise InputError(f"group {quoted(groups.names[row])}: sd is missing; give it, or σ²", "sd", row)
    df = np.where(groups.n > 1, groups.n - 1, 0)
    squares = np.where(groups.sd > 0, df * groups.sd**2, 0)
    total, left_df = squares.sum(), df.sum() - slopes.y.size
    if groups.within is not None and slopes.leftover is not None and left_df >= 1:
        squares, df = (df, df) if groups.within.leftovers is None else groups.within.leftovers.T
        # The totals come from a factorisation, which keeps more digits than the groups' cross-products.
        squares, df = squares * (slopes.leftover / (squares.sum() or 1)), df * (left_df / (df.sum() or 1))
    if left_df < 1 or squares[needed].sum() <= max(_EXACT_FIT * total, SMALLEST**2):
        raise field_error("sigma2", "needed, since nothing varies within groups from which to estimate it")
    return squares, df
