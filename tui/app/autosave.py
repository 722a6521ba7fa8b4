"""Unsaved work, kept in the user's state folder. Each running copy holds a lock on the files it writes."""

import contextlib
import os
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_state_path
lazy from filelock import BaseFileLock, FileLock, Timeout

from partialpool.core.errors import InputError
from partialpool.core.scenario import storage
from partialpool.core.scenario.scenario import Scenario
from partialpool.core.scenario.storage import SourceFile

from ..output.writing import write_atomically

_PAUSE_BETWEEN_WRITES = 0.2


class Kept(NamedTuple):
    """A scenario, and the file that holds whatever was left out of its table."""

    scenario: Scenario
    source: SourceFile | None = None

    def text(self) -> str:
        return storage.dumps(self.scenario, self.source)


class Autosave:
    """Writes on a thread of its own, so that a slow disk never holds up a key."""

    def __init__(self, folder: Path | None = None, *, on: bool = True) -> None:
        self.folder, self.on = folder or user_state_path("partialpool"), on
        self.report: Callable[[], object] = lambda: None
        self.problem = ""
        self._locks: dict[Path, BaseFileLock] = {}
        self._pending: dict[Path, Kept | None] = {}
        # The first guards what is pending, and the second the files.
        self._guard, self._disk = threading.Lock(), threading.RLock()
        self._wake, self._closing = threading.Event(), threading.Event()
        self._writer = threading.Thread(target=self._write_forever, daemon=True)
        self._writer.start()

    def new_path(self) -> Path:
        return self.folder / f"autosave-{time.strftime('%Y-%m-%d_%H.%M')}-{os.urandom(4).hex()}.json"

    def listing(self) -> list[Path]:
        """Everything kept, damaged or not, the newest first."""
        try:
            paths = [path for path in self.folder.glob("autosave-*") if path.suffix in (".json", ".damaged")]
            return sorted(paths, key=lambda path: path.stat().st_mtime_ns, reverse=True)
        except OSError:
            return []

    def read(self, path: Path) -> Kept:
        try:
            return Kept(*storage.loads_with_source(path.read_bytes()))
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None

    def claim(self, path: Path) -> bool:
        """Whether this copy may write the file, which it may unless another holds it."""
        with self._disk:
            if path not in self._locks:
                lock = FileLock(path.with_suffix(".lock"), mode=0o600, blocking=False, thread_local=False)
                try:
                    lock.acquire()
                except Timeout:
                    return False
                self._locks[path] = lock
            return True

    def recover(self) -> tuple[tuple[Path, Kept] | None, str]:
        """Take over the newest work that no running copy holds, and say what else was found."""
        said = ""
        for path in self.listing() if self.on else ():
            with contextlib.suppress(OSError):
                if path.suffix == ".json" and self.claim(path):
                    data = path.read_bytes()
                    try:
                        return (path, Kept(*storage.loads_with_source(data))), said
                    except storage.NewerVersionError:
                        said = f"{path.name} is from a newer partialpool, and was left alone. "
                    except InputError:
                        aside = path.rename(path.with_suffix(".damaged"))
                        said = f"A damaged autosave was set aside as {aside}. "
        return None, said

    def keep(self, path: Path, kept: Kept | None) -> None:
        """None removes what was kept there."""
        if self.on:
            with self._guard:
                self._pending[path] = kept
            self._wake.set()

    def delete(self, path: Path) -> None:
        try:
            with self._disk:
                if not self.claim(path):
                    raise InputError(f"{path.name} is in use by another copy of partialpool")
                with self._guard:
                    self._pending.pop(path, None)
                path.unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"cannot delete {path}: {error.strerror}") from None

    def close(self) -> None:
        self._closing.set()
        self._wake.set()
        self._writer.join()
        self.report = lambda: None
        self._write_pending()
        for lock in self._locks.values():
            lock.release()
            with contextlib.suppress(OSError):
                Path(lock.lock_file).unlink()
        self._locks.clear()

    def _write_forever(self) -> None:
        while self._wake.wait() and not self._closing.is_set():
            self._wake.clear()
            self._write_pending()
            if self._closing.wait(_PAUSE_BETWEEN_WRITES):
                return

    def _write_pending(self) -> None:
        with self._disk:
            with self._guard:
                pending, self._pending = self._pending, {}
            problem = "" if pending else self.problem
            for path, kept in pending.items():
                try:
                    self._write(path, kept)
                except (OSError, InputError) as error:
                    problem = f"Autosave failed; save your work elsewhere with ctrl+s ({error})."
                    with self._guard:
                        self._pending.setdefault(path, kept)
        if problem != self.problem:
            self.problem = problem
            self.report()

    def _write(self, path: Path, kept: Kept | None) -> None:
        if kept is not None:
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            self.claim(path)
            write_atomically(path, [kept.text()])
        elif path in self._locks:
            path.unlink(missing_ok=True)
