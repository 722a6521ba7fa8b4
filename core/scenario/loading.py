"""Opening whatever the user names: a table of data or a saved scenario."""

import codecs
from io import BufferedReader
from pathlib import Path

from ..data.groups import Groups
from ..data.reading import opened, read
from ..errors import field_error
from .entries import Entries
from .options import Destination, passed_to
from .scenario import Scenario
from .sheet import Sheet


def load(source: str | Path | BufferedReader, entries: Entries) -> Groups | Scenario:
    """`entries` hold the options for reading a table."""
    reading = entries.keywords(*passed_to(Destination.READ))
    with opened(source) as file:
        assert isinstance(file, BufferedReader)
        if not file.peek().removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{"):
            return read(file, **reading)
        if reading:
            raise field_error(
                next(iter(reading)), "is for data files; a scenario's table has already been read"
            )
        from . import storage

        return storage.loads(file.read(storage.MAX_BYTES + 1))


def as_scenario(loaded: Groups | Scenario) -> Scenario:
    return loaded if isinstance(loaded, Scenario) else Scenario(sheet=Sheet.of(loaded))
