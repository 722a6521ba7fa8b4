"""How a result describes itself to programs. JSON shows its record, and CSV its columns."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from . import progress

type Record = dict[str, Any]

_BATCH = 2000


class Repeated:
    """A column that holds one value all the way down."""

    def __init__(self, value: Any, count: int) -> None:
        self._value, self._count = value, count

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, rows: int | slice) -> Any:
        return (
            Repeated(self._value, len(range(self._count)[rows])) if isinstance(rows, slice) else self._value
        )

    def __iter__(self) -> Iterator[Any]:
        return repeat(self._value, self._count)


def as_list(values: Any) -> list[Any]:
    return list(values.tolist() if hasattr(values, "tolist") else values)


def _holds_floats(values: Any) -> bool:
    if isinstance(values, Repeated):
        return values[0] is None or isinstance(values[0], float)
    return hasattr(values, "dtype") and values.dtype.kind == "f"


class Columns(dict[str, Any]):
    """A list of records, held as sequences of equal length. A value may be a dict of more sequences."""

    @classmethod
    def of_one(cls, record: Mapping[str, Any]) -> Columns:
        return cls({k: cls.of_one(v) if isinstance(v, Mapping) else [v] for k, v in record.items()})

    def flat(self) -> dict[str, Any]:
        """With nested names joined, as in plugin_lower."""
        flat: dict[str, Any] = {}
        for name, value in self.items():
            if isinstance(value, dict):
                flat |= {f"{name}_{inner}": values for inner, values in Columns(value).flat().items()}
            else:
                flat[name] = value
        return flat

    @property
    def count(self) -> int:
        first = next(iter(self.values()))
        return Columns(first).count if isinstance(first, dict) else len(first)

    def batches(self) -> Iterator[Columns]:
        """A few rows at a time, so that writing a long table takes little memory."""
        count = self.count
        for start in range(0, count, _BATCH):
            if count > _BATCH:
                progress.report("Writing", start / count)
            yield self._part(slice(start, start + _BATCH))

    def _part(self, rows: slice) -> Columns:
        return Columns(
            {k: Columns(v)._part(rows) if isinstance(v, dict) else v[rows] for k, v in self.items()}
        )

    def take(self, rows: Any) -> Columns:
        """`rows` is an array of positions."""

        def taken(values: Any) -> Any:
            if isinstance(values, Mapping):
                return Columns(values).take(rows)
            return values[rows] if hasattr(values, "dtype") else list(map(values.__getitem__, rows.tolist()))

        return Columns({name: taken(values) for name, values in self.items()})

    @classmethod
    def stacked(cls, tables: Sequence[Columns]) -> Columns:
        """One under another, flat. A table that lacks a column has None there, or NaN among floats."""
        flats, counts, joined = [table.flat() for table in tables], [table.count for table in tables], cls()
        for name in {name: None for flat in flats for name in flat}:
            parts = [flat.get(name, Repeated(None, count)) for flat, count in zip(flats, counts, strict=True)]
            if all(map(_holds_floats, parts)):
                joined[name] = np.concatenate(
                    [part if hasattr(part, "dtype") else np.full(len(part), part[0], float) for part in parts]
                )
            else:
                joined[name] = [cell for part in parts for cell in as_list(part)]
        return joined

    def stating(self, facts: Mapping[str, Any]) -> Columns:
        """With what holds for every row as further columns, so that a table alone says what it assumed."""
        count, stated = self.count, Columns(facts).flat().items()
        return Columns(self | {k: Repeated(v, count) for k, v in stated if v is not None and k not in self})


class Note(NamedTuple):
    """Programs branch on the code; the text is for people."""

    code: str
    text: str


def named(result: object, *attributes: str) -> Record:
    return {attribute: getattr(result, attribute) for attribute in attributes}
