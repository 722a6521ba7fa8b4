"""From whatever the user has to a fit."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, overload

from numpy.typing import ArrayLike

from ..analysis.checked import CheckedFit
from ..data.forms import form_with
from ..data.groups import Groups, summaries
from ..data.segments import Segments
from ..data.sequences import as_columns, as_list, as_sized, in_one_order, is_frame
from ..errors import InputError, field_error
from ..model.design import varying_covariates
from ..model.priors import Prior
from ..model.settings import Settings
from ..numbers import Number, finite, positive, proportion
from ..vocabulary import (
    COVARIATE_POSITIONS,
    DEFAULT_ESTIMATOR,
    DEFAULT_LEVEL,
    DEFAULT_PRIOR,
    ESTIMATORS,
    as_switch,
    choice,
)
from .single import Fit
lazy from ..data.reading import read
lazy from .segments import Fits


@overload
def pool(means: Segments, **options: Any) -> Fits: ...
@overload
def pool(means: Any, *, by: str | Sequence[str], **options: Any) -> Fits: ...
@overload
def pool(means: Groups | ArrayLike | None = None, **options: Any) -> Fit: ...
def pool(  # type: ignore[misc]
    means: Any = None,
    *,
    events: ArrayLike | None = None,
    exposure: ArrayLike | None = None,
    se: ArrayLike | None = None,
    n: ArrayLike | None = None,
    sd: ArrayLike | None = None,
    df: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    parent: Sequence[Any] | None = None,
    covariates: Any = None,
    columns: str | None = None,
    by: str | Sequence[str] | None = None,
    missing: str | float | Sequence[str | float] | None = None,
    sigma2: Number | None = None,
    tau2: Number | None = None,
    mu: Number | None = None,
    estimator: str = DEFAULT_ESTIMATOR,
    prior: str = DEFAULT_PRIOR,
    level: Number = DEFAULT_LEVEL,
    effects: bool = False,
    at: str | None = None,
    own_sd: bool = False,
    equal_sd: bool = False,
    apart: str | Sequence[str] = (),
    measure: str | None = None,
    scale: str | None = None,
    as_normal: bool = False,
) -> Fit | Fits:
    """Pool a data frame, a file, what `read` returns, or lists.

    The lists are means with `se`, `n` and `sigma2`, or `n` and `sd`; or `events` with `n` or `exposure`.
    """
    lists = {"events": events, "exposure": exposure, "se": se, "n": n, "sd": sd}
    reading: dict[str, Any] = {
        name: value
        for name, value in {"columns": columns, "by": by, "missing": missing}.items()
        if value is not None
    }
    if is_frame(means) or isinstance(means, str | PathLike):
        if covariates is not None and (is_frame(covariates) or isinstance(covariates, Mapping)):
            raise field_error("covariates", "with a table, give the names of its columns")
        if isinstance(parent, str):
            reading["columns"], parent = ",".join(filter(None, [columns, f"parent={parent}"])), None
        means = read(means, covariates=covariates, as_normal=as_normal, **reading)
        covariates, as_normal = None, False
    elif reading:
        raise field_error(next(iter(reading)), "goes with a data frame or a path")
    if means is None and events is None:
        raise InputError("give means, events or a table")
    if isinstance(means, Groups | Segments) and any(
        given is not None for given in (*lists.values(), names, parent, covariates)
    ):
        raise InputError(
            "se, n, sd, events, exposure, names, parent and covariates go with a list, not with a table"
        )
    settings = Settings(
        sigma2=None if sigma2 is None else positive(sigma2, "sigma2"),
        tau2=None if tau2 is None else positive(tau2, "tau2", or_zero=True),
        mu=None if mu is None else finite(mu, "mu"),
        estimator=choice(estimator, ESTIMATORS, "estimator"),
        prior=Prior.parse(prior),
        level=proportion(level, "level"),
        effects=as_switch(effects, "effects"),
        at_own=at is not None and choice(at, COVARIATE_POSITIONS, "at") == "own",
        equal_sd=as_switch(equal_sd, "equal_sd"),
    )

    def fitted(groups: Groups) -> CheckedFit:
        if as_switch(as_normal, "as_normal"):
            groups = groups.as_normal()
        if measure is not None:
            groups = groups.with_measure(measure)
        if scale is not None:
            groups = groups.on_scale(scale)
        if as_switch(own_sd, "own_sd"):
            groups = groups.with_own_sd()
        if df is not None:
            order = groups.names if isinstance(means, Groups | Segments) else in_one_order({"mean": means})[1]
            groups = groups.with_df(in_one_order({"df": df}, order)[0]["df"])
        if at is not None and (effects or not varying_covariates(groups)):
            raise field_error(
                "at", "applies only to true values θ, with a covariate that varies within groups"
            )
        set_apart = tuple(dict.fromkeys(groups.names[groups.index(name)] for name in as_list(apart)))
        fit = CheckedFit(groups, replace(settings, apart=set_apart) if set_apart else settings)
        if equal_sd and fit.model.noise.kind == "known":
            raise field_error("equal_sd", "applies only where σ is estimated from the groups' spreads")
        return fit

    if isinstance(means, Segments):
        return Fits(means, fitted)
    return Fit(
        fitted(
            means
            if isinstance(means, Groups)
            else _from_lists({"mean": means} | lists, names, parent, covariates)
        )
    )


def _from_lists(
    lists: Mapping[str, Any],
    names: Sequence[str] | None,
    parent: Sequence[Any] | None,
    covariates: Mapping[str, Sequence[Any]] | None,
) -> Groups:
    given = {name: values for name, values in lists.items() if values is not None}
    extra, names = as_columns(covariates, "covariates"), None if names is None else as_sized(names, "names")
    paired, labels = in_one_order(
        given
        | {f"covariate {name!r}": extra[name] for name in extra}
        | {"names": names, "parent": None if parent is None else as_sized(parent, "parent")}
    )
    return summaries(
        form_with(given),
        {name: paired[name] for name in given},
        names=labels if names is None else paired["names"],
        parent=paired["parent"],
        covariates={str(name): paired[f"covariate {name!r}"] for name in extra},
    )
