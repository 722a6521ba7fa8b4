"""One reader for files, standard input and pasted text.

A table is read without asking only if one layout fits and no column left over could change its meaning.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, Protocol

from ...errors import InputError, field_error, quoted
from ...numbers import Number
from ..groups import Groups
from ..segments import Segment, Segments
from ..sequences import is_frame
from .asking import ColumnsError, Doubt, Offer, Preview
from .assignment import Assignment
from .instructions import Instructions
from .matching import match
from .parents import ask_about_parents
from .raw import read_raw
from .summary import read_summary
from .table import FileTable
from .text import BLOCK_BYTES, TextFile
from .wide import read_wide
lazy from .frame import Frame, in_rows
lazy from .workbook import Workbook

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# A choice may lead to further questions. They are followed this deep, within this many trials in all.
_DEEPEST, _MOST_TRIALS = 3, 60
_MOST_OFFERS = 10


class _Source(Protocol):
    def table(self, said: Instructions, *, opening_only: bool = False) -> FileTable: ...


def read(
    source: Any,
    *,
    columns: str | None = None,
    covariates: str | Sequence[str] | None = None,
    bounds_level: Number | None = None,
    encoding: str | None = None,
    as_normal: bool = False,
    by: str | Sequence[str] | None = None,
) -> Groups | Segments:
    """Read a path, a binary file or a data frame. `columns` is as on the command line: "mean=yi,se=SD".

    With `by`, or several value columns, there is a set of groups for each segment and outcome.
    """
    said = Instructions.parse(columns, covariates, bounds_level, encoding, as_normal, by)
    if not is_frame(source):
        with opened(source) as file:
            return _read_or_ask(partial(_open, file, said), said)
    frame = Frame(source, said.encoding)
    try:
        return _read_or_ask(lambda: frame, said, frame)
    except InputError as error:
        error.args = (in_rows(str(error)),)
        raise


def _read_or_ask(
    open_source: Callable[[], _Source], said: Instructions, frame: Frame | None = None
) -> Groups | Segments:
    source = assignment = None
    try:
        source = open_source()
        assignment = Assignment(source.table(said), said)
        segments = _read(assignment)
    except Doubt as doubt:
        trials = _Trials(source, said)
        offers = list(islice(trials.offers(doubt, said), _MOST_OFFERS))
        shown = assignment.table.preview(assignment.by_column()) if assignment else Preview()
        cause = str(doubt) + ("" if offers else trials.first_failure)
        raise ColumnsError(cause, offers, shown, said.as_typed()) from None
    if frame:
        segments = frame.with_own_labels(segments, assignment)
    first, skipped = _first_read(segments), assignment.table.skipped()
    if not segments[0].by:
        return replace(first, notes=(*first.notes, *skipped))
    reading = f"{len(segments):,} fits. For the first: {first.reading}"
    return Segments(segments, " ".join([reading, *(note.text for note in skipped)]), first.frame_library)


def _first_read(segments: list[Segment]) -> Groups:
    """Where none could be read, the fault is the table's."""
    for segment in segments:
        if isinstance(segment.groups, Groups):
            return segment.groups
    raise InputError(f"no segment could be read; in {quoted(segments[0].name)}, {segments[0].groups}")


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
        if (
            not hasattr(source, "read")
            or getattr(source, "closed", False)
            or not isinstance(source.read(0), bytes)
        ):
            raise InputError(
                f"give a path, a file open in binary mode or a data frame, not {type(source).__name__}"
            )
        yield source
        return
    if "\0" in str(source):
        raise InputError(f"{quoted(str(source))} is not a path")
    try:
        with Path(source).open("rb") as file:
            yield file
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}") from None


def _open(file: BinaryIO, said: Instructions) -> _Source:
    head = file.read(BLOCK_BYTES)
    if head.startswith(_WORKBOOK_MARKS):
        return Workbook(head, file, said.encoding)
    return TextFile(head, file, said.encoding)


def _read(assignment: Assignment) -> list[Segment]:
    match(assignment)
    said = assignment.said
    if "wide" in said.settings:
        if assignment.by:
            raise field_error("by", "cannot be used with a wide table")
        if assignment.parent is not None:
            raise field_error("columns", "parent needs a row for each group or observation, not a wide table")
        segments = [Segment({}, read_wide(assignment))]
    elif assignment.raw:
        segments = read_raw(assignment)
    elif assignment.outcomes:
        raise field_error(
            "columns", "several values go with raw rows, and this table has a row for each group"
        )
    else:
        segments = read_summary(assignment)
    if not assignment.roles.keys() & {"lower", "margin"}:
        for name, given in (("bounds_level", said.bounds_level), ("bounds", said.settings.get("bounds"))):
            if given is not None:
                raise field_error(name, "cannot be used, since no column of bounds or margins is read")
    of_rows = assignment.raw or "wide" in said.settings
    if "binary" in said.settings and not of_rows:
        segments = [
            each._replace(groups=each.groups.as_normal()) if isinstance(each.groups, Groups) else each
            for each in segments
        ]
    if "first" in said.settings and "arm" not in assignment.roles:
        raise field_error("columns", "first goes with a column of arms")
    if "units" in said.settings and (of_rows or assignment.form):
        raise field_error("columns", "units goes with a table of means and their spreads")
    if "wide" not in said.settings and isinstance(first := segments[0].groups, Groups):
        ask_about_parents(assignment, first)
    return segments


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
        groups = _first_read(_read(assignment))
        lone_rows = (assignment.raw or "wide" in said.settings) and groups.n.max() < 2
        if regroups and lone_rows and assignment.table.complete:
            raise InputError("no group would have two observations")
        return assignment.by_column()

    def _note_failure(self, meaning: str, error: InputError, *, final: bool) -> None:
        if final and not self.first_failure:
            self.first_failure = f'. Reading it as "{meaning}" fails too: {error}'
