"""X beside X SE, X sd or var_X belong together; a bare SE belongs to the estimate nearest to it."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from ..spellings import ROLES, hints_at, is_effect_size, is_plain_mean, key, role_of, role_within, word, words
from .candidate import Candidate, Evidence
from .profile import Profile

# The readings of two or three columns of numbers that have no known header, the likeliest first.
_USUAL_ORDERS = {
    2: (("mean", "se"), ("mean", "variance"), ("n", "mean")),
    3: (
        ("n", "mean", "sd"),
        ("n", "mean", "se"),
        ("mean", "sd", "n"),
        ("mean", "se", "n"),
        ("mean", "lower", "upper"),
    ),
}
_SPREADS = ("se", "sd", "variance", "sample_variance", "margin")
_NEEDS_SIGMA = " (σ² is then needed)"


def statistic(profile: Profile) -> tuple[str, str]:
    """The role that its header names, if any, and what that is a statistic of."""
    if role := role_of(profile.header):
        return role, ""
    if word(profile.header) == "ci":
        return "margin", ""
    if within := role_within(profile.header):
        return within
    return ("se", "") if hints_at(profile.header, "uncertainty") else ("", "".join(words(profile.header)))


def could_be_an_estimate(profile: Profile) -> bool:
    return statistic(profile)[0] in ("", "mean", "value", "weight", "level", "k")


def of_estimates(numbers: Sequence[Profile], *, of_observations: bool) -> Iterator[Candidate]:
    """`of_observations` is whether the rows look more like those than like groups."""
    estimates = [p for p in numbers if could_be_an_estimate(p) and not p.is_codes]
    sizes = [p for p in numbers if p.could_be_sizes and statistic(p)[0] in ("", "n") and not p.is_codes]
    for estimate in estimates:
        own_sizes = sorted((p for p in sizes if p is not estimate), key=lambda p: -_as_size(p, estimate))
        yield from _with_bounds(estimate, numbers)
        if (
            estimate.suggests("ratio")
            and estimate.is_positive
            and not re.search("log|ln", estimate.header.lower())
        ):
            continue
        for spread in numbers:
            if spread is not estimate and spread.numbers.min() >= 0:
                yield from _with_spread(estimate, spread, own_sizes)
        for size in (size for size in own_sizes[:1] if size.suggests("n")):
            named = statistic(estimate)[0] in ("mean", "value")
            evidence = (
                Evidence.USUAL if named or not (of_observations or estimate.is_whole) else Evidence.FAINT
            )
            meaning = f"{estimate.label} is a mean of {size.label} observations{_NEEDS_SIGMA}"
            yield Candidate(evidence + named - 3, meaning, {"mean": estimate, "n": size})
            if estimate.suggests("r") and np.abs(estimate.numbers).max() <= 1:
                meaning = f"{estimate.label} is a correlation among {size.label}"
                yield Candidate(Evidence.HEADERS, meaning, {"r": estimate, "n": size})
    yield from _by_position(numbers, Evidence.FAINT if of_observations else Evidence.NUMBERS)


def _as_size(size: Profile, estimate: Profile) -> int:
    role, of = statistic(size)
    return 2 * (role == "n" and of == statistic(estimate)[1]) + (role == "n") + size.suggests("n")


def _glued(estimate: Profile, spread: Profile) -> str:
    """The role of a header such as selogor, beside logor."""
    own, header = key(estimate.header), key(spread.header)
    ends = {"se": "se", "sd": "sd", "var": "variance"}
    return next((role for end, role in ends.items() if own and header in (end + own, own + end)), "")


def _belonging(estimate: Profile, spread: Profile) -> float:
    (role, name), (_, of) = statistic(estimate), statistic(spread)
    step = spread.column - estimate.column
    # An estimate usually stands just before its spread.
    nearness = 4 / step if step > 0 else 1 / -step
    if name == of or _glued(estimate, spread):
        return Evidence.HEADERS + 2 + nearness
    if not of or of in name or (name and name in of):
        return Evidence.NEIGHBOURS + nearness + 2 * (role == "mean") - 15 * estimate.suggests("n")
    return (Evidence.ONE_CLUE if step == 1 or not name else Evidence.FAINT) + nearness


def _with_spread(estimate: Profile, spread: Profile, sizes: Sequence[Profile]) -> Iterator[Candidate]:
    role = statistic(spread)[0] or _glued(estimate, spread)
    if role in _SPREADS:
        evidence = _belonging(estimate, spread)
    elif not role and statistic(estimate)[0] in ("mean", "value") and not spread.is_whole:
        role, evidence = "se", Evidence.NUMBERS + 5 / abs(spread.column - estimate.column)
    else:
        return
    of_the_mean = {"sd": "se", "sample_variance": "variance"}.get(role, role)
    singly = {"sd": "sd", "variance": "sample_variance", "sample_variance": "sample_variance"}.get(role)
    if singly and (size := next((size for size in sizes if size is not spread), None)):
        meaning = f"{estimate.label} is the mean, and {spread.label} the spread, of {size.label} observations"
        plain = is_plain_mean(estimate.header) or (role == "sd" and not is_effect_size(estimate.header))
        likelier = plain and size.suggests("n")
        yield Candidate(
            evidence + (0.5 if likelier else -0.5), meaning, {"mean": estimate, singly: spread, "n": size}
        )
    meaning = f"{estimate.label} with {spread.label} as {ROLES[of_the_mean][0]}"
    yield Candidate(evidence, meaning, {"mean": estimate, of_the_mean: spread})
    if role == "se" and not (
        role_of(spread.header) or role_within(spread.header) or _glued(estimate, spread)
    ):
        meaning = f"{estimate.label} with {spread.label} as {ROLES['margin'][0]}"
        yield Candidate(evidence - 10, meaning, {"mean": estimate, "margin": spread})


def _with_bounds(estimate: Profile, numbers: Sequence[Profile]) -> Iterator[Candidate]:
    lowers, uppers = ([p for p in numbers if statistic(p)[0] == role] for role in ("lower", "upper"))
    for lower, upper in product(lowers, uppers):
        low, middle, high = lower.values, estimate.values, upper.values
        between = (low <= middle) & (middle <= high)
        if (
            statistic(lower)[1] != statistic(upper)[1]
            or between.sum() <= 4 * ((low > middle) | (middle > high)).sum()
        ):
            continue
        low, middle, high = low[between], middle[between], high[between]
        # A ratio's bounds are centred on the log scale.
        ratio = (low > 0).all() and (
            np.abs(np.sqrt(low * high) - middle).sum() < np.abs((low + high) / 2 - middle).sum()
        )
        evidence, bounds = (
            max(_belonging(estimate, lower), Evidence.HEADERS),
            {"lower": lower, "upper": upper},
        )
        between_them = f"between {lower.label} and {upper.label}"
        yield Candidate(
            evidence - 1, f"{estimate.label} is the mean, {between_them}", {"mean": estimate, **bounds}
        )
        if ratio:
            yield Candidate(
                evidence - 0.9, f"{estimate.label} is a ratio, {between_them}", {"ratio": estimate, **bounds}
            )


def _by_position(numbers: Sequence[Profile], evidence: Evidence) -> Iterator[Candidate]:
    """Unless the headers differ only by a number, as those of replicates do."""
    known = any(statistic(p)[0] or (p.is_whole and p.suggests("events")) for p in numbers)
    if known or len({p.stem for p in numbers if p.header}) == 1:
        return
    for roles in _USUAL_ORDERS.get(len(numbers), ()):
        columns = dict(zip(roles, numbers, strict=True))
        if all(_could_be(role, profile) for role, profile in columns.items()):
            yield Candidate(evidence, ", ".join(roles) + _NEEDS_SIGMA * (roles == ("n", "mean")), columns)


def _could_be(role: str, profile: Profile) -> bool:
    if profile.is_codes:
        return False
    return profile.could_be_sizes if role == "n" else role not in _SPREADS or profile.numbers.min() >= 0
