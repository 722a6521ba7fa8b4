"""One reader for files, standard input and pasted text.

A table is read without asking only if one layout fits and no column left over could change its meaning.
"""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, Protocol

from ...errors import InputError, field_error
from ...numbers import Number
from ..groups import Groups
from .asking import ColumnsError, Doubt, Offer, Preview
from .assignment import Assignment
from .instructions import Instructions
from .matching import match
from .raw import read_raw
from .summary import read_measures, read_summary
from .table import FileTable
from .text import BLOCK_BYTES, TextFile

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# A choice may lead to further questions. They are followed this deep, within this many trials in all.
_DEEPEST, _MOST_TRIALS = 3, 60
_MOST_OFFERS = 10


class _Source(Protocol):
    def table(self, said: Instructions, *, opening_only: bool = False) -> FileTable: ...


def read(
    source: str | PathLike[str] | BinaryIO,
    *,
    columns: str = "",
    covariates: str | Sequence[str] = (),
    bounds_level: Number | None = None,
    encoding: str | None = None,
    as_normal: bool = False,
) -> Groups:
    """Read a table of summaries or raw rows. `columns` is as on the command line: "mean=yi,se=SD"."""
    said = Instructions.parse(columns, covariates, bounds_level, encoding, as_normal)
    opened_file = assignment = None
    try:
        with opened(source) as file:
            opened_file = _open(file, said)
            assignment = Assignment(opened_file.table(said), said)
            return _read(assignment)
    except Doubt as doubt:
        trials = _Trials(opened_file, said)
        offers = list(islice(trials.offers(doubt, said), _MOST_OFFERS))
        shown = assignment.table.preview(assignment.by_column()) if assignment else Preview()
        cause = str(doubt) + ("" if offers else trials.first_failure)
        raise ColumnsError(cause, offers, shown, said.as_typed()) from None


def preview(source: str | PathLike[str] | BinaryIO, **options: Any) -> Preview:
    """The table's opening rows, and the roles that `read` gives its columns under these options."""
    said = Instructions.parse(**options)
    with opened(source) as file:
        assignment = Assignment(_open(file, said).table(said, opening_only=True), said)
    try:
        _read(assignment)
    except InputError:
        return assignment.table.preview(assignment.by_column())
    return assignment.table.preview(assignment.by_column())._replace(settled=True)


@contextlib.contextmanager
def opened(source: str | PathLike[str] | BinaryIO) -> Iterator[BinaryIO]:
    if not isinstance(source, str | PathLike):
        yield source
        return
    try:
        with Path(source).open("rb") as file:
            yield file
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}") from None


def _open(file: BinaryIO, said: Instructions) -> _Source:
    head = file.read(BLOCK_BYTES)
    if head.startswith(_WORKBOOK_MARKS):
        from .workbook import Workbook

        return Workbook(head, file, said.encoding)
    return TextFile(head, file, said.encoding)


def _read(assignment: Assignment) -> Groups:
    match(assignment)
    said = assignment.said
    if "wide" in said.settings:
        from .wide import read_wide

        groups = read_wide(assignment)
    elif assignment.form:
        groups = read_measures(assignment, assignment.form)
    else:
        groups = read_raw(assignment) if assignment.raw else read_summary(assignment)
    if not assignment.roles.keys() & {"lower", "margin"}:
        for name, given in (("bounds_level", said.bounds_level), ("bounds", said.settings.get("bounds"))):
            if given is not None:
                raise field_error(name, "cannot be used, since no column of bounds or margins is read")
    of_rows = assignment.raw or "wide" in said.settings
    if "binary" in said.settings and not of_rows:
        raise field_error("as_normal", "applies only to rows of 0 and 1")
    if "first" in said.settings and "arm" not in assignment.roles:
        raise field_error("columns", "first goes with a column of arms")
    if "units" in said.settings and (of_rows or assignment.form):
        raise field_error("columns", "units goes with a table of means and their spreads")
    return replace(groups, notes=(*groups.notes, *assignment.table.skipped()))


class _Trials:
    """Tries each choice on the table's opening rows, so that only readings that succeed are offered."""

    def __init__(self, source: _Source | None, said: Instructions) -> None:
        self._source, self._left, self.first_failure = source, _MOST_TRIALS, ""
        try:
            self._roles(said)
        except Doubt:
            return
        except InputError:
            pass
        # The doubt arose further down, so the opening rows have nothing to say of its choices.
        self._source = None

    def offers(self, doubt: Doubt, said: Instructions, so_far: tuple[str, ...] = ()) -> Iterator[Offer]:
        for meaning, chosen in doubt.choices.items():
            further, meanings = said.with_choice(chosen), (*so_far, meaning)
            undoes = any(name and chosen.get(role) not in (None, name) for role, name in said.roles.items())
            if further == said or (undoes and so_far) or not self._left:
                continue
            self._left -= 1
            try:
                roles = self._roles(further, regroups=bool(chosen.keys() & {"group", "value", "wide"}))
            except Doubt as next_doubt:
                self._note_failure(meaning, next_doubt, final=not next_doubt.choices)
                if len(meanings) < _DEEPEST:
                    yield from self.offers(next_doubt, further, meanings)
            except InputError as error:
                self._note_failure(meaning, error, final=True)
            else:
                yield Offer("; ".join(meanings), further.as_typed(), roles)

    def _roles(self, said: Instructions, *, regroups: bool = False) -> dict[int, str]:
        if self._source is None:
            return {}
        assignment = Assignment(self._source.table(said, opening_only=True), said)
        groups = _read(assignment)
        lone_rows = (assignment.raw or "wide" in said.settings) and groups.n.max() < 2
        if regroups and lone_rows and assignment.table.complete:
            raise InputError("no group would have two observations")
        return assignment.by_column()

    def _note_failure(self, meaning: str, error: InputError, *, final: bool) -> None:
        if final and not self.first_failure:
            self.first_failure = f'. Reading it as "{meaning}" fails too: {error}'
