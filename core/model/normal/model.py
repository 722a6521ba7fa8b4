"""The model for means, and for effect sizes with standard errors."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from ...data.groups import Groups
from ...data.scales import LOG
from ...numerics.arrays import Array, blocks
from ...numerics.interval import Interval
from ...numerics.normal import z_value
from ...vocabulary import ESTIMATORS
from ..components import Component, SigmaPoints
from ..interface import Contrast, Heterogeneity, Level, Noise, Posterior, Simulated, TauPosterior
from ..left_out import LEFT_OUT, outlier_p_values
from ..settings import Settings
from ..targets import Quantities
from .components import sigma_components
from .diagnostics import heterogeneity, most_extreme, rough_tail_areas, tail_area
from .likelihood import likelihood_of
from .methods import Methods
from .pooled import Pooled
from .spreads import Spreads
from .tau import TauDistribution

# The array elements that a small dataset takes, about as many as its nodes. They set the size of a batch.
_KNOWN_SIGMA_COST, _UNKNOWN_SIGMA_COST = 160, 400
_SIMULATED_ESTIMATORS = ("moment", "reml")


class NormalModel:
    """A `Model`."""

    estimators: tuple[str, ...] = ESTIMATORS
    usual_datasets = 2000
    parent_level: Level | None = None

    def __init__(self, groups: Groups, pooled: Array, settings: Settings) -> None:
        self._groups, self._pooled, self._settings = groups, pooled, settings
        self._apart = groups.observed & ~pooled
        self.likelihood, self.fixed = likelihood_of(groups, pooled, settings)
        # Refuses a prior or a τ² that is out of range.
        _ = self.methods.known

    @cached_property
    def methods(self) -> Methods:
        return Methods(self.likelihood, self._settings)

    @property
    def assumption(self) -> str:
        return (
            "errors taken as known" if self._groups.has_se.any() and self.likelihood.errors_as_given else ""
        )

    @cached_property
    def targets(self) -> Quantities:
        fixed, at_own = self.fixed, self._settings.at_own
        if self._settings.effects:
            return self._setting_apart(fixed.effects(), -fixed.own, -fixed.centre)
        return self._setting_apart(
            fixed.true_values(at_own=at_own), (fixed.own if at_own else fixed.held) - fixed.own
        )

    @property
    def own_values(self) -> Quantities:
        return self._setting_apart(self.fixed.true_values(at_own=True), np.zeros_like(self.fixed.own))

    @cached_property
    def _all_together(self) -> NormalModel:
        return NormalModel(self._groups, self._groups.observed, self._settings)

    def _setting_apart(self, of: Quantities, adjustment: Array, offset: float = 0.0) -> Quantities:
        """A group apart is its own mean plus `adjustment`·β, with the noise that gives its raw interval."""
        if not (apart := self._apart).any():
            return of
        level = self._settings.level
        raw = self._all_together.methods.raw.interval(self._all_together.own_values, level)
        return of._replace(
            origin=np.where(apart, raw.estimate + offset, of.origin),
            x=np.where(apart[:, None], adjustment, of.x),
            parent_signs=np.where(apart[:, None], 0, of.parent_signs),
            signs=np.where(apart[:, None], 0, of.signs),
            noise=np.where(apart, (raw.width / 2 / z_value(level)) ** 2, 0),
        )

    def posterior(self, method: str) -> Posterior:
        found: Posterior = getattr(self.methods, method)
        return found

    @property
    def between_df(self) -> int:
        return self.methods.integral.model.between_df

    @property
    def proper(self) -> bool:
        return self.methods.proper

    @cached_property
    def tau(self) -> TauPosterior:
        return TauDistribution(self.methods.integral)

    def estimate_tau(self, estimator: str) -> float:
        return float(self.methods.estimated_by(estimator).tau.item())

    @property
    def telling_tau(self) -> float:
        return float(np.median(self.standard_errors("plugin")[self._pooled]))

    @property
    def tau_scale(self) -> float:
        return float(f"{max(float(np.std(self._groups.mean[self._pooled])), self.telling_tau):.2g}")

    def across(self, taus: Array, of: Quantities) -> Interval[Array]:
        # At the plug-in's σ, with the values of τ in the place of datasets.
        model, sigma = self.likelihood.as_reported, self.methods.plugin.sigma
        return Pooled.at(model, taus / sigma, np.full(taus.size, sigma / model.unit)).interval(
            of, self._settings.level
        )

    @cached_property
    def noise(self) -> Noise:
        likelihood, groups, spreads = self.likelihood, self._groups, self.likelihood.spreads
        tested = spreads
        if self._settings.sigma2 is not None and groups.residuals is not None and groups.within is None:
            # A given σ² leaves the rows' own sds unused, but they can still be checked.
            tested = Spreads(
                groups.weight, np.nan_to_num(groups.sd**2)[None], np.maximum(groups.n - 1, 0), groups.has_se
            )
        noise = Noise(
            kind=likelihood.spread_model,
            at_common_effect=spreads.at_common_effect is not None,
            df=spreads.pooled_df,
            inequality=float(spreads.inequality[0]),
            skew=spreads.skew,
            zeros=tuple(np.flatnonzero(self._pooled)[spreads.zeros].tolist()),
            slopes=len(likelihood.x) - likelihood.groups,
        )
        if noise.kind == "unequal":
            variance, df = (self._for_every_group(part[0], np.nan) for part in spreads.moderated[:2])
            noise = replace(noise, by_group=(variance, df))
        if tested.testable and not (groups.within and groups.within.leftovers is None):
            noise = replace(noise, p_equal=float(tested.p_equal[0]), sd_range=tested.sd_range)
        return noise

    def _for_every_group(self, of_pooled: Array, otherwise: Array | float) -> Array:
        values = np.full(self._pooled.size, otherwise)
        values[self._pooled] = of_pooled
        return values

    def sigma2(self, method: str) -> float | None:
        if self.likelihood.as_reported.within_squares is None:
            return self._settings.sigma2 or self.likelihood.shared_sigma2
        at_one_tau: Pooled = getattr(self.methods, method)
        return float(at_one_tau.sigma[0] ** 2)

    def sigma_components(self, tau: float) -> dict[str, Component]:
        if (sigma2 := self.sigma2("plugin")) is None:
            n = self._groups.weight[sized := self._pooled & (self._groups.weight > 0)]
            if not n.size:
                return {}
            sigma2 = float(np.average(n * self._groups.se[sized] ** 2, weights=n))
        joint = self.tau if self.proper and isinstance(self.tau, TauDistribution) else None
        return sigma_components(self.likelihood, joint, (tau**2, sigma2), self._settings.level)

    def sigma_of_new_group(self) -> SigmaPoints | None:
        if self.likelihood.shares_one_sigma:
            return None
        # It draws its σ² from the same population as the others.
        spreads = self.likelihood.spreads.moderated
        return SigmaPoints.of(float(spreads.prior_variance[0]), float(spreads.prior_df[0]))

    def standard_errors(self, method: str) -> Array:
        groups, likelihood = self._groups, self.likelihood
        if method == "simulation":
            variance = likelihood.spreads.true_variances()
        elif method == "integrated" and not likelihood.errors_as_given:
            variance = likelihood.own_variance[0]
        else:
            sigma2 = self.sigma2("known" if method == "known" else "plugin") or 1
            variance = np.where(groups.has_se[self._pooled], likelihood.spreads.variance[0], sigma2)
        unpooled = self._all_together.standard_errors("integrated") if self._apart.any() else np.inf
        return self._for_every_group(np.sqrt(variance / likelihood.spreads.size), unpooled)

    def departures(self) -> Array:
        centres = self.methods.plugin.interval(self.fixed.centres(), self._settings.level)
        return np.asarray(self._groups.mean - centres.estimate)

    def compare(self, first: int, second: int, method: str) -> Contrast:
        gap = self.targets.difference(first, second)
        posterior = self.posterior("for_differences" if method == "integrated" else method)
        difference = posterior.interval(gap, self._settings.level).at(0)
        ratio = LOG.interval(difference) if self._groups.scale is LOG else None
        return Contrast(difference, ratio, float(posterior.above(gap, 0)[0]))

    def heterogeneity(self) -> Heterogeneity:
        return heterogeneity(self.methods)

    def outlier_p_values(self, below: float) -> dict[int, float]:
        rows = most_extreme(self.methods, LEFT_OUT)
        rough = rough_tail_areas(self.methods, rows) if rows.size else np.zeros(0)
        return outlier_p_values(
            np.flatnonzero(self._pooled), rows, rough, partial(tail_area, self.methods), below
        )

    def _about_zero(self) -> tuple[Quantities, Quantities]:
        """The pooled groups' true values and the centre, in a simulation."""
        targets = self.fixed.true_values(at_own=self._settings.at_own).take(self._pooled)
        centre = self.fixed.population_mean()
        return targets._replace(origin=0 * targets.origin), centre._replace(origin=0 * centre.origin)

    def simulate(self, tau: float, datasets: int, random: np.random.Generator) -> Iterator[Simulated]:
        # Refuses a τ out of range before any work is done.
        self.methods.at_tau(tau)
        settings = Settings(prior=self._settings.prior, level=self._settings.level)
        targets, centre = self._about_zero()
        cost = _KNOWN_SIGMA_COST if self.likelihood.spread_model == "known" else _UNKNOWN_SIGMA_COST
        for batch in blocks(datasets, max(self.likelihood.x.size, cost)):
            for likelihood, truth in self.likelihood.simulate(tau, batch.stop - batch.start, random):
                methods = Methods(likelihood, settings)
                plugins = {name: methods.estimated_by(name) for name in _SIMULATED_ESTIMATORS}
                posteriors: dict[str, Posterior] = {
                    "raw": methods.raw,
                    "complete": methods.at_tau(0),
                    "known": Pooled.at_tau(likelihood.at_true_variances, tau),
                    **{f"plugin_{name}": plugin for name, plugin in plugins.items()},
                    "plugin_no_centre": plugins["reml"].with_centre_as_known(),
                    "integrated": methods.integrated,
                }
                zeros = {name: int((plugin.tau == 0).sum()) for name, plugin in plugins.items()}
                yield Simulated(posteriors, targets, truth, centre, 0.0, zeros)
