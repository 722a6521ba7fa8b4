"""Rows that sum up other rows, which would count their data twice."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from ...errors import ColumnsError, quoted
from ...numerics.arrays import Array
from .table import Batch, FileTable

_TOTAL = re.compile(
    r"(.* )?(sub-?)?totals?( \(.*\))?:?|overall\b.*|\(all\)|(re|fe|random.effects?|fixed.effects?) model",
    re.IGNORECASE,
)
_MAYBE_TOTAL = re.compile(r"(all|average|mean|sum|summary|pooled|combined)\b.*|", re.IGNORECASE)


def doubt(name: str, line: int) -> ColumnsError:
    choices = {"leave such rows out": "totals=skip", "they are data": "totals=keep"}
    return ColumnsError(f"line {line}: the row {quoted(name)} looks like a summary of other rows", choices)


def without_totals(table: FileTable, labels: Sequence[int], said: str | None) -> Iterator[Batch]:
    """A total at the very end is left out. One elsewhere could be a group, so it needs the user's word."""
    batches = table.batches()
    ahead = next(batches, None)
    while (batch := ahead) is not None:
        ahead = next(batches, None)
        cells = set().union(*map(batch.distinct, labels))
        # One search of all the names together clears most batches.
        together = "".join(cells).lower()
        names = (
            set(filter(_is_total, cells))
            if any(hint in together for hint in ("total", "all", "model"))
            else set()
        )
        if names and said != "keep":
            found = [next((row[c] for c in labels if row[c] in names), None) for row in batch.rows]
            for row, name in enumerate(found):
                if name is not None:
                    if said is None and (ahead is not None or row < len(found) - 1):
                        raise doubt(name, batch.lines[row])
                    table.skip(int(batch.lines[row]), "a total")
            batch = batch.where([name is None for name in found])
        yield batch


def _is_total(name: str) -> bool:
    return len(name) < 100 and _TOTAL.fullmatch(name.strip()) is not None


def ends_in_summary(name: str, mean: Array, n: Array | None) -> bool:
    """Whether the last row's numbers sum up the rest. Its name, if it hints as much, lowers the bar."""
    seen = ~np.isnan(mean[:-1])
    if seen.sum() < 2:
        return False
    others = mean[:-1][seen]
    close = 0.005 * others.std()
    summed = n is not None and n[-1] == n[:-1][seen].sum() > 0
    if _MAYBE_TOTAL.fullmatch(name.strip()):
        return bool(summed or np.isclose(mean[-1], [others.mean(), others.sum()], rtol=0, atol=close).any())
    return bool(
        summed and n is not None and abs(mean[-1] - np.average(others, weights=n[:-1][seen])) < 10 * close
    )
