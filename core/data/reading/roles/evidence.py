"""How strongly a column's header and numbers suggest a role, in points.

Points add up. About three make a reading clearly likelier than another, and `NEVER` rules it out.
"""

import math
import re
from typing import NamedTuple

import numpy as np

from ..spellings import (
    is_duration,
    is_effect_size,
    is_negation,
    is_opposite,
    key,
    known_as,
    spells,
    statistic_in,
    words,
)
from . import relations
from .layouts import SPREAD_ROLES
from .profile import Profile

NEVER = -math.inf
SLIGHT, FAIR, CLEAR, STRONG, DECISIVE = 1, 2, 3, 6, 12


class _Worth(NamedTuple):
    """Of a header. A rare word, such as SE, says more than a common one."""

    spelled: float
    with_a_word: float
    silent: float


_HEADER = {
    **dict.fromkeys(("se", "sd"), _Worth(8, 6, -3)),
    **dict.fromkeys(("variance", "sample_variance"), _Worth(8, 6, -5)),
    **dict.fromkeys(("lower", "upper"), _Worth(5, 4, -2)),
    **dict.fromkeys(("events", "n", "ratio"), _Worth(5, 3, -1)),
    **dict.fromkeys(("margin", "r"), _Worth(7, 6, NEVER)),
    **dict.fromkeys(("value", "group"), _Worth(4, 3, 0)),
    "exposure": _Worth(5, 3, -4),
    "others": _Worth(5, 3, -6),
    "mean": _Worth(7, 3, 0),
}
# By role, and the other statistic that its header names.
_MISNAMED = {
    ("se", "sd"): 4,
    ("margin", "se"): -3,
    ("upper", "se"): -2,
    ("sample_variance", "variance"): 4,
    ("events", "n"): 0,
    ("others", "n"): -4,
    ("exposure", "n"): -4,
    ("value", "n"): -2,
    ("value", "se"): -2,
    ("value", "mean"): 0,
}
_AFFIXES = {"se": ("se",), "sd": ("sd",), "variance": ("var", "v")}
_MOST_HEADERS = 100
_STEM = 3  # letters
# A measurement takes this many values, and a grouping this many groups, where there are the rows for it.
_MANY = 10
# So few codes are a status, even under a plural.
_FEW = 3


def points(*rules: tuple[float, object]) -> float:
    """Of the rules that hold."""
    return sum(worth for worth, holds in rules if holds)


def alone(role: str, column: Profile) -> float:
    """With no regard to the other columns."""
    if not _numbers_allow(role, column):
        return NEVER
    header = _by_header(role, column)
    if role == "group":
        return header + _as_grouping(column)
    silent = header <= 0
    # An age, a dose or a pupil's number only describes the subjects.
    describes = column.suggests("background") or column.mostly_counts_up
    unlikely = role in ("mean", "value", "ratio", "r") or (header <= SLIGHT and role not in ("n", "exposure"))
    codes = column.is_codes and not (role == "value" and column.is_binary)
    unnamed = silent or (header <= SLIGHT and column.distinct <= _FEW)
    measured = _as_measurement(column, silent=silent) if role in ("mean", "value") else 0
    return header + (measured + points((-STRONG, describes and unlikely), (-STRONG, codes and unnamed)))


def _numbers_allow(role: str, column: Profile) -> bool:
    if role == "group":
        return column.could_group and (column.is_codes or not column.is_time)
    if not column.is_numeric:
        return role == "value" and column.is_yes_no
    if role in ("events", "others", "n"):
        return column.is_whole
    if role == "r":
        return not column.is_whole and bool(np.abs(column.numbers).max() <= 1)
    if role == "mean":
        return not (column.is_positive and column.suggests("ratio") and not column.suggests("log"))
    return role in ("value", "lower", "upper") or bool(column.numbers.min() >= 0)


def _by_header(role: str, column: Profile) -> float:
    worth = _HEADER[role]
    if role in {*spells(column.header), known_as(column.header)} or (role == "group" and column.names_groups):
        return worth.spelled
    if role in ("events", "n") and column.suggests("negation"):
        return -DECISIVE
    if role in ("events", "n") and is_duration(column.header):
        return -STRONG
    if column.statistic == role or (column.suggests(role) and (column.statistic in ("", "n") or role == "r")):
        return worth.with_a_word
    if any(each[-1].isdigit() and each[:-1] != role for each in spells(column.header)):
        return NEVER
    if column.statistic:
        return _MISNAMED.get((role, column.statistic), NEVER)
    # A header that has a meaning, and not this one, is worse than one that says nothing.
    if spells(column.header) and role in SPREAD_ROLES:
        return NEVER
    otherwise = points((-STRONG, spells(column.header) and role not in ("group", "value", "n")))
    if role not in ("events", "n"):
        return NEVER if role == "others" and column.suggests("trials") else worth.silent + otherwise
    # Some group's total is not the events, nor are non-responders the trials. A bare total may be anything's.
    subtotal = role == "events" and column.suggests("trials") and key(column.header) != "total"
    if subtotal:
        return -DECISIVE
    if column.suggests("others"):
        return FAIR if role == "events" else -DECISIVE
    return worth.silent + otherwise + points((FAIR, _is_counted(column) and not column.suggests("events")))


