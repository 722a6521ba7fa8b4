"""The normal likelihood: each group's mean is x'β + b + noise, with b ~ N(0, τ²)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..data.groups import Groups
from ..errors import InputError
from ..numerics.arrays import Array
from .fixed_part import FixedPart, fixed_part
from .many_groups import ManyGroups, suits_grid
from .pooled import Pooled
from .posterior import Posterior
from .regression import WIDEST_RATIO, Regression
from .settings import Settings
from .spreads import Moderated, Spreads, inflation, spreads_of
from .unpooled import Unpooled


class Simulated(NamedTuple):
    """Datasets that all call for the same model of the spreads."""

    likelihood: "Likelihood"
    true_values: Array  # (dataset, group)
    at_truth: Posterior  # given the true τ and variances


@dataclass(frozen=True, eq=False)
class Likelihood:
    """Gives each method its regression. Rows are the groups, then any within-group slopes."""

    y: Array  # (dataset, row), about the centre and in the user's units
    x: Array
    spreads: Spreads
    # The σ² of the slopes' rows, where it is given.
    given_sigma2: float | None = None

    @property
    def groups(self) -> int:
        return int(self.spreads.size.size)

    @cached_property
    def spread_model(self) -> str:
        """What the integrated intervals take the groups' variances to be: known, equal or unequal."""
        if not self.spreads.pooled_df:
            return "known"
        return "unequal" if self.spreads.differ.all() else "equal"

    @cached_property
    def moderated(self) -> Moderated:
        return self.spreads.moderated(differ=self.spread_model == "unequal")

    @cached_property
    def as_reported(self) -> Regression:
        """For the plug-in: standard errors as known, as in metafor, and sds as one σ, as in lme4."""
        spreads = self.spreads
        if not (count := np.count_nonzero(spreads.at_face_value)):
            return self._one_sigma
        if count == self.groups:
            return self._with_variances(spreads.variance)
        return self._with_variances(np.where(spreads.at_face_value, spreads.variance, self._shared[:, None]))

    @property
    def _shared(self) -> Array:
        """(dataset,): the σ² pooled over the groups that bring an sd in place of a standard error."""
        spreads, shared = self.spreads, ~self.spreads.at_face_value
        return np.asarray(spreads.variance[:, shared] @ spreads.df[shared] / spreads.df[shared].sum())

    @property
    def shared_sigma2(self) -> float | None:
        return None if self.spreads.at_face_value.all() else float(self._shared[0])

    @cached_property
    def allowing_for_spreads(self) -> Regression:
        """For the integrated intervals."""
        if self.spread_model == "known":
            return self.as_reported
        if self.shares_one_sigma:
            return self._one_sigma
        return self._with_variances(self.moderated.variance * inflation(self.moderated.df))

    @cached_property
    def with_spreads_as_known(self) -> Regression:
        """At the same variances as `allowing_for_spreads`, less their uncertainty."""
        return (
            self.as_reported
            if self.spread_model == "known"
            else self._with_variances(self.moderated.variance)
        )

    @property
    def shares_one_sigma(self) -> bool:
        return self.spread_model == "equal" and bool(self.spreads.estimated.all())

    @cached_property
    def unpooled(self) -> Unpooled:
        if self.spread_model == "known" or self.shares_one_sigma:
            return Unpooled(self.allowing_for_spreads)
        return Unpooled(
            self.with_spreads_as_known, self._with_slopes(self.moderated.df, self.spreads.pooled_df)
        )

    @cached_property
    def _one_sigma(self) -> Regression:
        pooled, df = self.spreads.pooled, self.spreads.pooled_df
        unit2, variance = float(pooled[0]), self._with_slopes(1 / self.spreads.size[None], 1.0)
        return self._regression(variance * unit2, unit2, df * pooled / unit2, df)

    def _with_variances(self, of_one_observation: Array, of_slopes: float | None = None) -> Regression:
        variance = of_one_observation / self.spreads.size
        unit2 = float(variance.min())
        if len(self.x) > self.groups:
            variance = self._with_slopes(
                variance, of_slopes or self.given_sigma2 or self.spreads.pooled[:, None]
            )
        return self._regression(variance, unit2)

    def _with_slopes(self, of_groups: Array, of_slopes: Array | float) -> Array:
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

    @property
    def true_errors(self) -> Array:
        """The standard errors that `simulate` uses."""
        return np.asarray(np.sqrt(self.spreads.true_variances() / self.spreads.size))

    def simulate(self, tau: float, count: int, random: "np.random.Generator") -> Iterator[Simulated]:
        """Datasets of this design about a fixed part of zero, each with spreads of its own to estimate."""
        truth = self.spreads.true_variances()
        of_slopes = self.given_sigma2 or (float(self.spreads.pooled[0]) if self.spreads.pooled_df else 1.0)
        variance = self._with_slopes((truth / self.spreads.size)[None], of_slopes)
        effects = tau * random.standard_normal((count, len(self.x)))
        effects[:, self.groups :] = 0
        y = effects + np.sqrt(variance) * random.standard_normal(effects.shape)
        spreads = self.spreads.resampled(truth, count, random)
        differ = np.broadcast_to(spreads.differ, count)
        for which in (differ, ~differ):
            if which.any():
                part = replace(self, y=y[which], spreads=spreads if which.all() else spreads.take(which))
                at_truth = Pooled.at_tau(part._with_variances(truth[None], of_slopes), tau)
                yield Simulated(part, effects[which, : self.groups], at_truth)


def likelihood_of(groups: Groups, pooled: Array, settings: Settings) -> tuple[Likelihood, FixedPart]:
    """For the groups marked in `pooled`."""
    if not np.count_nonzero(pooled):
        raise InputError("there are no groups with data: give at least one mean", "mean")
    fixed = fixed_part(groups, pooled, intercept=settings.mu is None)
    spreads, mean = spreads_of(groups, pooled, fixed.slopes, settings), groups.mean[pooled]
    # Rough variances are enough to place the centre and the basis, which only guard against rounding.
    shared = float(spreads.pooled[0]) if spreads.pooled_df else settings.sigma2 or 1.0
    rough = np.where(spreads.at_face_value, spreads.variance[0], shared) / spreads.size
    centre = settings.mu
    if centre is None:
        precision = rough.min() / rough
        centre = float(mean[0] + (mean - mean[0]) @ precision / precision.sum())
    if groups.covariates:
        fixed = fixed.conditioned(np.append(rough, np.full(fixed.slopes.y.size, shared)) / rough.min())
    y, x = (
        np.concatenate([mean - centre, fixed.slopes.y]),
        np.concatenate([fixed.own[pooled], fixed.slopes.x]),
    )
    return Likelihood(y[None], x, spreads, settings.sigma2), fixed._replace(centre=centre)
