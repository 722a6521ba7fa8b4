"""Each method's interval for a few quantities."""

from collections.abc import Mapping

import numpy as np

from partialpool.core.model.interface import METHOD_LABELS, ByMethod
from partialpool.core.model.pooling import Pooling
from partialpool.core.numerics.interval import Interval

from ..document import Table
from .common import side_by_side


def method_labels(fit: Pooling) -> list[str]:
    return [METHOD_LABELS[method] for method in fit.settings.methods]


def intervals_table(fit: Pooling, heading: str, results: Mapping[str, ByMethod[Interval[float]]]) -> Table:
    stacked = {
        method: Interval(*np.array([each[method].parts() for each in results.values()]).T)
        for method in fit.settings.methods
    }
    return Table.of([heading, *method_labels(fit)], list(zip(results, *side_by_side(stacked), strict=True)))
