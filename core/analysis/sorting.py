"""Putting groups in order by any of their columns."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..errors import field_error, listed, quoted
from ..numerics.arrays import Array


def order_by(values: Sequence[Any] | Array, *, descending: bool = False) -> Array:
    """Blanks go last either way, and ties keep their places."""
    if len(values) and isinstance(values[0], str):
        return np.array(
            sorted(range(len(values)), key=lambda j: _natural(str(values[j])), reverse=descending)
        )
    numbers = np.array(
        [math.nan if value is None else value for value in values] if isinstance(values, list) else values,
        float,
    )
    return np.argsort(-numbers if descending else numbers, kind="stable")


def _natural(name: str) -> list[tuple[int, str]]:
    """So that ward 2 comes before ward 10."""
    return [
        (len(part) * (place % 2), part) for place, part in enumerate(re.split(r"0*(\d+)", name.casefold()))
    ]


def order_for(key: str, columns: Mapping[str, Any]) -> Array:
    """A key with a minus sign puts the highest first."""
    by_name = {name.casefold(): values for name, values in columns.items()}
    if (name := key.strip().removeprefix("-").casefold()) not in by_name:
        raise field_error("sort", f"{quoted(key)} is not one of {listed(list(columns), 60)}")
    return order_by(by_name[name], descending=key.strip().startswith("-"))
