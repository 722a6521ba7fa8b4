"""What a fit means, in plain sentences."""

import math
from collections.abc import Iterator

import numpy as np

from ..data.forms import ARM_COUNTS
from ..data.measures import SPARSE_CELL, two_by_two
from ..errors import InputError, field_error, listed
from ..model.pooling import Pooling
from ..model.tau_summary import Tau
from ..numbers import percent, rounded
from ..numerics.arrays import Array
from ..records import Note

# With no more degrees of freedom between groups than this, the prior on τ matters.
_FEW = 3
# By code: notes that say what was done, and ask nothing of the reader; and those that qualify the main one.
ROUTINE = frozenset({"spreads-equal", "spreads-known", "own-sd", "sd-beside-se"})
QUALIFYING = frozenset({"plugin-gap", "tau-zero", "few-groups", "spreads-unequal"})

# A change of width that is worth a mention.
_NOTICED = 0.005


def show_tau(fit: Pooling, value: float) -> str:
    """With digits enough to tell the ends of a narrow interval apart."""
    return (
        "none"
        if math.isinf(value)
        else rounded(value, beside=min(value, 10 * (fit.tau.upper - fit.tau.lower)))
    )


def tau_summary(fit: Pooling, tau: Tau | None = None) -> str:
    tau = tau or fit.tau
    median, lower, upper = (show_tau(fit, value) for value in (tau.median, tau.lower, tau.upper))
    return f"{median} ({lower}, {upper})"


def _all_alike(fit: Pooling) -> str:
    """Where counts leave the centre itself unbounded, what they have in common."""
    means = fit.groups.mean[fit.pooled]
    arms = fit.groups.two_arms
    if fit.settings.mu is None and (means == -np.inf).all():
        return "Every ratio is 0" if arms else "No group had an event"
    if fit.settings.mu is None and (means == np.inf).all():
        return "Every ratio is infinite" if arms else "Every trial was an event"
    return ""


def needs_scale(fit: Pooling) -> InputError:
    if alike := _all_alike(fit):
        return InputError(f"{alike.lower()}, so the data say nothing of τ")
    return field_error(
        "prior",
        f"too few groups to bound τ; choose one with a scale, such as half-normal:{fit.model.tau_scale:g}",
    )


def main_note(fit: Pooling) -> Note:
    """What these data say of τ, and so of the intervals."""
    if alike := _all_alike(fit):
        return Note(
            "no-events",
            f"{alike}, so nothing shows how the groups differ, and each has its own exact interval.",
        )
    if not fit.proper:
        return Note("too-few-groups", _too_few_parents(fit) if fit.groups.nesting else _too_few(fit))
    if fit.settings.tau2 is not None:
        given, tau = math.sqrt(fit.settings.tau2), fit.tau
        allowed = f"{show_tau(fit, tau.lower)} to {show_tau(fit, tau.upper)}"
        # τ's interval is central, so it leaves out 0 even where the data like that best.
        if given > tau.upper or tau.density(np.array([given])) < min(
            tau.density(np.array([tau.lower, tau.upper]))
        ):
            return Note("tau-doubted", f"The data doubt your τ = {given:.4g}: they put it at {allowed}.")
        return Note("tau-given", f"Your τ = {given:.4g} fits the data, which allow {allowed}.")
    return _about_plugin(fit)


def _too_few(fit: Pooling) -> str:
    count, telling = fit.pooled_count, int(np.isfinite(fit.groups.mean[fit.pooled]).sum())
    limit = (
        "unbounded" if fit.settings.effects else "the unpooled one" if fit.groups.within else "the raw one"
    )
    subject = "One group is" if count == 1 else f"{count} groups are"
    if telling < count:
        where = " in each arm" if fit.groups.two_arms else ""
        subject = f"Only {telling} of the groups had some events and not all{where}, which is"
    return (
        f"{subject} too few to bound τ under the {fit.settings.prior} prior, so the integrated interval is "
        f"{limit}. To pool, try a prior with a scale, such as half-normal:{fit.model.tau_scale:g}."
    )


def _parents_with_data(fit: Pooling) -> int:
    return len(set(fit.groups.nesting.parent[fit.pooled].tolist())) if fit.groups.nesting else 0


def _too_few_parents(fit: Pooling) -> str:
    parents, groups = _parents_with_data(fit), fit.pooled_count
    cause = f"{groups:,} groups in {parents:,} parent{'s' * (parents > 1)} are too few to bound both τs"
    if parents == groups:
        cause = "No parent has two groups, so nothing tells the two τs apart"
    return (
        f"{cause} under the {fit.settings.prior} prior, and the integrated interval is the unpooled one. "
        f"To pool, try a prior with a scale, such as half-normal:{fit.model.tau_scale:g}."
    )


