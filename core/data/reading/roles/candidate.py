"""A reading that a table's structure suggests, and how likely it is."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from ..asking import Choice
from .profile import Profile


class Evidence(IntEnum):
    """Ten points apart, so that lesser clues can order the readings of one grade."""

    FAINT = 30
    NUMBERS = 40  # nothing but the numbers
    USUAL = 50  # the commonest layout for such numbers
    ONE_CLUE = 60
    NEIGHBOURS = 70  # a header names a spread, and the estimate is beside it
    HEADERS = 80  # each column's header bears it out
    ARMS = 90  # and does so twice over


class Candidate(NamedTuple):
    evidence: float
    meaning: str
    roles: Mapping[str, Profile]
    settings: Choice = frozendict()

    @property
    def choice(self) -> Choice:
        return {**{role: profile.handle for role, profile in self.roles.items()}, **self.settings}
