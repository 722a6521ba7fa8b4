"""The methods for counts. They answer what `Methods` does for means."""

import math
from functools import cached_property

import numpy as np

from ...errors import field_error
from ...numerics.arrays import Array
from ...numerics.interval import Interval
from ..integration import rarity_of
from ..methods import method_names
from ..priors import Prior
from ..quantities import Quantities
from ..settings import Settings
from .lattice import DEPTH, CountModel, TauNodes
from .likelihood import Counts
from .pooled import PooledCounts
from .tau import CountTau, highest_tau
from .unpooled import UnpooledCounts

CountPosterior = PooledCounts | UnpooledCounts

# Past this, on the log or logit scale, pooling does nothing and the rates overflow.
_LARGEST_GIVEN_TAU = 100


class CountMethods:
    estimators: tuple[str, ...] = ("reml", "ml")

    def __init__(self, counts: Counts, pooled: int, settings: Settings) -> None:
        """The first `pooled` of the groups are pooled, and the rest are apart."""
        if settings.estimator not in self.estimators:
            raise field_error("estimator", "for counts it must be reml or ml")
        self.counts, self.pooled, self.settings, self.names = counts, pooled, settings, method_names(settings)
        columns, self._place = counts.take(slice(pooled)).distinct()
        self.model = CountModel(columns, np.bincount(self._place).astype(float), settings.mu)
        self.between_df = self.model.between_df
        self.tau_moments = self.between_df - settings.prior.tail_power - 1
        self.proper = self.model.has_centre and self.tau_moments > 0
        self.raw = UnpooledCounts(counts, settings.mu)
        self._depth = DEPTH + rarity_of(settings.level)
        self.known = None if settings.tau2 is None else self.at_tau(math.sqrt(settings.tau2))

    def __getitem__(self, name: str) -> CountPosterior:
        posterior: CountPosterior = getattr(self, name)
        return posterior

    @cached_property
    def _nodes(self) -> TauNodes:
        return self.model.over_tau(self.settings.prior, self._depth)

    @cached_property
    def integrated(self) -> CountPosterior:
        if not self.proper:
            return self.raw
        nodes = self._nodes
        return PooledCounts(self.model, self._place, self.raw, nodes.lattice, nodes.weight, self.tau_moments)

    def tau_distribution(self) -> CountTau:
        return CountTau(
            self._nodes, lambda tau: self.model.log_prior(self.settings.prior, tau), self.tau_moments
        )

    @cached_property
    def _about_peak(self) -> TauNodes | None:
        """None where the likelihood need not fall as τ grows."""
        if not self.model.has_centre or self.between_df < 1:
            return None
        if self.proper and self.settings.prior == Prior():
            return self._nodes
        return self.model.over_tau(Prior(), DEPTH, peak_only=True)

    def estimate(self, estimator: str) -> float:
        if (nodes := self._about_peak) is None:
            return math.inf
        profiled = estimator == "ml" and self.model.mu is None
        return highest_tau(nodes, nodes.lattice.peaks if profiled else nodes.lattice.heights)

    @cached_property
    def plugin(self) -> CountPosterior:
        if (nodes := self._about_peak) is None:
            return self.raw
        lattice = self.model.at_tau(self.estimate(self.settings.estimator), self._depth, nodes.ridge)
        return PooledCounts(self.model, self._place, self.raw, *lattice)

    def at_tau(self, tau: float) -> CountPosterior:
        if tau > _LARGEST_GIVEN_TAU:
            raise field_error(
                "tau2", f"for counts, τ is on the log or logit scale, and at most {_LARGEST_GIVEN_TAU}"
            )
        if not self.model.has_centre:
            return self.raw
        return PooledCounts(self.model, self._place, self.raw, *self.model.at_tau(tau, self._depth))

    def across(self, taus: Array, of: Quantities) -> Interval[Array]:
        """One quantity, at each τ in turn."""
        found = [
            self.at_tau(min(tau, _LARGEST_GIVEN_TAU)).interval(of, self.settings.level).parts()
            for tau in taus
        ]
        return Interval(*np.hstack(found))
