"""Each method's posterior, for one dataset or many. Fits and the coverage simulation both come here."""

import math
from dataclasses import replace
from functools import cached_property

from ...errors import field_error
from ..interface import Posterior
from ..priors import Prior
from ..settings import Settings
from .estimators import estimate
from .integration import Integral
from .likelihood import NormalLikelihood
from .pooled import Pooled
from .regression import WIDEST_RATIO, Regression
from .unpooled import Unpooled


class Methods:
    """Each method's posterior, made when first asked for."""

    def __init__(self, likelihood: NormalLikelihood, settings: Settings) -> None:
        self.likelihood, self.settings = likelihood, settings

        # Effects have no spread at τ = 0, and nor has anything where μ is given.
        self.integral = self.integral_of(
            likelihood.allowing_for_spreads, vanishing=settings.effects or settings.mu is not None
        )
        self._plugins: dict[str, Pooled] = {}

    @cached_property
    def known(self) -> Pooled | None:
        return None if self.settings.tau2 is None else self.at_tau(math.sqrt(self.settings.tau2))

    @property
    def proper(self) -> bool:
        """Whether there are groups enough for the prior."""
        return self.integral.tau_moments > 0

    @cached_property
    def raw(self) -> Posterior:
        likelihood = self.likelihood
        if likelihood.spread_model == "known":
            return Unpooled(likelihood.as_reported)
        if likelihood.shares_one_sigma:
            return Unpooled(likelihood.allowing_for_spreads)
        df = likelihood.with_slopes(likelihood.spreads.moderated.df, likelihood.spreads.pooled_df)
        return Unpooled(likelihood.with_variances(likelihood.own_variance), df)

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
    def spreads_known(self) -> Posterior:
        """`integrated`, less the uncertainty of the spreads."""
        return self._over_tau(self.likelihood.with_spreads_as_known)

    @cached_property
    def tau_alone(self) -> Posterior:
        """With the standard errors fixed where the plug-in has them."""
        return self._over_tau(self.likelihood.as_reported.at_sigma(self.plugin.sigma.item()))

    def _over_tau(self, model: Regression) -> Posterior:
        if not self.proper:
            return Unpooled(model)
        return Pooled.over(self.integral_of(model, vanishing=self.integral.vanishing))

    def at_tau(self, tau: float) -> Pooled:
        return Pooled.at_tau(self.likelihood.as_reported, tau)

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
