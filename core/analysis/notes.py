"""What a fit means, in plain sentences."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ..data.groups import Note
from ..errors import InputError, field_error
from ..numbers import percent, rounded

if TYPE_CHECKING:
    from ..fit import Fit


def data_scale(fit: "Fit") -> float:
    """A round number in the data's units: the larger of the means' spread and their typical error."""
    observed = fit.groups.observed
    return float(f"{max(np.std(fit.groups.mean[observed]), np.median(fit.se[observed])):.2g}")


def show_tau(fit: "Fit", value: float) -> str:
    """With digits enough to tell the ends of a narrow interval apart."""
    return rounded(value, beside=min(value, 10 * (fit.tau.upper - fit.tau.lower)))


def tau_summary(fit: "Fit") -> str:
    median, lower, upper = (show_tau(fit, value) for value in (fit.tau.median, fit.tau.lower, fit.tau.upper))
    return f"{median} ({lower}, {upper})"


def needs_scale(fit: "Fit") -> InputError:
    return field_error(
        "prior",
        f"too few groups to bound τ; choose one with a scale, such as half-normal:{data_scale(fit):g}",
    )


def fit_notes(fit: "Fit") -> Iterator[Note]:
    """The first note says what the plug-in leaves out for these data."""
    count, prior = fit.design.model.groups, fit.settings.prior
    if not fit.proper:
        limit = "unbounded" if fit.settings.effects else "the raw one"
        groups = "One group is" if count == 1 else f"{count} groups are"
        yield Note(
            "too-few-groups",
            f"{groups} too few to bound τ under the {prior} prior, so the integrated interval is "
            f"{limit}. To pool, try a prior with a scale, such as half-normal:{data_scale(fit):g}.",
        )
    if fit.tau.plugin == 0:
        reach = f"could be up to {rounded(fit.tau.upper)}" if fit.proper else "could be anything"
        yield Note(
            "tau-zero",
            f"The plug-in estimates τ as 0 and pools completely, which the data do not license: τ {reach}.",
        )
    elif fit.proper:
        yield Note("plugin-gap", _gap(fit))
    if fit.proper and fit.design.model.between_df <= 3:
        yield Note(
            "few-groups", "With so few groups the prior on τ matters: compare priors before you report."
        )
    if fit.settings.sigma2 is not None and not np.isnan(fit.groups.se[fit.groups.observed]).any():
        yield Note("sigma2-unused", "Every group has a standard error, so the intervals do not use σ².")
    elif fit.settings.sigma2 is not None and not np.isnan(fit.groups.sd).all():
        yield Note(
            "sd-unused", "σ² is taken as given; leave it out to estimate it from the groups' own spread."
        )


def _gap(fit: "Fit") -> str:
    tau = fit.tau
    ratio = np.where(np.isfinite(fit.width_ratio), fit.width_ratio, 0)
    widest = int(ratio.argmax())
    plugin, lower, upper = (show_tau(fit, value) for value in (tau.plugin, tau.lower, tau.upper))
    start = f"The plug-in fixes τ at {plugin}, but τ could be {lower} to {upper}"
    if ratio[widest] < 1.005:
        return f"{start}; allowing for that widens no interval here."
    name = fit.groups.names[widest]
    return f"{start}; allowing for that widens intervals by up to {percent(ratio[widest] - 1, 0)} ({name})."
