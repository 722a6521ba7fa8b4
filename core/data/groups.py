"""The data: one summary for each group, whatever form it arrived in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError, field_error, quoted
from ..numbers import LARGEST, LARGEST_COUNT, SMALLEST
from ..numerics.arrays import Array, vector
from .covariates import Coder

MAX_GROUPS = 1_000_000


class Note(NamedTuple):
    code: str
    text: str


@dataclass(frozen=True, eq=False)
class Residuals:
    """Raw rows' departures from their group's fit, in file order, for the model checks."""

    names: Sequence[str]
    group: Array
    value: Array
    line: Array


@dataclass(frozen=True, eq=False)
class Groups:
    """NaN marks what is not given; a group whose mean is NaN has no data."""

    names: Sequence[str]
    mean: Array
    n: Array
    se: Array
    sd: Array
    covariates: Mapping[str, Array] = field(default_factory=dict)
    # R, where R'R holds the within-group cross-products of the covariates and then the response.
    within: Array | None = None
    residuals: Residuals | None = None
    reading: str = ""
    notes: tuple[Note, ...] = ()

    def __len__(self) -> int:
        return len(self.names)

    @property
    def observed(self) -> Array:
        return ~np.isnan(self.mean)

    @property
    def distinct_sizes(self) -> list[float]:
        """Of the groups that have a size, in rising order."""
        return sorted(set(self.n[self.n > 0].tolist()))

    def index(self, name: str) -> int:
        """A group's position, by its name or, failing that, its name in another case."""
        name = str(name)
        if name in self.names:
            return self.names.index(name)
        folded = [i for i, known in enumerate(self.names) if known.casefold() == name.strip().casefold()]
        if len(folded) == 1:
            return folded[0]
        from difflib import get_close_matches

        near = get_close_matches(name, self.names[:10_000]) or self.names[:8]
        raise field_error("group", f"none is named {quoted(name)}; there are {', '.join(map(quoted, near))}")


def first_repeat(names: Sequence[str]) -> tuple[int, int]:
    """Where the first repeated name appears, and appears again."""
    first: dict[str, int] = {}
    return next((first[name], row) for row, name in enumerate(names) if first.setdefault(name, row) != row)


def summaries(
    means: ArrayLike,
    *,
    se: ArrayLike | None = None,
    n: ArrayLike | None = None,
    sd: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    covariates: Mapping[str, Sequence[Any]] | None = None,
    place: Callable[[int], str] | None = None,
) -> Groups:
    """Check one row of summaries a group. `place` says where a row came from, for messages."""
    mean = vector(means, "means")
    count = mean.size
    if count > MAX_GROUPS:
        raise InputError(f"there are {count:,} groups; the limit is {MAX_GROUPS:,}")
    sizes, errors, spreads = (
        np.full(count, np.nan) if values is None else vector(values, name, count)
        for name, values in (("n", n), ("se", se), ("sd", sd))
    )
    labels = list(map(str, range(1, count + 1) if names is None else names))
    if len(labels) != count:
        raise field_error("names", f"the list has length {len(labels)}, but there are {count} means")

    def where(row: int) -> str:
        return f"{place(row) + ', ' if place else ''}group {quoted(labels[row])}"

    empty = np.isnan(mean)
    not_whole = (sizes < 0) | (sizes > LARGEST_COUNT) | (sizes > np.floor(sizes))
    for wrong, column, values, cause in (
        (np.abs(mean) > LARGEST, "mean", mean, "mean must be within ±1e100, not {:g}"),
        (not_whole, "n", sizes, "n must be a whole number from 0 to 1e15, not {:g}"),
        (errors <= 0, "se", errors, "the standard error (se) must be above zero, not {:g}"),
        ((errors < SMALLEST) | (errors > LARGEST), "se", errors, "se must be from 1e-100 to 1e100, not {:g}"),
        ((spreads < 0) | (spreads > LARGEST), "sd", spreads, "sd must be from 0 to 1e100, not {:g}"),
        (empty & ((errors > 0) | (sizes > 0)), "mean", mean, "the mean is missing, though n or se is given"),
        (~empty & np.isnan(errors) & np.isnan(sizes), "se", mean, "the mean {:g} needs its se or its n"),
        (~empty & np.isnan(errors) & (sizes == 0), "n", mean, "n is 0, yet there is a mean of {:g}"),
    ):
        if np.count_nonzero(wrong):
            row = int(wrong.argmax())
            raise InputError(f"{where(row)}: {cause.format(values[row])}", column, row)
    if names is not None and len(set(labels)) < count:
        first, row = first_repeat(labels)
        raise InputError(
            f"{where(row)}: the name repeats row {first + 1}; give each group its own", "name", row
        )

    design: dict[str, Array] = {}
    if covariates:
        coder = Coder(list(covariates))
        design = coder.named(coder.encode(list(covariates.values()), count, where))
    notes: tuple[Note, ...] = ()
    if empty.any():
        text = f"{empty.sum():,} of the groups had no data; such a group gets the interval for a new group."
        notes = (Note("empty-groups", text),)
    sizes[empty], spreads[empty] = 0, np.nan
    return Groups(labels, mean, sizes, errors, spreads, design, notes=notes)
