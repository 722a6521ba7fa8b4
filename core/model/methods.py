"""The methods, in the order that they are shown. Users' fits and the coverage simulation both come here."""

import math
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from ..errors import field_error
from ..numerics.arrays import Array
from ..numerics.interval import Interval
from ..vocabulary import ESTIMATORS
from .estimators import estimate
from .integration import Integral
from .likelihood import Likelihood
from .pooled import Pooled
from .posterior import Posterior
from .priors import Prior
from .quantities import Quantities
from .regression import WIDEST_RATIO, Regression
from .settings import Settings
from .tau import TauDistribution
from .unpooled import Unpooled

T = TypeVar("T")

METHOD_LABELS = {"known": "known τ", "plugin": "plug-in", "integrated": "integrated"}


class ByMethod(dict[str, T]):
    """One result under each pooled method, in order. There is a `known` only where τ² was given."""

    @property
    def known(self) -> T | None:
        return self.get("known")

    @property
    def plugin(self) -> T:
        return self["plugin"]

    @property
    def integrated(self) -> T:
        return self["integrated"]


def method_names(settings: Settings) -> list[str]:
    return [name for name in METHOD_LABELS if name != "known" or settings.tau2 is not None]


class Methods:
    """Each method's posterior, made when first asked for."""

    estimators: tuple[str, ...] = ESTIMATORS

    def __init__(self, likelihood: Likelihood, settings: Settings) -> None:
        self.likelihood, self.settings = likelihood, settings
        self.names = method_names(settings)
        # Effects have no spread at τ = 0, and nor has anything where μ is given.
        self.integral = self.integral_of(
            likelihood.allowing_for_spreads, vanishing=settings.effects or settings.mu is not None
        )
        self.known = None if settings.tau2 is None else self.at_tau(math.sqrt(settings.tau2))
        self._plugins: dict[str, Pooled] = {}

    def __getitem__(self, name: str) -> Posterior:
        posterior: Posterior = getattr(self, name)
        return posterior

    @property
    def proper(self) -> bool:
        """Whether there are groups enough for the prior."""
        return self.integral.tau_moments > 0

    @property
    def between_df(self) -> int:
        return self.integral.model.between_df

    @property
    def raw(self) -> Posterior:
        return self.likelihood.unpooled

    @property
    def plugin(self) -> Pooled:
        return self.estimated_by(self.settings.estimator)

    @cached_property
    def integrated(self) -> Posterior:
        return Pooled.over(self.integral) if self.proper else self.raw

    @cached_property
    def for_differences(self) -> Posterior:
        """`integrated`, on nodes that look closer at τ = 0, where a difference has no spread."""
        return Pooled.over(replace(self.integral, vanishing=True)) if self.proper else self.raw

    @cached_property
    def with_spreads_as_known(self) -> Posterior:
        """`integrated`, less the uncertainty of the spreads."""
        model = self.likelihood.with_spreads_as_known
        if not self.proper:
            return Unpooled(model)
        return Pooled.over(self.integral_of(model, vanishing=self.integral.vanishing))

    @cached_property
    def over_tau_alone(self) -> Posterior:
        """With the standard errors fixed where the plug-in has them."""
        model = self.likelihood.as_reported
        if model.within_squares is not None:
            sigma = self.plugin.sigma.item()
            model = replace(
                model, y=model.y * model.unit / sigma, unit=sigma, within_squares=None, within_df=0
            )
        if not self.proper:
            return Unpooled(model)
        return Pooled.over(self.integral_of(model, vanishing=self.integral.vanishing))

    def at_tau(self, tau: float) -> Pooled:
        return Pooled.at_tau(self.likelihood.as_reported, tau)

    def tau_distribution(self) -> TauDistribution:
        return TauDistribution(self.integral)

    def estimate(self, estimator: str) -> float:
        return float(self.estimated_by(estimator).tau.item())

    def across(self, taus: Array, of: Quantities) -> Interval[Array]:
        """One quantity at each τ in turn, and the plug-in's σ. The values of τ take the place of datasets."""
        model, sigma = self.likelihood.as_reported, self.plugin.sigma
        return Pooled.at(model, taus / sigma, np.full(taus.size, sigma / model.unit)).interval(
            of, self.settings.level
        )

    def estimated_by(self, estimator: str) -> Pooled:
        if estimator not in self._plugins:
            model = self.likelihood.as_reported
            self._plugins[estimator] = Pooled.at(model, *estimate(model, estimator))
        return self._plugins[estimator]

    def integral_of(self, model: Regression, *, vanishing: bool = False) -> Integral:
        return integral_of(model, self.settings.prior, self.settings.level, vanishing=vanishing)


def integral_of(model: Regression, prior: Prior, level: float, *, vanishing: bool) -> Integral:
    if prior.scale is not None and abs(math.log(prior.scale / model.unit)) > math.log(WIDEST_RATIO):
        raise field_error("prior", "the scale is over 1e20 times larger or smaller than the standard errors")
    return Integral(model, prior.in_units_of(model.unit), level, vanishing)
