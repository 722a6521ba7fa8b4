"""Is one group above another, or above a threshold?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..data.scales import LOG
from ..errors import InputError, quoted
from ..model.methods import ByMethod, Methods
from ..model.pooling import Pooling
from ..numbers import Number, finite
from ..numerics.arrays import Array
from ..numerics.interval import Interval
from ..records import Columns, Note, Record, named
from .basis import OfFit, basis_of_probabilities, basis_record

if TYPE_CHECKING:
    from ..model.counts.methods import CountMethods


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(OfFit):
    SHOWN = (
        "first", "second", "plugin_lower", "plugin_upper", "integrated_estimate", "integrated_lower",
        "integrated_upper", "probability_greater",
    )  # fmt: skip

    fit: Pooling
    first: str
    second: str
    difference: ByMethod[Interval[float]]
    probability_greater: float
    ratio: ByMethod[Interval[float]] | None = None  # for counts and for ratios
    notes: Sequence[Note] = ()

    def _ratio(self) -> Record:
        return {"ratio": method_record(self.ratio)} if self.ratio else {}

    def _chance(self) -> Record:
        return {"probability_greater": self.probability_greater, "method": self.fit.leading_method}

    def record(self) -> Record:
        return {
            **basis_record(self.fit),
            "reading": self.fit.groups.reading or None,
            **named(self, "first", "second"),
            "difference": method_record(self.difference),
            **self._ratio(),
            **self._chance(),
            "notes": [note._asdict() for note in self.notes],
        }

    def columns(self) -> Columns:
        row = named(self, "first", "second") | method_record(self.difference) | self._chance() | self._ratio()
        return Columns.of_one(row).stating(basis_record(self.fit))

    def caption(self) -> str:
        return f"The first group less the second. {basis_of_probabilities(self.fit)}"


@dataclass(frozen=True, eq=False, repr=False)
class Exceedance(OfFit):
    """The probabilities of lying above a threshold."""

    SHOWN = ("name", "probability_above", "threshold")

    fit: Pooling
    threshold: float
    groups: Array
    new_group: float

    def columns(self) -> Columns:
        facts = named(self, "threshold", "new_group") | {"method": self.fit.leading_method}
        return Columns(name=self.fit.names, probability_above=self.groups).stating(
            facts | basis_record(self.fit)
        )

    def caption(self) -> str:
        return f"Probabilities. {basis_of_probabilities(self.fit)}"


def method_record(result: ByMethod[Interval[Any]]) -> Record:
    return {method: interval.record() for method, interval in result.items()}


def compare(fit: Pooling, first: str, second: str) -> Comparison:
    a, b = fit.groups.index(first), fit.groups.index(second)
    if a == b:
        raise InputError(f"compare two different groups, not {quoted(first)} with itself")
    if not isinstance(fit.methods, Methods):
        return _compare_counts(fit, fit.methods, a, b)
    gap, integrated = fit.targets.difference(a, b), fit.methods.for_differences
    probability = float((fit.methods.known or integrated).above(gap, 0)[0])
    difference = fit.by_method(gap, integrated=integrated)[0]
    ratio = (
        ByMethod({name: LOG.interval(each) for name, each in difference.items()})
        if fit.scale is LOG
        else None
    )
    return Comparison(fit, fit.names[a], fit.names[b], difference, probability, ratio)


def _compare_counts(fit: Pooling, methods: "CountMethods", a: int, b: int) -> Comparison:
    """The rates themselves. Each estimate is made from the two groups' own."""
    difference, ratio, chances = ByMethod[Interval[float]](), ByMethod[Interval[float]](), {}
    rows, level = fit.targets.rows[[a, b], 0], fit.settings.level
    for name, intervals in fit.intervals.items():
        first, second = intervals.estimate[[a, b]]
        with np.errstate(divide="ignore", invalid="ignore"):
            gap, factor = float(first - second), float(first / second)
        if pair := methods[name].pair(*rows):
            difference[name] = Interval(gap, pair.sd, *pair.difference(level))
            ratio[name], chances[name] = (
                Interval(factor, pair.sd, *pair.ratio(level)),
                pair.probability_greater,
            )
        elif gap == 0:
            difference[name], ratio[name], chances[name] = (
                Interval(0.0, 0.0, 0.0, 0.0),
                Interval(1.0, 0.0, 1.0, 1.0),
                0.0,
            )
        else:
            difference[name] = Interval(gap, math.inf, -math.inf, math.inf)
            ratio[name], chances[name] = Interval(factor, math.inf, 0.0, math.inf), math.nan
    return Comparison(fit, fit.names[a], fit.names[b], difference, chances[fit.leading_method], ratio)


def exceedance(fit: Pooling, threshold: Number) -> Exceedance:
    limit, posterior = finite(threshold, "threshold"), fit.methods[fit.leading_method]
    fitted = fit.target_scale.fitted(limit, "threshold")
    return Exceedance(
        fit, limit, posterior.above(fit.targets, fitted), float(posterior.above(fit.new_target, fitted)[0])
    )
