"""Many small fits, shared among the machine's cores."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from typing import Any

# Starting a process costs about as much as this many fits, and past a few more of them gain little.
_FITS_A_PROCESS, _MOST_PROCESSES = 50, 8
_FITS_A_MESSAGE = 25
# Forked processes inherit it, so neither it nor its data are copied to them.
_function: Callable[[int], Any]


def _apply(place: int) -> Any:
    return _function(place)


def on_all_cores(function: Callable[[int], Any], count: int) -> Iterator[Any]:
    """In order. Forking is safe only on Linux."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    if (processes := min(cores, _MOST_PROCESSES, count // _FITS_A_PROCESS)) < 2:
        yield from map(function, range(count))
        return
    global _function
    _function = function
    # ctrl+c is for the parent, which then ends them. They print nothing, so need none of the locks that
    # the progress line's thread may hold at the fork.
    workers = ProcessPoolExecutor(
        processes, multiprocessing.get_context("fork"), signal.signal, (signal.SIGINT, signal.SIG_IGN)
    )
    try:
        yield from workers.map(_apply, range(count), chunksize=_FITS_A_MESSAGE)
    except BrokenProcessPool:
        raise OSError("a process that was fitting segments died, perhaps for lack of memory") from None
    finally:
        workers.shutdown(cancel_futures=True)
