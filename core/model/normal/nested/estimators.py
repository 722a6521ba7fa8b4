"""The plug-in's τ, τ_parent and σ: the peak of the likelihood, or of the restricted one."""

import math

import numpy as np

from ....numerics.arrays import Array
from .regression import NestedRegression

# In u = asinh(ratio/finest): the step of the first scan and of the differences, and what counts as none.
_SCAN_STEP, _DIFFERENCE, _CONVERGED = 0.4, 1e-3, 1e-6
_MOST_STEPS = 100
_FLAT = 1e-6
_AROUND = np.array([-1.0, 0.0, 1.0])


def estimate(
    nested: NestedRegression, estimator: str, ratio: float | None = None
) -> tuple[float, float, float]:
    """τ/σ, unless that is given; τ_parent/σ, which is 0 where the data cannot say; and σ."""
    model, restricted = nested.model, estimator == "reml"
    df = model.residual_df + (0 if restricted else model.x.shape[1])
    free = np.array(
        [ratio is None and model.between_df > 0, nested.has_siblings and nested.between_parents_df > 0]
    )

    def heights(u: Array, v: Array) -> tuple[Array, Array]:
        at = nested.solve(model.finest * np.sinh(u), model.finest * np.sinh(v)[None]).at
        shared = at.log_weights - restricted * at.log_information
        if model.within_squares is None:
            return (shared - at.squares) / 2, np.ones(shared.shape)
        variance = (at.squares + model.within_squares[0]) / df
        return (shared - df * np.log(variance)) / 2, np.sqrt(variance)

    held = np.array([math.asinh((ratio or 0) / model.finest), 0.0])
    scan = np.arange(_SCAN_STEP / 2, nested.furthest + 1, _SCAN_STEP)
    u, v = (scan if each else held[[axis]] for axis, each in enumerate(free))
    best = np.unravel_index(heights(u, v)[0].argmax(), (u.size, v.size))
    # The likelihood is even in each, so a peak at zero is one like any other to Newton's method.
    here, step, highest = np.array([u[best[0]], v[best[1]]]), np.zeros(2), -math.inf
    for _ in range(_MOST_STEPS):
        around = heights(*(here + step)[:, None] + _DIFFERENCE * _AROUND)[0]
        if around[1, 1] < highest:
            step /= 2
        else:
            here, highest, step = here + step, around[1, 1], _newton_step(around, free)
        if np.abs(step).max() < _CONVERGED:
            break
    here = np.where(free & (np.abs(here) < _DIFFERENCE), 0, np.abs(here))
    r, q = model.finest * np.sinh(here)
    return float(r), float(q), float(heights(*here[:, None])[1].item())


def _newton_step(around: Array, free: Array) -> Array:
    """Uphill, even where the surface bends the wrong way."""
    first, second, middle = _AROUND / (2 * _DIFFERENCE), np.array([1, -2, 1]) / _DIFFERENCE**2, 1 - _AROUND**2
    slope = np.array([first @ around @ middle, middle @ around @ first]) * free
    cross = first @ around @ first * free.all()
    bends, axes = np.linalg.eigh([[second @ around @ middle, cross], [cross, middle @ around @ second]])
    step = axes @ (slope @ axes / np.maximum(np.abs(bends), _FLAT))
    return np.asarray(step / max(1, np.abs(step).max()))
