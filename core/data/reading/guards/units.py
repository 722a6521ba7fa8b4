"""A spread must be in its mean's unit, and the headers may say that it is not."""

import re

import numpy as np

from ....errors import field_error
from ...forms import Values
from ..asking import Choice, Doubt
from ..roles.assignment import Assignment
from ..spellings import level_in

# The spreads that may be given as a percentage of the mean.
SCALES = ("se", "sd", "margin")
_RELATIVE = re.compile(
    r"(?<![a-z])(rel|relative|rsd|rse|cv|pct|percent)(?![a-z])|(?<![\d ]) *%", re.IGNORECASE
)
# In u(x) the brackets name the quantity, and in "(95% CI)" or "(k=2)" the level.
_BRACKETED = re.compile(r"(?<!^[uU])[(\[]([^\d=()\[\]][^=()\[\]]{0,11})[)\]]")


def _unit(assignment: Assignment, role: str) -> str:
    header = assignment.table.with_unit(assignment.roles[role])
    if _RELATIVE.search(header):
        return "%"
    found = _BRACKETED.search(header)
    return found[1].replace(" ", "") if found and not level_in(found[1]) else ""


def in_one_unit(assignment: Assignment, values: Values) -> Values:
    said, scales = assignment.said.settings.get("units"), [role for role in SCALES if role in values]
    if said == "relative":
        if not scales:
            raise field_error("columns", "units=relative needs a column of errors, sds or margins")
        return {**values, **{role: values[role] * np.abs(values["mean"]) / 100 for role in scales}}
    ours = _unit(assignment, "mean")
    for role in () if said else (*scales, *(bound for bound in ("lower", "upper") if bound in values)):
        theirs = _unit(assignment, role)
        if theirs and theirs != ours and (ours or theirs == "%"):
            choices: dict[str, Choice] = {"they are in one unit": {"units": "same"}}
            if theirs == "%" and role in scales:
                choices = {"it is a percentage of the mean": {"units": "relative"}, **choices}
            cause = f"column {assignment.label(role)} may be in another unit than {assignment.label('mean')}"
            raise Doubt(f"{cause}; if so, convert it", choices)
    return values
