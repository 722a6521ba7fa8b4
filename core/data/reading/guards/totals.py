"""Rows that sum up other rows, which would count their data twice."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import numpy as np

from ....errors import InputError, listed, quoted
from ....numerics.arrays import Array
from ...groups import MAX_GROUPS
from ..asking import Doubt
from ..sources.batch import Batch
from ..sources.table import FileTable

_QUALIFIED = r"(?: \(.*\))?:?"
# At the foot of a table, these are taken for totals without asking.
_TOTAL = (
    r"(?:.* )?(?:sub-?)?totals?|total events|overall\b.*|\(all\)"
    r"|(?:re|fe|ee|(?:random|fixed|common|equal).effects?) model"
    r"|(?:pooled|combined|summary|weighted|grand|consensus) (?:estimate|effect|mean|average|result|value).*"
)
_SUMMARY = (
    r"mean|average|avg|median|sum|summary|pooled|combined|(?:random|fixed|common).effects?"
    r"|prediction interval|all(?: (?:groups|sites|studies|trials|data|combined))?"
    r"|std\.? ?dev\.?|standard (?:deviation|error)|variance"
)
# A spreadsheet's subtotals: "North Average".
_SUBTOTAL = r".+ (?:average|avg|mean|sum|count|stddev)"
# These are also states, countries and people, so they count only beside one of the above.
_STATISTIC = r"s\.?d\.?|s\.?e\.?m?|std|n|count|min(?:imum)?|max(?:imum)?|range|var|%? ?(?:cv|rsd) ?%?"
# Every total and summary holds one of these.
_HINTS = "total|all|model|mean|av|med|sum|pool|comb|effect|pred|weigh|grand|cons|st|var| count"
_LONGEST = 100
_LONGEST_FOOTER = 10
# A row is a summary of the others if it is this close to one, as a share of their spread or of its se.
_CLOSE = 0.05


def _is(pattern: str, name: str) -> bool:
    return (
        len(name) < _LONGEST and re.fullmatch(f"(?:{pattern}){_QUALIFIED}", name.strip().lower()) is not None
    )


def _has_hint(text: str) -> bool:
    return any(map(text.__contains__, _HINTS.split("|")))


def is_summary_name(name: str) -> bool:
    return _has_hint(name.lower()) and _is(f"{_TOTAL}|{_SUMMARY}|{_SUBTOTAL}", name)


def is_statistic(name: str) -> bool:
    return is_summary_name(name) or _is(_STATISTIC, name)


def summary_doubt(name: str, place: str, *, likely: bool = True) -> Doubt:
    choices = [("leave such rows out", {"totals": "skip"}), ("they are data", {"totals": "keep"})]
    cause = f"{place}: the row {quoted(name)} looks like a total or summary of other rows"
    return Doubt(cause, dict(choices if likely else reversed(choices)))


def without_totals(
    table: FileTable, labels: Sequence[int], said: str | None, *, raw: bool
) -> Iterator[Batch]:
    """Totals at the very end are left out. One elsewhere could be a group, so it needs the user's word."""
    if said == "keep":
        yield from table.batches()
        return
    known: set[str] = set()
    for batch, last in _with_footers_whole(table.batches(), labels):
        names = [name for label in labels for name in batch.distinct(label)]
        fresh = set(names) - known if raw else names
        # One search of all the names together clears most batches.
        suspects = set(filter(is_summary_name, fresh)) if _has_hint("".join(fresh).lower()) else set()
        lone = (
            raw
            and last
            and any(is_statistic(name := batch.cell(-1, c)) and name not in known for c in labels)
        )
        if raw and len(known) < MAX_GROUPS:
            known |= set(fresh) - suspects
        if suspects or lone:
            batch = _without_summaries(table, batch, labels, said, last=last, lone=lone, raw=raw)
        if len(batch):
            yield batch


def _with_footers_whole(batches: Iterator[Batch], labels: Sequence[int]) -> Iterator[tuple[Batch, bool]]:
    """Each batch, and whether it is the last. A few rows are held back, so that no footer is cut in two."""
    batch = next(batches)
    for ahead in batches:
        held = 0
        while held < min(_LONGEST_FOOTER, len(batch) - 1) and any(
            is_statistic(batch.cell(-1 - held, c)) for c in labels
        ):
            held += 1
        if held:
            kept = len(batch.rows) - held
            batch, ahead = (
                Batch(batch.rows[:kept], batch.lines[:kept]),
                Batch.joined([batch.after(kept), ahead]),
            )
        yield batch, False
        batch = ahead
    yield batch, True


