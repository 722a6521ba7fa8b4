"""Which column plays which role, as far as that has been worked out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ....errors import quoted
from ...forms import MEAN, Form
from ...groups import Reading
from ..asking import Choice
from ..instructions import Instructions
from ..sources.columns import NumberReader
from ..sources.labels import Covariate
from ..sources.table import FileTable
from ..spellings import EFFECT_SIZES, ROLES, key, spells, word
from .profile import Profile

# A result names this many of the columns that it did not use, and counts the rest.
_LISTED_UNUSED = 50

_NO_NAMES = frozenset(f"{MEAN.spellings} {EFFECT_SIZES} value values y x r xi k events event".split())


@dataclass
class Assignment:
    table: FileTable
    said: Instructions
    roles: dict[str, int] = field(default_factory=dict)
    # By column: the name that the user gave each covariate.
    covariates: dict[int, str] = field(default_factory=dict)
    # The columns that may name a summary's groups, in order of preference.
    name_candidates: list[int] = field(default_factory=list)
    parent: int | None = None
    raw: bool = False
    form: Form | None = None  # where it is not one of means
    by: list[int] = field(default_factory=list)
    # Where several columns are values: all of them. The first stands in `roles`.
    outcomes: list[int] = field(default_factory=list)
    joined: list[int] = field(default_factory=list)  # the columns that names were made from
    sums: bool = False  # whether rows that share a name are added up

    @cached_property
    def profiles(self) -> list[Profile]:
        return [Profile(self.table, column) for column in range(len(self.table.header))]

    @property
    def free(self) -> list[Profile]:
        return self.without(map(self.profile, self.roles))

    def without(self, used: Iterable[Profile]) -> list[Profile]:
        """The other columns, less those that the user set apart."""
        taken = {
            *(p.column for p in used),
            *self.covariates,
            *self.by,
            *self.outcomes,
            *self.joined,
            self.parent,
        }
        return [profile for profile in self.profiles if profile.column not in taken]

    def profile(self, role: str) -> Profile:
        return self.profiles[self.roles[role]]

    def label(self, role: str) -> str:
        return self.table.label(self.roles[role])

    def handle(self, role: str) -> str:
        return self.table.handle(self.roles[role])

    def header(self, role: str) -> str:
        return self.table.header[self.roles[role]]

    def each_as(self, role: str, profiles: Iterable[Profile]) -> dict[str, Choice]:
        return {f"{p.label} is {ROLES[role][0]}": {role: p.handle} for p in profiles}

    def number_reader(self, columns: Iterable[int]) -> NumberReader:
        return NumberReader(self.table, columns, self.said.settings)

    def covariate_readers(self) -> dict[int, Covariate]:
        spelling = self.said.settings.get("spelling")
        return {
            column: Covariate(
                self.table.label(column),
                name,
                self.said.covariates[name] or column in self.table.categories,
                spelling,
            )
            for column, name in self.covariates.items()
        }

    @property
    def category_orders(self) -> dict[str, Sequence[str]]:
        orders = self.table.categories
        return {self.table.name(column): orders[column] for column in self.covariates if column in orders}

    def by_column(self) -> dict[int, str]:
        kinds = {
            column: "factor" if self.said.covariates[name] else "covariate"
            for column, name in self.covariates.items()
        }
        parent = {} if self.parent is None else {self.parent: "parent"}
        return {column: role for role, column in self.roles.items()} | kinds | parent

    def account(
        self, what: str, uses: Sequence[str], covariates: Mapping[int, Covariate], used: Iterable[int] = ()
    ) -> Reading:
        """Says what was read, what each column was taken for, and which were not used."""
        table = self.table
        if self.parent is not None:
            uses = [*uses, f"{table.label(self.parent)} as the parent"]
        kinds = [
            f"{table.label(column)} as a {'categorical' if covariate.is_category else 'numeric'} covariate"
            for column, covariate in covariates.items()
        ]
        kinds += [f"{table.label(column)} as the segment" for column in self.by]
        sheet = f" from sheet {quoted(table.sheet)}" if table.sheet else ""
        taken = set(used)
        unused = [p.column for p in self.free if p.column not in taken and (p.header or not p.is_empty)]
        rest = (
            f" Not used: column{'s' if unused[1:] else ''} {table.labels(unused, _LISTED_UNUSED)}."
            if unused
            else ""
        )
        obvious = {
            f"{table.label(column)} as {'the group' if role == 'group' and self.raw else ROLES[role][0]}"
            for role, column in self.roles.items()
            if _says_so(table.name(column), role)
        }
        telling = [use for use in (*uses, *kinds) if use.removeprefix("column ") not in obvious]
        briefly = f", with {', '.join(telling)}" if telling else ""
        return Reading(
            f"Read {what}{sheet}, with {', '.join([*uses, *kinds])}.{rest}",
            f"Read {what}{sheet}{briefly}.{rest}",
            "" if self.outcomes else self._outcome(),
        )

    def _outcome(self) -> str:
        named = {role: self.table.with_unit(column).strip() for role, column in self.roles.items()}
        role = next((role for role in ("value", "mean", "events") if role in named), "")
        if not (name := named.get(role, "")) or word(name) == key(name) in _NO_NAMES:
            return ""
        if role != "events":
            return name
        return f"{name} per {named['exposure']}" if "exposure" in named else f"rate of {name}"


def _says_so(header: str, role: str) -> bool:
    """Which arm a column describes is never plain from a spelling alone."""
    return word(header) == role or (role in spells(word(header)) and not role[-1].isdigit())
