"""The rules that a table's cells and rows must keep. `where` names a row in a message."""

from collections.abc import Callable

import numpy as np

from ..errors import InputError
from ..numbers import LARGEST, LARGEST_COUNT, SMALLEST
from ..numerics.arrays import Array
from ..vocabulary import Kind
from .forms import ERROR, WEIGHT, Column, Form, Values
from .measures import Measure


def checked_measure(form: Form, measure: Measure, given: Values, where: Callable[[int], str]) -> Values:
    """A row needs all of its cells, or none."""
    blanks = {column.name: np.isnan(given[column.name]) for column in form.columns if not column.rare}
    begun = ~np.all(list(blanks.values()), axis=0)
    missing = [(begun & blank, name, f"{name} is missing") for name, blank in blanks.items()]
    for wrong, column, cause in (*missing, *measure.rules(given)):
        if np.count_nonzero(wrong):
            row = int(wrong.argmax())
            cells = {name: values[row] for name, values in given.items()}
            raise InputError(f"{where(row)}: {cause.format(**cells)}", column, row)
    with np.errstate(divide="ignore", invalid="ignore"):
        return measure.summarise(given)


def check_column(column: Column, values: Array, where: Callable[[int], str]) -> None:
    """NaN, which stands for a blank, passes every rule."""
    match column.kind:
        case Kind.COUNT:
            wrong = (values < 0) | (values > LARGEST_COUNT) | (values > np.floor(values))
            rule = "a whole number from 0 to 1e15"
        case Kind.POSITIVE:
            wrong, rule = (values < SMALLEST) | (values > LARGEST), "above zero, from 1e-100 to 1e100"
        case Kind.SPREAD:
            wrong, rule = (values < 0) | (values > LARGEST), "from 0 to 1e100"
        case Kind.DEGREES:
            wrong = (values < 1) | (np.isfinite(values) & (values > LARGEST_COUNT))
            rule = "from 1 to 1e15, or inf"
        case _:
            wrong, rule = np.abs(values) > LARGEST, "within ±1e100"
    if np.count_nonzero(wrong):
        row = int(wrong.argmax())
        raise InputError(f"{where(row)}: {column.name} must be {rule}, not {values[row]:g}", column.name, row)


def check_rows(
    form: Form, values: Values, observed: Array, has_se: Array, where: Callable[[int], str]
) -> None:
    if np.count_nonzero(observed & has_se) == observed.size:
        return
    mean, n, needs_sigma = values["mean"], values["n"], observed & ~has_se
    needed = ("se", "its se or its n") if ERROR in form.columns else ("n", "its n")
    rules = [
        (~observed & (has_se | (n > 0)), "mean", "the mean is missing, though n or se is given"),
        (needs_sigma & np.isnan(n), needed[0], "the mean {:g} needs " + needed[1]),
        (needs_sigma & (n == 0), "n", "n is 0, yet there is a mean of {:g}"),
        (needs_sigma & (values["df"] > 0), "df", "df goes with a standard error, and there is none"),
    ]
    if WEIGHT in form.columns:
        rules.append((observed & np.isnan(values["weight"]), "weight", "the mean {:g} needs its weight"))
    for wrong, column, cause in rules:
        if np.count_nonzero(wrong):
            row = int(wrong.argmax())
            raise InputError(f"{where(row)}: {cause.format(mean[row])}", column, row)
