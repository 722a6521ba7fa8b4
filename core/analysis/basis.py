"""What a result rests on, which every screen and export states."""

from collections.abc import Mapping
from typing import Any

from ..data.covariates import covariate_of
from ..errors import listed
from ..model.design import varying_covariates
from ..model.pooling import Pooling
from ..numbers import percent
from ..records import Record, named
from ..result import Result


class OfFit(Result):
    """A result that follows from a fit."""

    fit: Pooling

    @property
    def frame_library(self) -> str | None:
        return self.fit.groups.frame_library

    @property
    def labels(self) -> Mapping[str, Any]:
        return self.fit.groups.labels


def basis_record(fit: Pooling) -> Record:
    settings = fit.settings
    return {
        **named(settings, "level", "estimator"),
        "prior": str(settings.prior),
        "effects": settings.effects,
        "at": ("own" if settings.at_own else "average") if varying_covariates(fit.groups) else None,
        "spreads": fit.model.noise.kind,
        "given": named(settings, "tau2", "sigma2", "mu"),
        "apart": list(settings.apart) or None,
        "measure": fit.groups.measure.name if fit.groups.measure else None,
        "likelihood": (fit.groups.measure and fit.groups.measure.likelihood) or "normal",
        "scale": fit.scale.name,
        "covariates": list(dict.fromkeys(map(covariate_of, fit.groups.covariates))) or None,
    }


def quantity(fit: Pooling) -> str:
    """What is reported for each group."""
    if fit.settings.effects:
        return "effects b" + on_fitted_scale(fit)
    if varying := listed(varying_covariates(fit.groups), 3):
        where = "each group's own" if fit.settings.at_own else "the average"
        return f"true values θ at {where} {varying}"
    if fit.groups.measure:
        return f"true {fit.groups.measure.title}"
    return "true values θ" + (f", taken back from the {fit.scale.title} scale" if fit.scale.title else "")


def on_fitted_scale(fit: Pooling) -> str:
    return f" on the {fit.scale.title} scale" if fit.scale.title else ""


def assumed(fit: Pooling, *, tau2: bool = True) -> list[str]:
    """What the user gave. `tau2` is off for a result that a given τ² has no part in."""
    settings = fit.settings
    given = {"τ²": settings.tau2 if tau2 else None, "σ²": settings.sigma2, "μ": settings.mu}
    said = [f"{name} = {value:.12g} as given" for name, value in given.items() if value is not None]
    if fit.model.assumption:
        said.append(fit.model.assumption)
    if fit.groups.nesting:
        said.append(f"groups within {len(fit.groups.nesting.parents):,} parents")
    if fit.groups.approximated:
        said.append("by the normal approximation")
    if fit.scale.title:
        said.append(f"τ, se and sd{on_fitted_scale(fit)}")
    if settings.equal_sd:
        said.append("one σ assumed")
    elif fit.model.noise.kind == "equal":
        said.append("one σ estimated")
    if fit.model.noise.at_common_effect:
        said.append("integrated weights at the common effect")

    if settings.apart:
        said.append(f"{listed(settings.apart, 3)} set apart")
    return said


def basis_of_intervals(fit: Pooling) -> str:
    settings = fit.settings
    start = f"{percent(settings.level)} intervals for {quantity(fit)}"
    return (
        "; ".join([start, f"estimator {settings.estimator}", f"prior {settings.prior}", *assumed(fit)]) + "."
    )


def basis_of_probabilities(fit: Pooling) -> str:
    method = (
        "at the known τ" if fit.leading_method == "known" else f"τ integrated out; prior {fit.settings.prior}"
    )
    return "; ".join([f"Of {quantity(fit)}", method, *assumed(fit)]) + "."


def basis_without_known_tau(fit: Pooling) -> str:
    settings = fit.settings
    said = [f"Of {quantity(fit)}", f"estimator {settings.estimator}", f"prior {settings.prior}"]
    unused = [] if settings.tau2 is None else [f"the given τ² = {settings.tau2:.12g} has no part in this"]
    return "; ".join([*said, *assumed(fit, tau2=False), *unused]) + "."
