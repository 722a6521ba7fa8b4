"""One fit, as users hold it."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from ..analysis.checked import CheckedFit
from ..analysis.moderators import CovariateTest, HeterogeneityTest, Subgroup
from ..analysis.probabilities import Comparison, Exceedance
from ..data.groups import Groups
from ..model.components import Component
from ..model.interface import ByMethod, VarianceParts
from ..model.pooling import ConditionalMoments, Parents
from ..model.tau_summary import Tau
from ..numbers import Number
from ..numerics.arrays import Array
from ..numerics.interval import Interval
from ..records import Note


class _Shown[T]:
    """One of the estimates, which is computed when it is first read."""

    def __init__(self, path: str = "") -> None:
        self._path = path

    def __set_name__(self, owner: type, name: str) -> None:
        self._path = self._path or name

    def __get__(self, fit: Fit, owner: type) -> T:
        found: T = self if fit is None else attrgetter(self._path)(fit._pooling)
        return found


class Fit:
    """The manual's Python page describes each of its names."""

    names = _Shown[Sequence[str]]()
    groups = _Shown[Groups]()
    moments = _Shown[ConditionalMoments]()
    raw = _Shown[Interval[Array]]()
    known = _Shown[Interval[Array] | None]()
    plugin = _Shown[Interval[Array]]()
    integrated = _Shown[Interval[Array]]()
    mu = _Shown[ByMethod[Interval[float]]]()
    new_group = _Shown[ByMethod[Interval[float]]]()
    coefficients = _Shown[dict[str, ByMethod[Interval[float]]]]()
    covariate_tests = _Shown[list[CovariateTest]]()
    subgroups = _Shown[list[Subgroup]]()
    heterogeneity = _Shown[HeterogeneityTest]()
    tau = _Shown[Tau]()
    tau_parent = _Shown[Tau | None]()
    parents = _Shown[Parents | None]()
    components = _Shown[dict[str, Component]]()
    sigma2 = _Shown[float | None]()
    se = _Shown[Array]()
    integrated_se = _Shown[Array]()
    shrinkage = _Shown[Array]("plugin_moments.shrinkage")
    conditional_variance = _Shown[Array]("plugin_moments.variance")
    width_ratio = _Shown[Array]()
    variance_parts = _Shown[VarianceParts]()
    side = _Shown[Array]()
    outlying = _Shown[Array]()
    apart = _Shown[Array]()
    notes = _Shown[tuple[Note, ...]]()

    def __init__(self, pooling: CheckedFit) -> None:
        self._pooling = pooling

    def compare(self, first: str, second: str) -> Comparison:
        """The first group less the second, with the covariance that their shared μ and τ induce."""
        return self._pooling.compare(first, second)

    def above(self, threshold: Number) -> Exceedance:
        return self._pooling.above(threshold)

    def to_frame(self, library: str | None = None) -> Any:
        return self._pooling.to_frame(library)

    def plot(self, ax: Any = None, which: str | None = None) -> Any:
        return self._pooling.plot(ax, which)

    def __repr__(self) -> str:
        return repr(self._pooling)

    def _repr_html_(self) -> str:
        return self._pooling._repr_html_()
