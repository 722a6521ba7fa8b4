"""Writes that leave either the old file or the new one."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from partialpool.core.errors import InputError


def write_atomically(path: Path, chunks: Iterable[str] | bytes) -> None:
    """A new file is readable by its owner alone; a replaced one keeps its mode."""
    try:
        path = path.resolve()
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise InputError(f"cannot write {path}: it is read-only, or not a plain file")
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partialpool-") as folder:
            draft = Path(folder) / "draft"
            draft.touch(0o600)
            with draft.open("wb") as file:
                if isinstance(chunks, bytes):
                    file.write(chunks)
                else:
                    file.writelines(chunk.encode(errors="backslashreplace") for chunk in chunks)
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                draft.chmod(path.stat().st_mode)
            draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
