"""The noise within groups: whether their variances agree, and what to take for each where they do not.

Arrays run (dataset, group); a user's fit has one dataset.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
lazy from scipy import special

from ...data.forms import ARM_MEANS, ESTIMATES
from ...data.groups import Groups
from ...errors import InputError, field_error, quoted
from ...numbers import SMALLEST
from ...numerics.arrays import Array
from ...numerics.normal import t_value, z_value
from ..design import FixedPart, Slopes
from ..settings import Settings
from . import skew

# As Bartlett's p falls from the first to the second, the groups move from one σ to their own.
_P_OF_EQUAL = 0.1, 0.025
# Each degree of freedom vouches for a variance this many times below the pooled one, up to so many of them.
_VOUCHED_A_DF, _MOST_VOUCHING = 100.0, 8
# Within-group squares below this share of the total are what rounding leaves of an exact fit.
_EXACT_FIT = 1e-24
# With fewer degrees of freedom than this, a group's squares are all rounding.
_LEAST_DF = 1e-6
# At these df, Student's t and a normal of its variance have the same 95% point. Below, that is matched.
_VARIANCE_MATCHES = 4
_NEWTON_STEPS = 8


class Moderated(NamedTuple):
    """The groups' variances come from a scaled inverse χ² with `prior_df` and `prior_variance`."""

    variance: Array
    df: Array  # inf where the variance is known
    prior_df: Array  # (dataset,)
    prior_variance: Array

    @property
    def inflated(self) -> Array:
        """With the doubt about it taken in."""
        return np.asarray(self.variance * inflation(self.df))


