"""One group's arithmetic. Blanks come from the fit, unless τ², σ² and the data are all typed."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...analysis.basis import basis_record
from ...analysis.checked import CheckedFit
from ...charts.chart import Charts
from ...data.groups import Groups
from ...errors import InputError, field_error, quoted
from ...numbers import as_typed, positive
from ...planning.conditional import Conditional, group
from ...planning.correlation import Correlation
from ...planning.pilot import planning_sigma2
from ...records import Columns, Record
from ...result import Result
from ..entries import Entries
from ..request import Request


@dataclass(frozen=True, eq=False, repr=False)
class GroupAnswer(Result):
    conditional: Conditional
    borrowed: Mapping[str, float]  # what each blank was filled with, by its keyword
    remarks: Sequence[str]
    dependence: Correlation
    # Where the group is one of a fit's: that fit, for θ, and the group's place in it.
    fit: CheckedFit | None = None
    index: int = 0
    groups: Groups | None = None  # where anything came from them

    def _true_value(self) -> Record:
        if self.fit is None:
            return {}

        theta = {method: interval.at(self.index).record() for method, interval in self.fit.intervals.items()}
        return {"name": self.fit.names[self.index], "theta": theta | basis_record(self.fit)}

    def record(self) -> Record:
        return (
            self.conditional.record()
            | self.dependence.record()
            | self._true_value()
            | {"reading": (self.groups and self.groups.account) or None, "remarks": self.remarks}
        )

    def columns(self) -> Columns:
        return self.conditional.columns().stating(self.dependence.record() | self._true_value())

    def caption(self) -> str:
        return self.conditional.caption()

    def charts(self) -> Charts:
        return self.conditional.charts()


def stands_alone(request: Request) -> bool:
    """Whether the answer takes nothing from the groups."""
    typed = request.entries.text
    has_sigma2 = typed("what_if_sigma2") or typed("variances")
    return request.table is None or bool(
        typed("what_if_tau2") and has_sigma2 and (typed("n") or typed("values"))
    )


def ask_group(request: Request) -> GroupAnswer:
    entries = request.entries
    given = entries.keywords("what_if_tau2", "what_if_sigma2", "variances", "n", "means", "values", "fixed")
    remarks, fit, index = [], None, 0
    if entries.text("variances") and entries.text("what_if_sigma2"):
        remarks.append("The list of σ² is used in place of the single one.")
    if stands_alone(request):
        request.refuse_fitting("without a FILE", but=("tau2", "sigma2", "level"))
        request.refuse("without a FILE", "name")
        borrowed = _standing_alone(entries, given)
        if "fixed" in borrowed:
            remarks.append(
                f"With no fixed part given, each mean is shrunk towards {as_typed(borrowed['fixed'])}."
            )
    else:
        fit = request.fit().with_settings(effects=False)
        index = fit.groups.index(entries.text("name") or fit.names[0])
        borrowed = _from_fit(fit, index, given, remarks)
    borrowed = {name: value for name, value in borrowed.items() if name not in given}
    conditional = group(**given, **borrowed, **entries.keywords("level"), **entries.dependence())
    own_data = given.keys() & {"n", "means", "values"}
    dependence = Correlation.of(**entries.dependence())
    return GroupAnswer(
        conditional,
        borrowed,
        remarks,
        dependence,
        None if own_data else fit,
        index,
        fit.groups if fit else None,
    )


def _standing_alone(entries: Entries, given: dict[str, Any]) -> dict[str, Any]:
    borrowed = entries.keywords("tau2", "sigma2")
    for name in ("tau2", "sigma2"):
        if name not in borrowed | given:
            raise field_error(name, "needed, unless there are groups to estimate it from")
    if given.keys() & {"means", "values"} and "fixed" not in given:
        borrowed["fixed"] = entries.number("mu") or 0
    return borrowed


def _from_fit(fit: CheckedFit, index: int, given: dict[str, Any], remarks: list[str]) -> dict[str, Any]:
    groups, name = fit.groups, fit.names[index]
    if groups.counted:
        raise InputError(
            "this arithmetic is for means, and the groups are counts; to try it, type τ², σ² and n"
            + (", or ask for the normal approximation (as_normal)" if groups.two_arms else "")
        )
    if fit.scale.title:
        remarks.append(f"The arithmetic is on the {fit.scale.title} scale, and θ is taken back from it.")
    if fit.apart[index]:
        raise InputError(f"{quoted(name)} is set apart, so it is not shrunk")
    # A list of σ² describes typed values, not the table.
    what_if = {key: given.get(key) for key in ("tau2", "sigma2") if not isinstance(given.get(key), tuple)}
    at = fit.shrinking(
        **{
            key: positive(value, key, or_zero=key == "tau2")
            for key, value in what_if.items()
            if value is not None
        }
    )
    if "tau2" not in given and fit.settings.tau2 is None:
        zero = fit.working_tau != fit.tau.plugin
        remarks.append(
            "The plug-in's τ is 0, so τ is the posterior median." if zero else "τ is the plug-in's."
        )
    borrowed: dict[str, Any] = {"tau2": at.tau2}
    size = float(groups.n[index])
    if "values" not in given:
        borrowed["n"] = size if size >= 0 else 1
        if groups.observed[index]:
            borrowed["means"] = float(groups.mean[index])
    if (borrowed | given).keys() & {"means", "values"}:
        borrowed["fixed"] = float(at.centre[index])
    typed_size = bool(given.keys() & {"n", "values"})
    if math.isnan(size) and not typed_size:
        if "sigma2" in given:
            raise field_error(
                "n", "this group has a standard error and no size, so σ² needs an n to go with it"
            )
        remarks.append("With no size given, the mean counts as one observation.")
        size = 1
    if "sigma2" not in given:
        borrowed["sigma2"] = size * at.se[index] ** 2 if size > 0 else at.sigma2 or planning_sigma2(fit)
    return borrowed
