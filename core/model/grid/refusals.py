"""What cannot be fitted by an exact likelihood, and why."""

from collections.abc import Sequence
from itertools import compress
from typing import NoReturn

import numpy as np

from ...data.covariates import levels_of
from ...data.groups import Groups
from ...errors import InputError, field_error, listed, quoted
from ...numerics.arrays import Array
from ..design import FixedPart
from ..settings import Settings
from .likelihoods import Likelihood
from .separation import runaway

MAX_COUNTED_GROUPS, MAX_COUNTED_COLUMNS = 100_000, 30
# Beyond this the logs of factorials have lost too many digits.
LARGEST_ARM = 1e9
_NONE = 1e-6


def refuse_unusable(groups: Groups, pooled: Array, settings: Settings, estimators: Sequence[str]) -> None:
    instead = "; the normal approximation (as_normal) allows that" if groups.two_arms else ""
    if groups.nesting:
        raise field_error(
            "parent", f"cannot be used with counts, whose exact likelihood takes one level{instead}"
        )
    # A plan from two arms takes its σ² from here.
    if settings.sigma2 is not None and not groups.two_arms:
        raise field_error("sigma2", "cannot be used with counts, whose noise follows from their rate")
    if settings.effects:
        raise field_error(
            "effects", f"cannot be used with counts{instead or '; compare two groups, or set a threshold'}"
        )
    if settings.estimator not in estimators:
        raise field_error("estimator", f"for counts it must be reml or ml, not {settings.estimator}{instead}")
    if not pooled.any():
        if groups.two_arms and (groups.given["events1"] >= 0).any():
            raise InputError(
                "no group says anything of the ratio, since each had no events (or nothing else) in both arms"
            )
        raise InputError("there are no groups with data: give at least one count of events", "events")
    if len(groups) > MAX_COUNTED_GROUPS:
        raise InputError(
            f"counts are limited to {MAX_COUNTED_GROUPS:,} groups, and there are {len(groups):,}{instead}"
        )
    if len(groups.covariates) > MAX_COUNTED_COLUMNS:
        raise field_error(
            "covariates",
            f"with counts the limit is {MAX_COUNTED_COLUMNS} columns, "
            f"and there are {len(groups.covariates)}{instead}",
        )
    for arm in groups.given.keys() & {"n1", "n2"}:
        if (vast := groups.given[arm] > LARGEST_ARM).any():
            row = int(vast.argmax())
            raise InputError(
                f"group {quoted(groups.names[row])}: {arm} is over {LARGEST_ARM:,.0f}{instead}", arm, row
            )


def refuse_separated(groups: Groups, pooled: Array, counts: Likelihood, fixed: FixedPart) -> NoReturn:
    none, only = (
        ("no events in arm 1, or only events in arm 2", "no events in arm 2, or only events in arm 1")
        if groups.two_arms
        else ("no events", "only events")
    )
    for slope, what in ((counts.rise, none), (counts.fall, only)):
        if not slope.any():
            raise field_error("covariates", f"every group had {what}, so no coefficient can be estimated")
        for covariate, levels in levels_of(groups.covariates, groups.baselines).items():
            for level, members in levels.items():
                if not slope[members[pooled] > 0].any():
                    raise field_error(
                        "covariates",
                        f"every group with {covariate} = {quoted(level)} had {what}, so that level's "
                        f"centre has no bound; merge it with another level, or leave {quoted(covariate)} out",
                    )
    direction = runaway(counts, fixed.own[pooled])
    assert direction is not None
    spreads = np.array([np.ptp(values) for values in groups.covariates.values()])
    moves = np.abs(fixed.loadings[1:] @ direction) * spreads
    culprits = listed([quoted(name) for name in compress(groups.covariates, moves > _NONE * moves.max())], 3)
    names = listed(
        list(compress(compress(groups.names, pooled), np.abs(fixed.own[pooled] @ direction) > _NONE)), 3
    )
    raise field_error(
        "covariates",
        f"{culprits} separates groups with no events, or only events ({names}), from the rest, so its "
        "coefficient has no bound; leave it out",
    )
