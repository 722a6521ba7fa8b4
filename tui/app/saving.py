"""Saving the scenario, and exporting or copying a screen's results."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from partialpool.core.errors import InputError
from partialpool.core.scenario import storage

from ..output.figures import ENDINGS, figures
from ..output.formats import render
from ..output.writing import write_atomically
from .screens.page import Export, Page
from .widgets.dialogs import Choice, Prompt
from .workarounds import SteadyApp
from .workspace import Workspace

_FORMATS = {".csv": "csv", ".json": "json", ".md": "markdown", ".txt": "table"}
_TITLED = ("pool", "ranks")
_MOST_COPIED = 70_000


class Saving:
    def __init__(self, app: SteadyApp, workspace: Workspace) -> None:
        self._app, self._workspace = app, workspace

    def save(self) -> None:
        work, scenario = self._workspace.work, self._workspace.scenario

        def write(path: Path) -> None:
            self._write(path, lambda: [storage.dumps(scenario)], "Saved", work.remember_file)

        self._ask_for_path(
            "Save the scenario as", str(work.saved_as or "scenario.json"), write, work.may_replace
        )

    def export(self, page: Page[Any]) -> None:

        def write(path: Path) -> None:
            if (ending := path.suffix.lower()) not in (*_FORMATS, *ENDINGS):
                endings = ", ".join([*_FORMATS, *ENDINGS])
                self._workspace.say(f"Give the file one of these endings: {endings}.", alert=True)
            elif (prepared := page.for_export()) and ending in ENDINGS:
                self._export_figures(path, prepared, titled=page.NAME in _TITLED)
            elif prepared:
                self._write(
                    path,
                    lambda: render(prepared.view(), _FORMATS[ending], plots=True, command=prepared.command()),
                    "Exported",
                )

        question = (
            "Export to a table (.csv, .json), a report (.md) or a figure (.svg, .png, .pdf). "
            "With {} in a figure's name, each plot gets a file of its own."
        )
        self._ask_for_path(question, f"{page.NAME}.md", write)

    def ask_for_wording(self, field: str) -> None:
        """A figure's title, or its name for the outcome."""

        def typed(text: str | None) -> None:
            if text is not None:
                self._workspace.edit(self._workspace.scenario.with_field(field, text))

        question = f"The {field} for figures from Pool and Ranks. Leave it blank for the usual one."
        self._app.push_screen(Prompt(question, self._workspace.scenario.fields.get(field, "")), typed)

    def _export_figures(self, path: Path, prepared: Export, *, titled: bool) -> None:
        entries = self._workspace.scenario.entries
        wording = (entries.text("title"), entries.text("label")) if titled else ()

        def draw() -> Callable[[], None]:
            images = figures(prepared.view().result, path, *wording)
            existing = [file for file in images if file != path and os.path.lexists(file)]
            return partial(self._unless_kept, existing, partial(write, images))

        def write(images: dict[Path, bytes]) -> None:
            def work() -> Callable[[], None]:
                for file, image in images.items():
                    write_atomically(file, image)
                return partial(self._workspace.say, f"Exported {', '.join(map(str, images))}.")

            self._app.in_background(partial(self._or_failure, work), must_finish=True)

        self._workspace.say("Drawing the figure…")
        self._app.in_background(partial(self._or_failure, draw))

    def _or_failure(self, work: Callable[[], Callable[[], object]]) -> Callable[[], object]:
        """Whatever stops a file from being written, the work on screen must outlive it."""
        try:
            return self._workspace.or_complaint(work)
        except Exception as error:
            return partial(self._workspace.say, f"Nothing was written: {error!r}", alert=True)

    def _unless_kept(self, existing: Sequence[Path], write: Callable[[], None]) -> None:
        if not existing:
            write()
            return
        confirm = Choice(
            f"{', '.join(map(str, existing))} exists.", ["keep it, and write nothing", "replace it"]
        )
        self._app.push_screen(confirm, lambda index: write() if index else self._workspace.say(""))

    def copy(self, page: Page[Any]) -> None:

        def as_text(export: Export) -> Callable[[], None]:
            text = ""
            for piece in render(export.view(), "table"):
                if len(text := text + piece) > _MOST_COPIED:
                    raise InputError("That is too much for a terminal's clipboard; export it with ctrl+e.")
            return partial(send, text)

        def send(text: str) -> None:
            self._app.copy_to_clipboard(text)
            self._workspace.say("Sent to the terminal (OSC 52), which may ignore it. ctrl+e writes a file.")

        if prepared := page.for_export():
            self._app.in_background(partial(self._or_failure, partial(as_text, prepared)))

    def _write(
        self,
        path: Path,
        chunks: Callable[[], Iterable[str]],
        done: str,
        then: Callable[[Path], None] | None = None,
    ) -> None:
        def work() -> Callable[[], None]:
            write_atomically(path, chunks())
            if then:
                then(path)
            return partial(self._workspace.say, f"{done} {path}.")

        self._app.in_background(partial(self._or_failure, work), must_finish=True)

    def _ask_for_path(
        self,
        question: str,
        default: str,
        write: Callable[[Path], None],
        may_replace: Callable[[Path], bool] = lambda path: False,
    ) -> None:

        def named(text: str | None) -> None:
            if not text:
                return
            path = Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises on an unknown user)
            if path.name and not path.suffix:
                path = path.with_suffix(Path(default).suffix)
            self._unless_kept(
                [path] if os.path.lexists(path) and not may_replace(path) else [], partial(write, path)
            )

        self._app.push_screen(Prompt(question, default), named)
