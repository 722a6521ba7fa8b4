"""A scenario: the settings and the table of groups exactly as typed. Immutable, so undo is a list of them.

NumPy loads only when the table is read, which lets the app draw its first frame without it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from ..errors import InputError, quoted
from ..numbers import as_typed, parse_number
from .fields import FIT, fit_options

if TYPE_CHECKING:
    from ..data.groups import Groups
    from ..fit import Fit

Row = tuple[str, ...]
COLUMNS = ("name", "n", "mean", "se", "sd")


@dataclass(frozen=True, eq=False)
class Sheet:
    """One row a group: `COLUMNS`, then a cell for each covariate."""

    rows: tuple[Row, ...] = ()
    covariates: tuple[str, ...] = ()
    # Kept from raw rows, as plain lists: see `Groups.within` and `Residuals`.
    within: list[list[float]] | None = None
    residuals: dict[str, list[Any]] | None = None
    reading: str = ""
    notes: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, groups: "Groups") -> "Sheet":
        numbers = (groups.n, groups.mean, groups.se, groups.sd, *groups.covariates.values())
        rows = tuple(zip(groups.names, *(map(as_typed, column.tolist()) for column in numbers), strict=True))
        kept, residuals = groups.residuals, None
        if kept is not None:
            residuals = {"names": list(kept.names)} | {
                k: getattr(kept, k).tolist() for k in ("group", "value", "line")
            }
        within = None if groups.within is None else groups.within.tolist()
        notes = tuple(note for note in groups.notes if note.code != "empty-groups")
        return cls(rows, tuple(groups.covariates), within, residuals, groups.reading, notes)

    @property
    def columns(self) -> tuple[str, ...]:
        return COLUMNS + self.covariates

    def name(self, row: int) -> str:
        return self.rows[row][0].strip() or f"#{row + 1}"

    def with_rows(self, rows: Sequence[Row]) -> "Sheet":
        """An edited table no longer describes the file, or the raw rows, that it came from."""
        if self.within is not None:
            raise InputError(
                "these groups summarise rows with their own covariates: edit the file and reopen it"
            )
        return Sheet(tuple(rows), self.covariates)

    def with_cells(self, row: int, column: int, block: Sequence[Sequence[str]]) -> "Sheet":
        width, rows = len(self.columns), list(self.rows)
        if column + max(map(len, block)) > width:
            raise InputError(f"the block is wider than the {width - column} columns from the cursor on")
        rows += [("",) * width] * (row + len(block) - len(rows))
        for at, cells in enumerate(block, row):
            rows[at] = (*rows[at][:column], *cells, *rows[at][column + len(cells) :])
        return self.with_rows(rows)

    def reordered(self, order: Sequence[int]) -> "Sheet":
        return replace(self, rows=tuple((self.name(row), *self.rows[row][1:]) for row in order))

    @cached_property
    def groups(self) -> "Groups":
        import numpy as np

        from ..data.groups import Note, Residuals, summaries

        used = [row for row, cells in enumerate(self.rows) if any(cells)]
        n, mean, se, sd, *covariates = (self._numbers(used, column) for column in range(1, len(self.columns)))
        try:
            groups = summaries(
                mean, n=n, se=se, sd=sd, names=[self.name(row) for row in used],
                covariates=dict(zip(self.covariates, covariates, strict=True)),
            )  # fmt: skip
        except InputError as error:
            raise InputError(
                str(error), error.field, None if error.row is None else used[error.row]
            ) from None
        kept = self.residuals
        return replace(
            groups,
            within=None if self.within is None else np.array(self.within, dtype=float),
            residuals=Residuals(
                kept["names"], np.array(kept["group"]), np.array(kept["value"], float), np.array(kept["line"])
            )
            if kept
            else None,
            reading=self.reading,
            notes=(*groups.notes, *map(Note._make, self.notes)),
        )

    def _numbers(self, rows: list[int], column: int) -> list[float]:
        values, name = [], self.columns[column]
        for row in rows:
            try:
                values.append(cell_value(self.rows[row][column], name))
            except InputError as error:
                raise InputError(f"group {quoted(self.name(row))}, {error}", name, row) from None
        return values


def cell_value(cell: str, column: str) -> float:
    """NaN for an empty cell."""
    if cell.lstrip("-").replace(".", "", 1).isdecimal() and not cell.startswith("--"):
        return float(cell)
    return float(parse_number(cell, column)) if cell.strip() else float("nan")


@dataclass(frozen=True, eq=False)
class Scenario:
    fields: Mapping[str, str] = field(default_factory=dict)
    sheet: Sheet = field(default_factory=Sheet)

    def with_field(self, name: str, text: str) -> "Scenario":
        return replace(self, fields={**self.fields, name: text})

    def with_sheet(self, sheet: Sheet) -> "Scenario":
        return replace(self, sheet=sheet)

    def fit(self) -> "Fit":
        return _fit(self.sheet, tuple(self.fields.get(name, "") for name in FIT))


@lru_cache(maxsize=1)
def _fit(sheet: Sheet, settings: tuple[str, ...]) -> "Fit":
    from ..fit import pool

    options = fit_options(dict(zip(FIT, settings, strict=True)))
    return pool(sheet.groups, **options)
