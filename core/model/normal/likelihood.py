"""The normal likelihood: each group's mean is x'β + b + noise, with b ~ N(0, τ²)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...data.groups import Groups
from ...errors import InputError
from ...numerics.arrays import Array
from ..design import FixedPart, design_of
from ..settings import Settings
from .many_groups import ManyGroups, suits_grid
from .regression import WIDEST_RATIO, Regression
from .spreads import Spreads, inflation, spreads_of


@dataclass(frozen=True, eq=False)
class NormalLikelihood:
    """Gives each method its regression. Rows are the groups, then any within-group slopes."""

    y: Array  # (dataset, row), about the centre and in the user's units
    x: Array
    spreads: Spreads
    # The σ² of the slopes' rows, where it is given.
    given_sigma2: float | None = None
    # In a simulation: the true σ² of each group, and of the slopes' rows.
    truth: tuple[Array, float] | None = None

    @property
    def groups(self) -> int:
        return int(self.spreads.size.size)

    @cached_property
    def spread_model(self) -> str:
        """What the integrated intervals take the groups' variances to be: known, equal or unequal."""
        if not self.spreads.pooled_df:
            return "known"
        return "unequal" if self.spreads.inequality.any() else "equal"

    @cached_property
    def as_reported(self) -> Regression:
        """For the plug-in: standard errors as known, as in metafor, and sds as one σ, as in lme4."""
        spreads = self.spreads
        if not (count := np.count_nonzero(spreads.at_face_value)):
            return self._one_sigma
        if count == self.groups:
            return self.with_variances(spreads.variance)
        return self.with_variances(np.where(spreads.at_face_value, spreads.variance, self._shared[:, None]))

    @property
    def _shared(self) -> Array:
        """(dataset,): the σ² pooled over the groups that bring an sd in place of a standard error."""
        spreads, shared = self.spreads, ~self.spreads.at_face_value
        return np.asarray(spreads.variance[:, shared] @ spreads.df[shared] / spreads.df[shared].sum())

    @property
    def shared_sigma2(self) -> float | None:
        return None if self.spreads.at_face_value.all() else float(self._shared[0])

    @property
    def errors_as_given(self) -> bool:
        """Whether every method takes the same standard errors."""
        return self.spread_model == "known" and self.spreads.at_common_effect is None

    @property
    def integrates_sigma(self) -> bool:
        """Whether every variance is estimated, and so is a multiple of one σ that can be integrated out."""
        return bool(self.spreads.estimated.all())

    @property
    def shares_one_sigma(self) -> bool:
        return self.spread_model == "equal" and self.integrates_sigma

    @cached_property
    def own_variance(self) -> Array:
        """(dataset, group): the σ² behind each integrated interval. It is never below the moderated one."""
        return np.asarray(np.maximum(self.spreads.for_weights.variance, self.spreads.moderated.variance))

    @cached_property
    def allowing_for_spreads(self) -> Regression:
        """For the integrated intervals."""
        if self.errors_as_given:
            return self.as_reported
        if self.shares_one_sigma:
            return self._one_sigma
        spreads = self.spreads
        weighting = spreads.for_weights.inflated
        own = np.maximum(weighting, spreads.moderated.inflated)
        if not self.integrates_sigma:
            return self.with_variances(weighting, own)
        # Integrating σ out brings the doubt that all the groups share.
        shared = spreads.pooled[:, None] * inflation(np.array([spreads.pooled_df]))
        return self._multiples_of_sigma(weighting / shared, own / shared)

    @cached_property
    def with_spreads_as_known(self) -> Regression:
        """At the same variances as `allowing_for_spreads`, less their uncertainty."""
        return self.with_variances(self.spreads.for_weights.variance, self.own_variance)

    @cached_property
    def _one_sigma(self) -> Regression:
        return self._multiples_of_sigma(np.ones((1, self.groups)))

    def _multiples_of_sigma(self, multiple: Array, own: Array | None = None) -> Regression:
        pooled, df = self.spreads.pooled, self.spreads.pooled_df
        unit2 = float(pooled[0])
        model = self._regression(self._of_rows(multiple * unit2, unit2), unit2, df * pooled / unit2, df)
        return model if own is None else replace(model, raised_variance=self._of_rows(own, 1.0))

    def with_variances(
        self, of_one_observation: Array, own: Array | None = None, of_slopes: Array | float | None = None
    ) -> Regression:
        if of_slopes is None:
            of_slopes = self.given_sigma2 or (self.spreads.pooled[:, None] if self.spreads.pooled_df else 1.0)
        variance = self._of_rows(of_one_observation, of_slopes)
        model = self._regression(variance, unit2 := float(variance[:, : self.groups].min()))
        return model if own is None else replace(model, raised_variance=self._of_rows(own, of_slopes) / unit2)

    def _of_rows(self, of_one_observation: Array, of_slopes: Array | float) -> Array:
        return self.with_slopes(of_one_observation / self.spreads.size, of_slopes)

    def with_slopes(self, of_groups: Array, of_slopes: Array | float) -> Array:
        if len(self.x) == self.groups:
            return of_groups
        return np.hstack([of_groups, np.broadcast_to(of_slopes, (len(of_groups), len(self.x) - self.groups))])

    def _regression(
        self, variance: Array, unit2: float, squares: Array | None = None, df: float = 0
    ) -> Regression:
        unit = math.sqrt(unit2)
        if max(np.abs(self.y).max(), math.sqrt(variance[:, : self.groups].max())) > WIDEST_RATIO * unit:
            raise InputError("the means or standard errors span over 1e20 times the smallest standard error")
        kind = ManyGroups if len(self.y) == 1 and suits_grid(self.x, variance, self.groups) else Regression
        return kind(self.y / unit, self.x, variance / unit2, self.groups, unit, squares, df)

    @cached_property
    def at_true_variances(self) -> Regression:
        """Of simulated datasets."""
        assert self.truth is not None
        return self.with_variances(self.truth[0][None], of_slopes=self.truth[1])

    def simulate(
        self, tau: float, count: int, random: np.random.Generator
    ) -> Iterator[tuple[NormalLikelihood, Array]]:
        """Datasets about a fixed part of zero, each with spreads of its own to estimate, and their true θ."""
        truth = self.spreads.true_variances()
        of_slopes = self.given_sigma2 or (float(self.spreads.pooled[0]) if self.spreads.pooled_df else 1.0)
        effects = tau * random.standard_normal((count, len(self.x)))
        effects[:, self.groups :] = 0
        y = effects + np.sqrt(self._of_rows(truth[None], of_slopes)) * random.standard_normal(effects.shape)
        spreads = self.spreads.resampled(truth, count, random)
        # Those that share one σ also share their weights, which makes them far quicker to fit.
        differ = np.broadcast_to(spreads.inequality > 0, count)
        for which in filter(np.any, (differ, ~differ)):
            own = spreads if which.all() else spreads.take(which)
            yield (
                replace(self, y=y[which], spreads=own, truth=(truth, of_slopes)),
                effects[which, : self.groups],
            )


