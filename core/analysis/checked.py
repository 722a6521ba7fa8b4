"""The estimates, with their checks, notes and columns. A `Fit` shows the documented part of this."""

from collections.abc import Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..charts.chart import Charts, Forest
from ..charts.funnel import funnel, has_volumes
from ..charts.groups import covariate_charts
from ..data.covariates import levels_of
from ..model.interface import ByMethod
from ..model.pooling import Pooling
from ..numbers import Number
from ..numerics.arrays import Array
from ..records import Columns, Note, Record, Repeated, named
from ..result import Result
from .basis import basis_of_intervals, basis_record
from .checks import alarms
from .finding import Finding
from .moderators import (
    CovariateTest,
    HeterogeneityTest,
    Subgroup,
    covariate_tests,
    heterogeneity_test,
    subgroups,
)
from .notes import QUALIFYING, ROUTINE, further_notes, main_note
from .probabilities import Comparison, Exceedance, compare, exceedance, method_record
lazy from ..charts.forest import Section, forest
lazy from ..charts.tau import tau_chart


class CheckedFit(Pooling, Result):
    SHOWN = (
        "parent", "name", "n", "mean", "plugin_lower", "plugin_upper", "integrated_estimate",
        "integrated_lower", "integrated_upper",
    )  # fmt: skip

    @property
    def frame_library(self) -> str | None:
        return self.groups.frame_library

    @property
    def labels(self) -> Mapping[str, Any]:
        return self.groups.labels

    def population_record(self) -> Record:
        """What a tidy table of many fits repeats beside each group."""
        tau, mu = named(self.tau, "plugin", "median", "lower", "upper"), method_record(self.mu)
        above = {"tau_parent": named(self.tau_parent, *tau)} if self.tau_parent else {}
        return {
            "tau": tau,
            **above,
            "sigma2": self.sigma2,
            "mu": mu,
            "notes": [note.code for note in self.notes],
        }

    def caption(self) -> str:
        return " ".join(
            [basis_of_intervals(self), *(note.text for note in self.notes), self.groups.reading]
        ).strip()

    def charts(self, order: Array | None = None) -> Charts:
        of_tau: Charts = {"tau": partial(tau_chart, self)} if self.proper else {}
        of_volume: Charts = {"funnel": partial(funnel, self)} if has_volumes(self) else {}

        def drawn() -> Forest:
            return forest(
                self, order, self._sections() if order is None else [], self.heterogeneity.i_squared
            )

        return {"forest": drawn, **of_tau, **of_volume, **covariate_charts(self)}

    def _sections(self) -> list[Section]:
        """The parents; or else the levels of the first category that each group lies wholly in."""
        if (nesting := self.groups.nesting) and (parents := self.parents):
            members = np.split(
                nesting.parent.argsort(kind="stable"), np.bincount(nesting.parent).cumsum()[:-1]
            )
            return [
                Section(name, members[j], ByMethod({method: each.at(j) for method, each in parents.items()}))
                for j, name in enumerate(parents.names)
            ]
        for covariate, levels in levels_of(self.groups.covariates, self.groups.baselines).items():
            if np.isin(list(levels.values()), (0, 1)).all() and not self.settings.effects:
                return [
                    Section(f"{covariate}: {each.level}", np.flatnonzero(levels[each.level]), each.centre)
                    for each in self.subgroups
                    if each.covariate == covariate
                ]
        return []

    @cached_property
    def alarms(self) -> list[Finding]:
        """The checks of the model that these data fail."""
        return alarms(self)

    @cached_property
    def outlying(self) -> Array:
        odd = {name for finding in self.alarms for name in finding.groups}
        return np.array([name in odd for name in self.names]) if odd else np.zeros(len(self.groups), bool)

    @cached_property
    def main_note(self) -> Note:
        return main_note(self)

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        alarms = (Note(found.code, found.text) for found in self.alarms)
        return (self.main_note, *further_notes(self), *alarms, *self.groups.notes)

    @property
    def warnings(self) -> list[Note]:
        """What could change the reader's conclusion: failed checks first."""
        failed, mild = {found.code for found in self.alarms}, ROUTINE | QUALIFYING | {"tau-given"}
        return sorted(
            (note for note in self.notes if note.code not in mild), key=lambda note: note.code not in failed
        )

    @cached_property
    def subgroups(self) -> list[Subgroup]:
        return subgroups(self)

    @cached_property
    def covariate_tests(self) -> list[CovariateTest]:
        return covariate_tests(self)

    @cached_property
    def heterogeneity(self) -> HeterogeneityTest:
        return heterogeneity_test(self)

    def compare(self, first: str, second: str) -> Comparison:
        return compare(self, first, second)

    def above(self, threshold: Number) -> Exceedance:
        return exceedance(self, threshold)

    def group_columns(self) -> Columns:
        groups, sizes = self.groups, Repeated(None, len(self.groups))
        return Columns(
            name=groups.nesting.own_names if groups.nesting else self.names,
            **({"parent": groups.nesting.labels} if groups.nesting else {}),
            n=sizes if np.isnan(groups.n).all() else [None if n != n else int(n) for n in groups.n.tolist()],
            mean=self.scale.reported(groups.mean),
            **{name: groups.given[name] for name in ("events", "exposure") if name in groups.given},
            **named(self, "se", "integrated_se"),
            shrinkage=self.plugin_moments.shrinkage,
            conditional_variance=self.plugin_moments.variance,
            raw=self.raw.record(),
            **method_record(self.intervals),
            width_ratio=self.width_ratio,
            variance_parts=self.variance_parts._asdict(),
        )

    def sortable(self) -> Record:
        """Its columns, the table's own, and short names for the leading method's."""
        leading = self.intervals[self.leading_method]
        short = {"rank": -leading.estimate, **leading.record(), "variance": self.moments.variance}
        given = {name: values for name, values in self.groups.given.items() if not np.isnan(values).all()}
        return (
            {"group": self.names}
            | short
            | given
            | dict(self.groups.covariates)
            | Columns(self.group_columns() | self.marks()).flat()
        )

    def marks(self) -> Record:
        return {"outlying": self.outlying, "apart": self.apart, "side": self.side}

    def columns(self) -> Columns:
        return Columns(self.group_columns() | self.marks()).stating(basis_record(self))

    def _about_parents(self) -> Record:
        if not (self.parents and self.tau_parent):
            return {}
        return {
            "tau_parent": self.tau_parent.record(),
            "parents": Columns(name=self.parents.names, **method_record(self.parents)),
        }

    def record(self) -> Record:
        return {
            **basis_record(self),
            "reading": self.groups.reading or None,
            "sigma2": self.sigma2,
            "tau": self.tau.record(),
            **self._about_parents(),
            "components": {name: component._asdict() for name, component in self.components.items()},
            "mu": method_record(self.mu),
            "new_group": method_record(self.new_group),
            "coefficients": [
                {"name": name, **method_record(each)} for name, each in self.coefficients.items()
            ],
            "covariate_tests": [test._asdict() for test in self.covariate_tests],
            "subgroups": [
                named(each, "covariate", "level") | method_record(each.centre) for each in self.subgroups
            ],
            "heterogeneity": self.heterogeneity._asdict(),
            "groups": Columns(self.group_columns() | self.marks()),
            "notes": [note._asdict() for note in self.notes],
        }
