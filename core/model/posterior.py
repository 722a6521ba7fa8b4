"""What every method's posterior can answer. The analyses ask nothing else of it."""

from typing import NamedTuple, Protocol

import numpy as np

from ..numerics.arrays import Array
from ..numerics.interval import Interval
from .quantities import Quantities


class VarianceParts(NamedTuple):
    own: Array
    centre: Array
    tau: Array


class Posterior(Protocol):
    """Answers are in the user's units. Only `interval` takes many datasets, and runs (dataset × quantity)."""

    def interval(self, of: Quantities, level: float) -> Interval[Array]: ...

    def above(self, of: Quantities, threshold: float) -> Array: ...

    def either_side(self, of: Quantities, centre: Quantities | None) -> tuple[Array, Array]:
        """The chances that each lies above μ, and below it. With no `centre`, zero takes its place."""

    def density(self, of: Quantities, x: Array) -> Array:
        """Of a single quantity."""

    def draw(self, of: Quantities, count: int, random: "np.random.Generator") -> Array:
        """(draw, quantity), jointly. No two of the quantities may share a group."""

    def variance_parts(self, of: Quantities) -> VarianceParts: ...
