"""Which results stand beside the table of groups."""

from enum import Enum, auto


class ColumnsShown(Enum):
    INTERVALS = auto()
    MOMENTS = auto()
    FOREST = auto()

    @property
    def following(self) -> "ColumnsShown":
        return ColumnsShown(self.value % len(ColumnsShown) + 1)
