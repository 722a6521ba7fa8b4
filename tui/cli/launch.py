"""Starting the app from the command line."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from partialpool.core.data.examples import EIGHT_GROUPS
from partialpool.core.errors import InputError
from partialpool.core.scenario.scenario import Scenario

from ..app.autosave import Autosave
from .inputs import reading_options

_NO_TERMINAL = (
    "the app needs a terminal; for results without one, try partialpool pool FILE, or partialpool --help"
)
_MOST_PIPED = 250_000_000


def launch(options: Namespace) -> int:
    if not sys.stdout.isatty():
        raise InputError(_NO_TERMINAL)
    reading = reading_options(options)
    source: Path | bytes | None = None
    if options.file not in (None, "-"):
        source = Path(options.file)
        if not os.path.exists(source):  # noqa: PTH110 (Path.exists raises on a name that is too long)
            raise InputError(f"there is no file or command {options.file!r}; see partialpool --help")
    if not sys.stdin.isatty():
        source = source or _piped() or None
        _take_keys_from_terminal()

    from ..app.app import PartialPool
    from ..app.files import Files

    autosave = Autosave()
    first: Callable[[Files], None] | None = None
    if source is None:
        recovered, greeting = autosave.recover()
        scenario = recovered or EIGHT_GROUPS
    else:
        scenario, greeting, first = Scenario(), "", lambda files: files.open(source, reading)
    app = PartialPool(scenario, autosave, greeting, first)
    try:
        # With the mouse left to the terminal, text can be selected and copied as usual.
        app.run(mouse=False)
    finally:
        autosave.close()
    if autosave.problem:
        from partialpool.core.scenario.storage import dumps

        print(
            f"Your work could not be saved. Here it is, to keep as a .json file:\n{dumps(app.scenario)}",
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
