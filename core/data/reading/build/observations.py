"""A table with one row an observation, streamed."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from ....errors import InputError, field_error, listed, quoted
from ....numerics.arrays import Array
from ....records import Note
from ....vocabulary import Kind
from ...groups import Groups
from ...nesting import Nesting
from ...rows import Rows
from ...segments import OUTCOME, Segment
from ...tally import Tally, are_counts
from ..asking import Doubt
from ..guards.totals import without_totals
from ..roles.assignment import Assignment
from ..sources.batch import Batch, Coded
from ..sources.labels import Keys, Labels, is_level
from ..spellings import ROLES
from .arms import in_pairs
from .segmenting import Segmenter, attempted, members

# Rows wait until there are this many cells of them, so that each segment gets many at a time.
_CELLS_HELD = 2_000_000


def _is_blank(role: str, cell: str) -> bool:
    return not (is_level(cell) if role == "arm" else cell.strip())


class _Columns:
    """From a batch to its rows, for each outcome."""

    def __init__(self, assignment: Assignment) -> None:
        roles, self._table = assignment.roles, assignment.table
        self._roles, self.outcomes = roles, assignment.outcomes or [roles["value"]]
        self.covariates = assignment.covariate_readers()
        self.worded = {c: codes for c in self.outcomes if (codes := assignment.profiles[c].as_binary)}
        self.nonzero = Counter[str]()
        measured = {*self.outcomes, *(roles[role] for role in ("weight", "repeats") if role in roles)}
        self.reader = assignment.number_reader([*measured, *self.covariates])
        # A spreadsheet writes "Total" in its first column, whichever holds the groups.
        self.labelled = list(
            {roles["group"], assignment.parent or 0, 0} - {*measured, *self.covariates, *assignment.by}
        )
        slopes = {
            c
            for c, each in self.covariates.items()
            if not each.is_category and assignment.profiles[c].is_numeric
        }
        numbers = (measured | slopes) - self.worded.keys() - {roles.get("repeats")}
        used = {*roles.values(), *self.outcomes, *self.covariates, *self.labelled, *assignment.by}
        naming = {"parent": assignment.parent, "group": roles["group"], "arm": roles.get("arm")}
        self.naming = {role: column for role, column in naming.items() if column is not None}
        if self.reader.takes_as_python_does(Kind.SIGNED):
            self._table.expect(used - numbers, numbers)

    def _numbers(self, batch: Batch, column: int, kind: Kind = Kind.SIGNED) -> Array:
        if column not in self.worded:
            return self.reader.numbers(batch, column, self._table.label(column), kind)
        cells = [self.worded[column].get(cell.strip().casefold(), cell) for cell in batch.column(column)]
        return self.reader.column(cells, batch.lines, self._table.label(column))

    def _keys(self, batch: Batch) -> Coded:
        """Each row's group, or its cells in all the columns that name it."""
        if len(self.naming) == 1:
            return batch.coded(self.naming["group"])
        for role, column in self.naming.items():
            labels, codes = batch.coded(column)
            if blank := [code for code, cell in enumerate(labels) if _is_blank(role, cell)]:
                place = self._table.place(batch.lines[(codes == blank[0]).argmax()])
                raise InputError(f"{place}, column {self._table.label(column)}: the {role} is missing")
        return Coded.of(zip(*map(batch.column, self.naming.values()), strict=True))

    def rows(self, batch: Batch) -> list[Rows]:
        roles, values = self._roles, [self._numbers(batch, column) for column in self.outcomes]
        for column, each in zip(self.outcomes, values, strict=True):
            self.nonzero[self._table.label(column)] += int(np.count_nonzero(np.abs(each) > 0))
        labels, places = self._keys(batch)
        shared = Rows(
            labels=labels,
            places=places,
            values=values[0],
            lines=batch.lines,
            covariates=[covariate.of(batch, c, self.reader) for c, covariate in self.covariates.items()],
            weights=self._numbers(batch, roles["weight"]) if "weight" in roles else None,
            repeats=self._numbers(batch, roles["repeats"], Kind.COUNT) if "repeats" in roles else None,
        )
        return [shared._replace(values=each) for each in values]


