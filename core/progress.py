"""Long jobs say how far they are, to whoever is listening. A listener may raise, to end the job."""

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar

type Listener = Callable[[str, float | None], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(doing: str, share: float | None = None) -> None:
    if listener := _listener.get():
        listener(doing, share)


@contextlib.contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
