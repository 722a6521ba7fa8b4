"""A group's effect when τ², σ² and the fixed part are all known."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..charts.chart import Chart, Charts
from ..charts.densities import combined
from ..data.sequences import in_one_order, vector
from ..errors import InputError, field_error
from ..model.formulas import conditional_mean, conditional_variance, reliability, shrinkage
from ..numbers import Number, finite, positive, proportion, whole
from ..numerics.arrays import Array
from ..numerics.normal import z_value
from ..records import Columns, Record, named
from ..result import Result
from ..vocabulary import DEFAULT_LEVEL
from .correlation import Correlation


@dataclass(frozen=True, eq=False, repr=False)
class Conditional(Result):
    """One item a group. Without data, what depends on them (`residual`, `effect`, the bounds) is NaN."""

    SHOWN = ("n", "shrinkage", "variance", "sd", "effect", "lower", "upper")

    tau2: float
    level: float
    plain: bool  # residuals are independent and of one variance
    sigma2: Array
    fixed: Array  # what the mean is shrunk towards
    n: Array
    residual: Array
    shrinkage: Array
    reliability: Array
    variance: Array
    sd: Array
    half_width: Array
    effect: Array
    lower: Array
    upper: Array
    raw_variance: Array
    new_response_variance: Array

    def _groups(self) -> Columns:
        moments = named(
            self, "n", "residual", "shrinkage", "reliability", "variance", "sd", "effect", "lower", "upper"
        )
        return Columns(
            moments | named(self, "raw_variance", "new_response_variance", "half_width", "fixed", "sigma2")
        )

    def record(self) -> Record:
        return named(self, "level", "tau2") | {"groups": self._groups()}

    def columns(self) -> Columns:
        return self._groups().stating(named(self, "level", "tau2"))

    def caption(self) -> str:
        return f"Effects b, taking as known τ² = {self.tau2:.6g}, σ² and the fixed part."

    def charts(self) -> Charts:
        """Of the first group. Without data, its curves are drawn at zero."""

        def densities() -> Chart:
            residual, effect = np.nan_to_num([self.residual[0], self.effect[0]])
            return combined(self.tau2**0.5, (residual, self.raw_variance[0] ** 0.5), (effect, self.sd[0]))

        return {"densities": densities}


def group(
    *,
    tau2: Number,
    sigma2: ArrayLike,
    n: ArrayLike | None = None,
    means: ArrayLike | None = None,
    values: ArrayLike | None = None,
    fixed: ArrayLike | None = None,
    correlation: Number | None = None,
    ar1: Number | None = None,
    level: Number = DEFAULT_LEVEL,
) -> Conditional:
    """From sizes and optional means, a group each, or from one group's observed `values`.

    `sigma2` and `fixed` are one number, or one for each group or observation.
    """
    between, level = positive(tau2, "tau2", or_zero=True), proportion(level, "level")
    dependence = Correlation.of(correlation, ar1)
    if fixed is not None and means is None and values is None:
        raise field_error("fixed", "goes with means or values; the variance does not depend on it")
    paired, _ = in_one_order({"n": n, "values": values, "means": means, "sigma2": sigma2, "fixed": fixed})
    n, values, means, sigma2, fixed = paired.values()
    if values is not None and (n is not None or means is not None):
        raise InputError("give values, or n with optional means, not both", "values")
    given = values if n is None else n
    if given is None:
        raise InputError("give the group sizes (n) or one group's values", "n")
    data = _numbers(given, "values" if n is None else "n")
    within = np.array([positive(value, "sigma2") for value in _numbers(sigma2, "sigma2", data.size)])
    offset = _numbers(0 if fixed is None else fixed, "fixed", data.size)

    plain = not dependence.rho and (n is not None or bool(np.ptp(within) == 0))
    if n is None:
        weights = dependence.weights(within)
        size, precision = np.array([data.size]), weights.sum(keepdims=True)
        residual, within = weights @ (data - offset) / precision, within.mean(keepdims=True)
    else:
        size = np.array([whole(value, "n") for value in data])
        dependence.require(int(size.max()))
        precision = dependence.effective_size(size) / within
        mean = np.full(size.size, np.nan) if means is None else _numbers(means, "means")
        residual = vector(mean, "means", size.size) - offset

    with np.errstate(divide="ignore"):
        se2 = 1 / np.abs(precision)
    variance = conditional_variance(se2, between)
    effect, sd = np.where(size == 0, 0, conditional_mean(residual, 0, se2, between)), np.sqrt(variance)
    half = z_value(level) * sd
    return Conditional(
        tau2=between,
        level=level,
        plain=plain,
        sigma2=within,
        fixed=offset if n is not None else weights @ offset / precision,
        n=size,
        residual=residual,
        shrinkage=shrinkage(se2, between),
        reliability=reliability(se2, between),
        variance=variance,
        sd=sd,
        half_width=half,
        effect=effect,
        lower=effect - half,
        upper=effect + half,
        raw_variance=se2,
        new_response_variance=variance + within,
    )


def _numbers(values: ArrayLike, field: str, length: int | None = None) -> Array:
    array = vector(values, field)
    if not array.size:
        raise field_error(field, "the list is empty")
    for value in array:
        finite(value, field)
    return vector(array[0] if array.size == 1 else array, field, length)
