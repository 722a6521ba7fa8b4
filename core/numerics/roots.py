"""Bracketed roots of many functions at once."""

from collections.abc import Callable

import numpy as np

from .arrays import Array

_TOLERANCE = 1e-11  # relative
_MOST_STEPS = 100
# Where the method's own damping is smaller than this it stalls, so the Illinois rule's half is used.
_LEAST_DAMPING = 0.05


def find_roots(
    function: Callable[[Array], Array],
    a: Array,
    b: Array,
    at_a: Array,
    at_b: Array,
    within: Array | float = 0.0,
) -> Array:
    """Anderson–Björck false position. `at_a` and `at_b`, the values at the ends, differ in sign.

    It stops at full precision, or sooner once its steps are `within` this.
    """
    for _ in range(_MOST_STEPS):
        gap = at_b - at_a
        step = at_b * (b - a) / np.where(gap == 0, np.inf, gap)
        x = b - step
        if (np.abs(step) <= _TOLERANCE * np.abs(x) + within).all():
            break
        at_x = function(x)
        crossed = np.sign(at_x) != np.sign(at_b)
        damping = 1 - at_x / np.where(at_b == 0, np.inf, at_b)
        at_a = np.where(crossed, at_b, at_a * np.where(damping > _LEAST_DAMPING, damping, 0.5))
        a = np.where(crossed, b, a)
        b, at_b = x, at_x
    return np.asarray(x)
