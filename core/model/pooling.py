"""Every estimate for one set of groups. Each is computed when first asked for."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from .. import progress
from ..data.groups import Groups
from ..data.scales import IDENTITY, Scale
from ..errors import InputError, field_error
from ..numerics.arrays import BLOCK, Array, blocks
from ..numerics.interval import Interval
from ..numerics.normal import z_value
from ..records import Record, named
from .components import Component, variance_components
from .likelihood import Likelihood, likelihood_of
from .methods import ByMethod, Methods
from .posterior import Posterior, VarianceParts
from .quantities import Quantities
from .settings import Settings
from .tau_summary import Tau

if TYPE_CHECKING:
    from .counts.methods import CountMethods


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


class Pooling:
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
        self.methods: Methods | CountMethods
        if groups.counted:
            from .counts.setup import count_methods

            self.methods, self._fixed = count_methods(groups, self.pooled, settings)
        else:
            likelihood, self._fixed = likelihood_of(groups, self.pooled, settings)
            self.methods = Methods(likelihood, settings)
        self._intervals: dict[str, tuple[Interval[Array], Interval[Array]]] = {}

    def with_settings(self, **changes: Any) -> Self:
        settings = replace(self.settings, **changes)
        return self if settings == self.settings else type(self)(self.groups, settings)

    @property
    def names(self) -> Sequence[str]:
        return self.groups.names

    @property
    def normal(self) -> Methods:
        """For what counts do not have: a σ, and a regression."""
        if not isinstance(self.methods, Methods):
            raise InputError("this arithmetic is for means, and these groups are counts")
        return self.methods

    @property
    def likelihood(self) -> Likelihood:
        return self.normal.likelihood

    @property
    def spread_model(self) -> str:
        return "known" if self.groups.counted else self.likelihood.spread_model

    @property
    def pooled_count(self) -> int:
        return int(np.count_nonzero(self.pooled))

    @property
    def proper(self) -> bool:
        return self.methods.proper

    @property
    def between_df(self) -> int:
        """The pooled groups, less the coefficients that only they can estimate."""
        return self.methods.between_df

    @cached_property
    def targets(self) -> Quantities:
        """What is reported for each group: θ, or its effect b."""
        fixed, at_own = self._fixed, self.settings.at_own
        if self.settings.effects:
            return self._setting_apart(fixed.effects(), -fixed.own, -fixed.centre)
        return self._setting_apart(
            fixed.true_values(at_own=at_own), (fixed.own if at_own else fixed.held) - fixed.own
        )

    @property
    def simulated_targets(self) -> Quantities:
        """θ for the pooled groups, about the zero that a simulation centres them on."""
        values = self._fixed.true_values(at_own=self.settings.at_own).take(self.pooled)
        return values._replace(origin=0 * values.origin)

    @property
    def simulated_centre(self) -> Quantities:
        return self._fixed.population_mean()._replace(origin=np.zeros(1))

    @cached_property
    def _all_together(self) -> "Pooling":
        return self.with_settings(apart=())

    def _setting_apart(self, of: Quantities, adjustment: Array, offset: float = 0.0) -> Quantities:
        """A group apart is its own mean plus `adjustment`·β, with the noise that gives its raw interval."""
        if not self.settings.apart:
            return of
        if self.groups.counted:
            beyond = self.pooled_count + self.apart.cumsum() - 1
            return of._replace(rows=np.where(self.apart, beyond, of.rows[:, 0])[:, None])
        raw, apart = self._all_together._fitted_raw, self.apart
        return Quantities(
            origin=np.where(apart, raw.estimate + offset, of.origin),
            x=np.where(apart[:, None], adjustment, of.x),
            rows=of.rows,
            signs=np.where(apart[:, None], 0, of.signs),
            noise=np.where(apart, (raw.width / 2 / z_value(self.settings.level)) ** 2, 0),
        )

    @cached_property
    def raw(self) -> Interval[Array]:
        """Each group's own mean, unadjusted, whatever `effects` says."""
        return self.scale.interval(self._fitted_raw)

    @cached_property
    def _fitted_raw(self) -> Interval[Array]:
        own = self._setting_apart(self._fixed.true_values(at_own=True), np.zeros_like(self._fixed.own))
        return self._in_blocks(self.methods.raw, own)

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

    def _both(self, method: str) -> tuple[Interval[Array], Interval[Array]]:
        """On the fitted scale, and as reported."""
        if method not in self._intervals:
            fitted = self._in_blocks(self.methods[method], self.targets)
            self._intervals[method] = fitted, self.target_scale.interval(fitted)
        return self._intervals[method]

    def _interval(self, method: str) -> Interval[Array]:
        return self._both(method)[1]

    @property
    def intervals(self) -> ByMethod[Interval[Array]]:
        return ByMethod({method: self._interval(method) for method in self.methods.names})

    @property
    def known(self) -> Interval[Array] | None:
        return self._interval("known") if "known" in self.methods.names else None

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
        return Tau(self.methods)

    @property
    def sigma_estimated(self) -> bool:
        """Whether the plug-in estimates one σ along with τ."""
        return not self.groups.counted and self.likelihood.as_reported.within_squares is not None

    @property
    def sigma2(self) -> float | None:
        """As given, or the plug-in's estimate."""
        if self.groups.counted:
            return None
        if self.sigma_estimated:
            return float(self.normal.plugin.sigma.item() ** 2)
        return self.settings.sigma2 or self.likelihood.shared_sigma2

    @property
    def observation_variance(self) -> float | None:
        """`sigma2`, or else the size-weighted mean of n·se², where there are sizes."""
        if (sigma2 := self.sigma2) is not None or self.groups.counted:
            return sigma2
        n = self.groups.weight[sized := self.pooled & (self.groups.weight > 0)]
        return float(np.average(n * self.se[sized] ** 2, weights=n)) if n.size else None

    @cached_property
    def components(self) -> dict[str, Component]:
        likelihood = None if self.groups.counted else self.likelihood
        return variance_components(likelihood, self.tau, self.observation_variance, self.settings.level)

    @cached_property
    def se(self) -> Array:
        """Of each mean, at the plug-in's σ; infinite for a group with no data.

        For counts it comes from their information at the plug-in's estimate.
        """
        if not self.groups.counted:
            return self._errors(self.sigma2)
        from .counts.setup import counts_of

        with np.errstate(divide="ignore", invalid="ignore"):
            information = counts_of(self.groups).information(self._both("plugin")[0].estimate)
            return np.where(self.groups.observed, information**-0.5, np.inf)

    def _errors(self, sigma2: float | None) -> Array:
        groups = self.groups
        with np.errstate(divide="ignore"):
            se = np.where(groups.has_se, groups.se, np.sqrt((sigma2 or 1) / groups.weight))
        return np.where(self.apart, self._all_together.integrated_se, se) if self.settings.apart else se

    @cached_property
    def integrated_se(self) -> Array:
        """What the integrated intervals take each standard error to be, before their doubt about it."""
        se = self.se.copy()
        if not (self.groups.counted or self.likelihood.errors_as_given):
            se[self.pooled] = np.sqrt(self.likelihood.own_variance[0] / self.likelihood.spreads.size)
        return se

    @cached_property
    def shrinkage(self) -> Array:
        """At the plug-in's τ."""
        return self.shrinkage_at(self.tau.plugin**2, self.se)

    def shrinkage_at(self, tau2: float, se: Array) -> Array:
        if math.isinf(tau2):
            return np.zeros(se.size)
        return np.where(self.apart, 0, 1 / (1 + (math.sqrt(tau2) / se) ** 2))

    @property
    def conditional_variance(self) -> Array:
        return self._variance_at(self.tau.plugin**2, self.se)

    def _variance_at(self, tau2: float, se: Array) -> Array:
        return se**2 if math.isinf(tau2) else np.where(self.apart, se**2, self.shrinkage_at(tau2, se) * tau2)

    @cached_property
    def moments(self) -> ConditionalMoments:
        """At the τ² that was given, or else at the plug-in's."""
        if (tau2 := self.settings.tau2) is None:
            return ConditionalMoments(
                self.tau.plugin, self.plugin.estimate, self.conditional_variance, self.shrinkage
            )
        se, mean = self.se if self.groups.counted else self.shrinking().se, self._interval("known").estimate
        return ConditionalMoments(
            math.sqrt(tau2), mean, self._variance_at(tau2, se), self.shrinkage_at(tau2, se)
        )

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
            known = self.normal.known
            sigma2 = float(known.sigma.item() ** 2) if known and self.sigma_estimated else self.sigma2
        there = self.with_settings(sigma2=sigma2, tau2=tau2)
        centre = there.methods["known"].interval(there._fixed.centres(), self.settings.level).estimate
        return Shrinking(tau2, sigma2, self._errors(sigma2), centre)

    @cached_property
    def width_ratio(self) -> Array:
        """The integrated interval's width over the plug-in's, as they are reported."""
        return self._wider_than_plugin(self.integrated)

    @cached_property
    def width_ratio_from_tau(self) -> Array:
        """The same, had only τ been integrated over, at the plug-in's standard errors."""
        if self.groups.counted or self.likelihood.errors_as_given:
            return self.width_ratio
        fitted = self._in_blocks(self.normal.over_tau_alone, self.targets)
        return self._wider_than_plugin(self.target_scale.interval(fitted))

    def _wider_than_plugin(self, interval: Interval[Array]) -> Array:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(interval.width / self.plugin.width)

    @cached_property
    def variance_parts(self) -> VarianceParts:
        return self.methods.integrated.variance_parts(self.targets)

    @cached_property
    def mu(self) -> ByMethod[Interval[float]]:
        return self.by_method(self._fixed.population_mean(), self.scale)[0]

    @property
    def centre(self) -> float:
        """What the groups' results are above or below."""
        return 0.0 if self.settings.effects else self.mu[self.leading_method].estimate

    @cached_property
    def side(self) -> Array:
        """1 for a group whose interval for θ − μ lies wholly above zero, −1 for one below it, and else 0."""
        posterior, sure = self.methods[self.leading_method], (1 + self.settings.level) / 2
        centre = None if self.settings.effects else self._fixed.population_mean()
        above, below = posterior.either_side(self.targets, centre)
        return np.asarray((above > sure).astype(np.int8) - (below > sure))

    @property
    def departures(self) -> Array:
        """Each mean less its fixed part by the plug-in. A count's is that of its working response."""
        if not self.groups.counted:
            centres = self.methods.plugin.interval(self._fixed.centres(), self.settings.level).estimate
            return np.asarray(self.groups.mean - centres)
        from .counts.setup import counts_of

        theta = self._both("plugin")[0].estimate
        with np.errstate(all="ignore"):
            own = theta + counts_of(self.groups).score(theta) * self.se**2
            return np.asarray(own - self.scale.forward(self.mu.plugin.estimate))

    @property
    def population(self) -> dict[str, ByMethod[Interval[float]]]:
        return {"centre μ": self.mu, "new group": self.new_group}

    @property
    def new_target(self) -> Quantities:
        return self._fixed.new_group(effect=self.settings.effects)

    @cached_property
    def new_group(self) -> ByMethod[Interval[float]]:
        return self.by_method(self.new_target, self.target_scale)[0]

    @cached_property
    def coefficients(self) -> dict[str, ByMethod[Interval[float]]]:
        if not self.groups.covariates:
            return {}
        names = ["(intercept)", *self.groups.covariates]
        return dict(zip(names, self.by_method(self._fixed.coefficients()), strict=True))

    def by_method(
        self, of: Quantities, scale: Scale = IDENTITY, **instead: Posterior
    ) -> list[ByMethod[Interval[float]]]:
        """For each quantity. `instead` gives a method a posterior other than its usual one."""
        found = {
            name: scale.interval((instead.get(name) or self.methods[name]).interval(of, self.settings.level))
            for name in self.methods.names
        }
        return [ByMethod({name: each.at(i) for name, each in found.items()}) for i in range(len(of.x))]


def require_fit(value: object, field: str = "fit") -> None:
    if not isinstance(value, Pooling):
        raise field_error(field, f"must be one fit, as pool returns it, not {type(value).__name__}")
