"""The way in to the engines, which nothing outside this package imports."""

from ..data.groups import Groups
from ..numerics.arrays import Array
from .interface import Model
from .normal.model import NormalModel
from .settings import Settings
lazy from .grid.model import GridModel
lazy from .grid.studies import CountStudies
lazy from .normal import studies as normal_studies
lazy from .normal.nested.model import NestedModel

__all__ = ["CountStudies", "model_of", "normal_studies"]


def model_of(groups: Groups, pooled: Array, settings: Settings) -> Model:
    """For the groups marked in `pooled`. A given μ is on the fitted scale."""
    if groups.counted:
        return GridModel(groups, pooled, settings)
    if groups.nesting:
        return NestedModel(groups, pooled, settings)
    return NormalModel(groups, pooled, settings)
