"""Checks on single observations: are they independent, and is any far from its group?"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
lazy from scipy import special

from ..data.groups import Residuals
from ..errors import listed
from ..model.pooling import Pooling
from ..numerics import normal
from ..numerics.arrays import Array
from .finding import ALARM, Finding

# With fewer degrees of freedom within groups than this, residuals say nothing.
_LEAST_DF = 3


@dataclass(frozen=True, eq=False)
class StandardRows:
    """Residuals over their group's σ, with the degrees of freedom behind each row's σ."""

    rows: Residuals
    n: Array  # of each group
    df: Array

    @cached_property
    def varied(self) -> Array:
        """A group's only row has no residual."""
        return np.asarray(self.n[self.rows.group] > 1)

    @cached_property
    def studentised(self) -> Array:
        return np.asarray(
            self.rows.value / np.sqrt(np.where(self.varied, 1 - 1 / self.n[self.rows.group], 1))
        )


def standard_rows(fit: Pooling) -> StandardRows | None:
    if (rows := fit.groups.residuals) is None:
        return None
    n, squares, noise = np.bincount(rows.group), float(rows.value @ rows.value), fit.model.noise
    left = float(n.sum()) - n.size - noise.slopes
    if left < _LEAST_DF or squares <= 0:
        return None
    variance, df = np.full(n.size, squares / left), np.full(n.size, left)
    if noise.by_group:
        place = dict(zip(fit.names, range(len(fit.groups)), strict=True))
        own_variance, own_df = (
            np.append(part, np.nan)[[place.get(name, -1) for name in rows.names]] for part in noise.by_group
        )
        variance, df = np.where(own_df > 0, own_variance, variance), np.where(own_df > 0, own_df, df)
    return StandardRows(replace(rows, value=rows.value / np.sqrt(variance)[rows.group]), n, df[rows.group])


def serial_correlation(standard: StandardRows) -> Iterator[Finding]:
    """Products of neighbours within groups, less the bias that centring each group brings."""
    rows, n = standard.rows, standard.n
    order = rows.group.argsort(kind="stable")
    group, value = rows.group[order], rows.value[order]
    excess = (value[1:] * value[:-1]) @ (group[1:] == group[:-1]) + value**2 @ (1 / n[group])
    n = n[n > 2]
    if not n.size:
        return
    variance = (n - 1 - (4 * n - 6) / n + 2 * (n - 1) * (n - 2) / n**2).sum()
    p_value = math.erfc(abs(excess) / math.sqrt(2 * variance))
    text = "Neighbouring rows of a group look independent, as the intervals assume."
    if p_value < ALARM:
        effect = "less than n suggests, and the intervals are too narrow"
        if excess < 0:
            effect = "more than n suggests, and the intervals are too wide"
        rho = np.clip(excess / variance, -0.99, 0.99)
        text = f"Neighbouring rows of a group are correlated (about {rho:.2f}), so they are worth {effect}."
    yield Finding("serial-correlation", p_value, text)


def outlying_rows(standard: StandardRows) -> Iterator[Finding]:
    """Externally studentised residuals; Bonferroni over all rows."""
    rows, z, df = standard.rows, standard.studentised, np.maximum(standard.df, 2)
    t = np.abs(z) * np.sqrt((df - 1) / np.maximum(df - z**2, np.finfo(float).eps))
    tests = 2 * np.count_nonzero(standard.varied)
    # Student's tail is the heavier, so only rows that the normal's does not clear need it.
    p_values = np.ones(t.size)
    far = tests * normal.cdf(-t) < 1
    p_values[far] = np.minimum(1, tests * normal.t_cdf(-t[far], df[far] - 1))
    odd = np.flatnonzero(p_values < ALARM)
    text = "No observation is far from its group."
    if odd.size:
        places = listed([f"line {rows.line[i]} ({rows.names[rows.group[i]]})" for i in odd], 4)
        text = (
            f"Far from the rest of its group: {places}; that shifts the group's mean and widens its interval."
        )
    yield Finding("outlying-observation", float(p_values.min()), text)


def quantile_plot(standard: Array, points: int = 60) -> tuple[Array, Array]:
    position = special.ndtri((np.arange(standard.size) + 0.5) / standard.size)
    shown = np.arange(standard.size)
    if standard.size > points:
        shown = np.unique(np.searchsorted(position, np.linspace(position[0], position[-1], points)))
    return position[shown], np.sort(standard)[shown]
