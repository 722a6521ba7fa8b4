"""What covariates explain, and what is left: subgroups' centres, Wald's tests, and Cochran's Q."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
lazy from scipy import special

from ..data.covariates import levels_of
from ..model.interface import ByMethod
from ..model.pooling import Pooling
from ..model.targets import Quantities
from ..numerics.interval import Interval


class Subgroup(NamedTuple):
    """One level's centre, with the other covariates at their average."""

    covariate: str
    level: str
    centre: ByMethod[Interval[float]]


class CovariateTest(NamedTuple):
    """The plug-in's Wald test that a covariate has no effect. It is NaN where the plug-in does not pool."""

    name: str
    statistic: float
    df: int
    p: float


class HeterogeneityTest(NamedTuple):
    """Of τ = 0. With covariates, it is of what they leave."""

    q: float
    df: int
    p: float
    test: str  # "F" where σ is estimated
    i_squared: float


def _columns_of(fit: Pooling) -> dict[str, list[int]]:
    """Each covariate's places among the design's columns."""
    found: dict[str, list[int]] = {}
    for place, name in enumerate(fit.groups.covariates):
        category = next((each for each in fit.groups.baselines if name.startswith(f"{each}=")), name)
        found.setdefault(category, []).append(place)
    return found


def subgroups(fit: Pooling) -> list[Subgroup]:
    fixed, columns, found = fit.model.fixed, _columns_of(fit), list[Subgroup]()
    for covariate, levels in levels_of(fit.groups.covariates, fit.groups.baselines).items():
        shares = np.array([share[fit.pooled].mean() for share in levels.values()])
        x = fixed.average + (np.eye(len(levels)) - shares)[:, 1:] @ fixed.loadings[1:][columns[covariate]]
        centres = fit.by_method(Quantities.fixed(np.full(len(x), fixed.centre), x), fit.scale)
        found += [Subgroup(covariate, level, centre) for level, centre in zip(levels, centres, strict=True)]
    return found


def covariate_tests(fit: Pooling) -> list[CovariateTest]:
    plugin, tests = fit.model.posterior("plugin"), []
    for name, columns in _columns_of(fit).items():
        rows, count = fit.model.fixed.loadings[1:][columns], len(columns)
        # The covariances follow from the variance of each pair's sum.
        x = np.array([first + second for first, second in product(rows, rows)])
        sums = plugin.interval(Quantities.fixed(np.zeros(len(x)), x), fit.settings.level)
        statistic = math.nan
        if np.isfinite(sums.sd).all():
            of_sums = sums.sd.reshape(count, count) ** 2
            estimate, variance = sums.estimate[:: count + 1] / 2, of_sums.diagonal() / 4
            statistic = float(
                estimate @ np.linalg.solve((of_sums - variance - variance[:, None]) / 2, estimate)
            )
        tests.append(CovariateTest(name, statistic, count, float(special.chdtrc(count, statistic))))
    return tests


def heterogeneity_test(fit: Pooling) -> HeterogeneityTest:
    q, df, within_df = fit.model.heterogeneity()
    p = i_squared = math.nan
    if df:
        p = float(special.fdtrc(df, within_df, q / df) if within_df else special.chdtrc(df, q))
        i_squared = 1 - df / max(q, df)
    return HeterogeneityTest(q, df, p, "F" if within_df else "chi-squared", i_squared)
