"""Every estimate for one set of groups. Each is computed when first asked for."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol, Self, runtime_checkable

import numpy as np

from .. import progress
from ..data.groups import Groups
from ..data.scales import IDENTITY, Scale
from ..errors import field_error
from ..numerics.arrays import BLOCK, Array, blocks
from ..numerics.interval import Interval
from ..records import Record, named
from .components import Component
from .engines import model_of
from .formulas import conditional_variance, shrinkage
from .interface import ByMethod, Posterior, VarianceParts
from .settings import Settings
from .targets import Quantities
from .tau_summary import Tau


class Shrinking(NamedTuple):
    """Each group's arithmetic at one τ² and σ²: b = (1 − B)(ȳ − centre), with B = se²/(se² + τ²)."""

    tau2: float
    sigma2: float | None
    se: Array
    centre: Array


class ConditionalMoments(NamedTuple):
    """Each group's, given one τ. The variance leaves out the centre's uncertainty, as lme4's does."""

    tau: float
    mean: Array
    variance: Array
    shrinkage: Array

    def record(self) -> Record:
        return named(self, "mean", "variance") | {"sd": np.sqrt(self.variance), "shrinkage": self.shrinkage}


class Parents(ByMethod[Interval[Array]]):
    """Each parent's own centre, under each method."""

    def __init__(self, names: Sequence[str], intervals: dict[str, Interval[Array]]) -> None:
        super().__init__(intervals)
        self.names = names


