"""A fit as users hold it: the estimates, what they mean, and their columns."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .analysis.basis import basis_of_intervals, basis_record
from .analysis.checks import alarms
from .analysis.finding import Finding
from .analysis.notes import fit_notes
from .analysis.probabilities import Comparison, Exceedance, compare, exceedance, method_record
from .data.forms import form_with
from .data.groups import Groups, summaries
from .data.sequences import as_list, in_one_order
from .errors import InputError, field_error
from .model.fixed_part import varying_covariates
from .model.pooling import Pooling
from .model.priors import Prior
from .model.settings import Settings
from .numbers import Number, finite, positive, proportion
from .numerics.arrays import Array
from .records import Columns, Note, Record, named
from .result import Result
from .vocabulary import COVARIATE_POSITIONS, ESTIMATORS, choice

if TYPE_CHECKING:
    from .charts.chart import Charts


class Fit(Pooling, Result):
    SHOWN = (
        "name", "n", "mean", "plugin_lower", "plugin_upper", "integrated_estimate", "integrated_lower",
        "integrated_upper",
    )  # fmt: skip

    @property
    def frame_library(self) -> str | None:
        return self.groups.frame_library

    def caption(self) -> str:
        return " ".join(
            [basis_of_intervals(self), *(note.text for note in self.notes), self.groups.reading]
        ).strip()

    def charts(self, order: Array | None = None) -> "Charts":
        from .charts.groups import forest
        from .charts.tau import tau_chart

        of_tau: Charts = {"tau": partial(tau_chart, self)} if self.proper else {}
        return {"forest": partial(forest, self, order), **of_tau}

    @cached_property
    def alarms(self) -> list[Finding]:
        """The checks of the model that these data fail."""
        return alarms(self)

    @cached_property
    def outlying(self) -> Array:
        odd = {name for finding in self.alarms for name in finding.groups}
        return np.array([name in odd for name in self.names])

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        return (
            *fit_notes(self),
            *(Note(found.code, found.text) for found in self.alarms),
            *self.groups.notes,
        )

    def compare(self, first: str, second: str) -> Comparison:
        """The first group less the second, with the covariance that their shared μ and τ induce."""
        return compare(self, first, second)

    def above(self, threshold: Number) -> Exceedance:
        return exceedance(self, threshold)

    def group_columns(self) -> Columns:
        groups = self.groups
        return Columns(
            name=self.names,
            n=[None if math.isnan(n) else int(n) for n in groups.n.tolist()],
            mean=self.scale.reported(groups.mean),
            **{name: groups.given[name] for name in ("events", "exposure") if name in groups.given},
            **named(self, "se", "shrinkage", "conditional_variance"),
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

    def record(self) -> Record:
        return {
            **basis_record(self),
            "reading": self.groups.reading or None,
            "sigma2": self.sigma2,
            "tau": self.tau.record(),
            "components": {name: component._asdict() for name, component in self.components.items()},
            "mu": method_record(self.mu),
            "new_group": method_record(self.new_group),
            "coefficients": [
                {"name": name, **method_record(each)} for name, each in self.coefficients.items()
            ],
            "groups": Columns(self.group_columns() | self.marks()),
            "notes": [note._asdict() for note in self.notes],
        }


def pool(
    means: Groups | ArrayLike | None = None,
    *,
    events: ArrayLike | None = None,
    exposure: ArrayLike | None = None,
    se: ArrayLike | None = None,
    n: ArrayLike | None = None,
    sd: ArrayLike | None = None,
    df: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    covariates: Mapping[str, Sequence[Any]] | None = None,
    sigma2: Number | None = None,
    tau2: Number | None = None,
    mu: Number | None = None,
    estimator: str = "reml",
    prior: str = "flat",
    level: Number = 0.95,
    effects: bool = False,
    at: str | None = None,
    own_sd: bool = False,
    equal_sd: bool = False,
    apart: str | Sequence[str] = (),
    measure: str | None = None,
    scale: str | None = None,
) -> Fit:
    """Pool groups as `read` returns them, or from lists.

    The lists are means with `se`, `n` and `sigma2`, or `n` and `sd`; or `events` with `n` or `exposure`.
    """
    lists = {"events": events, "exposure": exposure, "se": se, "n": n, "sd": sd}
    if means is None and events is None:
        raise InputError("give means, events or a table")
    if not isinstance(means, Groups):
        groups = _from_lists({"mean": means} | lists, names, covariates)
    elif all(given is None for given in (*lists.values(), names, covariates)):
        groups = means
    else:
        raise InputError("se, n, sd, events, exposure, names and covariates go with a list, not with a table")
    if measure is not None:
        groups = groups.with_measure(measure)
    if scale is not None:
        groups = groups.on_scale(scale)
    if own_sd:
        groups = groups.with_own_sd()
    if df is not None:
        order = groups.names if isinstance(means, Groups) else in_one_order({"mean": means})[1]
        groups = groups.with_df(in_one_order({"df": df}, order)[0]["df"])
    settings = Settings(
        sigma2=None if sigma2 is None else positive(sigma2, "sigma2"),
        tau2=None if tau2 is None else positive(tau2, "tau2", or_zero=True),
        mu=None if mu is None else finite(mu, "mu"),
        estimator=choice(estimator, ESTIMATORS, "estimator"),
        prior=Prior.parse(prior),
        level=proportion(level, "level"),
        effects=effects,
        at_own=at is not None and choice(at, COVARIATE_POSITIONS, "at") == "own",
        equal_sd=equal_sd,
        apart=tuple(dict.fromkeys(groups.names[groups.index(name)] for name in as_list(apart))),
    )
    if at is not None and (effects or not varying_covariates(groups)):
        raise field_error("at", "applies only to true values θ, with a covariate that varies within groups")
    fit = Fit(groups, settings)
    if equal_sd and fit.spread_model == "known":
        raise field_error("equal_sd", "applies only where σ is estimated from the groups' spreads")
    return fit


def _from_lists(
    lists: Mapping[str, Any], names: Sequence[str] | None, covariates: Mapping[str, Sequence[Any]] | None
) -> Groups:
    given = {name: values for name, values in lists.items() if values is not None}
    extra = {} if covariates is None else dict(covariates)
    paired, labels = in_one_order(
        given | {f"covariate {name!r}": extra[name] for name in extra} | {"names": names}
    )
    return summaries(
        form_with(given),
        {name: paired[name] for name in given},
        names=labels if names is None else paired["names"],
        covariates={str(name): paired[f"covariate {name!r}"] for name in extra},
    )
