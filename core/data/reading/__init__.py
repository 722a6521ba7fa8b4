"""One reader for files, standard input and pasted text."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from ...errors import ColumnsError, InputError
from ...numbers import Number, proportion
from ...records import Note
from ..groups import Groups
from ..sequences import as_list
from .columns import assign
from .instructions import Instructions
from .raw import read_raw
from .source import open_table
from .summary import read_summary


def read(
    source: str | PathLike[str] | BinaryIO,
    *,
    columns: str = "",
    covariates: Sequence[str] = (),
    bounds_level: Number | None = None,
) -> Groups:
    """Read a table of summaries or raw rows. `columns` is as on the command line: "mean=yi,se=SD"."""
    instructions = Instructions.parse(columns, as_list(covariates))
    level = None if bounds_level is None else proportion(bounds_level, "bounds_level")
    table = None
    try:
        with opened(source) as file:
            table = open_table(file, instructions)
            layout = assign(table, instructions)
            groups = (
                read_raw(table, layout) if "value" in layout.roles else read_summary(table, layout, level)
            )
    except ColumnsError as error:
        raise ColumnsError(
            error.cause, instructions.extended(error.choices), table.preview() if table else []
        ) from None
    return replace(groups, notes=(*groups.notes, *(Note("rows-skipped", text) for text in table.skipped())))


@contextmanager
def opened(source: str | PathLike[str] | BinaryIO) -> Iterator[BinaryIO]:
    if not isinstance(source, str | PathLike):
        yield source
        return
    try:
        with Path(source).open("rb") as file:
            yield file
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}") from None