def _is_counted(column: Profile) -> bool:
    """What is counted is named in the plural, or by what befell it: awards, relapsed."""
    return column.suggests("events") or re.search(r"..([^s]s|ed)$|count", column.header.lower()) is not None


def _as_grouping(column: Profile) -> float:
    """More groups are likelier, and so are fuller ones."""
    rows_in_each = len(column.cells) / column.distinct
    many = FAIR * min(column.distinct / _MANY, 1) - 1 / column.distinct
    return (many + FAIR * min(math.log2(rows_in_each), 2) - CLEAR) + points(
        (SLIGHT, column.is_text),
        (FAIR, column.stands_in_runs),
        (-STRONG, rows_in_each < 2),
        # Two sets are more often sexes or arms.
        (-CLEAR, column.distinct == 2 or column.suggests("background") or column.is_time),
        (-CLEAR, column.mostly_counts_up),
        (-STRONG, not (column.is_text or column.is_codes or column.names_groups)),
    )


def _as_measurement(column: Profile, *, silent: bool) -> float:
    """It takes many values."""
    too_few = 1 - min(column.distinct / min(_MANY, len(column.cells)), 1)
    return (column.distinct / len(column.cells) / 2 - CLEAR * too_few) + points(
        (SLIGHT, not column.is_whole),
        (-CLEAR, silent and (column.suggests("trials") or (column.is_whole and column.suggests("n")))),
        (-STRONG, silent and column.suggests("sd")),
        (-CLEAR, column.suggests("group") and not column.statistic),
    )


def beside(role: str, column: Profile, outcome_role: str, outcome: Profile) -> float:
    """That it has this role for that outcome, and not for some other."""
    if role == "group":
        # A response usually stands last.
        return NEVER if outcome.is_constant_within(column) else outcome.column / len(outcome.table.header) / 2
    # Any other outcome usually stands just before what describes it.
    step = column.column - outcome.column
    nearness = FAIR / step if step > 0 else SLIGHT / -step
    # A column that is mostly blank beside the outcome does not describe it.
    nearness -= points((STRONG, 2 * column.numbers.size < outcome.numbers.size))
    if outcome_role == "events":
        return nearness + _as_size(role, column, outcome)
    if role == "n":
        own = column.subject == outcome.subject != ""
        another = (
            not own
            and column.subject
            and ("mean", column.subject) in map(statistic_in, column.table.header[:_MOST_HEADERS])
        )
        return nearness / 2 + points((FAIR, own), (-DECISIVE, another), (NEVER, not column.is_positive))
    if role in ("lower", "upper"):
        low, high = (column, outcome) if role == "lower" else (outcome, column)
        return (nearness + belonging(column, outcome)) / 2 if relations.is_mostly_below(low, high) else NEVER
    if not column.statistic and _is_affixed(key(column.header), _AFFIXES.get(role, ()), key(outcome.header)):
        return nearness + _HEADER[role].spelled - _HEADER[role].silent
    return (nearness + belonging(column, outcome)) + points(
        # Only a plain mean has a spread of single observations.
        (-DECISIVE, role in ("sd", "sample_variance") and is_effect_size(outcome.header)),
        (-DECISIVE, role == "sample_variance" and outcome.statistic != "mean"),
    )


def _is_affixed(header: str, affixes: tuple[str, ...], stem: str) -> bool:
    """As selogor is to logor, and vareff to effect."""
    rests = {*map(header.removeprefix, affixes), *map(header.removesuffix, affixes)} - {header}
    return any(rest[:_STEM] == stem[:_STEM] != "" for rest in rests)


def belonging(spread: Profile, estimate: Profile) -> float:
    """X SE, X sd and var_X belong to X. A bare SE may belong to anything."""
    if not spread.statistic:
        unnamed = estimate.statistic and spread.column != estimate.column + 1
        return points((-CLEAR, spread.is_whole), (-FAIR, unnamed))
    ours, whole = spread.subject, "".join(words(estimate.header))
    if ours in (estimate.subject, whole):
        return CLEAR
    if not ours:
        return 0
    theirs = estimate.subject or whole
    return SLIGHT if ours in theirs or theirs in ours or ours[:_STEM] == theirs[:_STEM] else -STRONG


def _as_size(role: str, size: Profile, events: Profile) -> float:
    shared = set(words(events.header)) & set(words(size.header))
    alike = points((SLIGHT, shared or key(events.header)[:2] == key(size.header)[:2]))
    if role == "others":
        pair = words(events.header), words(size.header)
        return alike + points(
            (DECISIVE, is_negation(*pair) or relations.have_planned_totals(events, size)),
            (CLEAR, is_opposite(*pair)),
        )
    if ((size.values == 0) & (events.values > 0)).any():
        return NEVER
    together = relations.rise_together(events, size)
    of_counts = points((FAIR, events.numbers.min() == 0), (FAIR, together))
    if role == "exposure":
        # Beside a time, whole numbers are more often a subject's measurements.
        return (
            alike
            + of_counts
            + points((-STRONG, size.suggests("background") and not (together or _is_counted(events))))
        )
    if not relations.never_exceeds(events, size):
        return NEVER
    planned = points((CLEAR, size.distinct == 1 < events.distinct))
    return alike + min(of_counts + planned + relations.surprise_at_order(events, size), STRONG)
