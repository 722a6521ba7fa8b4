"""Raw rows by group and arm, folded into each arm's summary."""

from dataclasses import replace
from itertools import compress

import numpy as np

from ...errors import InputError, field_error, listed, quoted
from ...records import Note
from ..forms import ARM_COUNTS, ARM_MEANS
from ..groups import Groups, summaries
from ..rows import Rows
from ..tally import Tally
from .asking import Doubt
from .assignment import Assignment
from .cells import is_missing
from .labels import Labels

_FIRST = "1 1.0 yes y true treatment treated treat trt active experimental intervention"
_SECOND = "0 0.0 no n false control ctrl placebo untreated"


class Arms:
    def __init__(self, assignment: Assignment, groups: Labels) -> None:
        if assignment.covariates or "weight" in assignment.roles:
            raise field_error("columns", "arm cannot be used with covariates or weights")
        self._label, self._settings = assignment.label("arm"), assignment.said.settings
        self._codes, self._tallies = list[str](), [Tally((), groups.group_name, "line") for _ in range(2)]
        self._tidy = Labels(self._label, self._settings.get("spelling"))

    def add(self, rows: Rows) -> None:
        assert rows.arms is not None
        cells, place, rows = list(rows.arms), {}, Rows.joined([rows])
        for cell in dict.fromkeys(cells):
            where = f"line {rows.lines[cells.index(cell)]}, column {self._label}"
            if is_missing(cell) and cell.strip().casefold() != "none":
                raise InputError(f"{where}: the arm is missing")
            if (code := self._tidy(cell)) not in self._codes:
                self._codes.append(code)
            if len(self._codes) > 2:
                raise InputError(f"{where}: {quoted(code)} is a third arm; keep the rows of two")
            place[cell] = self._codes.index(code)
        arm = np.fromiter(map(place.__getitem__, cells), int, len(cells))
        for number, tally in enumerate(self._tallies):
            # Both meet every group, so that they list them in one order.
            tally.meet(rows.labels, rows.lines)
            if (own := arm == number).any():
                tally.add(rows.take(own))

    def _first(self) -> int:
        codes, said = [code.casefold() for code in self._codes], self._settings.get("first")
        if len(codes) < 2:
            raise InputError(f"column {self._label} has only one arm")
        if said is not None and said.casefold() in codes:
            return codes.index(said.casefold())
        firsts = {at for at in (0, 1) if codes[at] in _FIRST.split() or codes[1 - at] in _SECOND.split()}
        if said is None and len(firsts) == 1:
            return firsts.pop()
        pairs = (self._codes, self._codes[::-1])
        raise Doubt(
            f"which of the arms in column {self._label} comes first must be said",
            {f"{quoted(one)} against {quoted(other)}": {"first": one} for one, other in pairs},
        )

    def groups(self) -> tuple[Groups, str]:
        """With what the arms are."""
        first = self._first()
        binary = all(tally.binary for tally in self._tallies)
        if "binary" in self._settings and not binary:
            raise field_error("as_normal", "applies only to rows of 0 and 1")
        counted = binary and "binary" not in self._settings
        arms = [self._tallies[at].groups(as_normal=self._tallies[at].binary) for at in (first, 1 - first)]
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
        one, other = (quoted(self._codes[at]) for at in (first, 1 - first))
        return replace(
            groups, notes=(*notes, *groups.notes)
        ), f"{self._label} as the arm (arm 1 is {one}, arm 2 is {other})"
