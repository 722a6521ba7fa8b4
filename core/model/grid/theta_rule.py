"""Integrating each group's θ out, at many (μ, τ) at once.

Given (μ, τ) the groups are independent. On a grid in θ that they share, their likelihoods are one matrix
product and their posteriors a second. A group too sharp for that grid gets an even one of its own.
"""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...numerics.arrays import Array, blocks
from ...numerics.stretched_grid import EvenGrids, Patch, StretchedGrid
from ...numerics.tabulated import share_below
from . import given_prior
from .likelihoods import Likelihood

# Steps, in the sds of what they must draw. A distribution function needs finer ones than an integral does.
FINE, COARSE = 0.45, 1.0
# A normal's density is left out beyond this many sds.
_REACH = 7.0
# The most steps that the shared grid spends on following sharp groups.
_MOST_STEPS = 150
_MOST_OWN_POINTS = 400
# A sharp group's own grid ends where its likelihood has fallen by this many e-folds.
_DEPTH = 22.0
# A likelihood wider than the first has few counts; past the second it is too lopsided for an even grid.
_FEW_WIDTH, _OWN_GRID_WIDTH = 0.5, 0.75
# The longest step, in τs, that still sums a normal well; and the share by which a step may overrun.
_STEPS_IN_TAU, _SLACK = 1.3, 1.1
_CHUNK = 2**18
# Nodes × points, which must fit in memory.
_MOST_CELLS = 80_000_000
_TINY = 1e-300


class Chunk(NamedTuple):
    """Arrays run (grid, group, point) or (grid, node, point): one grid for many groups, or one for each."""

    columns: Array  # of the groups
    grid: StretchedGrid | EvenGrids
    theta: Array
    likelihood: Array
    kernel: Array  # N(θ; μ, τ²) times the step
    marginal: Array  # (grid, group, node): their product's sum
    log_scale: Array  # (group,): what was taken out of it, to keep it in range
    node_scale: Array | float  # (node,): the same

    def masses(self, weight: Array) -> Array:
        """(group, point): each posterior, for nodes of these weights."""
        return np.asarray(self.likelihood * ((weight / self.marginal) @ self.kernel)).reshape(
            self.columns.size, -1
        )

    def below(self, cut: Array) -> Array:
        """(group, node): the chance that θ is below that node's cut."""
        part = self.kernel * share_below(self.grid.position(cut[:, None]).T, self.theta.shape[-1])
        return np.asarray(self.likelihood @ part.swapaxes(1, 2) / self.marginal).reshape(
            self.columns.size, -1
        )

    def means(self) -> Array:
        """(group, node)."""
        first = (self.likelihood * self.theta) @ self.kernel.swapaxes(1, 2)
        return np.asarray(first / self.marginal).reshape(self.columns.size, -1)