def likelihood_of(groups: Groups, pooled: Array, settings: Settings) -> tuple[NormalLikelihood, FixedPart]:
    """For the groups marked in `pooled`."""
    if not np.count_nonzero(pooled):
        raise InputError("there are no groups with data: give at least one mean", "mean")
    fixed = design_of(groups, pooled, intercept=settings.mu is None)
    spreads, mean = spreads_of(groups, pooled, fixed, settings), groups.mean[pooled]
    # Rough variances are enough to place the centre and the basis, which only guard against rounding.
    shared = float(spreads.pooled[0]) if spreads.pooled_df else settings.sigma2 or 1.0
    rough = np.where(spreads.at_face_value, spreads.variance[0], shared) / spreads.size
    centre = settings.mu
    if centre is None:
        precision = rough.min() / rough
        centre = float(mean[0] + (mean - mean[0]) @ precision / precision.sum())
    if groups.covariates:
        fixed = fixed.conditioned(np.append(rough, np.full(fixed.slopes.y.size, shared)) / rough.min())
    y = np.concatenate([mean - centre, fixed.slopes.y])
    x = np.concatenate([fixed.own[pooled], fixed.slopes.x])
    return NormalLikelihood(y[None], x, spreads, settings.sigma2), fixed._replace(centre=centre)
