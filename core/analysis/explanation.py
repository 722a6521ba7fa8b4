"""Why one group's integrated interval differs from its plug-in one."""

import math
from dataclasses import dataclass

import numpy as np

from ..charts.chart import Charts
from ..charts.densities import against_tau, both_methods
from ..charts.groups import quantity_label
from ..charts.tau import tau_label
from ..errors import InputError, quoted
from ..model.pooling import HoldsPooling, Pooling, pooling_of
from ..numerics.arrays import Array
from ..numerics.interval import Interval
from ..records import Columns, Record
from .basis import OfFit, basis_record, basis_without_known_tau
from .notes import needs_scale

_POINTS = 61


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(OfFit):
    SHOWN = ("name", "own", "centre", "tau", "from_spreads")

    fit: Pooling
    name: str
    plugin: Interval[float]
    integrated: Interval[float]
    # The integrated variance: the group's own noise, the centre's uncertainty, and τ's.
    own: float
    centre: float
    from_tau: float
    # How much of their sum would go if the groups' σ were known.
    from_spreads: float
    # The two densities over x, which is on the fitted scale.
    x: Array
    plugin_density: Array
    integrated_density: Array
    # The estimate and its interval, were τ known to be each of these.
    tau: Array
    given_tau: Interval[Array]

    @property
    def parts(self) -> dict[str, float]:
        return {"own": self.own, "centre": self.centre, "tau": self.from_tau}

    def record(self) -> Record:
        return {
            "name": self.name,
            "plugin": self.plugin.record(),
            "integrated": self.integrated.record(),
            "variance_parts": self.parts,
            "from_spreads": self.from_spreads,
            "given_tau": Columns(tau=self.tau, **self.given_tau.record()),
            **basis_record(self.fit),
        }

    def columns(self) -> Columns:
        row = {"name": self.name, **self.parts, "from_spreads": self.from_spreads}
        return Columns.of_one(row).stating(basis_record(self.fit))

    def caption(self) -> str:
        return f"The parts of one group's variance. {basis_without_known_tau(self.fit)}"

    def charts(self) -> Charts:
        fit, quantity = self.fit, quantity_label(self.fit)
        fitted, labels = fit.scale.title or quantity, (tau_label(fit), quantity)
        return {
            "densities": lambda: both_methods(self.x, self.plugin_density, self.integrated_density, fitted),
            "given-tau": lambda: against_tau(
                self.tau, self.given_tau, fit.tau.plugin, fit.settings.level, labels
            ),
        }


def explain(fit: Pooling | HoldsPooling, name: str) -> Explanation:
    fit = pooling_of(fit)
    index, model, level = fit.groups.index(name), fit.model, fit.settings.level
    if fit.groups.counted and fit.apart[index]:
        raise InputError(f"{quoted(name)} is set apart, so its intervals do not differ")
    if not fit.proper:
        raise needs_scale(fit)
    target = model.targets.take([index])
    at_plugin = model.posterior("plugin")
    over_tau = model.posterior("integrated")
    plugin, integrated = (method.interval(target, level).at(0) for method in (at_plugin, over_tau))
    extent = over_tau.interval(target, max(level, 0.99)).at(0)
    ends = [end for each in (extent, plugin) for end in (each.lower, each.upper) if math.isfinite(end)]
    x = np.linspace(min(ends), max(ends), _POINTS)
    tau = np.linspace(0, max(fit.tau.upper, np.nan_to_num(1.1 * fit.tau.plugin, posinf=0)), _POINTS // 2)
    own, centre, from_tau = (float(part[0]) for part in over_tau.variance_parts(target))
    from_spreads = 0.0
    if fit.model.noise.kind != "known":
        if_known = model.posterior("spreads_known").interval(target, level).at(0)
        from_spreads = max(0.0, integrated.sd**2 - if_known.sd**2)
    return Explanation(
        fit=fit,
        name=fit.names[index],
        plugin=fit.target_scale.interval(plugin),
        integrated=fit.target_scale.interval(integrated),
        own=own,
        centre=centre,
        from_tau=from_tau,
        from_spreads=from_spreads,
        x=x,
        plugin_density=at_plugin.density(target, x),
        integrated_density=over_tau.density(target, x),
        tau=tau,
        given_tau=fit.target_scale.interval(model.across(tau, target)),
    )
