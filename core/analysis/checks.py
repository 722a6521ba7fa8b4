"""Checks of the model: Gaussian effects, and Gaussian, independent residuals of one variance."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import special

from ..data.groups import Residuals
from ..errors import listed
from ..fit import Fit
from ..model.methods import Methods
from ..model.posterior import Posterior, true_values
from ..numbers import rounded
from ..numerics.arrays import Array

# Each check's chance of a false alarm on data from the model.
ALARM = 0.01
_LEFT_OUT = 5


class Finding(NamedTuple):
    code: str
    p_value: float
    text: str

    @property
    def alarm(self) -> bool:
        return self.p_value < ALARM


@dataclass(frozen=True, eq=False)
class Checks:
    """A figure that the data cannot give is NaN; `quantiles` (normal, observed) needs raw rows."""

    q: float
    q_df: int
    q_p_value: float
    q_test: str  # "F" where σ is estimated
    i_squared: float
    icc: float
    findings: list[Finding]
    rows_checked: int
    quantiles: tuple[Array, Array] | None


def check(fit: Fit) -> Checks:
    model, rows = fit.design.model, fit.groups.residuals
    df = model.between_df
    q = float(model.solve(np.zeros((1, 1))).squares.item() / model.within_variance.item())
    p_value = i_squared = math.nan
    if df:
        p_value = float(
            special.fdtrc(df, model.within_df, q / df) if fit.sigma_estimated else special.chdtrc(df, q)
        )
        i_squared = 1 - df / max(q, df)
    tau2 = fit.tau.plugin**2
    findings, quantiles = [*_outlying_groups(fit)], None
    if fit.groups.within is None:
        findings += _unequal_variances(
            np.nan_to_num(fit.groups.n) - 1, fit.groups.sd**2, fit.sigma_estimated or bool(rows)
        )
    if rows is not None:
        n = np.bincount(rows.group)
        squares = np.bincount(rows.group, rows.value**2)
        left = float(n.sum()) - n.size - (len(model.x) - model.groups)
        if left >= 3 and squares.sum() > 0:
            if fit.groups.within is not None:
                findings += _unequal_variances(n - 1, squares / np.maximum(n - 1, 1), True)
            rows = replace(rows, value=rows.value / math.sqrt(squares.sum() / left))
            size = n[rows.group]
            standard = rows.value / np.sqrt(np.where(size > 1, 1 - 1 / size, 1))
            findings += [
                *_serial_correlation(rows, n),
                _outlying_rows(rows, standard, int((size > 1).sum()), left),
            ]
            quantiles = _quantile_plot(standard[size > 1])
    icc = tau2 / (tau2 + fit.sigma2) if fit.sigma2 else math.nan
    return Checks(
        q,
        df,
        p_value,
        "F" if fit.sigma_estimated else "chi-squared",
        i_squared,
        icc,
        findings,
        0 if rows is None else rows.value.size,
        quantiles,
    )


def _outlying_groups(fit: Fit) -> Iterator[Finding]:
    """Predict each of the most extreme groups from the others, with τ integrated out; Bonferroni over all."""
    design, model = fit.design, fit.design.model
    if fit.methods.integral.tau_moments <= 1 or model.between_df < 2:
        return
    w = model.weights(fit.plugin_posterior.nodes.ratio)
    _, covariance, _, residual = model.regress(w)
    freedom = (1 - w * model.leverage(covariance))[0, 0, : model.groups]
    # A group that alone fixes a coefficient cannot be predicted from the rest.
    _, unweighted, _, _ = model.regress(np.ones_like(w))
    predictable = model.leverage(unweighted)[0, 0, : model.groups] < 1 - 1e-8
    extremity = predictable * (residual**2 * w)[0, 0, : model.groups] / np.maximum(freedom, 1e-12)
    index, p_values = np.flatnonzero(fit.groups.observed), {}
    for row in np.argsort(-extremity)[: min(_LEFT_OUT, predictable.sum())]:
        kept = np.arange(len(model.x)) != row
        rest = replace(
            model, y=model.y[:, kept], x=model.x[kept], variance=model.variance[kept], groups=model.groups - 1
        )
        without = replace(design, model=rest, x=model.x[[row]], row=np.array([-1]))
        mixed = Methods(without, fit.settings.prior, 0.999).integrated
        assert isinstance(mixed, Posterior)
        predicted = mixed.mixture(true_values(without), noise=model.variance[row])
        above = float(predicted.above(design.unit * model.y[:, row])[0])
        p_value = min(1.0, 2 * min(above, 1 - above) * model.groups)
        p_values[fit.groups.names[index[row]]] = p_value
        if p_value == 1:
            break
    odd = [name for name, p_value in p_values.items() if p_value < ALARM]
    text = "No group is an outlier when left out and predicted from the rest."
    if odd:
        text = (
            f"Far from what the other groups predict: {listed(odd)}; an outlier inflates τ, "
            "widening every interval, and is itself pulled in too far."
        )
    yield Finding("outlying-group", min(p_values.values(), default=1.0), text)


def _unequal_variances(df: Array, variance: Array, wanted: bool) -> Iterator[Finding]:
    """Bartlett's statistic, against a gamma with its exact mean and variance, which holds for tiny groups."""
    usable = (df > 0) & (variance > 0)
    if not wanted or usable.sum() < 2:
        return
    df, variance = df[usable], variance[usable]
    statistic = df @ np.log(np.average(variance, weights=df) / variance)
    each, sign = np.append(df, df.sum()), np.append(np.ones_like(df), -1)
    mean = sign @ (each * (np.log(each / 2) - special.digamma(each / 2)))
    spread = sign @ (each**2 * special.polygamma(1, each / 2) - 2 * each)
    p_value = float(special.gammaincc(mean**2 / spread, max(0, statistic) * mean / spread))
    text = "The groups' variances look equal, as the intervals assume."
    if p_value < ALARM:
        text = (
            f"The groups' sds differ ({rounded(variance.min() ** 0.5)} to {rounded(variance.max() ** 0.5)}), so "
            "noisy groups' intervals are too narrow and quiet groups' too wide; try each group's own sd."
        )
    yield Finding("unequal-variances", p_value, text)


