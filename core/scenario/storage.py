"""The scenario file."""

import codecs
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from operator import itemgetter

import msgspec

from ..data.forms import FORMS
from ..errors import InputError, listed, quoted
from ..numbers import LARGEST
from ..records import Note
from .kept import KeptResiduals, KeptWithin
from .migrations import MIGRATIONS, Cell
from .options import OPTIONS
from .scenario import Scenario
from .sheet import Sheet

VERSION = 3
MAX_BYTES = 200_000_000
# Kept sums and factors may pass the limit on a single number by this much.
_LARGEST_KEPT = 1e10 * LARGEST
# Half of a surrogate pair, as a JSON escape. It is no character, so it is kept as the text of that escape.
_ESCAPES = re.compile(rb"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.IGNORECASE)


class NewerVersionError(InputError):
    """A sound file that a later release wrote."""


@dataclass(frozen=True)
class SourceFile:
    """A file, and the options that it was read with, as typed."""

    path: str
    options: dict[str, str] = field(default_factory=dict)


class _Header(msgspec.Struct):
    partialpool: int


class _Stored(_Header, forbid_unknown_fields=True, omit_defaults=True):
    form: str = ""
    fields: dict[str, Cell] = {}
    columns: list[str] = []
    covariates: list[str] = []
    reading: str = ""
    brief_reading: str = ""
    outcome: str = ""
    baselines: dict[str, str] = {}
    notes: list[Note] = []
    within: KeptWithin | None = None
    residuals: KeptResiduals | None = None
    skewness_z: float | None = None
    # In an autosave, this stands in for a table that was opened and not edited.
    source: SourceFile | None = None
    rows: list[list[Cell]] = []

    def __post_init__(self) -> None:
        """msgspec checks the types, and reports a ValueError from here as it does its own."""
        if (form := FORMS.get(self.form)) is None:
            raise ValueError(f'"form" must be one of {", ".join(FORMS)}')
        allowed = ("name", *form.column_names, "parent")
        if not set(self.columns) <= set(allowed) or len(set(self.columns)) < len(self.columns):
            raise ValueError(f'"columns" must be among {", ".join(allowed)}, each once')
        if len(set(self.covariates)) < len(self.covariates):
            raise ValueError('"covariates" must each have a name of their own')
        width = len(self.columns) + len(self.covariates)
        for place, row in enumerate(self.rows, 1):
            if len(row) != width:
                raise ValueError(f'row {place} of "rows" does not have a cell for each column')
        if within := self.within:
            shaped = self.covariates and {len(row) for row in within.factor} == {len(self.covariates) + 1}
            leftovers = (within.leftovers or {}).values()
            bounded = all(0 <= number <= _LARGEST_KEPT**2 for number in chain(*leftovers))
            if not (shaped and bounded and _bounded(chain(*within.factor))):
                raise ValueError('"within" must hold rows of numbers, one more than the covariates')
        if self.residuals and not _bounded(self.residuals.value):
            raise ValueError('"residuals" must hold values within the limits')


def _bounded(numbers: Iterable[float]) -> bool:
    return all(abs(number) <= _LARGEST_KEPT for number in numbers)


def dumps(scenario: Scenario, source: SourceFile | None = None) -> str:
    """With a line for each key and for each row, so that the file can be read and compared."""
    sheet = scenario.sheet
    stored = _Stored(
        partialpool=VERSION,
        form=sheet.form.name,
        fields={name: text for name, text in scenario.fields.items() if text},
        columns=sheet.headers[: sheet.first_covariate],
        covariates=list(sheet.covariates),
        reading=sheet.reading,
        brief_reading=sheet.brief_reading,
        outcome=sheet.outcome,
        baselines=dict(sheet.baselines),
        notes=list(sheet.notes),
        within=sheet.within,
        residuals=sheet.residuals,
        skewness_z=sheet.skewness_z,
        source=source,
    )
    encode = json.JSONEncoder(ensure_ascii=False).encode
    lines = [f'  "{key}": {encode(value)}' for key, value in msgspec.to_builtins(stored).items()]
    rows = (
        msgspec.json.Encoder().encode_lines(sheet.rows).decode().removesuffix("\n").replace("\n", ",\n    ")
    )
    lines.append(f'  "rows": [\n    {rows}\n  ]' if rows else '  "rows": []')
    return "{\n" + ",\n".join(lines) + "\n}\n"


def loads(data: bytes) -> Scenario:
    return loads_with_source(data)[0]


def loads_with_source(data: bytes) -> tuple[Scenario, SourceFile | None]:
    stored = _parsed(data)
    form, covariates = FORMS[stored.form], tuple(stored.covariates)
    # A column that the file leaves out is blank: it takes the cell added to the end of each row.
    wanted = ("name", *form.column_names, *{"parent"}.intersection(stored.columns))
    places = [stored.columns.index(name) if name in stored.columns else -1 for name in wanted]
    pick = itemgetter(*places, *range(len(stored.columns), len(stored.columns) + len(covariates)))
    notes = stored.notes
    if unknown := [quoted(name) for name in stored.fields if name not in OPTIONS]:
        notes = [
            *notes,
            Note("unknown-fields", f"Not used, since no option has that name: {listed(unknown)}."),
        ]
    sheet = Sheet(
        rows=tuple(pick([*map(str, row), ""]) for row in stored.rows),
        form=form,
        covariates=covariates,
        nested="parent" in stored.columns,
        within=stored.within,
        residuals=stored.residuals,
        skewness_z=stored.skewness_z,
        reading=stored.reading,
        brief_reading=stored.brief_reading,
        outcome=stored.outcome,
        baselines=tuple(stored.baselines.items()),
        notes=tuple(dict.fromkeys(notes)),
    )
    return Scenario({name: str(text) for name, text in stored.fields.items()}, sheet), stored.source


def _parsed(data: bytes) -> _Stored:
    if len(data) > MAX_BYTES:
        raise InputError("the scenario is past the limit of 200 MB")
    text = _ESCAPES.sub(
        lambda found: b"\\" + found[0] if found[1] else found[0], data.removeprefix(codecs.BOM_UTF8)
    )
    try:
        stored = msgspec.json.decode(text)
        version = msgspec.convert(stored, _Header).partialpool
        if version > VERSION:
            raise NewerVersionError(f"the scenario has version {version}; upgrade partialpool to open it")
        if version < 1:
            raise msgspec.ValidationError("Expected a version of 1 or more - at `$.partialpool`")
        for start in range(version, VERSION):
            stored = MIGRATIONS[start](stored)
        return msgspec.convert(stored, _Stored)
    except msgspec.ValidationError as error:
        raise InputError(f"this is not a scenario that can be read: {error}") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"the scenario is not valid JSON: {error}") from None
