"""The model for means within parents. Their noise is treated as it is at one level."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
lazy from scipy import special

from ....data.groups import Groups
from ....errors import field_error
from ....numerics.arrays import Array
from ....numerics.interval import Interval
from ....numerics.quadrature import weighted_quantile
from ...components import Component
from ...interface import Posterior, Simulated, TauPosterior
from ...left_out import LEFT_OUT
from ...settings import Settings
from ...targets import Quantities
from ..likelihood import NormalLikelihood
from ..methods import Methods
from ..model import NormalModel
from ..pooled import Pooled
from ..regression import Regression
from ..unpooled import Unpooled
from .estimators import estimate
from .integration import NestedIntegral
from .pooled import NestedPooled
from .regression import NestedRegression

ESTIMATORS = ("reml", "ml")
# Quantiles of the shares of variance are read off about this many nodes along each axis.
_NODES_FOR_SHARES = 100
_TAIL_LEVEL = 0.999
_SOLE_SUPPORT = 1e-8


class NestedMethods(Methods):
    def __init__(self, likelihood: NormalLikelihood, parent: Array, settings: Settings) -> None:
        super().__init__(likelihood, settings)
        self._parent, self._estimates = parent, dict[str, NestedPooled]()
        self.as_reported = NestedRegression(likelihood.as_reported, parent)
        self.over_both = self._integral(likelihood.allowing_for_spreads)

    def _integral(self, model: Regression) -> NestedIntegral:
        prior = self.integral_of(model).prior
        return NestedIntegral(
            NestedRegression(model, self._parent), prior, self.settings.level, self.integral.vanishing
        )

    @property
    def proper(self) -> bool:
        return self.over_both.tau_moments > 0

    @cached_property
    def integrated(self) -> Posterior:
        return NestedPooled.of_integral(self.over_both) if self.proper else self.raw

    @cached_property
    def for_differences(self) -> Posterior:
        return NestedPooled.of_integral(replace(self.over_both, vanishing=True)) if self.proper else self.raw

    def _over_tau(self, model: Regression) -> Posterior:
        return NestedPooled.of_integral(self._integral(model)) if self.proper else Unpooled(model)

    def at_tau(self, tau: float) -> NestedPooled:
        """τ_parent is integrated out or, where the parents are too few, estimated."""
        model = self.likelihood.as_reported.at_sigma(
            Pooled.at_tau(self.likelihood.as_reported, tau).sigma.item()
        )
        integral = replace(self._integral(model), ratio=tau / model.unit)
        if integral.tau_moments > 0:
            return NestedPooled.of_integral(integral)
        return NestedPooled.at_ratios(integral.nested, *estimate(integral.nested, "reml", integral.ratio))

    def at_both(self, model: Regression, tau: float, tau_parent: float) -> NestedPooled:
        """Of a regression whose σ is known."""
        return NestedPooled.at_ratios(
            NestedRegression(model, self._parent), tau / model.unit, tau_parent / model.unit, 1.0
        )

    def estimated_by(self, estimator: str) -> NestedPooled:
        if estimator not in self._estimates:
            self._estimates[estimator] = NestedPooled.at_ratios(
                self.as_reported, *estimate(self.as_reported, estimator)
            )
        return self._estimates[estimator]


@dataclass(eq=False)
class ParentLevel:
    methods: NestedMethods
    estimators: tuple[str, ...] = ESTIMATORS

    @property
    def proper(self) -> bool:
        return self.methods.proper

    @cached_property
    def tau(self) -> TauPosterior:
        return self.methods.over_both.marginal(1)

    def estimate_tau(self, estimator: str) -> float:
        return self.methods.estimated_by(estimator).tau_parent


class NestedModel(NormalModel):
    estimators = ESTIMATORS
    usual_datasets = 200
    parent_level: ParentLevel

    def __init__(self, groups: Groups, pooled: Array, settings: Settings) -> None:
        if settings.estimator not in ESTIMATORS:
            raise field_error("estimator", f"with parents it must be reml or ml, not {settings.estimator}")
        assert groups.nesting is not None
        self._parent = groups.nesting.parent[pooled]
        super().__init__(groups, pooled, settings)
        self.parent_level = ParentLevel(self.methods)

    @cached_property
    def methods(self) -> NestedMethods:
        return NestedMethods(self.likelihood, self._parent, self._settings)

    @cached_property
    def tau(self) -> TauPosterior:
        return self.methods.over_both.marginal(0)

    @property
    def _plugin(self) -> NestedPooled:
        return self.methods.estimated_by(self._settings.estimator)

    def across(self, taus: Array, of: Quantities) -> Interval[Array]:
        """At the plug-in's σ and τ_parent."""
        model = self.likelihood.as_reported.at_sigma(self._plugin.sigma.item())
        posteriors = (self.methods.at_both(model, tau, self._plugin.tau_parent) for tau in taus)
        return Interval(*np.hstack([each.interval(of, self._settings.level).parts() for each in posteriors]))

    def sigma_components(self, tau: float) -> dict[str, Component]:
        """σ, and each level's share of the variance: of one observation, or else of a typical mean."""
        found = {name: each for name, each in super().sigma_components(tau).items() if name == "sigma"}
        w = self.standard_errors("plugin")[self._pooled] ** -2
        # Higgins and Thompson's (2002) typical se², which makes the shares those of I².
        noise = (
            found["sigma"].plugin ** 2
            if found
            else (w.size - 1) / (w.sum() - w @ w / w.sum())
            if w.size > 1
            else 1 / w[0]
        )
        plugin = _shares(np.array(tau**2), np.array(self._plugin.tau_parent**2), noise)
        posterior = [[math.nan] * 3] * 2
        if self.proper:
            integral, chances = self.methods.over_both, 0.5 + self._settings.level * np.array([0, -0.5, 0.5])
            r, q, _, sigma, log_mass = integral.closely(_NODES_FOR_SHARES)
            mass, sigma = special.softmax(log_mass), sigma * integral.nested.model.unit
            if self.likelihood.integrates_sigma:
                found["sigma"] = Component(
                    found["sigma"].plugin, *weighted_quantile(sigma, mass, chances).tolist()
                )
            shares = _shares(
                r[:, None] ** 2, q**2, 1 if self.likelihood.integrates_sigma else noise / sigma.flat[0] ** 2
            )
            posterior = [weighted_quantile(share, mass.sum(axis=2), chances).tolist() for share in shares]
        names = "group_share", "parent_share"
        return found | {
            name: Component(float(at), *rest) for name, at, rest in zip(names, plugin, posterior, strict=True)
        }

    def outlier_p_values(self, below: float) -> dict[int, float]:
        integral, groups = self.methods.over_both, np.flatnonzero(self._pooled)
        if not self.proper or integral.moments[0] <= 1 or self.between_df < 2:
            return {}
        # Each mean against what the rest predict of it, at the plug-in's estimates.
        theta = self._plugin.interval(self.own_values.take(groups), self._settings.level)
        se2 = self.standard_errors("plugin")[groups] ** 2
        left = se2 - theta.sd**2
        extremity = np.where(left > _SOLE_SUPPORT * se2, (self._groups.mean[groups] - theta.estimate) ** 2, 0)
        p_values = {}
        for row in np.argsort(-extremity / np.maximum(left, _SOLE_SUPPORT * se2))[:LEFT_OUT].tolist():
            rest = replace(integral, nested=integral.nested.without(row), level=_TAIL_LEVEL)
            if not extremity[row] or rest.tau_moments <= 0:
                continue
            model = integral.nested.model
            unseen = Quantities.of_rows(0.0, model.x[[row]], np.array([-1]), self._parent[[row]])
            predicted = NestedPooled.of_integral(rest).mixture(unseen, error=model.own_variance[0, row])
            above = predicted.above(model.unit * model.y[:, row]).item()
            p_values[int(groups[row])] = p_value = min(1.0, 2 * groups.size * min(above, 1 - above))
            if p_value >= min(below, 1):
                break
        return p_values

    def simulate(self, tau: float, datasets: int, random: np.random.Generator) -> Iterator[Simulated]:
        """With τ_parent at its posterior median, or else at the plug-in's."""
        self.methods.at_tau(tau)
        level = self.parent_level
        tau_parent = float(level.tau.quantile(np.array(0.5))) if self.proper else self._plugin.tau_parent
        settings = Settings(prior=self._settings.prior, level=self._settings.level)
        (targets, centre) = self._about_zero()
        for _ in range(datasets):
            ((likelihood, truth),) = self.likelihood.simulate(tau, 1, random)
            effects = tau_parent * random.standard_normal(self._parent.max() + 1)[self._parent]
            likelihood = replace(likelihood, y=likelihood.y + likelihood.with_slopes(effects[None], 0))
            methods = NestedMethods(likelihood, self._parent, settings)
            posteriors: dict[str, Posterior] = {
                "raw": methods.raw,
                "complete": Pooled.at_tau(likelihood.as_reported, 0),
                "known": methods.at_both(likelihood.at_true_variances, tau, tau_parent),
                "plugin_reml": methods.plugin,
                "integrated": methods.integrated,
            }
            zeros = {"reml": int(methods.plugin.tau[0] == 0)}
            yield Simulated(posteriors, targets, truth + effects, centre, 0.0, zeros)


def _shares(tau2: Array, tau_parent2: Array, noise: float) -> tuple[Array, Array]:
    total = tau2 + tau_parent2 + noise
    return tau2 / total, tau_parent2 / total
