"""The table of groups exactly as typed. Immutable, so undo is a list of them."""

import contextlib
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from operator import itemgetter

import numpy as np

from ..data.forms import COVARIATE, MEAN, MEANS, NAME, PARENT, Column, Form
from ..data.groups import Groups, Reading, Within, summaries
from ..data.nesting import distinct_names, joined_name
from ..errors import InputError, quoted
from ..numbers import as_typed, parse_value
from ..records import Note
from ..vocabulary import Kind
from .kept import KeptResiduals, KeptWithin

type Row = tuple[str, ...]
# By the group's name and the column's.
type SingleRows = Mapping[tuple[str, str], str]


# Cells of these alone mean what `float` makes of them.
_PLAIN = re.compile(r"[-.0-9e]*")


@dataclass(frozen=True, eq=False)
class Sheet:
    """One row a group: its name, the form's columns, its parent if it is `nested`, then each covariate."""

    rows: tuple[Row, ...] = ()
    form: Form = MEANS
    covariates: tuple[str, ...] = ()
    baselines: tuple[tuple[str, str], ...] = ()  # each category, and its level that has no column
    nested: bool = False
    within: KeptWithin | None = None
    residuals: KeptResiduals | None = None
    skewness_z: float | None = None
    reading: str = ""
    brief_reading: str = ""
    outcome: str = ""
    notes: tuple[Note, ...] = ()
    # Once the table is edited: each row's name before that, or None for a row added since.
    origins: tuple[str | None, ...] | None = None

    @classmethod
    def of(cls, groups: Groups) -> Sheet:
        numbers = (*(groups.given[name] for name in groups.form.column_names), *groups.covariates.values())
        columns: list[Iterable[str]] = [groups.names, *(map(as_typed, column.tolist()) for column in numbers)]
        if nesting := groups.nesting:
            columns[0] = nesting.own_names
            columns.insert(1 + len(groups.form.columns), nesting.labels)
        within = residuals = None
        if groups.within is not None:
            each = groups.within.leftovers
            leftovers = (
                None if each is None else dict(zip(groups.names, map(tuple, each.tolist()), strict=True))
            )
            within = KeptWithin(groups.within.factor.tolist(), leftovers)
        if (rows := groups.residuals) is not None:
            residuals = KeptResiduals(
                list(rows.names), rows.group.tolist(), rows.value.tolist(), rows.line.tolist()
            )
        return cls(
            rows=tuple(zip(*columns, strict=True)),
            nested=bool(nesting),
            form=groups.form,
            covariates=tuple(groups.covariates),
            baselines=tuple(groups.baselines.items()),
            within=within,
            residuals=residuals,
            skewness_z=groups.skewness_z,
            reading=groups.reading,
            brief_reading=groups.read_as.briefly,
            outcome=groups.read_as.outcome,
            notes=groups.notes_on_reading,
        )

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        covariates = (replace(COVARIATE, name=name) for name in self.covariates)
        return (NAME, *self.form.columns, *[PARENT] * self.nested, *covariates)

    @property
    def first_covariate(self) -> int:
        return 1 + len(self.form.columns) + self.nested

    @property
    def headers(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def edited(self) -> bool:
        return self.origins is not None

    def own_name(self, row: int) -> str:
        return self.rows[row][0].strip() or f"#{row + 1}"

    def parent(self, row: int) -> str:
        return self.rows[row][self.first_covariate - 1].strip() if self.nested else ""

    def name(self, row: int) -> str:
        """As the results have it."""
        if self.nested and self.names[:1] != self._own_names[:1]:
            return joined_name(self.parent(row), self.own_name(row))
        return self.own_name(row)

    @cached_property
    def headings(self) -> list[int]:
        """The first row of each parent, provided that its groups stand together."""
        parents = list(map(self.parent, range(len(self.rows) * self.nested)))
        firsts = [
            row for row, parent in enumerate(parents) if parent and (not row or parent != parents[row - 1])
        ]
        return firsts if len(firsts) == len(set(parents) - {""}) else []

    @cached_property
    def used_rows(self) -> list[int]:
        return list(compress(range(len(self.rows)), map(any, self.rows)))

    def _used_cells(self, place: int) -> list[str]:
        whole = len(self.used_rows) == len(self.rows)
        return list(
            map(itemgetter(place), self.rows if whole else map(self.rows.__getitem__, self.used_rows))
        )

    @cached_property
    def _own_names(self) -> list[str]:
        names = list(map(str.strip, self._used_cells(0)))
        return names if all(names) else list(map(self.own_name, self.used_rows))

    @cached_property
    def names(self) -> list[str]:
        if not self.nested:
            return self._own_names
        return distinct_names(list(map(self.parent, self.used_rows)), self._own_names)

    def _origins(self) -> tuple[str | None, ...]:
        if self.origins is not None:
            return self.origins
        whole = len(self.used_rows) == len(self.rows)
        return tuple(self.names if whole else map(self.name, range(len(self.rows))))

    def _edited(self, rows: Sequence[Row], origins: Sequence[str | None]) -> Sheet:
        """An edited table no longer describes the file, or the raw rows, that it came from.

        Their skewness stays, since correcting a cell must not change the model.
        """
        if self.within is not None:
            raise InputError(
                "these groups summarise rows with their own covariates: edit the file and reopen it"
            )
        skewness_z = self.skewness_z if any(origins) else None
        return Sheet(
            tuple(rows),
            self.form,
            self.covariates,
            self.baselines,
            self.nested,
            skewness_z=skewness_z,
            outcome=self.outcome if any(origins) else "",
            origins=tuple(origins),
        )

    def with_cells(self, row: int, places: Sequence[int], block: Sequence[Sequence[str]]) -> Sheet:
        """`places` are the columns that the block's cells go to, in turn."""
        if max(map(len, block)) > len(places):
            raise InputError(f"the block is wider than the {len(places)} columns from the cursor on")
        added = row + len(block) - len(self.rows)
        rows = [*self.rows, *[("",) * len(self.columns)] * added]
        for at, cells in enumerate(block, row):
            changed = dict(zip(places, cells, strict=False))
            rows[at] = tuple(changed.get(place, cell) for place, cell in enumerate(rows[at]))
        return self._edited(rows, self._origins() + (None,) * added)

    def with_blank_row(self, row: int) -> Sheet:
        rows, origins = self.rows, self._origins()
        return self._edited(
            [*rows[:row], ("",) * len(self.columns), *rows[row:]], [*origins[:row], None, *origins[row:]]
        )

    def without_row(self, row: int) -> Sheet:
        rows, origins = self.rows, self._origins()
        return self._edited(rows[:row] + rows[row + 1 :], origins[:row] + origins[row + 1 :])

    def reordered(self, order: Sequence[int]) -> Sheet:
        origins = self.origins and tuple(self.origins[row] for row in order)
        return replace(
            self, rows=tuple((self.own_name(row), *self.rows[row][1:]) for row in order), origins=origins
        )

    def followed(self, names: Sequence[str], before: Sheet) -> list[str]:
        """What these groups of the sheet `before` an edit are now called. A deleted one is dropped."""
        if not names or before is self:
            return list(names)
        was_at = {before.name(row): row for row in before.used_rows}
        # An edit shares the rows that it does not touch, which tells unnamed ones apart.
        untouched = {id(self.rows[row]): row for row in self.used_rows}
        named = {self.name(row): row for row in self.used_rows if self.rows[row][0].strip()}

        def now_at(name: str) -> int | None:
            in_place = was_at[name] if len(self.rows) >= len(before.rows) else None
            return untouched.get(id(before.rows[was_at[name]]), named.get(name, in_place))

        rows = (now_at(name) for name in names if name in was_at)
        return [self.name(row) for row in rows if row is not None and any(self.rows[row])]

    def in_form(self, form: Form) -> Sheet:
        """The same cells under another form's columns, provided that none is lost."""
        place = {name: at for at, name in enumerate(self.form.column_names, 1)}
        for name, at in place.items():
            if name not in form.column_names and any(row[at] for row in self.rows):
                raise InputError(f"that form has no {name} column; empty it first")
        rest = 1 + len(place)
        rows = [
            (row[0], *(row[place[name]] if name in place else "" for name in form.column_names), *row[rest:])
            for row in self.rows
        ]
        return replace(self._edited(rows, self._origins()), form=form)

    def with_parents_toggled(self) -> Sheet:
        """With an empty column for parents, or without the one that it has."""
        at = 1 + len(self.form.columns)
        rows = [(*row[:at], *[""] * (not self.nested), *row[self.first_covariate :]) for row in self.rows]
        return replace(self._edited(rows, self._origins()), nested=not self.nested)

    def with_covariates_of(self, fresh: Sheet) -> Sheet:
        """This table's edits and order, with the covariates of a fresh reading of its source."""
        source = {fresh.name(row): row for row in range(len(fresh.rows))}
        if not self.edited:
            order = [source.pop(name) for name in self.names if name in source]
            return fresh.reordered([*order, *source.values()])
        if fresh.within is not None:
            raise InputError("covariates that vary within groups need the rows as they are in the file")
        ours, theirs = self.first_covariate, fresh.first_covariate
        rows = []
        for row, origin in zip(self.rows, self._origins(), strict=True):
            cells = (
                {}
                if origin not in source
                else dict(zip(fresh.covariates, fresh.rows[source[origin]][theirs:], strict=True))
            )
            cells |= zip(self.covariates, row[ours:], strict=True)
            rows.append((*row[:ours], *(cells.get(name, "") for name in fresh.covariates)))
        return replace(self, rows=tuple(rows), covariates=fresh.covariates, baselines=fresh.baselines)

    def single_rows(self) -> SingleRows:
        """The cells of the groups, or arms, of one. Each is somebody's own observation."""
        headers, cells = self.headers, dict[tuple[str, str], str]()
        for arm in ("", "1", "2"):
            if (size := f"n{arm}") in headers:
                n = headers.index(size)
                own = [
                    c
                    for c, column in enumerate(self.columns)
                    if column.kind is not Kind.TEXT and column.name.endswith(arm)
                ]
                lone = (row for row in self.used_rows if self.rows[row][n] == "1")
                cells |= {
                    (self.name(row), headers[c]): self.rows[row][c] for row in lone for c in own if c != n
                }
        return cells

    def without_single_rows(self, read: SingleRows) -> Sheet:
        """Cells that are still as they were read are left blank, whatever their group is now called."""
        return self._with_read_cells(read, lambda cell, as_read: "" if cell == as_read else cell)

    def with_single_rows(self, read: SingleRows) -> Sheet:
        return self._with_read_cells(read, lambda cell, as_read: cell or as_read)

    def _with_read_cells(self, read: SingleRows, choose: Callable[[str, str], str]) -> Sheet:
        rows, origins, headers = list(self.rows), self._origins(), self.headers
        row_of = dict(zip(origins, range(len(rows)), strict=True))
        for (name, header), as_read in read.items():
            if name in row_of and header in headers:
                row, place = rows[row_of[name]], headers.index(header)
                rows[row_of[name]] = (*row[:place], choose(row[place], as_read), *row[place + 1 :])
        return self._edited(rows, origins)

    @cached_property
    def groups(self) -> Groups:
        numbers = [
            self._numbers(place) for place, column in enumerate(self.columns) if column.kind is not Kind.TEXT
        ]
        names, own = self.names, len(self.form.columns)
        try:
            groups = summaries(
                self.form,
                dict(zip(self.form.column_names, numbers[:own], strict=True)),
                names=self._own_names,
                parent=list(map(self.parent, self.used_rows)) if self.nested else None,
                covariates=dict(zip(self.covariates, numbers[own:], strict=True)),
            )
        except InputError as error:
            raise InputError(
                str(error), error.field, None if error.row is None else self.used_rows[error.row]
            ) from None
        within = None
        if self.within is not None:
            each = self.within.leftovers
            leftovers = None if each is None else np.array([each.get(name, (0.0, 0.0)) for name in names])
            within = Within(np.array(self.within.factor), leftovers)
        residuals = self.residuals.unpacked() if self.residuals else None
        notes = (*groups.notes, *self.notes)
        return replace(
            groups,
            baselines=dict(self.baselines),
            within=within,
            residuals=residuals,
            skewness_z=self.skewness_z,
            read_as=Reading(self.reading, self.brief_reading or self.reading, self.outcome),
            notes=notes,
        )

    def _numbers(self, place: int) -> list[float]:
        values, column, cells = [], self.columns[place], self._used_cells(place)
        if _PLAIN.fullmatch("".join(cells)):
            with contextlib.suppress(ValueError):
                return (
                    list(map(float, cells))
                    if all(cells)
                    else [float(cell) if cell else math.nan for cell in cells]
                )
        for row in self.used_rows:
            try:
                values.append(cell_value(self.rows[row][place], column))
            except InputError as error:
                raise InputError(f"group {quoted(self.name(row))}, {error}", column.name, row) from None
        return values


def cell_value(cell: str, column: Column = MEAN) -> float:
    """NaN for an empty cell."""
    if _PLAIN.fullmatch(cell):
        with contextlib.suppress(ValueError):
            return float(cell)
    return parse_value(cell, column.name, column.kind) if cell.strip() else math.nan
