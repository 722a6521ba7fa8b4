"""Simulated studies, each fitted as `pool` would fit it, to see whether its integrated interval is enough."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .. import progress
from ..numerics import normal
from ..numerics.arrays import Array
from ..numerics.interval import Interval
from .assurance import MOST_SIMULATED_GROUPS, STUDIES, Assured, Simulation
from .correlation import Correlation, relative_sizes
from .draws import Draws
from .guided_search import guided
from .rates import Rate
from .search import Design, Scope
from .target import Target
lazy from ..model.engines import CountStudies, normal_studies

# From two arrays of probabilities, each study's true τ and σ.
type Truths = Callable[[Array, Array], tuple[Array, Array]]

_LARGEST_SIZE = 10**9
# Unequal groups are drawn from this many sizes.
_CLASSES = 8
# A study with more groups is one of this many, with its errors scaled down by the root of their ratio.
_MOST_DRAWN_GROUPS = 1000
# With more events and non-events than about this in a group, counts are as good as normal.
_MOST_EXPECTED_EVENTS = 40


class Studies:
    def __init__(
        self,
        target: Target,
        dependence: Correlation,
        truths: Truths,
        how: Simulation,
        rate: Rate | None,
        events_icc: float | None,
    ) -> None:
        self._target, self._dependence, self._how, self._rate = target, dependence, how, rate
        self._draws = Draws(how.seed)
        tau, self._sigma = truths(*self._draws.of_truths)
        # Where there is a rate, all three are on its fitted scale. τ runs (arm, study).
        self._mu, self._tau = np.zeros(target.arms), np.tile(tau, (target.arms, 1))
        self._sd_unit = rate.slope if rate and events_icc is not None else 1.0
        if rate:
            mu, of_icc = rate.centres(events_icc)
            self._mu, self._sigma = mu[: target.arms], np.full(STUDIES, math.sqrt(rate.sigma2))
            if of_icc is not None:
                self._tau = np.outer(of_icc[: target.arms], np.ones(STUDIES))
        self._truth = float(self._mu[0] - self._mu[1:].sum())
        self._typical = float(np.mean(self._tau**2)), float(np.median(self._sigma)) ** 2
        self._reached: dict[tuple[int, int], Array] = {}

    def reached(self, n: int, groups: int) -> Array:
        """Each study's precision, in the target's own unit."""
        if (n, groups) not in self._reached:
            progress.report("Simulating studies")
            if n < 1 + self._how.estimate_sigma:
                return np.full(STUDIES, np.inf)
            self._reached[n, groups] = self._precision(self._intervals(n, groups))
        return self._reached[n, groups]

    def as_counts(self, n: int) -> bool:
        if self._rate is None or self._dependence.rho or self._target.quantity == "difference":
            return False
        return n / self._rate.sigma2 <= _MOST_EXPECTED_EVENTS

    def _intervals(self, n: int, groups: int) -> Interval[Array]:
        """On the fitted scale."""
        one_by_one = self.as_counts(n) or self._dependence.size_cv
        drawn = min(groups, _MOST_DRAWN_GROUPS // self._target.arms) if one_by_one else groups
        found = (self._of_counts if self.as_counts(n) else self._of_means)(n, drawn)
        if drawn == groups or not self._target.of_centres:
            return found
        return _stretched(found, self._truth, math.sqrt(drawn / groups))

    def _sizes(self, n: int, uniforms: Array) -> tuple[Array, Array]:
        """The sizes that groups may have, and which of them each has."""
        sizes = n * relative_sizes(cv, _CLASSES) if (cv := self._dependence.size_cv) else np.array([float(n)])
        if not self._rate or self._rate.binomial:
            sizes = np.maximum(sizes.round(), 1)
        return sizes, (uniforms * sizes.size).astype(int)

    def _of_counts(self, n: int, groups: int) -> Interval[Array]:
        assert self._rate is not None
        z, uniforms = self._draws.of_groups(self._target.arms, groups)
        sizes, member = self._sizes(n, uniforms)
        studies = CountStudies(sizes, self._rate.binomial, self._mu, self._tau, member, normal.cdf(z))
        return studies.integrated(self._target.quantity, self._how.prior, self._target.level)

    def _of_means(self, n: int, groups: int) -> Interval[Array]:
        target, draws, unit = self._target, self._draws, float(np.median(self._sigma))
        tau2, sigma2 = (self._tau**2).mean(axis=0) / unit**2, (self._sigma / unit) ** 2
        df = target.arms * groups * (n - 1) if self._how.estimate_sigma else 0
        noise = normal_studies.Noise(unit, sigma2 * draws.squares(df, draws.within) if df else None, df)
        stretch, error = 1.0, np.zeros(STUDIES)
        if self._dependence.size_cv:
            z, uniforms = draws.of_groups(target.arms, groups)
            sizes, member = self._sizes(n, uniforms)
            se2 = 1 / self._dependence.effective_size(sizes)
            means = z * np.sqrt(tau2[:, None] + sigma2[:, None] * se2[member])
            model = normal_studies.of_size_classes(se2, member, means, noise)
        else:
            worth = float(self._dependence.effective_size(n))
            # Two arms leave τ as many degrees of freedom as the mean of one group fewer does.
            count, of_mean = target.arms * (groups - 1) + 1, tau2 + sigma2 / worth
            stretch = math.sqrt(target.arms * count / groups)
            # One contrast is the first group against the rest, or against the second.
            contrast = of_mean * draws.squares(1, draws.own) * (count > 1)
            first = np.sqrt(contrast * (0.5 if target.quantity == "difference" else 1 - 1 / count))
            first *= np.sign(draws.errors[1])
            between = contrast + of_mean * draws.squares(count - 2, draws.between)
            model = normal_studies.of_equal_groups(count, 1 / worth, first, between, noise)
            error = unit * np.sqrt(target.arms * of_mean / groups) * draws.errors[0]
        for_sd = not target.is_a_distance
        found = normal_studies.integrated(
            model, target.quantity, self._how.prior, target.level, for_sd=for_sd
        )
        found = _stretched(found, 0, stretch)
        centre = self._truth + error
        found = Interval(centre + found.estimate, found.sd, centre + found.lower, centre + found.upper)
        if self._rate and target.quantity == "group":
            # A group's own rate, and not the usual one, says how much its counts tell.
            return _stretched(
                found, found.estimate, (self._rate.slope / self._rate.slope_at(found.estimate)) ** 0.5
            )
        return found

    def _precision(self, interval: Interval[Array]) -> Array:
        target, rate = self._target, self._rate
        if not target.is_a_distance:
            return np.asarray((self._sd_unit * interval.sd) ** (1 if target.kind == "sd" else 2))
        if target.power:
            # The least difference at which this study would have excluded 0.
            return np.asarray(
                (self._truth - interval.lower) * (float(target.value) / self._truth if self._truth else 1)
            )
        if rate and target.quantity in ("group", "mean"):
            return rate.scale.interval(interval).width / 2
        return np.asarray((rate.slope if rate else 1) * interval.width / 2)

    def _if_known(self, n: int, groups: int) -> float:
        """In proportion to the precision that known τ² and σ² would give."""
        tau2, sigma2 = self._typical
        return float(
            self._target.measure(tau2, sigma2, self._dependence.worth(float(n), tau2, sigma2), groups)
        )

    def probability(self, n: int, groups: int) -> float:
        return float((self.reached(n, groups) <= float(self._target.value)).mean())

    def assured(self, scope: Scope, near: Design, share: float) -> Assured:
        """The least design that meets the target in this share of studies."""
        enough, goal = math.ceil(share * STUDIES), float(self._target.value)

        def error(n: int, groups: int) -> float:
            return float(np.sort(self.reached(n, groups))[enough - 1])

        def meets(n: int, groups: int | None) -> bool:
            assert groups is not None
            return error(n, groups) <= goal

        scope = replace(
            scope,
            # A design that is given whole is judged as it is, and its groups then sized.
            size=None if scope.sought == "nothing" else scope.size,
            least_size=1,
            largest_size=min(scope.largest_size, _LARGEST_SIZE),
            most_groups=MOST_SIMULATED_GROUPS,
        )
        if scope.sought == "both" and self._target.of_centres:
            n, groups = design = guided(scope, error, goal, self._if_known, near)
        else:
            # Where no size was enough with τ known, one look at the largest will probably settle it.
            n, groups = design = scope.solve(
                meets, error, near._replace(n=scope.largest_size if near.n is None else near.n)
            )
        if n is None or groups is None:
            more = groups and self._target.of_centres and scope.groups_at(scope.largest_size, meets, groups)
            return Assured(n, groups, None, None, None, more or None)
        return Assured(n, groups, scope.cost(design), self.probability(n, groups), error(n, groups))


def _stretched(interval: Interval[Array], about: Array | float, by: Array | float) -> Interval[Array]:
    estimate, lower, upper = (
        about + by * (end - about) for end in (interval.estimate, interval.lower, interval.upper)
    )
    return Interval(estimate, by * interval.sd, lower, upper)
