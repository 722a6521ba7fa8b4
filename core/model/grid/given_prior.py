"""One group's θ, given its likelihood and a normal prior: its mode, and exact draws."""

import numpy as np

from ...numerics.arrays import Array
from ..formulas import conditional_mean
from .likelihoods import Likelihood

_MOST_STEPS = 100
_CONVERGED = 1e-6  # in the mode's own sds
# A tangent is taken no further out than where the log density has fallen by this much.
_DEEPEST_TANGENT = 3


def mode(
    likelihood: Likelihood,
    mu: Array | float,
    tau: Array | float,
    steps: int = _MOST_STEPS,
    *,
    start: Array | None = None,
    within: float = _CONVERGED,
) -> Array:
    """By Newton's method, in steps short enough not to overshoot a steep side."""
    peak, precision = likelihood.peak, 1 / np.square(tau)
    theta = conditional_mean(peak, mu, likelihood.width**2, np.square(tau)) if start is None else start
    before = 0 * theta
    for _ in range(steps):
        curvature = likelihood.information(theta) + precision
        step = (likelihood.score(theta) - (theta - mu) * precision) / curvature
        theta = theta + (before := tamed(step, before, theta - peak))
        if (before**2 * curvature).max() < within**2:
            break
    return np.asarray(theta)


def tamed(step: Array, before: Array, from_peak: Array) -> Array:
    """Heading away from the peak, a likelihood only flattens. Turning back, the mode has been passed."""
    longest = np.where(step * before < 0, np.abs(before) / 2, np.maximum(1, np.abs(from_peak) / 2))
    return np.asarray(np.clip(step, -longest, longest))


def draw(likelihood: Likelihood, mu: Array, tau: Array, node: Array, random: np.random.Generator) -> Array:
    """(draw, group): by rejection under two tangents to the log density.

    `mu` is (node, group or 1) and `tau` is (node, 1); `node` says which each draw is given.
    """
    centre = mode(likelihood, mu, tau)
    mu = np.broadcast_to(mu, centre.shape)

    def height(theta: Array) -> Array:
        return np.asarray(likelihood.log_likelihood(theta) - ((theta - mu) / tau) ** 2 / 2)

    top, tangents = height(centre), []
    for side in (-1, 1):
        reach = side / np.sqrt(likelihood.information(centre) + tau**-2)
        while (steep := height(centre + reach) < top - _DEEPEST_TANGENT).any():
            reach = np.where(steep, reach / 2, reach)
        slope = likelihood.score(centre + reach) - (centre + reach - mu) / tau**2
        tangents.append((height(centre + reach) - slope * reach, slope))
    (left_height, rise), (right_height, fall) = tangents
    corner = (right_height - left_height) / (rise - fall)
    summit, corner = left_height + rise * corner, centre + corner

    drawn = np.empty((node.size, len(likelihood)))
    row, group = (index.ravel() for index in np.indices(drawn.shape))
    while row.size:
        at = node[row], group
        slope = np.where(random.random(row.size) * (rise[at] - fall[at]) < -fall[at], rise[at], fall[at])
        drop = random.standard_exponential(row.size)
        drawn[row, group] = theta = corner[at] - drop / slope
        actual = likelihood.take(group).log_likelihood(theta) - ((theta - mu[at]) / tau[at[0], 0]) ** 2 / 2
        again = summit[at] - drop - actual > random.standard_exponential(row.size)
        row, group = row[again], group[again]
    return drawn
