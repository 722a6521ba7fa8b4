"""A line on the terminal that says how a long command is getting on."""

import contextlib
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator

from partialpool.core import progress

_QUIET, _BETWEEN_UPDATES = 0.7, 0.2
_ERASE = "\r\x1b[K"


class _Line:
    def __init__(self) -> None:
        self.doing, self.shown, self.since = "Working", False, time.monotonic()
        self.lock, self.finished = threading.Lock(), threading.Event()

    def hear(self, doing: str, share: float | None) -> None:
        self.doing = doing if share is None else f"{doing}: {share:.0%}"

    def keep_showing(self) -> None:
        start = self.since
        while not self.finished.wait(_BETWEEN_UPDATES):
            with self.lock:
                if (now := time.monotonic()) - self.since > _QUIET and not self.finished.is_set():
                    self.shown = True
                    said = f"{_ERASE}{self.doing} ({now - start:.0f} s; ctrl+c stops)"
                    print(said, end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self.shown:
            print(_ERASE, end="", file=sys.stderr, flush=True)
        self.shown, self.since = False, time.monotonic()


def say_aside(sentence: str) -> None:
    """On standard error, in place of the line if that is showing."""
    sys.stderr.write(_ERASE * sys.stderr.isatty() + sentence + "\n")


@contextlib.contextmanager
def showing_progress() -> Iterator[Callable[[Iterable[str]], None]]:
    """Gives a way to write to standard output that does not tangle with the line."""
    if not sys.stderr.isatty():
        yield sys.stdout.writelines
        return
    line = _Line()

    def write(pieces: Iterable[str]) -> None:
        for piece in pieces:
            with line.lock:
                line.erase()
                sys.stdout.write(piece)

    threading.Thread(target=line.keep_showing, daemon=True).start()
    try:
        with progress.listening(line.hear):
            yield write if sys.stdout.isatty() else sys.stdout.writelines
    finally:
        line.finished.set()
        with line.lock:
            line.erase()