class Pooling:
    """A model's answers, on the scale that is reported."""

    def __init__(self, groups: Groups, settings: Settings) -> None:
        self.groups, self.settings = groups, settings
        self.apart = np.zeros(len(groups), bool)
        for name in settings.apart:
            self.apart[groups.index(name)] = True
        self.pooled = groups.observed & ~self.apart
        if settings.apart and not (groups.observed[self.apart].all() and self.pooled.any()):
            raise field_error(
                "apart", "each group set apart needs data, and one with data must be left to pool"
            )
        self.scale = groups.scale
        # Effects are departures on the fitted scale, so they stay there.
        self.target_scale = IDENTITY if settings.effects else groups.scale
        if settings.mu is not None:
            settings = replace(settings, mu=self.scale.fitted(settings.mu, "mu"))
        self.model = model_of(groups, self.pooled, settings)
        self._intervals: dict[str, Interval[Array]] = {}

    def with_settings(self, **changes: Any) -> Self:
        settings = replace(self.settings, **changes)
        return self if settings == self.settings else type(self)(self.groups, settings)

    @property
    def names(self) -> Sequence[str]:
        return self.groups.names

    @property
    def pooled_count(self) -> int:
        return int(np.count_nonzero(self.pooled))

    @property
    def proper(self) -> bool:
        return self.model.proper

    @cached_property
    def raw(self) -> Interval[Array]:
        """Each group's own mean, unadjusted, whatever `effects` says."""
        return self.scale.interval(self._in_blocks(self.model.posterior("raw"), self.model.own_values))

    def _in_blocks(self, posterior: Posterior, of: Quantities) -> Interval[Array]:
        """So that a great many groups need little memory beyond their results."""
        count, level = len(of.x), self.settings.level
        if count <= 2 * BLOCK:
            return posterior.interval(of, level)
        parts = [np.empty(count) for _ in range(4)]
        for rows in blocks(count, 1):
            progress.report("Pooling", rows.start / count)
            for part, values in zip(parts, posterior.interval(of.take(rows), level).parts(), strict=True):
                part[rows] = values
        return Interval(*parts)

    def _interval(self, method: str) -> Interval[Array]:
        if method not in self._intervals:
            fitted = self._in_blocks(self.model.posterior(method), self.model.targets)
            self._intervals[method] = self.target_scale.interval(fitted)
        return self._intervals[method]

    @property
    def intervals(self) -> ByMethod[Interval[Array]]:
        return ByMethod({method: self._interval(method) for method in self.settings.methods})

    @property
    def known(self) -> Interval[Array] | None:
        return self._interval("known") if "known" in self.settings.methods else None

    @property
    def plugin(self) -> Interval[Array]:
        return self._interval("plugin")

    @property
    def integrated(self) -> Interval[Array]:
        return self._interval("integrated")

    @property
    def leading_method(self) -> str:
        """The one that probabilities and ranks rest on."""
        return "integrated" if self.settings.tau2 is None else "known"

    @cached_property
    def tau(self) -> Tau:
        return Tau(self.model, self.settings)

    @cached_property
    def tau_parent(self) -> Tau | None:
        return Tau(level, self.settings) if (level := self.model.parent_level) else None

    @cached_property
    def parents(self) -> Parents | None:
        if not self.groups.nesting:
            return None
        of = self.model.fixed.parents(at_own=self.settings.at_own, effect=self.settings.effects)
        found = {
            name: self.target_scale.interval(self._in_blocks(self.model.posterior(name), of))
            for name in self.settings.methods
        }
        return Parents(self.groups.nesting.parents, found)

    @property
    def sigma2(self) -> float | None:
        """As given, or the plug-in's estimate."""
        return self.model.sigma2("plugin")

    @cached_property
    def components(self) -> dict[str, Component]:
        taus = {"tau": self.tau} | ({"tau_parent": self.tau_parent} if self.tau_parent else {})
        found = {name: Component(tau.plugin, tau.median, tau.lower, tau.upper) for name, tau in taus.items()}
        return found | self.model.sigma_components(self.tau.plugin)

    @cached_property
    def se(self) -> Array:
        """As the plug-in takes it; infinite for a group with no data."""
        return self.model.standard_errors("plugin")

    @cached_property
    def integrated_se(self) -> Array:
        """As the integrated interval takes it, before its doubt about that."""
        return self.model.standard_errors("integrated")

    def _moments(self, method: str, tau: float) -> ConditionalMoments:
        se2, unpooled = self.model.standard_errors(method) ** 2, self.apart | math.isinf(tau)
        tau2 = tau**2 if math.isfinite(tau) else 1
        variance = np.where(unpooled, se2, conditional_variance(se2, tau2))
        return ConditionalMoments(
            tau, self._interval(method).estimate, variance, np.where(unpooled, 0, shrinkage(se2, tau2))
        )

    @cached_property
    def plugin_moments(self) -> ConditionalMoments:
        return self._moments("plugin", self.tau.plugin)

    @cached_property
    def moments(self) -> ConditionalMoments:
        """At the τ² that was given, or else at the plug-in's."""
        tau2 = self.settings.tau2
        return self.plugin_moments if tau2 is None else self._moments("known", math.sqrt(tau2))

    @property
    def working_tau(self) -> float:
        """One τ to calculate with: as given, else the plug-in's, else (if that is zero) the median."""
        if self.settings.tau2 is not None:
            return math.sqrt(self.settings.tau2)
        return self.tau.plugin or (self.tau.median if self.proper else 0.0)

    def shrinking(self, tau2: float | None = None, sigma2: float | None = None) -> Shrinking:
        """With the centre fitted at the very τ² and σ² that the arithmetic uses. Blanks are the fit's."""
        if tau2 is None:
            tau2 = self.working_tau**2
        if sigma2 is None:
            sigma2 = self.model.sigma2(self.settings.methods[0])
        there = self.with_settings(sigma2=sigma2, tau2=tau2).model
        centre = there.posterior("known").interval(there.fixed.centres(), self.settings.level).estimate
        return Shrinking(tau2, sigma2, there.standard_errors("known"), centre)

    @cached_property
    def width_ratio(self) -> Array:
        """The integrated interval's width over the plug-in's, as they are reported."""
        return self._wider_than_plugin(self.integrated)

    @cached_property
    def width_ratio_from_tau(self) -> Array:
        """The same, had only τ been integrated over, at the plug-in's standard errors."""
        return self._wider_than_plugin(
            self._interval("integrated" if self.model.noise.as_given else "tau_alone")
        )

    def _wider_than_plugin(self, interval: Interval[Array]) -> Array:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(interval.width / self.plugin.width)

    @cached_property
    def variance_parts(self) -> VarianceParts:
        return self.model.posterior("integrated").variance_parts(self.model.targets)

    @cached_property
    def mu(self) -> ByMethod[Interval[float]]:
        return self.by_method(self.model.fixed.population_mean(), self.scale)[0]

    @property
    def centre(self) -> float:
        """What the groups' results are above or below."""
        return 0.0 if self.settings.effects else self.mu[self.leading_method].estimate

    @cached_property
    def side(self) -> Array:
        """1 for a group whose interval for θ − μ lies wholly above zero, −1 for one below it, and else 0."""
        posterior, sure = self.model.posterior(self.leading_method), (1 + self.settings.level) / 2
        centre = None if self.settings.effects else self.model.fixed.population_mean()
        above, below = posterior.either_side(self.model.targets, centre)
        return np.asarray((above > sure).astype(np.int8) - (below > sure))

    @property
    def population(self) -> dict[str, ByMethod[Interval[float]]]:
        return {"centre μ": self.mu, "new group": self.new_group}

    @property
    def new_target(self) -> Quantities:
        return self.model.fixed.new_group(effect=self.settings.effects)

    @cached_property
    def new_group(self) -> ByMethod[Interval[float]]:
        return self.by_method(self.new_target, self.target_scale)[0]

    @cached_property
    def coefficients(self) -> dict[str, ByMethod[Interval[float]]]:
        if not self.groups.covariates:
            return {}
        names = ["(intercept)", *self.groups.covariates]
        return dict(zip(names, self.by_method(self.model.fixed.coefficients()), strict=True))

    def by_method(self, of: Quantities, scale: Scale = IDENTITY) -> list[ByMethod[Interval[float]]]:
        """For each quantity."""
        found = {
            name: scale.interval(self.model.posterior(name).interval(of, self.settings.level))
            for name in self.settings.methods
        }
        return [ByMethod({name: each.at(i) for name, each in found.items()}) for i in range(len(of.x))]


@runtime_checkable
class HoldsPooling(Protocol):
    """A `Fit`."""

    @property
    def _pooling(self) -> Pooling: ...


def pooling_of(fit: Pooling | HoldsPooling, field: str = "fit") -> Pooling:
    if not isinstance(found := getattr(fit, "_pooling", fit), Pooling):
        raise field_error(field, f"must be one fit, as pool returns it, not {type(fit).__name__}")
    return found
