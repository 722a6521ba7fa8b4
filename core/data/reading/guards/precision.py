"""Standard errors from whichever columns give them, which must agree to within their rounding."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....errors import InputError, field_error
from ....numbers import rounded
from ....numerics.arrays import Array
from ....numerics.normal import t_value, z_value
from ..asking import Choice, Doubt
from ..roles.assignment import Assignment
from ..roles.levels import states_factor
from ..roles.relations import are_ratios
from ..sources.cells import last_place
from ..spellings import ROLES, is_effect_size

# Two columns agree if their standard errors differ by no more than this share, and their rounding.
_AGREEING = 0.02
# Bounds may be off centre by this share of their width, and their rounding.
_OFF_CENTRE = 0.005
# Below this size, bounds made with Student's t are over 5% wider than the normal's.
_SMALL = 25
# With no size to go by, bounds may be as wide as a t on these degrees of freedom makes them.
_UNKNOWN_DF = 10
# Bounds are those of a ratio if the squares of their misfit are this many times smaller on the log scale.
_BETTER_ON_LOGS = 3
_INTERVALS, _BOUNDED = ("lower", "margin"), ("mean", "lower", "upper")
_ROWS_FOR_PLACES = 200


@dataclass(frozen=True)
class Precision:
    assignment: Assignment
    cells: Mapping[str, list[str]]  # by role, as are the values
    values: Mapping[str, Array]
    lines: Array
    level: Array | None

    def standard_errors(self) -> tuple[str, Array] | None:
        """The role that gives them, and their values. None where the table has only sds or sizes."""
        self._check_signs()
        sources = {
            role: se for role in ("se", "variance", *_INTERVALS) if (se := self._from(role)) is not None
        }
        if not sources:
            return None
        if (from_sd := self._from_sd()) is not None:
            # Bounds beside an sd and a size only repeat them, whether they were made with t or the normal.
            first = "n" in self.values and not sources.keys() & {"se", "variance"}
            sources = {self._sd_role: from_sd} | sources if first else sources | {self._sd_role: from_sd}
        (first_role, se), *others = sources.items()
        for role, other in others:
            for row in np.flatnonzero((np.abs(other - se) > _AGREEING * se) & (se > 0)).tolist():
                self._check_agreement(first_role, role, row, sources)
        for _, other in others:
            se = np.where(np.isnan(se), other, se)
        if first_role in _INTERVALS:
            self._refuse_unknown_distribution(first_role)
        return first_role, se

    @property
    def _sd_role(self) -> str:
        return "sd" if "sd" in self.values else "sample_variance"

    @cached_property
    def df(self) -> Array:
        """Of the t that made the bounds; inf for the normal."""
        said, n = self.assignment.said.settings.get("bounds"), self.values.get("n")
        said = said or ("normal" if states_factor(self.assignment) else None)
        df = (
            np.full(self.lines.size, np.nan)
            if said == "normal"
            else self.values.get("df", np.nan * self.lines)
        )
        if said == "t":
            if n is None and "df" not in self.values:
                raise field_error(
                    "columns", "bounds=t needs a column of sizes (n) or of degrees of freedom (df)"
                )
            df = df if n is None else np.where(np.isnan(df), n - 1, df)
        return np.where(df > 0, df, np.inf)

    def _multiplier(self, df: Array) -> Array:
        assert self.level is not None
        multiplier, levels = np.full(df.size, np.nan), np.broadcast_to(self.level, df.shape)
        for level in np.unique(levels[~np.isnan(levels)]):
            multiplier[levels == level] = t_value(level, df[levels == level])
        return multiplier

    def _from(self, role: str) -> Array | None:
        if role not in self.assignment.roles:
            return None
        values = self.values
        if role == "lower":
            self._check_bounds()
            return np.asarray((values["upper"] - values["lower"]) / 2 / self._multiplier(self.df))
        if role == "margin":
            return np.asarray(
                values["margin"] / (values["k"] if "k" in values else self._multiplier(self.df))
            )
        return np.sqrt(values[role]) if role == "variance" else values[role]

    def _from_sd(self) -> Array | None:
        """With no sizes, an sd can only be checked as the standard error itself."""
        if self._sd_role not in self.values:
            return None
        sd = self.values["sd"] if "sd" in self.values else np.sqrt(self.values["sample_variance"])
        return np.asarray(sd / np.sqrt(np.maximum(self.values.get("n", 1), 1)))

    def _at(self, role: str, row: int) -> str:
        return f"{self.assignment.table.place(self.lines[row])}, column {self.assignment.label(role)}"

    def _rounding(self, role: str, row: int) -> float:
        cell = self.cells[role][row]
        in_hundredths = (
            cell.strip().endswith("%") and self.assignment.said.settings.get("percent") != "points"
        )
        return last_place(cell) / (100 if in_hundredths else 1)

    def _check_signs(self) -> None:
        for role in self.values.keys() & {"variance", "sample_variance", "margin", "k"}:
            values = self.values[role]
            if (wrong := values < 0 if role == "sample_variance" else values <= 0).any():
                row = int(wrong.argmax())
                raise InputError(
                    f"{self._at(role, row)}: {ROLES[role][0]} must be above zero, not {values[row]:g}"
                )

    def _check_bounds(self) -> None:
        mean, lower, upper = map(self.values.__getitem__, _BOUNDED)
        if (wrong := upper <= lower).any():
            raise InputError(
                f"{self._at('upper', int(wrong.argmax()))}: the upper bound is not above the lower"
            )
        # Rounding may put an estimate on a bound, but not beyond it.
        if (wrong := (mean < lower) | (mean > upper)).any() and not self._other_spreads:
            raise InputError(f"{self._at('mean', int(wrong.argmax()))}: the estimate is outside its bounds")
        if self.assignment.said.settings.get("bounds") == "width":
            return
        off_centre, width = (lower + upper) / 2 - mean, upper - lower
        excess = np.abs(off_centre) - _OFF_CENTRE * width
        for row in np.flatnonzero(excess > 0).tolist():
            of_bounds = min(self._rounding(role, row) for role in ("lower", "upper"))
            if excess[row] > max(2 * min(of_bounds, self._rounding("mean", row)), self._finest_rounding):
                raise Doubt(
                    f"{self.assignment.table.place(self.lines[row])}: the bounds {lower[row]:g} and "
                    f"{upper[row]:g} are not centred on the estimate {mean[row]:g}, "
                    "so they are on another scale or not a normal interval",
                    self._readings_of_lopsided_bounds(),
                )
        # Coarse rounding can hide a ratio's lopsided bounds in every row, but not in all of them together.
        if (
            np.nanmin(lower, initial=np.inf) > 0
            and (excess > 0).sum() > 1
            and "bounds" not in self.assignment.said.settings
        ):
            on_logs = np.sqrt(lower * upper) - mean
            all_lean_up = (off_centre > _OFF_CENTRE * width).sum() == (excess > 0).sum() > 2
            needed = 1 if all_lean_up else _BETTER_ON_LOGS
            if np.nansum((off_centre / width) ** 2) > needed * np.nansum((on_logs / width) ** 2):
                cause = "the bounds are better centred on the log scale, as a ratio's are"
                raise Doubt(
                    cause, self._as_ratio() | {"they are not ratios, only rounded": {"bounds": "normal"}}
                )

    @property
    def _other_spreads(self) -> list[str]:
        return [role for role in ("se", "variance", "sd") if role in self.assignment.roles]

    @cached_property
    def _finest_rounding(self) -> float:
        """A cell that ends in 0 may have lost it, so the others show how many places its column has."""
        rows = np.flatnonzero(~np.isnan(sum(self.values[role] for role in _BOUNDED)))[:_ROWS_FOR_PLACES]
        mean, *bounds = (min(self._rounding(role, row) for row in rows.tolist()) for role in _BOUNDED)
        return mean + min(bounds)

    def _as_ratio(self) -> dict[str, Choice]:
        undone = {"mean": ""} if "mean" in self.assignment.said.roles else {}
        return {
            f"{self.assignment.label('mean')} is a ratio": {"ratio": self.assignment.handle("mean"), **undone}
        }

    def _readings_of_lopsided_bounds(self) -> dict[str, Choice]:
        mean, lower, upper = map(self.assignment.profile, _BOUNDED)
        others = dict(map(self._choice, self._other_spreads))
        if are_ratios(lower, mean, upper):
            return self._as_ratio() | others
        return others or {"take half their width as the margin": {"bounds": "width"}, **self._as_ratio()}

    def _refuse_unknown_distribution(self, role: str) -> None:
        """Bounds for a mean of few observations are usually Student's, and much wider than the normal's."""
        n, assignment = self.values.get("n"), self.assignment
        settled = "bounds" in assignment.said.settings or self.values.keys() & {"df", "k"}
        if (
            n is not None
            and not settled
            and not is_effect_size(assignment.header("mean"))
            and ((n > 1) & (n < _SMALL)).any()
        ):
            choices = {
                "Student's t, on n − 1 degrees of freedom": {"bounds": "t"},
                "the normal": {"bounds": "normal"},
            }
            raise Doubt(
                f"with sizes this small, it matters which distribution made column {assignment.label(role)}",
                choices,
            )

    def _check_agreement(self, first: str, second: str, row: int, sources: Mapping[str, Array]) -> None:
        se, other = sources[first][row], sources[second][row]
        slack = _AGREEING * se
        for role in (first, second):
            rounding, value = self._rounding(role, row), abs(self.values[role][row])
            # What rounding does to the standard error that the column gives.
            slack += (
                rounding
                if role in _INTERVALS
                else sources[role][row] * min(1, rounding / max(value, rounding))
            )
        widest = 1.0
        if second in _INTERVALS and math.isinf(self.df[row]) and self.level is not None:
            # Bounds from Student's t are wider than the normal's, by a factor that n would tell.
            n = self.values["n"][row] if "n" in self.values else np.nan
            level = float(np.broadcast_to(self.level, self.lines.shape)[row])
            widest = float(t_value(level, max(1, n - 2) if n > 1 else _UNKNOWN_DF)) / z_value(level)
        if not se - slack <= other <= se * widest + slack:
            raise Doubt(
                f"{self._at(first, row)} and column {self.assignment.label(second)} contradict each other: "
                f"they give standard errors of {rounded(se)} and {rounded(other)}",
                dict(map(self._choice, (first, second))),
            )

    def _choice(self, role: str) -> tuple[str, Choice]:
        assignment = self.assignment
        chosen = {
            role: assignment.handle(role) for role in (("lower", "upper") if role == "lower" else (role,))
        }
        if role == "sd" and "n" not in self.values:
            return f"use {assignment.label(role)} as the standard error", {"se": assignment.handle(role)}
        return f"use {assignment.label(role)}", chosen
