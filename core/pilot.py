"""Planning from pilot data, where τ (and perhaps σ) is itself uncertain."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .arrays import Array
from .fit import Fit
from .notes import needs_scale
from .numbers import Number, bad, proportion
from .planning import Plan, plan, pooled_variance, smallest_size
from .tau import TauDistribution, weighted_quantile


@dataclass(frozen=True, eq=False)
class PilotPlan:
    plugin: Plan
    assurance: float
    tau: TauDistribution
    sigma2: Array  # one for each of the τ distribution's values of σ

    def probability(self, n: int) -> float:
        """The posterior probability that n observations meet the target."""
        target, groups = self.plugin.target, self.plugin.groups
        if n == 0:
            hopeless = groups or target.kind == "reliability"
            return 0.0 if hopeless else float(self.tau.below(np.sqrt([float(target.variance(0))])))
        se2 = self.sigma2 / float(self.plugin.dependence.effective_size(n))
        if target.kind == "reliability":
            # The hard case here is a small τ; for every other target it is a large one.
            return 1 - float(self.tau.below(np.sqrt(se2 * float(target.value / (1 - target.value)))))
        limit = float(target.variance(0))
        room = np.maximum(0, limit - (se2 / groups if groups else 0))
        tau2 = np.divide(se2 * room, se2 - limit, out=np.full_like(se2, np.inf), where=se2 > limit)
        return float(self.tau.below(np.sqrt(tau2)))

    @cached_property
    def n(self) -> int | None:
        """The smallest n that meets the target with probability `assurance`."""
        return smallest_size(lambda n: self.probability(n) >= self.assurance, self.plugin.dependence)

    def band(self, n: Array) -> tuple[Array, Array]:
        """The variance at each n, at its posterior quantiles 1 − assurance and assurance, for drawing."""
        tails = np.sort([1 - self.assurance, self.assurance])
        matters = self.tau.grid_mass > 1e-3 / self.tau.grid_mass.size
        tau2, mass = self.tau.grid_tau[matters] ** 2, self.tau.grid_mass[matters]
        sigma2 = np.broadcast_to(self.sigma2[:, None], matters.shape)[matters]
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
        raise bad(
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
    each = tau.sigma**2 if fit.sigma_estimated else np.array([sigma2])
    return PilotPlan(at_plugin, proportion(assurance, "assurance"), tau, each)
