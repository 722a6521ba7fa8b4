"""Sharing further observations among groups, to minimise their mean or worst conditional variance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from ..data.forms import CORRELATIONS
from ..data.sequences import in_one_order, vector
from ..errors import field_error
from ..model.formulas import shrinkage
from ..model.pooling import HoldsPooling, Pooling, pooling_of
from ..numbers import Number, positive, whole
from ..numerics.arrays import Array
from ..records import Columns, Record, named
from ..result import Result
from ..vocabulary import OBJECTIVES, choice
from .correlation import Correlation
from .pilot import planning_dependence, planning_sigma2, refuse_nested

MAX_BUDGET = 10**9
# Claims that differ by less than this share are tied.
_TIE = 1e-11


@dataclass(frozen=True, eq=False, repr=False)
class Allocation(Result):
    objective: str
    tau2: float
    names: Sequence[str]
    n: Array
    sigma2: Array
    extra: Array
    variance_before: Array
    variance: Array

    def columns(self) -> Columns:
        return Columns(name=self.names, **named(self, "n", "extra", "variance_before", "variance", "sigma2"))

    def record(self) -> Record:
        return named(self, "objective", "tau2") | {"groups": self.columns()}

    def caption(self) -> str:
        return f"Observations shared to minimise the {self.objective} variance, at τ² = {self.tau2:.6g}."


def share_budget(
    present: Pooling | HoldsPooling | ArrayLike,
    budget: Number,
    *,
    tau2: Number | None = None,
    sigma2: Number | None = None,
    objective: str = "mean",
    correlation: Number | None = None,
    ar1: Number | None = None,
) -> Allocation:
    """`present` is the groups' sizes, with `tau2` and `sigma2`, or a fit, whose median τ is the default."""
    total = whole(budget, "budget", most=MAX_BUDGET)
    objective = choice(objective, OBJECTIVES, "objective")
    dependence = Correlation.of(correlation, ar1)
    if dependence.rho < 0:
        raise field_error(
            "budget", "cannot be shared under negative correlation, where returns do not diminish"
        )
    if isinstance(present, Pooling | HoldsPooling):
        refuse_nested(present := pooling_of(present))
        names, n, within = _present_in(present, None if sigma2 is None else positive(sigma2, "sigma2"))
        if sigma2 is None:
            dependence = planning_dependence(present, correlation, ar1)
        if tau2 is None and present.proper:
            tau2 = present.tau.median**2
    else:
        n = np.array([whole(size, "n") for size in vector(present, "n")], dtype=float)
        if sigma2 is None or not n.size:
            raise field_error("sigma2" if n.size else "n", "needed to share a budget")
        names = in_one_order({"n": present})[1] or [str(j + 1) for j in range(n.size)]
        within = np.full(n.size, positive(sigma2, "sigma2"))
    if tau2 is None:
        raise field_error(
            "tau2", "needed to share a budget, unless pilot data with enough groups estimate it"
        )
    between = positive(tau2, "tau2", or_zero=True)

    def pulled(extra: Array) -> Array:
        with np.errstate(divide="ignore"):
            return np.asarray(shrinkage(within / np.abs(dependence.effective_size(n + extra)), between))

    def urgency(extra: Array) -> Array:
        """What ranks a group's claim to its next observation. It falls with each one given."""
        if objective == "worst":
            return pulled(extra)
        added = dependence.effective_size(n + extra + 1) - dependence.effective_size(n + extra)
        return np.asarray(np.maximum(added, 0) / within * pulled(extra) * pulled(extra + 1))

    extra = _most_urgent(urgency, n.size, total)
    return Allocation(
        objective=objective,
        tau2=between,
        names=names,
        n=n,
        sigma2=within,
        extra=extra,
        variance_before=between * pulled(0 * n),
        variance=between * pulled(extra),
    )


def _present_in(fit: Pooling, sigma2: float | None) -> tuple[list[str], Array, Array]:
    """The name, size and σ² of each group that is not set apart. A `sigma2` holds for them all."""
    shared, sized = sigma2 or planning_sigma2(fit), fit.groups.weight > 0
    if fit.groups.of_rates:
        sizes = np.nan_to_num(fit.groups.given.get("exposure", fit.groups.n))[~fit.apart]
        return list(compress(fit.names, ~fit.apart)), sizes, np.full(sizes.size, shared)
    n, within = np.where(sized, fit.groups.weight, shared / fit.se**2), np.full(sized.size, shared)
    if sigma2 is None and fit.groups.form is not CORRELATIONS:
        within[sized] = n[sized] * fit.integrated_se[sized] ** 2
    return list(compress(fit.names, ~fit.apart)), n[~fit.apart], within[~fit.apart]


def _most_urgent(urgency: Callable[[Array], Array], groups: int, total: int) -> Array:
    """What giving out one at a time would give, found by bisecting on the urgency of the last one."""
    few, many = np.zeros(groups, np.int64), np.full(groups, total)
    low, high = max(float(urgency(many).max()) / 2, 1e-300), float(urgency(few).max())
    while few.sum() < total and high > low * (1 + _TIE):
        cut = low**0.5 * high**0.5
        given, beyond = few, many
        while (open_ := given < beyond).any():
            middle = (given + beyond) // 2
            wanted = urgency(middle) > cut
            given, beyond = np.where(open_ & wanted, middle + 1, given), np.where(wanted, beyond, middle)
            beyond = np.maximum(beyond, given)
        if given.sum() > total:
            many, low = given, cut
        else:
            few, high = given, cut
    # What is left is a tie, to within rounding, so deal it out evenly.
    while left := total - int(few.sum()):
        tied = np.flatnonzero(few < many)[:left]
        few[tied] += np.minimum(left // tied.size, (many - few)[tied])
    return few