@dataclass(frozen=True, eq=False)
class Spreads:
    """A group's mean has a sampling variance of σ²/size."""

    size: Array  # (group,)
    variance: Array  # its σ², as given or as estimated from itself alone
    df: Array  # (group,): inf where σ² is known, and 0 where the group says nothing of it
    at_face_value: Array  # (group,): whether the plug-in uses that σ², or the pooled one
    assume_equal: bool = False
    # From 0 to 1: the evidence that each group's sd moves with its mean.
    skew: float = 0.0
    # (group,): for effect sizes whose known σ² depends on the estimate, that at the groups' common effect.
    at_common_effect: Array | None = None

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
    def informative(self) -> Array:
        return np.asarray(self.estimated & (self.df > _LEAST_DF))

    @cached_property
    def credible(self) -> Array:
        """Of the informative groups. A variance too small for its df to vouch for shows coarse measurement.

        The further it falls short, the nearer it is put to the pooled one, which a variance of zero takes.
        """
        pooled, df = self.pooled[:, None], self.df[self.informative]
        share = self.variance[:, self.informative] / pooled
        least = _VOUCHED_A_DF ** -df.clip(1, _MOST_VOUCHING)
        return np.asarray(pooled * np.maximum(share, least**2 / np.maximum(share, least**2)))

    @property
    def zeros(self) -> Array:
        """The places of the groups whose observations are all the same."""
        return np.flatnonzero(self.informative & (self.variance[0] == 0))

    @property
    def sd_range(self) -> tuple[float, float]:
        variance = self.variance[0, self.informative & (self.variance[0] > 0)]
        return math.sqrt(variance.min()), math.sqrt(variance.max())

    @property
    def testable(self) -> bool:
        return bool(np.count_nonzero(self.informative) > 1)

    @cached_property
    def p_equal(self) -> Array:
        """Bartlett's (1937) statistic, against a gamma with its exact mean and variance; NaN if untestable.

        Unlike the usual χ², that holds for groups of two or three.
        """
        if not self.testable:
            return np.full(len(self.variance), np.nan)
        df = self.df[self.informative]
        statistic = np.log((self.credible @ df / df.sum())[:, None] / self.credible) @ df
        # Each term has reached its limit by a million df, and past that it only loses digits.
        each, sign = np.minimum(np.append(df, df.sum()), 1e6), np.append(np.ones_like(df), -1)
        mean = sign @ (each * (np.log(each / 2) - special.digamma(each / 2)))
        spread = sign @ (each**2 * _trigamma(each / 2) - 2 * each)
        return np.asarray(special.gammaincc(mean**2 / spread, np.maximum(statistic, 0) * mean / spread))

    @cached_property
    def inequality(self) -> Array:
        """(dataset,): from 0 to 1, how far the groups get variances of their own."""
        if self.assume_equal or not self.testable:
            return np.zeros(len(self.variance))
        return skew.ramp(self.p_equal, *_P_OF_EQUAL)

    @cached_property
    def moderated(self) -> Moderated:
        """What each group's variance is taken to be."""
        return self._part_way(self.inequality)

    @cached_property
    def for_weights(self) -> Moderated:
        """What μ and τ are fitted with: variances that do not move with the means."""
        if self.at_common_effect is not None:
            return self.moderated._replace(variance=self.at_common_effect[None])
        return self._part_way(self.inequality * (1 - self.skew)) if self.skew else self.moderated

    def _part_way(self, weight: Array) -> Moderated:
        """In logs, from one σ to Smyth's (2004) (d₀s₀² + d·s²)/(d₀ + d), which has d₀ + d df."""
        if not self.pooled_df:
            infinite = np.full(self.variance.shape, np.inf)
            return Moderated(self.variance, infinite, infinite[:, 0], np.nan * infinite[:, 0])
        pooled, weight = self.pooled[:, None], weight[:, None]
        prior_df, prior = (
            (part[:, None] for part in self._fit_prior()) if weight.any() else (1 + weight, pooled)
        )
        own_df, squares = np.where(self.informative, self.df, 0), np.zeros_like(self.variance)
        squares[:, self.informative] = self.credible * self.df[self.informative]

        def variance_from(smyths: Array) -> Array:
            return np.asarray(pooled * (smyths / pooled) ** weight)

        def df_from(smyths: Array) -> Array:
            # No group can know more of its variance than all of them together do.
            return np.asarray(
                1 / (weight / np.minimum(smyths, self.pooled_df) + (1 - weight) / self.pooled_df)
            )

        variance = variance_from((prior_df * prior + squares) / (prior_df + own_df))
        return Moderated(
            np.where(self.estimated, variance, self.variance),
            np.where(self.estimated, df_from(prior_df + own_df), np.inf),
            df_from(prior_df)[:, 0],
            variance_from(prior)[:, 0],
        )

    def _fit_prior(self) -> tuple[Array, Array]:
        """Smyth's moments of log s², with groups weighted by their precision as in DerSimonian–Laird."""
        half = self.df[self.informative] / 2
        logs = np.log(self.credible) - special.digamma(half) + np.log(half)
        noise = _trigamma(half)
        w = 1 / noise
        q = (logs - (logs @ w / w.sum())[:, None]) ** 2 @ w
        # The floor stands for one σ: it gives d₀ in the millions.
        between = np.maximum((q - (w.size - 1)) / (w.sum() - w @ w / w.sum()), 1e-6)
        prior_half = _inverse_trigamma(between)
        w = 1 / (noise + between[:, None])
        centre = np.vecdot(logs, w) / w.sum(axis=1)
        return 2 * prior_half, np.exp(centre + special.digamma(prior_half) - np.log(prior_half))

    def take(self, datasets: Array) -> Spreads:
        return replace(self, variance=self.variance[datasets])

    def true_variances(self) -> Array:
        """(group,): what a simulation takes each σ² to be."""
        return np.asarray(replace(self, assume_equal=False).moderated.variance[0])

    def resampled(self, truth: Array, count: int, random: np.random.Generator) -> Spreads:
        """Fresh sample variances about these true ones."""
        if not self.pooled_df:
            return self
        sampled = self.estimated & (self.df > _LEAST_DF)
        variance, df = np.tile(truth, (count, 1)), self.df[sampled]
        variance[:, sampled] *= random.chisquare(df, (count, df.size)) / df
        return replace(self, variance=variance)


def _trigamma(x: Array) -> Array:
    return np.asarray(special.zeta(2, x))


def _inverse_trigamma(y: Array) -> Array:
    """By Newton's method on 1/trigamma, which is nearly straight (Smyth 2004)."""
    x = 0.5 + 1 / y
    for _ in range(_NEWTON_STEPS):
        x = x - _trigamma(x) * (1 - _trigamma(x) / y) / (2 * special.zeta(3, x))
    return np.asarray(x)


