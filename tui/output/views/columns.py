"""A fit's columns of results, which the commands' tables and the Pool screen both choose from."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from partialpool.core.analysis.checked import CheckedFit
from partialpool.core.model.interface import METHOD_LABELS, ByMethod
from partialpool.core.numbers import as_typed
from partialpool.core.numerics.arrays import Array
from partialpool.core.numerics.interval import Interval
from partialpool.core.numerics.rounding import alike, rounded_each

from ..document import Column
from .common import METHOD_STYLES, SIDE_MARKS, shared_precision

_NOTES = ("apart", "outlier", *SIDE_MARKS[1:])


def rounded_column(heading: str, values: Array, beside: Array, style: str = "") -> Column:
    beside = alike(beside)
    return Column(heading, lambda rows: rounded_each(values[rows], beside[rows]), style)


def typed_column(heading: str, values: Array) -> Column:
    return Column(heading, lambda rows: list(map(as_typed, values[rows].tolist())))


def _blank_below(column: Column, count: int) -> Column:
    """For a column that has nothing to say of the population."""

    def cells(rows: Array) -> Sequence[str]:
        texts = column.cells(np.minimum(rows, count - 1))
        return (
            texts
            if rows.max() < count
            else [text if row < count else "" for row, text in zip(rows, texts, strict=True)]
        )

    return column._replace(cells=cells)


class FitColumns:
    """Their rows are the groups, then the centre and a new group, then any parents."""

    def __init__(self, fit: CheckedFit) -> None:
        self._fit, self._count = fit, len(fit.groups)
        self.names = [*fit.names, *fit.population, *(fit.parents.names if fit.parents else ())]
        self.first_parent = self._count + len(fit.population)
        levels: list[ByMethod[Any]] = [*fit.population.values(), *filter(None, [fit.parents])]
        self.intervals = {
            method: Interval(*np.column_stack([own.parts(), *(each[method].parts() for each in levels)]))
            for method, own in fit.intervals.items()
        }
        self._beside = shared_precision(self.intervals)

    @property
    def name(self) -> Column:
        return Column("group", lambda rows: list(map(self.names.__getitem__, rows.tolist())))

    @property
    def observed(self) -> Column:
        fit, values = self._fit, self._fit.scale.reported(self._fit.groups.mean)
        heading = "raw" if fit.scale.title else "effect" if fit.groups.measure else "mean"
        return _blank_below(
            rounded_column(heading, values, values if fit.scale.title else fit.integrated_se), self._count
        )

    def interval(self, method: str, heading: str = "") -> Column:
        interval, beside = self.intervals[method], self._beside
        return Column(
            heading or METHOD_LABELS[method],
            lambda rows: interval.take(rows).texts(beside[rows]),
            METHOD_STYLES[method],
        )

    def bounds(self, method: str, heading: str) -> Column:
        def cells(rows: Array) -> list[str]:
            return list(
                map(
                    "({}, {})".format,
                    *self.intervals[method].take(rows).columns(self._beside[rows])[1:],
                    strict=False,
                )
            )

        return Column(heading, cells, METHOD_STYLES[method])

    @property
    def widening(self) -> Column:
        return _blank_below(
            rounded_column("widening", self._fit.width_ratio, np.ones(self._count)), self._count
        )

    @property
    def marks(self) -> Array:
        """For each group: apart, outlier, ▲, ▼ or nothing."""
        fit = self._fit
        return np.select([fit.apart, fit.outlying, fit.side > 0, fit.side < 0], _NOTES, "")

    def moments(self) -> dict[str, Column]:
        """Given one τ and the centre. A new group is one with no data."""
        fit, method = self._fit, self._fit.settings.methods[0]
        scale, style = f" ({fit.scale.name})" if fit.target_scale.title else "", METHOD_STYLES[method]
        variance = np.append(fit.moments.variance, self.intervals[method].sd[self._count :] ** 2)
        if not fit.parents:
            variance[-1] = fit.moments.tau**2
        shrinkage = rounded_column("shrinkage", fit.moments.shrinkage, np.full(self._count, 0.1), style)
        return {
            "mean": rounded_column("conditional\nmean", self.intervals[method].estimate, self._beside, style),
            "variance": rounded_column(f"conditional\nvariance{scale}", variance, variance, style),
            "sd": rounded_column(f"sd{scale}", variance**0.5, variance**0.5, style),
            "shrinkage": _blank_below(shrinkage, self._count),
        }
