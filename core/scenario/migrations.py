"""Each earlier version of the scenario file, rewritten as the next with its meaning kept."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import msgspec

from ..data.covariates import covariate_of
from ..data.forms import MEANS
from ..records import Note
from .entries import ONE_OR_TWO
from .kept import KeptResiduals

type Cell = str | int | float

_COLUMNS_1 = ["name", "n", "mean", "se", "sd"]


@dataclass
class _Version1:
    fields: dict[str, Cell] = field(default_factory=dict)
    columns: list[str] = field(default_factory=_COLUMNS_1.copy)
    rows: list[list[Cell]] = field(default_factory=list)
    reading: str = ""
    notes: list[Note] = field(default_factory=list)
    within: list[list[float]] | None = None
    residuals: KeptResiduals | None = None


def _from_version_1(stored: Any) -> dict[str, Any]:
    old = msgspec.convert(stored, _Version1)
    own = len(_COLUMNS_1)
    if old.columns[:own] != _COLUMNS_1:
        raise msgspec.ValidationError(f"Expected {', '.join(_COLUMNS_1)}, then covariates - at `$.columns`")
    # Every standard error was known, even beside an n.
    rows = [[*row[:own], "inf" if _has(row, "n") and _has(row, "se") else "", *row[own:]] for row in old.rows]
    fields = {name: str(text) for name, text in old.fields.items()}
    if all(_has(row, "se") for row in old.rows if _has(row, "mean")):
        # It did nothing there.
        fields.pop("own_sd", None)
    for name in ("values", "fixed", "variances", "tau"):
        if ONE_OR_TWO.fullmatch(fields.get(name, "").strip()):
            fields[name] = fields[name].replace(",", " ")
    if fields.get("values") or fields.get("n"):
        # On the Group screen, typed data stood apart from the table.
        if fields.get("tau2") and fields.get("sigma2"):
            fields |= {"what_if_tau2": fields["tau2"], "what_if_sigma2": fields["sigma2"]}
        elif not fields.get("fixed") and (fields.get("values") or fields.get("means")):
            fields["fixed"] = fields.get("mu") or "0"
    return {
        "partialpool": 2,
        "form": MEANS.name,
        "fields": fields,
        "columns": [*_COLUMNS_1, "df"],
        "covariates": old.columns[own:],
        "rows": rows,
        "reading": old.reading,
        "notes": old.notes,
        "within": old.within and {"factor": old.within, "leftovers": _leftovers(old)},
        "residuals": stored.get("residuals"),
    }


def _has(row: list[Cell], column: str) -> bool:
    place = _COLUMNS_1.index(column)
    return place < len(row) and bool(str(row[place]).strip())


def _leftovers(old: _Version1) -> dict[str, tuple[float, float]] | None:
    """Version 1 did not keep each group's squares, but its residuals give them where they cover every row."""
    if (kept := old.residuals) is None:
        return None
    squares, counts = dict.fromkeys(range(len(kept.names)), 0.0), Counter(kept.group)
    for group, value in zip(kept.group, kept.value, strict=False):
        squares[group] = squares.get(group, 0) + value * value
    sizes = {str(row[0]): str(row[1]) for row in old.rows if _has(row, "mean")}
    if sizes != {name: str(counts[group]) for group, name in enumerate(kept.names)}:
        return None
    return {name: (squares[group], counts[group] - 1.0) for group, name in enumerate(kept.names)}


@dataclass
class _Version2:
    fields: dict[str, Cell] = field(default_factory=dict)
    covariates: list[str] = field(default_factory=list)
    residuals: KeptResiduals | None = None


def _from_version_2(stored: dict[str, Any]) -> dict[str, Any]:
    old = msgspec.convert(stored, _Version2)
    skewness_z = old.residuals.unpacked().skewness_z() if old.residuals else None
    # The target was a reliability of 0.8 unless it said otherwise.
    fields = {name: text for name, text in old.fields.items() if str(text).strip()}
    if "goal" in fields:
        fields.setdefault("target", "reliability")
    elif "target" in fields and "budget" not in fields:
        fields["goal"] = "0.8"
    baselines = {covariate_of(name): "(baseline)" for name in old.covariates if "=" in name}
    return stored | {"partialpool": 3, "fields": fields, "skewness_z": skewness_z, "baselines": baselines}


# By the version that each starts from.
MIGRATIONS = {1: _from_version_1, 2: _from_version_2}
