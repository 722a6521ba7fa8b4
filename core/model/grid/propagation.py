"""Counts with covariates, given τ: θ ~ N(offset + x'β, τ²), with β flat.

By expectation propagation (Minka 2001). Each group's likelihood is replaced by a normal one, its site, so
that β has a weighted regression. The site is the one under which θ has the mean and variance that it has
under the true likelihood, given what the other groups predict of it: its cavity. Arrays run (τ, group).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...numerics.arrays import Array, blocks, inverse, triangle
from .given_prior import tamed
from .likelihoods import Likelihood
from .marginals import POINTS, Moments, Points

_MOST_STEPS, _MOST_SWEEPS = 60, 50
# In sds: the change at which Newton's method and the sweeps stop, and that which calls for new points.
_NEAR_MODE, _SETTLED, _MOVED = 0.05, 5e-3, 0.75
# Sweeps after this many go half way, which ends any swinging.
_UNDAMPED = 6
# A group that alone decides a coefficient has no cavity. This stands for that, and for no information.
_NEXT_TO_NONE = 1e-9
CHUNK = 2**17


class Sites(NamedTuple):
    """log L(θ) ≈ slope·(θ − at) − precision·(θ − at)²/2."""

    at: Array
    slope: Array
    precision: Array

    def log_area(self, centre: Array, variance: Array) -> Array:
        """Of the site times N(θ; centre, variance)."""
        gap, spread = centre - self.at, 1 + self.precision * variance
        square = 2 * self.slope * gap + self.slope**2 * variance - self.precision * gap**2
        return np.asarray((square / spread - np.log(spread)) / 2)


class Regression(NamedTuple):
    """The normal model that the sites make, at each τ."""

    tau: Array
    beta: Array  # (τ, coefficient)
    root: Array  # (τ, coefficient, coefficient): times its transpose, β's covariance
    centre: Array  # offset + x'β
    shrinkage: Array
    cavity_mean: Array
    cavity_variance: Array  # of θ, so τ² is in it


class GivenTau(NamedTuple):
    regression: Regression
    moments: Moments  # of each θ
    height: Array  # the log likelihood of τ


@dataclass(frozen=True, eq=False)
class Design:
    counts: Likelihood
    x: Array
    offset: float

    def _regress(self, sites: Sites, tau: Array, *, profiled: bool = False) -> Regression:
        tau2 = tau[:, None] ** 2
        shrinkage = 1 / (1 + sites.precision * tau2)
        weight = sites.precision * shrinkage
        pull = sites.slope * shrinkage + weight * (sites.at - self.offset)
        root = inverse(triangle(np.sqrt(weight)[..., None] * self.x))
        beta = (root @ ((pull @ self.x)[:, None] @ root).swapaxes(1, 2))[..., 0]
        fitted = beta @ self.x.T
        # Where β is held at its best, the other groups predict a centre exactly.
        variance = 0 * fitted if profiled else np.square(root.swapaxes(1, 2) @ self.x.T).sum(axis=1)
        others = np.maximum(1 - weight * variance, _NEXT_TO_NONE)
        cavity = self.offset + (fitted - variance * pull) / others, variance / others + tau2
        return Regression(tau, beta, root, self.offset + fitted, shrinkage, *cavity)

    def _tangent(self, theta: Array, tau: Array) -> Sites:
        """Where the log likelihood runs straight, some bend keeps a step from flying far past its peak."""
        score, least = self.counts.score(theta), _NEXT_TO_NONE / (1 + tau[:, None] ** 2)
        bend = np.abs(score) / (2 * np.abs(theta - self.counts.peak) + self.counts.width)
        return Sites(theta, score, np.maximum(self.counts.information(theta), bend) + least)

    def at_mode(self, tau: Array) -> tuple[Sites, Regression]:
        """Of β and every θ together, by Newton's method."""
        peak = self.counts.peak + 0 * tau[:, None]
        sites, before = Sites(peak, 0 * peak, 0 * peak + self.counts.width**-2), None
        for _ in range(_MOST_STEPS):
            fit = self._regress(sites, tau)
            step = (fit.centre - sites.at + sites.slope * tau[:, None] ** 2) * fit.shrinkage
            if before is not None:
                if (step**2 * (sites.precision + 1 / fit.cavity_variance)).max() < _NEAR_MODE**2:
                    break
                # All of a row's steps shrink together, since they share β.
                longest = np.abs(step).argmax(axis=1)[:, None]
                own, last, away = (
                    np.take_along_axis(part, longest, 1) for part in (step, before, sites.at - peak)
                )
                step *= np.divide(tamed(own, 2 * last, away), own, out=np.ones_like(own), where=own != 0)
            sites, before = self._tangent(sites.at + step, tau), step
        return sites, fit

    def rough_heights(self, tau: Array) -> Array:
        """Laplace's approximation."""
        sites, fit = self.at_mode(tau)
        return np.asarray(self.counts.log_likelihood(sites.at).sum(axis=1) + _log_area(sites, fit))

    def given(self, tau: Array, *, profiled: bool = False) -> GivenTau:
        """With `profiled`, β is at its best and not integrated out."""
        parts = [
            self.at_once(tau[rows], profiled=profiled)
            for rows in blocks(tau.size, POINTS * len(self.x), CHUNK)
        ]
        fits, moments, heights = zip(*parts, strict=True)
        return GivenTau(
            Regression(*map(np.concatenate, zip(*fits, strict=True))),
            Moments(*map(np.concatenate, zip(*moments, strict=True))),
            np.concatenate(heights),
        )

    def at_once(self, tau: Array, *, profiled: bool = False) -> GivenTau:
        """The counts may have a row for each τ."""
        sites, fit = self.at_mode(tau)
        fit, points = self._regress(sites, tau, profiled=True) if profiled else fit, None
        placed = fit
        for sweep in range(_MOST_SWEEPS):
            centre, variance = fit.cavity_mean, fit.cavity_variance
            if points is None:
                points, placed = Points(self.counts, centre, variance, sites.at), fit
            moments = points.moments(centre, variance)
            precision = np.maximum(1 / moments.variance - 1 / variance, _NEXT_TO_NONE / (1 + variance))
            matched = Sites(moments.mean, (moments.mean - centre) / variance, precision)
            sites = matched if sweep < _UNDAMPED else _half_way(sites, matched)
            before, fit = fit, self._regress(sites, tau, profiled=profiled)
            if _change(placed, fit, moments) > _MOVED:
                points = None
            elif _change(before, fit, moments) < _SETTLED:
                break
        own = moments.log_area - sites.log_area(centre, variance)
        if profiled:
            return GivenTau(fit, moments, (own + sites.log_area(fit.centre, variance)).sum(axis=1))
        return GivenTau(fit, moments, own.sum(axis=1) + _log_area(sites, fit))


def _log_area(sites: Sites, fit: Regression) -> Array:
    """Of the sites' own model, with every θ and β integrated out."""
    determinant = np.log(np.abs(np.diagonal(fit.root, axis1=1, axis2=2))).sum(axis=1)
    return np.asarray(sites.log_area(fit.centre, fit.tau[:, None] ** 2).sum(axis=1) + determinant)


def _half_way(old: Sites, new: Sites) -> Sites:
    slope = old.slope - old.precision * (new.at - old.at)
    return Sites(new.at, (slope + new.slope) / 2, (old.precision + new.precision) / 2)


def _change(old: Regression, new: Regression, moments: Moments) -> float:
    """About the most that the new cavities move any θ's mean, or its sd, as a share of that sd."""
    (pull_before, before), (pull, now) = (
        ((fit.cavity_mean - moments.mean) / fit.cavity_variance, 1 / fit.cavity_variance)
        for fit in (old, new)
    )
    return float(
        (
            np.abs(pull - pull_before) * np.sqrt(moments.variance) + np.abs(now - before) * moments.variance
        ).max()
    )
