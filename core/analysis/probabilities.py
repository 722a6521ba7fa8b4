"""Is one group above another, or above a threshold?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import InputError, quoted
from ..model.interface import ByMethod
from ..model.pooling import Pooling
from ..numbers import Number, finite
from ..numerics.arrays import Array
from ..numerics.interval import Interval
from ..records import Columns, Note, Record, named
from .basis import OfFit, basis_of_probabilities, basis_record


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
    found = {method: fit.model.compare(a, b, method) for method in fit.settings.methods}
    difference = ByMethod({method: contrast.difference for method, contrast in found.items()})
    ratio = ByMethod({method: contrast.ratio for method, contrast in found.items() if contrast.ratio})
    chance = found[fit.leading_method].probability_greater
    return Comparison(fit, fit.names[a], fit.names[b], difference, chance, ratio or None)


def exceedance(fit: Pooling, threshold: Number) -> Exceedance:
    limit, posterior = finite(threshold, "threshold"), fit.model.posterior(fit.leading_method)
    fitted = fit.target_scale.fitted(limit, "threshold")
    return Exceedance(
        fit,
        limit,
        posterior.above(fit.model.targets, fitted),
        float(posterior.above(fit.new_target, fitted)[0]),
    )
