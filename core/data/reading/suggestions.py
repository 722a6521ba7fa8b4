"""What to say of a table that fits no layout, and which readings of it are plausible."""

from collections.abc import Iterable, Sequence

import numpy as np

from .asking import WIDE_CHOICES, Choice, Doubt
from .assignment import Assignment
from .layouts import INCOMPLETE
from .profile import Profile
from .spellings import is_sign_of, role_of, word

# The readings of two or three columns of numbers that have no known header, the likeliest first.
_USUAL_ORDERS = {
    2: (("mean", "se"), ("mean", "variance"), ("n", "mean")),
    3: (
        ("n", "mean", "sd"),
        ("n", "mean", "se"),
        ("mean", "sd", "n"),
        ("mean", "se", "n"),
        ("mean", "lower", "upper"),
    ),
}
# Columns of one measurement have typical sizes within this factor of each other, or overlap.
_ALIKE = 4
_ENOUGH_ROWS = 6


def measured(assignment: Assignment) -> list[Profile]:
    """The free columns that could be a mean or a value: no header of theirs says otherwise."""
    return [
        profile
        for profile in assignment.free
        if profile.could_be_measured
        and role_of(profile.header) in (None, "mean", "value", "weight", "level", "k")
        and not any(is_sign_of(profile.header, sign) for sign in ("uncertainty", "arm"))
    ]


def groupings(profiles: Iterable[Profile]) -> list[Profile]:
    """Those that could group raw rows. Numbers that merely recur count only where there is nothing better."""
    possible = [
        p for p in profiles if p.could_group and not p.is_time and role_of(p.header) in (None, "group")
    ]
    clear = [
        profile for profile in possible if profile.is_text or profile.is_codes or role_of(profile.header)
    ]
    return sorted(clear or possible, key=lambda profile: not profile.is_text)


def refuse_incomplete(assignment: Assignment, *, has_estimate: bool) -> None:
    """An estimate of the table's own makes the columns that it was worked out from harmless."""
    if has_estimate or assignment.said.rest_unused:
        return
    for sign, least, what in INCOMPLETE:
        columns = [p.column for p in assignment.free if is_sign_of(p.header, sign) and _bears_out(sign, p)]
        if len(columns) >= least:
            subject = (
                f"columns {assignment.table.labels(columns, 6)}"
                if least > 1
                else f"column {assignment.table.label(columns[0])}"
            )
            sizes = [
                p
                for p in assignment.free
                if p.could_be_measured and p.is_positive and p.column not in columns
            ]
            raise Doubt(
                f"{subject} {what}",
                count_choices(assignment, assignment.profiles[columns[0]], sizes) if sign == "events" else {},
            )


def _bears_out(sign: str, profile: Profile) -> bool:
    if sign == "correlation":
        return profile.is_numeric and bool((np.abs(profile.numbers) <= 1).all())
    return profile.is_whole and not profile.is_binary if sign == "events" else profile.is_numeric


def count_choices(assignment: Assignment, events: Profile, sizes: Sequence[Profile]) -> dict[str, Choice]:
    table, choices = assignment.table, dict[str, Choice]()
    for role, joint in (("n", "out of"), ("exposure", "per")):
        for size in (size for size in sizes[:3] if role == "exposure" or size.is_whole):
            meaning = f"{table.label(events.column)} events {joint} {table.label(size.column)}"
            choices[meaning] = {"events": table.handle(events.column), role: table.handle(size.column)}
    return choices


def looks_like_counts(profiles: Sequence[Profile]) -> bool:
    """Two columns of whole numbers, one never above the other and neither a grouping."""
    if len(profiles) != 2 or not all(profile.is_whole for profile in profiles):
        return False
    first, second = (profile.values for profile in profiles)
    ordered = not (first > second).any() or not (second > first).any()
    return ordered and not any(profile.is_codes for profile in profiles) and not _alike(profiles)


def _alike(profiles: Sequence[Profile]) -> bool:
    # An estimate beside its error: one changes sign freely and the other never does, or does not vary.
    negative = [float((profile.numbers < 0).mean()) for profile in profiles]
    constant = any(profile.distinct == 1 for profile in profiles)
    if len(profiles[0].cells) >= _ENOUGH_ROWS and (constant or (min(negative) == 0 and max(negative) > 0.25)):
        return False
    typical = [float(np.abs(profile.numbers).mean()) for profile in profiles]
    spans = [float(np.ptp(profile.numbers)) for profile in profiles]
    overlap = max(p.numbers.min() for p in profiles) <= min(p.numbers.max() for p in profiles)
    return max(typical) <= _ALIKE * min(typical) or bool(overlap and max(spans) <= _ALIKE * min(spans))


def _could_be(role: str, profile: Profile) -> bool:
    if role == "n":
        return profile.could_be_sizes and not profile.is_codes
    if profile.is_codes:
        return False
    if role in ("se", "variance", "sd"):
        return bool(profile.numbers.min() >= 0)
    return True