def _serial_correlation(rows: Residuals, n: Array) -> Iterator[Finding]:
    """Products of neighbours within groups, less the bias that centring each group brings."""
    order = rows.group.argsort(kind="stable")
    group, value = rows.group[order], rows.value[order]
    excess = (value[1:] * value[:-1]) @ (group[1:] == group[:-1]) + value**2 @ (1 / n[group])
    n = n[n > 2]
    if not n.size:
        return
    variance = (n - 1 - (4 * n - 6) / n + 2 * (n - 1) * (n - 2) / n**2).sum()
    p_value = float(2 * special.ndtr(-abs(excess) / math.sqrt(variance)))
    text = "Neighbouring rows of a group look independent, as the intervals assume."
    if p_value < ALARM:
        effect = "less than n suggests, and the intervals are too narrow"
        if excess < 0:
            effect = "more than n suggests, and the intervals are too wide"
        rho = np.clip(excess / variance, -0.99, 0.99)
        text = f"Neighbouring rows of a group are correlated (about {rho:.2f}), so they are worth {effect}."
    yield Finding("serial-correlation", p_value, text)


def _outlying_rows(rows: Residuals, standard: Array, count: int, df: float) -> Finding:
    """Externally studentised residuals; Bonferroni over all rows."""
    t = np.abs(standard) * np.sqrt((df - 1) / np.maximum(df - standard**2, 1e-12))
    p_values = np.minimum(1, 2 * count * special.stdtr(df - 1, -t))
    odd = [f"line {rows.line[i]} ({rows.names[rows.group[i]]})" for i in np.flatnonzero(p_values < ALARM)]
    text = "No observation is far from its group."
    if odd:
        text = (
            f"Far from the rest of its group: {listed(odd, 4)}; "
            "that shifts the group's mean and widens every interval."
        )
    return Finding("outlying-observation", float(p_values.min()), text)


def _quantile_plot(standard: Array, points: int = 60) -> tuple[Array, Array]:
    position = special.ndtri((np.arange(standard.size) + 0.5) / standard.size)
    shown = np.arange(standard.size)
    if standard.size > points:
        shown = np.unique(np.searchsorted(position, np.linspace(position[0], position[-1], points)))
    return position[shown], np.sort(standard)[shown]
