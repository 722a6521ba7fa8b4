"""Columns that are alike may be one measurement, with a column or a row for each group."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..asking import WIDE_CHOICES
from ..spellings import role_of
from .candidate import Candidate, Evidence
from .profile import Profile

# Columns of one measurement have typical sizes within this factor of each other, or overlap.
_ALIKE = 4
_ENOUGH_ROWS = 6


def alike(profiles: Sequence[Profile]) -> bool:
    # An estimate beside its error: one changes sign freely and the other never does, or does not vary.
    negative = [float((profile.numbers < 0).mean()) for profile in profiles]
    constant = any(profile.distinct == 1 for profile in profiles)
    if len(profiles[0].cells) >= _ENOUGH_ROWS and (constant or (min(negative) == 0 and max(negative) > 0.25)):
        return False
    typical = [float(np.abs(profile.numbers).mean()) for profile in profiles]
    spans = [float(np.ptp(profile.numbers)) for profile in profiles]
    overlap = max(p.numbers.min() for p in profiles) <= min(p.numbers.max() for p in profiles)
    return max(typical) <= _ALIKE * min(typical) or bool(overlap and max(spans) <= _ALIKE * min(spans))


def of_replicates(measured: Sequence[Profile], everything: Sequence[Profile]) -> Iterator[Candidate]:
    replicates = [p for p in measured if role_of(p.header) != "weight" and not (p.is_codes and p.column == 0)]
    if len(replicates) < 2:
        return
    # Headers that differ only in a number, as Trial1 and Trial2 do, are one measurement.
    numbered = len({profile.stem for profile in replicates}) == 1 and replicates[0].header
    labels = [profile for profile in everything if profile.is_text or role_of(profile.header) == "group"]
    if numbered:
        evidence: int = Evidence.ONE_CLUE if alike(replicates) else Evidence.USUAL
    elif alike(replicates):
        evidence = Evidence.NUMBERS + (7 if replicates[0].header or replicates[3:] else -1)
    elif len(replicates) == len(everything) > 3:
        evidence = Evidence.FAINT
    else:
        return
    if any(label.could_group for label in labels):
        evidence = Evidence.NUMBERS
    by_columns, by_rows = WIDE_CHOICES.items()
    for meaning, settings in (by_rows, by_columns) if labels else (by_columns, by_rows):
        yield Candidate(evidence, meaning, {}, settings)
