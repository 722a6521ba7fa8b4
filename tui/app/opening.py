"""Bringing data in: files, pasted tables, examples and kept work."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from partialpool.core.data import examples
from partialpool.core.data.reading.asking import ColumnsError, Offer, Preview
from partialpool.core.errors import InputError, capitalised, listed
from partialpool.core.scenario.entries import Entries
from partialpool.core.scenario.example import EIGHT_GROUPS
from partialpool.core.scenario.loading import load, preview_of
from partialpool.core.scenario.scenario import Scenario, as_scenario

from .autosave import Kept
from .widgets.columns_dialog import ColumnsDialog
from .widgets.dialogs import Choice, Opener
from .workarounds import SteadyApp
from .workspace import Source, Workspace

_EXAMPLE = "Example: eight groups of sizes and means"
_RECENT = 5
# A larger autosave is listed without being read.
_DESCRIBED_BYTES = 100_000


class Loaded(NamedTuple):
    scenario: Scenario
    source: Source
    was_scenario: bool


class Opening:
    def __init__(self, app: SteadyApp, workspace: Workspace) -> None:
        self._app, self._workspace = app, workspace
        self._latest = 0

    def choose(self) -> None:
        workspace = self._workspace
        extras: dict[str, Callable[[], None]] = {_EXAMPLE: partial(workspace.begin, EIGHT_GROUPS)}
        extras |= {
            f"Example: {title}": partial(self.open, Source(path)) for title, path in examples.FILES.items()
        }
        earlier = [
            p for p in workspace.autosave.listing() if p.suffix == ".json" and p != workspace.work.autosave
        ]
        for place, path in enumerate(earlier[:_RECENT], 1):
            extras[f"Earlier work {place}, {self._described(path)}"] = partial(self._resume, path)

        def chosen(answer: Path | str | None) -> None:
            if isinstance(answer, str):
                extras[answer]()
            elif answer is not None:
                self.open(Source(answer))

        self._app.push_screen(Opener(list(extras)), chosen)

    def paste(self, text: str, into_cells: Callable[[], None] | None = None) -> None:
        """`into_cells` is one more choice to offer, should the reader need to ask."""
        extra = (
            {"keep the table, and put these in its cells from the cursor on": into_cells}
            if into_cells
            else {}
        )
        self._read(Source(text.encode("utf-8-sig", "replace"), pasted=True), self._begin, extra)

    def open(self, source: Source) -> None:
        self._read(source, self._begin)

    def _begin(self, loaded: Loaded) -> None:
        file = loaded.source.data if loaded.was_scenario else None
        self._workspace.begin(loaded.scenario, loaded.source, file if isinstance(file, Path) else None)

    def restore_table(self) -> None:
        """For kept work that names its file in place of holding all of its table."""
        workspace = self._workspace
        notice = workspace.notice

        def restore(loaded: Loaded) -> None:
            workspace.restore(loaded.scenario.sheet, loaded.source)
            workspace.say(notice)

        if workspace.source:
            self._read(workspace.source, restore)

    def reread(self, question: str) -> None:
        if (source := self._workspace.source) is None:
            return

        def work() -> Callable[[], None]:
            shown = preview_of(source.opened(), Entries(source.options))
            return partial(self._ask_about_columns, source, self._take_rereading, question, shown)

        self._app.in_background(partial(self._workspace.or_complaint, work))

    def _take_rereading(self, loaded: Loaded) -> None:
        """Edits survive a change of covariates. Where they cannot survive, the user decides."""
        workspace, fresh = self._workspace, loaded.scenario.sheet
        sheet, before = workspace.scenario.sheet, workspace.source
        try:
            if before and sheet.edited and _without_covariates(before) != _without_covariates(loaded.source):
                raise InputError("reading the columns another way replaces the table")
            workspace.reread(sheet.with_covariates_of(fresh), loaded.source)
        except InputError as error:
            answers = {
                "keep my edits, and change nothing": partial(workspace.say, ""),
                "drop my edits; ctrl+z brings them back": partial(workspace.reread, fresh, loaded.source),
            }
            self._ask(f"The table has been edited, and {error}.", answers)

    def _read(
        self,
        source: Source,
        then: Callable[[Loaded], None],
        extra: Mapping[str, Callable[[], None]] | None = None,
    ) -> None:
        """A result is dropped if other data were asked for, or begun, meanwhile."""
        self._latest += 1
        asked = self._latest, self._workspace.work

        def unless_overtaken(step: Callable[[], None]) -> None:
            if asked == (self._latest, self._workspace.work):
                step()

        def work() -> Callable[[], None]:
            try:
                return partial(unless_overtaken, partial(then, _load(source)))
            except ColumnsError as error:
                question = capitalised(error.cause) + "."
                asking = partial(
                    self._ask_about_columns, source, then, question, error.preview, error.offers, extra
                )
                return partial(unless_overtaken, asking)

        self._workspace.say("Reading…")
        self._app.in_background(partial(self._workspace.or_complaint, work))

    def _ask_about_columns(
        self,
        source: Source,
        then: Callable[[Loaded], None],
        question: str,
        preview: Preview,
        offers: Sequence[Offer] = (),
        extra: Mapping[str, Callable[[], None]] | None = None,
    ) -> None:

        def answered(answer: Mapping[str, str] | str | None) -> None:
            if isinstance(answer, str):
                (extra or {})[answer]()
            elif answer is not None:
                self._read(replace(source, options=answer), then)

        self._workspace.say(question if not (preview.headers or offers) else "", alert=True)
        if preview.headers or offers:
            self._app.push_screen(
                ColumnsDialog(question, preview, source.options, offers, list(extra or ())), answered
            )

    def _ask(self, question: str, answers: Mapping[str, Callable[[], object]]) -> None:

        def chosen(index: int | None) -> None:
            if index is not None:
                list(answers.values())[index]()

        self._app.push_screen(Choice(question, list(answers)), chosen)

    def list_kept_work(self) -> None:
        autosave = self._workspace.autosave
        if not (paths := autosave.listing()):
            self._workspace.say(f"No work is kept in {autosave.folder}.")
            return

        def offer(path: Path) -> None:
            answers = {"open it": partial(self._resume, path), "delete it": partial(self._delete, [path])}
            self._ask(f"Work {self._described(path)}", answers)

        def offer_all() -> None:
            answers: dict[str, Callable[[], None]] = {
                "keep it": self.list_kept_work,
                "delete it for good": partial(self._delete, paths),
            }
            self._ask(f"All the kept work, in {len(paths):,} files:", answers)

        answers: dict[str, Callable[[], None]] = {
            f"{place}. {self._described(path)}": partial(offer, path) for place, path in enumerate(paths, 1)
        }
        self._ask(f"Kept in {autosave.folder}:", answers | {"delete all of it": offer_all})

    def _described(self, path: Path) -> str:
        begun = "begun " + path.stem.removeprefix("autosave-")[:16].replace("_", " ")
        try:
            if path.stat().st_size > _DESCRIBED_BYTES:
                return f"{begun}: a large table"
            kept = self._workspace.autosave.read(path)
        except OSError, InputError:
            return f"{begun}: cannot be read"
        if kept.source and not kept.scenario.sheet.rows:
            return f"{begun}: options for {Path(kept.source.path).name}"
        return f"{begun}: {listed([name[:12] for name in kept.scenario.sheet.names], 2) or 'options only'}"

    def _resume(self, path: Path) -> None:
        def resume(kept: Kept) -> None:
            self._workspace.resume(path, kept)
            self.restore_table()

        self._app.in_background(
            partial(
                self._workspace.or_complaint, lambda: partial(resume, self._workspace.autosave.read(path))
            )
        )

    def _delete(self, paths: Sequence[Path]) -> None:
        problems = []
        for path in paths:
            try:
                self._workspace.autosave.delete(path)
            except InputError as error:
                problems.append(f" But {error}.")
        deleted = f"Deleted {len(paths) - len(problems):,} of the kept files."
        self._workspace.say(deleted + "".join(problems[:1]), alert=bool(problems))


def _without_covariates(source: Source) -> dict[str, str]:
    return {name: text for name, text in source.options.items() if text and name != "covariates"}


def _load(source: Source) -> Loaded:
    loaded = load(source.opened(), Entries(source.options))
    return Loaded(as_scenario(loaded), source, isinstance(loaded, Scenario))
