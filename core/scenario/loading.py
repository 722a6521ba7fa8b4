"""Opening whatever the user names: a table of data or a saved scenario."""

import codecs
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO

from ..data.groups import Groups
from ..data.reading import opened, preview, read
from ..data.reading.asking import Preview
from ..data.segments import Segments
from ..errors import InputError, field_error
from .entries import Entries
from .options import Destination, passed_to
lazy from . import storage
lazy from .scenario import Scenario


def load(source: str | Path | BufferedReader, entries: Entries) -> Groups | Scenario:
    """`entries` hold the options for reading a table."""
    if isinstance(loaded := load_any(source, entries), Segments):
        raise field_error("columns", "several values need several fits, which only the pool command makes")
    return loaded


def load_any(source: str | Path | BufferedReader, entries: Entries) -> Groups | Segments | Scenario:
    reading = entries.keywords(*passed_to(Destination.READ))
    with opened(source) as file:
        if not _is_scenario(file):
            return read(file, **reading)
        approximate = reading.pop("as_normal", False)
        if reading:
            raise field_error(
                next(iter(reading)), "is for data files; a scenario's table has already been read"
            )

        scenario = storage.loads(file.read(storage.MAX_BYTES + 1))
        return scenario.with_field("approximate", "yes") if approximate else scenario


def preview_of(source: Path | BufferedReader, entries: Entries) -> Preview:
    with opened(source) as file:
        if _is_scenario(file):
            raise InputError("these groups came from a scenario, whose table has already been read")
        return preview(file, **entries.keywords(*passed_to(Destination.READ)))


def _is_scenario(file: BinaryIO) -> bool:
    assert isinstance(file, BufferedReader)
    return file.peek().removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")