def _without_summaries(
    table: FileTable,
    batch: Batch,
    labels: Sequence[int],
    said: str | None,
    *,
    last: bool,
    lone: bool,
    raw: bool,
) -> Batch:
    """`lone` is whether a last row named like a statistic counts with no summary beside it."""
    names = [next((row[c] for c in labels if is_statistic(row[c])), "") for row in batch.rows]
    # A name that runs on for two rows is a group's.
    names = [
        name
        if is_summary_name(name) or name not in names[max(0, row - 1) : row] + names[row + 1 : row + 2]
        else ""
        for row, name in enumerate(names)
    ]
    if raw and last:
        names = _with_rest_of_footer(names, batch, labels)
    keep = [True] * len(names)
    for named, members in groupby(range(len(names)), key=lambda row: bool(names[row])):
        run = list(members)
        at_end = last and run[-1] == len(names) - 1
        alone = at_end and lone and names.count(names[-1]) == 1
        if not (named and (alone or any(is_summary_name(names[row]) for row in run))):
            continue
        certain = at_end and (
            all(_is(_TOTAL, names[row]) for row in run) or _is_footer([names[row] for row in run])
        )
        if said is None and not certain:
            # In the midst of a table, a bare "All" or "Combined" is more often a group's name.
            likely = raw or at_end or run[0] == 0 or not _is("all|combined", names[run[0]])
            raise summary_doubt(names[run[0]], table.place(batch.lines[run[0]]), likely=likely)
        for row in run:
            keep[row] = False
            table.skip(int(batch.lines[row]), "a total" if _is(_TOTAL, names[row]) else "a summary")
    return batch.where(keep)


def _is_footer(names: list[str]) -> bool:
    """Mean, then SD: different statistics, led by one that is no group's name."""
    led = _is(f"{_TOTAL}|{_SUMMARY}", names[0])
    return led and len(set(names)) == len(names) > 1 and all(map(is_statistic, names))


def _with_rest_of_footer(names: list[str], batch: Batch, labels: Sequence[int]) -> list[str]:
    """Under a final Mean, rows with names of their own are further statistics, whatever they are called."""
    tail = range(max(0, len(names) - _LONGEST_FOOTER), len(names))
    start = next((row for row in tail if _is(_SUMMARY, names[row]) and names.count(names[row]) == 1), None)
    if start is None:
        return names
    column = batch.column(next(c for c in labels if batch.rows[start][c] == names[start]))
    rest = column[start:]
    own = all(name.strip() and column.count(name) == 1 and not name.strip().isdecimal() for name in rest)
    return [*names[:start], *rest] if own else names


def refuse_rows_of_statistics(table: FileTable) -> None:
    """As pandas' describe() writes, with a column for each group."""
    names = table.first.column(0)
    if len(names) > _LONGEST_FOOTER or not any(_is("mean|average", name) for name in names):
        return
    if all(is_statistic(name) or name.strip().endswith("%") for name in names):
        raise InputError(
            f"the rows are statistics ({listed(list(map(quoted, names)), 3)}); "
            "transpose the table, so that each group has a row"
        )


def refuse_coefficients(names: list[str], place: Callable[[int], str]) -> None:
    for row in (0, -1):
        if _is(r"\(?(?:b_)?intercept\)?|const|_cons|\(constant\)", name := names[row]):
            raise InputError(
                f"{place(row)}: {quoted(name)} marks a regression's coefficients, so the other rows are "
                "differences from it; fit the model with no intercept, or delete that row to pool them"
            )


def row_that_sums_up(unnamed: Array, mean: Array, n: Array | None, se: Array | None) -> int | None:
    """The first row whose numbers are those of all the others together, whatever it is called."""
    seen = ~np.isnan(mean)
    if seen.sum() < 3:
        return None
    mean = np.where(seen, mean - mean[seen].mean(), 0)
    close = _CLOSE * mean[seen].std()

    def matches_others(weight: Array) -> tuple[Array, Array]:
        """Whether each row's mean is the others' weighted mean, and their total weight."""
        weight = np.where(seen, np.nan_to_num(weight), 0)
        others = weight.sum() - weight
        return seen & (np.abs(mean * others - (weight @ mean - weight * mean)) <= close * others), others

    # Under all but the test of sizes, a row in the middle would match by chance too often.
    ends = np.arange(mean.size) % (mean.size - 1) == 0
    suspects = unnamed & ends & matches_others(np.ones(mean.size))[0]
    if n is not None:
        central, others = matches_others(n)
        suspects = (suspects & np.isnan(n)) | ((n == others) & (n > 0) & (central | unnamed))
    if se is not None and (se[seen] > 0).any():
        precision = (np.nanmin(se[se > 0]) / np.where(se > 0, se, np.inf)) ** 2
        central, others = matches_others(precision)
        suspects |= central & ends & (np.abs(precision - others) <= _CLOSE * others)
    return int(suspects.argmax()) if suspects.any() else None
