"""Two slow, plain routes to the integrated intervals, which share no code with the product.

`NumericMu` integrates μ by quadrature, so it uses none of the identities that remove μ in closed form.
`DenseRows` works on the full covariance matrix of the raw rows, with σ unknown and any covariates.
"""

from functools import cache

import numpy as np
from scipy import special, stats

_legendre = cache(np.polynomial.legendre.leggauss)


def panels(edges, order):
    """Composite Gauss–Legendre nodes and weights along the last axis."""
    x, w = _legendre(order)
    half = np.diff(edges)[..., None] / 2
    shape = (*edges.shape[:-1], -1)
    return (edges[..., :-1, None] + half * (x + 1)).reshape(shape), (half * w).reshape(shape)


def log_prior(prior, tau, se2):
    family, _, scale = prior.partition(":")
    if family == "half-normal":
        return stats.halfnorm.logpdf(tau, scale=float(scale))
    if family == "half-cauchy":
        return stats.halfcauchy.logpdf(tau, scale=float(scale))
    if family == "jeffreys":
        return 0.5 * np.log(((tau[..., None] / (se2 + tau[..., None] ** 2)) ** 2).sum(-1))
    return np.log(tau) * (family == "flat-variance")


class NumericMu:
    STEPS = np.array([-9, -6, -4, -2.5, -1.2, 0, 1.2, 2.5, 4, 6, 9])

    def __init__(self, y, se, prior="flat"):
        self.y, self.se, self.prior = np.asarray(y, float), np.asarray(se, float), prior
        top = np.log(np.ptp(self.y) + self.se.max()) + 34
        scan = np.arange(np.log(self.se.min()) - 34, top, 0.1)
        height = self.log_density(np.exp(scan)) + scan
        low, high = scan[height > height.max() - 32][[0, -1]] + [-0.1, 0.1]
        log_tau, weight = panels(np.linspace(low, high, max(24, int((high - low) / 0.25))), 8)
        self.tau = np.exp(log_tau)
        height = self.log_density(self.tau) + log_tau
        self.log_total = special.logsumexp(height, b=weight)
        self.mass = np.exp(height - self.log_total) * weight
        matters = self.mass > 1e-14
        self.tau, self.mass = self.tau[matters], self.mass[matters]
        self.bowl = self._bowl(self.tau)

    def _bowl(self, tau):
        """The log likelihood as a polynomial in μ − centre. The centre and width only place the nodes."""
        variance = self.se**2 + tau[:, None] ** 2
        centre = np.average(np.broadcast_to(self.y, variance.shape), weights=1 / variance, axis=1)
        gap = self.y - centre[:, None]
        terms = -0.5 * (gap**2 / variance + np.log(variance)), gap / variance, -0.5 / variance
        constant, linear, square = (term.sum(axis=1, keepdims=True) for term in terms)
        return centre[:, None], (-2 * square) ** -0.5, constant, linear, square

    def log_density(self, tau):
        _, width, constant, linear, square = self._bowl(tau)
        d, weight = panels(width * self.STEPS, 8)
        area = (np.exp(linear * d + square * d**2) * weight).sum(axis=1)
        return constant[:, 0] + np.log(area) + log_prior(self.prior, tau, self.se**2)

    def tau_density(self, tau):
        return np.exp(self.log_density(np.asarray(tau, float)) - self.log_total)

    def cdf(self, group, x):
        """P(θ ≤ x), for a group or, with None, for a new one. Given μ and τ, θ is normal."""
        centre, width, _, linear, square = self.bowl
        tau2 = self.tau[:, None] ** 2
        own, y = (0, 0) if group is None else (self.se[group] ** -2, self.y[group])
        variance = 1 / (1 / tau2 + own)
        gap, slope, sd = x - variance * (centre / tau2 + y * own), variance / tau2, np.sqrt(variance)
        turn = np.clip((gap + sd * self.STEPS) / slope, -9 * width, 9 * width)
        d, weight = panels(np.sort(np.hstack([width * self.STEPS, turn])), 7)
        weight = weight * np.exp(linear * d + square * d**2)
        return self.mass @ ((weight * special.ndtr((gap - slope * d) / sd)).sum(1) / weight.sum(1))

    def endpoint_error(self, group, interval, level=0.95):
        """The larger of the two endpoints' errors, in posterior sds (or quarter widths, if infinite)."""
        scale = min(interval.sd, interval.width / 2) if np.isfinite(interval.sd) else interval.width / 4
        errors = []
        for x, share in ((interval.lower, (1 - level) / 2), (interval.upper, (1 + level) / 2)):
            here = self.cdf(group, x)
            errors.append(abs(here - share) / (self.cdf(group, x + 1e-3 * scale) - here) * 1e-3)
        return max(errors)


class DenseRows:
    def __init__(self, group, y, covariates, prior="flat"):
        z = np.eye(group.max() + 1)[group]
        x = np.column_stack([np.ones(y.size), covariates])
        n, spread = z.sum(axis=0), y.std()
        log_tau, tau_weight = panels(np.linspace(-20, 16, 37) + np.log(spread), 6)
        log_sigma, sigma_weight = panels(np.linspace(-4, 4, 17) + np.log(spread), 6)
        tau, sigma = (np.exp(v).ravel() for v in np.meshgrid(log_tau, log_sigma, indexing="ij"))
        # All of β and b at once, from their joint precision matrix.
        both = np.hstack([x, z])
        is_effect = np.diag(np.r_[np.zeros(x.shape[1]), np.ones(n.size)])
        precision = both.T @ both / sigma[:, None, None] ** 2 + is_effect / tau[:, None, None] ** 2
        usable = tau / sigma < 1e5
        tau, sigma, precision = tau[usable], sigma[usable], precision[usable]
        self.covariance = np.linalg.inv(precision)
        self.mean = self.covariance @ (both.T @ y) / sigma[:, None] ** 2
        misfit = ((y - self.mean @ both.T) ** 2).sum(1) / sigma**2
        misfit += (self.mean[:, x.shape[1] :] ** 2).sum(1) / tau**2
        height = -0.5 * (misfit + np.linalg.slogdet(precision)[1]) - y.size * np.log(sigma)
        height += (1 - n.size) * np.log(tau) + log_prior(prior, tau, sigma[:, None] ** 2 / n)
        mass = np.exp(height - height.max()) * np.outer(tau_weight, sigma_weight).ravel()[usable]
        self.mass, self.tau, self.sigma = mass / mass.sum(), tau, sigma
        self.true_values = z.T @ both / n[:, None]

    def cdf(self, contrast, x):
        sd = np.sqrt(self.covariance @ contrast @ contrast)
        return self.mass @ special.ndtr((x - self.mean @ contrast) / sd)

    def draws(self, count, random):
        """Of every group's true value, by brute force."""
        node = random.choice(self.mass.size, count, p=self.mass)
        noise = np.linalg.cholesky(self.covariance[node]) @ random.standard_normal(
            (count, self.mean.shape[1], 1)
        )
        return (self.mean[node] + noise[..., 0]) @ self.true_values.T
