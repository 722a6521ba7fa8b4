"""One reader for files, standard input and pasted text.

A table is read without asking only if one layout fits and no column left over could change its meaning.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

from ...errors import InputError, quoted
from ...numbers import Number
from ..groups import Groups
from ..segments import Segment, Segments
from ..sequences import is_frame
from .asking import ColumnsError, Doubt, Preview, Unplaced, as_flag, as_keyword
from .instructions import Instructions
from .roles.assignment import Assignment
from .sources.text import BLOCK_BYTES, TextFile
from .stages import first_read, read_table
lazy from .offers import Source, Trials
lazy from .sources.frame import Frame
lazy from .sources.workbook import Workbook

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_PROGRAMS = {".jasp": "JASP", ".omv": "jamovi", ".dta": "Stata", ".sav": "SPSS"}
_COMMON_LAYOUTS = (
    "group=G,mean=M,se=S",
    "group=G,n=N,mean=M,sd=S",
    "group=G,events=E,n=N",
    "group=G,value=V",
    "events1=E,n1=N,events2=F,n2=M",
    "wide=columns",
)


def read(
    source: Any,
    *,
    columns: str | None = None,
    covariates: str | Sequence[str] | None = None,
    bounds_level: Number | None = None,
    encoding: str | None = None,
    as_normal: bool = False,
    by: str | Sequence[str] | None = None,
    missing: str | float | Sequence[str | float] | None = None,
) -> Groups | Segments:
    """Read a path, a binary file or a data frame. `columns` is as on the command line: "mean=yi,se=SD".

    With `by`, or several value columns, there is a set of groups for each segment and outcome.
    """
    said = Instructions.parse(columns, covariates, bounds_level, encoding, as_normal, by, missing)
    if is_frame(source):
        frame = Frame(source, said.encoding)
        return _read_or_ask(lambda: frame, said, frame)
    with opened(source) as file:
        return _read_or_ask(partial(_open, file, said), said)


def _read_or_ask(
    open_source: Callable[[], Source], said: Instructions, frame: Frame | None = None
) -> Groups | Segments:
    source = assignment = None
    try:
        source = open_source()
        assignment = Assignment(source.table(said), said)
        segments = read_table(assignment)
    except Doubt as doubt:
        trials, spelled = Trials(source, said, doubt), as_keyword if frame else as_flag
        offers, cause = trials.offers(), str(doubt)
        if assignment and isinstance(doubt, Unplaced) and not offers:
            columns = assignment.table.labels(range(len(assignment.table.header)))
            cause += f", and no reading is plausible{trials.first_failure}. The columns are {columns}. "
            layouts = "; or ".join([spelled("columns", _COMMON_LAYOUTS[0]), *_COMMON_LAYOUTS[1:]])
            cause += f"Name their roles, as in {layouts}"
        else:
            cause += trials.first_failure
        shown = assignment.table.preview(assignment.by_column()) if assignment else Preview()
        raise ColumnsError(cause, offers, shown, said.as_typed(), spelled) from None
    if frame:
        segments = _with_own_labels(frame, segments, assignment)
    first, notes = first_read(segments), assignment.table.notes()
    if not segments[0].by:
        return replace(first, notes=(*first.notes, *notes))
    reading = f"{len(segments):,} fits. For the first: {first.reading}"
    return Segments(segments, " ".join([reading, *(note.text for note in notes)]), first.frame_library)


def _with_own_labels(frame: Frame, segments: list[Segment], assignment: Assignment) -> list[Segment]:
    """Groups and segments remember what their names were in the frame."""
    labels = frame.labels(assignment.roles["group"]) if "group" in assignment.roles else {}
    keys = {assignment.table.name(column): frame.labels(column) for column in assignment.by}
    return [
        Segment(
            {name: keys.get(name, {}).get(text, text) for name, text in by.items()},
            replace(groups, frame_library=frame.library, labels=labels)
            if isinstance(groups, Groups)
            else groups,
        )
        for by, groups in segments
    ]


def preview(source: str | PathLike[str] | BinaryIO, **options: Any) -> Preview:
    """The table's opening rows, and the roles that `read` gives its columns under these options."""
    said = Instructions.parse(**options)
    with opened(source) as file:
        assignment = Assignment(_open(file, said).table(said, opening_only=True), said)
    try:
        read_table(assignment)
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


def _open(file: BinaryIO, said: Instructions) -> Source:
    if program := _OTHER_PROGRAMS.get(Path(str(getattr(file, "name", ""))).suffix.lower()):
        raise InputError(f"this is a file of {program}'s own; export its data from {program} as CSV")
    head = file.read(BLOCK_BYTES)
    if head.startswith(_WORKBOOK_MARKS):
        return Workbook(head, file, said.encoding)
    return TextFile(head, file, said.encoding)
