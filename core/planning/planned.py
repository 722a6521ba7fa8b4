"""What follows from any judge of designs: known parameters, or a pilot's posterior."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

from ..charts.chart import AnyChart, Charts
from ..numerics.arrays import Array
from ..records import Columns, Record, named
from ..result import Result
from .assurance import MOST_SIMULATED_GROUPS, STUDIES, Assured, Simulation
from .charts import Sketch, precision_chart, trade_off_chart
from .correlation import Correlation
from .rates import Rate
from .search import Design, Scope
from .studies import Studies
from .target import Target


class Planned(Result):
    SHOWN = ("n", "groups", "value", "cost", "n_assured", "probability", "integrated_n", "integrated_groups")

    target: Target
    dependence: Correlation
    scope: Scope
    have: int | None
    simulation: Simulation
    rate: Rate | None

    def meets_at(self, n: int, groups: int | None) -> bool:
        raise NotImplementedError

    def gain_in(self, target: Target, n: int) -> float:
        """What one observation more than n does for this target."""
        raise NotImplementedError

    def truths(self, first: Array, second: Array) -> tuple[Array, Array]:
        """τ and σ for each simulated study, from two arrays of probabilities."""
        raise NotImplementedError

    @property
    def events_icc(self) -> float | None:
        """The ICC among events, where that was given in place of τ."""
        return None

    @cached_property
    def design(self) -> Design:
        raise NotImplementedError

    @property
    def known_design(self) -> Design:
        """The one that takes τ² and σ² as known."""
        return self.design

    @property
    def n(self) -> int | None:
        return self.design.n

    @property
    def groups(self) -> int | None:
        return self.design.groups

    @property
    def found(self) -> bool:
        return self.scope.found(self.design)

    @property
    def cost(self) -> float | None:
        return self.scope.cost(self.design)

    @property
    def meets(self) -> bool | None:
        """Of the present size, or of a design that was not chosen to meet the target."""
        if self.have is not None:
            return self.meets_at(self.have, self.groups) if self._has_groups_enough else None
        chosen_otherwise = self.scope.sought == "nothing" or self.scope.money is not None
        return self.meets_at(self.n or 0, self.groups) if chosen_otherwise else None

    @property
    def _has_groups_enough(self) -> bool:
        """A centre has no variance without a number of groups."""
        return self.groups is not None or not self.target.of_centres

    @property
    def more(self) -> int | None:
        return None if self.have is None or self.n is None else max(0, self.n - self.have)

    @property
    def gain_at(self) -> int | None:
        """The size at which one more observation is valued: `have`, or else `n`."""
        at = self.n if self.have is None else self.have
        return at if at is not None and self.dependence.allows(at + 1) and self._has_groups_enough else None

    @property
    def gain(self) -> float | None:
        """The variance that it removes."""
        return (
            None
            if self.gain_at is None
            else self.gain_in(replace(self.target, kind="variance"), self.gain_at)
        )

    @property
    def target_gain(self) -> float | None:
        """The same, in the target's own unit."""
        return None if self.gain_at is None else self.gain_in(self.target, self.gain_at)

    @cached_property
    def groups_needed(self) -> int | None:
        """How many groups of the present size would do; or, where no size does, the fewest for some size."""
        if not self.target.depends_on_groups:
            return None
        if self.have:
            return self.scope.groups_at(self.have, self.meets_at)
        if self.n is None and self.scope.groups:
            return self.scope.groups_at(self.scope.largest_size, self.meets_at, self.scope.groups)
        return None

    @cached_property
    def n_needed(self) -> int | None:
        """Where the target is out of reach: the size for `groups_needed`, or the least that any will take."""
        if self.found or self.have:
            return None
        if self.scope.sought == "groups":
            return self.scope.size_at(self.scope.most_groups, self.meets_at, self.scope.size)
        return self.groups_needed and self.scope.size_at(self.groups_needed, self.meets_at)

    @property
    def simulated(self) -> bool:
        """Whether there is an answer for the integrated interval. A reliability describes no interval."""
        few_enough = (self.known_design.groups or 0) <= MOST_SIMULATED_GROUPS
        return self.scope.counts_groups and self.target.kind != "reliability" and few_enough

    @property
    def share_wanted(self) -> float:
        """Of studies whose integrated interval meets the target, or excludes 0."""
        return self.target.power or self.simulation.assurance

    @property
    def simulates_counts(self) -> bool:
        return self._studies.as_counts(self.known_design.n or 1)

    @cached_property
    def _studies(self) -> Studies:
        return Studies(self.target, self.dependence, self.truths, self.simulation, self.rate, self.events_icc)

    @cached_property
    def probability(self) -> float | None:
        """That the integrated interval meets the target, at the design for known parameters."""
        n, groups = self.known_design
        return self._studies.probability(n, groups) if self.simulated and n is not None and groups else None

    @cached_property
    def integrated(self) -> Assured | None:
        """The least design whose integrated interval meets the target with the assurance asked for."""
        return self._studies.assured(self.scope, self.design, self.share_wanted) if self.simulated else None

    def simulated_record(self) -> Record:
        if self.integrated is None:
            return {"probability": None, "integrated": None}
        how = {"assurance": self.share_wanted} | named(self.simulation, "seed", "estimate_sigma")
        how |= {"prior": str(self.simulation.prior), "studies": STUDIES}
        return {"probability": self.probability, "integrated": self.integrated._asdict() | how}

    def sketch(self) -> Sketch:
        raise NotImplementedError

    def charts(self, present: Sequence[float] = (), *, simulated: bool = True) -> Charts:
        """`present` are sizes to mark. `simulated` is off to draw without waiting for the studies."""

        def drawn(name: str) -> AnyChart:
            sketch = self.sketch()._replace(present=sorted({*present, self.have or 0}))
            if simulated and self.integrated:
                sketch = sketch._replace(assured=Design(self.integrated.n, self.integrated.groups))
            return (precision_chart if name == "precision" else trade_off_chart)(sketch)

        traded = self.scope.counts_groups and self.target.depends_on_groups
        return {name: partial(drawn, name) for name in ("precision", "groups")[: 1 + traded]}

    def columns(self) -> Columns:
        return Columns.of_one(self.record())
