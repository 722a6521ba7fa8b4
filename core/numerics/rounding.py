"""`rounded`, for a column at a time."""

import math
from functools import lru_cache

import numpy as np

from ..numbers import MOST_DECIMALS, MOST_ZEROS, rounded
from .arrays import Array

# Below this many units of the last place, scaling a number errs by less than the margin round a tie.
_MOST_UNITS, _NEAR_A_TIE = 1e9, 1e-6
_PLACES = MOST_DECIMALS + 1
# The digits that a number may gain, to line up with its column.
_MOST_ADDED = 3


def alike(beside: Array) -> Array:
    """Sizes to round beside, moved to one decade wherever that costs a digit at most, and adds few."""
    usable = np.isfinite(beside) & (beside != 0)
    if not usable.any():
        return beside
    decade = np.floor(np.log10(np.abs(np.where(usable, beside, 1))))
    usual = math.floor(np.median(decade[usable]))
    common = min(usual, max(decade[usable].min() + 1, usual - 1))
    return np.where(
        ~usable | ((common - 1 <= decade) & (decade <= common + _MOST_ADDED)), 2 * 10.0**common, beside
    )


def rounded_each(values: Array, beside: Array | float = 0.0, digits: int = 3) -> list[str]:
    """Rounded numbers recur, so each plain decimal is written once. The rest are left to `rounded`."""
    beside = np.broadcast_to(beside, values.shape)
    with np.errstate(all="ignore"):
        unit = np.abs(np.where((beside != 0) & np.isfinite(beside), beside, values))
        decimals = digits - 1 - np.floor(np.log10(unit))
        places = decimals.clip(0)
        units = np.rint(scaled := values * 10**places)
        plain = (decimals >= -MOST_ZEROS) & (decimals <= MOST_DECIMALS)
        plain &= (np.abs(units) < _MOST_UNITS) & (np.abs(scaled - units) < 0.5 - _NEAR_A_TIE)
        codes = np.where(plain, units * _PLACES + places, 0).astype(int)
    texts = list(map(_written, codes.tolist()))
    for place in np.flatnonzero(~plain).tolist():
        texts[place] = rounded(values[place], digits, beside=beside[place])
    return texts


@lru_cache(maxsize=2**16)
def _written(code: int) -> str:
    units, places = divmod(code, _PLACES)
    return f"{units / 10**places:.{places}f}"
