"""Raw observations, folded into group summaries a batch at a time so that memory follows groups."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import compress, count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError, field_error
from ..numbers import LARGEST
from ..numerics.arrays import Array, triangle, vector
from .covariates import Coder
from .groups import MAX_GROUPS, Groups, Note, Residuals, summaries

CHECKED_ROWS = 50_000


class Tally:
    """Running counts, means and within-group squares (the pairwise update of Chan, Golub and LeVeque)."""

    def __init__(self, covariates: Sequence[str] = (), tidy: Callable[[Any], str] = str) -> None:
        self._coder = Coder(covariates)
        self._tidy = tidy
        self._names: dict[str, int] = defaultdict(count().__next__)
        self._codes: dict[Any, int] = {}
        self._n = np.zeros(0)
        self._squares = np.zeros(0)
        # Column 0 is the response; the coder's columns follow.
        self._means = np.zeros((0, 1))
        self._within = np.zeros((0, 1))
        self._sample: list[tuple[Array, Array, Array]] = []
        self._rows = 0
        self._missing = 0

    def add(
        self, labels: Sequence[Any], values: Array, covariates: Sequence[Any], lines: Array, unit: str
    ) -> None:
        group = self._code(labels, lambda row: f"{unit} {lines[row]}")
        present = ~np.isnan(values)
        if not present.all():
            self._missing += int((~present).sum())
            group, values, lines = group[present], values[present], lines[present]
            covariates = [list(compress(cells, present)) for cells in covariates]
        if (huge := np.abs(values) > LARGEST).any():
            raise InputError(f"{unit} {lines[huge.argmax()]}: the value must be within ±1e100")
        if not values.size:
            return
        design = self._coder.encode(covariates, values.size, lambda row: f"{unit} {lines[row]}")
        rows = np.column_stack([values, design])
        if (room := CHECKED_ROWS - self._rows) > 0:
            self._sample.append((group[:room], rows[:room], lines[:room]))
        self._rows += values.size
        self._merge(group, rows)

    def _code(self, labels: Sequence[Any], where: Callable[[int], str]) -> Array:
        try:
            return np.fromiter(map(self._codes.__getitem__, labels), np.intp, len(labels))
        except KeyError:
            for label in dict.fromkeys(labels):
                if label not in self._codes:
                    if not (name := self._tidy(label)):
                        raise InputError(
                            f"{where(labels.index(label))}: the group's name is missing"
                        ) from None
                    self._codes[label] = self._names[name]
        if len(self._names) > MAX_GROUPS:
            raise InputError(f"{where(len(labels) - 1)}: past the limit of {MAX_GROUPS:,} groups")
        if len(self._names) > self._n.size:
            size = max(len(self._names), 2 * self._n.size)
            self._n, self._squares = _grown(self._n, size), _grown(self._squares, size)
            self._means = _grown(self._means, size, self._means.shape[1])
        return self._code(labels, where)

    def _merge(self, group: Array, rows: Array) -> None:
        width = rows.shape[1]
        self._means = _grown(self._means, len(self._means), width)
        # Number the groups in this batch, without a sort and without touching the others.
        position, order = np.empty(self._n.size, np.intp), np.arange(group.size)
        position[group] = order
        seen = group[position[group] == order]
        position[seen] = order[: seen.size]
        member = position[group]
        n = np.bincount(member)
        # Sums are taken from a member of the group, so that a constant column has no spread at all.
        anchor = np.empty((seen.size, width))
        anchor[member] = rows
        centred = rows - anchor[member]
        offset = np.column_stack([np.bincount(member, column) / n for column in centred.T])
        centred -= offset[member]
        before = self._n[seen]
        shift = anchor + offset - self._means[seen]
        between = shift * np.sqrt(before * n / (before + n))[:, None]
        self._squares[seen] += np.bincount(member, centred[:, 0] ** 2) + between[:, 0] ** 2
        self._means[seen] += shift * (n / (before + n))[:, None]
        self._n[seen] += n
        if width > 1:
            stacked = np.vstack([_grown(self._within, len(self._within), width), centred, between])
            self._within = triangle(stacked)

    def groups(self) -> Groups:
        if not self._rows:
            raise InputError("there are no observations with a value")
        names = list(self._names)
        n, means = self._n[: len(names)], self._means[: len(names)].copy()
        sd = np.sqrt(self._squares[: len(names)] / np.where(n > 1, n - 1, np.nan))
        # A group with no rows has no covariates of its own, so it sits where a new group would.
        means[n == 0] = means[n > 0].mean(axis=0)
        groups = summaries(np.where(n > 0, means[:, 0], np.nan), n=n, sd=sd, names=names)
        kept = [column + 1 for column in self._coder.kept()]
        within = self._within[:, [*kept, 0]] if self._within[:, kept].any() else None
        notes = groups.notes
        if self._missing:
            notes += (Note("missing-values", f"Left out {self._missing:,} of the rows, which had no value."),)
        return replace(
            groups,
            covariates=self._coder.named(means[:, 1:]),
            within=within,
            residuals=self._residuals(names, kept),
            notes=notes,
        )

    def _residuals(self, names: list[str], kept: list[int]) -> Residuals:
        width = self._means.shape[1]
        seen, group = np.unique(np.concatenate([part[0] for part in self._sample]), return_inverse=True)
        rows = np.vstack([_grown(part[1], len(part[1]), width) for part in self._sample])
        rows -= self._means[seen[group]]
        rows -= np.column_stack([np.bincount(group, column) / np.bincount(group) for column in rows.T])[group]
        value = rows[:, 0]
        if kept:
            value = value - rows[:, kept] @ np.linalg.lstsq(rows[:, kept], value)[0]
        lines = np.concatenate([part[2] for part in self._sample])
        return Residuals([names[code] for code in seen], group, value, lines)


def _grown(array: Array, *shape: int) -> Array:
    if array.shape == shape:
        return array
    return np.pad(array, [(0, new - old) for new, old in zip(shape, array.shape, strict=True)])


def observations(
    group: Sequence[Any], value: ArrayLike, covariates: Mapping[str, Sequence[Any]] | None = None
) -> Groups:
    """Summarise raw rows. A value of NaN or None is missing."""
    labels = list(group)
    values = vector(value, "value", len(labels))
    covariates = covariates or {}
    for name, column in covariates.items():
        if len(column) != len(labels):
            raise field_error("covariates", f"{name!r} has {len(column)} values for {len(labels)} rows")
    tally = Tally(list(covariates), lambda label: "" if label is None or label != label else str(label))
    tally.add(labels, values, list(covariates.values()), np.arange(1, len(labels) + 1), "row")
    return tally.groups()
