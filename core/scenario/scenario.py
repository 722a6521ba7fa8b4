"""A scenario: the options and the table of groups exactly as typed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from ..analysis.checked import CheckedFit
from ..data.groups import Groups
from ..vocabulary import joined_names
from .entries import Entries
from .request import Request
from .sheet import Sheet


@dataclass(frozen=True, eq=False)
class Scenario:
    fields: Mapping[str, str] = field(default_factory=dict)
    sheet: Sheet = field(default_factory=Sheet)

    @property
    def entries(self) -> Entries:
        return Entries(self.fields)

    @property
    def apart(self) -> list[str]:
        return list(self.entries.value("apart") or ())

    def with_field(self, name: str, text: str) -> Scenario:
        return replace(self, fields={**self.fields, name: text})

    def with_sheet(self, sheet: Sheet) -> Scenario:
        """A group set apart stays so when it is renamed, and is forgotten when it is deleted."""
        if not (apart := self.apart):
            return replace(self, sheet=sheet)
        return replace(self.with_field("apart", joined_names(sheet.followed(apart, self.sheet))), sheet=sheet)

    def request(self, flags: Mapping[str, str] | None = None, given: Collection[str] = ()) -> Request:
        """`flags` are entries that override the fields, from the options `given`."""
        table = (lambda: self.sheet.groups) if self.sheet.used_rows else None
        return Request(Entries({**self.fields, **(flags or {})}), table, frozenset(given))

    def fit(self) -> CheckedFit:
        return self.request().fit()


def as_scenario(loaded: Groups | Scenario) -> Scenario:
    if isinstance(loaded, Scenario):
        return loaded
    return Scenario({"approximate": "yes"} if loaded.approximated else {}, Sheet.of(loaded))
