"""The `partialpool` command: runs one calculation, or opens the app."""

import contextlib
import io
import os
import sys
from collections.abc import Sequence
from typing import TextIO
lazy from importlib.metadata import version

from partialpool.core.errors import InputError

from .. import text
from .waiting import showing_progress
lazy from .commands import run
lazy from .grammar import APP, parse
lazy from .launch import launch


def main(arguments: Sequence[str] | None = None) -> int:
    # Our matrices are tiny, so a pool of BLAS threads costs start-up time and saves none.
    # NumPy reads this as it loads, so whatever imports it is lazy here.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Figures go to files. A notebook's backend, inherited from it, would stop matplotlib from loading.
    os.environ.pop("MPLBACKEND", None)
    words = list(sys.argv[1:] if arguments is None else arguments)
    text.ascii_only = "--ascii" in words or text.lacks_utf8(sys.stdout)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = _run(words)
        sys.stdout.flush()
        return status
    except InputError as error:
        _say(f"partialpool: {error}", sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # Python would otherwise fail again, aloud, when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 141
        _say(f"partialpool: {error}", sys.stderr)
        return 1


def _say(message: str, stream: TextIO) -> None:
    print("\n".join(map(text.printable, message.split("\n"))), file=stream)


def _run(words: list[str]) -> int:
    try:
        with contextlib.redirect_stdout(io.StringIO()) as help_text:
            invocation = parse(words)
    except SystemExit:
        _say(help_text.getvalue().rstrip(), sys.stdout)
        return 0
    if invocation.command != APP:
        if (
            invocation.flags.get("format") == "csv"
            and isinstance(sys.stdout, io.TextIOWrapper)
            and not sys.stdout.isatty()
        ):
            # A data file keeps its names whatever the terminal can show.
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        with showing_progress() as write:
            write(run(invocation, words))
    elif invocation.version:
        print(f"partialpool {version('partialpool')}")
    else:
        return launch(invocation)
    return 0
