"""What the user said about a table."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ...errors import field_error, quoted
from ...numbers import Number, as_typed, proportion
from ...vocabulary import as_switch, as_text, choice, joined_names, split_names
from ..covariates import MAX_COLUMNS
from ..sequences import as_list
from .asking import Choice
from .spellings import ROLES, key

# Beside the roles, `columns` takes these settings. No choices means any text.
SETTINGS = {
    "wide": ("columns", "rows"),
    "rest": ("unused",),
    "decimal": ("point", "comma"),
    "percent": ("points", "shares"),
    "units": ("same", "relative"),
    "spelling": ("loose", "exact"),
    "totals": ("skip", "keep"),
    "comments": ("skip", "keep"),
    "hidden": ("skip", "keep"),
    "bounds": ("normal", "t", "width"),
    "header": ("first", "none"),
    "binary": ("normal",),
    "sheet": (),
    "first": (),
}


@dataclass(frozen=True)
class Instructions:
    # By role. A role given an empty name is to have no column.
    roles: Mapping[str, str] = field(default_factory=dict)
    settings: Mapping[str, str] = field(default_factory=dict)
    # By name: whether the covariate must be a category.
    covariates: Mapping[str, bool] = field(default_factory=dict)
    bounds_level: float | None = None
    encoding: str | None = None
    by: Sequence[str] = ()  # the columns whose cells each get a fit of their own
    missing: Sequence[str] = ()  # the texts that stand for no value

    @classmethod
    def parse(
        cls,
        columns: str | None = None,
        covariates: str | Sequence[str] | None = None,
        bounds_level: Number | None = None,
        encoding: str | None = None,
        as_normal: bool = False,
        by: str | Sequence[str] | None = None,
        missing: str | float | Sequence[str | float] | None = None,
    ) -> Instructions:
        said = {"binary": "normal"} if as_switch(as_normal, "as_normal") else {}
        roles = "" if columns is None else as_text(columns, "columns")
        for item in filter(str.strip, re.split(r",(?=[^,]*=)", roles)):
            name, equals, text = (part.strip() for part in item.partition("="))
            name = name.lower()
            if not equals or name not in (*ROLES, *SETTINGS):
                raise field_error(
                    "columns", f"{quoted(item)} is not ROLE=COLUMN, with a role from {', '.join(ROLES)}"
                )
            if SETTINGS.get(name):
                text = choice(text, SETTINGS[name], f"columns, {name}")
            if said.setdefault(name, text) != text:
                raise field_error(
                    "columns", f"{name} is given twice, as {quoted(said[name])} and {quoted(text)}"
                )
        return cls(
            roles={name: text for name, text in said.items() if name in ROLES},
            settings={name: text for name, text in said.items() if name in SETTINGS},
            covariates=_terms(list(map(str, as_list(covariates)))),
            bounds_level=None if bounds_level is None else proportion(bounds_level, "bounds_level"),
            encoding=None if encoding is None else as_text(encoding, "encoding"),
            by=list(map(str, as_list(by))),
            missing=list(map(str, as_list(missing))),
        )

    @property
    def rest_unused(self) -> bool:
        return "rest" in self.settings

    def names(self, cell: str) -> str | None:
        """The cell, if it is a column that the user named."""
        named = (*self.roles.values(), *self.covariates, *self.by)
        return cell if any(key(cell) == key(name) != "" and not name.isdigit() for name in named) else None

    def with_choice(self, chosen: Choice) -> Instructions:
        covariates = dict(self.covariates)
        covariates |= {chosen[kind]: kind == "factor" for kind in ("covariate", "factor") if kind in chosen}
        return replace(
            self,
            roles={**self.roles, **{name: text for name, text in chosen.items() if name in ROLES}},
            settings={**self.settings, **{name: text for name, text in chosen.items() if name in SETTINGS}},
            covariates=covariates,
            bounds_level=float(chosen["bounds_level"]) if "bounds_level" in chosen else self.bounds_level,
            encoding=chosen.get("encoding", self.encoding),
            missing=[*self.missing, *split_names(chosen["missing"])] if "missing" in chosen else self.missing,
        )

    def as_typed(self) -> dict[str, str]:
        terms = [f"factor({name})" if factor else name for name, factor in self.covariates.items()]
        return {
            "columns": ",".join(f"{name}={text}" for name, text in {**self.roles, **self.settings}.items()),
            "covariates": joined_names(terms),
            "bounds_level": "" if self.bounds_level is None else as_typed(self.bounds_level),
            "encoding": self.encoding or "",
            "missing": joined_names(self.missing),
        }


def _terms(covariates: Sequence[str]) -> dict[str, bool]:
    if len(covariates) > MAX_COLUMNS:
        raise field_error("covariates", f"the limit is {MAX_COLUMNS} columns")
    terms: dict[str, bool] = {}
    for term in map(str.strip, covariates):
        factor = re.fullmatch(r"factor\((.*)\)", term)
        name = factor[1] if factor else term
        terms[name] = bool(factor) or terms.get(name, False)
    return terms
