"""The way in to the engines, which nothing outside this package imports."""

from ..data.groups import Groups
from ..numerics.arrays import Array
from .grid.model import GridModel
from .interface import Model
from .normal.equal_groups import EqualStudies
from .normal.model import NormalModel
from .normal.nested.model import NestedModel
from .settings import Settings

__all__ = ["EqualStudies", "model_of"]


def model_of(groups: Groups, pooled: Array, settings: Settings) -> Model:
    """For the groups marked in `pooled`. A given μ is on the fitted scale."""
    return (GridModel if groups.counted else NestedModel if groups.nesting else NormalModel)(
        groups, pooled, settings
    )
