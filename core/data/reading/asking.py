"""How the reader asks: a doubt, the readings that it offers, and a preview to choose by."""

import shlex
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...errors import InputError

# What a choice adds to the user's instructions: roles and settings of `columns`, or another reading option.
type Choice = Mapping[str, str]


class Doubt(InputError):
    """A question that only the user can answer. Its choices, by their meaning, have yet to be tried."""

    def __init__(self, cause: str, choices: Mapping[str, Choice] | None = None) -> None:
        super().__init__(cause)
        self.choices = dict(choices or {})


class Offer(NamedTuple):
    """A reading that succeeds on the table's opening rows."""

    meaning: str
    options: Mapping[str, str]  # all of the options for reading, as they would be typed
    roles: Mapping[int, str]  # by column


class Preview(NamedTuple):
    headers: Sequence[str] = ()
    handles: Sequence[str] = ()  # how `columns` names each
    rows: Sequence[Sequence[str]] = ()
    roles: Mapping[int, str] = {}  # by column, as far as they are known
    settled: bool = False  # whether the table reads as it is


class ColumnsError(InputError):
    """A table that needs the user's word."""

    def __init__(
        self, cause: str, offers: Sequence[Offer], preview: Preview, given: Mapping[str, str]
    ) -> None:
        self.cause, self.offers, self.preview = cause, offers, preview
        super().__init__(cause + "".join(f"\n  {offer.meaning}: {_flags(offer, given)}" for offer in offers))


def _flags(offer: Offer, given: Mapping[str, str]) -> str:
    changed = {name: text for name, text in offer.options.items() if text != given.get(name, "")}
    return " ".join(f"--{name.replace('_', '-')} {shlex.quote(text)}" for name, text in changed.items())


WIDE_CHOICES = {
    "each column holds one group's observations": {"wide": "columns"},
    "each row holds one group's observations": {"wide": "rows"},
}
