"""The scenario file, and writes that leave either the old file or the new one."""

import json
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..numbers import LARGEST
from .scenario import COLUMNS, Scenario, Sheet

VERSION = 1
MAX_BYTES = 200_000_000


class NewerVersionError(InputError):
    """A sound file that a later release wrote."""


def is_scenario(head: bytes) -> bool:
    return head.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{")


def dumps(scenario: Scenario) -> str:
    sheet, encode = scenario.sheet, json.JSONEncoder(ensure_ascii=False).encode
    fields = {name: text for name, text in scenario.fields.items() if text}
    parts = {"partialpool": str(VERSION), "fields": encode(fields), "columns": encode(sheet.columns)}
    parts["rows"] = "[" + ",".join(f"\n    {encode(row)}" for row in sheet.rows) + "\n  ]"
    parts |= {
        name: encode(value)
        for name in ("reading", "notes", "within", "residuals")
        if (value := getattr(sheet, name))
    }
    return "{\n" + ",\n".join(f'  "{name}": {value}' for name, value in parts.items()) + "\n}\n"


def loads(data: bytes) -> Scenario:
    if len(data) > MAX_BYTES:
        raise InputError("the scenario is past the limit of 200 MB")
    try:
        stored = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the scenario is not valid JSON: {error}") from None
    _need(
        isinstance(stored, dict) and type(stored.get("partialpool")) is int, "partialpool", "a version number"
    )
    if stored["partialpool"] > VERSION:
        raise NewerVersionError(
            f"the scenario has version {stored['partialpool']}; upgrade partialpool to open it"
        )
    _need(stored["partialpool"] >= 1, "partialpool", "1")
    fields, columns, rows = (
        stored.get("fields", {}),
        stored.get("columns", list(COLUMNS)),
        stored.get("rows", []),
    )
    _need(
        isinstance(fields, dict) and _all(list(fields.values()), str, int, float), "fields", "names with text"
    )
    covariates = columns[len(COLUMNS) :] if _all(columns, str) else []
    _need(
        columns == [*COLUMNS, *dict.fromkeys(covariates)], "columns", f"{', '.join(COLUMNS)}, then covariates"
    )
    _need(_all(rows, list), "rows", "a list of lists")
    for place, row in enumerate(rows, 1):
        _need(
            len(row) == len(columns) and _all(row, str, int, float),
            "rows",
            f"{len(columns)} cells in row {place}",
        )
    reading, notes = stored.get("reading", ""), stored.get("notes", [])
    _need(isinstance(reading, str), "reading", "text")
    _need(
        _all(notes, list) and all(len(n) == 2 and _all(n, str) for n in notes),
        "notes",
        "pairs of code and text",
    )
    within, residuals = stored.get("within"), stored.get("residuals")
    if within is not None:
        shaped = _all(within, list) and all(len(r) == len(covariates) + 1 and _numbers(r) for r in within)
        _need(
            bool(within and covariates and shaped), "within", "rows of numbers, one more than the covariates"
        )
    _need(
        residuals is None or _are_residuals(residuals), "residuals", "names, group, value and line, as saved"
    )
    cells = tuple(tuple(map(str, row)) for row in rows)
    sheet = Sheet(cells, tuple(covariates), within, residuals, reading, tuple(map(tuple, notes)))
    return Scenario({name: str(value) for name, value in fields.items()}, sheet)


def _need(holds: bool, key: str, what: str) -> None:
    if not holds:
        raise InputError(f'this is not a scenario that can be read: "{key}" must hold {what}')


def _all(items: Any, *kinds: type) -> bool:
    return isinstance(items, list) and set(map(type, items)) <= set(kinds)


def _numbers(items: Any) -> bool:
    return _all(items, int, float) and all(abs(item) <= 1e10 * LARGEST for item in items)


def _are_residuals(stored: Any) -> bool:
    if not isinstance(stored, dict) or stored.keys() != {"names", "group", "value", "line"}:
        return False
    names, group, value, line = (stored[key] for key in ("names", "group", "value", "line"))
    typed = _all(names, str) and _all(group, int) and _numbers(value) and _numbers(line)
    return typed and 0 < len(group) == len(value) == len(line) and set(group) == set(range(len(names)))


def write_atomically(path: Path, chunks: Iterable[str]) -> None:
    """A new file is readable by its owner alone; a replaced one keeps its mode."""
    try:
        path = path.resolve()
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise InputError(f"cannot write {path}: it is read-only, or not a plain file")
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partialpool-") as folder:
            draft = Path(folder) / "draft"
            draft.touch(0o600)
            with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
                file.writelines(chunks)
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                draft.chmod(path.stat().st_mode)
            draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
