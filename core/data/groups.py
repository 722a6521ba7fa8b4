"""The data: one summary for each group, whatever form it arrived in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError, field_error, quoted
from ..numbers import SMALLEST
from ..numerics.arrays import Array
from ..records import Note, named
from ..vocabulary import choice
from .covariates import Coder, Orders
from .forms import COLUMNS, DEGREES, ESTIMATES, Form, Values
from .measures import MEASURES, Measure
from .nesting import Nesting, joined_name
from .scales import IDENTITY, SCALES, Scale
from .sequences import vector
from .validation import check_column, check_rows, checked_measure

MAX_GROUPS = 1_000_000
_BLANK_AND_INFINITE = np.array([[np.nan], [np.inf]])


class Reading(NamedTuple):
    """How a table was read."""

    in_full: str = ""
    briefly: str = ""  # without the columns whose headers say what they are
    outcome: str = ""  # its own name, where the header is more than a word such as "mean"


@dataclass(frozen=True, eq=False)
class Residuals:
    """Raw rows' departures from their group's fit, in file order, for the model checks."""

    names: Sequence[str]
    group: Array
    value: Array
    line: Array

    def skewness_z(self, times: Array | float = 1.0) -> float | None:
        """The groups' skewnesses, pooled; None if none has one. A row stands for `times` equal ones."""
        group, times = self.group, np.broadcast_to(times, self.value.shape)
        n, value = np.bincount(group, times), self.value / np.sqrt(times) / (np.abs(self.value).max() or 1)
        second, third = (np.bincount(group, times * value**power) / n for power in (2, 3))
        if not (told := (n > 2) & (second > SMALLEST)).any():
            return None
        n, skewness = n[told], third[told] / second[told] ** 1.5
        precision = (n + 1) * (n + 3) / (6 * (n - 2))
        return float(precision @ skewness / np.sqrt(precision.sum()))


@dataclass(frozen=True, eq=False)
class Within:
    """What raw rows say of covariates that vary within groups."""

    # R, where R'R holds the within-group cross-products of the covariates and then the response.
    factor: Array
    # (group, 2): each group's squares about the within-group slopes, and their degrees of freedom.
    leftovers: Array | None


