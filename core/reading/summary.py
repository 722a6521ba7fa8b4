"""A table with one row a group: means with sizes, errors, variances or interval bounds."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..errors import ColumnsError, InputError, quoted
from ..groups import MAX_GROUPS, Groups, first_repeat, summaries
from ..normal import t_value, z_value
from ..numbers import percent, show
from .cells import Labels, NumberReader, categories, is_number, last_place, tidy_name
from .columns import Layout
from .spellings import level_in, role_of
from .table import Table, is_total

_MEANINGS = {
    "group": "the name",
    "n": "the size",
    "mean": "the mean",
    "se": "the standard error",
    "variance": "the variance of the mean",
    "sd": "the sd of single observations",
    "sample_variance": "the variance of single observations",
}
_MAYBE_TOTAL = re.compile(r"(all|average|mean|sum|summary|pooled|combined)\b.*|", re.IGNORECASE)


def read_summary(table: Table, layout: Layout, bounds_level: float | None) -> Groups:
    cells, lines = _gather(table, {*layout.roles.values(), *layout.covariates, *layout.name_candidates})
    labelled = [layout.roles["group"]] if "group" in layout.roles else layout.name_candidates
    if totals := {row for column in labelled for row, cell in enumerate(cells[column]) if is_total(cell)}:
        for row in sorted(totals):
            table.skip(int(lines[row]), "a total")
        cells = {
            c: [cell for row, cell in enumerate(column) if row not in totals] for c, column in cells.items()
        }
        lines = np.delete(lines, list(totals))
    measures = {role: column for role, column in layout.roles.items() if role != "group"}
    numeric = [
        *measures.values(),
        *(column for column, category in layout.covariates.items() if not category),
    ]
    sample = (cell for column in numeric for cell in cells[column][:500])
    reader = NumberReader(sample, table.separator, layout.options.get("decimal"))
    numbers = {
        c: reader.column(cells[c], lines, table.label(c), counts=c == measures.get("n")) for c in numeric
    }
    values = {role: numbers[column] for role, column in measures.items()}
    # A mean left blank or NA means no data, whatever else the row holds. A NaN is the trace of a failed sum.
    for row in np.flatnonzero(np.isnan(values["mean"])).tolist():
        if cells[measures["mean"]][row].strip().lower() != "nan":
            for column in values.values():
                column[row] = np.nan

    def place(row: int) -> str:
        return f"line {lines[row]}"

    level = bounds_level or ("lower" in measures and level_in(table.header[measures["lower"]])) or 0.95
    se = _Errors(table, measures, cells, values, place, level).reconciled()
    sd = values.get(
        "sd", np.sqrt(np.maximum(0, values["sample_variance"])) if "sample_variance" in values else None
    )
    chosen, names = _names(table, layout, labelled, cells, place)
    if names and len(names) > 2 and _MAYBE_TOTAL.fullmatch(cells[chosen["group"]][-1].strip()):
        _refuse_total(values, names[-1], place(len(names) - 1))
    covariates = {
        table.header[column] or str(column + 1): numbers[column].tolist()
        if column in numbers
        else categories(cells[column], Labels(table.label(column), layout.options.get("spelling")))
        for column in layout.covariates
    }
    groups = summaries(
        values["mean"], se=se, n=values.get("n"), sd=sd, names=names, covariates=covariates, place=place
    )

    used = next((role for role in ("se", "variance", "lower") if role in measures), None)
    meanings = {role: text for role, text in _MEANINGS.items() if role != "variance" or used == role}
    if used == "lower":
        meanings |= {"lower": f"the lower {percent(level)} normal bound", "upper": "the upper"}
    parts = replace(layout, roles=layout.roles | chosen).describe(table, meanings)
    numbered = "" if names else "; groups are numbered by row"
    return replace(groups, reading=f"Read {len(groups):,} groups, with column {', '.join(parts)}{numbered}.")


def _gather(table: Table, columns: set[int]) -> tuple[dict[int, list[str]], Array]:
    cells: dict[int, list[str]] = {column: [] for column in columns}
    lines, count = [], 0
    for batch in table.batches():
        if (count := count + len(batch.rows)) > MAX_GROUPS:
            raise InputError(f"the table has more than the limit of {MAX_GROUPS:,} groups")
        lines.append(batch.lines)
        for column in columns:
            cells[column] += batch.column(column)
    return cells, np.concatenate(lines)


def _names(
    table: Table,
    layout: Layout,
    candidates: list[int],
    cells: dict[int, list[str]],
    place: Callable[[int], str],
) -> tuple[dict[str, int], list[str] | None]:
    """The first candidate whose names are all different, with words preferred to numbers."""
    repeated = None
    for column in sorted(candidates, key=lambda column: all(map(is_number, cells[column][:20]))):
        names = [tidy_name(cell) or place(row) for row, cell in enumerate(cells[column])]
        if len(set(names)) == len(names):
            return {"group": column}, names
        repeated = repeated or (column, names)
    if repeated is None or not ("group" in layout.roles or role_of(table.header[repeated[0]])):
        return {}, None
    column, names = repeated
    first, again = first_repeat(names)
    raise ColumnsError(
        f"{place(again)}, column {table.label(column)}: "
        f"the name {quoted(names[again])} repeats {place(first)}",
        {
            "each row is a group of its own": "group=",
            "these are raw rows": f"group={table.handle(column)},value={table.handle(layout.roles['mean'])}",
        },
    )


def _refuse_total(values: dict[str, Array], name: str, place: str) -> None:
    """A last row called "All" or "Average" may be a group, unless its numbers summarise the rest."""
    mean, n = values["mean"], values.get("n")
    summed = n is not None and n[-1] == np.nansum(n[:-1])
    others = mean[:-1][~np.isnan(mean[:-1])]
    averaged = (
        others.size > 1
        and np.isclose(mean[-1], [others.mean(), others.sum()], rtol=0, atol=0.005 * others.std()).any()
    )
    if summed or averaged:
        raise InputError(
            f"{place}: {quoted(name)} looks like a summary of the other rows; delete it or rename it"
        )


class _Errors:
    """Standard errors from whichever columns give them, which must agree to within their rounding."""

    def __init__(
        self,
        table: Table,
        columns: dict[str, int],
        cells: dict[int, list[str]],
        values: dict[str, Array],
        place: Callable[[int], str],
        level: float,
    ) -> None:
        self.table, self.columns, self.cells = table, columns, cells
        self.values, self.place, self.level = values, place, level

    def reconciled(self) -> Array | None:
        values, sources = self.values, {}
        for role in ("variance", "sample_variance"):
            if role in values and (wrong := values[role] <= (0 if role == "variance" else -1e-300)).any():
                row = int(wrong.argmax())
                raise InputError(
                    f"{self._at(role, row)}: a variance must be above zero, not {values[role][row]:g}"
                )
        if "se" in values:
            sources["se"] = values["se"]
        if "variance" in values:
            sources["variance"] = np.sqrt(values["variance"])
        if "lower" in values:
            self._check_bounds()
            sources["lower"] = (values["upper"] - values["lower"]) / (2 * z_value(self.level))
        if not sources:
            return None
        (first, se), *others = sources.items()
        for role, other in others:
            for row in np.flatnonzero((np.abs(other - se) > 0.02 * se) & (se > 0)).tolist():
                self._check_agreement(first, role, row, sources)
        for _, other in others:
            se = np.where(np.isnan(se), other, se)
        return se

    def _at(self, role: str, row: int) -> str:
        return f"{self.place(row)}, column {self.table.label(self.columns[role])}"

    def _rounding(self, role: str, row: int) -> float:
        return last_place(self.cells[self.columns[role]][row])

    def _check_bounds(self) -> None:
        mean, lower, upper = (self.values[role] for role in ("mean", "lower", "upper"))
        if (wrong := upper <= lower).any():
            raise InputError(
                f"{self._at('upper', int(wrong.argmax()))}: the upper bound is not above the lower"
            )
        excess = np.abs((lower + upper) / 2 - mean) - 0.005 * (upper - lower)
        for row in np.flatnonzero(excess > 0).tolist():
            rounding = [self._rounding(role, row) for role in ("mean", "lower", "upper")]
            if excess[row] > 2 * min(rounding):
                raise InputError(
                    f"{self.place(row)}: the bounds {lower[row]:g} and {upper[row]:g} are not centred on the "
                    f"estimate {mean[row]:g}, so they are on another scale or not a normal interval. "
                    "For odds or risk ratios, give the logs of the estimate and its bounds"
                )

    def _check_agreement(self, first: str, second: str, row: int, sources: dict[str, Array]) -> None:
        se, other = sources[first][row], sources[second][row]
        slack = 0.02 * se
        for role in (first, second):
            rounding = self._rounding(role, row)
            slack += min(rounding / sources[role][row], rounding**0.5) if role == "variance" else rounding
        widest = 1.0
        if second == "lower":
            # Bounds from Student's t are wider than the normal's, by a factor that n would tell.
            n = self.values["n"][row] if "n" in self.values else np.nan
            widest = t_value(self.level, max(1, n - 2) if n > 1 else 10) / z_value(self.level)
        if se - slack <= other <= se * widest + slack:
            return
        raise ColumnsError(
            f"{self._at(first, row)} and column {self.table.label(self.columns[second])} "
            f"contradict each other: they give standard errors of {show(se)} and {show(other)}",
            {f"use {self.table.label(self.columns[role])}": self._choice(role) for role in (first, second)},
        )

    def _choice(self, role: str) -> str:
        roles = ("lower", "upper") if role == "lower" else (role,)
        return ",".join(f"{role}={self.table.handle(self.columns[role])}" for role in roles)
