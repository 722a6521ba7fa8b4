"""From groups of counts to their methods."""

from dataclasses import replace

import numpy as np

from ...data.groups import Groups
from ...errors import InputError, field_error
from ...numerics.arrays import Array
from ..fixed_part import FixedPart, fixed_part
from ..settings import Settings
from .likelihood import Counts
from .methods import CountMethods

MAX_COUNTED_GROUPS = 100_000


def counts_of(groups: Groups) -> Counts:
    binomial = "n" in groups.given
    return Counts(groups.given["events"], groups.given["n" if binomial else "exposure"], binomial)


def count_methods(groups: Groups, pooled: Array, settings: Settings) -> tuple[CountMethods, FixedPart]:
    if groups.covariates:
        raise field_error(
            "covariates",
            "cannot be used with counts; to adjust, give each group's expected events as its exposure",
        )
    if settings.sigma2 is not None:
        raise field_error("sigma2", "cannot be used with counts, whose noise follows from their rate")
    if settings.effects:
        raise field_error("effects", "cannot be used with counts; compare two groups, or set a threshold")
    if not pooled.any():
        raise InputError("there are no groups with data: give at least one count of events", "events")
    if len(groups) > MAX_COUNTED_GROUPS:
        raise InputError(
            f"counts are limited to {MAX_COUNTED_GROUPS:,} groups, and there are {len(groups):,}"
        )
    order = np.concatenate([np.flatnonzero(pooled), np.flatnonzero(groups.observed & ~pooled)])
    fixed = fixed_part(replace(groups, mean=np.zeros(len(groups))), pooled, intercept=True)
    return CountMethods(counts_of(groups).take(order), int(pooled.sum()), settings), fixed
