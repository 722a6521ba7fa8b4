"""The fixed part x'β: a row of x for each group, and the quantities that are made from those."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from ..data.covariates import covariate_of
from ..data.groups import Groups
from ..data.tally import LEAST_VARIATION
from ..errors import field_error, listed, quoted
from ..numerics.arrays import Array, inverse, triangle
from .targets import Quantities

# A column that varies by less than this share of its size varies only by rounding.
_ROUNDING = 1e-13
# A column of length one that the others explain to within this adds nothing to them.
_COLLINEAR = 1e-7


class Slopes(NamedTuple):
    """What varies within groups, as rows that each have the variance of one observation."""

    x: Array
    y: Array
    residual_squares: float | None  # the squares that the slopes leave


class FixedPart(NamedTuple):
    """A value in the user's units is centre + x'β."""

    centre: float
    own: Array  # each group at its own covariate means, whether or not it is pooled
    held: Array  # the same, with covariates that vary within groups held at their average
    row: Array  # each group's row in the regression, or −1
    average: Array  # where μ and a new group are taken
    loadings: Array  # a row for the intercept, and one for each covariate
    slopes: Slopes
    parent: Array | None = None  # of each group, where they are nested

    def true_values(self, *, at_own: bool) -> Quantities:
        return Quantities.of_rows(self.centre, self.own if at_own else self.held, self.row, self.parent)

    def effects(self) -> Quantities:
        of = Quantities.of_rows(0.0, np.zeros_like(self.own), self.row, self.parent)
        return of._replace(parent_signs=0 * of.signs)

    def centres(self) -> Quantities:
        """What each group's mean is shrunk towards."""
        if self.parent is not None:
            return Quantities.of_parents(self.centre, self.own, self.parent)
        return Quantities.fixed(np.full(len(self.own), self.centre), self.own)

    def parents(self, *, at_own: bool, effect: bool) -> Quantities:
        """Each at the plain average of its groups' covariates."""
        assert self.parent is not None
        counts = np.bincount(self.parent)
        x = np.zeros((counts.size, self.own.shape[1]))
        if not effect:
            np.add.at(x, self.parent, (self.own if at_own else self.held) / counts[self.parent, None])
        return Quantities.of_parents(0.0 if effect else self.centre, x, np.arange(counts.size))

    def population_mean(self) -> Quantities:
        return Quantities.fixed(np.array([self.centre]), self.average[None])

    def new_group(self, *, effect: bool) -> Quantities:
        origin, x = (0.0, np.zeros_like(self.average)) if effect else (self.centre, self.average)
        of = Quantities.of_rows(origin, x[None], np.array([-1]))
        return of._replace(parent_signs=0 * of.signs) if effect else of

    def coefficients(self) -> Quantities:
        return Quantities.fixed(self.centre * np.eye(len(self.loadings))[0], self.loadings)

    def conditioned(self, variance: Array) -> FixedPart:
        """In a basis that is orthonormal for rows of these variances.

        Their weights can be twelve orders of magnitude apart.
        """
        rows = np.concatenate([self.own[self.row >= 0], self.slopes.x])
        basis = inverse(triangle(rows / np.sqrt(variance)[:, None]))
        own, held, average, loadings = (x @ basis for x in (self.own, self.held, self.average, self.loadings))
        slopes = self.slopes._replace(x=self.slopes.x @ basis)
        return FixedPart(self.centre, own, held, self.row, average, loadings, slopes, self.parent)


def design_of(groups: Groups, pooled: Array, *, intercept: bool) -> FixedPart:
    """For the groups marked in `pooled`. There is no intercept where μ is given."""
    row, parent = np.where(pooled, pooled.cumsum() - 1, -1), groups.nesting.parent if groups.nesting else None
    if not groups.covariates:
        x = np.ones((len(groups), int(intercept)))
        return FixedPart(0.0, x, x, row, x[0], x[:1], Slopes(x[:0], np.zeros(0), None), parent)

    values = np.column_stack(list(groups.covariates.values()))
    within = np.zeros((0, values.shape[1] + 1)) if groups.within is None else groups.within.factor
    shift = values[pooled].mean(axis=0)
    stacked = np.vstack([values[pooled] - shift, within[:, :-1]])
    stacked[:, np.abs(stacked).max(axis=0) <= _ROUNDING * np.abs(shift)] = 0
    scale = np.linalg.norm(stacked, axis=0)
    scale[scale == 0] = 1
    _refuse_collinear(stacked / scale, list(groups.covariates))

    basis, slopes = np.diag(1 / scale), Slopes(np.zeros((0, scale.size)), np.zeros(0), None)
    if groups.within is not None:
        # Turn the columns so that those with no within-group variation come first, and have none exactly.
        left, size, right = np.linalg.svd(within[:, :-1] / scale)
        rank = int((size > LEAST_VARIATION).sum())
        basis = basis @ right[::-1].T
        turned = left.T @ within[:, -1]
        slope_x = (np.eye(rank, scale.size) * size[:rank, None])[:, ::-1]
        slopes = Slopes(slope_x, turned[:rank], float(turned[rank:] @ turned[rank:]))
    # Covariates are centred on their plain average over groups, so holding one there makes it zero.
    varying = varying_covariates(groups)
    stays = np.array([covariate_of(name) not in varying for name in groups.covariates])
    own, held = (values - shift) @ basis, ((values - shift) * stays) @ basis
    average, loadings = np.zeros(scale.size), np.vstack([-shift @ basis, basis])
    if intercept:
        own, held, average = (np.insert(x, 0, 1, axis=-1) for x in (own, held, average))
        slopes = slopes._replace(x=np.insert(slopes.x, 0, 0, axis=1))
        loadings = np.insert(loadings, 0, np.eye(len(loadings))[0], axis=1)
    return FixedPart(0.0, own, held, row, average, loadings, slopes, parent)


def varying_covariates(groups: Groups) -> list[str]:
    """Those that vary within groups. A category does if any of its levels does."""
    if groups.within is None:
        return []
    varies = np.linalg.norm(groups.within.factor[:, :-1], axis=0) > [
        _ROUNDING * np.linalg.norm(values) for values in groups.covariates.values()
    ]
    return list(dict.fromkeys(map(covariate_of, compress(groups.covariates, varies))))


def _refuse_collinear(columns: Array, names: list[str]) -> None:
    unexplained = np.abs(np.diag(triangle(columns)))
    for column, name in enumerate(names):
        if column >= unexplained.size or unexplained[column] < _COLLINEAR:
            share = np.linalg.lstsq(columns[:, :column], columns[:, column])[0]
            others = [
                quoted(other)
                for other, part in zip(names, share, strict=False)
                if abs(part) > 10 * _COLLINEAR
            ]
            cause = listed(others) if others else "the mean (it is constant)"
            raise field_error("covariates", f"{quoted(name)} is collinear with {cause}; leave one out")
