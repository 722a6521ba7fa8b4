"""The way in to the engines, which nothing outside this package imports."""

from ..data.groups import Groups
from ..numerics.arrays import Array
from .interface import Model
from .normal.equal_groups import EqualStudies
from .normal.model import NormalModel
from .settings import Settings

__all__ = ["EqualStudies", "model_of"]


def model_of(groups: Groups, pooled: Array, settings: Settings) -> Model:
    """For the groups marked in `pooled`. A given μ is on the fitted scale."""
    # Most commands need neither of these, and start sooner without them.
    if groups.counted:
        from .grid.model import GridModel

        return GridModel(groups, pooled, settings)
    if groups.nesting:
        from .normal.nested.model import NestedModel

        return NestedModel(groups, pooled, settings)
    return NormalModel(groups, pooled, settings)
