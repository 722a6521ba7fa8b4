"""The one owner of the scenario, its history, its source and its saved name. Imports no Textual."""

import io
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import NamedTuple

from partialpool.core.errors import InputError
from partialpool.core.scenario.scenario import Scenario
from partialpool.core.scenario.sheet import Sheet, SingleRows
from partialpool.core.scenario.storage import SourceFile

from .autosave import Autosave, Kept

# Each step holds a pointer to every row, so very large tables keep fewer steps.
_ROWS_KEPT = 10_000_000
_FEWEST_STEPS = 10


class Change(Enum):
    NOTICE = auto()
    TYPING = auto()  # into a widget, which already shows its own text
    EDIT = auto()
    NEW_DATA = auto()


@dataclass(frozen=True)
class Source:
    """Where a table came from, and the options that it was read with, as typed."""

    data: Path | bytes
    options: Mapping[str, str] = field(default_factory=dict)
    pasted: bool = False

    @property
    def file(self) -> SourceFile | None:
        return (
            SourceFile(str(self.data.absolute()), dict(self.options)) if isinstance(self.data, Path) else None
        )

    def opened(self) -> Path | io.BufferedReader:
        return self.data if isinstance(self.data, Path) else io.BufferedReader(io.BytesIO(self.data))


@dataclass(eq=False)
class Work:
    """One piece of work, from an opening or a clearing on. Undo returns to it with its names."""

    autosave: Path
    # The step that it began with, which need not be kept. None for work that came from an autosave.
    beginning: Step | None = None
    saved_as: Path | None = None
    saved_stamp: tuple[int, int] | None = None
    # The groups of one in the file that it began with, by name. They are never autosaved.
    single_rows: SingleRows = field(default_factory=dict)

    def remember_file(self, path: Path) -> None:
        self.saved_as, self.saved_stamp = path.absolute(), _stamp(path)

    def may_replace(self, path: Path) -> bool:
        """Only its own file, and only as it last saw it."""
        return path.absolute() == self.saved_as and _stamp(path) == self.saved_stamp


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


class Step(NamedTuple):
    scenario: Scenario
    source: Source | None
    work: Work

    @property
    def typed(self) -> object:
        """The options that the user has set. Whether fields show τ or τ² is only a view."""
        fields = {name: text for name, text in self.scenario.fields.items() if text and name != "spread"}
        return fields, self.source and self.source.options


