"""Who is on top: ranks, from seeded draws of the joint posterior."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import progress
from ..charts.chart import Charts
from ..charts.groups import caterpillar
from ..errors import InputError, field_error
from ..model.pooling import HoldsPooling, Pooling, pooling_of
from ..numbers import Number, whole
from ..numerics.arrays import BLOCK, Array, blocks
from ..records import Columns, Record, named
from .basis import OfFit, basis_of_probabilities, basis_record
from .checks import with_failed_checks
from .notes import needs_scale
from .probabilities import Exceedance

MAX_RANKED = 100_000
MAX_DRAWN = 50_000_000
# By default, as many draws as fit in this many numbers, within these bounds.
_USUAL_DRAWN, _FEWEST_DRAWS, _MOST_DRAWS = 2_000_000, 200, 20_000


@dataclass(frozen=True, eq=False, repr=False)
class Ranks(OfFit):
    """Rank 1 is the highest. The `_se` fields are the Monte Carlo standard errors."""

    SHOWN = ("rank", "name", "estimate", "lower", "upper", "expected_rank", "probability_highest")

    fit: Pooling
    draws: int
    seed: int
    expected: Array
    expected_se: Array
    lower: Array
    upper: Array
    highest: Array
    highest_se: Array
    above: Exceedance | None = None

    @cached_property
    def order(self) -> Array:
        """The groups by their estimates, highest first. Unlike expected ranks, those need no seed."""
        return np.argsort(-self.fit.intervals[self.fit.leading_method].estimate, kind="stable")

    @property
    def rank(self) -> Array:
        return np.asarray(self.order.argsort() + 1)

    def figures(self) -> Record:
        return named(self, "expected", "expected_se", "lower", "upper", "highest", "highest_se", "rank")

    def _groups(self) -> Columns:
        chance = {"probability_above": self.above.groups} if self.above else {}
        return Columns(name=self.fit.names, **self.figures(), **chance)

    def _basis(self) -> Record:
        threshold = {"threshold": self.above.threshold} if self.above else {}
        return (
            named(self, "draws", "seed")
            | threshold
            | {"method": self.fit.leading_method}
            | basis_record(self.fit)
        )

    def record(self) -> Record:
        return self._basis() | {"groups": self._groups()}

    def columns(self) -> Columns:
        """The league table."""
        fit = self.fit
        table = Columns(
            rank=self.rank,
            name=fit.names,
            **named(fit.intervals[fit.leading_method], "estimate", "lower", "upper"),
            side=fit.side,
            expected_rank=self.expected,
            rank_lower=self.lower,
            rank_upper=self.upper,
            probability_highest=self.highest,
            **({"probability_above": self.above.groups} if self.above else {}),
            n=[None if math.isnan(n) else int(n) for n in fit.groups.n.tolist()],
            mean=fit.scale.reported(fit.groups.mean),
        )
        return table.take(self.order).stating(self._basis())

    def caption(self) -> str:
        return with_failed_checks(f"Ranks. {basis_of_probabilities(self.fit)}", self.fit)

    def charts(self) -> Charts:
        return {
            "caterpillar": lambda: caterpillar(
                self.fit, self.order, self.above.threshold if self.above else None
            )
        }


def ranks(fit: Pooling | HoldsPooling, *, draws: Number | None = None, seed: Number = 1) -> Ranks:
    fit = pooling_of(fit)
    groups, posterior = len(fit.groups), fit.model.posterior(fit.leading_method)
    if groups > MAX_RANKED:
        raise InputError(f"ranks are limited to {MAX_RANKED:,} groups, and there are {groups:,}")
    if fit.settings.tau2 == 0:
        raise field_error("tau2", "at 0 the groups do not differ, so they have no ranks")
    if draws is None:
        draws = min(_MOST_DRAWS, max(_FEWEST_DRAWS, _USUAL_DRAWN // groups))
    count, seed = whole(draws, "draws", 2, MAX_DRAWN // groups), whole(seed, "seed")
    random = np.random.default_rng(seed)
    rank = np.empty((groups, count), np.int32)
    for batch in blocks(count, max(groups, (1 + len(fit.groups.covariates)) ** 2), 4 * BLOCK):
        progress.report("Drawing ranks", batch.start / count)
        values = posterior.draw(fit.model.targets, batch.stop - batch.start, random)
        if np.isnan(values[0]).any():
            raise needs_scale(fit)
        np.put_along_axis(rank.T[batch], (-values).argsort(axis=1), np.arange(1, groups + 1), axis=1)
    rank.sort(axis=1)
    tail = int(count * (1 - fit.settings.level) / 2)
    highest = (rank == 1).mean(axis=1)
    spread = np.concatenate([rank[rows].std(axis=1) for rows in blocks(groups, count)])
    return Ranks(
        fit=fit,
        draws=count,
        seed=seed,
        expected=rank.mean(axis=1),
        expected_se=spread / math.sqrt(count),
        lower=rank[:, tail].copy(),
        upper=rank[:, -1 - tail].copy(),
        highest=highest,
        highest_se=np.sqrt(highest * (1 - highest) / count),
    )
