"""Rates, ratios and correlations are fitted on one scale and reported on another."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import field_error
from ..numerics.arrays import Array
from ..numerics.interval import Interval


@dataclass(frozen=True)
class Scale:
    name: str
    title: str  # of the fitted scale
    forward: Callable[[Any], Any]
    back: Callable[[Any], Any]
    limits: tuple[float, float] = (-math.inf, math.inf)  # of what is reported

    def reported[T: (float, Array)](self, value: T) -> T:
        with np.errstate(over="ignore"):
            result: T = self.back(value)
        return result

    def interval[T: (float, Array)](self, fitted: Interval[T]) -> Interval[T]:
        """The sd stays on the fitted scale."""
        if self is IDENTITY:
            return fitted
        estimate, lower, upper = map(self.reported, (fitted.estimate, fitted.lower, fitted.upper))
        return Interval(estimate, fitted.sd, lower, upper)

    def fitted(self, value: float, field: str) -> float:
        low, high = self.limits
        if not low < value < high:
            within = f"above {low:g}" if math.isinf(high) else f"between {low:g} and {high:g}"
            raise field_error(field, f"must be {within}, on the scale of the results, not {value:g}")
        return float(self.forward(value))


IDENTITY = Scale("identity", "", lambda x: x, lambda x: x)
LOG = Scale("log", "log", np.log, np.exp, (0, math.inf))
LOGIT = Scale("logit", "log-odds", lambda p: np.log(p) - np.log1p(-p), lambda x: 1 / (1 + np.exp(-x)), (0, 1))
FISHER = Scale("fisher", "Fisher's z", np.arctanh, np.tanh, (-1, 1))
SCALES = {scale.name: scale for scale in (LOG, LOGIT, FISHER)}
