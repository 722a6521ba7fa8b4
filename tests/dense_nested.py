"""Two levels by dense covariance matrices of the raw rows. It shares no code with the product."""

import numpy as np
from scipy import special, stats
from slow_route import panels


class DenseNested:
    """Rows have the variances `se2`; or, without them, one σ², which is integrated out exactly."""

    def __init__(self, y, x, group, parent, se2=None, log_prior=lambda tau: 0 * tau):
        self.y, self.x = y, np.column_stack([np.ones(y.size), *x])
        self.z_group, self.z_parent = (np.eye(codes.max() + 1)[codes] for codes in (group, parent))
        u, weight = panels(np.append(np.arange(0, 6, 0.5), np.arange(6, 14, 1.0)), 6)
        ratio, weight = 0.05 * np.sinh(u), weight * np.cosh(u)
        self.r, self.q = (each.ravel() for each in np.meshgrid(ratio, ratio, indexing="ij"))
        covariance = np.diag(np.ones(y.size) if se2 is None else se2) + sum(
            each[:, None, None] ** 2 * (z @ z.T)
            for each, z in ((self.r, self.z_group), (self.q, self.z_parent))
        )
        self.precision = np.linalg.inv(covariance)
        self.beta_covariance = np.linalg.inv(self.x.T @ self.precision @ self.x)
        self.beta = np.vecdot(self.beta_covariance, (self.precision @ y @ self.x)[:, None])
        self.residual = y - self.beta @ self.x.T
        squares = np.einsum("ki,kij,kj->k", self.residual, self.precision, self.residual)
        height = (np.linalg.slogdet(self.beta_covariance)[1] - np.linalg.slogdet(covariance)[1]) / 2
        # Flat priors on both τs take two degrees of freedom from σ.
        self.df = y.size - self.x.shape[1] - 2 if se2 is None else np.inf
        self.scale2 = squares / self.df if se2 is None else np.ones(squares.size)
        height -= self.df / 2 * np.log(squares) if se2 is None else squares / 2
        self.mass = special.softmax(
            height + log_prior(self.r) + log_prior(self.q) + np.log(np.outer(weight, weight)).ravel()
        )

    def error(self, interval, x, groups=(), parents=(), new=False):
        """Of the worse endpoint, in sds, for x'β plus these (index, sign) effects."""
        g, a = np.zeros(self.z_group.shape[1]), np.zeros(self.z_parent.shape[1])
        for signs, terms in ((g, groups), (a, parents)):
            for index, sign in terms:
                signs[index] += sign
        with_y = np.outer(self.r**2, self.z_group @ g) + np.outer(self.q**2, self.z_parent @ a)
        gain = np.vecdot(self.precision, with_y[:, None])
        loading = x - gain @ self.x
        variance = self.r**2 * (g @ g + new) + self.q**2 * (a @ a + new) - np.vecdot(gain, with_y)
        variance += np.einsum("ki,kij,kj->k", loading, self.beta_covariance, loading)
        sd = np.sqrt(np.maximum(variance, 1e-20) * self.scale2)
        parts = stats.t(self.df, self.beta @ x + np.vecdot(gain, self.residual), sd)
        ends = (interval.lower, 0.025), (interval.upper, 0.975)
        misses = [
            abs(self.mass @ parts.cdf(end) - share) / (self.mass @ parts.pdf(end)) for end, share in ends
        ]
        return max(misses) / min(interval.sd, interval.width / 3)

    def tau_below(self, tau, *, of_parents):
        """Where σ is unknown."""
        ratio = self.q if of_parents else self.r
        return self.mass @ stats.chi2.sf(self.df * self.scale2 * (ratio / tau) ** 2, self.df)
