"""Saving the scenario, and exporting or copying a screen's results."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from partialpool.core.errors import InputError
from partialpool.core.scenario import storage

from .screens.page import Export, Page
from .workarounds import SteadyApp
from .workspace import Workspace
from .writing import write_atomically

_FORMATS = {".csv": "csv", ".json": "json", ".md": "markdown", ".txt": "table"}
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
        from ..output.formats import render

        def write(path: Path) -> None:
            if (form := _FORMATS.get(path.suffix.lower())) is None:
                self._workspace.say(f"Give the file one of these endings: {', '.join(_FORMATS)}.", alert=True)
            elif prepared := page.for_export():
                self._write(
                    path,
                    lambda: render(prepared.view(), form, plots=True, command=prepared.command()),
                    "Exported",
                )

        self._ask_for_path("Export to a .csv, .json or .md (report) file", f"{page.NAME}.md", write)

    def copy(self, page: Page[Any]) -> None:
        from ..output.formats import render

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
            self._app.in_background(partial(self._workspace.or_complaint, partial(as_text, prepared)))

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

        self._app.in_background(partial(self._workspace.or_complaint, work), must_finish=True)

    def _ask_for_path(
        self,
        question: str,
        default: str,
        write: Callable[[Path], None],
        may_replace: Callable[[Path], bool] = lambda path: False,
    ) -> None:
        from .widgets.dialogs import Choice, Prompt

        def named(text: str | None) -> None:
            if not text:
                return
            path = Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises on an unknown user)
            if path.name and not path.suffix:
                path = path.with_suffix(Path(default).suffix)
            if os.path.lexists(path) and not may_replace(path):
                confirm = Choice(f"{path} exists.", ["keep it, and write nothing", "replace it"])
                self._app.push_screen(confirm, lambda index: write(path) if index else None)
            else:
                write(path)

        self._app.push_screen(Prompt(question, default), named)
