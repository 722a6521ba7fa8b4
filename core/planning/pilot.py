"""Planning from pilot data, where τ (and perhaps σ) is itself uncertain."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..analysis.notes import needs_scale
from ..errors import field_error
from ..fit import Fit
from ..model.tau import TauDistribution, weighted_quantile
from ..numbers import Number, proportion
from ..numerics.arrays import Array
from .sizes import Plan, plan, pooled_variance, smallest_size


@dataclass(frozen=True, eq=False)
class PilotPlan:
    plugin: Plan
    assurance: float
    tau: TauDistribution
    sigma_estimated: bool

    def probability(self, n: int) -> float:
        """The posterior probability that n observations meet the target."""
        target, groups = self.plugin.target, self.plugin.groups
        for_reliability, variance = target.kind == "reliability", float(target.variance(0))
        if n == 0:
            return 0.0 if groups or for_reliability else float(self.tau.below(np.sqrt(variance)))
        worth = float(self.plugin.dependence.effective_size(n))

        def just_met(sigma: Array) -> Array:
            """The τ at which the target is met exactly."""
            se2 = sigma**2 / worth
            if for_reliability:
                return np.asarray(np.sqrt(se2 * float(target.value / (1 - target.value))))
            room = se2 * np.maximum(0, variance - (se2 / groups if groups else 0))
            return np.asarray(
                np.sqrt(np.divide(room, se2 - variance, out=np.full_like(se2, np.inf), where=se2 > variance))
            )

        if self.sigma_estimated:
            corners = [] if for_reliability else [math.sqrt(variance * worth * k) for k in {1, groups or 1}]
            below = self.tau.below_curve(just_met, corners)
        else:
            below = float(self.tau.below(just_met(np.sqrt([float(self.plugin.sigma2)])))[0])
        # The hard case for reliability is a small τ; for every other target it is a large one.
        return 1 - below if for_reliability else below

    @cached_property
    def n(self) -> int | None:
        """The smallest n that meets the target with probability `assurance`."""
        return smallest_size(lambda n: self.probability(n) >= self.assurance, self.plugin.dependence)

    def band(self, n: Array) -> tuple[Array, Array]:
        """The variance at each n, at its posterior quantiles 1 − assurance and assurance, for drawing."""
        tails = np.sort([1 - self.assurance, self.assurance])
        matters = self.tau.grid_mass > 1e-3 / self.tau.grid_mass.size
        tau2, mass = self.tau.grid_tau[matters] ** 2, self.tau.grid_mass[matters]
        each = self.tau.sigma[:, None] ** 2 if self.sigma_estimated else float(self.plugin.sigma2)
        sigma2 = np.broadcast_to(each, matters.shape)[matters]
        ends = [
            weighted_quantile(pooled_variance(tau2, sigma2 / size, self.plugin.groups), mass, tails)
            for size in self.plugin.dependence.effective_size(n)
        ]
        return np.array(ends)[:, 0], np.array(ends)[:, 1]


def planning_sigma2(fit: Fit) -> float:
    """The variance of one observation: given, estimated, or implied by sizes and standard errors."""
    if fit.sigma2 is not None:
        return fit.sigma2
    sized = fit.groups.observed & (fit.groups.n > 0)
    if not sized.any():
        raise field_error(
            "sigma2", "needed to plan, since standard errors alone do not say what one observation is worth"
        )
    n = fit.groups.n[sized]
    return float(np.average(n * fit.se[sized] ** 2, weights=n))


def plan_from_pilot(fit: Fit, *, assurance: Number = 0.9, **options: Any) -> PilotPlan:
    """`options` are the target and the other arguments of `plan`."""
    sigma2, tau = planning_sigma2(fit), fit.tau.distribution
    at_plugin = plan(tau2=fit.tau.plugin**2, sigma2=sigma2, **{"level": fit.settings.level, **options})
    if tau is None:
        raise needs_scale(fit)
    return PilotPlan(at_plugin, proportion(assurance, "assurance"), tau, fit.sigma_estimated)
