"""A fit for each segment of a table. One that fails is reported, and does not stop the rest."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .. import progress
from ..analysis.basis import basis_of_intervals
from ..analysis.checked import CheckedFit
from ..data.groups import Groups
from ..data.segments import Segments
from ..errors import InputError, quoted
from ..records import Columns, Record
from ..result import Result
from .single import Fit

# Applies a function to 0, 1 and so on up to a count, as `map` would.
type Mapper = Callable[[Callable[[int], Any], int], Iterable[Any]]


def in_turn(function: Callable[[int], Any], count: int) -> Iterable[Any]:
    return map(function, range(count))


@dataclass(frozen=True, eq=False, repr=False)
class Fits(Result):
    """`fits["north"]` is one segment's fit. With several columns, the key is a tuple."""

    data: Segments
    fitted: Callable[[Groups], CheckedFit]
    # What to report of each fit, where that is more than the fit itself.
    answer: Callable[[CheckedFit], Result] = lambda fit: fit
    mapper: Mapper = in_turn

    @property
    def SHOWN(self) -> list[str]:  # type: ignore[override]
        own = ["name", "integrated_estimate", "integrated_lower", "integrated_upper", "tau_median", "error"]
        return [*self.by_headings, *own]

    @property
    def frame_library(self) -> str | None:
        return self.data.frame_library

    @property
    def labels(self) -> Mapping[str, Any]:
        return next(each.groups.labels for each in self.data.segments if isinstance(each.groups, Groups))

    @cached_property
    def _places(self) -> dict[Any, int]:
        keys = (tuple(segment.by.values()) for segment in self.data.segments)
        return {key if len(key) > 1 else key[0]: place for place, key in enumerate(keys)}

    def __len__(self) -> int:
        return len(self.data.segments)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._places)

    def __getitem__(self, key: Any) -> Fit:
        if key not in list(self._places):
            raise InputError(f"there is no segment {quoted(str(key))}")
        return Fit(self._fit(self._places[key]))

    def _fit(self, place: int) -> CheckedFit:
        if isinstance(groups := self.data.segments[place].groups, InputError):
            raise groups
        return self.fitted(groups)

    def _each[T](self, part: Callable[[CheckedFit], T]) -> list[T | str]:
        """The cause stands for a segment that fails."""

        def attempt(place: int) -> T | str:
            try:
                return part(self._fit(place))
            except InputError as error:
                return str(error)

        found: list[T | str] = []
        for outcome in self.mapper(attempt, len(self)):
            progress.report("Fitting segments", len(found) / len(self))
            found.append(outcome)
        if all(isinstance(outcome, str) for outcome in found):
            raise InputError(
                f"no segment could be fitted; in {quoted(self.data.segments[0].name)}, {found[0]}"
            )
        return found

    @cached_property
    def _tables(self) -> list[tuple[Columns, str] | str]:
        def table(fit: CheckedFit) -> tuple[Columns, str]:
            return Columns(
                self.answer(fit).columns().stating(fit.population_record()).flat()
            ), basis_of_intervals(fit)

        return self._each(table)

    @property
    def errors(self) -> dict[Any, str]:
        """Why each segment that failed did so."""
        return {key: table for key, table in zip(self, self._tables, strict=True) if isinstance(table, str)}

    @cached_property
    def by_headings(self) -> list[str]:
        """A segment's column keeps its name, unless a result has that too."""
        taken = {
            "error",
            *(name for table in self._tables if not isinstance(table, str) for name in table[0]),
        }
        return [f"by_{name}" if name in taken else name for name in self.data.segments[0].by]

    def columns(self) -> Columns:
        """A row for each group, or one for a segment that failed."""
        return Columns(self._stacked)

    @cached_property
    def _stacked(self) -> Columns:
        tables = [Columns(error=[table]) if isinstance(table, str) else table[0] for table in self._tables]
        counts = [table.count for table in tables]
        keys = [list(each.by.values()) for each in self.data.segments]
        by = {
            heading: [key[place] for key, count in zip(keys, counts, strict=True) for _ in range(count)]
            for place, heading in enumerate(self.by_headings)
        }
        rest = Columns.stacked(tables)
        errors = rest.pop("error", [None] * sum(counts))
        return Columns(by | rest | {"error": errors})

    def record(self) -> Record:
        records = self._each(lambda fit: self.answer(fit).record())
        segments = [
            {"by": dict(segment.by), **({"error": record} if isinstance(record, str) else record)}
            for segment, record in zip(self.data.segments, records, strict=True)
        ]
        return {"reading": self.data.reading, "segments": segments}

    def caption(self) -> str:
        bases = dict.fromkeys(table[1] for table in self._tables if not isinstance(table, str))
        failed = [f"{len(self.errors):,} could not be fitted."] if self.errors else []
        return " ".join([self.data.reading, *bases, *failed])
