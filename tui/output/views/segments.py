"""Many fits as one table."""

from typing import Any

import numpy as np

from partialpool.core.errors import listed
from partialpool.core.fits import Fits
from partialpool.core.model.methods import METHOD_LABELS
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
    "mu_integrated_estimate": "μ",
}
# What a note's code means, for those that a reader of the table must know of.
_CAUTIONS = {
    "too-few-groups": "Too few groups to pool",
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
    fitted = np.flatnonzero([error is None for error in table["error"]])
    methods = [method for method in METHOD_LABELS if f"{method}_lower" in table]
    figures = {name: np.array(table[name], float) for name in _FIGURES if name in table}

    def columns(places: Array) -> list[list[str]]:
        rows = fitted[places]
        names = ([str(table[heading][row]) for row in rows.tolist()] for heading in (*by, "name"))
        intervals = {
            method: Interval(
                *(table[f"{method}_{part}"][rows] for part in ("estimate", "sd", "lower", "upper"))
            )
            for method in methods
        }
        return [
            *names,
            *side_by_side(intervals),
            *(rounded_each(values[rows]) for values in figures.values()),
        ]

    header = [*by, "group", *map(METHOD_LABELS.__getitem__, methods), *map(_FIGURES.__getitem__, figures)]
    said = _cautions(table, by) + _failures(fits)
    blocks: list[Block] = [Paragraph(fits.caption()), Table.by_columns(header, fitted.size, columns)]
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