def wide_choices(assignment: Assignment) -> dict[str, Choice]:
    replicates = [
        p
        for p in measured(assignment)
        if role_of(p.header) != "weight" and not (p.is_codes and p.column == 0)
    ]
    if len(replicates) < 2 or assignment.roles.keys() - {"group"}:
        return {}
    # Headers that differ only in a number, as Trial1 and Trial2 do, are one measurement.
    stems = {profile.stem for profile in replicates}
    only_numbers = len(replicates) == len(assignment.profiles) > 3
    if not ((len(stems) == 1 and assignment.table.named) or only_numbers or _alike(replicates)):
        return {}
    labels = [profile for profile in assignment.free if profile.is_text or role_of(profile.header) == "group"]
    by_columns, by_rows = WIDE_CHOICES.items()
    if "group" in assignment.roles:
        return dict([by_rows])
    return dict([by_rows, by_columns] if labels else [by_columns, by_rows])


def refuse_means_of_replicates(assignment: Assignment, means: list[Profile]) -> None:
    """Beside rep1, rep2, rep3 and their mean, no other column says as much as they do."""
    by_stem: dict[str, list[Profile]] = {}
    for profile in measured(assignment):
        by_stem.setdefault(profile.stem, []).append(profile)
    for replicates in (profiles for profiles in by_stem.values() if len(profiles) > 1):
        values = np.ma.masked_invalid([profile.values for profile in replicates])
        for mean in means:
            if mean not in replicates and np.ma.allclose(
                values.mean(axis=0), np.ma.masked_invalid(mean.values), rtol=0.05
            ):
                columns = assignment.table.labels((profile.column for profile in replicates), 4)
                cause = f"column {assignment.table.label(mean.column)} looks like the mean of {columns}"
                raise Doubt(cause, dict([list(WIDE_CHOICES.items())[1]]))


def unplaced(assignment: Assignment, cause: str) -> Doubt:
    """For a table whose headers say nothing of its numbers."""
    table, numbers = assignment.table, measured(assignment)
    groups = groupings(assignment.free)
    has_names = any(profile.is_text for profile in groups)
    if looks_like_counts(numbers) and not has_names:
        events, size = sorted(numbers, key=lambda profile: profile.numbers.sum())
        counts = f"columns {table.labels(p.column for p in numbers)} look like events out of trials"
        return Doubt(counts, count_choices(assignment, events, [size]))
    choices: dict[str, Choice] = {}
    for group in groups[:3]:
        for value in [profile for profile in numbers if profile is not group and not profile.is_codes][:4]:
            meaning = f"raw rows of {table.label(value.column)}, grouped by {table.label(group.column)}"
            choices[meaning] = {"group": table.handle(group.column), "value": table.handle(value.column)}
    if not has_names:
        wide = wide_choices(assignment)
        summaries = _summary_choices(assignment, numbers)
        choices |= wide | summaries if len(numbers) > 3 or table.named else summaries | wide
        if len(numbers) > 3 and not any(role_of(profile.header) for profile in groups):
            choices = wide | choices
    return assignment.doubt(cause, choices) if table.named else Doubt(cause, choices)


def _summary_choices(assignment: Assignment, numbers: list[Profile]) -> dict[str, Choice]:
    table, choices = assignment.table, dict[str, Choice]()
    if table.named and len({profile.stem for profile in numbers}) == 1:
        return choices
    for roles in _USUAL_ORDERS.get(len(numbers), ()):
        pairs = list(zip(roles, numbers, strict=True))
        if all(_could_be(role, profile) for role, profile in pairs):
            meaning = ", ".join(roles) + (" (σ² is then needed)" if roles == ("n", "mean") else "")
            choices[meaning] = {role: table.handle(profile.column) for role, profile in pairs}
    return choices


def headerless(assignment: Assignment) -> Doubt:
    cause = "the table has no header row; add one, or name its columns by position, as in group=1,mean=2,se=3"
    return unplaced(assignment, cause)


def no_mean(assignment: Assignment) -> Doubt:
    roles, candidates = assignment.roles, measured(assignment)
    if roles.keys() - {"group"} != {"n"}:
        return assignment.doubt("no column gives the mean", assignment.each_as("mean", candidates))
    size, candidates = (
        assignment.profiles[roles["n"]],
        [profile for profile in candidates if not profile.is_codes],
    )
    if events := [p for p in candidates if p.is_whole and not (p.values > size.values).any()]:
        columns = assignment.table.labels([events[0].column, size.column])
        choices = count_choices(assignment, events[0], [size]) | assignment.each_as("mean", events[:1])
        return Doubt(f"columns {columns} look like events out of trials", choices)
    if not groupings(assignment.free):
        return assignment.doubt("no column gives the mean", assignment.each_as("mean", candidates))
    choices = assignment.each_as("value", candidates or [size])
    return assignment.doubt("no column gives the mean", choices)


def no_precision(assignment: Assignment) -> Doubt:
    free = [
        p
        for p in assignment.free
        if p.could_be_measured and p.is_positive and role_of(p.header) in (None, "level")
    ]
    choices: dict[str, Choice] = {}
    for profile in free[:4]:
        # In Rmisc's summaries, "ci" is half the interval's width.
        if word(profile.header) != "ci":
            choices |= assignment.each_as("se", [profile])
        if word(profile.header) == "ci" or is_sign_of(profile.header, "uncertainty"):
            choices |= assignment.each_as("margin", [profile])
    if any(profile.could_group for profile in assignment.free) or "group" in assignment.roles:
        choices["these are raw rows"] = {"mean": "", "value": assignment.handle("mean")}
    return assignment.doubt("no column gives a standard error (se), variance, interval or size (n)", choices)
