"""What a fit means, in plain sentences."""

from collections.abc import Iterator

import numpy as np

from ..data.forms import ARM_COUNTS
from ..data.measures import SPARSE_CELL, two_by_two
from ..errors import InputError, field_error, listed
from ..model.pooling import Pooling
from ..numbers import percent, rounded
from ..records import Note

# With no more degrees of freedom between groups than this, the prior on τ matters.
_FEW = 3


def data_scale(fit: Pooling) -> float:
    """A round number in the data's units: the larger of the means' spread and their typical error."""
    if fit.groups.counted:
        # On the log or logit scale, this is rates that differ severalfold.
        return 1.0
    observed = fit.pooled
    return float(f"{max(np.std(fit.groups.mean[observed]), np.median(fit.se[observed])):.2g}")


def show_tau(fit: Pooling, value: float) -> str:
    """With digits enough to tell the ends of a narrow interval apart."""
    return rounded(value, beside=min(value, 10 * (fit.tau.upper - fit.tau.lower)))


def tau_summary(fit: Pooling) -> str:
    median, lower, upper = (show_tau(fit, value) for value in (fit.tau.median, fit.tau.lower, fit.tau.upper))
    return f"{median} ({lower}, {upper})"


def _all_alike(fit: Pooling) -> str:
    """Where counts leave the centre itself unbounded, what they have in common."""
    if not fit.groups.counted or fit.settings.mu is not None:
        return ""
    means = fit.groups.mean[fit.pooled]
    return (
        "No group had an event"
        if (means == -np.inf).all()
        else "Every trial was an event" * bool((means == np.inf).all())
    )


def needs_scale(fit: Pooling) -> InputError:
    if alike := _all_alike(fit):
        return InputError(f"{alike.lower()}, so the data say nothing of τ")
    return field_error(
        "prior",
        f"too few groups to bound τ; choose one with a scale, such as half-normal:{data_scale(fit):g}",
    )


def fit_notes(fit: Pooling) -> Iterator[Note]:
    """The first note says what the plug-in leaves out for these data."""
    count, prior = fit.pooled_count, fit.settings.prior
    if alike := _all_alike(fit):
        yield Note(
            "no-events",
            f"{alike}, so nothing shows how the groups differ, and each has its own exact interval.",
        )
    elif not fit.proper:
        limit = (
            "unbounded"
            if fit.settings.effects
            else "the unpooled one"
            if fit.groups.within
            else "the raw one"
        )
        subject = "One group is" if count == 1 else f"{count} groups are"
        if fit.groups.counted and (telling := int(np.isfinite(fit.groups.mean[fit.pooled]).sum())) < count:
            subject = f"Only {telling} of the groups had some events and not all, which is"
        yield Note(
            "too-few-groups",
            f"{subject} too few to bound τ under the {prior} prior, so the integrated interval is "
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
    if fit.proper and fit.between_df <= _FEW:
        yield Note(
            "few-groups", "With so few groups the prior on τ matters: compare priors before you report."
        )
    if sentence := spread_sentence(fit):
        yield Note(f"spreads-{fit.spread_model}", sentence)
    if fit.groups.form is ARM_COUNTS:
        yield from _sparse_cells(fit)
    if fit.spread_model != "known" and (zeros := fit.likelihood.spreads.zeros).size:
        names = listed([fit.groups.names[row] for row in np.flatnonzero(fit.pooled)[zeros]], 3)
        yield Note(
            "sd-zero",
            f"An sd of 0 ({names}) is put down to coarse measurement, and the groups' usual σ stands in.",
        )
    groups, given = fit.groups, fit.settings.sigma2 is not None
    has_sd = groups.sd >= 0
    if given and groups.has_se[groups.observed].all():
        yield Note("sigma2-unused", "Every group has a standard error, so the intervals do not use σ².")
    elif given and (has_sd & ~groups.has_se).any():
        yield Note(
            "sd-unused", "σ² is taken as given; leave it out to estimate it from the groups' own spread."
        )
    if (has_sd & groups.has_se).any():
        yield Note("sd-beside-se", "Where a group has a standard error, its sd is not used.")


def _sparse_cells(fit: Pooling) -> Iterator[Note]:
    least = two_by_two(dict(fit.groups.given)).min(axis=0)[fit.groups.observed]
    if sparse := np.count_nonzero(least < SPARSE_CELL):
        zeros = np.count_nonzero(least == 0)
        added = f" A half is added to each cell of the {zeros:,} with a zero." if zeros else ""
        yield Note(
            "sparse-cells",
            f"In {sparse:,} of the {least.size:,} groups an arm has under {SPARSE_CELL} events or "
            "non-events, "
            f"too few for the normal approximation, so their intervals are rough.{added}",
        )


def spread_sentence(fit: Pooling) -> str:
    """Which model of the spreads the integrated intervals use; nothing where they are all known."""
    if fit.spread_model == "known":
        return ""
    spreads = fit.likelihood.spreads
    sds = "sds behind the estimated errors" if fit.groups.has_se.any() else "groups' sds"
    if fit.spread_model == "unequal":
        low, high = map(rounded, spreads.sd_range)
        return f"The {sds} differ ({low} to {high}), so the integrated intervals estimate a σ for each group."
    reason = f"The {sds} agree" if spreads.zeros.size == 0 else "The sds above zero agree"
    if spreads.assume_equal or not spreads.testable:
        reason = f"The {sds} are taken to agree"
    return f"{reason}, so the integrated intervals estimate one σ, on {spreads.pooled_df:,.0f} df."


def _gap(fit: Pooling) -> str:
    tau = fit.tau
    ratio = np.where(np.isfinite(fit.width_ratio), fit.width_ratio, 0)
    widest = int(ratio.argmax())
    plugin, lower, upper = (show_tau(fit, value) for value in (tau.plugin, tau.lower, tau.upper))
    start = f"τ could be {lower} to {upper}, not just the plug-in's {plugin}; that"
    start += "" if fit.spread_model == "known" else ", with the doubt about σ,"
    if ratio[widest] < 1.005:
        return f"{start} widens no interval here."
    name = fit.groups.names[widest]
    return f"{start} widens intervals by up to {percent(ratio[widest] - 1, 0)} ({name})."
