"""A short cut for simulated studies, whose intervals are only compared with a target.

Each study gets a few nodes in τ/σ of its own. At each, one σ is stretched to stand for Student's t;
or, where the study says little of σ, that gets a few nodes too.
"""

import math
from collections.abc import Callable

import numpy as np

from ...numerics.arrays import Array
from ...numerics.normal import t_value, z_value
from ...numerics.quadrature import gauss_legendre
from .integration import Integral, Nodes
from .pooled import Pooled

_SCAN_POINTS, _MOST_ZOOMS = 12, 20
# A rule has this many nodes, or more where its span is long.
_LEAST_NODES, _NODES_A_UNIT = 16, 2
# The nodes reach this many e-folds below the peak.
_DEPTH = 9
# With fewer moments than this, σ has too long a tail for one node.
_SIGMA_MOMENTS = 30
# In log σ, the density falls past that depth within this of its mode, but for a tail that goes as a power.
_SIGMA_REACH = 3


def roughly(integral: Integral, *, for_sd: bool) -> Pooled:
    """Its intervals, or else its sds, are within about 1% of `Pooled.over`'s."""
    # An sd needs the mean of τ², where there is one.
    order, depth = 2 * (for_sd and integral.tau_moments > 2), _DEPTH + integral.extra_depth
    low = np.zeros((len(integral.model.y), 1))
    u, weights = _rule(
        lambda u: integral.evaluate(u, at_mode=True).weight[..., 0],
        (low, low + integral.farthest(order, depth)),
        order,
        depth,
    )
    nodes, df = integral.evaluate(u, at_mode=True), integral.sigma_moments
    if df < _SIGMA_MOMENTS:
        nodes = _over_sigma(integral, nodes, 2 * (for_sd and df > 2), depth)
    elif for_sd:
        nodes = nodes._replace(sigma=nodes.sigma / math.sqrt(1 - 2 / df))
    else:
        nodes = nodes._replace(sigma=nodes.sigma * t_value(integral.level, df) / z_value(integral.level))
    mass = np.exp(nodes.weight - nodes.weight.max(axis=(1, 2), keepdims=True)) * weights[..., None]
    mass /= mass.sum(axis=(1, 2), keepdims=True)
    return Pooled(integral.model, nodes._replace(sigma=nodes.sigma + 0 * mass, weight=mass), integral)


def _over_sigma(integral: Integral, at_mode: Nodes, order: int, depth: float) -> Nodes:
    def height(log_sigma: Array) -> Array:
        return integral.log_density(at_mode.ratio, at_mode.solution, np.exp(log_sigma))

    mode, tail = np.log(at_mode.sigma), depth / max(1, integral.sigma_moments - 1 - order)
    span = mode - _SIGMA_REACH - tail / 2, mode + _SIGMA_REACH + tail
    log_sigma, weights = _rule(height, span, order, depth)
    log_mass = at_mode.weight + height(log_sigma) - height(mode) + np.log(weights)
    return at_mode._replace(sigma=np.exp(log_sigma), weight=log_mass)


def _rule(
    log_density: Callable[[Array], Array], span: tuple[Array, Array], order: int, depth: float
) -> tuple[Array, Array]:
    """Points x on the last axis, with weights, where the density matters: alone or times e^(order·x)."""
    low, high = span
    for _ in range(_MOST_ZOOMS):
        step = (high - low) / _SCAN_POINTS
        x = low + step * (np.arange(_SCAN_POINTS) + 0.5)
        height, matters = log_density(x), np.zeros(x.shape, bool)
        for lifted in (height, height + order * x) if order else (height,):
            matters |= lifted > lifted.max(axis=-1, keepdims=True) - depth
        first, spare = (each.argmax(axis=-1, keepdims=True) for each in (matters, matters[..., ::-1]))
        low, high = low + step * np.maximum(first - 0.5, 0), high - step * np.maximum(spare - 0.5, 0)
        if (first + spare).max() <= _SCAN_POINTS // 2:
            break
    x, weights = gauss_legendre(max(_LEAST_NODES, math.ceil(_NODES_A_UNIT * np.median(high - low))))
    return low + (high - low) * (x + 1) / 2, (high - low) * weights
