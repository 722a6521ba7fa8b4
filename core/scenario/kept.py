"""What raw rows leave beyond their groups' summaries, as plain lists that can be saved."""

from dataclasses import dataclass

import numpy as np

from ..data.groups import Residuals


@dataclass(frozen=True)
class KeptWithin:
    """A `Within` as plain lists. The leftovers go by name, so that they survive a sort."""

    factor: list[list[float]]
    leftovers: dict[str, tuple[float, float]] | None = None


@dataclass(frozen=True)
class KeptResiduals:
    """`Residuals` as plain lists."""

    names: list[str]
    group: list[int]
    value: list[float]
    line: list[int]

    def __post_init__(self) -> None:
        paired = 0 < len(self.group) == len(self.value) == len(self.line)
        if not (paired and set(self.group) == set(range(len(self.names)))):
            raise ValueError('"residuals" must hold names, group, value and line, as saved')

    def unpacked(self) -> Residuals:
        return Residuals(self.names, np.array(self.group), np.array(self.value), np.array(self.line))
