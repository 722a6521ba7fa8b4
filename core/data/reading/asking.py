"""How the reader asks: a doubt, the readings that it offers, and a preview to choose by."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ...errors import InputError
from ...vocabulary import split_names

# What a choice adds to the user's instructions: roles and settings of `columns`, or another reading option.
type Choice = Mapping[str, str]


class Doubt(InputError):
    """A question that only the user can answer. Its choices, by their meaning, have yet to be tried."""

    def __init__(self, cause: str, choices: Mapping[str, Choice] | None = None) -> None:
        super().__init__(cause)
        self.choices = dict(choices or {})


class Unplaced(Doubt):
    """The headers fit no known layout, so the readings that the table's structure suggests are offered."""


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
        self,
        cause: str,
        offers: Sequence[Offer],
        preview: Preview,
        given: Mapping[str, str],
        spelled: Callable[[str, str], str],
    ) -> None:
        """`given` are the options so far, and `spelled` writes one as the user would."""
        self.cause, self.offers, self.preview = cause, offers, preview
        lines = [cause]
        for offer in offers:
            changed = [spelled(name, text) for name, text in offer.options.items() if text != given[name]]
            lines.append(f"  {offer.meaning}: {' '.join(changed)}")
        super().__init__("\n".join(lines))


def as_flag(name: str, text: str) -> str:
    return f"--{name.replace('_', '-')} {shlex.quote(text)}"


def as_keyword(name: str, text: str) -> str:
    if name == "bounds_level":
        return f"{name}={text}"
    names = split_names(text) if name in ("covariates", "missing") else [text]
    return f"{name}={names if names[1:] else names[0]!r}"


WIDE_CHOICES = {
    "each column holds one group's observations": {"wide": "columns"},
    "each row holds one group's observations": {"wide": "rows"},
}
