"""Opening whatever the user names: a table of data or a saved scenario."""

from io import BufferedReader
from pathlib import Path
from typing import Any

from ..data.groups import Groups
from ..data.reading import opened, read
from ..errors import InputError
from . import storage
from .scenario import Scenario, Sheet


def load(source: str | Path | BufferedReader, **reading: Any) -> Groups | Scenario:
    """`reading` holds the options of `read`."""
    with opened(source) as file:
        assert isinstance(file, BufferedReader)
        if not storage.is_scenario(file.peek()):
            return read(file, **reading)
        if any(reading.values()):
            raise InputError(
                "a scenario's columns and covariates are fixed; those options are for data files"
            )
        return storage.loads(file.read(storage.MAX_BYTES + 1))


def as_scenario(loaded: Groups | Scenario) -> Scenario:
    return loaded if isinstance(loaded, Scenario) else Scenario(sheet=Sheet.of(loaded))
