"""Starting the app from the command line."""

import os
import sys
from pathlib import Path

from partialpool.core.errors import InputError
from partialpool.core.scenario.example import EIGHT_GROUPS
from partialpool.core.scenario.options import OPTIONS, Destination, passed_to
from partialpool.core.scenario.scenario import Scenario

from ..app.app import PartialPool
from ..app.autosave import Autosave
from ..app.workspace import Source, Workspace
from .grammar import Invocation
from .requests import entries_of

_NO_TERMINAL = (
    "the app needs a terminal; for results without one, try partialpool pool FILE, or partialpool --help"
)
_MOST_PIPED = 250_000_000


def launch(invocation: Invocation) -> int:
    if not sys.stdout.isatty():
        raise InputError(_NO_TERMINAL)
    entries = entries_of(invocation)
    data: Path | bytes | None = None
    if invocation.file not in (None, "-"):
        data = Path(invocation.file)
        if not os.path.exists(data):  # noqa: PTH110 (Path.exists raises on a name that is too long)
            raise InputError(f"there is no file or command {invocation.file!r}; see partialpool --help")
    if not sys.stdin.isatty():
        data = data or _piped() or None
        _take_keys_from_terminal()
    reading = {name: entries[name] for name in passed_to(Destination.READ) if name in entries}
    if reading and data is None:
        raise InputError(f"{OPTIONS[next(iter(reading))].flag} cannot be used without a FILE")

    workspace = Workspace(Scenario() if data else EIGHT_GROUPS, Autosave(on="no_autosave" not in entries))
    if data is None:
        workspace.recover()
    app = PartialPool(workspace, Source(data, reading) if data else None)
    try:
        app.run_on_terminal()
    finally:
        workspace.autosave.close()
    if workspace.autosave.problem and (kept := workspace.worth_keeping()):
        print(
            f"Your work could not be saved. Here it is, to keep as a .json file:\n{kept.text()}",
            file=sys.stderr,
        )
    return app.return_code or 0


def _piped() -> bytes:
    """Held whole, since the reader may have to ask about its columns and read it again."""
    data = sys.stdin.buffer.read(_MOST_PIPED + 1)
    if len(data) > _MOST_PIPED:
        raise InputError("the app takes at most 250 MB from a pipe; name the file instead")
    return data


def _take_keys_from_terminal() -> None:
    try:
        os.dup2(os.open("/dev/tty", os.O_RDWR), 0)
    except OSError:
        raise InputError(_NO_TERMINAL) from None
