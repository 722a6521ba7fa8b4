"""The level of a table's bounds or margins, from wherever the table states it."""

import math
import re
from collections.abc import Mapping

import numpy as np

from ....errors import InputError, field_error
from ....numbers import percent
from ....numerics.arrays import Array
from ..asking import Doubt
from ..spellings import CENSUS_MARGIN, level_in, quantile_bounds, word
from .assignment import Assignment
from .profile import Profile

_USUAL = (0.5, 0.66, 0.68, 0.8, 0.85, 0.89, 0.9, 0.94, 0.95, 0.975, 0.98, 0.99, 0.995, 0.999)
_ABOUT_INTERVALS = re.compile(
    r"confidence|credible|interval|bounds|limits|margin|\b(ci|cri|cl|moe)s?\b", re.IGNORECASE
)
_AS_PERCENT = re.compile(r"(?<![\d.])([5-9]\d(?:[.,]\d+)?) ?(?:%|percent)")
_AS_SHARE = re.compile(r"level\D{0,10}(0?[.,][5-9]\d*)", re.IGNORECASE)
_AS_ALPHA = re.compile(r"(?:alpha|α)\D{0,10}?(0?[.,][0-4]\d*)", re.IGNORECASE)
_COVERAGE_FACTOR = re.compile(r"(?<![a-z])k[ _]?[=:≈]?[ _]?([1-9](?:[.,]\d+)?)(?!\d)", re.IGNORECASE)
_CENSUS_HEADER = re.compile(rf"^geo_?id$|!!|{CENSUS_MARGIN}", re.IGNORECASE)
_CENSUS_LEVEL = {"it is 90%, as in the US Census Bureau's tables": {"bounds_level": "0.9"}}
_OFFERED_LEVELS = {
    "the level is 95%": {"bounds_level": "0.95"},
    **_CENSUS_LEVEL,
    "they are twice the standard error (k = 2)": {"bounds_level": "0.9545", "bounds": "normal"},
}


def _as_levels(numbers: Array, header: str) -> Array:
    return 1 - numbers if word(header) == "alpha" else np.where(numbers > 1, numbers / 100, numbers)


def holds_levels(profile: Profile) -> bool:
    return profile.is_numeric and bool(
        np.isin(_as_levels(profile.numbers, profile.header).round(6), _USUAL).all()
    )


def stated_level(assignment: Assignment, values: Mapping[str, Array]) -> Array | None:
    """One level, or one for each row. None where the table has neither bounds nor margins."""
    given, table = assignment.said.bounds_level, assignment.table
    roles = [role for role in ("lower", "upper", "margin") if role in assignment.roles]
    if not roles or ("k" in values and roles == ["margin"]):
        if roles and given is not None:
            raise field_error("bounds_level", "cannot be used, since the coverage factor k takes its place")
        if assignment.said.roles.get("level"):
            raise field_error("columns", "level cannot be used without bounds or margins that need it")
        assignment.roles.pop("level", None)
        return None
    if given is not None:
        if assignment.said.roles.get("level"):
            raise field_error("bounds_level", "cannot be used with a column of levels")
        assignment.roles.pop("level", None)
        return np.array([given])
    if "level" in values:
        levels = _as_levels(values["level"], assignment.header("level"))
        if ((levels <= 0) | (levels >= 1)).any():
            raise InputError(f"column {assignment.label('level')} must hold levels, such as 0.95 or 95")
        return levels
    headers = [assignment.header(role) for role in roles]
    if quantiles := quantile_bounds(headers):
        return np.array([quantiles[2]])
    stated = {level for header in headers if (level := level_in(header) or _from_factor(header))}
    stated = stated or {
        level for remark in table.remarks for level in _levels_in_remark(remark, margin="margin" in roles)
    }
    if len(stated) > 1:
        choices = {f"it is {percent(level)}": {"bounds_level": f"{level:.10g}"} for level in sorted(stated)}
        raise Doubt("the table states more than one level", choices)
    if not stated and "margin" in roles and not values.keys() & {"se", "variance", "lower"}:
        raise Doubt(
            f"the table does not say at what level the margins in column {assignment.label('margin')} are",
            (_CENSUS_LEVEL if any(map(_CENSUS_HEADER.search, table.header)) else {}) | _OFFERED_LEVELS,
        )
    if not stated and "margin" in roles and "margin" not in assignment.said.roles:
        # Another column gives the standard error, and without a level this one cannot check it.
        del assignment.roles["margin"]
    return np.array([stated.pop() if stated else 0.95])


def states_factor(assignment: Assignment) -> bool:
    """Whether the margins are k standard errors by the table's own word, and so not Student's t."""
    return (
        "margin" in assignment.roles
        and assignment.said.bounds_level is None
        and any(map(_from_factor, (assignment.header("margin"), *assignment.table.remarks)))
    )


def _from_factor(text: str) -> float | None:
    found = _COVERAGE_FACTOR.search(text)
    level = math.erf(float(found[1].replace(",", ".")) / math.sqrt(2)) if found else 0
    return level if 0 < level < 1 else None


def _levels_in_remark(remark: str, *, margin: bool) -> list[float]:
    if margin and (level := _from_factor(remark)):
        return [level]
    # A row of its own above the header may hold nothing but "90%".
    if not (_ABOUT_INTERVALS.search(remark) or not _AS_PERCENT.sub("", remark).strip()):
        return []
    percents = [float(found.replace(",", ".")) / 100 for found in _AS_PERCENT.findall(remark)]
    shares = [float(found.replace(",", ".")) for found in _AS_SHARE.findall(remark)]
    alphas = [float(found.replace(",", ".")) for found in _AS_ALPHA.findall(remark)]
    return percents or shares or [round(1 - alpha, 9) for alpha in alphas if alpha]
