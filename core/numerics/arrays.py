"""Array types, and the block size that keeps work in cache and memory flat."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError

type Array = NDArray[Any]

BLOCK = 2**16


def blocks(count: int, cost_each: int, budget: int = BLOCK) -> Iterator[slice]:
    """Cut `count` items into runs that hold about `budget` array elements."""
    step = max(1, budget // max(1, cost_each))
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


def triangle(matrix: Array) -> Array:
    """The R of a QR decomposition: R'R is the matrix's cross-product, got without squaring it."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def inverse(matrix: Array) -> Array:
    """Of a weighted design, or of its cross-product."""
    try:
        return np.asarray(np.linalg.inv(matrix))
    except np.linalg.LinAlgError:
        raise InputError("the standard errors differ too widely to tell the covariates apart") from None
