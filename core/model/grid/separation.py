"""Whether covariates split the groups with no events, or with nothing else, from the rest."""

import numpy as np
lazy from scipy.optimize import linprog

from ...numerics.arrays import Array
from .likelihoods import Likelihood

_NONE = 1e-7


def runaway(counts: Likelihood, x: Array) -> Array | None:
    """A direction in which β can go for ever with no loss of likelihood (Albert and Anderson 1984)."""
    free = _unconstrained(x[counts.two_sided])
    if not free.shape[1]:
        return None
    # A group with no events gains as its θ falls, and one with nothing else as it rises.
    gains = (np.sign(counts.rise) - np.sign(counts.fall))[:, None] * (x @ free)
    if (unseen := _unconstrained(gains)).shape[1]:
        return np.asarray(free @ unseen[:, 0])
    best = linprog(-gains.sum(axis=0), -gains, np.zeros(len(gains)), bounds=(-1, 1))
    return np.asarray(free @ best.x) if best.x is not None and (gains @ best.x).max() > _NONE else None


def _unconstrained(rows: Array) -> Array:
    """Columns that span the directions in which no row changes."""
    sizes, directions = np.linalg.eigh(rows.T @ rows)
    return np.asarray(directions[:, sizes < _NONE**2 * max(1, len(rows))])
