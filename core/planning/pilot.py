"""Planning from pilot data. τ, and perhaps σ, are uncertain, so every verdict comes from their posterior."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..analysis.notes import needs_scale
from ..data.scales import LOGIT
from ..errors import InputError, field_error
from ..model.components import SigmaPoints
from ..model.pooling import Pooling
from ..model.tau import TauDistribution, weighted_quantile
from ..numbers import Number, proportion
from ..numerics.arrays import Array
from ..numerics.roots import find_roots
from ..records import Record, named
from .correlation import Correlation
from .sizes import Plan, Target, plan, rate_variance, smallest_size
from .variance_curve import pooled_variance

if TYPE_CHECKING:
    from ..model.counts.tau import CountTau

# Points of the joint posterior with less than this share of the average mass are left out of summaries.
_LIGHT = 1e-3


@dataclass(frozen=True, eq=False)
class PilotPlan:
    """What depends on the present size, `plugin.have`, is None without it."""

    plugin: Plan
    assurance: float
    tau: "TauDistribution | CountTau"
    # The σ of the group being planned for; None where that is the one σ, estimated jointly with τ.
    sigma: SigmaPoints | None

    def probability(self, n: int) -> float:
        """The posterior probability that n observations meet the target."""
        return self._chance(
            self.plugin.target, float(self.plugin.dependence.effective_size(n)), self.plugin.groups
        )

    def _chance(self, target: Target, worth: float, groups: int | None) -> float:
        for_reliability, variance = target.kind == "reliability", float(target.variance(0))
        if worth == 0:
            return 0.0 if groups or for_reliability else float(self.tau.below(np.sqrt(variance)))

        def just_met(sigma: Array) -> Array:
            """The τ at which the target is met exactly."""
            se2 = sigma**2 / worth
            if for_reliability:
                return np.asarray(np.sqrt(se2 * float(target.value / (1 - target.value))))
            room = se2 * np.maximum(0, variance - (se2 / groups if groups else 0))
            return np.asarray(
                np.sqrt(np.divide(room, se2 - variance, out=np.full_like(se2, np.inf), where=se2 > variance))
            )

        if self.sigma is None:
            corners = [] if for_reliability else [math.sqrt(variance * worth * k) for k in {1, groups or 1}]
            assert isinstance(self.tau, TauDistribution)
            below = self.tau.below_curve(just_met, corners)
        else:
            below = float(self.tau.below(just_met(self.sigma.sigma)) @ self.sigma.mass)
        # The hard case for reliability is a small τ; for every other target it is a large one.
        return 1 - below if for_reliability else below

    @cached_property
    def n(self) -> int | None:
        """The smallest n that meets the target with probability `assurance`."""
        return smallest_size(lambda n: self.probability(n) >= self.assurance, self.plugin.dependence)

    @property
    def meets(self) -> bool | None:
        return None if (have := self.plugin.have) is None else self.probability(have) >= self.assurance

    @property
    def more(self) -> int | None:
        return None if (have := self.plugin.have) is None or self.n is None else max(0, self.n - have)

    @cached_property
    def groups_needed(self) -> int | None:
        """How many groups of the present size meet the target, when they also supply the centre."""
        target, have = self.plugin.target, self.plugin.have
        if not have or target.kind == "reliability":
            return None
        worth = float(self.plugin.dependence.effective_size(have))
        if self._chance(target, worth, None) <= self.assurance:
            return None
        return smallest_size(
            lambda j: j > 0 and self._chance(target, worth, j) >= self.assurance, Correlation()
        )

    @cached_property
    def _points(self) -> tuple[Array, Array, Array]:
        """τ², σ² and their mass."""
        tau, sigma, mass = self.tau.grid_tau, self.tau.sigma[:, None], self.tau.grid_mass
        if self.sigma is not None:
            tau, sigma, mass = tau.ravel(), self.sigma.sigma[:, None], np.outer(self.sigma.mass, mass)
        matters = mass > _LIGHT / mass.size
        tau, sigma = (np.broadcast_to(values, mass.shape)[matters] for values in (tau, sigma))
        return tau**2, sigma**2, mass[matters] / mass[matters].sum()

    @property
    def gain_at(self) -> int | None:
        at = self.n if self.plugin.have is None else self.plugin.have
        return at if at is not None and self.plugin.dependence.allows(at + 1) else None

    def _mean_gain(self, target: Target) -> float | None:
        if (at := self.gain_at) is None:
            return None
        tau2, sigma2, mass = self._points
        now, after = (
            target.measure(tau2, sigma2, float(self.plugin.dependence.effective_size(n)), self.plugin.groups)
            for n in (at, at + 1)
        )
        return abs(float((now - after) @ mass))

    @property
    def gain(self) -> float | None:
        """The posterior mean of the variance that one more observation removes."""
        return self._mean_gain(replace(self.plugin.target, kind="variance"))

    @property
    def target_gain(self) -> float | None:
        return self._mean_gain(self.plugin.target)

    def _assured_floor(self, target: Target) -> float | None:
        """The best goal that any n meets with probability `assurance`."""
        if not (ceiling := self.plugin.dependence.ceiling):
            return None
        worth, groups, (tau2, sigma2, _) = float(ceiling), self.plugin.groups, self._points

        def excess(goal: Array) -> Array:
            chance = self._chance(replace(target, value=Fraction(goal.item())), worth, groups)
            return np.array([chance - self.assurance])

        values = target.measure(tau2, sigma2, worth, groups)
        low, high = values.min(keepdims=True), values.max(keepdims=True)
        if target.kind == "reliability":
            high = np.minimum(high, np.nextafter(1, 0))
        if (at_low := excess(low)) * (at_high := excess(high)) >= 0:
            return float((low if abs(at_low) < abs(at_high) else high).item())
        return float(find_roots(excess, low, high, at_low, at_high).item())

    @cached_property
    def floor(self) -> float:
        return self._assured_floor(replace(self.plugin.target, kind="variance")) or 0.0

    @cached_property
    def target_floor(self) -> float | None:
        return self._assured_floor(self.plugin.target)

    def band(self, n: Array) -> tuple[Array, Array]:
        """The variance at each n, at its posterior quantiles 1 − assurance and assurance, for drawing."""
        tails, (tau2, sigma2, mass) = np.sort([1 - self.assurance, self.assurance]), self._points
        ends = [
            weighted_quantile(pooled_variance(tau2, sigma2 / size, self.plugin.groups), mass, tails)
            for size in self.plugin.dependence.effective_size(n)
        ]
        return np.array(ends)[:, 0], np.array(ends)[:, 1]

    def record(self) -> Record:
        at_plugin, have = self.plugin.n, self.plugin.have
        return {
            **self.plugin.record(),
            **named(self, "meets", "more", "groups_needed", "gain", "floor", "target_gain", "target_floor"),
            "assurance": self.assurance,
            "n_assured": self.n,
            "plugin_assurance": None if at_plugin is None else self.probability(at_plugin),
            "have_assurance": None if have is None else self.probability(have),
        }


def planning_rate(fit: Pooling) -> float:
    """Of a typical group of counts."""
    if not fit.proper and math.isinf(fit.tau.plugin):
        raise needs_scale(fit)
    return (fit.mu.integrated if fit.proper else fit.mu.plugin).estimate


def planning_sigma2(fit: Pooling, rate: Number | None = None) -> float:
    if fit.groups.counted:
        return rate_variance(planning_rate(fit) if rate is None else rate, binomial=fit.scale is LOGIT)
    if rate is not None:
        raise field_error("rate", f"goes with counts, and these are {fit.groups.form.title}")
    if len(fit.groups.form.measures) > 1:
        raise field_error(
            "sigma2", "needed for two arms: give n times an effect's se², for n in both together"
        )
    if (sigma2 := fit.observation_variance) is None:
        raise field_error(
            "sigma2", "needed, since standard errors alone do not say what one observation is worth"
        )
    return sigma2


def plan_from_pilot(
    fit: Pooling,
    *,
    assurance: Number = 0.9,
    sigma2: Number | None = None,
    rate: Number | None = None,
    **options: Any,
) -> PilotPlan:
    """`options` are the target and the other arguments of `plan`. A `sigma2` replaces the pilot's own."""
    if "tau2" in options:
        raise field_error("tau2", "cannot be used with pilot data, which estimate it; call plan instead")
    if sigma2 is None:
        sigma2 = fit.settings.sigma2
    if sigma2 is not None and rate is not None:
        raise field_error("rate", "cannot be used with σ², which it sets")
    typical = planning_sigma2(fit, rate) if sigma2 is None else sigma2
    if math.isinf(fit.tau.plugin):
        raise InputError("too few groups had events for the plug-in to estimate τ; give τ²")
    at_plugin = plan(tau2=fit.tau.plugin**2, sigma2=typical, **{"level": fit.settings.level, **options})
    if (tau := fit.tau.distribution) is None:
        raise needs_scale(fit)
    sigma = None
    if sigma2 is not None or fit.spread_model == "known":
        sigma = SigmaPoints.of(float(typical))
    elif not (likelihood := fit.likelihood).shares_one_sigma:
        # A group yet to be measured draws its σ² from the same population as the others.
        spreads = likelihood.moderated
        df = min(float(spreads.prior_df[0]), likelihood.spreads.pooled_df)
        sigma = SigmaPoints.of(float(spreads.prior_variance[0]), df)
    return PilotPlan(at_plugin, proportion(assurance, "assurance"), tau, sigma)
