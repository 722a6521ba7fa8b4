"""What the user said about a table: `--columns` and `--covariates`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...errors import field_error, quoted
from ..covariates import MAX_COLUMNS
from .cells import DECIMAL_MARKS
from .spellings import ROLES, key

_OPTIONS = {"spelling": ("loose", "exact"), "decimal": tuple(DECIMAL_MARKS), "totals": ("skip", "keep")}


@dataclass(frozen=True)
class Instructions:
    """What the user said. A role given an empty name is to have no column."""

    roles: Mapping[str, str]
    options: Mapping[str, str]
    covariates: Mapping[str, bool]  # whether each must be a category

    @classmethod
    def parse(cls, columns: str, covariates: Sequence[str]) -> "Instructions":
        roles, options = {}, {}
        for item in filter(str.strip, re.split(r",(?=[^,]*=)", columns)):
            role, equals, name = (part.strip() for part in item.partition("="))
            role = role.lower()
            if equals and role in ROLES:
                roles[role] = name
            elif equals and (role == "sheet" or name in _OPTIONS.get(role, ())):
                options[role] = name
            else:
                raise field_error(
                    "columns", f"{quoted(item)} is not ROLE=COLUMN, with a role from {', '.join(ROLES)}"
                )
        if len(covariates) > MAX_COLUMNS:
            raise field_error("covariates", f"the limit is {MAX_COLUMNS} columns")
        terms = {}
        for term in map(str.strip, covariates):
            factor = re.fullmatch(r"factor\((.*)\)", term)
            if (name := factor[1] if factor else term) in terms:
                raise field_error(
                    "covariates", f"{quoted(name)} is given twice, and is collinear with itself"
                )
            terms[name] = bool(factor)
        return cls(roles, options, terms)

    def names(self, cell: str) -> str | None:
        """The cell, if it is a column that the user named."""
        named = (*self.roles.values(), *self.covariates)
        return cell if any(key(cell) == key(name) != "" and not name.isdigit() for name in named) else None

    def extended(self, choices: Mapping[str, str]) -> dict[str, str]:
        """Each choice, together with what the user has said so far."""
        said = {**self.roles, **self.options}
        return {
            meaning: ",".join(
                [*(f"{k}={v}" for k, v in said.items() if f",{k}=" not in f",{choice}"), choice]
            )
            for meaning, choice in choices.items()
        }
