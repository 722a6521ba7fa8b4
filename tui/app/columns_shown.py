"""Which results stand beside the table of groups."""

from enum import Enum, auto


class ColumnsShown(Enum):
    INTERVALS = auto()
    MOMENTS = auto()
    FOREST = auto()

    @classmethod
    def after(cls, presses: int, *, tau_given: bool) -> ColumnsShown:
        """The first answers what was typed."""
        order = (cls.MOMENTS, cls.INTERVALS, cls.FOREST) if tau_given else tuple(cls)
        return order[presses % len(order)]
