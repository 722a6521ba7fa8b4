"""The quantities that a posterior can be asked about."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array


class Quantities(NamedTuple):
    """Each is origin + x'β + Σ (sign·b + parent_sign·a) + noise, where a is a parent's effect.

    A row is one of the regression's groups. Row −1 has no data, and parent −1 is a new one.
    """

    origin: Array  # (quantity,), in the user's units
    x: Array  # (quantity, coefficient)
    rows: Array  # (quantity, term)
    signs: Array  # (quantity, term): 1 or −1, or 0 for a term that is not used
    noise: Array  # (quantity,): an independent variance in the user's units, as a group set apart has

    parents: Array  # (quantity, term)
    parent_signs: Array

    @classmethod
    def fixed(cls, origin: Array, x: Array) -> Quantities:
        """With no group effect in them."""
        no_terms = np.zeros((len(x), 0), int)
        return cls(origin, x, no_terms, no_terms, np.zeros(len(x)), no_terms, no_terms)

    @classmethod
    def of_rows(cls, origin: float, x: Array, rows: Array, parents: Array | None = None) -> Quantities:
        # Views of one number each, since there may be a million rows.
        origins, ones, zeros = np.broadcast_to(np.array([[origin], [1.0], [0.0]]), (3, len(x)))
        parents = np.broadcast_to(-1, len(x)) if parents is None else parents
        return cls(origins, x, rows[:, None], ones[:, None], zeros, parents[:, None], ones[:, None])

    @classmethod
    def of_parents(cls, origin: float, x: Array, parents: Array) -> Quantities:
        return cls.of_rows(origin, x, np.full(len(x), -1), parents)._replace(signs=np.zeros((len(x), 1)))

    def take(self, which: slice | list[int] | Array) -> Quantities:
        return Quantities(*(part[which] for part in self))

    def difference(self, first: int, second: int) -> Quantities:
        a, b = self.take([first]), self.take([second])
        terms = np.hstack([a.rows, b.rows]), np.hstack([a.signs, -b.signs])
        of_parents = np.hstack([a.parents, b.parents]), np.hstack([a.parent_signs, -b.parent_signs])
        return Quantities(a.origin - b.origin, a.x - b.x, *terms, a.noise + b.noise, *of_parents)

    def less(self, centre: Quantities | None) -> Quantities:
        """`centre` is one quantity, with no group effect in it."""
        return (
            self if centre is None else self._replace(origin=self.origin - centre.origin, x=self.x - centre.x)
        )

    @property
    def terms(self) -> Iterator[tuple[Array, Array]]:
        return zip(self.rows.T, self.signs.T, strict=True)

    @property
    def unseen(self) -> Array:
        """Which include the effect of a group with no data."""
        return np.asarray(((self.rows < 0) & (self.signs != 0)).any(axis=1))

    def beyond_means(self, design: Array) -> Array:
        """The part of x that the groups' own means do not already carry."""
        x = self.x
        for row, sign in self.terms:
            x = x - sign[:, None] * design.take(row, axis=0)
        return x

    def grow_with_tau(self, design: Array, groups: int) -> Array:
        """Which the data leave unbounded as τ grows: all but sums of group means and within-group slopes."""
        loading, group_level = np.abs(self.beyond_means(design)), ~design[groups:].any(axis=0)
        rounding = 1e-9 * loading.sum(axis=1) + 1e-12 * np.abs(self.x).sum(axis=1)
        return np.asarray((loading[:, group_level].sum(axis=1) > rounding) | self.unseen)
