"""Standard errors from whichever columns give them, which must agree to within their rounding."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...errors import ColumnsError, InputError
from ...numbers import rounded
from ...numerics.arrays import Array
from ...numerics.normal import t_value, z_value
from .cells import last_place
from .table import FileTable


@dataclass(frozen=True)
class Precision:
    table: FileTable
    columns: dict[str, int]  # by role, as are the values
    cells: dict[int, list[str]]
    values: dict[str, Array]
    place: Callable[[int], str]
    level: float

    def standard_errors(self) -> Array | None:
        values, sources = self.values, {}
        for role in ("variance", "sample_variance"):
            if (
                role in values
                and (wrong := values[role] <= (0 if role == "variance" else -math.ulp(0))).any()
            ):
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
            widest = float(t_value(self.level, max(1, n - 2) if n > 1 else 10)) / z_value(self.level)
        if se - slack <= other <= se * widest + slack:
            return
        raise ColumnsError(
            f"{self._at(first, row)} and column {self.table.label(self.columns[second])} "
            f"contradict each other: they give standard errors of {rounded(se)} and {rounded(other)}",
            {f"use {self.table.label(self.columns[role])}": self._choice(role) for role in (first, second)},
        )

    def _choice(self, role: str) -> str:
        roles = ("lower", "upper") if role == "lower" else (role,)
        return ",".join(f"{role}={self.table.handle(self.columns[role])}" for role in roles)
