"""The app's dealings with files: open, paste, save, export and copy."""

import io
import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from textual import events

from partialpool.core.data import examples
from partialpool.core.errors import ColumnsError, InputError
from partialpool.core.scenario import storage
from partialpool.core.scenario.scenario import Scenario

if TYPE_CHECKING:
    from ..output.document import View
    from .app import PartialPool

T = TypeVar("T")
Source = Path | bytes

_FORMATS = {".csv": "csv", ".json": "json", ".md": "markdown", ".txt": "table"}
_MOST_COPIED = 70_000
_EXAMPLE = "Example: eight groups of sizes and means"


class Files:
    def __init__(self, app: "PartialPool") -> None:
        self._app = app
        self._saved_as: Path | None = None
        self._source: tuple[Source, dict[str, Any]] | None = None
        self._latest_load = 0

    def _in_background(
        self,
        work: Callable[[], T],
        then: Callable[[T], None],
        failed: Callable[[InputError], None] | None = None,
    ) -> None:
        def run() -> None:
            try:
                step = partial(then, work())
            except InputError as error:
                step = partial(failed or self._complain, error)
            self._app.post_message(events.Callback(step))

        self._app.run_worker(run, thread=True)

    def _complain(self, error: InputError) -> None:
        self._app.say(str(error), alert=True)

    def choose(self) -> None:
        from .screens.dialogs import Opener

        extras: dict[str, Path | None] = {
            _EXAMPLE: None,
            **{f"Example: {k}": path for k, path in examples.FILES.items()},
        }
        for place, path in enumerate(self._app.autosave.earlier()[:5], 1):
            begun = path.stem.removeprefix("autosave-")[:16].replace("_", " ")
            extras[f"Earlier work {place}, begun {begun}"] = path

        def chosen(answer: Path | str | None) -> None:
            source = extras[answer] if isinstance(answer, str) else answer
            if answer == _EXAMPLE:
                self._app.replace(examples.EIGHT_GROUPS)
            elif source is not None:
                self.open(source, {})

        self._app.push_screen(Opener(list(extras)), chosen)

    def paste(self, text: str, into_cells: Callable[[], None] | None = None) -> None:
        """`into_cells` is one more choice to offer, should the reader need to ask."""
        self.open(text.encode("utf-8-sig", "replace"), {}, into_cells)

    def open(
        self, source: Source, reading: dict[str, Any], into_cells: Callable[[], None] | None = None
    ) -> None:
        self._latest_load += 1
        ticket = self._latest_load

        def work() -> Scenario:
            from partialpool.core.scenario.loading import as_scenario, load

            return as_scenario(
                load(source if isinstance(source, Path) else io.BufferedReader(io.BytesIO(source)), **reading)
            )

        def loaded(scenario: Scenario) -> None:
            if ticket == self._latest_load:
                self._app.replace(scenario, unsaved=isinstance(source, bytes))
                self._source = source, reading

        self._app.say("Reading…")
        self._in_background(work, loaded, partial(self._ask_about_columns, source, reading, into_cells))

    def _ask_about_columns(
        self,
        source: Source,
        reading: dict[str, Any],
        into_cells: Callable[[], None] | None,
        error: InputError,
    ) -> None:
        from .screens.dialogs import Choice

        if not isinstance(error, ColumnsError):
            self._complain(error)
            return
        answers: dict[str, Callable[[], None]] = {
            meaning: partial(self.open, source, reading | {"columns": columns})
            for meaning, columns in error.choices.items()
        }
        answers["name the columns myself"] = partial(self._reread, source, reading, "columns")
        if into_cells:
            answers["keep the table, and put these in its cells from the cursor on"] = into_cells

        def chosen(index: int | None) -> None:
            if index is not None:
                list(answers.values())[index]()

        self._app.say("")
        question = error.cause[0].upper() + error.cause[1:] + "."
        self._app.push_screen(Choice(question, list(answers), error.preview), chosen)

    def reread(self, option: str) -> None:
        if self._source is None:
            self._app.say("Open or paste a table first.", alert=True)
        else:
            self._reread(*self._source, option)

    def _reread(self, source: Source, reading: dict[str, Any], option: str) -> None:
        from ..cli.inputs import split_names
        from .screens.dialogs import Prompt

        def answered(text: str | None) -> None:
            if text is not None:
                self.open(source, reading | {option: text if option == "columns" else split_names(text)})

        if option == "columns":
            prompt = Prompt(
                "Columns by name or position, such as group=1,mean=yi,se=SD", reading.get(option, "")
            )
        else:
            prompt = Prompt(
                "Columns to use as covariates, such as age,factor(site)", ",".join(reading.get(option, ()))
            )
        self._app.push_screen(prompt, answered)

    def save(self) -> None:
        def write(path: Path) -> None:
            scenario = self._app.scenario
            self._write(path, lambda: [storage.dumps(scenario)], "Saved")
            self._saved_as = path

        self._ask_for_path(
            "Save the scenario as", str(self._saved_as or "scenario.json"), write, self._saved_as
        )

    def export(self) -> None:
        from ..output.formats import render

        def write(path: Path) -> None:
            if (form := _FORMATS.get(path.suffix.lower())) is None:
                self._app.say(f"Give the file one of these endings: {', '.join(_FORMATS)}.", alert=True)
            elif prepared := self._app.page.for_export():
                self._write(
                    path,
                    lambda: render(prepared.view(), form, plots=True, command=prepared.command()),
                    "Exported",
                )

        self._ask_for_path("Export to a .csv, .json or .md (report) file", f"{self._app.page.NAME}.md", write)

    def copy(self) -> None:
        from ..output.formats import render

        def as_text(view: Callable[[], "View"]) -> str:
            text = ""
            for piece in render(view(), "table"):
                if len(text := text + piece) > _MOST_COPIED:
                    raise InputError("That is too much for a terminal's clipboard; export it with ctrl+e.")
            return text

        def send(text: str) -> None:
            self._app.copy_to_clipboard(text)
            self._app.say("Sent to the terminal (OSC 52), which may ignore it. ctrl+e writes a file.")

        if prepared := self._app.page.for_export():
            self._in_background(partial(as_text, prepared.view), send)

    def _write(self, path: Path, chunks: Callable[[], Iterable[str]], done: str) -> None:
        self._in_background(
            lambda: storage.write_atomically(path, chunks()), lambda _: self._app.say(f"{done} {path}.")
        )

    def _ask_for_path(
        self, question: str, default: str, write: Callable[[Path], None], ours: Path | None = None
    ) -> None:
        from .screens.dialogs import Choice, Prompt

        def named(text: str | None) -> None:
            if not text:
                return
            path = Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises on an unknown user)
            if path.name and not path.suffix:
                path = path.with_suffix(Path(default).suffix)
            if os.path.lexists(path) and path != ours:
                confirm = Choice(f"{path} exists.", ["keep it, and write nothing", "replace it"])
                self._app.push_screen(confirm, lambda index: write(path) if index else None)
            else:
                write(path)

        self._app.push_screen(Prompt(question, default), named)
