"""How a result describes itself to programs. JSON shows its record, and CSV its columns."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

Record = dict[str, Any]

_BATCH = 2000


class Columns(dict[str, Any]):
    """A list of records, held as sequences of equal length. A value may be a dict of more sequences."""

    @classmethod
    def of_one(cls, record: Mapping[str, Any]) -> "Columns":
        return cls({k: cls.of_one(v) if isinstance(v, Mapping) else [v] for k, v in record.items()})

    def flat(self) -> dict[str, Any]:
        """With nested names joined, as in plugin_lower."""
        flat: dict[str, Any] = {}
        for name, value in self.items():
            if isinstance(value, Mapping):
                flat |= {f"{name}_{inner}": values for inner, values in Columns(value).flat().items()}
            else:
                flat[name] = value
        return flat

    @property
    def count(self) -> int:
        return len(next(iter(self.flat().values())))

    def batches(self) -> Iterator["Columns"]:
        """A few rows at a time, as plain lists, so that writing a long table takes little memory."""
        return (self._part(slice(start, start + _BATCH)) for start in range(0, self.count, _BATCH))

    def _part(self, rows: slice) -> "Columns":
        def cut(values: Any) -> Any:
            if isinstance(values, Mapping):
                return Columns(values)._part(rows)
            return values[rows].tolist() if hasattr(values, "tolist") else values[rows]

        return Columns({name: cut(values) for name, values in self.items()})

    def take(self, rows: Any) -> "Columns":
        """`rows` is an array of positions."""

        def taken(values: Any) -> Any:
            if isinstance(values, Mapping):
                return Columns(values).take(rows)
            return values[rows] if hasattr(values, "dtype") else list(map(values.__getitem__, rows.tolist()))

        return Columns({name: taken(values) for name, values in self.items()})

    @classmethod
    def stacked(cls, tables: Sequence["Columns"]) -> "Columns":
        """One under another, flat. A table that lacks a column has None there."""
        flats = [(table.flat(), table.count) for table in tables]
        joined: dict[str, list[Any]] = {name: [] for flat, _ in flats for name in flat}
        for flat, count in flats:
            for name, cells in joined.items():
                values = flat.get(name, [None] * count)
                cells += values.tolist() if hasattr(values, "tolist") else values
        return cls(joined)

    def records(self) -> list[Record]:
        values = (Columns(v).records() if isinstance(v, Mapping) else v for v in self.values())
        return [dict(zip(self, row, strict=True)) for row in zip(*values, strict=True)]

    def stating(self, facts: Mapping[str, Any]) -> "Columns":
        """With what holds for every row as further columns, so that a table alone says what it assumed."""
        count, stated = self.count, Columns(facts).flat().items()
        return Columns(self | {k: [v] * count for k, v in stated if v is not None and k not in self})


class Note(NamedTuple):
    """Programs branch on the code; the text is for people."""

    code: str
    text: str


def named(result: object, *attributes: str) -> Record:
    return {attribute: getattr(result, attribute) for attribute in attributes}
