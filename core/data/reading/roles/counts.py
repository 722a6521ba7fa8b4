"""Whole numbers that never exceed another column's may be events out of n, whatever they are called."""

from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from ..spellings import has_clue, role_within, words
from .candidate import Candidate, Evidence
from .profile import Profile
from .wide import alike

# With no header to go by, some pair among more columns than this is in order by chance.
_FEW_COLUMNS = 3
_ENOUGH_ROWS, _NEARLY_ALL = 6, 0.8
# In powers of ten, leaving room for rounding.
_SAME_RATE = 0.01
# Counts of events have at least this correlation with their sizes, where those vary much.
_TOGETHER = 0.7
_JOINTS = {"n": "out of", "exposure": "per", "others": "and the non-events in"}


def pairing(events: Profile, size: Profile, names: tuple[Sequence[str], Sequence[str]]) -> tuple[str, int]:
    """The role of `size` beside `events`, if it could have one, and how many of the names bear that out."""
    if not events.is_whole or (role_within(" ".join(names[0])) or ("n",))[0] != "n":
        return "", 0
    eventful = has_clue(names[0], "events") and not has_clue(names[0], "others")
    descriptive = has_clue(names[0], "background") or (
        has_clue(names[1], "background") and not has_clue(names[1], "n")
    )
    if not eventful and (descriptive or events.mostly_counts_up):
        return "", 0
    if eventful and size.is_whole and has_clue(names[1], "others") and not has_clue(names[1], "n"):
        return "others", 2
    if (
        has_clue(names[1], "exposure")
        and size.is_positive
        and (eventful or not (size.is_whole or events.is_codes))
    ):
        return "exposure", 1 + eventful
    if size.is_whole and not has_clue(names[1], "n") and _sum_was_planned(events, size):
        return "others", 1 + eventful
    if events.never_exceeds(size) and (eventful or not (events.is_codes or size.is_codes)):
        return "n", eventful + has_clue(names[1], "n")
    return ("exposure", 1) if eventful and size.is_positive and not size.is_whole else ("", 0)


def _sum_was_planned(events: Profile, others: Profile) -> bool:
    """Totals such as 100 and 200 recur, where neither of their parts does."""
    totals = events.values + others.values
    sums = np.unique(totals[totals > 0]).size
    return 0 < 2 * sums < min(events.distinct, others.distinct)


def of_counts(numbers: Sequence[Profile], groupings: Sequence[Profile]) -> Iterator[Candidate]:
    """`groupings` are the columns by which the rows could be observations."""
    few = sum(profile.is_whole for profile in numbers) <= _FEW_COLUMNS
    for events, size in permutations(numbers, 2):
        role, clues = pairing(events, size, (words(events.header), words(size.header)))
        if not role or (events.is_binary and groupings):
            continue
        if clues == 2 or _has_their_rate(events, size, numbers):
            evidence = Evidence.HEADERS
        elif any(map(size.is_constant_within, groupings)) and not events.suggests("events"):
            evidence = Evidence.FAINT
        elif role == "exposure" and not size.suggests("exposure"):
            evidence = Evidence.NUMBERS
        elif clues or (few and _rise_together(events, size) and not alike([events, size])):
            evidence = Evidence.ONE_CLUE
        elif few and not alike([events, size]):
            evidence = Evidence.FAINT if size.could_group else Evidence.NUMBERS
        else:
            continue
        distance = abs(events.column - size.column)
        meaning = f"{events.label} events {_JOINTS[role]} {size.label}"
        yield Candidate(evidence + 5 / distance, meaning, {"events": events, role: size})
        if role == "n" and clues < 2:
            meaning = f"{events.label} events per {size.label}"
            yield Candidate(Evidence.FAINT, meaning, {"events": events, "exposure": size})


def _has_their_rate(events: Profile, size: Profile, numbers: Sequence[Profile]) -> bool:
    """Whether another column is the one over the other, as a share, in percent or per thousand."""
    others = np.array([p.values for p in numbers if p not in (events, size) and not p.is_whole])
    with np.errstate(all="ignore"):
        powers = np.log10(others * size.values / events.values) if others.size else others
        agreeing = np.abs(powers - np.round(powers)) < _SAME_RATE
    rows = np.count_nonzero(events.values > 0)
    return bool(others.size and rows >= _ENOUGH_ROWS and (agreeing.sum(axis=1) >= _NEARLY_ALL * rows).any())


def _rise_together(events: Profile, size: Profile) -> bool:
    both = np.array([events.values, size.values])[:, ~np.isnan(events.values + size.values)]
    varied = both.shape[1] >= _ENOUGH_ROWS and both.std(axis=1).all()
    return bool(varied and np.corrcoef(both)[0, 1] > _TOGETHER)
