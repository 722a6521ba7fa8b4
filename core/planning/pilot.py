"""Planning from pilot data. τ, and perhaps σ, are uncertain, so every verdict comes from their posterior."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from ..analysis.notes import needs_scale
from ..data.forms import CORRELATIONS
from ..data.scales import LOGIT
from ..errors import field_error
from ..model.components import SigmaPoints
from ..model.interface import JointPosterior, TauPosterior
from ..model.pooling import HoldsPooling, Pooling, pooling_of
from ..numbers import Number, proportion
from ..numerics.arrays import Array
from ..numerics.quadrature import weighted_quantile
from ..numerics.roots import find_roots
from ..records import Record, named
from .assurance import USUAL_ASSURANCE, Simulation
from .charts import Sketch
from .correlation import LARGEST_CV, Correlation
from .planned import Planned
from .rates import Rate
from .search import Design
from .sizes import Plan, plan
from .target import Target, quantity_of
from .variance_curve import ARMS

# Points of the joint posterior with less than this share of the average mass are left out of summaries.
_LIGHT = 1e-3
# Beside a σ of its own, τ is held as these quantiles.
_TAU_SHARES = (np.arange(400) + 0.5) / 400


class PilotPlan(Planned):
    """Its design is the least that meets the target with posterior probability `assurance`."""

    def __init__(
        self,
        plugin: Plan,
        simulation: Simulation,
        tau: TauPosterior,
        sigma: SigmaPoints | None,
        point_estimate: str,
    ) -> None:
        """`sigma` is that of the group planned for; None where it is the one σ, estimated jointly with τ.

        `point_estimate` names the τ of `plugin`: the posterior median stands in where the plug-in has none.
        """
        self.plugin, self.tau, self.sigma, self.point_estimate = plugin, tau, sigma, point_estimate
        self.simulation, self.assurance = simulation, simulation.assurance
        self.target = plugin.target
        self.dependence = plugin.dependence
        self.scope = plugin.scope
        self.have = plugin.have
        self.rate = plugin.rate

    def chance_at(self, n: int, groups: int | None) -> float:
        """The posterior probability that the design would meet the target, were τ² and σ² then known."""
        return self._chance(self.target, n, groups)

    def _values(self, target: Target, n: float, groups: float | None) -> Array:
        """The precision at each of `_points`."""
        tau2, sigma2, _ = self._points
        worth = np.asarray(self.dependence.worth(n, tau2, sigma2), float)
        return np.asarray(target.measure(tau2, sigma2, worth if n else 0, groups))

    def meets_at(self, n: int, groups: int | None) -> bool:
        return self.chance_at(n, groups) >= self.assurance

    def _chance(self, target: Target, n: int, groups: float | None) -> float:
        if self.dependence.size_cv:
            return float(self._points[2] @ (self._values(target, n, groups) <= float(target.value)))
        worth = float(self.dependence.effective_size(n))
        for_reliability, variance = target.kind == "reliability", float(target.variance)
        if target.quantity == "difference":
            variance, groups = variance / 2, None
        variance /= target.arms
        if worth == 0:
            return 0.0 if groups or for_reliability else float(self.tau.below(np.asarray(variance**0.5)))

        def just_met(sigma: Array) -> Array:
            """The τ at which the target is met exactly."""
            se2 = sigma**2 / worth
            if for_reliability:
                return np.asarray(np.sqrt(se2 * float(target.value / (1 - target.value))))
            if target.of_centres:
                return np.asarray(np.sqrt(np.maximum(0, variance * (groups or 1) - se2)))
            room = se2 * np.maximum(0, variance - (se2 / groups if groups else 0))
            return np.asarray(
                np.sqrt(np.divide(room, se2 - variance, out=np.full_like(se2, np.inf), where=se2 > variance))
            )

        if self.sigma is None:
            corners = [] if for_reliability else [math.sqrt(variance * worth * k) for k in {1, groups or 1}]
            assert isinstance(self.tau, JointPosterior)
            below = self.tau.below_curve(just_met, corners)
        else:
            below = float(self.tau.below(just_met(self.sigma.sigma)) @ self.sigma.mass)
        # The hard case for reliability is a small τ; for every other target it is a large one.
        return 1 - below if for_reliability else below

    @cached_property
    def design(self) -> Design:
        def error(n: int, groups: int) -> float:
            return float(
                weighted_quantile(
                    self._values(self.target, n, groups), self._points[2], np.array(self.assurance)
                )
            )

        return self.scope.solve(self.meets_at, error, self.plugin.design)

    @property
    def known_design(self) -> Design:
        return self.plugin.design

    @cached_property
    def _points(self) -> tuple[Array, Array, Array]:
        """τ², σ² and their mass."""
        tau, sigma, mass = self.tau.grid_tau, self.tau.sigma[:, None], self.tau.grid_mass
        if self.sigma is not None:
            tau, sigma = weighted_quantile(tau, mass, _TAU_SHARES), self.sigma.sigma[:, None]
            mass = np.outer(self.sigma.mass, np.full(tau.size, 1 / tau.size))
        matters = mass > _LIGHT / mass.size
        tau, sigma = (np.broadcast_to(values, mass.shape)[matters] for values in (tau, sigma))
        return tau**2, sigma**2, mass[matters] / mass[matters].sum()

    def truths(self, first: Array, second: Array) -> tuple[Array, Array]:
        if self.sigma is not None:
            tau = weighted_quantile(self.tau.grid_tau, self.tau.grid_mass, first)
            return tau, weighted_quantile(self.sigma.sigma, self.sigma.mass, second)
        assert isinstance(self.tau, JointPosterior)
        return self.tau.joint_quantile(first, second)

    def gain_in(self, target: Target, n: int) -> float:
        """Its posterior mean."""
        now, after = (self._values(target, size, self.groups) for size in (n, n + 1))
        return abs(float((now - after) @ self._points[2]))

    def _assured_floor(self, target: Target) -> float | None:
        """The best goal that any design in the scope meets with probability `assurance`."""
        scope = self.scope
        groups, n = scope.groups or (scope.most_groups if scope.counts_groups else None), scope.largest_size
        if scope.size and scope.sought == "groups":
            limited, n = not target.of_centres, scope.size
        else:
            limited = bool(scope.groups if target.of_centres else self.dependence.ceiling)
        if not limited:
            return None

        def excess(goal: Array) -> Array:
            chance = self._chance(replace(target, value=Fraction(goal.item())), n, groups)
            return np.array([chance - self.assurance])

        values = self._values(target, n, groups)
        low, high = values.min(keepdims=True), values.max(keepdims=True)
        if target.kind == "reliability":
            high = np.minimum(high, np.nextafter(1, 0))
        if (at_low := excess(low)) * (at_high := excess(high)) >= 0:
            return float((low if abs(at_low) < abs(at_high) else high).item())
        return float(find_roots(excess, low, high, at_low, at_high).item())

    @cached_property
    def floor(self) -> float:
        return self._assured_floor(replace(self.target, kind="variance")) or 0.0

    @cached_property
    def target_floor(self) -> float | None:
        return self._assured_floor(self.target)

    def _doubt(self, n: Array, groups: Array | None) -> tuple[Array, Array]:
        tails, mass = np.sort([1 - self.assurance, self.assurance]), self._points[2]
        ends = [
            weighted_quantile(
                self._values(self.target, size, None if groups is None else groups[k]), mass, tails
            )
            for k, size in enumerate(n)
        ]
        return np.array(ends)[:, 0], np.array(ends)[:, 1]

    def caption(self) -> str:
        return (
            f"{self.plugin.caption()} Those are the pilot's estimates; the assurance is {self.assurance:g}."
        )

    def sketch(self) -> Sketch:
        return self.plugin.sketch()._replace(floor=self.target_floor, assured=self.design, doubt=self._doubt)

    def record(self) -> Record:
        plugin = self.plugin
        return {
            **plugin.known_record(),
            **named(
                self,
                "meets",
                "more",
                "groups_needed",
                "n_needed",
                "gain",
                "floor",
                "target_gain",
                "target_floor",
            ),
            **named(self, "assurance", "point_estimate"),
            "n_assured": self.n,
            "groups_assured": self.groups,
            "plugin_assurance": self.chance_at(plugin.n or 0, plugin.groups) if plugin.found else None,
            "have_assurance": None
            if self.have is None or self.meets is None
            else self.chance_at(self.have, self.groups),
            **self.simulated_record(),
        }


def refuse_nested(fit: Pooling) -> None:
    if fit.groups.nesting:
        raise field_error(
            "parent",
            "plans are for groups at one level, so nested ones cannot be the pilot; give τ² and σ² alone",
        )


def planning_rate(fit: Pooling, rate: Number | Rate | None = None) -> Rate:
    """That of a typical group of counts, unless one is given."""
    if not fit.groups.of_rates:
        raise field_error("rate", f"goes with counts, and these are {fit.groups.form.title}")
    if rate is None:
        if not fit.proper and math.isinf(fit.tau.plugin):
            raise needs_scale(fit)
        rate = (fit.mu.integrated if fit.proper else fit.mu.plugin).estimate
    return Rate.of(rate, binomial=fit.scale is LOGIT)


def planning_sigma2(fit: Pooling) -> float:
    if fit.groups.of_rates:
        return float(planning_rate(fit).sigma2)
    if fit.groups.form is CORRELATIONS:
        return 1.0
    if fit.groups.two_arms:
        raise field_error(
            "sigma2", "needed for two arms: give n times an effect's se², for n in both together"
        )
    if "sigma" not in fit.components:
        raise field_error(
            "sigma2", "needed, since standard errors alone do not say what one observation is worth"
        )
    return fit.sigma2 or fit.components["sigma"].plugin ** 2


def planning_dependence(
    fit: Pooling, correlation: Number | None = None, ar1: Number | None = None
) -> Correlation:
    """What n observations are worth, at the σ² of `planning_sigma2`."""
    return replace(Correlation.of(correlation, ar1), lost=3 if fit.groups.form is CORRELATIONS else 0)


def plan_like(
    fit: Pooling, *, sigma2: Number | None = None, rate: Number | Rate | None = None, **options: Any
) -> Plan:
    """For groups as noisy and as unequal as these, but for a `sigma2` or a `size_cv`."""
    if sigma2 is None and (rate is not None or fit.groups.of_rates):
        rate = planning_rate(fit, rate)
    elif sigma2 is None:
        dependence = planning_dependence(fit, options.pop("correlation", None), options.pop("ar1", None))
        options["correlation"], sigma2 = dependence, planning_sigma2(fit)
    sizes = fit.groups.weight[fit.groups.weight > 0]
    of_centres = quantity_of(options.get("for_"), detecting=options.get("detect") is not None) in ARMS
    if of_centres and options.get("size_cv") is None and sizes.size > 1:
        options["size_cv"] = min(round(float(sizes.std(ddof=1) / sizes.mean()), 2), LARGEST_CV)
    return plan(sigma2=sigma2, rate=rate, **options)


def plan_from_pilot(
    fit: Pooling | HoldsPooling,
    *,
    assurance: Number = USUAL_ASSURANCE,
    sigma2: Number | None = None,
    rate: Number | Rate | None = None,
    **options: Any,
) -> PilotPlan:
    """`options` are the target and the other arguments of `plan`. A `sigma2` replaces the pilot's own."""
    fit = pooling_of(fit)
    refuse_nested(fit)
    for name in options.keys() & {"tau2", "icc", "total_sd"}:
        raise field_error(name, "cannot be used with pilot data, which estimate it; call plan instead")
    if "prior" in options:
        raise field_error("prior", "belongs to the pilot's fit; give it to pool")
    if sigma2 is None:
        sigma2 = fit.settings.sigma2
    if sigma2 is not None and rate is not None:
        raise field_error("rate", "cannot be used with σ², which it sets")
    if not fit.proper:
        raise needs_scale(fit)
    at_median = math.isinf(fit.tau.plugin)
    options = {
        "level": fit.settings.level,
        "tau2": (fit.tau.median if at_median else fit.tau.plugin) ** 2,
    } | options
    at_plugin = plan_like(fit, sigma2=sigma2, rate=rate, **options)
    estimated = sigma2 is None and fit.model.noise.kind != "known"
    sigma = fit.model.sigma_of_new_group() if estimated else SigmaPoints.of(float(at_plugin.sigma2))
    if estimated and options.get("estimate_sigma"):
        raise field_error("estimate_sigma", "is not needed, since the study estimates σ as the pilot does")
    simulation = replace(
        at_plugin.simulation,
        assurance=proportion(assurance, "assurance"),
        prior=fit.settings.prior,
        estimate_sigma=estimated or at_plugin.simulation.estimate_sigma,
    )
    return PilotPlan(at_plugin, simulation, fit.model.tau, sigma, "median" if at_median else "plug-in")
