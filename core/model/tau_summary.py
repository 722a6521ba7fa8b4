"""What the data say of τ, whatever their likelihood."""

import math
from functools import cached_property

import numpy as np

from ..data.sequences import vector
from ..numerics.arrays import Array
from ..records import Record, named
from ..vocabulary import choice
from .interface import Level, TauPosterior
from .settings import Settings


class Tau:
    """What the data say of τ, always as a standard deviation. An improper posterior gives `inf`."""

    def __init__(self, model: Level, settings: Settings) -> None:
        self._model, self._settings = model, settings

    @property
    def _distribution(self) -> TauPosterior | None:
        return self._model.tau if self._model.proper else None

    def estimate(self, estimator: str) -> float:
        return self._model.estimate_tau(choice(estimator, self._model.estimators, "estimator"))

    @cached_property
    def plugin(self) -> float:
        return self.estimate(self._settings.estimator)

    @cached_property
    def _quantiles(self) -> list[float]:
        if self._distribution is None:
            return [math.inf] * 3
        return list(
            map(
                float,
                self._distribution.quantile(0.5 + self._settings.level * np.array([-0.5, 0, 0.5])),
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
        return math.inf if self._distribution is None else self._distribution.mean

    @property
    def mode(self) -> float:
        return math.inf if self._distribution is None else self._distribution.mode

    def density(self, tau: Array) -> Array:
        tau = vector(tau, "tau")
        return np.zeros_like(tau) if self._distribution is None else self._distribution.density(tau)

    def record(self) -> Record:
        estimates = {name: self.estimate(name) for name in self._model.estimators}
        summary = named(self, "mode", "median", "mean", "lower", "upper")
        return {"plugin": self.plugin, "estimates": estimates, **summary}