class _Tallies:
    """One for each segment and outcome. A fault in its rows takes the place of one that has a name."""

    def __init__(self, assignment: Assignment, columns: _Columns) -> None:
        self._assignment, self._several = assignment, bool(assignment.by or assignment.outcomes)
        spelling = assignment.said.settings.get("spelling")
        labels = {role: Labels(assignment.table.label(c), spelling) for role, c in columns.naming.items()}
        self._labels = Keys(labels) if len(labels) > 1 else labels["group"]
        self._covariates = list(map(assignment.table.name, columns.covariates))
        self._each: dict[tuple[int, int], Tally | InputError] = {}
        self._held: list[tuple[Array, list[Rows]]] = []
        self._room = self._held_at_once = _CELLS_HELD // (3 + len(columns.outcomes) + len(self._covariates))

    def add(self, segments: Array, outcomes: list[Rows]) -> None:
        if not self._assignment.by:
            for outcome, rows in enumerate(outcomes):
                self._give(0, outcome, rows)
            return
        self._held.append((segments, outcomes))
        self._room -= segments.size
        if self._room <= 0:
            self.deal_out()

    def deal_out(self) -> None:
        if not self._held:
            return
        segments, pieces = zip(*self._held, strict=True)
        self._held, self._room = [], self._held_at_once
        for outcome, rows in enumerate(map(Rows.joined, zip(*pieces, strict=True))):
            for segment, own in members(np.concatenate(segments)):
                self._give(segment, outcome, rows.take(own))

    def _give(self, segment: int, outcome: int, rows: Rows) -> None:
        if (segment, outcome) not in self._each:
            self._each[segment, outcome] = Tally(
                self._covariates,
                self._labels.group_name,
                self._assignment.table.line_word,
                self._assignment.category_orders,
            )
        try:
            if not isinstance(tally := self._each[segment, outcome], InputError):
                tally.add(rows)
        except InputError as error:
            if isinstance(error, Doubt) or not self._several:
                raise
            self._each[segment, outcome] = error

    def settle(self, outcomes: int) -> None:
        """The form holds for the whole table, whatever one segment looks like."""
        binary = [True] * outcomes
        for (_, outcome), tally in self._each.items():
            binary[outcome] &= isinstance(tally, InputError) or tally.binary
        self._counted = are_counts(binary, as_normal="binary" in self._assignment.said.settings)

    def groups(self, segment: int, outcome: int) -> tuple[Groups, list[str]]:
        """With what they add to the account of the columns."""
        tally = self._each.pop((segment, outcome), InputError("there are no observations with a value"))
        if isinstance(tally, InputError):
            raise tally
        groups = tally.groups(counted=self._counted[outcome])
        if isinstance(self._labels, Labels):
            return groups, []
        parts = self._labels.parts(groups.names)
        if "arm" in parts:
            groups, use = _of_arms(self._assignment, groups, parts)
            return groups, [use]
        nesting = Nesting.of(parts["parent"], parts["group"], str)
        renamed, rows = dict(zip(groups.names, nesting.names, strict=True)), groups.residuals
        residuals = rows and replace(rows, names=[renamed[name] for name in rows.names])
        return replace(groups, names=nesting.names, nesting=nesting, residuals=residuals), []


def _of_arms(assignment: Assignment, arms: Groups, parts: Mapping[str, list[str]]) -> tuple[Groups, str]:
    if arms.within is not None:
        raise field_error("covariates", "with two arms, each must be the same throughout a group")
    least, notes = 1 if arms.counted else 2, [note for note in arms.notes if note.code == "missing-values"]
    groups, use = in_pairs(
        assignment, arms, arms.n >= least, parts, lambda row: f"group {quoted(parts['group'][row])}"
    )
    if not groups.observed.all():
        names = listed(list(compress(groups.names, ~groups.observed)), 3)
        notes.append(Note("short-arm", f"With under {least} rows in an arm, {names} cannot give an effect."))
    return replace(groups, notes=(*notes, *groups.notes)), use


def read_raw(assignment: Assignment) -> list[Segment]:
    table, roles = assignment.table, assignment.roles
    if roles.keys() >= {"arm", "weight"}:
        raise field_error("columns", "arm cannot be used with weights")
    columns, segmenter = _Columns(assignment), Segmenter(assignment)
    tallies = _Tallies(assignment, columns)
    for batch in without_totals(table, columns.labelled, assignment.said.settings.get("totals"), raw=True):
        tallies.add(segmenter.of(batch), columns.rows(batch))
    tallies.deal_out()
    tallies.settle(len(columns.outcomes))
    notes = [
        columns.reader.percent_notes({label: columns.nonzero[label]})
        for label in map(table.label, columns.outcomes)
    ]

    def finished(segment: int, outcome: int) -> Groups:
        groups, further = tallies.groups(segment, outcome)
        value = columns.outcomes[outcome]
        uses = [
            f"column {assignment.label('group')} as the group",
            f"{table.label(value)} as {ROLES['value'][0]}",
            *(
                f"{assignment.label(role)} as {ROLES[role][0]}"
                for role in ("weight", "repeats")
                if role in roles
            ),
            *further,
        ]
        if groups.counted or "events1" in groups.given:
            uses.append(f"each {next(iter(columns.worded.get(value, '1')))} as an event")
        what = f"{groups.n.sum():,.0f} raw rows in {len(groups):,} groups"
        reading = assignment.account(what, uses, columns.covariates)
        return replace(groups, read_as=reading, notes=(*groups.notes, *notes[outcome]))

    outcomes = [{OUTCOME: table.name(column)} for column in assignment.outcomes] or [{}]
    return [
        attempted(by | name, partial(finished, segment, outcome))
        for segment, by in enumerate(segmenter.keys())
        for outcome, name in enumerate(outcomes)
    ]
