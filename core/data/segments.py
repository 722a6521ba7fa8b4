"""One table that holds several sets of groups: one for each segment, or for each outcome."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..errors import InputError
from .groups import Groups

MAX_SEGMENTS = 100_000
OUTCOME = "outcome"


class Segment(NamedTuple):
    by: Mapping[str, Any]  # its value in each of the columns that tell segments apart
    groups: Groups | InputError

    @property
    def name(self) -> str:
        return ", ".join(map(str, self.by.values()))


@dataclass(frozen=True, eq=False, repr=False)
class Segments:
    segments: Sequence[Segment]
    reading: str
    frame_library: str | None = None

    def __repr__(self) -> str:
        return f"<{len(self.segments):,} segments> {self.reading}"
