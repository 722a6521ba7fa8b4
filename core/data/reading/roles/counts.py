"""Whole numbers that never exceed another column's may be events out of n, whatever they are called."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from ..spellings import has_clue, role_within, words
from .candidate import Candidate, Evidence
from .profile import Profile
from .wide import alike

# With no header to go by, some pair among more columns than this is in order by chance.
_FEW_COLUMNS = 3
_JOINTS = {"n": "out of", "exposure": "per", "others": "and the non-events in"}


def pairing(events: Profile, size: Profile, names: tuple[Sequence[str], Sequence[str]]) -> tuple[str, int]:
    """The role of `size` beside `events`, if it could have one, and how many of the names bear that out."""
    if not events.is_whole or (role_within(" ".join(names[0])) or ("n",))[0] != "n":
        return "", 0
    eventful = has_clue(names[0], "events") and not has_clue(names[0], "others")
    if not eventful and (has_clue(names[0], "background") or events.mostly_counts_up):
        return "", 0
    if eventful and size.is_whole and has_clue(names[1], "others") and not has_clue(names[1], "n"):
        return "others", 2
    if (
        has_clue(names[1], "exposure")
        and size.is_positive
        and (eventful or not (size.is_whole or events.is_codes))
    ):
        return "exposure", 1 + eventful
    if events.never_exceeds(size) and (eventful or not (events.is_codes or size.is_codes)):
        return "n", eventful + has_clue(names[1], "n")
    return ("exposure", 1) if eventful and size.is_positive and not size.is_whole else ("", 0)


def of_counts(numbers: Sequence[Profile], groupings: Sequence[Profile]) -> Iterator[Candidate]:
    """`groupings` are the columns by which the rows could be observations."""
    few = sum(profile.is_whole for profile in numbers) <= _FEW_COLUMNS
    for events, size in permutations(numbers, 2):
        role, clues = pairing(events, size, (words(events.header), words(size.header)))
        if not role or (events.is_binary and groupings) or not (clues or (few and not alike([events, size]))):
            continue
        if clues == 2:
            evidence = Evidence.HEADERS
        elif (
            any(size.is_constant_within(group) for group in groupings) and not events.suggests("events")
        ) or (size.could_group and not clues):
            evidence = Evidence.FAINT
        elif role == "exposure" and not size.suggests("exposure"):
            evidence = Evidence.NUMBERS
        else:
            evidence = Evidence.ONE_CLUE if clues else Evidence.NUMBERS
        distance = abs(events.column - size.column)
        meaning = f"{events.label} events {_JOINTS[role]} {size.label}"
        yield Candidate(evidence + 5 / distance, meaning, {"events": events, role: size})
        if role == "n" and clues < 2:
            meaning = f"{events.label} events per {size.label}"
            yield Candidate(Evidence.FAINT, meaning, {"events": events, "exposure": size})
