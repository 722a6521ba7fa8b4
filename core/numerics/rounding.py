"""`rounded`, for a column at a time."""

import numpy as np

from ..numbers import MOST_DECIMALS, MOST_ZEROS, rounded
from .arrays import Array

_FORMATS = np.array([f"z.{decimals}f" for decimals in range(MOST_DECIMALS + 1)], object)


def rounded_each(values: Array, beside: Array | float = 0.0, digits: int = 3) -> list[str]:
    """Those with a plain decimal form are made here, and the rest by `rounded`."""
    beside = np.broadcast_to(beside, values.shape)
    with np.errstate(all="ignore"):
        unit = np.abs(np.where((beside != 0) & np.isfinite(beside), beside, values))
        decimals = digits - 1 - np.floor(np.log10(unit))
    plain = (decimals >= -MOST_ZEROS) & (decimals <= MOST_DECIMALS) & np.isfinite(values)
    formats = _FORMATS[np.where(plain, decimals, 0).clip(0).astype(int)]
    texts = list(map(float.__format__, values.astype(float).tolist(), formats.tolist()))
    for place in np.flatnonzero(~plain).tolist():
        texts[place] = rounded(values[place], digits, beside=beside[place])
    return texts
