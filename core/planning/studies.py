"""Simulated studies, each fitted as `pool` would fit it, to see whether its integrated interval is enough."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .. import progress
from ..model.engines import EqualStudies
from ..numerics.arrays import Array, blocks
from .assurance import MOST_SIMULATED_GROUPS, STUDIES, Assured, Simulation
from .correlation import Correlation
from .search import Design, Scope
from .target import Target

# From two arrays of probabilities, each study's true τ and σ.
type Truths = Callable[[Array, Array], tuple[Array, Array]]

# Studies with like spreads between groups share their nodes, so they are fitted in sorted batches.
_BATCH = 128
_LARGEST_SIZE = 10**9
# A distribution's quantiles are read from this many draws for each study.
_DRAWS_A_STUDY = 16
# Multiples of these, modulo 1, fill a cube far more evenly than random points do (Weyl 1916).
_STRIDES = np.sqrt([2, 3, 5, 7, 11])


class Studies:
    """Every design meets the same studies: each keeps its place in every distribution that it draws on."""

    def __init__(self, target: Target, dependence: Correlation, truths: Truths, how: Simulation) -> None:
        self._target, self._dependence, self._how = target, dependence, how
        random = np.random.default_rng(how.seed)
        cube = (np.outer(_STRIDES, np.arange(STUDIES)) + random.random((_STRIDES.size, 1))) % 1
        self._between, own, self._within, *of_truth = cube.argsort(axis=1).argsort(axis=1)
        self._tau, self._sigma = truths(*((place + 0.5) / STUDIES for place in of_truth))
        self._own = self._squares(1, own)
        self._reached: dict[tuple[int, int], Array] = {}

    def _squares(self, df: float, place: Array) -> Array:
        """χ², at each study's own quantile."""
        if df <= 0:
            return np.zeros(STUDIES)
        draws = np.sort(np.random.default_rng(self._how.seed).chisquare(df, _DRAWS_A_STUDY * STUDIES))
        return np.asarray(draws[_DRAWS_A_STUDY // 2 :: _DRAWS_A_STUDY][place])

    def reached(self, n: int, groups: int) -> Array:
        """Each study's precision, in the target's own unit."""
        if (n, groups) not in self._reached:
            self._reached[n, groups] = self._run(n, groups)
        return self._reached[n, groups]

    def _run(self, n: int, groups: int) -> Array:
        within_df = groups * (n - 1) if self._how.estimate_sigma else 0
        if n < 1 + self._how.estimate_sigma:
            return np.full(STUDIES, np.inf)
        unit, worth = float(np.median(self._sigma)), float(self._dependence.effective_size(n))
        sigma2 = (self._sigma / unit) ** 2
        of_mean = (self._tau / unit) ** 2 + sigma2 / worth
        # One contrast is the first group against the rest, or against the second.
        contrast = of_mean * self._own * (groups > 1)
        share = 0.5 if self._target.quantity == "difference" else 1 - 1 / groups
        first = np.sqrt(contrast * share)
        between = contrast + of_mean * self._squares(groups - 2, self._between)
        within = sigma2 * self._squares(within_df, self._within)
        se2 = (np.ones(STUDIES) if within_df else sigma2) / worth
        order, reached = (between / (within if within_df else sigma2)).argsort(), np.empty(STUDIES)
        for batch in blocks(STUDIES, 1, _BATCH):
            progress.report("Simulating studies")
            rows = order[batch]
            studies = EqualStudies(
                groups=groups,
                unit=unit,
                se2=se2[rows if np.ptp(sigma2) and not within_df else rows[:1]],
                first=first[rows],
                between_squares=between[rows],
                within_squares=within[rows] if within_df else None,
                within_df=within_df,
            )
            reached[rows] = self._precision(studies)
        return reached

    def _precision(self, studies: EqualStudies) -> Array:
        target = self._target
        interval = studies.integrated(target.quantity, self._how.prior, target.level)
        if target.kind == "half-width":
            return interval.width / 2
        return interval.sd if target.kind == "sd" else interval.sd**2

    def probability(self, n: int, groups: int) -> float:
        return float((self.reached(n, groups) <= float(self._target.value)).mean())

    def assured(self, scope: Scope, near: Design) -> Assured:
        enough = math.ceil(self._how.assurance * STUDIES)

        def error(n: int, groups: int) -> float:
            return float(np.sort(self.reached(n, groups))[enough - 1])

        def meets(n: int, groups: int | None) -> bool:
            assert groups is not None
            return error(n, groups) <= self._target.value

        scope = replace(
            scope,
            # A design that is given whole is judged as it is, and its groups then sized.
            size=None if scope.sought == "nothing" else scope.size,
            least_size=1,
            largest_size=min(scope.largest_size, _LARGEST_SIZE),
            most_groups=MOST_SIMULATED_GROUPS,
        )
        n, groups = design = scope.solve(meets, error, near)
        if n is None or groups is None:
            return Assured(n, groups, None, None, None)
        return Assured(n, groups, scope.cost(design), self.probability(n, groups), error(n, groups))