@dataclass(frozen=True, eq=False, repr=False)
class Groups:
    """`given` holds the form's own columns, and the arrays beside it what the model makes of them."""

    form: Form
    names: Sequence[str]
    given: Mapping[str, Array]
    observed: Array  # which groups have data
    has_se: Array  # which bring a standard error; the noise of the others is σ²/weight
    mean: Array
    n: Array
    weight: Array  # n, unless the rows were weighted
    se: Array
    df: Array  # of the standard error; inf where it is known
    sd: Array
    covariates: Mapping[str, Array] = field(default_factory=dict)
    baselines: Mapping[str, str] = field(default_factory=dict)  # each category's level that has no column
    nesting: Nesting | None = None
    within: Within | None = None
    residuals: Residuals | None = None
    # Of raw rows: their skewness within groups, over its standard error for normal data.
    skewness_z: float | None = None
    # From the form's columns, for an effect size whose se² moves with its estimate.
    variance_at_common_effect: Callable[[Values], Array] | None = None
    read_as: Reading = Reading()  # noqa: RUF009 (frozen)
    notes: tuple[Note, ...] = ()
    measure: Measure | None = None
    scale: Scale = IDENTITY  # of `mean` and `se`
    # Of a data frame that they were read from: its library, and each name as that held it.
    frame_library: str | None = None
    labels: Mapping[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<{len(self):,} groups: {self.form.title}> {self.account}".strip()

    @property
    def reading(self) -> str:
        return self.read_as.in_full

    @property
    def account(self) -> str:
        """How the data were read, and what was left out."""
        return " ".join([self.reading, *(note.text for note in self.notes)]).strip()

    @property
    def brief_account(self) -> str:
        return self.account.replace(self.read_as.in_full, self.read_as.briefly, 1)

    @property
    def distinct_sizes(self) -> list[float]:
        """Of the groups that have a size, in rising order."""
        return sorted(set(self.weight[self.weight > 0].tolist()))

    @property
    def counted(self) -> bool:
        return bool(self.measure and self.measure.likelihood)

    @property
    def two_arms(self) -> bool:
        return self.form.two_arms

    @property
    def of_rates(self) -> bool:
        """Whether they are counts in one arm."""
        return self.counted and not self.two_arms

    @property
    def of_studies(self) -> bool:
        """Whether each is an effect size, as in a meta-analysis."""
        return self.form is ESTIMATES or bool(self.measure and not self.of_rates)

    @property
    def approximated(self) -> bool:
        return bool(self.measure and self.measure.approximated)

    def with_measure(self, measure: str) -> Groups:
        if not self.two_arms:
            raise field_error("measure", f"goes with two arms, and these are {self.form.title}")
        chosen = MEASURES[choice(measure, self.form.measures, "measure")]
        return self._measured_by(chosen.as_normal() if self.approximated else chosen)

    def as_normal(self) -> Groups:
        """By the normal approximation, in place of an exact likelihood."""
        if not (self.measure and self.measure.approximate):
            raise field_error(
                "as_normal", "applies only to two arms of counts, or to a table's rows of 0 and 1"
            )
        return self._measured_by(self.measure.as_normal())

    def _measured_by(self, measure: Measure) -> Groups:
        fresh = summaries(self.form, self.given, names=self.names, measure=measure)
        notes = (*_about_empty(fresh.observed, self.given, self.covariates), *self.notes_on_reading)
        return replace(
            fresh,
            notes=notes,
            **named(self, "covariates", "baselines", "nesting", "read_as", "frame_library", "labels"),
        )

    @property
    def notes_on_reading(self) -> tuple[Note, ...]:
        """Without those that follow from the table itself."""
        return tuple(note for note in self.notes if note.code not in ("empty-groups", "silent-groups"))

    def on_scale(self, scale: str) -> Groups:
        """Means that were given as logs, say, to be reported as ratios."""
        if self.measure:
            raise field_error("scale", f"cannot be used with {self.form.title}, which have their own")
        return replace(self, scale=SCALES[choice(scale, tuple(SCALES), "scale")])

    def with_df(self, df: ArrayLike) -> Groups:
        """With these degrees of freedom for the standard errors: one number, or one for each group."""
        if not self.has_se.any():
            raise field_error("df", "goes with standard errors, and these groups have none")
        degrees = vector(df, "df")
        degrees = vector(degrees[0] if degrees.size == 1 else degrees, "df", len(self))
        check_column(DEGREES, degrees, lambda row: f"group {quoted(self.names[row])}")
        return replace(self, df=np.where(np.isnan(degrees), self.df, degrees), variance_at_common_effect=None)

    def with_own_sd(self) -> Groups:
        """With each group's sd/√n for a known standard error."""
        if self.measure:
            raise field_error("own_sd", f"cannot be used with {self.form.title}")
        if self.within is not None:
            raise field_error("own_sd", "cannot be used with covariates that vary within groups")
        needed = self.observed & ~self.has_se
        if not needed.any():
            raise field_error("own_sd", "cannot be used, since every group already has a standard error")
        if (lacking := needed & ~(self.sd > 0)).any():
            row = int(lacking.argmax())
            raise InputError(f"group {quoted(self.names[row])}: its own sd is missing or zero", "sd", row)
        se = np.where(needed, self.sd / np.sqrt(np.where(needed, self.weight, 1)), self.se)
        note = Note("own-sd", "Each group's own sd/√n is its standard error.")
        return replace(
            self, se=se, sd=np.full_like(se, np.nan), has_se=self.observed, notes=(*self.notes, note)
        )

    def index(self, name: str) -> int:
        """A group's position, by its name or, failing that, its name in another case."""
        name = str(name)
        if name in self.names:
            return self.names.index(name)
        if self.nesting:
            pairs = enumerate(zip(self.nesting.labels, self.nesting.own_names, strict=True))
            if len(found := [i for i, pair in pairs if name in (pair[1], joined_name(*pair))]) == 1:
                return found[0]
        folded = [i for i, known in enumerate(self.names) if known.casefold() == name.strip().casefold()]
        if len(folded) == 1:
            return folded[0]

        near = get_close_matches(name, self.names[:10_000]) or self.names[:8]
        raise field_error("group", f"none is named {quoted(name)}; there are {', '.join(map(quoted, near))}")


def first_repeat(names: Sequence[str]) -> tuple[int, int]:
    """Where the first repeated name appears, and appears again."""
    first: dict[str, int] = {}
    return next((first[name], row) for row, name in enumerate(names) if first.setdefault(name, row) != row)


def summaries(
    form: Form,
    columns: Mapping[str, ArrayLike],
    *,
    names: Sequence[str] | None = None,
    covariates: Mapping[str, Sequence[Any]] | None = None,
    place: Callable[[int], str] | None = None,
    measure: Measure | None = None,
    orders: Orders | None = None,
    parent: Sequence[Any] | None = None,
) -> Groups:
    """Check a table with one row for each group, and as many as the first of its `columns` has.

    `place` says where a row came from, for messages.
    """
    leading = next(iter(columns))
    count = (first_column := vector(columns[leading], leading)).size
    if count > MAX_GROUPS:
        raise InputError(f"there are {count:,} groups; the limit is {MAX_GROUPS:,}")
    labels = list(map(str, range(1, count + 1) if names is None else names))
    if len(labels) != count:
        raise field_error("names", f"the list has length {len(labels)}, but there are {count} groups")

    def where(row: int) -> str:
        return f"{place(row) + ', ' if place else ''}group {quoted(labels[row])}"

    nesting = None if parent is None else Nesting.of(parent, labels, where)
    if nesting:
        labels = nesting.names

    # Views of one number, since there may be a million rows.
    constants = np.broadcast_to(_BLANK_AND_INFINITE, (2, count))
    blank, infinite = constants[0, :], constants[1, :]
    given = dict.fromkeys(form.column_names, blank)
    for name, cells in columns.items():
        given[name] = first_column if name == leading else vector(cells, name, count)
        check_column(COLUMNS[name], given[name], where)
    chosen = measure or (MEASURES[form.measures[0]] if form.measures else None)
    summarised = checked_measure(form, chosen, given, where) if chosen else form.summarise(given)
    values = dict.fromkeys(COLUMNS, blank) | summarised
    observed, has_se = ~np.isnan(values["mean"]), values["se"] > 0
    if not chosen:
        check_rows(form, values, observed, has_se, where)
    if names is not None and len(set(labels)) < count:
        first, row = first_repeat(labels)
        raise InputError(
            f"{where(row)}: the name repeats row {first + 1}; give each group its own", "name", row
        )

    coder, design = Coder(list(covariates or ()), orders), {}
    if covariates:
        design = coder.named(coder.encode(list(covariates.values()), count, where))
    empty = not observed.all()
    n = np.where(observed | (values["n"] > 0), values["n"], 0) if empty else values["n"]
    return Groups(
        form=form,
        names=labels,
        given=given,
        observed=observed,
        has_se=has_se,
        mean=values["mean"],
        n=n,
        weight=np.where(observed, values["weight"], 0) if "weight" in summarised else n,
        se=values["se"],
        df=infinite if values["df"] is blank else np.fmin(values["df"], np.inf),
        sd=np.where(observed, values["sd"], np.nan) if empty else values["sd"],
        covariates=design,
        baselines=coder.baselines(),
        nesting=nesting,
        notes=_about_empty(observed, given, design) if empty else (),
        variance_at_common_effect=chosen.variance_at_common_effect if chosen else None,
        measure=chosen,
        scale=chosen.scale if chosen else IDENTITY,
    )


def _about_empty(
    observed: Array, given: Mapping[str, Array], covariates: Mapping[str, Array]
) -> tuple[Note, ...]:
    gets = "what its own covariates predict" if covariates else "the interval for a new group"
    silent = np.count_nonzero(~observed & (given["events1"] >= 0)) if "events1" in given else 0
    notes = []
    if empty := np.count_nonzero(~observed) - silent:
        notes.append(Note("empty-groups", f"{empty:,} of the groups had no data; such a group gets {gets}."))
    if silent:
        notes.append(
            Note(
                "silent-groups",
                f"{silent:,} of the groups had no events (or nothing else) in both arms; "
                f"such a group gets {gets}.",
            )
        )
    return tuple(notes)
