"""How well the groups agree: as a whole, and each with what the others predict of it."""

import numpy as np

from ...numerics import normal
from ...numerics.arrays import Array
from ..interface import Heterogeneity
from ..targets import Quantities
from .integration import Integral
from .methods import Methods
from .pooled import Pooled

# A group with a leverage this close to 1 alone fixes a coefficient, so the rest cannot predict it.
_SOLE_SUPPORT = 1e-8
# Tail areas as small as a check needs call for the rule of this level.
_TAIL_LEVEL = 0.999


def heterogeneity(methods: Methods) -> Heterogeneity:
    model = methods.likelihood.as_reported
    q = model.solve(np.zeros((1, 1))).squares.item() / model.within_variance.item()
    return Heterogeneity(float(q), model.between_df, model.within_df)


def most_extreme(methods: Methods, count: int) -> Array:
    """The rows furthest from the fit, in order; none if the others would be too few to predict one."""
    model = methods.integral.model
    if methods.integral.tau_moments <= 1 or model.between_df < 2:
        return np.zeros(0, int)
    w = model.weights(methods.plugin.tau[None] / _sigma(methods))
    _, covariance, _, residual = model.regress(w)
    freedom = (1 - w * model.leverage(covariance))[0, 0, : model.groups]
    unweighted = model.regress(np.ones_like(w))[1]
    predictable = model.leverage(unweighted)[0, 0, : model.groups] < 1 - _SOLE_SUPPORT
    extremity = (residual**2 * w)[0, 0, : model.groups] / np.maximum(freedom, _SOLE_SUPPORT**2)
    return np.argsort(-extremity * predictable)[: min(count, predictable.sum())]


def _sigma(methods: Methods) -> float:
    """What turns τ into the ratio of the integral's regression."""
    model = methods.integral.model
    return float(methods.plugin.sigma.item()) if model is methods.plugin.model else model.unit


def tail_area(methods: Methods, row: int) -> float:
    """The chance of a mean beyond this group's, on its side, from a fit to the others."""
    model = methods.integral.model
    rest = Pooled.over(Integral(model.without(row), methods.integral.prior, _TAIL_LEVEL))
    unseen = Quantities.of_rows(0.0, model.x[[row]], np.array([-1]))
    above = rest.mixture(unseen, error=model.own_variance[0, row]).above(model.unit * model.y[:, row]).item()
    return float(min(above, 1 - above))


def rough_tail_areas(methods: Methods, rows: Array) -> Array:
    """The same without refitting: the fit's own nodes, each over the density that it gave the group.

    That is exact as far as the nodes reach (Gelfand, Dey and Chang 1992), so good enough to clear a group.
    """
    model, nodes = methods.integral.model, methods.integral.nodes
    x, at = model.x[rows], nodes.solution
    variance = model.variance[0, rows] + nodes.ratio[0, :, None] ** 2
    left = np.maximum(variance - np.vecdot(x @ at.covariance[0], x), _SOLE_SUPPORT**2 * variance)
    # (node, row, σ)
    z = ((model.y[0, rows] - at.beta[0] @ x.T) / np.sqrt(left))[..., None] / nodes.sigma[0, :, None]
    with np.errstate(divide="ignore"):
        spread = np.log(variance / np.sqrt(left))[..., None] + np.log(nodes.weight * nodes.sigma)[0, :, None]
    weight = np.exp((height := spread + z * z / 2) - height.max(axis=(0, 2), keepdims=True))
    weight /= weight.sum(axis=(0, 2), keepdims=True)
    matters, areas = weight > _SOLE_SUPPORT, np.zeros_like(z)
    areas[matters] = normal.cdf(z[matters])
    below = (weight * areas).sum(axis=(0, 2))
    return np.asarray(np.minimum(below, 1 - below))
