"""What a question is put with. The app's screens and the commands both build one of these."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ..analysis.checked import CheckedFit
from ..data.groups import Groups
from ..data.segments import Segments
from ..errors import InputError
from ..fit.pool import pool
from ..fit.single import Fit
from .entries import Entries
from .options import OPTIONS, Destination, passed_to


@dataclass(frozen=True, eq=False)
class Request:
    entries: Entries
    # Gives the groups, or raises if their table is not whole. None where there are none.
    table: Callable[[], Groups] | None = None
    # The options given for this question alone, as flags are. Saved ones may be meant for another.
    flags: frozenset[str] = frozenset()
    # In place of the table, where it holds several sets of groups.
    segments: Segments | None = None

    def refuse(self, when: str, *names: str) -> None:
        """An option that would be ignored is a mistake."""
        for name in names:
            if name in self.flags:
                raise InputError(f"{OPTIONS[name].flag} cannot be used {when}")

    def refuse_fitting(self, when: str, *, but: Collection[str]) -> None:
        self.refuse(when, *(name for name in passed_to(Destination.POOL) if name not in but))

    def pooling(self) -> dict[str, Any]:
        return self.entries.keywords(*passed_to(Destination.POOL))

    def fit(self) -> CheckedFit:
        if self.table is None:
            raise InputError("there are no groups with data: give at least one mean", "mean")
        return _fit(self.table(), tuple(self.pooling().items()))


@lru_cache(maxsize=1)
def _fit(groups: Groups, keywords: tuple[tuple[str, Any], ...]) -> CheckedFit:
    """Every screen asks for the same fit, and shares what it has computed."""
    fit: Fit = pool(groups, **dict(keywords))
    return fit._pooling