class Workspace:
    def __init__(self, scenario: Scenario, autosave: Autosave) -> None:
        self.autosave = autosave
        self.on_change: Callable[[Change], object] = lambda change: None
        # Shown until the next edit or change of screen.
        self.notice, self.notice_is_alert = "", False
        self._steps, self._at = [self._beginning(scenario, None)], 0
        self._run: Hashable = None
        self._select_first()

    @property
    def scenario(self) -> Scenario:
        return self._steps[self._at].scenario

    @property
    def source(self) -> Source | None:
        return self._steps[self._at].source

    @property
    def work(self) -> Work:
        return self._steps[self._at].work

    def say(self, notice: str, *, alert: bool = False) -> None:
        self.notice, self.notice_is_alert = notice, alert
        self.on_change(Change.NOTICE)

    def or_complaint(self, work: Callable[[], Callable[[], object]]) -> Callable[[], object]:
        """What `work` says to do next; or, if it refuses, to say why."""
        try:
            return work()
        except InputError as error:
            return partial(self.say, str(error), alert=True)

    def edit(self, scenario: Scenario, run: Hashable = None, change: Change = Change.EDIT) -> None:
        """Successive edits in one `run`, such as the keys of one number, are one step."""
        self._record(Step(scenario, self.source, self.work), run)
        self._changed(change)

    def change_sheet(self, change: Callable[[Sheet], Sheet]) -> None:
        try:
            self.edit(self.scenario.with_sheet(change(self.scenario.sheet)))
        except InputError as error:
            self.say(str(error), alert=True)

    def abandon(self, run: Hashable) -> None:
        if run == self._run:
            self._steps.pop()
            self._at, self._run = self._at - 1, None
        self._changed(Change.EDIT)

    def step(self, by: int) -> None:
        if not 0 <= self._at + by < len(self._steps):
            self.say(f"Nothing to {'undo' if by < 0 else 'redo'}.")
            return
        before, self._at, self._run = self.work, self._at + by, None
        self._changed(Change.EDIT if self.work is before else Change.NEW_DATA)

    def begin(self, scenario: Scenario, source: Source | None = None, saved_as: Path | None = None) -> None:
        """New data bring their own options: a σ² left over from the last would give wrong numbers."""
        self._record(self._beginning(scenario, source))
        if saved_as:
            self.work.remember_file(saved_as)
        elif source and not source.pasted:
            self.work.single_rows = scenario.sheet.single_rows()
        self._changed(Change.NEW_DATA)

    def reread(self, sheet: Sheet, source: Source) -> None:
        """The same data, read another way. The options stay, but for those that no longer apply."""
        scenario = self.scenario.with_sheet(sheet)
        if not (sheet.edited or source.pasted):
            self.work.single_rows = sheet.single_rows()
        if sheet.within is None:
            scenario = scenario.with_field("at", "")
        self._record(Step(scenario, source, self.work))
        self._changed(Change.NEW_DATA)

    def restore(self, fresh: Sheet, source: Source) -> None:
        """Put back what the autosave left in its file: the whole table, or the groups of one."""
        sheet, self.work.single_rows = self.scenario.sheet, fresh.single_rows()
        self.reread(sheet.with_single_rows(self.work.single_rows) if sheet.rows else fresh, source)

    def resume(self, path: Path, kept: Kept) -> None:
        """What was left in the file stays empty until `restore`."""
        if kept.source and kept.scenario.sheet.rows:
            # Marked as edited, so that it is kept again even if the file has gone.
            kept = kept._replace(scenario=kept.scenario.with_sheet(kept.scenario.sheet.with_single_rows({})))
        source = Source(Path(kept.source.path), kept.source.options) if kept.source else None
        work = Work(path if self.autosave.on and self.autosave.claim(path) else self.autosave.new_path())
        self._record(Step(kept.scenario, source, work))
        self._select_first()
        self.notice = ""
        self.on_change(Change.NEW_DATA)

    def recover(self) -> None:
        found, said = self.autosave.recover()
        if found:
            self.resume(*found)
            self._steps, self._at = self._steps[-1:], 0
            said += "Your last work is back."
        self.say(said if self.autosave.on else "Autosave is off; ctrl+s saves your work.")

    def worth_keeping(self) -> Kept | None:
        """What the user typed, pasted or edited: never a table only opened, and never single rows."""
        scenario, source, work = step = self._steps[self._at]
        whole = Kept(replace(scenario, sheet=replace(scenario.sheet, residuals=None)))
        file = source.file if source else None
        if scenario.sheet.edited and work.single_rows:
            return Kept(replace(scenario, sheet=scenario.sheet.without_single_rows(work.single_rows)), file)
        if scenario.sheet.edited or (source and source.pasted):
            return whole
        if work.beginning and step.typed == work.beginning.typed:
            return None
        if source is None:
            return whole
        return Kept(Scenario(scenario.fields), file)

    def _beginning(self, scenario: Scenario, source: Source | None) -> Step:
        work = Work(self.autosave.new_path())
        work.beginning = Step(scenario, source, work)
        return work.beginning

    def _record(self, step: Step, run: Hashable = None) -> None:
        continues = run is not None and run == self._run
        self._steps[self._at + (not continues) :] = [step]
        del self._steps[: -max(_FEWEST_STEPS, _ROWS_KEPT // (1 + len(step.scenario.sheet.rows)))]
        self._at, self._run = len(self._steps) - 1, run

    def _select_first(self) -> None:
        self.selected = self.scenario.sheet.name(0) if self.scenario.sheet.rows else ""

    def _changed(self, change: Change) -> None:
        self.notice, self.notice_is_alert = "", False
        if change is Change.NEW_DATA:
            self._select_first()
        self.autosave.keep(self.work.autosave, self.worth_keeping())
        self.on_change(change)
