"""The gamma family. Importing scipy.special would double the time of a small command."""

import math

import numpy as np

from .arrays import Array

# Past this the asymptotic series below are good to 1e-11 (Abramowitz and Stegun 6.3.18 and 6.4.12).
_SHIFT = 8


def digamma(x: Array) -> Array:
    far = x + _SHIFT
    r = far**-2.0
    series = np.log(far) - 0.5 / far - r * (1 / 12 - r * (1 / 120 - r * (1 / 252 - r / 240)))
    return np.asarray(series - (1 / (x[..., None] + np.arange(_SHIFT))).sum(axis=-1))


def trigamma(x: Array) -> Array:
    far = x + _SHIFT
    r = far**-2.0
    series = (1 + 0.5 / far + r * (1 / 6 - r * (1 / 30 - r * (1 / 42 - r / 30)))) / far
    return np.asarray(series + ((x[..., None] + np.arange(_SHIFT)) ** -2.0).sum(axis=-1))


def inverse_trigamma(y: Array) -> Array:
    """For y above zero. 1/trigamma is nearly straight, with slope 1 for large x, so secants close in fast."""
    x = 0.5 + 1 / y
    for _ in range(8):
        here, step = 1 / trigamma(x), 1e-4 * x
        x = x + (1 / y - here) * step / (1 / trigamma(x + step) - here)
    return np.asarray(x)


def gamma_tail(shape: float, x: Array) -> Array:
    """P(X > x) for a gamma of unit scale, to about 1e-10 (Abramowitz and Stegun 6.5.29)."""
    # Ten sds out, and 40 more for a small shape, nothing is left of the tail.
    x = np.clip(x, np.finfo(float).tiny, shape + 10 * math.sqrt(shape) + 40)
    largest = float(x.max())
    order = np.arange(1, max(0.0, largest - shape) + 10 * math.sqrt(largest) + 20)
    first = shape * np.log(x) - x - math.lgamma(shape + 1)
    later = first[..., None] + order * np.log(x)[..., None] - np.log(shape + order).cumsum()
    return np.asarray(np.clip(1 - np.exp(first) - np.exp(later).sum(axis=-1), 0, 1))
