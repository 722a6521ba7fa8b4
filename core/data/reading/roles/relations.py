"""What the numbers in some columns say of each other, whatever the columns are called."""

import math
from collections.abc import Sequence

import numpy as np

from ....numerics.arrays import Array
from .profile import Profile

_FEWEST_ROWS, _ENOUGH_ROWS, NEARLY_ALL = 2, 6, 0.8
# These leave room for rounding: in powers of ten, on the log scale, and as a share.
_SAME_RATE, _SAME_RATIO, _SAME_MEAN = 0.01, 0.1, 0.05
# As a share of their width: bounds this well centred on a column are not so by chance.
_CENTRED = 0.02
# Most published ratios are within this factor of 1.
_LARGE_RATIO = 5
# Counts of events have at least this correlation with their sizes, where those vary much.
_TOGETHER = 0.7
# Columns of one measurement have typical sizes within this factor of each other, or overlap.
_ALIKE = 4


def never_exceeds(events: Profile, size: Profile) -> bool:
    return bool((events.values < size.values).any() and not (events.values > size.values).any())


def is_mostly_below(low: Profile, high: Profile) -> bool:
    gaps = high.values - low.values
    return bool((gaps > 0).any() and (gaps >= 0).sum() >= NEARLY_ALL * np.isfinite(gaps).sum())


def surprise_at_order(events: Profile, size: Profile) -> float:
    """Minus the log of the chance that shuffled rows would all have their events within their size."""
    too_small = np.searchsorted(np.sort(size.numbers), events.numbers).mean() / size.numbers.size
    return -events.numbers.size * math.log1p(-too_small)


def rise_together(events: Profile, size: Profile) -> bool:
    both = np.array([events.values, size.values])[:, ~np.isnan(events.values + size.values)]
    varied = both.shape[1] >= _ENOUGH_ROWS and both.std(axis=1).all()
    return bool(varied and np.corrcoef(both)[0, 1] > _TOGETHER)


def have_planned_totals(events: Profile, others: Profile) -> bool:
    """Totals such as 100 and 200 recur, where neither of their parts does."""
    totals = events.values + others.values
    return 0 < 2 * np.unique(totals[totals > 0]).size < min(events.distinct, others.distinct)


def following_from(events: Profile, size: Profile, numbers: Sequence[Profile]) -> list[Profile]:
    """The columns that hold the non-events, or the rate as a share, in percent or per thousand."""
    rows = np.count_nonzero(events.values > 0)
    others = [column for column in numbers if column not in (events, size)]
    if rows < _FEWEST_ROWS or not others:
        return []
    values = np.array([column.values for column in others])
    with np.errstate(all="ignore"):
        powers = np.log10(values * size.values / events.values)
        rates = (np.abs(powers - np.round(powers)) < _SAME_RATE).sum(axis=1) >= NEARLY_ALL * rows
    rests = (values + events.values == size.values).mean(axis=1) >= NEARLY_ALL
    return [
        column
        for column, rate, rest in zip(others, rates, rests, strict=True)
        if (rate and not column.is_whole) or (rest and column.column > events.column)
    ]


def is_ratio_of(estimate: Profile, events: Array, sizes: Array) -> bool:
    """Of two arms' risks or odds, either way round, in most rows. Each array has a row for each arm."""
    with np.errstate(all="ignore"):
        ratios = np.diff(np.log([events / sizes, events / (sizes - events)]), axis=1)
        close = np.abs(np.abs(np.log(estimate.values)) - np.abs(ratios)) < _SAME_RATIO
    return bool(2 * close.sum(axis=-1).max() > estimate.numbers.size)


def off_centre(lower: Profile, middle: Profile, upper: Profile, *, on_logs: bool) -> float:
    """As a share of the bounds' width. A ratio is centred on the log scale."""
    low, high = lower.values, upper.values
    if on_logs and not lower.is_positive:
        return math.inf
    centre = np.sqrt(np.abs(low * high)) if on_logs else (low + high) / 2
    return float(np.nansum(np.abs(centre - middle.values)) / (np.nansum(np.abs(high - low)) or 1))


def is_centred(lower: Profile, middle: Profile, upper: Profile, *, on_logs: bool) -> bool:
    return off_centre(lower, middle, upper, on_logs=on_logs) < _CENTRED


def are_ratios(lower: Profile, middle: Profile, upper: Profile) -> bool:
    """A small rate's bounds may be centred on the log scale too, but it is not near 1."""
    near_one = (middle.numbers > 1 / _LARGE_RATIO) & (middle.numbers < _LARGE_RATIO)
    return is_centred(lower, middle, upper, on_logs=True) and bool(2 * near_one.sum() > near_one.size)


def is_mean_of(mean: Profile, replicates: Sequence[Profile]) -> bool:
    values = np.ma.masked_invalid([profile.values for profile in replicates])
    return bool(np.ma.allclose(values.mean(axis=0), np.ma.masked_invalid(mean.values), rtol=_SAME_MEAN))


def are_alike(profiles: Sequence[Profile]) -> bool:
    # An estimate beside its error: one changes sign freely and the other never does, or does not vary.
    negative = [float((profile.numbers < 0).mean()) for profile in profiles]
    constant = any(profile.distinct == 1 for profile in profiles)
    if len(profiles[0].cells) >= _ENOUGH_ROWS and (constant or (min(negative) == 0 and max(negative) > 0.25)):
        return False
    typical = [float(np.abs(profile.numbers).mean()) for profile in profiles]
    spans = [float(np.ptp(profile.numbers)) for profile in profiles]
    overlap = max(p.numbers.min() for p in profiles) <= min(p.numbers.max() for p in profiles)
    return max(typical) <= _ALIKE * min(typical) or bool(overlap and max(spans) <= _ALIKE * min(spans))
