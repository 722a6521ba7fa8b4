"""Unsaved work, kept in the user's state folder. Each running copy holds a lock on a file of its own."""

import fcntl
import os
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from platformdirs import user_state_path

from partialpool.core.errors import InputError
from partialpool.core.scenario import storage
from partialpool.core.scenario.scenario import Scenario

_PAUSE_BETWEEN_WRITES = 0.2


class Autosave:
    """Writes on a thread of its own, so that a slow disk never holds up a key."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or user_state_path("partialpool")
        self.report: Callable[[str], object] = lambda problem: None
        self.problem = ""
        self._path = self._new_path()
        self._locks: dict[Path, BinaryIO] = {}
        self._pending: dict[Path, Scenario] = {}
        self._guard = threading.Lock()
        self._wake, self._closing = threading.Event(), threading.Event()
        self._writer = threading.Thread(target=self._write_forever, daemon=True)
        self._writer.start()

    def _new_path(self) -> Path:
        return self.folder / f"autosave-{time.strftime('%Y-%m-%d_%H.%M')}-{os.urandom(4).hex()}.json"

    def earlier(self) -> list[Path]:
        """Other autosaves, the newest first."""
        try:
            paths = [path for path in self.folder.glob("autosave-*.json") if path != self._path]
            return sorted(paths, key=lambda path: path.stat().st_mtime_ns, reverse=True)
        except OSError:
            return []

    def recover(self) -> tuple[Scenario | None, str]:
        """Take over the newest work that no running copy holds, and say what was found."""
        said = ""
        for path in self.earlier():
            try:
                self._lock(path)
                try:
                    scenario = storage.loads(path.read_bytes())
                except storage.NewerVersionError:
                    said = f"{path.name} is from a newer partialpool, and was left alone. "
                except InputError:
                    said = (
                        f"A damaged autosave was set aside as {path.rename(path.with_suffix('.damaged'))}. "
                    )
                else:
                    self._path = path
                    return scenario, said + "Your last work is back."
            except OSError:
                continue
        return None, said

    def keep(self, scenario: Scenario) -> None:
        with self._guard:
            self._pending[self._path] = scenario
        self._wake.set()

    def start_afresh(self) -> None:
        """Leave the work so far in its file, and keep what follows in another."""
        self._path = self._new_path()

    def close(self) -> None:
        self._closing.set()
        self._wake.set()
        self._writer.join()
        self.report = lambda problem: None
        self._write_pending()
        for path, lock in self._locks.items():
            path.with_suffix(".lock").unlink(missing_ok=True)
            lock.close()
        self._locks.clear()

    def _lock(self, path: Path) -> None:
        if path not in self._locks:
            lock = os.fdopen(os.open(path.with_suffix(".lock"), os.O_WRONLY | os.O_CREAT, 0o600), "wb")
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError:
                lock.close()
                raise
            self._locks[path] = lock

    def _write_forever(self) -> None:
        while self._wake.wait() and not self._closing.is_set():
            self._wake.clear()
            self._write_pending()
            if self._closing.wait(_PAUSE_BETWEEN_WRITES):
                return

    def _write_pending(self) -> None:
        with self._guard:
            pending, self._pending = self._pending, {}
        problem = "" if pending else self.problem
        for path, scenario in pending.items():
            try:
                self.folder.mkdir(0o700, parents=True, exist_ok=True)
                self._lock(path)
                storage.write_atomically(path, [storage.dumps(scenario)])
            except (OSError, InputError) as error:
                problem = f"Autosave failed; save your work elsewhere with ctrl+s ({error})."
                with self._guard:
                    self._pending.setdefault(path, scenario)
        if problem != self.problem:
            self.problem = problem
            self.report(problem)
