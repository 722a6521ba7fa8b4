"""Raw rows given as Python sequences."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import field_error
from ..vocabulary import as_switch
from .groups import Groups
from .rows import Rows
from .sequences import as_columns, as_sized, in_one_order, is_absent, vector
from .tally import Tally, are_counts


def observations(
    group: Sequence[Any],
    value: ArrayLike,
    covariates: Mapping[str, Sequence[Any]] | None = None,
    *,
    weight: ArrayLike | None = None,
    repeats: ArrayLike | None = None,
    as_normal: bool = False,
) -> Groups:
    """Summarise raw rows. A value of NaN or None is missing, and rows of 0 and 1 are counts."""
    extra = as_columns(covariates, "covariates")
    given = {"value": value, "group": as_sized(group, "group"), "weight": weight, "repeats": repeats}
    columns, _ = in_one_order(given | {f"covariate {name!r}": cells for name, cells in extra.items()})
    labels, varied = list(columns["group"]), list(columns.values())[len(given) :]
    for name, cells in zip(extra, varied, strict=True):
        if len(cells) != len(labels):
            raise field_error("covariates", f"{name!r} has {len(cells)} values for {len(labels)} rows")
    weights, times = (
        None if columns[name] is None else vector(columns[name], name, len(labels))
        for name in ("weight", "repeats")
    )
    values, lines = vector(columns["value"], "value", len(labels)), np.arange(1, len(labels) + 1)
    tally = Tally(list(map(str, extra)), lambda label: "" if is_absent(label) else str(label))
    if not all(isinstance(label, Hashable) for label in labels):
        raise field_error("group", "must be names or numbers")
    tally.add(Rows(labels, values, lines, varied, weights, times))
    return tally.groups(counted=are_counts([tally.binary], as_normal=as_switch(as_normal, "as_normal"))[0])
