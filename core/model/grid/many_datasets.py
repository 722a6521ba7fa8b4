"""A short cut for simulations: many small datasets of counts at once, by expectation propagation.

Each (τ, dataset) is one row of a `Design`.
"""

import math
from typing import NamedTuple

import numpy as np
lazy from scipy import special

from ...numerics.arrays import Array
from ...numerics.interval import Interval
from ..interface import Intervals
from ..settings import Settings
from ..tabulated_tau import Heights, log_prior_of, row_weights
from ..targets import Quantities
from .adjusted import AdjustedCounts
from .likelihoods import Likelihood
from .marginals import POINTS, Marginals
from .propagation import CHUNK, Design
from .unpooled import UnpooledCounts

# With more groups there is little to gain. With fewer events, or τ's tail longer, it would be less accurate.
_MOST_GROUPS, _FEWEST_EVENTS, _FEWEST_MOMENTS = 100, 25, 3
# The longest step in u, and the e-folds of τ's tail that are followed.
_STEP, _DEPTH = 0.3, 8
_USUAL_NODES = 40


def at_once(groups: int) -> int:
    return max(1, 2 * CHUNK // (POINTS * _USUAL_NODES * groups))


def suits(counts: Likelihood, x: Array, settings: Settings) -> bool:
    """For one dataset."""
    bounded = x[counts.two_sided]
    return (
        len(x) <= _MOST_GROUPS
        and min(counts.rise.sum(), counts.fall.sum()) >= _FEWEST_EVENTS
        and min(df := len(bounded) - x.shape[1], settings.prior.tau_moments(df) + 1) > _FEWEST_MOMENTS
        and x.shape[1] > 0
        and np.linalg.matrix_rank(bounded) == x.shape[1]
    )


class _Pooled(NamedTuple):
    rows: AdjustedCounts
    weight: Array  # (τ, dataset)

    def interval(self, of: Quantities, level: float) -> Interval[Array]:
        (nodes, datasets), tail = self.weight.shape, (1 - level) / 2
        means, variances, marginals = self.rows.given_tau(of)
        weight, means = self.weight.repeat(len(of.x), axis=1), means.reshape(nodes, -1)
        marginals = Marginals(*(part.reshape(POINTS, nodes, -1) for part in marginals))
        mean = (weight * means).sum(axis=0)
        sd = np.sqrt((weight * (variances.reshape(nodes, -1) + (means - mean) ** 2)).sum(axis=0))
        parts = mean, sd, marginals.quantile(weight, tail), marginals.quantile(weight, 1 - tail)
        return Interval(*(part.reshape(datasets, -1) for part in parts))


class _Unpooled(NamedTuple):
    counts: Likelihood

    def interval(self, of: Quantities, level: float) -> Interval[Array]:
        return Interval(*(part.reshape(-1, len(of.x)) for part in self.counts.own_interval(level).parts()))


def fitted_together(
    counts: Likelihood, x: Array, settings: Settings, tau: float
) -> tuple[dict[str, Intervals], Array]:
    """`counts` holds each dataset's groups in turn. It gives each method, and the estimates of τ."""
    members = np.arange(len(counts)).reshape(-1, len(x))
    each, raw = counts.take(members), UnpooledCounts(counts)

    def given(taus: Array) -> AdjustedCounts:
        """`taus` is (node, dataset or 1)."""
        design = Design(counts.take(np.tile(members, (len(taus), 1))), x, settings.mu or 0.0)
        rows = np.broadcast_to(taus, (len(taus), len(members))).ravel()
        return AdjustedCounts(design, design.at_once(rows), np.ones(rows.size), raw)

    knee = min(float(np.sum(each.width**-2, axis=1).max()) ** -0.5, settings.prior.scale or math.inf)
    df = int(each.two_sided.sum(axis=1).min()) - x.shape[1]
    spread = float((each.peak.std(axis=1) + np.median(each.width, axis=1)).max()) * math.sqrt(len(x) / df)
    highest = spread * math.exp(_DEPTH / min(df - 1, settings.prior.tau_moments(df)))
    step = min(_STEP, len(x) ** -0.5)
    u = step * (np.arange(max(math.asinh(highest / knee) / step, 6)) + 0.5)
    taus = knee * np.sinh(u)
    over_tau, complete = given(taus[:, None]), given(np.zeros((1, 1)))
    heights = over_tau.given.height.reshape(u.size, -1)
    estimates = np.array([Heights(knee, u, height).highest_tau for height in heights.T])
    priors = [
        row_weights(
            settings.prior,
            u,
            log_prior_of(settings.prior, taus, information, np.ones(len(x))) + np.log(np.cosh(u)),
        )
        for information in each.information(complete.given.regression.centre)
    ]
    whole = np.ones((1, len(members)))
    posteriors: dict[str, Intervals] = {
        "raw": _Unpooled(counts),
        "complete": _Pooled(complete, whole),
        "known": _Pooled(given(np.full((1, 1), tau)), whole),
        "plugin_reml": _Pooled(given(estimates[None]), whole),
        "integrated": _Pooled(over_tau, special.softmax(heights + np.transpose(priors), axis=0)),
    }
    return posteriors, estimates
