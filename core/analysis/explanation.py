"""Why one group's integrated interval differs from its plug-in one."""

from dataclasses import dataclass

import numpy as np

from ..fit import Fit
from ..model.integration import Nodes
from ..model.posterior import Posterior
from ..numerics.arrays import Array
from ..numerics.interval import Interval
from ..numerics.normal import z_value
from .notes import needs_scale


@dataclass(frozen=True, eq=False)
class Explanation:
    name: str
    plugin: Interval[float]
    integrated: Interval[float]
    # The integrated variance: the group's own noise, the centre's uncertainty, and τ's.
    own: float
    centre: float
    from_tau: float
    # The two densities over x.
    x: Array
    plugin_density: Array
    integrated_density: Array
    # The estimate and its interval, were τ known to be each of these.
    tau: Array
    given_tau: Interval[Array]


def explain(fit: Fit, name: str, points: int = 61) -> Explanation:
    index, mixed = fit.groups.index(name), fit.methods.integrated
    if not isinstance(mixed, Posterior):
        raise needs_scale(fit)
    target, level, unit = fit.targets.take([index]), fit.settings.level, fit.design.unit
    plugin, integrated = (method.interval(target, level).at(0) for method in (fit.plugin_posterior, mixed))
    extent = mixed.interval(target, max(level, 0.99)).at(0)
    x = np.linspace(min(extent.lower, plugin.lower), max(extent.upper, plugin.upper), points)
    densities = (
        method.mixture(target).density(x - target.origin) for method in (fit.plugin_posterior, mixed)
    )

    tau = np.linspace(0, max(fit.tau.upper, 1.1 * fit.tau.plugin), points // 2)
    sigma = fit.plugin_posterior.nodes.sigma
    ratio = tau[None] / unit / sigma.item()
    trace = Posterior(
        fit.design, Nodes(ratio, fit.design.model.solve(ratio), sigma, np.ones((*ratio.shape, 1)))
    )
    given = trace.mixture(target)
    mean, sd = given.mean[0] + target.origin, given.sd[0]
    given_tau = Interval(mean, sd, mean - z_value(level) * sd, mean + z_value(level) * sd)
    own, centre, from_tau = (float(part[0]) for part in mixed.variance_parts(target))
    return Explanation(
        fit.groups.names[index],
        plugin,
        integrated,
        own,
        centre,
        from_tau,
        x,
        next(densities),
        next(densities),
        tau,
        given_tau,
    )
