"""Fewer nodes for large jobs.

An integral's nodes must draw the posterior's own shape. Where that posterior is narrow, a Gauss rule
built for it need only follow the answer, which hardly bends across it: a few nodes do the work of dozens.
"""

import math

import numpy as np

from ...numerics.arrays import Array
from ...numerics.quadrature import gauss_rule
from .integration import DEPTH, Integral, Nodes

# With fewer quantities than this, building a rule costs more than it saves.
_WORTHWHILE = 50
_FLOOR = 1e-300
# Simulated intervals are only counted, so an error this many e-folds below their sd is small enough.
_SIMULATED_DEPTH = 9
# The posterior is narrow if the variance of u is below this.
_NARROW = 0.05
# Nodes with less weight than this do not set the pace.
_LIGHT = 1e-4
# With fewer moments than this, σ's tail is too long for a short rule.
_LEAST_SIGMA_MOMENTS = 10
# The squared movement of an answer for each sd of log σ is at most this over σ's moments.
_SIGMA_MOVEMENT = 1.5


def thinned(integral: Integral) -> Nodes:
    nodes = integral.nodes
    if integral.model.y.size * nodes.weight.shape[2] < _WORTHWHILE:
        return nodes
    return _fewer_sigmas(integral, _fewer_ratios(integral, nodes))


def _count(movement: float, integral: Integral) -> int:
    """The nodes needed where the answer moves by √movement of its own sds for each posterior sd."""
    depth = _SIMULATED_DEPTH if len(integral.model.y) > 1 else DEPTH - 1
    return max(2, math.ceil((depth + 2 * integral.extra_depth) / math.log1p(1 / max(movement, _FLOOR))))


def _variance(x: Array, mass: Array) -> Array:
    share = mass / mass.sum(axis=-1, keepdims=True)
    return np.asarray(np.vecdot(share, (x - np.vecdot(share, x)[..., None]) ** 2))


def _fewer_ratios(integral: Integral, nodes: Nodes) -> Nodes:
    u, mass = np.arcsinh(nodes.ratio / integral.knee), nodes.weight.sum(axis=2)
    spread = _variance(u, mass)
    if spread.max() > _NARROW:
        return nodes
    # Each group's estimate moves with log τ², and so does its sd.
    sigma2 = np.vecdot(nodes.weight, nodes.sigma**2).sum(axis=1, keepdims=True)
    rate = (integral.chosen_rule.steepest / sigma2 + 1) * (2 / np.tanh(u)) ** 2
    count = _count(float((spread[:, None] * rate * (mass > _LIGHT)).max()), integral)
    if count > u.size / 2 or (mass > _FLOOR).sum(axis=1).min() <= count:
        return nodes
    points, weights = gauss_rule(u, mass, count)
    fewer = integral.evaluate(points)
    given = np.exp(fewer.weight - fewer.weight.max(axis=2, keepdims=True))
    given *= (weights / given.sum(axis=2))[..., None]
    return fewer._replace(sigma=np.broadcast_to(fewer.sigma, given.shape), weight=given)


def _fewer_sigmas(integral: Integral, nodes: Nodes) -> Nodes:
    if nodes.weight.shape[2] == 1 or integral.sigma_moments < _LEAST_SIGMA_MOMENTS:
        return nodes
    count = _count(_SIGMA_MOVEMENT / integral.sigma_moments, integral)
    if integral.prior.scale is not None:
        log_sigma, weight = gauss_rule(np.log(nodes.sigma), nodes.weight + _FLOOR, count)
        return nodes._replace(sigma=np.exp(log_sigma), weight=weight)
    # Under a prior with no scale, one rule serves every ratio, stretched to fit.
    heaviest = int(nodes.weight[0].sum(axis=1).argmax())
    sigma, weight = nodes.sigma[0, heaviest], nodes.weight[0, heaviest]
    offsets, shares = gauss_rule(np.log(sigma / sigma[0]), weight / weight.sum(), count)
    return nodes._replace(
        sigma=nodes.sigma[..., :1] * np.exp(offsets), weight=nodes.weight.sum(axis=2, keepdims=True) * shares
    )
