"""Undo and redo, as a list of scenarios."""

from collections.abc import Hashable

from partialpool.core.scenario.scenario import Scenario

# Each step holds a pointer to every row, so very large tables keep fewer steps.
_ROWS_KEPT = 10_000_000


class History:
    def __init__(self, scenario: Scenario) -> None:
        self._steps, self._at = [scenario], 0
        self._run: Hashable = None

    @property
    def now(self) -> Scenario:
        return self._steps[self._at]

    def record(self, scenario: Scenario, run: Hashable = None) -> None:
        """Successive edits in one `run`, such as the keys of one number, are one step."""
        continues = run is not None and run == self._run
        self._steps[self._at + (not continues) :] = [scenario]
        del self._steps[: -max(10, _ROWS_KEPT // (1 + len(scenario.sheet.rows)))]
        self._at, self._run = len(self._steps) - 1, run

    def abandon(self, run: Hashable) -> None:
        if run == self._run:
            self._steps.pop()
            self._at, self._run = self._at - 1, None

    def step(self, by: int) -> bool:
        if possible := 0 <= self._at + by < len(self._steps):
            self._at, self._run = self._at + by, None
        return possible
