"""Is one group above another, or above a threshold?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..errors import InputError, quoted
from ..model.methods import ByMethod
from ..model.pooling import Pooling
from ..numbers import Number, finite
from ..numerics.arrays import Array
from ..numerics.interval import Interval
from ..records import Columns, Note, Record, named
from .basis import basis_record


class Comparison(NamedTuple):
    first: str
    second: str
    difference: ByMethod[Interval[float]]
    probability_greater: float


class Exceedance(NamedTuple):
    """The probabilities of lying above a threshold."""

    threshold: float
    groups: Array
    new_group: float


def method_record(result: ByMethod[Interval[Any]]) -> Record:
    return {method: interval.record() for method, interval in result.items()}


def compare(fit: Pooling, first: str, second: str) -> Comparison:
    a, b = fit.groups.index(first), fit.groups.index(second)
    if a == b:
        raise InputError(f"compare two different groups, not {quoted(first)} with itself")
    gap, integrated = fit.targets.difference(a, b), fit.methods.for_differences
    probability = float((fit.methods.known or integrated).above(gap, 0)[0])
    return Comparison(fit.names[a], fit.names[b], fit.by_method(gap, integrated=integrated)[0], probability)


def exceedance(fit: Pooling, threshold: Number) -> Exceedance:
    limit, posterior = finite(threshold, "threshold"), fit.methods[fit.leading_method]
    return Exceedance(
        limit, posterior.above(fit.targets, limit), float(posterior.above(fit.new_target, limit)[0])
    )


@dataclass(frozen=True, eq=False)
class Compared:
    """A comparison, with the fit that it rests on."""

    fit: Pooling
    comparison: Comparison
    notes: Sequence[Note]

    def record(self) -> Record:
        result = self.comparison
        return {
            **basis_record(self.fit),
            "reading": self.fit.groups.reading or None,
            **named(result, "first", "second"),
            "difference": method_record(result.difference),
            "probability_greater": result.probability_greater,
            "method": self.fit.leading_method,
            "notes": [note._asdict() for note in self.notes],
        }

    def columns(self) -> Columns:
        result = self.comparison
        row = named(result, "first", "second") | method_record(result.difference)
        row |= {"probability_greater": result.probability_greater, "method": self.fit.leading_method}
        return Columns.of_one(row).stating(basis_record(self.fit))
