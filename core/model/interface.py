"""What the rest of the program may ask of a model. Each engine answers all of it."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from ..data.scales import IDENTITY, Scale
from ..numerics.arrays import Array
from ..numerics.interval import Interval
from .components import Component, SigmaPoints
from .design import FixedPart
from .targets import Quantities

METHOD_LABELS = {"known": "known τ", "plugin": "plug-in", "integrated": "integrated"}


class ByMethod[T](dict[str, T]):
    """One result under each pooled method, in order. There is a `known` only where τ² was given."""

    @property
    def known(self) -> T | None:
        return self.get("known")

    @property
    def plugin(self) -> T:
        return self["plugin"]

    @property
    def integrated(self) -> T:
        return self["integrated"]


class VarianceParts(NamedTuple):
    own: Array
    centre: Array
    tau: Array


class Intervals(Protocol):
    def interval(self, of: Quantities, level: float) -> Interval[Array]:
        """On the fitted scale. For many datasets, it runs (dataset × quantity)."""


class Posterior(Intervals, Protocol):
    """Of one dataset."""

    def above(self, of: Quantities, threshold: float) -> Array: ...

    def either_side(self, of: Quantities, centre: Quantities | None) -> tuple[Array, Array]:
        """The chances that each lies above μ, and below it. With no `centre`, zero takes its place."""

    def density(self, of: Quantities, x: Array) -> Array:
        """Of a single quantity."""

    def draw(self, of: Quantities, count: int, random: np.random.Generator) -> Array:
        """(draw, quantity), jointly. No two of the quantities may share a group."""

    def variance_parts(self, of: Quantities) -> VarianceParts: ...


class TauPosterior(Protocol):
    # As weighted points, with a row for each σ. A known σ is one row.
    sigma: Array
    grid_tau: Array
    grid_mass: Array

    @property
    def mean(self) -> float: ...

    @property
    def mode(self) -> float: ...
    def below(self, tau: Array) -> Array: ...
    def density(self, tau: Array) -> Array: ...
    def quantile(self, probability: Array) -> Array: ...


@runtime_checkable
class JointPosterior(TauPosterior, Protocol):
    """Of τ and an unknown σ."""

    def below_curve(self, limit: Callable[[Array], Array], corners: Sequence[float]) -> float: ...
    def joint_quantile(self, first: Array, second: Array) -> tuple[Array, Array]: ...


@dataclass(frozen=True)
class Noise:
    """How the integrated intervals treat the noise within groups. By default it is known."""

    kind: str = "known"  # or equal, or unequal
    at_common_effect: bool = False
    df: float = 0  # behind all the estimated sds together
    # From 0 to 1: how far each group gets its own σ, and the evidence of skew.
    inequality: float = 0
    skew: float = 0
    # Bartlett's test, and the least and greatest sd. NaN where the sds cannot be compared.
    p_equal: float = math.nan
    sd_range: tuple[float, float] = (math.nan, math.nan)
    zeros: tuple[int, ...] = ()  # the groups whose observations are all the same
    # Where they are unequal: each group's own σ², and its degrees of freedom. NaN if it is not pooled.
    by_group: tuple[Array, Array] | None = None
    slopes: int = 0  # fitted within groups

    @property
    def as_given(self) -> bool:
        """Whether every method takes the same standard errors."""
        return self.kind == "known" and not self.at_common_effect


class Contrast(NamedTuple):
    """One group against another, under one method."""

    difference: Interval[float]
    ratio: Interval[float] | None
    probability_greater: float


class Heterogeneity(NamedTuple):
    """Cochran's Q = Σ(ȳ − fit)²/se², at τ = 0."""

    q: float
    df: int
    within_df: float = 0  # of σ, where it is estimated


class Simulated(NamedTuple):
    """Some datasets on a model's design, fitted by each method whose coverage is counted."""

    posteriors: Mapping[str, Intervals]
    targets: Quantities
    true_values: Array  # (dataset, group)
    centre: Quantities
    true_centre: float
    zero_estimates: dict[str, int]  # by estimator: how many put τ at 0
    scale: Scale = IDENTITY  # on which to measure widths and errors


class Level(Protocol):
    """The groups, or their parents, as far as their τ goes."""

    @property
    def estimators(self) -> tuple[str, ...]: ...

    @property
    def proper(self) -> bool:
        """Whether there are enough of them for the prior."""

    @property
    def tau(self) -> TauPosterior:
        """Of a proper model."""

    def estimate_tau(self, estimator: str) -> float: ...


class Model(Level, Protocol):
    """Groups, and what is assumed of them. Arrays have an item for every group, pooled or not."""

    fixed: FixedPart

    usual_datasets: int  # for a coverage simulation

    @property
    def parent_level(self) -> Level | None: ...

    @property
    def assumption(self) -> str:
        """What every result must say of its likelihood, if anything."""

    @property
    def targets(self) -> Quantities:
        """What is reported for each group: θ, or its effect b."""

    def posterior(self, method: str) -> Posterior:
        """`raw`, `known`, `plugin` or `integrated`; or, to tell the causes of a width apart, `tau_alone`
        (at the plug-in's standard errors) and `spreads_known` (at the integrated interval's).
        """

    @property
    def own_values(self) -> Quantities:
        """What `raw` is an interval for."""

    @property
    def between_df(self) -> int:
        """The groups that say how large τ can be, less the coefficients that only they can estimate."""

    @property
    def tau_scale(self) -> float:
        """A round number that τ is unlikely to pass by much."""

    @property
    def telling_tau(self) -> float:
        """About where the methods differ most."""

    def across(self, taus: Array, of: Quantities) -> Interval[Array]:
        """One quantity, were τ known to be each of these."""

    @property
    def noise(self) -> Noise: ...

    def sigma2(self, method: str) -> float | None:
        """As given, or as `known` or `plugin` estimates it."""

    def sigma_components(self, tau: float) -> dict[str, Component]:
        """σ and the intraclass correlation, if the data say what one observation is, at the plug-in's τ."""

    def sigma_of_new_group(self) -> SigmaPoints | None:
        """Where the noise is estimated. None if that is the one σ of a `JointPosterior`."""

    def standard_errors(self, method: str) -> Array:
        """As `known`, `plugin`, `integrated` or a `simulation` takes them; infinite with no data."""

    def departures(self) -> Array:
        """Each group's own estimate, less its fixed part by the plug-in."""

    def compare(self, first: int, second: int, method: str) -> Contrast: ...
    def heterogeneity(self) -> Heterogeneity: ...

    def outlier_p_values(self, below: float) -> dict[int, float]:
        """For the most extreme groups, each predicted from the rest. It skips those clearly not `below`."""

    def simulate(self, tau: float, datasets: int, random: np.random.Generator) -> Iterator[Simulated]: ...
