"""Raw observations, folded into group summaries a batch at a time so that memory follows groups."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress, count
from typing import Any

import numpy as np

from ..errors import InputError, field_error
from ..numbers import LARGEST, LARGEST_COUNT, SMALLEST, as_typed
from ..numerics.arrays import Array, triangle
from ..records import Note, named
from .covariates import Coder, Orders
from .forms import PROPORTIONS, form_with
from .groups import MAX_GROUPS, Groups, Residuals, Within, summaries
from .rows import Rows

CHECKED_ROWS = 50_000
# The most numbers held for the groups' own cross-products: groups × (varying covariates + 1)².
MAX_CROSS_PRODUCTS = 25_000_000
# A direction in which the covariates, each scaled to length one, vary less than this does not vary.
LEAST_VARIATION = 1e-9


_INSTEAD = "give each group's observed and expected events instead, or ask for the normal model (as_normal)"


class Tally:
    """Running counts, means and within-group squares (the pairwise update of Chan, Golub and LeVeque)."""

    def __init__(
        self,
        covariates: Sequence[str] = (),
        tidy: Callable[[Any], str] = str,
        unit: str = "row",
        orders: Orders | None = None,
    ) -> None:
        """`tidy` makes a label a name, and `unit` is what messages call a row."""
        self._coder = Coder(covariates, orders)
        self._tidy, self._unit = tidy, unit
        self._names: dict[str, int] = defaultdict(count().__next__)
        self._codes: dict[Any, int] = {}
        self._n, self._weight, self._squares = np.zeros(0), np.zeros(0), np.zeros(0)
        # Column 0 is the response; the coder's columns follow.
        self._means = np.zeros((0, 1))
        self._within = np.zeros((0, 1))
        # Each group's own cross-products, of the response and the columns that vary within groups.
        self._varying = [0]
        self._products: Array | None = np.zeros((0, 1, 1))
        self._sample: list[tuple[Array, ...]] = []
        self._rows = self._missing = 0
        self._weighted = self._repeated = False
        self.binary = True  # whether every value so far is 0 or 1

    def meet(self, labels: Sequence[Any], lines: Array) -> None:
        """Gives groups their place in the order, though they may turn out to have no rows."""
        self._code(labels, lambda row: f"{self._unit} {lines[row]}")

    def add(self, batch: Rows) -> None:
        _, values, lines, covariates, weights, repeats, places = batch

        def where(row: int) -> str:
            return f"{self._unit} {lines[row]}"

        if places is None:
            group = self._code(batch.labels, where)
        else:
            group = self._code(batch.labels, lambda label: where(int((places == label).argmax())))[places]
        present = ~np.isnan(values)
        if (huge := np.abs(values) > LARGEST).any():
            raise InputError(f"{where(int(huge.argmax()))}: the value must be within ±1e100")
        self._missing += values.size - int(np.count_nonzero(present))
        times = weight = np.ones(values.size)
        if repeats is not None:
            wrong = ~((repeats >= 0) & (repeats <= LARGEST_COUNT) & (repeats == np.floor(repeats)))
            _refuse(present & wrong, repeats, "the count of repeats must be a whole number", where)
            times = weight = repeats
            present, self._repeated = present & (repeats > 0), True
        if weights is not None:
            wrong = ~((weights >= SMALLEST) & (weights <= LARGEST))
            _refuse(present & wrong, weights, "the weight must be above zero", where)
            weight, self._weighted = times * weights, True
        if not present.all():
            group, values, lines, times, weight = (v[present] for v in (group, values, lines, times, weight))
            covariates = [_kept(cells, present) for cells in covariates]
        if not values.size:
            return
        self.binary = self.binary and bool(((values == 0) | (values == 1)).all())
        rows = np.column_stack([values, self._coder.encode(covariates, values.size, where)])
        if (room := CHECKED_ROWS - self._rows) > 0:
            self._sample.append((group[:room], rows[:room], weight[:room], lines[:room], times[:room]))
        self._rows += values.size
        self._merge(group, rows, times, weight)

    def _code(self, labels: Sequence[Any], where: Callable[[int], str]) -> Array:
        try:
            return np.fromiter(map(self._codes.__getitem__, labels), np.intp, len(labels))
        except KeyError:
            for label in dict.fromkeys(labels):
                if label not in self._codes:
                    if not (name := self._tidy(label)):
                        row = next(row for row, other in enumerate(labels) if other is label)
                        raise InputError(f"{where(row)}: the group's name is missing") from None
                    self._codes[label] = self._names[name]
        if len(self._names) > MAX_GROUPS:
            raise InputError(f"{where(len(labels) - 1)}: past the limit of {MAX_GROUPS:,} groups")
        if len(self._names) > self._n.size:
            size = max(len(self._names), 2 * self._n.size)
            self._n, self._weight, self._squares = (
                _grown(v, size) for v in (self._n, self._weight, self._squares)
            )
            self._means = _grown(self._means, size, self._means.shape[1])
        return self._code(labels, where)

    def _merge(self, group: Array, rows: Array, times: Array, weight: Array) -> None:
        width = rows.shape[1]
        self._means = _grown(self._means, len(self._means), width)
        # Number the groups in this batch, without a sort and without touching the others.
        position, order = np.empty(self._n.size, np.intp), np.arange(group.size)
        position[group] = order
        seen = group[position[group] == order]
        position[seen] = order[: seen.size]
        member = position[group]
        added = np.bincount(member, weight)
        # Sums are taken from a member of the group, so that a constant column has no spread at all.
        anchor = np.empty((seen.size, width))
        anchor[member] = rows
        centred = rows - anchor[member]
        offset = np.column_stack([np.bincount(member, weight * column) / added for column in centred.T])
        centred = (centred - offset[member]) * np.sqrt(weight)[:, None]
        before = self._weight[seen]
        shift = anchor + offset - self._means[seen]
        between = shift * np.sqrt(before * added / (before + added))[:, None]
        self._squares[seen] += np.bincount(member, centred[:, 0] ** 2) + between[:, 0] ** 2
        self._means[seen] += shift * (added / (before + added))[:, None]
        self._weight[seen] += added
        self._n[seen] += np.bincount(member, times)
        if width > 1:
            deviations = np.vstack([centred, between])
            self._within = triangle(np.vstack([_grown(self._within, len(self._within), width), deviations]))
            self._add_products(seen, np.concatenate([member, order[: seen.size]]), deviations)

    def _add_products(self, seen: Array, member: Array, deviations: Array) -> None:
        self._varying += [
            c for c, column in enumerate(deviations.T) if c not in self._varying and column.any()
        ]
        width = len(self._varying)
        if self._products is None or len(self._names) * width**2 > MAX_CROSS_PRODUCTS:
            self._products = None
            return
        self._products = _grown(self._products, self._n.size, width, width)
        columns = deviations.T[self._varying]
        for c in range(width):
            # The upper triangle is enough. A row of it is summed for every group by one count of weights.
            cells = member + seen.size * np.arange(width - c)[:, None]
            sums = np.bincount(cells.ravel(), (columns[c] * columns[c:]).ravel())
            self._products[seen, c, c:] += sums.reshape(-1, seen.size).T

    def groups(self, *, counted: bool) -> Groups:
        means = self.means()
        if not counted:
            return means
        if self._weighted:
            raise InputError(f"rows of 0 and 1 are counts, which take no weights: {_INSTEAD}")
        if means.within is not None:
            raise field_error(
                "covariates", f"with rows of 0 and 1, each must be the same throughout a group: {_INSTEAD}"
            )
        counts = {"events": np.round(means.n * np.nan_to_num(means.mean)), "n": means.n}
        return replace(
            summaries(PROPORTIONS, counts, names=means.names),
            **named(means, "notes", "covariates", "baselines"),
        )

    def means(self) -> Groups:
        if not self._rows:
            raise InputError("there are no observations with a value")
        names = list(self._names)
        n, means = self._n[: len(names)], self._means[: len(names)].copy()
        # A group with no rows has no covariates of its own, so it sits where a new group would.
        means[n == 0] = means[n > 0].mean(axis=0)
        columns = {
            "mean": np.where(n > 0, means[:, 0], np.nan),
            "n": n,
            "sd": np.sqrt(self._squares[: len(names)] / np.where(n > 1, n - 1, np.nan)),
        }
        if self._weighted:
            columns["weight"] = np.where(n > 0, self._weight[: len(names)], np.nan)
        groups = summaries(form_with(columns), columns, names=names)
        kept = [column + 1 for column in self._coder.kept()]
        within = None
        if self._within[:, kept].any():
            within = Within(self._within[:, [*kept, 0]], self._leftovers(n))
        notes = groups.notes
        if self._missing:
            notes += (Note("missing-values", f"Left out {self._missing:,} of the rows, which had no value."),)
        residuals, times = self._residuals(names, kept), np.concatenate([part[-1] for part in self._sample])
        return replace(
            groups,
            covariates=self._coder.named(means[:, 1:]),
            baselines=self._coder.baselines(),
            within=within,
            # A row that stands for several has no one place in the order.
            residuals=None if self._repeated else residuals,
            skewness_z=residuals.skewness_z(times),
            notes=notes,
        )

    def _leftovers(self, n: Array) -> Array | None:
        """Each group's squares about the slopes, and n − 1 less its share of their leverage."""
        if self._products is None:
            return None
        upper = _grown(self._products, self._n.size, *self._products.shape[1:])[: n.size]
        products = upper + np.triu(upper, 1).swapaxes(1, 2)
        x = self._within[:, self._varying[1:]]
        scale = np.maximum(np.linalg.norm(x, axis=0), SMALLEST)
        inverse = np.linalg.pinv(x / scale, rcond=LEAST_VARIATION) / scale[:, None]
        contrast = np.append(1, -inverse @ self._within[:, 0])
        leverage = np.einsum("gij,ij->g", products[:, 1:, 1:], inverse @ inverse.T)
        return np.column_stack([products @ contrast @ contrast, n - 1 - leverage]).clip(0)

    def _residuals(self, names: list[str], kept: list[int]) -> Residuals:
        width = self._means.shape[1]
        codes, pieces, weights, lines, _ = zip(*self._sample, strict=True)
        # Codes are given in order of appearance, but a group's rows may all have lacked a value.
        counts = np.bincount(code := np.concatenate(codes))
        seen, group = np.flatnonzero(counts), (np.cumsum(counts > 0) - 1)[code]
        rows = np.vstack([_grown(piece, len(piece), width) for piece in pieces])
        weight = np.concatenate(weights)
        total = np.bincount(group, weight)
        rows -= self._means[seen[group]]
        rows -= np.column_stack([np.bincount(group, weight * column) / total for column in rows.T])[group]
        rows *= np.sqrt(weight)[:, None]
        value = rows[:, 0]
        if kept:
            value = value - rows[:, kept] @ np.linalg.lstsq(rows[:, kept], value)[0]
        if self._weighted:
            # Give each the variance that it would have among equal weights, which the checks assume.
            free = np.maximum(1 - weight / total[group], np.finfo(float).eps)
            value = value * np.sqrt((1 - 1 / np.bincount(group)[group]) / free)
        return Residuals([names[place] for place in seen], group, value, np.concatenate(lines))


def are_counts(binary: Sequence[bool], *, as_normal: bool) -> list[bool]:
    """For each outcome: rows of 0 and 1 are events out of trials, unless `as_normal`."""
    if as_normal and not any(binary):
        raise field_error("as_normal", "applies only to rows of 0 and 1")
    return [each and not as_normal for each in binary]


def _refuse(wrong: Array, values: Array, rule: str, where: Callable[[int], str]) -> None:
    if wrong.any():
        row = int(wrong.argmax())
        raise InputError(f"{where(row)}: {rule}, not {as_typed(values[row]) or 'blank'}")


def _kept(cells: Any, present: Array) -> Any:
    """Indexing keeps a column's type, and with it the word that numbers are categories."""
    return (
        cells[present]
        if hasattr(cells, "dtype") and hasattr(cells, "ndim")
        else list(compress(cells, present))
    )


def _grown(array: Array, *shape: int) -> Array:
    if array.shape == shape:
        return array
    grown = np.zeros(shape)
    grown[tuple(map(slice, array.shape))] = array
    return grown
