"""Each choice is tried on the table's opening rows, so that only readings that succeed are offered."""

from collections.abc import Iterator
from itertools import islice
from typing import Protocol

from ...errors import InputError
from ..groups import Groups
from .asking import Choice, Doubt, Offer, Unplaced
from .instructions import Instructions
from .roles.assignment import Assignment
from .sources.table import FileTable
from .stages import first_read, read_table

MOST_OFFERS = 4
# A choice may lead to further questions. They are followed this deep, within this many trials in all.
_DEEPEST, _MOST_TRIALS = 4, 60


class Source(Protocol):
    def table(self, said: Instructions, *, opening_only: bool = False) -> FileTable: ...


class Trials:
    def __init__(self, source: Source | None, said: Instructions, doubt: Doubt) -> None:
        self._source, self._said, self._left, self.first_failure = source, said, _MOST_TRIALS, ""
        self._doubt, self._seen = doubt, set[object]()
        # The opening rows have nothing to say of a doubt that arose further down.
        if not (isinstance(doubt, Unplaced) or self._doubts_the_opening()):
            self._source = None

    def _doubts_the_opening(self) -> bool:
        try:
            self._tried(self._said)
        except InputError as error:
            return isinstance(error, Doubt)
        return False

    def offers(self) -> list[Offer]:
        """Each choice gets one offer before any gets a second."""
        offers: list[Offer] = []
        waiting = [self._following(*choice, self._said, ()) for choice in self._doubt.choices.items()]
        while waiting and len(offers) < MOST_OFFERS:
            following = waiting.pop(0)
            if found := list(islice(following, 1)):
                offers += found
                waiting.append(following)
        if offers and offers[0].meaning.startswith(next(iter(self._doubt.choices))):
            self.first_failure = ""
        return offers

    def _following(
        self, meaning: str, chosen: Choice, said: Instructions, so_far: tuple[str, ...]
    ) -> Iterator[Offer]:
        further, meanings = said.with_choice(chosen), (*so_far, meaning)
        # A name that repeats may turn out to need a second column.
        undone = {role for role, name in said.roles.items() if name and chosen.get(role) not in (None, name)}
        if further == said or (undone - {"group"} and so_far) or not self._left:
            return
        self._left -= 1
        try:
            tried = self._tried(further, regroups=bool(chosen.keys() & {"group", "value", "wide"}))
        except InputError as error:
            choices = error.choices if isinstance(error, Doubt) else {}
            if not (choices or self.first_failure or self._seen):
                self.first_failure = f'. Reading it as "{meanings[0]}" fails too: {error}'
            for choice in choices.items() if len(meanings) < _DEEPEST else ():
                yield from self._following(*choice, further, meanings)
            return
        roles, content = (tried[0].by_column(), _content(tried[1])) if tried else ({}, meanings)
        if content not in self._seen:
            self._seen.add(content)
            yield Offer("; ".join(meanings), further.as_typed(), roles)

    def _tried(self, said: Instructions, *, regroups: bool = False) -> tuple[Assignment, Groups] | None:
        if self._source is None:
            return None
        assignment = Assignment(self._source.table(said, opening_only=True), said)
        groups = first_read(read_table(assignment))
        if assignment.table.complete:
            if not groups.observed.any():
                raise InputError("no group would have data")
            if regroups and (assignment.raw or "wide" in said.settings) and groups.n.max() < 2:
                raise InputError("no group would have two observations")
        return assignment, groups


def _content(groups: Groups) -> object:
    """Equal for two readings that would give one result."""
    numbers = b"".join(values.tobytes() for values in (*groups.given.values(), groups.df))
    return groups.form.name, numbers, tuple(groups.names), tuple(groups.covariates), bool(groups.nesting)
