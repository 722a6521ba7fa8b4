"""Each method's posterior for one dataset with no covariates, on a lattice of (μ, τ)."""

import math
from functools import cached_property

import numpy as np

from ...errors import field_error
from ...numerics.quadrature import tail_depth
from ..priors import Prior
from ..settings import Settings
from .lattice import DEPTH, Integrand, TauNodes
from .likelihoods import Likelihood
from .pooled import PooledCounts
from .tau import TabulatedTau, highest_tau
from .unpooled import UnpooledCounts

CountPosterior = PooledCounts | UnpooledCounts

# Past this, on the log or logit scale, pooling does nothing and the rates overflow.
_LARGEST_GIVEN_TAU = 100


class LatticeMethods:
    def __init__(self, counts: Likelihood, pooled: int, settings: Settings) -> None:
        """The first `pooled` of the groups are pooled, and the rest are apart."""
        self.counts, self.pooled, self.settings = counts, pooled, settings
        columns, self._place = counts.take(slice(pooled)).distinct()
        self.model = Integrand(columns, np.bincount(self._place).astype(float), settings.mu)
        self.between_df = self.model.between_df
        self.tau_moments = settings.prior.tau_moments(self.between_df)
        self.proper = self.model.has_centre and self.tau_moments > 0
        self.raw = UnpooledCounts(counts, settings.mu)
        self._depth = DEPTH + tail_depth(settings.level)
        self.known = None if settings.tau2 is None else self.at_tau(math.sqrt(settings.tau2))

    @cached_property
    def _nodes(self) -> TauNodes:
        return self.model.over_tau(self.settings.prior, self._depth)

    @cached_property
    def integrated(self) -> CountPosterior:
        if not self.proper:
            return self.raw
        nodes = self._nodes
        return PooledCounts(self.model, self._place, self.raw, nodes.lattice, nodes.weight, self.tau_moments)

    def tau_distribution(self) -> TabulatedTau:
        return TabulatedTau(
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
