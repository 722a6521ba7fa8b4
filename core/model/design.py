"""From a user's groups to a model in standard units, with what is needed to get back."""

import math
from dataclasses import dataclass

import numpy as np

from ..data.groups import Groups
from ..errors import InputError, field_error, listed, quoted
from ..numerics.arrays import Array, triangle
from .regression import Regression

# Fourth powers of ratios up to this stay far from overflow.
WIDEST_RATIO = 1e20


@dataclass(frozen=True, eq=False)
class Design:
    """A value in the user's units is centre + unit × its standard value."""

    model: Regression
    centre: float
    unit: float
    x: Array  # a row for every group, observed or not
    row: Array  # each group's row in the model, or -1
    average: Array  # where μ and a new group are taken
    coefficients: Array  # a row for the intercept, and one for each covariate


def build_design(groups: Groups, sigma2: float | None, mu: float | None) -> Design:
    observed = groups.observed
    if not observed.any():
        raise InputError("there are no groups with data: give at least one mean", "mean")
    mean, n, se = groups.mean[observed], groups.n[observed], groups.se[observed]
    x = np.ones((len(groups), int(mu is None)))
    coefficients = np.eye(1, x.shape[1])
    slope_x, slope_y, leftover = np.zeros((0, x.shape[1])), np.zeros(0), None
    if groups.covariates:
        x, coefficients, slope_x, slope_y, leftover = _with_covariates(groups, intercept=mu is None)

    within_df, estimated = 0.0, sigma2 is None and bool(np.isnan(se).any())
    if estimated:
        within_df = float(n.sum()) - n.size - slope_y.size
        sigma2 = _within_squares(groups, within_df, leftover) / within_df
    variance = se * se if sigma2 is None else np.where(np.isnan(se), sigma2 / np.maximum(n, 1), se * se)
    unit = math.sqrt(sigma2 if sigma2 and estimated else variance.min())
    precision = variance.min() / variance
    centre = float(mean[0] + (mean - mean[0]) @ precision / precision.sum()) if mu is None else mu
    y = np.concatenate([mean - centre, slope_y]) / unit
    if max(np.abs(y).max(), math.sqrt(variance.max()) / unit) > WIDEST_RATIO:
        raise InputError("the means or standard errors span over 1e20 times the smallest standard error")
    variance = np.concatenate([variance, np.full(slope_y.size, sigma2 or 1.0)]) / unit**2

    # Covariates are centred on their plain average, so only the intercept is left there.
    average = np.eye(1, x.shape[1])[0] * (mu is None)
    rows = np.concatenate([x[observed], slope_x])
    if groups.covariates:
        # Orthonormal under the weights at τ = 0, which can be twelve orders of magnitude apart.
        basis = np.linalg.inv(triangle(rows / np.sqrt(variance)[:, None]))
        rows, x, average, coefficients = rows @ basis, x @ basis, average @ basis, coefficients @ basis
    model = Regression(
        y[None], rows, variance, mean.size, np.array([within_df]) if estimated else None, within_df
    )
    return Design(
        model, centre, unit, x, np.where(observed, observed.cumsum() - 1, -1), average, coefficients
    )


def _within_squares(groups: Groups, df: float, leftover: float | None) -> float:
    observed = groups.observed
    if np.isnan(groups.sd).all() or not np.isnan(groups.se).all():
        if (groups.n[observed] == 1).all():
            raise field_error(
                "sigma2", "needed, since every group has one observation and σ cannot be estimated"
            )
        raise field_error(
            "sigma2", "needed with sizes and means; give it, or standard errors (se) or an sd column"
        )
    if (lacking := (groups.n > 1) & np.isnan(groups.sd)).any():
        row = int(lacking.argmax())
        raise InputError(f"group {quoted(groups.names[row])}: sd is missing; give it, or σ²", "sd", row)
    total = float(np.nansum((groups.n - 1) * groups.sd**2))
    squares = total if leftover is None else leftover
    if df < 1 or squares <= max(1e-24 * total, 1e-200):
        raise field_error("sigma2", "needed, since nothing varies within groups from which to estimate it")
    return squares


def _with_covariates(groups: Groups, *, intercept: bool) -> tuple[Array, Array, Array, Array, float | None]:
    """The groups' rows, the coefficients' rows, and what varies within groups: x, y and leftover squares."""
    observed = groups.observed
    values = np.column_stack(list(groups.covariates.values()))
    within = np.zeros((0, values.shape[1] + 1)) if groups.within is None else groups.within
    shift = values[observed].mean(axis=0)
    stacked = np.vstack([values[observed] - shift, within[:, :-1]])
    # A column that varies only by rounding is constant.
    stacked[:, np.abs(stacked).max(axis=0) <= 1e-13 * np.abs(shift)] = 0
    scale = np.linalg.norm(stacked, axis=0)
    scale[scale == 0] = 1
    _refuse_collinear(stacked / scale, list(groups.covariates))

    basis = np.diag(1 / scale)
    slope_x, slope_y, leftover = np.zeros((0, scale.size)), np.zeros(0), None
    if groups.within is not None:
        # Turn the columns so that those with no within-group variation come first, and have none exactly.
        left, size, right = np.linalg.svd(within[:, :-1] / scale)
        rank = int((size > 1e-9).sum())
        basis = basis @ right[::-1].T
        slope_x = (np.eye(rank, scale.size) * size[:rank, None])[:, ::-1]
        turned = left.T @ within[:, -1]
        slope_y, leftover = turned[:rank], float(turned[rank:] @ turned[rank:])
    x, coefficients = (values - shift) @ basis, np.vstack([-shift @ basis, basis])
    if intercept:
        x = np.insert(x, 0, 1, axis=1)
        slope_x = np.insert(slope_x, 0, 0, axis=1)
        coefficients = np.insert(coefficients, 0, np.eye(len(coefficients))[0], axis=1)
    return x, coefficients, slope_x, slope_y, leftover


def _refuse_collinear(columns: Array, names: list[str]) -> None:
    unexplained = np.abs(np.diag(triangle(columns)))
    for column, name in enumerate(names):
        if column >= unexplained.size or unexplained[column] < 1e-7:
            share = np.linalg.lstsq(columns[:, :column], columns[:, column])[0]
            others = [quoted(other) for other, part in zip(names, share, strict=False) if abs(part) > 1e-6]
            cause = listed(others) if others else "the mean (it is constant)"
            raise field_error("covariates", f"{quoted(name)} is collinear with {cause}; leave one out")
