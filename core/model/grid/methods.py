"""Each method's posterior for one dataset of counts. Without covariates it is on a lattice of (μ, τ)."""

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Self

import numpy as np

from ...errors import field_error
from ...numerics.arrays import Array
from ...numerics.quadrature import tail_depth
from ..priors import Prior
from ..settings import Settings
from ..tabulated_tau import Heights, TabulatedTau
from .adjusted import AdjustedCounts
from .lattice import DEPTH, Integrand, TauNodes
from .likelihoods import Likelihood
from .pooled import PooledCounts
from .unpooled import UnpooledCounts

type CountPosterior = PooledCounts | AdjustedCounts | UnpooledCounts

# Past this, on the log or logit scale, pooling does nothing and the rates overflow.
NO_POOLING = 100.0


class Methods[Nodes](ABC):
    """`x` has a row of the design for each of the first groups, which are pooled. The rest are apart."""

    def __init__(self, counts: Likelihood, x: Array, settings: Settings) -> None:
        self.counts, self.x, self.settings = counts, x, settings
        self.pooled = counts.take(slice(len(x)))
        self.raw = UnpooledCounts(counts, settings.mu)

    @property
    @abstractmethod
    def has_centre(self) -> bool:
        """Whether the data bound every coefficient."""

    @property
    @abstractmethod
    def completely_pooled(self) -> Array:
        """Each group's likeliest θ at τ = 0."""

    @abstractmethod
    def _over_tau(self, prior: Prior, *, peak_only: bool) -> Nodes:
        """With `peak_only`, the nodes span the likelihood's peak, and need be no posterior."""

    @abstractmethod
    def _heights(self, nodes: Nodes, *, profiled: bool = False) -> Heights: ...

    @abstractmethod
    def _log_prior(self, tau: Array) -> Array: ...

    @abstractmethod
    def _mixed(self, nodes: Nodes) -> CountPosterior: ...

    @abstractmethod
    def _at(self, tau: float, near: Nodes | None = None) -> CountPosterior: ...

    def without(self, row: int) -> Self:
        others = np.delete(np.arange(len(self.x)), row)
        return type(self)(self.counts.take(others), self.x[others], self.settings)

    @cached_property
    def between_df(self) -> int:
        """The likelihood falls as τ to this power."""
        return int(self.pooled.two_sided.sum() - self.x.shape[1])

    @property
    def tau_moments(self) -> float:
        return self.settings.prior.tau_moments(self.between_df)

    @property
    def proper(self) -> bool:
        return self.has_centre and self.tau_moments > 0

    @cached_property
    def _nodes(self) -> Nodes:
        return self._over_tau(self.settings.prior, peak_only=False)

    @cached_property
    def integrated(self) -> CountPosterior:
        return self._mixed(self._nodes) if self.proper else self.raw

    def tau_distribution(self) -> TabulatedTau:
        return TabulatedTau(self._heights(self._nodes), self._log_prior, self.tau_moments)

    @cached_property
    def _about_peak(self) -> Nodes | None:
        """None where the likelihood need not fall as τ grows."""
        if not self.has_centre or self.between_df < 1:
            return None
        if self.proper and self.settings.prior == Prior():
            return self._nodes
        return self._over_tau(Prior(), peak_only=True)

    def estimate(self, estimator: str) -> float:
        if (nodes := self._about_peak) is None:
            return math.inf
        return self._heights(nodes, profiled=estimator == "ml" and self.x.size > 0).highest_tau

    @cached_property
    def plugin(self) -> CountPosterior:
        if (nodes := self._about_peak) is None:
            return self.raw
        return self._at(self.estimate(self.settings.estimator), nodes)

    @cached_property
    def known(self) -> CountPosterior | None:
        return None if self.settings.tau2 is None else self.at_tau(math.sqrt(self.settings.tau2))

    def at_tau(self, tau: float) -> CountPosterior:
        refuse_vast_tau(tau)
        return self._at(tau) if self.has_centre else self.raw

    def to_count(self, tau: float) -> dict[str, CountPosterior]:
        """Each method whose coverage is counted, where this is the true τ."""
        return {
            "raw": self.raw,
            "complete": self.at_tau(0),
            "known": self.at_tau(tau),
            "plugin_reml": self.plugin,
            "integrated": self.integrated,
        }


def refuse_vast_tau(tau: float) -> None:
    if tau > NO_POOLING:
        raise field_error("tau2", f"for counts, τ is on the log or logit scale, and at most {NO_POOLING:g}")


class LatticeMethods(Methods[TauNodes]):
    def __init__(self, counts: Likelihood, x: Array, settings: Settings) -> None:
        super().__init__(counts, x, settings)
        columns, self._place = self.pooled.distinct()
        self.model = Integrand(columns, np.bincount(self._place).astype(float), settings.mu)
        self._depth = DEPTH + tail_depth(settings.level)

    @property
    def has_centre(self) -> bool:
        return self.model.has_centre

    @property
    def completely_pooled(self) -> Array:
        return self.model.pooled_theta if self.model.mu is None else np.array([self.model.mu])

    def _over_tau(self, prior: Prior, *, peak_only: bool) -> TauNodes:
        return self.model.over_tau(prior, DEPTH if peak_only else self._depth, peak_only=peak_only)

    def _heights(self, nodes: TauNodes, *, profiled: bool = False) -> Heights:
        return Heights(nodes.knee, nodes.u, nodes.lattice.peaks if profiled else nodes.lattice.heights)

    def _log_prior(self, tau: Array) -> Array:
        return self.model.log_prior(self.settings.prior, tau)

    def _mixed(self, nodes: TauNodes) -> PooledCounts:
        return PooledCounts(self.model, self._place, self.raw, nodes.lattice, nodes.weight, self.tau_moments)

    def _at(self, tau: float, near: TauNodes | None = None) -> PooledCounts:
        lattice = self.model.at_tau(tau, self._depth, near.ridge if near else None)
        return PooledCounts(self.model, self._place, self.raw, *lattice)
