"""A short cut for simulated studies, whose intervals are only compared with a target.

Each study gets a few nodes in τ/σ of its own, and one σ at each, stretched to stand for Student's t.
"""

import math

import numpy as np

from ...numerics.normal import t_value, z_value
from ...numerics.quadrature import gauss_legendre
from .integration import Integral
from .pooled import Pooled

_SCAN_POINTS, _NODES, _MOST_ZOOMS = 12, 16, 20
# The nodes reach this many e-folds below the peak.
_DEPTH = 9
# With fewer moments than these, σ or τ has too long a tail. A prior with a scale also pulls on σ.
_SIGMA_MOMENTS, _SIGMA_MOMENTS_SCALED, _TAU_MOMENTS = 10, 30, 1


def roughly(integral: Integral, *, for_sd: bool) -> Pooled:
    """Its intervals, or else its sds, are within about 1% of `Pooled.over`'s."""
    df, prior = integral.sigma_moments, integral.prior
    if df < (_SIGMA_MOMENTS_SCALED if prior.scale else _SIGMA_MOMENTS) or integral.tau_moments < _TAU_MOMENTS:
        return Pooled.over(integral)
    # An sd needs the mean of τ², where there is one.
    order, depth = 2 * (for_sd and integral.tau_moments > 2), _DEPTH + integral.extra_depth
    low = np.zeros((len(integral.model.y), 1))
    high = low + integral.farthest(order, depth)
    for _ in range(_MOST_ZOOMS):
        step = (high - low) / _SCAN_POINTS
        u = low + step * (np.arange(_SCAN_POINTS) + 0.5)
        height, matters = integral.evaluate(u, at_mode=True).weight[..., 0], np.zeros(u.shape, bool)
        for lifted in (height, height + order * u) if order else (height,):
            matters |= lifted > lifted.max(axis=1, keepdims=True) - depth
        first, spare = matters.argmax(axis=1)[:, None], matters[:, ::-1].argmax(axis=1)[:, None]
        low, high = low + step * np.maximum(first - 0.5, 0), high - step * np.maximum(spare - 0.5, 0)
        if (first + spare).max() <= _SCAN_POINTS // 2:
            break
    x, weights = gauss_legendre(_NODES)
    nodes = integral.evaluate(low + (high - low) * (x + 1) / 2, at_mode=True)
    mass = np.exp(nodes.weight - nodes.weight.max(axis=1, keepdims=True)) * weights[:, None]
    stretch = 1 / math.sqrt(1 - 2 / df) if for_sd else t_value(integral.level, df) / z_value(integral.level)
    nodes = nodes._replace(
        sigma=stretch * nodes.sigma + 0 * mass, weight=mass / mass.sum(axis=1, keepdims=True)
    )
    return Pooled(integral.model, nodes, integral)
