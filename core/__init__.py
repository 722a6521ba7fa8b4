"""Partial pooling. This package computes and reads data; it prints nothing."""

lazy from .analysis.checks import check
lazy from .analysis.coverage import coverage
lazy from .analysis.explanation import explain
lazy from .analysis.ranking import ranks
lazy from .analysis.sensitivity import prior_sensitivity
lazy from .data.groups import Groups
lazy from .data.observations import observations
lazy from .data.reading import read
lazy from .errors import InputError
lazy from .fit.pool import pool
lazy from .fit.segments import Fits
lazy from .fit.single import Fit
lazy from .numerics.interval import Interval
lazy from .planning.budget import share_budget
lazy from .planning.conditional import group
lazy from .planning.pilot import plan_from_pilot
lazy from .planning.sizes import plan

__all__ = [
    "Fit",
    "Fits",
    "Groups",
    "InputError",
    "Interval",
    "check",
    "coverage",
    "explain",
    "group",
    "observations",
    "plan",
    "plan_from_pilot",
    "pool",
    "prior_sensitivity",
    "ranks",
    "read",
    "share_budget",
]
