"""The model for counts, by their exact likelihood."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np

from ...data.groups import Groups
from ...data.scales import IDENTITY
from ...errors import InputError
from ...numerics.arrays import Array, blocks
from ...numerics.interval import Interval
from ..components import Component
from ..design import design_of
from ..interface import METHOD_LABELS, Contrast, Heterogeneity, Level, Noise, Simulated, TauPosterior
from ..left_out import LEFT_OUT, outlier_p_values
from ..settings import Settings
from ..targets import Quantities
from . import diagnostics, many_datasets
from .adjusted_methods import AdjustedMethods
from .likelihoods import Binomial, Poisson, RateRatio
from .methods import NO_POOLING, CountPosterior, LatticeMethods, Methods, refuse_vast_tau
from .refusals import refuse_separated, refuse_unusable
from .two_by_two import OddsRatio, RiskRatio

_LIKELIHOODS = {kind.name: kind for kind in (Binomial, Poisson, OddsRatio, RiskRatio, RateRatio)}


class GridModel:
    """A `Model`. Its likelihood holds the pooled groups first, and then those apart."""

    estimators: tuple[str, ...] = ("reml", "ml")
    # Each takes longer than a dataset of means does.
    usual_datasets = 200
    # On the log or logit scale, this is rates that differ severalfold.
    tau_scale = 1.0
    noise = Noise()
    parent_level: Level | None = None

    def __init__(self, groups: Groups, pooled: Array, settings: Settings) -> None:
        refuse_unusable(groups, pooled, settings, self.estimators)
        refuse_vast_tau(math.sqrt(settings.tau2 or 0))
        assert groups.measure is not None
        self._groups, self._pooled, self._settings = groups, pooled, settings
        self._order = np.concatenate([np.flatnonzero(pooled), np.flatnonzero(groups.observed & ~pooled)])
        kind = _LIKELIHOODS[groups.measure.likelihood]
        self.likelihood = kind(np.array([groups.given[name][self._order] for name in kind.columns]))
        self.fixed = design_of(groups, pooled, intercept=settings.mu is None)._replace(
            centre=settings.mu or 0.0
        )
        self.methods: Methods[Any] = (AdjustedMethods if groups.covariates else LatticeMethods)(
            self.likelihood, self.fixed.own[pooled], settings
        )
        if groups.covariates and not self.methods.has_centre:
            refuse_separated(groups, pooled, self.methods.pooled, self.fixed)

    @property
    def assumption(self) -> str:
        return f"exact {self.likelihood.name} likelihood"

    @cached_property
    def targets(self) -> Quantities:
        rows = np.full(self._pooled.size, -1)
        rows[self._order] = np.arange(self._order.size)
        return Quantities.of_rows(self.fixed.centre, self.fixed.own, rows)

    @property
    def own_values(self) -> Quantities:
        return self.targets

    def posterior(self, method: str) -> CountPosterior:
        found: CountPosterior = getattr(
            self.methods, method if method in ("raw", *METHOD_LABELS) else "integrated"
        )
        return found

    @property
    def between_df(self) -> int:
        return self.methods.between_df

    @property
    def proper(self) -> bool:
        return self.methods.proper

    @cached_property
    def tau(self) -> TauPosterior:
        return self.methods.tau_distribution()

    def estimate_tau(self, estimator: str) -> float:
        return self.methods.estimate(estimator)

    @property
    def telling_tau(self) -> float:
        return min(float(np.median(self.standard_errors("plugin")[self._pooled])), self.tau_scale / 2)

    def across(self, taus: Array, of: Quantities) -> Interval[Array]:
        posteriors = (self.methods.at_tau(min(tau, NO_POOLING)) for tau in taus)
        return Interval(*np.hstack([each.interval(of, self._settings.level).parts() for each in posteriors]))

    def sigma2(self, method: str) -> None:
        return None

    def sigma_components(self, tau: float) -> dict[str, Component]:
        return {}

    def sigma_of_new_group(self) -> None:
        return None

    @cached_property
    def _estimates(self) -> dict[str, Array]:
        return {}

    def _estimate(self, method: str) -> Array:
        if method not in self._estimates:
            self._estimates[method] = (
                self.posterior(method).interval(self.targets, self._settings.level).estimate
            )
        return self._estimates[method]

    def _at_plugin(self, function: Callable[[Array], Array], otherwise: float) -> Array:
        values = np.full(self._pooled.size, otherwise)
        with np.errstate(all="ignore"):
            values[self._order] = function(self._estimate("plugin")[self._order])
        return values

    def standard_errors(self, method: str) -> Array:
        """From each group's information at the plug-in's estimate, under every method."""
        return self._at_plugin(lambda theta: self.likelihood.information(theta) ** -0.5, np.inf)

    def departures(self) -> Array:
        """Of each working response."""
        counts = self.likelihood
        own = self._at_plugin(lambda theta: theta + counts.score(theta) / counts.information(theta), np.nan)
        return np.asarray(own - self._centres)

    @cached_property
    def _centres(self) -> Array:
        """The plug-in's. Groups with the same covariates share one."""
        x, place = np.unique(self.fixed.own, axis=0, return_inverse=True)
        of = Quantities.fixed(np.full(len(x), self.fixed.centre), x)
        return np.asarray(self.methods.plugin.interval(of, self._settings.level).estimate[place.ravel()])

    def compare(self, first: int, second: int, method: str) -> Contrast:
        """Rates differ as reported, and ratios on the log scale. Estimates come from the groups' own."""
        scale, level = self._groups.scale, self._settings.level
        one, other = scale.reported(self._estimate(method)[[first, second]])
        with np.errstate(divide="ignore", invalid="ignore"):
            gap, factor = float(one - other), float(one / other)
        if pair := self.posterior(method).pair(self.targets.take([first, second]), scale):
            difference = Interval(gap, pair.sd, *pair.difference(level))
            ratio = Interval(factor, pair.sd, *pair.ratio(level))
            chance = pair.probability_greater
        elif gap == 0:
            difference, ratio, chance = Interval(0.0, 0.0, 0.0, 0.0), Interval(1.0, 0.0, 1.0, 1.0), 0.0
        else:
            difference = Interval(gap, math.inf, -math.inf, math.inf)
            ratio = Interval(factor, math.inf, 0.0, math.inf)
            chance = math.nan
        if self._groups.two_arms:
            with np.errstate(divide="ignore"):
                estimate, low, high = np.log([factor, ratio.lower, ratio.upper]).tolist()
            difference = Interval(estimate, ratio.sd, low, high)
        return Contrast(difference, ratio, chance)

    def heterogeneity(self) -> Heterogeneity:
        return diagnostics.heterogeneity(self.methods)

    def outlier_p_values(self, below: float) -> dict[int, float]:
        if not self.proper or self.methods.tau_moments <= 1 or self.between_df < 2:
            return {}
        rows, rough = diagnostics.most_extreme(self.methods, self._centres[self._pooled], LEFT_OUT)
        exact = partial(diagnostics.tail_area, self.methods)
        return outlier_p_values(np.flatnonzero(self._pooled), rows, rough, exact, below)

    def simulate(self, tau: float, datasets: int, random: np.random.Generator) -> Iterator[Simulated]:
        """About the fit's own centre. Widths and errors are of the rates, since a zero's log has no bound."""
        refuse_vast_tau(tau)
        fitted = self.methods.plugin if math.isfinite(self.estimate_tau("reml")) else self.methods.integrated
        mu, level = self.fixed.population_mean(), self._settings.level
        if not math.isfinite(centre := fitted.interval(mu, level).at(0).estimate):
            raise InputError(
                "too few groups had events to place the centre; choose a prior with a scale",
                "prior",
            )
        design, targets = self.methods.pooled, self.targets.take(self._pooled)
        centres = fitted.interval(self.fixed.centres().take(self._pooled), level).estimate
        settings = Settings(prior=self._settings.prior, level=level, mu=self._settings.mu)
        kind, x = type(design), self.methods.x
        scale = IDENTITY if self._groups.two_arms else self._groups.scale
        for batch in blocks(datasets, 1, many_datasets.at_once(len(design))):
            together = []
            for _ in range(batch.stop - batch.start):
                theta = centres + tau * random.standard_normal(len(design))
                if many_datasets.suits(counts := kind(design.simulate(theta, random)), x, settings):
                    together.append((theta, counts.cells))
                    continue
                methods = type(self.methods)(counts, x, settings)
                zeros = {"reml": int(methods.estimate("reml") == 0)}
                yield Simulated(methods.to_count(tau), targets, theta[None], mu, centre, zeros, scale)
            if together:
                thetas, cells = zip(*together, strict=True)
                posteriors, estimates = many_datasets.fitted_together(
                    kind(np.hstack(cells)), x, settings, tau
                )
                zeros = {"reml": int((estimates == 0).sum())}
                yield Simulated(posteriors, targets, np.array(thetas), mu, centre, zeros, scale)
