"""Raw rows by group and arm, folded into each arm's summary."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain, compress

import numpy as np

from ....errors import InputError, field_error, listed, quoted
from ....records import Note
from ...forms import ARM_COUNTS, ARM_MEANS
from ...groups import Groups, summaries
from ...rows import Rows
from ...tally import Tally
from ..asking import Doubt
from ..roles.assignment import Assignment
from ..sources.cells import is_missing
from ..sources.labels import Labels, Pairs
from ..spellings import comes_before


def first_arms(pairs: Collection[Sequence[str]], label: str, said: str | None) -> set[str]:
    """The codes of arm 1, from each segment's or study's two. None is first here and second there."""
    codes = list(dict.fromkeys(chain(*pairs)))
    if said is None:
        firsts = {one for pair in pairs for one, other in (pair, pair[::-1]) if comes_before(one, other)}
    else:
        firsts = {said} if said in codes else {code for code in codes if code.casefold() == said.casefold()}
    if all(len(firsts & {*pair}) == 1 for pair in pairs):
        return firsts
    in_all = [code for code in codes if all(code in pair for pair in pairs)]
    if not in_all:
        raise InputError(f"no one arm in column {label} is common to all the pairs; give them the same two")
    choices = {
        f"{quoted(one)} against {listed([quoted(code) for code in codes if code != one], 3)}": {"first": one}
        for one in in_all
    }
    raise Doubt(f"which of the arms in column {label} comes first must be said", choices)


class Arms:
    def __init__(
        self, assignment: Assignment, groups: Labels | Pairs, arms: Labels, both: Tally | None
    ) -> None:
        """`both` takes the rows of both arms, where there are covariates."""
        if "weight" in assignment.roles:
            raise field_error("columns", "arm cannot be used with weights")
        self._both, self._place = both, assignment.table.place
        self._label, self._tidy = assignment.label("arm"), arms
        self.codes = list[str]()
        self._tallies = [Tally((), groups.group_name, assignment.table.line_word) for _ in range(2)]

    def add(self, rows: Rows) -> None:
        assert rows.arms is not None
        cells, place, rows = list(rows.arms), {}, Rows.joined([rows])
        for cell in dict.fromkeys(cells):
            where = f"{self._place(rows.lines[cells.index(cell)])}, column {self._label}"
            if is_missing(cell) and cell.strip().casefold() != "none":
                raise InputError(f"{where}: the arm is missing")
            if (code := self._tidy(cell)) not in self.codes:
                self.codes.append(code)
            if len(self.codes) > 2:
                raise InputError(f"{where}: {quoted(code)} is a third arm; keep the rows of two")
            place[cell] = self.codes.index(code)
        arm = np.fromiter(map(place.__getitem__, cells), int, len(cells))
        if self._both:
            self._both.add(rows)
        for number, tally in enumerate(self._tallies):
            # Both meet every group, so that they list them in one order.
            tally.meet(rows.labels, rows.lines)
            if (own := arm == number).any():
                tally.add(rows.take(own)._replace(covariates=[]))

    @property
    def binary(self) -> bool:
        return all(tally.binary for tally in self._tallies)

    def groups(self, firsts: Collection[str], *, counted: bool) -> tuple[Groups, str]:
        """With what the arms are."""
        if len(self.codes) < 2:
            raise InputError(f"column {self._label} has only one arm")
        first = int(self.codes[1] in firsts)
        arms = [self._tallies[at].means() for at in (first, 1 - first)]
        least = 1 if counted else 2
        enough, form = (arms[0].n >= least) & (arms[1].n >= least), ARM_COUNTS if counted else ARM_MEANS
        columns = {
            f"{name}{number}": np.where(enough, values, np.nan)
            for number, arm in enumerate(arms, 1)
            for name, values in {
                "n": arm.n,
                "mean": arm.mean,
                "sd": arm.sd,
                "events": np.round(arm.n * arm.mean),
            }.items()
        }
        groups = summaries(form, {name: columns[name] for name in form.column_names}, names=arms[0].names)
        if self._both:
            if (whole := self._both.means()).within is not None:
                raise field_error("covariates", "with two arms, each must be the same throughout a group")
            groups = replace(groups, covariates=whole.covariates, baselines=whole.baselines)
        notes = [
            note._replace(text=f"Arm {number}: {note.text}")
            for number, arm in enumerate(arms, 1)
            for note in arm.notes
            if note.code == "missing-values"
        ]
        if not enough.all():
            names = listed(list(compress(groups.names, ~enough)), 3)
            notes.append(
                Note("short-arm", f"With under {least} rows in an arm, {names} cannot give an effect.")
            )
        one, other = (quoted(self.codes[at]) for at in (first, 1 - first))
        return replace(
            groups, notes=(*notes, *groups.notes)
        ), f"{self._label} as the arm (arm 1 is {one}, arm 2 is {other})"
