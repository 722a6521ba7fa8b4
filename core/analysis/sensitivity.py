"""Does the prior matter? The same data under each standard prior on τ."""

from dataclasses import dataclass

import numpy as np

from ..fit import Fit
from ..model.priors import Prior
from ..numbers import percent
from ..numerics.arrays import Array
from .notes import data_scale


@dataclass(frozen=True, eq=False)
class UnderPrior:
    fit: Fit
    # How far each group's further-moved endpoint goes, as a share of its width under the chosen prior.
    shift: Array


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """The chosen prior comes first."""

    priors: list[UnderPrior]
    verdict: str


def standard_priors(fit: Fit) -> list[Prior]:
    scale = data_scale(fit)
    return [
        Prior(),
        Prior("half-normal", scale),
        Prior("half-cauchy", scale),
        Prior("jeffreys"),
        Prior("flat-variance"),
    ]


def prior_sensitivity(fit: Fit) -> Sensitivity:
    base, results = fit.integrated, []
    for prior in dict.fromkeys((fit.settings.prior, *standard_priors(fit))):
        other = fit.with_prior(prior)
        with np.errstate(divide="ignore", invalid="ignore"):
            moved = np.maximum(
                np.abs(other.integrated.lower - base.lower), np.abs(other.integrated.upper - base.upper)
            )
            results.append(UnderPrior(other, moved / base.width))
    shifts = np.nan_to_num([result.shift for result in results], nan=0, posinf=np.inf)
    which, group = divmod(int(shifts.argmax()), shifts.shape[1])
    most = float(shifts[which, group])
    finding = "hardly matters" if most < 0.05 else "matters a little" if most < 0.15 else "matters"
    amount = f"by {percent(most, 0)} of its interval's width" if np.isfinite(most) else "without limit"
    where = f"{fit.groups.names[group]}'s, under {results[which].fit.settings.prior}"
    return Sensitivity(
        results, f"The prior {finding}: the endpoint that moves most ({where}) moves {amount}."
    )
