"""The model for counts, by their exact likelihood."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property, partial

import numpy as np

from ...data.groups import Groups
from ...errors import InputError, field_error
from ...numerics.arrays import Array
from ...numerics.interval import Interval
from ..components import Component
from ..design import design_of
from ..interface import METHOD_LABELS, Contrast, Heterogeneity, Noise, Posterior, Simulated, TauPosterior
from ..left_out import LEFT_OUT, outlier_p_values
from ..settings import Settings
from ..targets import Quantities
from . import diagnostics
from .likelihoods import Binomial, Poisson
from .methods import CountPosterior, LatticeMethods

MAX_COUNTED_GROUPS = 100_000
_LIKELIHOODS = {kind.name: kind for kind in (Binomial, Poisson)}
# Past this, on the log or logit scale, pooling does nothing.
_NO_POOLING = 100


class GridModel:
    """A `Model`. Its likelihood holds the pooled groups first, and then those apart."""

    estimators: tuple[str, ...] = ("reml", "ml")
    # Each takes longer than a dataset of means does.
    usual_datasets = 200
    # On the log or logit scale, this is rates that differ severalfold.
    tau_scale = 1.0
    noise = Noise()

    def __init__(self, groups: Groups, pooled: Array, settings: Settings) -> None:
        _refuse_unusable(groups, pooled, settings)
        assert groups.measure is not None
        self._groups, self._pooled, self._settings = groups, pooled, settings
        self._order = np.concatenate([np.flatnonzero(pooled), np.flatnonzero(groups.observed & ~pooled)])
        kind = _LIKELIHOODS[groups.measure.likelihood]
        self.likelihood = kind(np.array([groups.given[name][self._order] for name in kind.columns]))
        self.fixed = design_of(groups, pooled, intercept=True)
        self.methods = LatticeMethods(self.likelihood, int(pooled.sum()), settings)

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
        posteriors = (self.methods.at_tau(min(tau, _NO_POOLING)) for tau in taus)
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
        return np.asarray(
            own - self.methods.plugin.interval(self.fixed.centres(), self._settings.level).estimate
        )

    def compare(self, first: int, second: int, method: str) -> Contrast:
        """Of the rates themselves. Each estimate is made from the two groups' own."""
        scale, level = self._groups.scale, self._settings.level
        one, other = scale.reported(self._estimate(method)[[first, second]])
        with np.errstate(divide="ignore", invalid="ignore"):
            gap, factor = float(one - other), float(one / other)
        rows = self.targets.rows[[first, second], 0]
        if pair := self.posterior(method).pair(rows[0], rows[1], scale):
            difference, ratio = (
                Interval(gap, pair.sd, *pair.difference(level)),
                Interval(factor, pair.sd, *pair.ratio(level)),
            )
            return Contrast(difference, ratio, pair.probability_greater)
        if gap == 0:
            return Contrast(Interval(0.0, 0.0, 0.0, 0.0), Interval(1.0, 0.0, 1.0, 1.0), 0.0)
        return Contrast(
            Interval(gap, math.inf, -math.inf, math.inf), Interval(factor, math.inf, 0.0, math.inf), math.nan
        )

    def heterogeneity(self) -> Heterogeneity:
        return diagnostics.heterogeneity(self.methods)

    def outlier_p_values(self, below: float) -> dict[int, float]:
        rows, rough = diagnostics.most_extreme(self.methods, LEFT_OUT)
        exact = partial(diagnostics.tail_area, self.methods)
        return outlier_p_values(np.flatnonzero(self._pooled), rows, rough, exact, below)

    def simulate(self, tau: float, datasets: int, random: np.random.Generator) -> Iterator[Simulated]:
        """About the fit's own centre. Widths and errors are of the rates, since a zero's log has no bound."""
        self.methods.at_tau(tau)
        fitted = self.methods.plugin if math.isfinite(self.estimate_tau("reml")) else self.methods.integrated
        mu, level = self.fixed.population_mean(), self._settings.level
        if not math.isfinite(centre := fitted.interval(mu, level).at(0).estimate):
            raise InputError(
                "too few groups had events to place the centre; choose a prior with a scale",
                "prior",
            )
        design, targets = self.likelihood.take(slice(self.methods.pooled)), self.targets.take(self._pooled)
        settings = Settings(prior=self._settings.prior, level=level, mu=self._settings.mu)
        for _ in range(datasets):
            theta = centre + tau * random.standard_normal(len(design))
            methods = LatticeMethods(type(design)(design.simulate(theta, random)), len(design), settings)
            posteriors: dict[str, Posterior] = {
                "raw": methods.raw,
                "complete": methods.at_tau(0),
                "known": methods.at_tau(tau),
                "plugin_reml": methods.plugin,
                "integrated": methods.integrated,
            }
            zeros = {"reml": int(methods.estimate("reml") == 0)}
            yield Simulated(posteriors, targets, theta[None], mu, centre, zeros, self._groups.scale)


def _refuse_unusable(groups: Groups, pooled: Array, settings: Settings) -> None:
    if groups.covariates:
        raise field_error(
            "covariates",
            "cannot be used with counts; to adjust, give each group's expected events as its exposure",
        )
    if settings.sigma2 is not None:
        raise field_error("sigma2", "cannot be used with counts, whose noise follows from their rate")
    if settings.effects:
        raise field_error("effects", "cannot be used with counts; compare two groups, or set a threshold")
    if settings.estimator not in GridModel.estimators:
        raise field_error("estimator", "for counts it must be reml or ml")
    if not pooled.any():
        raise InputError("there are no groups with data: give at least one count of events", "events")
    if len(groups) > MAX_COUNTED_GROUPS:
        raise InputError(
            f"counts are limited to {MAX_COUNTED_GROUPS:,} groups, and there are {len(groups):,}"
        )
