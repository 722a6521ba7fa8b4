"""A table with one row an observation, streamed."""

from collections import Counter
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from ....errors import InputError
from ....numerics.arrays import Array
from ....vocabulary import Kind
from ...groups import Groups
from ...rows import Rows
from ...segments import OUTCOME, Segment
from ...tally import Tally, are_counts
from ..asking import Doubt
from ..guards.totals import without_totals
from ..roles.assignment import Assignment
from ..sources.batch import Batch, Coded
from ..sources.cells import YES_NO
from ..sources.labels import Labels, Pairs
from ..spellings import ROLES
from .arms import Arms, first_arms
from .segmenting import Segmenter, attempted, members

# Rows wait until there are this many cells of them, so that each segment gets many at a time.
_CELLS_HELD = 2_000_000


class _Columns:
    """From a batch to its rows, for each outcome."""

    def __init__(self, assignment: Assignment) -> None:
        roles, self._table = assignment.roles, assignment.table
        self._roles, self.outcomes = roles, assignment.outcomes or [roles["value"]]
        self.covariates = assignment.covariate_readers()
        self.worded = {column for column in self.outcomes if assignment.profiles[column].is_yes_no}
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
        numbers = (measured | slopes) - self.worded - {roles.get("repeats")}
        used = {*roles.values(), *self.outcomes, *self.covariates, *self.labelled, *assignment.by}
        self._parent = assignment.parent

        if self.reader.takes_as_python_does(Kind.SIGNED):
            self._table.expect(used - numbers, numbers)

    def _numbers(self, batch: Batch, column: int, kind: Kind = Kind.SIGNED) -> Array:
        if column not in self.worded:
            return self.reader.numbers(batch, column, self._table.label(column), kind)
        cells = [YES_NO.get(cell.strip().casefold(), cell) for cell in batch.column(column)]
        return self.reader.column(cells, batch.lines, self._table.label(column))

    def _pairs(self, batch: Batch, column: int) -> Coded:
        """Each row's (parent, group)."""
        parents, groups = batch.coded(column), batch.coded(self._roles["group"])
        if blank := [code for code, label in enumerate(parents.labels) if not label.strip()]:
            line = batch.lines[(parents.codes == blank[0]).argmax()]
            raise InputError(
                f"{self._table.place(line)}, column {self._table.label(column)}: the parent is missing"
            )
        pairs, places = Coded.of((parents.codes * len(groups.labels) + groups.codes).tolist())
        each = (divmod(pair, len(groups.labels)) for pair in pairs)
        return Coded([(parents.labels[parent], groups.labels[group]) for parent, group in each], places)

    def rows(self, batch: Batch) -> list[Rows]:
        roles, values = self._roles, [self._numbers(batch, column) for column in self.outcomes]
        for column, each in zip(self.outcomes, values, strict=True):
            self.nonzero[self._table.label(column)] += int(np.count_nonzero(np.abs(each) > 0))
        labels, places = (
            batch.coded(roles["group"]) if self._parent is None else self._pairs(batch, self._parent)
        )
        shared = Rows(
            labels=labels,
            places=places,
            values=values[0],
            lines=batch.lines,
            covariates=[covariate.of(batch, c, self.reader) for c, covariate in self.covariates.items()],
            weights=self._numbers(batch, roles["weight"]) if "weight" in roles else None,
            repeats=self._numbers(batch, roles["repeats"], Kind.COUNT) if "repeats" in roles else None,
            arms=batch.column(roles["arm"]) if "arm" in roles else None,
        )
        return [shared._replace(values=each) for each in values]


class _Tallies:
    """One for each segment and outcome. A fault in its rows takes the place of one that has a name."""

    def __init__(self, assignment: Assignment, columns: _Columns) -> None:
        self._assignment, self._several = assignment, bool(assignment.by or assignment.outcomes)
        spelling = assignment.said.settings.get("spelling")
        self._labels: Labels | Pairs = Labels(assignment.label("group"), spelling)
        if assignment.parent is not None:
            self._labels = Pairs(Labels(assignment.table.label(assignment.parent), spelling), self._labels)
        self._covariates = list(map(assignment.table.name, columns.covariates))
        self._each: dict[tuple[int, int], Tally | Arms | InputError] = {}
        self._held: list[tuple[Array, list[Rows]]] = []
        self._room = self._held_at_once = _CELLS_HELD // (3 + len(columns.outcomes) + len(self._covariates))

    @cached_property
    def _arm_labels(self) -> Labels:
        return Labels(self._assignment.label("arm"), self._assignment.said.settings.get("spelling"))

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
            whole = Tally(
                self._covariates,
                self._labels.group_name,
                self._assignment.table.line_word,
                self._assignment.category_orders,
            )
            self._each[segment, outcome] = (
                whole
                if rows.arms is None
                else Arms(
                    self._assignment, self._labels, self._arm_labels, whole if self._covariates else None
                )
            )
        try:
            if not isinstance(tally := self._each[segment, outcome], InputError):
                tally.add(rows)
        except InputError as error:
            if isinstance(error, Doubt) or not self._several:
                raise
            self._each[segment, outcome] = error

    def settle(self, outcomes: int) -> None:
        """The form and the order of arms hold for the whole table, whatever one segment looks like."""
        settings, binary, pairs = self._assignment.said.settings, [True] * outcomes, {}
        for (_, outcome), tally in self._each.items():
            if not isinstance(tally, InputError):
                binary[outcome] &= tally.binary
            if isinstance(tally, Arms) and len(tally.codes) == 2:
                pairs[frozenset(tally.codes)] = tally.codes
        self._counted = are_counts(binary, as_normal="binary" in settings)
        label = self._assignment.label("arm") if pairs else ""
        self._first_arms = first_arms(pairs.values(), label, settings.get("first"))

    def groups(self, segment: int, outcome: int) -> tuple[Groups, list[str]]:
        """With what they add to the account of the columns."""
        tally = self._each.pop((segment, outcome), InputError("there are no observations with a value"))
        if isinstance(tally, InputError):
            raise tally
        if isinstance(tally, Arms):
            groups, use = tally.groups(self._first_arms, counted=self._counted[outcome])
            uses = [use]
        else:
            groups, uses = tally.groups(counted=self._counted[outcome]), []
        return self._labels.nested(groups) if isinstance(self._labels, Pairs) else groups, uses


def read_raw(assignment: Assignment) -> list[Segment]:
    table, roles = assignment.table, assignment.roles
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
            uses.append(f"each {'yes' if value in columns.worded else '1'} as an event")
        what = f"{groups.n.sum():,.0f} raw rows in {len(groups):,} groups"
        reading = assignment.account(what, uses, columns.covariates)
        return replace(groups, read_as=reading, notes=(*groups.notes, *notes[outcome]))

    outcomes = [{OUTCOME: table.name(column)} for column in assignment.outcomes] or [{}]
    return [
        attempted(by | name, partial(finished, segment, outcome))
        for segment, by in enumerate(segmenter.keys())
        for outcome, name in enumerate(outcomes)
    ]