def _about_plugin(fit: Pooling) -> Note:
    if fit.tau_parent and fit.proper:
        own, above = (f"{rounded(tau.lower)} to {rounded(tau.upper)}" for tau in (fit.tau, fit.tau_parent))
        changes = _changes(fit, fit.width_ratio_from_tau)
        return Note(
            "plugin-gap", f"τ could be {own}, and the parents' τ {above}; not knowing them {changes}."
        )
    if fit.tau.plugin:
        return Note("plugin-gap", _gap(fit))
    reach = f"could be up to {rounded(fit.tau.upper)}" if fit.proper else "could be anything"
    return Note(
        "tau-zero",
        f"The plug-in estimates τ as 0 and pools completely, which the data do not license: τ {reach}.",
    )


def further_notes(fit: Pooling) -> Iterator[Note]:
    if (fit.proper and fit.settings.tau2 is not None) or (
        not (fit.proper or fit.tau_parent) and fit.tau.plugin == 0
    ):
        yield _about_plugin(fit)
    count = _parents_with_data(fit) - 1 if fit.groups.nesting else math.inf
    if fit.proper and min(count, fit.model.between_df) <= _FEW:
        what = "parents" if count <= _FEW else "groups"
        yield Note(
            "few-groups", f"With so few {what} the prior on τ matters: compare priors before you report."
        )
    if sentence := spread_sentence(fit):
        with np.errstate(divide="ignore", invalid="ignore"):
            changes = _changes(fit, fit.width_ratio / fit.width_ratio_from_tau)
        yield Note(f"spreads-{fit.model.noise.kind}", f"{sentence} That {changes}.")
    if fit.groups.form is ARM_COUNTS and fit.groups.approximated:
        yield from _sparse_cells(fit)
    if zeros := fit.model.noise.zeros:
        names = listed([fit.names[group] for group in zeros], 3)
        yield Note(
            "sd-zero",
            f"An sd of 0 ({names}) is put down to coarse measurement, and the groups' usual σ stands in.",
        )
    groups, given = fit.groups, fit.settings.sigma2 is not None
    has_sd = groups.sd >= 0
    if given and groups.counted:
        yield Note(
            "sigma2-unused", "The noise of counts follows from their rate, so the intervals do not use σ²."
        )
    elif given and groups.has_se[groups.observed].all():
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
    if (noise := fit.model.noise).as_given:
        return ""
    sds = "sds behind the errors" if fit.groups.has_se.any() else "sds"
    if noise.at_common_effect:
        return "Each error grows with its own estimate, so the weights take the errors at the common effect."
    if noise.kind == "unequal":
        low, high = map(rounded, noise.sd_range)
        differ = f"The {sds} {'may ' if noise.inequality < 1 else ''}differ ({low} to {high})"
        if noise.skew > 0.5:
            return f"{differ} as in skewed data, so only the noisier groups get a σ of their own."
        return f"{differ}, so each group gets its own σ{'' if noise.inequality == 1 else ' in part'}."
    if fit.settings.equal_sd or math.isnan(noise.p_equal):
        return f"The {sds} are taken to agree, so one σ is estimated, on {noise.df:,.0f} df."
    return f"The {sds} differ no more than chance allows, so one σ is estimated, on {noise.df:,.0f} df."


def _changes(fit: Pooling, ratio: Array) -> str:
    """What multiplying the groups' widths by these comes to."""
    change = np.where(np.isfinite(ratio) & (ratio > 0) & fit.pooled, ratio - 1, 0)

    def most(group: int) -> str:
        name = fit.names[group]
        return f"by up to {percent(abs(change[group]), 0)} ({f'group {name}' if name.isdigit() else name})"

    said = [f"widens intervals {most(int(change.argmax()))}"] if change.max() >= _NOTICED else []
    if change.min() <= -_NOTICED:
        said.append(f"narrows {'others' if said else 'intervals'} {most(int(change.argmin()))}")
    return " and ".join(said) or "changes no interval's width"


def _gap(fit: Pooling) -> str:
    tau = fit.tau
    plugin, lower, upper = (show_tau(fit, value) for value in (tau.plugin, tau.lower, tau.upper))
    if math.isinf(tau.plugin):
        return f"The plug-in has no estimate of τ, so it does not pool. τ could be {lower} to {upper}."
    changes = _changes(fit, fit.width_ratio_from_tau)
    return f"τ could be {lower} to {upper}, not just the plug-in's {plugin}; that {changes}."