def inflation(df: Array) -> Array:
    """The factor by which a normal's variance must grow to stand in for Student's t."""
    factor = 1 / (1 - 2 / np.maximum(df, _VARIANCE_MATCHES))
    if (few := df < _VARIANCE_MATCHES).any():
        factor[few] = (t_value(0.95, np.maximum(df[few], 1)) / z_value(0.95)) ** 2
    return np.asarray(factor)


def spreads_of(groups: Groups, pooled: Array, fixed: FixedPart, settings: Settings) -> Spreads:
    """For the groups marked in `pooled`."""
    has_se, se_df, weight = groups.has_se[pooled], groups.df[pooled], groups.weight[pooled]
    # With no n, a standard error on d degrees of freedom is taken for that of a mean of d + 1.
    size = np.where(weight > 0, weight, np.where(se_df < np.inf, se_df + 1, 1))
    from_se, assume_equal = size * groups.se[pooled] ** 2, settings.equal_sd
    if settings.sigma2 is not None or has_se.all():
        variance, df = np.where(has_se, from_se, settings.sigma2 or 1), np.where(has_se, se_df, np.inf)
        at_face_value = np.ones(size.size, bool)
    else:
        squares, df = _within_squares(groups, pooled & ~groups.has_se, fixed.slopes)
        variance = np.where(has_se, from_se, (squares / np.maximum(df, _LEAST_DF))[pooled])
        df, at_face_value = np.where(has_se, se_df, df[pooled]), has_se
        assume_equal |= groups.within is not None and groups.within.leftovers is None
    spreads = Spreads(size, variance[None], df, at_face_value, assume_equal)
    if groups.variance_at_common_effect:
        given = {name: values[pooled] for name, values in groups.given.items()}
        return replace(spreads, at_common_effect=size * groups.variance_at_common_effect(given))
    if spreads.inequality.any():
        return replace(spreads, skew=_skew(groups, pooled, spreads, fixed.own[pooled]))
    return spreads


def _skew(groups: Groups, pooled: Array, spreads: Spreads, x: Array) -> float:
    """The strongest of its signs."""
    told, mean = spreads.informative, groups.mean[pooled]
    signs = [skew.shown_by_correlation(mean[told], spreads.credible[0], x[told])]
    if groups.skewness_z is not None:
        signs.append(skew.shown_by_rows(groups.skewness_z))
    elif groups.form is ARM_MEANS:
        for arm in "12":
            mean, sd, n = (groups.given[name + arm][pooled] for name in ("mean", "sd", "n"))
            signs.append(skew.shown_by_range(mean, sd, n))
    elif not groups.measure and groups.form is not ESTIMATES:
        signs.append(skew.shown_by_range(mean[told], np.sqrt(spreads.variance[0, told]), spreads.size[told]))
    return max(signs)


def _within_squares(groups: Groups, needed: Array, slopes: Slopes) -> tuple[Array, Array]:
    """Each group's squares and their degrees of freedom, from which the `needed` ones estimate σ."""
    if not np.count_nonzero(groups.sd[needed] >= 0):
        if (groups.n[needed] == 1).all() and not groups.has_se.any():
            raise field_error(
                "sigma2", "needed, since every group has one observation and σ cannot be estimated"
            )
        raise field_error(
            "sigma2",
            "needed with sizes and means; give it, or standard errors (se) or an sd column",
            "missing",
        )
    if np.count_nonzero(lacking := needed & (groups.n > 1) & np.isnan(groups.sd)):
        row = int(lacking.argmax())
        raise InputError(f"group {quoted(groups.names[row])}: sd is missing; give it, or σ²", "sd", row)
    df = np.where(groups.n > 1, groups.n - 1, 0)
    squares = np.where(groups.sd > 0, df * groups.sd**2, 0)
    total, left_df = squares.sum(), df.sum() - slopes.y.size
    if groups.within is not None and slopes.residual_squares is not None and left_df >= 1:
        squares, df = (df, df) if groups.within.leftovers is None else groups.within.leftovers.T
        # The totals come from a factorisation, which keeps more digits than the groups' cross-products.
        squares = squares * (slopes.residual_squares / (squares.sum() or 1))
        df = df * (left_df / (df.sum() or 1))
    if left_df < 1 or squares[needed].sum() <= max(_EXACT_FIT * total, SMALLEST**2):
        raise field_error("sigma2", "needed, since nothing varies within groups from which to estimate it")
    return squares, df
