"""Does the prior matter? The same data under each standard prior on τ."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..charts.chart import Charts
from ..charts.tau import against_prior, under_each_prior
from ..model.pooling import HoldsPooling, Pooling, pooling_of
from ..model.priors import Prior
from ..numbers import percent
from ..numerics.arrays import Array
from ..records import Columns, Record, named
from .basis import OfFit, basis_record

# The verdict turns on the largest move of an endpoint, as a share of its interval's width.
_HARDLY, _A_LITTLE = 0.05, 0.15


@dataclass(frozen=True, eq=False)
class UnderPrior:
    fit: Pooling
    # How far each group's further-moved endpoint goes, as a share of its width under the chosen prior.
    shift: Array


@dataclass(frozen=True, eq=False, repr=False)
class Sensitivity(OfFit):
    """The chosen prior comes first."""

    fit: Pooling
    priors: list[UnderPrior]
    verdict: str
    against: int  # the place of the prior to draw beside it: at first, the one that changes most

    def caption(self) -> str:
        return self.verdict

    def charts(self) -> Charts:
        fits = [under.fit for under in self.priors]
        charts: Charts = {"priors": partial(under_each_prior, fits)}
        if self.fit.proper or fits[self.against].proper:
            charts["two-priors"] = partial(against_prior, self.fit, fits[self.against])
        return charts

    def figures(self) -> Record:
        return {
            str(under.fit.settings.prior): named(under.fit.integrated, "lower", "upper")
            for under in self.priors
        }

    def record(self) -> Record:
        priors = [
            {
                "prior": str(under.fit.settings.prior),
                "tau": named(under.fit.tau, "median", "lower", "upper"),
                "groups": Columns(
                    name=self.fit.names, integrated=under.fit.integrated.record(), shift=under.shift
                ),
            }
            for under in self.priors
        ]
        return {"verdict": self.verdict, "priors": priors} | basis_record(self.fit)

    def columns(self) -> Columns:
        return Columns(name=self.fit.names, **self.figures()).stating(basis_record(self.fit))


def standard_priors(fit: Pooling) -> list[Prior]:
    scale = fit.model.tau_scale
    return [
        Prior(),
        Prior("half-normal", scale),
        Prior("half-cauchy", scale),
        Prior("jeffreys"),
        Prior("flat-variance"),
    ]


def prior_sensitivity(fit: Pooling | HoldsPooling) -> Sensitivity:
    fit = pooling_of(fit)
    base, results = fit.integrated, []
    for prior in dict.fromkeys((fit.settings.prior, *standard_priors(fit))):
        other = fit.with_settings(prior=prior)
        with np.errstate(divide="ignore", invalid="ignore"):
            moved = np.maximum(
                np.abs(other.integrated.lower - base.lower), np.abs(other.integrated.upper - base.upper)
            )
            results.append(UnderPrior(other, moved / base.width))
    shifts = np.nan_to_num([result.shift for result in results], nan=0, posinf=np.inf)
    which, group = divmod(int(shifts.argmax()), shifts.shape[1])
    most = float(shifts[which, group])
    finding = "hardly matters" if most < _HARDLY else "matters a little" if most < _A_LITTLE else "matters"
    amount = f"by {percent(most, 0)} of its interval's width" if np.isfinite(most) else "without limit"
    where = f"{fit.groups.names[group]}'s, under {results[which].fit.settings.prior}"
    return Sensitivity(
        fit,
        results,
        f"The prior {finding}: the endpoint that moves most ({where}) moves {amount}.",
        which or 1,
    )
