"""Rules on [−1, 1]: Chebyshev series to learn a density's shape, and Gauss rules to integrate with it."""

import math
from functools import cache

import numpy as np

from .arrays import Array
from .roots import find_roots

# No rule grows past this.
MOST_POINTS = 2048


@cache
def chebyshev_points(count: int) -> Array:
    """In rising order, and without the ends, where a density may vanish."""
    return np.asarray(-np.cos(np.pi * (np.arange(count) + 0.5) / count))


def chebyshev_series(values: Array) -> Array:
    """The coefficients that interpolate values at `chebyshev_points`, along the last axis."""
    count = values.shape[-1]
    spectrum = np.fft.rfft(np.concatenate([values[..., ::-1], values], axis=-1))[..., :count]
    return np.asarray((spectrum * _phases(count)).real)


@cache
def _phases(count: int) -> Array:
    phases: Array = np.exp(-0.5j * np.pi * np.arange(count) / count) / count
    phases[0] /= 2
    return phases


def integrated_series(series: Array) -> Array:
    """The series of the integral from −1, along the last axis. NumPy's `chebint` loops in Python."""
    order = np.arange(1, series.shape[-1] + 1)
    padded = np.concatenate([series, np.zeros_like(series[..., :2])], axis=-1)
    padded[..., 0] *= 2
    terms = (padded[..., :-2] - padded[..., 2:]) / (2 * order)
    return np.concatenate([-(terms @ (-1.0) ** order)[..., None], terms], axis=-1)


def evaluate_series(series: Array, x: Array) -> Array:
    """Each series (last axis) at its own x."""
    # Powers of exp(iθ) give cos kθ several times faster than the cosine does.
    count, turn = series.shape[-1], x.clip(-1, 1)
    turn = turn + 1j * np.sqrt((1 - turn) * (1 + turn))
    powers, done = np.empty((count, *x.shape), complex), 1
    powers[0] = 1
    while done < count:
        np.multiply(powers[: min(done, count - done)], turn, out=powers[done : 2 * done])
        turn, done = turn * turn, 2 * done
    return np.asarray(np.einsum("k...,...k->...", powers.real, series))


def series_quantile(area: Array, probability: Array) -> Array:
    """Where a rising series reaches these shares of its value at 1."""
    ladder = np.linspace(-1, 1, 33)
    shares = np.maximum.accumulate(evaluate_series(area, ladder) / area.sum())
    right = np.clip(np.searchsorted(shares, probability), 1, ladder.size - 1)
    # The root finder's tolerance is relative, so keep its roots away from zero.
    shifted = find_roots(
        lambda x: evaluate_series(area, x - 2) / area.sum() - probability,
        ladder[right - 1] + 2,
        ladder[right] + 2,
        shares[right - 1] - probability,
        shares[right] - probability,
    )
    return shifted - 2


@cache
def gauss_legendre(count: int) -> tuple[Array, Array]:
    return np.polynomial.legendre.leggauss(count)


def gauss_rule(x: Array, mass: Array, count: int) -> tuple[Array, Array]:
    """Fewer points, with the same moments up to order 2·count − 1, along the last axis (Golub–Welsch)."""
    total = mass.sum(axis=-1, keepdims=True)
    centre = np.vecdot(x, mass)[..., None] / total
    x, current, previous = x - centre, np.sqrt(mass / total), np.zeros_like(mass)
    jacobi = np.zeros((*mass.shape[:-1], count + 1, count + 1))
    for k in range(count):
        jacobi[..., k, k] = np.vecdot(x * current, current)
        following = (x - jacobi[..., k, k, None]) * current - jacobi[..., k, k - 1, None] * previous
        jacobi[..., k + 1, k] = np.sqrt(np.vecdot(following, following))
        previous, current = current, following / jacobi[..., k + 1, k, None]
    points, vectors = np.linalg.eigh(jacobi[..., :count, :count])
    return centre + points, total * vectors[..., 0, :] ** 2


def weighted_quantile(values: Array, mass: Array, probability: Array) -> Array:
    order = values.ravel().argsort()
    share = mass.ravel()[order]
    return np.asarray(np.interp(probability, share.cumsum() - share / 2, values.ravel()[order]))


def tail_depth(level: float) -> float:
    """How many e-folds smaller the tail areas are than at 95%. A rule grows finer with it."""
    return max(0.0, math.log(0.05 / (1 - level)))
