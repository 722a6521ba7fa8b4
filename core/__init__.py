"""Partial pooling. This package computes and reads data; it prints nothing."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .budget import share_budget as share_budget
    from .checks import check as check
    from .conditional import group as group
    from .errors import InputError as InputError
    from .explanation import explain as explain
    from .fit import Fit as Fit
    from .fit import pool as pool
    from .groups import Groups as Groups
    from .interval import Interval as Interval
    from .pilot import plan_from_pilot as plan_from_pilot
    from .planning import plan as plan
    from .ranking import ranks as ranks
    from .reading import read as read
    from .sensitivity import prior_sensitivity as prior_sensitivity
    from .simulation import coverage as coverage
    from .tally import observations as observations

# Loaded on first use, so that a command pays only for what it runs.
_HOMES = {
    "Fit": "fit",
    "Groups": "groups",
    "InputError": "errors",
    "Interval": "interval",
    "check": "checks",
    "coverage": "simulation",
    "explain": "explanation",
    "group": "conditional",
    "observations": "tally",
    "plan": "planning",
    "plan_from_pilot": "pilot",
    "pool": "fit",
    "prior_sensitivity": "sensitivity",
    "ranks": "ranking",
    "read": "reading",
    "share_budget": "budget",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
