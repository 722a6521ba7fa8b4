"""Array types, and the block size that keeps work in cache and memory flat."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import field_error

Array = NDArray[Any]

BLOCK = 2**16


def blocks(count: int, cost_each: int, budget: int = BLOCK) -> Iterator[slice]:
    """Cut `count` items into runs that hold about `budget` array elements."""
    step = max(1, budget // max(1, cost_each))
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


def triangle(matrix: Array) -> Array:
    """The R of a QR decomposition: R'R is the matrix's cross-product, got without squaring it."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def vector(values: ArrayLike, field: str, length: int | None = None) -> Array:
    """A list of floats, copied. Given a length, a lone number stands for every item."""
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError, OverflowError) as error:
        raise field_error(field, f"must be numbers ({error})") from None
    # np.array brings a masked array's hidden values back.
    if isinstance(mask := getattr(values, "mask", None), np.ndarray):
        array[mask] = np.nan
    if array.ndim == 0:
        return np.full(1 if length is None else length, array)
    if array.ndim > 1:
        raise field_error(field, f"must be a flat list, not of shape {array.shape}")
    if length is not None and array.size != length:
        raise field_error(field, f"the list has length {array.size}, but {length} values are needed")
    return array
