"""Many fits as one table."""

from typing import Any

import numpy as np

from partialpool.core.errors import listed
from partialpool.core.fit.segments import Fits
from partialpool.core.model.interface import METHOD_LABELS
from partialpool.core.numerics.arrays import Array
from partialpool.core.numerics.interval import Interval
from partialpool.core.numerics.rounding import rounded_each

from ..document import Block, Paragraph, Table, View
from .common import side_by_side

_MOST_FAILURES = 20
# By the name of the column.
_FIGURES = {
    "probability_above": "chance\nabove",
    "ranks_expected": "mean\nrank",
    "moments_variance": "conditional\nvariance",
    "tau_median": "τ\nmedian",
    "sigma2": "σ²",
}
_OF_SEGMENTS = ("tau_median", "sigma2")
# What a note's code means, for those that a reader of the table must know of.
_CAUTIONS = {
    "too-few-groups": "Too few groups to bound τ, so the integrated intervals are the raw ones",
    "tau-doubted": "The data doubt the given τ",
    "tau-zero": "The plug-in estimates τ as 0",
    "outlying-group": "An outlying group",
    "outlying-observation": "An outlying observation",
    "serial-correlation": "Correlated rows",
    "unequal-variances": "Unequal variances",
    "spreads-unequal": "A σ for each group, since their sds differ",
    "sparse-cells": "Cells too sparse for the normal approximation",
    "missing-values": "Rows with no value left out",
}


def segments_view(fits: Fits) -> View:
    table, by = fits.columns(), fits.by_headings
    methods = [method for method in METHOD_LABELS if f"{method}_lower" in table]
    figures = {name: np.array(table[name], float) for name in _FIGURES if name in table}
    keys = list(zip(*(table[heading] for heading in by), strict=True))
    # Each segment's last row is shown twice: the second time for its μ.
    fitted = np.flatnonzero([error is None for error in table["error"]])
    last = [row for row in fitted.tolist() if keys[row + 1 : row + 2] != [keys[row]]]
    order = (both := np.append(fitted, last)).argsort(kind="stable")
    source, is_centre = both[order], order >= fitted.size

    def columns(places: Array) -> list[list[str]]:
        rows, centre = source[places], is_centre[places]

        def interval(method: str) -> Interval[Array]:
            own = (f"{method}_{part}" for part in ("estimate", "sd", "lower", "upper"))
            return Interval(*(np.where(centre, table[f"mu_{name}"][rows], table[name][rows]) for name in own))

        labels = ([str(table[heading][row]) for row in rows.tolist()] for heading in by)
        names = [
            "centre μ" if of_all else table["name"][row] for row, of_all in zip(rows, centre, strict=True)
        ]
        rest = (
            rounded_each(np.where(centre & (name not in _OF_SEGMENTS), np.nan, values[rows]))
            for name, values in figures.items()
        )
        return [*labels, names, *side_by_side({method: interval(method) for method in methods}), *rest]

    header = [*by, "group", *map(METHOD_LABELS.__getitem__, methods), *map(_FIGURES.__getitem__, figures)]
    said = _cautions(table, by) + _failures(fits)
    blocks: list[Block] = [Paragraph(fits.caption()), Table.by_columns(header, source.size, columns)]
    return View("Partial pooling", [*blocks, *map(Paragraph, said)], fits, [fits.data.reading, *said])


def _cautions(table: dict[str, Any], by: list[str]) -> list[str]:
    notes = dict(zip(zip(*(table[heading] for heading in by), strict=True), table["notes"], strict=True))
    having = {
        meaning: ["/".join(map(str, key)) for key, codes in notes.items() if code in (codes or ())]
        for code, meaning in _CAUTIONS.items()
    }
    return [f"{meaning}: {listed(names)}." for meaning, names in having.items() if names]


def _failures(fits: Fits) -> list[str]:
    errors = list(fits.errors.items())
    said = [
        f"Not fitted, {'/'.join(map(str, key)) if isinstance(key, tuple) else key}: {cause}."
        for key, cause in errors[:_MOST_FAILURES]
    ]
    rest = len(errors) - _MOST_FAILURES
    return [*said, f"{rest:,} more were not fitted; CSV and JSON give every cause."] if rest > 0 else said
