"""Counts in one arm or two, with up to one covariate, on even grids. It shares no code with the product."""

import numpy as np
from scipy import special, stats

STEP = 0.02
THETA = np.arange(-22, 18, STEP)


def log_likelihood(measure, a, n1, c=None, n2=None):
    """Of one group, at each THETA."""
    if measure == "proportion":
        return stats.binom.logpmf(a, n1, special.expit(THETA))
    if measure == "rate":
        return stats.poisson.logpmf(a, n1 * np.exp(THETA))
    if measure == "irr":
        return stats.binom.logpmf(a, a + c, special.expit(THETA + np.log(n1 / n2)))
    if measure == "or":
        k = np.arange(a + c + 1)[:, None]
        return a * THETA - special.logsumexp(
            stats.hypergeom.logpmf(k, n1 + n2, n1, a + c) + k * THETA, axis=0
        )
    if not a + c:
        return 0 * THETA
    larger, weight = special.roots_sh_legendre(200)
    first, second = (np.outer(np.exp(np.minimum(side * THETA, 0)), larger) for side in (1, -1))
    both = special.xlogy(a, first) + special.xlog1py(n1 - a, -first)
    both += special.xlogy(c, second) + special.xlog1py(n2 - c, -second)
    return special.logsumexp(both + np.log(weight / larger), axis=1)


def _blurred(values, tau, edge):
    reach = round(7 * tau / STEP)
    bell = np.exp(-0.5 * (np.linspace(-reach, reach, 2 * reach + 1) * STEP / (tau or 1)) ** 2)
    # The floor keeps out subnormal numbers, which are slow.
    return np.convolve(np.pad(values, reach, edge) + 1e-200, bell / bell.sum(), "valid")


def _binned(values, weight):
    """Masses at THETA, each shared between its two neighbours."""
    place = np.clip((values.ravel() - THETA[0]) / STEP, 0, THETA.size - 1.001)
    left, weight = place.astype(int), weight.ravel()
    return sum(np.bincount(left + up, weight * np.abs(1 - up - place + left), THETA.size) for up in (0, 1))


class DenseCounts:
    """Under a half-normal prior of scale 1, or at one τ. `slope` is a centre and half-range for its grid."""

    def __init__(self, log_likelihoods, x=None, slope=(0, 0), tau=None):
        heights = np.array(log_likelihoods)
        likelihoods = np.exp(heights - heights.max(axis=1, keepdims=True))
        x = np.zeros(len(heights)) if x is None else np.asarray(x) - np.mean(x)
        self.slopes = slope[0] + slope[1] * np.linspace(-1, 1, 49 if slope[1] else 1)
        self.taus = np.arange(0.05, 4.5, 0.1) if tau is None else np.array([tau])
        centres = THETA[:, None] + self.slopes * x[:, None, None]
        self.groups, self.mu, self.new, self.slope = np.zeros_like(heights), 0, 0, 0
        self.tau = np.zeros(self.taus.size)
        for k, each in enumerate(self.taus):
            blurred = [_blurred(row, each, "edge") for row in likelihoods]
            own = np.exp(
                [np.interp(at, THETA, row) for at, row in zip(centres, np.log(blurred), strict=True)]
            )
            weight = own.prod(axis=0) * np.exp(-(each**2) / 2)
            for j, at in enumerate(centres):
                self.groups[j] += likelihoods[j] * _blurred(_binned(at, weight / own[j]), each, "constant")
            self.mu, self.slope = self.mu + weight.sum(axis=1), self.slope + weight.sum(axis=0)
            self.new, self.tau[k] = self.new + _blurred(weight.sum(axis=1), each, "constant"), weight.sum()


def error(mass, lower, upper, points=THETA):
    """Of the worse endpoint of a 95% interval, in posterior sds."""
    mass = mass / mass.sum()
    area = mass.cumsum() + np.append(np.diff(mass), 0) / 24
    scores = np.maximum.accumulate(special.ndtri(area.clip(1e-12, 1 - 1e-12)))
    ends = np.interp(special.ndtri([0.025, 0.975]), scores, points + (points[1] - points[0]) / 2)
    return np.abs(ends - [lower, upper]).max() / np.sqrt(mass @ (points - mass @ points) ** 2)