class ThetaRule:
    def __init__(
        self, counts: Likelihood, mu: Array, tau: Array, usual: tuple[float, float], fineness: float
    ) -> None:
        """Nodes come in rising τ. `usual` is a (μ, τ) near the middle of their posterior."""
        self._counts, self._mu, self._tau, self._fineness = counts, mu, tau, fineness
        self._mode = mode = given_prior.mode(counts, *usual)
        curvature = counts.information(mode)
        self._width = np.minimum(counts.width, 1 / np.sqrt(np.maximum(curvature, _TINY)))
        sd, sharp = 1 / np.sqrt(curvature + usual[1] ** -2), np.minimum(self._width, 1)
        # As τ varies, a posterior moves between the centre and the group's own peak.
        low = min(
            float((mode - 4 * sd).min()),
            float((counts.peak - 3 * sharp).min(initial=np.inf, where=sharp < sd * 4)),
        )
        high = max(
            float((mode + 4 * sd).max()),
            float((counts.peak + 3 * sharp).max(initial=-np.inf, where=sharp < sd * 4)),
        )
        needed = fineness * min(float(sd.min()), float(sharp.min()))
        patches = [Patch(low, high, max(needed, min((high - low) / _MOST_STEPS, fineness * usual[1])))]
        # Small counts fall away over about one unit of θ, however far from the centre that is.
        few = counts.peak[(counts.width > _FEW_WIDTH) & (np.abs(counts.peak - usual[0]) < _REACH * tau[-1])]
        if few.size and (few.min() < low or few.max() > high or patches[0].step > fineness / 2):
            patches.append(Patch(few.min() - 2, few.max() + 2, fineness))
        narrowest = mu[tau == tau[0]]
        if narrowest[-1] - narrowest[0] > 2 * tau[0]:
            patches.append(Patch(narrowest[0], narrowest[-1], _STEPS_IN_TAU * tau[0]))
        start = min(float((mu - _REACH * tau).min()), float((mode - _REACH * sd).min()))
        end = max(float((mu + _REACH * tau).max()), float((mode + _REACH * sd).max()))
        try:
            self.shared_grid = StretchedGrid(
                start, end, float(narrowest.mean()), tau[0], patches, _MOST_CELLS // mu.size
            )
        except OverflowError:
            raise InputError(
                "the groups' rates are too far apart to pool; check the counts and their sizes"
            ) from None
        self._too_sharp = (self.shared_grid.step(mode) > _SLACK * fineness * self._width) & (
            counts.width < _OWN_GRID_WIDTH
        )
        self._kept: list[Chunk] | None = None

    def log_likelihood(self, repeats: Array) -> Array:
        """At each node, where each group stands for this many."""
        total = np.zeros(self._mu.size)
        for chunk in self.chunks():
            times = repeats[chunk.columns]
            logs = np.log(chunk.marginal).reshape(times.size, -1)
            total += times @ logs + times @ chunk.log_scale - times.sum() * chunk.node_scale
        return total

    def chunks(self) -> Iterable[Chunk]:
        if self._kept is None and len(self._counts) * (self._mu.size + self.shared_grid.x.size) < 8 * _CHUNK:
            self._kept = list(self._made())
        return self._kept or self._made()

    def _made(self) -> Iterator[Chunk]:
        shared, own = np.flatnonzero(~self._too_sharp), np.flatnonzero(self._too_sharp)
        x = self.shared_grid.x[None, None]
        kernel, envelope = self._kernel(x, self.shared_grid.step(x))
        # Each row should sum to one. Making it so does no harm, and tames a node that the grid cannot follow.
        node_scale = np.log(np.maximum(kernel[0] @ np.exp(envelope[0, 0]), _TINY))
        for rows in blocks(shared.size, self._mu.size + x.size, _CHUNK):
            yield self._chunk(shared[rows], self.shared_grid, x, kernel, envelope, node_scale)
        for rows in blocks(own.size, self._mu.size * 50, _CHUNK):
            grids, x = self._own_grids(own[rows])
            yield self._chunk(own[rows], grids, x, *self._kernel(x, grids.spacing[:, None, None]), 0.0)

    def _own_grids(self, columns: Array) -> tuple[EvenGrids, Array]:
        counts, mode = self._counts.take(columns), self._mode[columns]
        reach = math.sqrt(2 * _DEPTH) * counts.width
        low = np.minimum(mode, counts.peak) - reach - _DEPTH / 2 / counts.rise
        high = np.maximum(mode, counts.peak) + reach + _DEPTH / 2 / counts.fall
        count = min(_MOST_OWN_POINTS, math.ceil(((high - low) / self._width[columns]).max() / self._fineness))
        grids = EvenGrids(low, (high - low) / count)
        return grids, grids.value(np.arange(count + 1)[:, None]).T[:, None]

    def _kernel(self, x: Array, step: Array) -> tuple[Array, Array]:
        """Over its largest value at each point, whose log comes with it."""
        height = (x - self._mu[:, None]) * (math.sqrt(0.5) / self._tau[:, None])
        height *= -height
        height -= np.log(math.sqrt(2 * math.pi) * self._tau)[:, None]
        top = height.max(axis=1, keepdims=True)
        return _exp_below(height, top), top + np.log(step)

    def _chunk(
        self,
        columns: Array,
        grid: StretchedGrid | EvenGrids,
        x: Array,
        kernel: Array,
        envelope: Array,
        node_scale: Array | float,
    ) -> Chunk:
        height = self._counts.take(columns.reshape(len(x), -1, 1)).log_likelihood(x)
        height += envelope
        top = height.max(axis=2, keepdims=True)
        likelihood = _exp_below(height, top)
        marginal = np.maximum(likelihood @ kernel.swapaxes(1, 2), _TINY)
        return Chunk(columns, grid, x, likelihood, kernel, marginal, top.ravel(), node_scale)


def _exp_below(height: Array, top: Array) -> Array:
    """exp(height − top), in place.

    The floor keeps products out of the subnormal range, where they are slow.
    """
    height -= top
    return np.asarray(np.exp(np.maximum(height, -330, out=height), out=height))
