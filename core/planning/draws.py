"""The random numbers behind simulated studies. Every design meets the same ones."""

import numpy as np

from ..numerics import normal
from ..numerics.arrays import Array
from .assurance import STUDIES

# A distribution's quantiles are read from this many draws for each study.
_DRAWS_A_STUDY = 16
# Multiples of these, modulo 1, fill a cube far more evenly than random points do (Weyl 1916).
_STRIDES = np.sqrt([2, 3, 5, 7, 11, 13, 17])


class Draws:
    """Each study keeps its place, from 0 to one less than their number, in every distribution."""

    def __init__(self, seed: int) -> None:
        self._seed, shift = seed, np.random.default_rng(seed).random((_STRIDES.size, 1))
        places = ((np.outer(_STRIDES, np.arange(STUDIES)) + shift) % 1).argsort(axis=1).argsort(axis=1)
        self.between, self.own, self.within = places[:3]
        self.of_truths = (places[3:5] + 0.5) / STUDIES
        # Two independent standard normals: the errors of the arms' difference, and of their sum.
        self.errors = normal.score_of((places[5:] + 0.5) / STUDIES)
        self._normals = self._uniforms = np.empty((0, 2, STUDIES))

    def squares(self, df: float, place: Array) -> Array:
        """χ², at each study's own quantile."""
        if df <= 0:
            return np.zeros(STUDIES)
        draws = np.sort(np.random.default_rng(self._seed).chisquare(df, _DRAWS_A_STUDY * STUDIES))
        return np.asarray(draws[_DRAWS_A_STUDY // 2 :: _DRAWS_A_STUDY][place])

    def of_groups(self, arms: int, groups: int) -> tuple[Array, Array]:
        """(arm, study, group): normals, with evenly drawn means and sum of squares; and uniforms."""
        if groups > len(self._normals):
            shape = (2 * groups, 2, STUDIES)
            self._normals = np.random.default_rng([self._seed, 1]).standard_normal(shape)
            self._uniforms = np.random.default_rng([self._seed, 2]).random(shape)
        z, uniforms = (np.moveaxis(each[:groups, :arms], 0, -1) for each in (self._normals, self._uniforms))
        z = z - z.mean(axis=2, keepdims=True)
        if groups > 1:
            z *= np.sqrt(self.squares(arms * (groups - 1), self.between) / (z * z).sum(axis=(0, 2)))[:, None]
        means = self.errors[:1] if arms == 1 else np.array([[1, 1], [-1, 1]]) @ self.errors / 2**0.5
        return z + means[..., None] / groups**0.5, uniforms
