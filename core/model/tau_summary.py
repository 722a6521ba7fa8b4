"""What the data say of τ, whatever their likelihood."""

import math
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..data.sequences import vector
from ..numerics.arrays import Array
from ..records import Record, named
from ..vocabulary import choice
from .methods import Methods
from .tau import TauDistribution

if TYPE_CHECKING:
    from .counts.methods import CountMethods
    from .counts.tau import CountTau


class Tau:
    """What the data say of τ, always as a standard deviation. An improper posterior gives `inf`."""

    def __init__(self, methods: "Methods | CountMethods") -> None:
        self._methods = methods

    @cached_property
    def distribution(self) -> "TauDistribution | CountTau | None":
        return self._methods.tau_distribution() if self._methods.proper else None

    def estimate(self, estimator: str) -> float:
        return self._methods.estimate(choice(estimator, self._methods.estimators, "estimator"))

    @cached_property
    def plugin(self) -> float:
        return self.estimate(self._methods.settings.estimator)

    @cached_property
    def _quantiles(self) -> list[float]:
        if self.distribution is None:
            return [math.inf] * 3
        return list(
            map(
                float,
                self.distribution.quantile(0.5 + self._methods.settings.level * np.array([-0.5, 0, 0.5])),
            )
        )

    @property
    def lower(self) -> float:
        return self._quantiles[0]

    @property
    def median(self) -> float:
        return self._quantiles[1]

    @property
    def upper(self) -> float:
        return self._quantiles[2]

    @property
    def mean(self) -> float:
        return math.inf if self.distribution is None else self.distribution.mean

    @property
    def mode(self) -> float:
        return math.inf if self.distribution is None else self.distribution.mode

    def density(self, tau: Array) -> Array:
        tau = vector(tau, "tau")
        return np.zeros_like(tau) if self.distribution is None else self.distribution.density(tau)

    def record(self) -> Record:
        estimates = {name: self.estimate(name) for name in self._methods.estimators}
        summary = named(self, "mode", "median", "mean", "lower", "upper")
        return {"plugin": self.plugin, "estimates": estimates, **summary}
