"""The readings that a table's structure suggests, the likeliest first.

Each layout is tried with each column as its outcome, and with the columns that go best with that.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from heapq import nlargest
from itertools import product
from operator import attrgetter
from typing import NamedTuple

from ..asking import WIDE_CHOICES, Choice
from ..spellings import word
from . import relations
from .arms import Stacked, sets_of_arms
from .assignment import Assignment
from .evidence import CLEAR, DECISIVE, NEVER, SLIGHT, STRONG, alone, beside, points
from .layouts import MEANS_AND_SIZES, OF_GROUPS, RAW_ROWS, STACKED, Layout, layout_of
from .profile import Profile

type Roles = Mapping[str, Profile]

# Readings are looked for among this many columns, and this many of them that hold numbers.
_MOST_COLUMNS, _MOST_NUMBERS = 100, 40
# For each role beside an outcome, this many columns are tried.
_RUNNERS_UP = 3
# Of one set of arms' readings, this many are weighed further.
_MOST_OF_A_SET = 8
# The roles that any reading may have beside its own.
_EXTRAS = ("group", "weight", "repeats", "arm", "df", "level", "k")
_ERRORS = ("se", "variance", "lower", "margin")
_LEAST_PLAUSIBLE = -4
_MANY_LEFT_OVER = 3  # columns
# As a share of their width: no interval's centre is this far from its estimate.
_ASKEW = 0.25


class Candidate(NamedTuple):
    evidence: float
    layout: Layout | None  # a wide table has none
    roles: Roles  # the outcome first
    explains: Collection[Profile] = ()  # the columns that follow from these
    certain: bool = False  # by the headers of two arms
    wide: str = ""

    @property
    def offer(self) -> tuple[str, Choice]:
        if not self.layout:
            return next(each for each in WIDE_CHOICES.items() if each[1]["wide"] == self.wide)
        meaning = self.layout.meaning.format_map({role: each.label for role, each in self.roles.items()})
        group_first = sorted(self.roles, key=lambda role: role != "group")
        return meaning, {role: self.roles[role].handle for role in group_first}

    @property
    def outcome(self) -> Profile:
        return next(iter(self.roles.values()))

    @property
    def is_own_estimate(self) -> bool:
        """Of an outcome, with an error or bounds that the headers name and that nearly every row has."""
        errors = [p for role, p in self.roles.items() if role == p.statistic and role in _ERRORS]
        if not errors or self.evidence < STRONG or self.outcome.suggests("background"):
            return False
        return errors[0].numbers.size >= relations.NEARLY_ALL * len(errors[0].rows)

    def could_replace(self, first: Candidate) -> bool:
        """One that is far behind the first is no real alternative, unless it is about the same outcome."""
        same_outcome = bool(self.roles) and next(iter(self.roles.items())) in first.roles.items()
        return self.evidence >= min(first.evidence / (3 if same_outcome else 2), first.evidence - CLEAR)


def ranked(assignment: Assignment, named: Mapping[str, int]) -> list[Candidate]:
    """Those that keep the roles that the user `named`, and give none that the user refused."""
    given = {role: assignment.profiles[column] for role, column in named.items()}
    fixed = {role: column for role, column in given.items() if role not in _EXTRAS}
    refused = {role for role, name in assignment.said.roles.items() if not name}
    free = assignment.without(given.values())[:_MOST_COLUMNS]
    numbers = [p for p in free if p.could_be_measured][:_MOST_NUMBERS]
    numbers = sorted([*numbers, *(p for p in fixed.values() if p.is_numeric)], key=lambda p: p.column)
    arms = list(_of_arms(numbers, named_rows=any(p.names_rows for p in [*free, *given.values()])))
    # A ratio's standard error is that of its log, so the two are never a mean and its own.
    ratios = [column for each in arms for column in each.explains if column not in given.values()]
    found = [
        each
        for each in (
            *_of_groups(numbers, fixed, OF_GROUPS),
            *arms,
            *_of_observations([*numbers, *(p for p in free if p.is_yes_no)], free, given),
            *_of_replicates(free, by_columns=not given),
        )
        if each.evidence >= _LEAST_PLAUSIBLE
        and fixed.items() <= each.roles.items()
        and refused.isdisjoint(each.roles)
        and each.roles.get("mean") not in ratios
    ]
    found = sorted(_with_counts_and_estimates_in_order(found), key=attrgetter("evidence"), reverse=True)
    return [each for each in found if each.could_replace(found[0])]


def _with_counts_and_estimates_in_order(found: Sequence[Candidate]) -> Iterator[Candidate]:
    """Counts come before an estimate that follows from them. Beside any other, they describe the studies."""
    counts = [each for each in found if "events" in each.roles and each.evidence >= STRONG]
    derived = {column for each in counts for column in each.explains}
    estimates = [each for each in found if each.is_own_estimate and each.outcome not in derived]
    below_counts, below_estimates = (
        max((each.evidence - SLIGHT for each in ahead), default=math.inf) for ahead in (counts, estimates)
    )
    for each in found:
        if "events" in each.roles:
            yield each._replace(evidence=min(each.evidence, below_estimates))
        elif each.roles.get("mean") in derived:
            yield each._replace(evidence=min(each.evidence, below_counts))
        else:
            yield each


def _options(role: str, columns: Sequence[Profile], given: Roles) -> dict[Profile, float]:
    if role in given:
        return {given[role]: STRONG} if given[role] in columns else {}
    return {column: evidence for column in columns if (evidence := alone(role, column)) > NEVER}


def _of_groups(numbers: Sequence[Profile], fixed: Roles, layouts: Sequence[Layout]) -> Iterator[Candidate]:
    """With a row for each."""
    options = cache(lambda role: _options(role, numbers, fixed))

    @cache
    def best(role: str, outcome_role: str, outcome: Profile) -> list[tuple[Profile, float]]:
        scored = [
            (column, evidence + beside(role, column, outcome_role, outcome))
            for column, evidence in options(role).items()
            if column.column != outcome.column
        ]
        return sorted((each for each in scored if each[1] > NEVER), key=lambda each: -each[1])[:_RUNNERS_UP]

    for layout in layouts:
        first, *rest = layout.needs
        for outcome in options(first).items():
            for others in product(*(best(role, first, outcome[0]) for role in rest)):
                if len(chosen := dict([outcome, *others])) == len(layout.needs):
                    roles = dict(zip(layout.needs, chosen, strict=True))
                    yield _as_a_whole(layout, roles, sum(chosen.values()), numbers)


def _as_a_whole(layout: Layout, roles: Roles, evidence: float, numbers: Sequence[Profile]) -> Candidate:
    outcome = roles[layout.needs[0]]
    size = roles.get("n") or roles.get("exposure")
    explains = relations.following_from(roles["events"], size, numbers) if size and "events" in roles else []
    if "lower" in roles:
        bounded, of_ratio = (roles["lower"], outcome, roles["upper"]), "ratio" in roles
        evidence += points(
            (STRONG, relations.is_centred(*bounded, on_logs=of_ratio)),
            (NEVER, relations.off_centre(*bounded, on_logs=of_ratio) > _ASKEW),
            (NEVER, of_ratio and not (outcome.suggests("ratio") or relations.are_ratios(*bounded))),
        )
    # With no word in their headers to go by, some columns among many will fit by chance.
    unnamed = sum(not column.suggests(role) for role, column in roles.items())
    all_whole = all(column.is_whole for column in roles.values())
    left_over = len(numbers) - len(roles) - len(explains)
    evidence -= unnamed * min(left_over, _MANY_LEFT_OVER) / 2
    evidence += points(
        (-CLEAR, layout is MEANS_AND_SIZES),
        (-CLEAR, left_over and "mean" in roles and size and alone("n", size) < 0),
        # A whole number seldom has an error with decimals.
        (-CLEAR, "mean" in roles and outcome.is_whole and not (outcome.suggests("mean") or all_whole)),
        (STRONG, explains),
        (-STRONG, "events" in roles and roles["events"].is_binary),
    )
    return Candidate(evidence, layout, roles, explains)


def _of_arms(numbers: Sequence[Profile], *, named_rows: bool) -> Iterator[Candidate]:
    """Stacked, two arms read as a table of groups does."""
    for columns in sets_of_arms(numbers, named_rows=named_rows):
        for each in nlargest(_MOST_OF_A_SET, _of_groups(columns, {}, STACKED), key=attrgetter("evidence")):
            stacked = {role: p for role, p in each.roles.items() if isinstance(p, Stacked)}
            roles_of_each = Counter(column for pair in stacked.values() for column in set(pair.arms))
            if max(roles_of_each.values()) == 1:
                yield _unstacked(stacked, each.evidence, numbers)


def _unstacked(stacked: Mapping[str, Stacked], evidence: float, numbers: Sequence[Profile]) -> Candidate:
    pairs, outcome = stacked.values(), next(iter(stacked.values()))
    firsts = [arm for arm in (0, 1) if any(pair.puts_first(arm) for pair in pairs)]
    ordered, one_difference = len(firsts) == 1, len({pair.difference for pair in pairs}) == 1
    first = firsts[0] if ordered else int(outcome.arms[0].column > outcome.arms[1].column)
    roles = {
        f"{role}{k}": p.arms[arm] for k, arm in ((1, first), (2, 1 - first)) for role, p in stacked.items()
    }
    ratios = []
    if "events" in stacked:
        events, sizes = (column.values.reshape(2, -1) for column in pairs)
        sizes = sizes + events if "others" in stacked else sizes
        ratios = [p for p in numbers if not p.is_whole and relations.is_ratio_of(p, events, sizes)]
    # Several outcomes of the same subjects have the same sizes, and arms seldom do.
    if "mean" in stacked and roles["n1"].rows == roles["n2"].rows and not ordered:
        evidence -= CLEAR
    else:
        evidence += CLEAR + points((CLEAR, one_difference), (CLEAR, ordered), (STRONG, ratios))
    plain = all(p.suggests(role) and not p.suggests("background") for role, p in stacked.items())
    # The "number of survivors" is no size, for all its first word.
    plain &= not ("n" in stacked and any(map(stacked["n"].suggests, ("events", "others"))))
    certain = ordered and plain and one_difference and all(outcome.difference)
    return Candidate(evidence, layout_of(roles), roles, ratios, certain)


def _of_observations(values: Sequence[Profile], free: Sequence[Profile], given: Roles) -> Iterator[Candidate]:
    # A column that names each row afresh suggests that the rows are groups, as does a total or a spread.
    signs = {
        p for p in free if p.names_rows or (p.could_be_measured and (p.statistic or p.suggests("trials")))
    }
    groups = _options("group", [p for p in (*free, *given.values()) if p.may_recur], given)
    for (group, as_group), (value, as_value) in product(
        groups.items(), _options("value", values, given).items()
    ):
        evidence = SLIGHT + as_group + as_value + beside("group", group, "value", value)
        # Beside how often each occurs, yes and no are a table of frequencies.
        tallied = value.is_yes_no and any(word(p.header) in ("count", "freq", "frequency", "n") for p in free)
        evidence += STRONG if tallied else points((-STRONG, signs - {group, value}))
        yield Candidate(evidence, RAW_ROWS, {"value": value, "group": group})


def _of_replicates(free: Sequence[Profile], *, by_columns: bool) -> Iterator[Candidate]:
    """Columns that are alike may be one measurement, with a column or a row for each group."""
    numbers = [p for p in free if p.could_be_measured and not (p.is_codes and p.column == 0)]
    # A "Low dose" is no bound.
    replicates = [p for p in numbers if not p.statistic or (p.statistic in ("lower", "upper") and p.subject)]
    alike = len(replicates) > 1 and relations.are_alike(replicates)
    if not (alike or replicates[2:]):
        return
    # Headers that differ only in a number, as Trial1 and Trial2 do, are one measurement.
    numbered = len({p.stem for p in replicates}) == 1 and bool(replicates[0].header)
    labels = [p for p in free if p.is_text or (p.names_groups and not p.could_be_measured)]
    # Their mean says as much as they do, if it has its size or its error.
    bare = numbered and not any(p.statistic in ("n", "se", "lower", "margin") for p in free)
    means = [p for p in numbers if bare and p.statistic == "mean" and relations.is_mean_of(p, replicates)]
    evidence = (min(len(replicates), 4) if alike else -4) + points(
        (CLEAR, numbered),
        (CLEAR, len(replicates) == len(free) > 3),
        (DECISIVE + STRONG, means),
        (-CLEAR, any(label.could_group for label in labels)),
        (-SLIGHT, labels and not numbered),
        (-CLEAR, len(replicates) == 2 < len(free) and not replicates[0].header),
    )
    for wide in ("rows", "columns") if labels else ("columns", "rows"):
        if by_columns or wide == "rows":
            yield Candidate(evidence, None, {}, means, wide=wide)
