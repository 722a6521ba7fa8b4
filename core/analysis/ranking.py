"""Who is on top: ranks, from seeded draws of the joint posterior."""

import math
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..fit import Fit
from ..model.posterior import Posterior
from ..numbers import Number, whole
from ..numerics.arrays import Array, blocks
from .notes import needs_scale

MAX_RANKED = 100_000
MAX_DRAWN = 50_000_000


@dataclass(frozen=True, eq=False)
class Ranks:
    """Rank 1 is the highest. The `_se` fields are the Monte Carlo standard errors."""

    draws: int
    seed: int
    expected: Array
    expected_se: Array
    lower: Array
    upper: Array
    highest: Array
    highest_se: Array


def ranks(fit: Fit, *, draws: Number | None = None, seed: Number = 1) -> Ranks:
    groups = len(fit.groups)
    if groups > MAX_RANKED:
        raise InputError(f"ranks are limited to {MAX_RANKED:,} groups, and there are {groups:,}")
    if draws is None:
        draws = min(20_000, max(200, 2_000_000 // groups))
    count, seed = whole(draws, "draws", 2, MAX_DRAWN // groups), whole(seed, "seed")
    random = np.random.default_rng(seed)
    rank = np.empty((groups, count), np.int32)
    for batch in blocks(count, max(groups, fit.design.x.shape[1] ** 2), 2**18):
        order = (-_draw(fit, batch.stop - batch.start, random)).argsort(axis=1)
        np.put_along_axis(rank.T[batch], order, np.arange(1, groups + 1), axis=1)
    rank.sort(axis=1)
    tail = int(count * (1 - fit.settings.level) / 2)
    highest = (rank == 1).mean(axis=1)
    spread = np.concatenate([rank[rows].std(axis=1) for rows in blocks(groups, count)])
    lower, upper = rank[:, [tail, -1 - tail]].T
    highest_se = np.sqrt(highest * (1 - highest) / count)
    return Ranks(count, seed, rank.mean(axis=1), spread / math.sqrt(count), lower, upper, highest, highest_se)


def _draw(fit: Fit, count: int, random: np.random.Generator) -> Array:
    """(draw, group), in standard units: a node, then the coefficients, then each group given both."""
    mixed, design, model = fit.methods.integrated, fit.design, fit.design.model
    noise = random.standard_normal((count, len(design.x)))
    if not isinstance(mixed, Posterior):
        mean, se = mixed.location_and_se(fit.targets)
        if np.isnan(mean).any():
            raise needs_scale(fit)
        stretch = 1.0 if math.isinf(mixed.df) else np.sqrt(mixed.df / random.chisquare(mixed.df, (count, 1)))
        return np.asarray(mean + se * noise * stretch)
    nodes = fit.methods.integral.nodes
    pick = random.choice(nodes.weight.size, count, p=nodes.weight.ravel())
    node, sigma = pick // nodes.weight.shape[2], nodes.sigma.ravel()[pick, None]
    values, vectors = np.linalg.eigh(nodes.solution.covariance[0])
    root = (vectors * np.sqrt(np.maximum(values, 0))[:, None, :])[node]
    beta = nodes.solution.beta[0, node] + sigma * np.vecdot(
        root, random.standard_normal((count, 1, root.shape[1]))
    )
    tau2, fitted = nodes.ratio[0, node, None] ** 2, beta @ design.x.T
    shrinkage = 1 / (1 + tau2 / np.where(design.row < 0, np.inf, model.variance[design.row]))
    effect = (1 - shrinkage) * (model.y[0, design.row] - fitted) + sigma * np.sqrt(shrinkage * tau2) * noise
    return np.asarray(effect if fit.settings.effects else fitted + effect)
