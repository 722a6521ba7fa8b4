"""A fit: every interval for one set of groups. Each result is computed when first asked for."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .analysis.notes import fit_notes
from .data.groups import Groups, Note, summaries
from .errors import InputError, quoted
from .model import posterior
from .model.design import build_design
from .model.methods import Methods
from .model.posterior import Posterior, Quantities, VarianceParts
from .model.priors import Prior
from .model.tau import Tau
from .model.unpooled import Unpooled
from .numbers import Number, finite, positive, proportion
from .numerics.arrays import Array
from .numerics.interval import Interval
from .scenario.fields import ESTIMATORS, choice

T = TypeVar("T")


@dataclass(frozen=True)
class Settings:
    sigma2: float | None = None
    tau2: float | None = None
    mu: float | None = None
    estimator: str = "reml"
    prior: Prior = Prior()  # noqa: RUF009 (frozen)
    level: float = 0.95
    effects: bool = False


@dataclass(frozen=True)
class ByMethod(Generic[T]):
    """One result under each pooled method; `known` only where τ² was given."""

    plugin: T
    integrated: T
    known: T | None = None


class Comparison(NamedTuple):
    first: str
    second: str
    difference: ByMethod[Interval[float]]
    probability_greater: float


class Exceedance(NamedTuple):
    """Integrated probabilities of lying above a threshold."""

    threshold: float
    groups: Array
    new_group: float


class Fit:
    def __init__(self, groups: Groups, settings: Settings) -> None:
        self.groups, self.settings = groups, settings
        self.design = build_design(groups, settings.sigma2, settings.mu)
        vanishing = settings.effects or settings.mu is not None
        self.methods = Methods(self.design, settings.prior, settings.level, vanishing=vanishing)
        self.targets = posterior.true_values(self.design, effects=settings.effects)
        self._known = None if settings.tau2 is None else self.methods.known(math.sqrt(settings.tau2))

    def __repr__(self) -> str:
        return f"<Fit of {len(self.groups):,} groups, {self.settings.estimator}, prior {self.settings.prior}>"

    @property
    def names(self) -> Sequence[str]:
        return self.groups.names

    @cached_property
    def raw(self) -> Interval[Array]:
        """Each group's own mean, whatever `effects` says: without pooling there is no effect to report."""
        return self.methods.raw.interval(posterior.true_values(self.design), self.settings.level)

    @cached_property
    def known(self) -> Interval[Array] | None:
        return self._known.interval(self.targets, self.settings.level) if self._known else None

    @cached_property
    def plugin(self) -> Interval[Array]:
        return self.plugin_posterior.interval(self.targets, self.settings.level)

    @cached_property
    def integrated(self) -> Interval[Array]:
        return self.methods.integrated.interval(self.targets, self.settings.level)

    @property
    def plugin_posterior(self) -> Posterior:
        return self.methods.plugin(self.settings.estimator)

    @property
    def proper(self) -> bool:
        """Whether there are groups enough for the prior."""
        return self.methods.integral.tau_moments > 0

    @property
    def sigma_estimated(self) -> bool:
        return self.design.model.within_squares is not None

    @cached_property
    def tau(self) -> Tau:
        return Tau(self.methods, self.settings.estimator)

    @property
    def sigma2(self) -> float | None:
        """As given, or the plug-in's estimate."""
        if self.sigma_estimated:
            return float((self.plugin_posterior.nodes.sigma.item() * self.design.unit) ** 2)
        return self.settings.sigma2

    @cached_property
    def se(self) -> Array:
        """Of each mean, at the plug-in's σ; infinite for a group with no data."""
        groups = self.groups
        with np.errstate(divide="ignore"):
            se = np.where(np.isnan(groups.se), np.sqrt((self.sigma2 or 1) / groups.n), groups.se)
        return np.asarray(se)

    @cached_property
    def shrinkage(self) -> Array:
        return 1 / (1 + (self.tau.plugin / self.se) ** 2)

    @property
    def conditional_variance(self) -> Array:
        return self.shrinkage * self.tau.plugin**2

    @property
    def working_tau(self) -> float:
        """One τ to calculate with: as given, else the plug-in's, else (if that is zero) the median."""
        if self.settings.tau2 is not None:
            return math.sqrt(self.settings.tau2)
        return self.tau.plugin or (self.tau.median if self.proper else 0.0)

    @property
    def fixed_part(self) -> Array:
        """What the plug-in shrinks each group towards: μ, or the fit at its covariates."""
        beta = self.plugin_posterior.nodes.solution.beta[0, 0]
        return np.asarray(self.design.centre + self.design.unit * (self.design.x @ beta))

    @cached_property
    def width_ratio(self) -> Array:
        """The integrated interval's width over the plug-in's."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(self.integrated.width / self.plugin.width)

    @cached_property
    def variance_parts(self) -> VarianceParts:
        return self.methods.integrated.variance_parts(self.targets)

    @cached_property
    def mu(self) -> ByMethod[Interval[float]]:
        return self._each(posterior.population_mean(self.design))[0]

    @cached_property
    def new_group(self) -> ByMethod[Interval[float]]:
        return self._each(posterior.new_group(self.design, effects=self.settings.effects))[0]

    @cached_property
    def coefficients(self) -> dict[str, ByMethod[Interval[float]]]:
        if not self.groups.covariates:
            return {}
        names = ["(intercept)", *self.groups.covariates]
        return dict(zip(names, self._each(posterior.coefficients(self.design)), strict=True))

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        return (*fit_notes(self), *self.groups.notes)

    def compare(self, first: str, second: str) -> Comparison:
        """The first group less the second, with the covariance that their shared μ and τ induce."""
        a, b = self.groups.index(first), self.groups.index(second)
        if a == b:
            raise InputError(f"compare two different groups, not {quoted(first)} with itself")
        gap = posterior.difference(self.targets, a, b)
        # A difference has no spread at τ = 0, so it needs nodes that look closer there.
        mixed = Methods(self.design, self.settings.prior, self.settings.level, vanishing=True).integrated
        probability = float(mixed.above(gap, 0)[0])
        return Comparison(self.groups.names[a], self.groups.names[b], self._each(gap, mixed)[0], probability)

    def above(self, threshold: Number) -> Exceedance:
        limit, mixed = finite(threshold, "threshold"), self.methods.integrated
        new = posterior.new_group(self.design, effects=self.settings.effects)
        return Exceedance(limit, mixed.above(self.targets, limit), float(mixed.above(new, limit)[0]))

    def with_prior(self, prior: Prior) -> "Fit":
        return self if prior == self.settings.prior else Fit(self.groups, replace(self.settings, prior=prior))

    def _each(
        self, of: Quantities, over: Posterior | Unpooled | None = None
    ) -> list[ByMethod[Interval[float]]]:
        level = self.settings.level
        plugin, mixed = (
            self.plugin_posterior.interval(of, level),
            (over or self.methods.integrated).interval(of, level),
        )
        known = self._known.interval(of, level) if self._known else None
        return [ByMethod(plugin.at(i), mixed.at(i), known.at(i) if known else None) for i in range(len(of.x))]


def pool(
    means: Groups | ArrayLike,
    *,
    se: ArrayLike | None = None,
    n: ArrayLike | None = None,
    sd: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    covariates: Mapping[str, Sequence[Any]] | None = None,
    sigma2: Number | None = None,
    tau2: Number | None = None,
    mu: Number | None = None,
    estimator: str = "reml",
    prior: str = "flat",
    level: Number = 0.95,
    effects: bool = False,
    own_sd: bool = False,
) -> Fit:
    """Pool groups, given as means with `se`, `n` and `sigma2`, or `n` and `sd`, or as `read` returns them."""
    if not isinstance(means, Groups):
        groups = summaries(means, se=se, n=n, sd=sd, names=names, covariates=covariates)
    elif all(given is None for given in (se, n, sd, names, covariates)):
        groups = means
    else:
        raise InputError("se, n, sd, names and covariates go with a list of means, not with a table")
    settings = Settings(
        None if sigma2 is None else positive(sigma2, "sigma2"),
        None if tau2 is None else positive(tau2, "tau2", or_zero=True),
        None if mu is None else finite(mu, "mu"),
        choice(estimator, ESTIMATORS, "estimator"),
        Prior.parse(prior),
        proportion(level, "level"),
        effects,
    )
    return Fit(_with_own_sd(groups) if own_sd else groups, settings)


def _with_own_sd(groups: Groups) -> Groups:
    if groups.within is not None:
        raise InputError(
            "each group's own sd cannot be used with covariates that vary within groups", "own_sd"
        )
    needed = groups.observed & np.isnan(groups.se)
    if (lacking := needed & ~(groups.sd > 0)).any():
        row = int(lacking.argmax())
        raise InputError(f"group {quoted(groups.names[row])}: its own sd is missing or zero", "sd", row)
    note = Note("own-sd", "Each group's own sd/√n is its standard error, taken as known.")
    se = np.where(needed, groups.sd / np.sqrt(np.maximum(groups.n, 1)), groups.se)
    return replace(groups, se=se, notes=(*groups.notes, note))
