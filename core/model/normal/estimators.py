"""Point estimates of τ, each as a ratio τ/σ and a σ for every dataset."""

import math
from collections.abc import Callable

import numpy as np

from ...numerics.arrays import Array
from ...numerics.roots import find_roots
from .regression import Regression

# In asinh(ratio). Finer than the gap between two peaks of the likelihood.
_SCAN_STEP = 0.2


def estimate(model: Regression, estimator: str) -> tuple[Array, Array]:
    if estimator in ("ml", "reml"):
        return _highest_peak(model, restricted=estimator == "reml")
    sigma = np.sqrt(model.within_variance)
    if model.between_df == 0:
        return np.zeros_like(sigma), sigma
    if estimator == "pm":
        return _paule_mandel(model), sigma
    variance = model.variance.copy()
    if estimator == "moment":
        variance[:, : model.groups] = variance[:, : model.groups].mean(axis=1, keepdims=True)
    return _match_moments(model, 1 / variance), sigma


def _match_moments(model: Regression, w: Array) -> Array:
    """Set Σw·residual² to its expectation: Hedges' estimator for equal w, DerSimonian–Laird for 1/se²."""
    _, covariance, _, residual = model.regress(w[:, None])
    share = w * (1 - w * model.leverage(covariance)[:, 0])
    # 1 − leverage cancels for a group that outweighs the rest, so take that one's from the others.
    top = np.arange(len(w)), w[:, : model.groups].argmax(axis=1)
    cross = w * (np.vecdot(covariance[:, 0], model.x[top[1], None]) @ model.x.T) ** 2
    cross[top] = 0
    hat = 1 - share[top] / w[top]
    share[top] = np.where(hat > 0.5, w[top] ** 2 * cross.sum(axis=1) / np.maximum(hat, 0.5), share[top])
    excess = np.vecdot(residual[:, 0] ** 2, w) / model.within_variance - np.vecdot(share, model.variance)
    return np.asarray(np.sqrt(np.maximum(0, excess / (share @ model.has_tau))))


def _paule_mandel(model: Regression) -> Array:
    """Set Σw·residual² to its degrees of freedom, with w = 1/(se² + τ²) (Paule and Mandel 1982)."""

    def excess(part: Regression, ratio: Array) -> Array:
        return np.asarray(part.solve(ratio).squares / part.within_variance[:, None] - part.between_df)

    dataset, root = _downward_crossings(model, excess)
    ratio = np.zeros(len(model.y))
    ratio[dataset] = root
    return ratio


def _highest_peak(model: Regression, *, restricted: bool) -> tuple[Array, Array]:
    """Maximise the likelihood, with σ profiled out where it is unknown."""
    count = model.residual_df + (0 if restricted else model.x.shape[1])

    def sigma2(part: Regression, squares: Array) -> Array:
        if part.within_squares is None:
            return np.ones_like(squares)
        return np.asarray((squares + part.within_squares[:, None]) / count)

    def score(part: Regression, ratio: Array) -> Array:
        at = part.derivative(ratio)
        return np.asarray(
            (at.residuals / sigma2(part, at.squares) + restricted * at.leverage) / at.weights - 1
        )

    dataset, ratio = np.arange(len(model.y)), np.zeros(len(model.y))
    if model.between_df:
        peaked, peak = _downward_crossings(model, score)
        dataset, ratio = np.concatenate([dataset, peaked]), np.concatenate([ratio, peak])
    candidates = model.take(dataset)
    at = candidates.solve(ratio[:, None])
    variance = sigma2(candidates, at.squares)
    misfit = at.squares if model.within_squares is None else count * np.log(variance)
    deviance = (misfit - at.log_weights + restricted * at.log_information)[:, 0]
    order = np.lexsort((deviance, dataset))
    best = order[np.searchsorted(dataset[order], np.arange(len(model.y)))]
    return ratio[best], np.sqrt(variance[best, 0])


def _downward_crossings(
    model: Regression, function: Callable[[Regression, Array], Array]
) -> tuple[Array, Array]:
    """Every ratio at which the function falls through zero, and the dataset that each belongs to."""
    top = math.asinh(model.reach / model.finest)
    grid = model.finest * np.sinh(np.linspace(0, top, math.ceil(top / _SCAN_STEP) + 1))
    values = function(model, grid[None])
    dataset, left = np.nonzero((values[:, :-1] > 0) & (values[:, 1:] <= 0))
    if not dataset.size:
        return dataset, np.zeros(0)
    part = model.take(dataset)
    # The function is even in the ratio, so near zero it is straight only in the square.
    squared = find_roots(
        lambda square: function(part, np.sqrt(np.maximum(square, 0))[:, None])[:, 0],
        grid[left] ** 2,
        grid[left + 1] ** 2,
        values[dataset, left],
        values[dataset, left + 1],
    )
    return dataset, np.sqrt(np.maximum(squared, 0))
