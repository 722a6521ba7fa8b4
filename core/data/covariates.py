"""Covariates as columns of numbers: a category becomes one indicator for each level after the first."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ..errors import InputError, field_error, quoted
from ..numbers import LARGEST
from ..numerics.arrays import Array
from .sequences import categories_of, is_absent, vector

MAX_COLUMNS = 100

# By covariate: its levels, where they come with an order of their own.
type Orders = Mapping[str, Sequence[str]]


class Coder:
    """Codes rows a batch at a time, adding columns as it meets new levels. Text is a category."""

    def __init__(self, covariates: Sequence[str], orders: Orders | None = None) -> None:
        self._covariates, self._orders = covariates, dict(orders or {})
        self._columns: list[tuple[str, str | None]] = []

    def encode(self, columns: Sequence[Sequence[Any]], rows: int, where: Callable[[int], str]) -> Array:
        coded: dict[int, Array] = {}
        for name, values in zip(self._covariates, columns, strict=True):
            if len(values) != rows:
                raise field_error("covariates", f"{quoted(name)} has {len(values)} values for {rows} rows")
            numeric = isinstance(values, np.ndarray) and values.dtype.kind == "f"
            if (order := categories_of(values)) is not None:
                self._orders[name] = order
            if order is not None or (not numeric and any(isinstance(cell, str) for cell in values)):
                cells = list(values)
                levels = {cell: self._level(name, cell) for cell in dict.fromkeys(cells)}
                codes = np.fromiter(map(levels.__getitem__, cells), int, rows)
                coded |= {column: codes == column for column in set(levels.values())}
                wrong = codes < 0
            else:
                coded[self._column(name, None)] = numbers = vector(values, name)
                wrong = ~(np.abs(numbers) <= LARGEST)
            if wrong.any():
                row = int(wrong.argmax())
                raise InputError(f"{where(row)}: covariate {quoted(name)} is missing or infinite", name, row)
        matrix = np.zeros((rows, len(self._columns)))
        for column, numbers in coded.items():
            matrix[:, column] = numbers
        return matrix

    def kept(self) -> list[int]:
        """The columns of the design. As in R, the baseline is a category's first level."""
        kept: list[int] = []
        for name in self._covariates:
            own = self._in_order(name)
            if len(own) == 1 and self._columns[own[0]][1] is not None:
                raise field_error(
                    "covariates", f"{quoted(name)} has one level, so it is collinear with the mean"
                )
            kept += own[len(own) > 1 :]
        if len(kept) > MAX_COLUMNS:
            raise self._too_many()
        return kept

    def _in_order(self, name: str) -> list[int]:
        place = {level: at for at, level in enumerate(self._orders.get(name, ()))}
        own = sorted(
            (level and (place.get(level, 0), level.casefold()), column)
            for column, (covariate, level) in enumerate(self._columns)
            if covariate == name
        )
        return [column for _, column in own]

    def baselines(self) -> dict[str, str]:
        firsts = (self._columns[column] for name in self._covariates for column in self._in_order(name)[:1])
        return {name: level for name, level in firsts if level is not None}

    def named(self, matrix: Array) -> dict[str, Array]:
        design = {}
        for column in self.kept():
            name, level = self._columns[column]
            design[name if level is None else f"{name}={level}"] = matrix[:, column]
        return design

    def _level(self, name: str, cell: Any) -> int:
        if is_absent(cell) or cell == "":
            return -1
        return self._column(name, str(cell))

    def _column(self, name: str, level: str | None) -> int:
        if (name, level) not in self._columns:
            self._columns.append((name, level))
            if len(self._columns) > MAX_COLUMNS + min(len(self._covariates), MAX_COLUMNS):
                raise self._too_many()
        return self._columns.index((name, level))

    def _too_many(self) -> InputError:
        last = quoted(self._columns[-1][0])
        return field_error("covariates", f"{last} takes the design past the limit of {MAX_COLUMNS} columns")


def covariate_of(column: str) -> str:
    """The covariate that a column of the design codes: "site" for "site=north"."""
    return column.partition("=")[0]


def levels_of(columns: Mapping[str, Array], baselines: Mapping[str, str]) -> dict[str, dict[str, Array]]:
    """For each category and each of its levels: every group's share in it."""
    found = {}
    for covariate, baseline in baselines.items():
        own = {
            name.removeprefix(f"{covariate}="): shares
            for name, shares in columns.items()
            if name.startswith(f"{covariate}=")
        }
        if own:
            found[covariate] = {baseline: 1 - np.sum(list(own.values()), axis=0)} | own
    return found
