"""One reader for files, standard input and pasted text."""

import io
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from ..errors import ColumnsError, InputError
from ..groups import Groups, Note
from ..numbers import Number, proportion
from .columns import Request, assign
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
    if isinstance(source, str | PathLike):
        try:
            with Path(source).open("rb") as file:
                return read(file, columns=columns, covariates=covariates, bounds_level=bounds_level)
        except OSError as error:
            raise InputError(f"cannot read {source}: {error.strerror}") from None
    request = Request.parse(columns, [covariates] if isinstance(covariates, str) else covariates)
    level = None if bounds_level is None else proportion(bounds_level, "bounds_level")
    table = None
    try:
        table = open_table(source, request)
        layout = assign(table, request)
        groups = read_raw(table, layout) if "value" in layout.roles else read_summary(table, layout, level)
    except ColumnsError as error:
        raise ColumnsError(error.cause, request.extended(error.choices), table.preview() if table else []) from None
    return replace(groups, notes=(*groups.notes, *(Note("rows-skipped", text) for text in table.skipped())))


def read_text(text: str, *, columns: str = "", covariates: Sequence[str] = ()) -> Groups:
    return read(io.BytesIO(text.encode("utf-8-sig", "replace")), columns=columns, covariates=covariates)
