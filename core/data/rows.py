"""A batch of raw observations."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..numerics.arrays import Array

_BY_ROW = ("values", "lines", "weights", "repeats")


class Rows(NamedTuple):
    """A batch of observations. A row's variance is σ²/weight, and it stands for `repeats` equal rows."""

    labels: Sequence[Any]
    values: Array
    lines: Array
    covariates: Sequence[Any] = ()
    weights: Array | None = None
    repeats: Array | None = None
    # Where the labels are only the distinct ones: each row's place among them.
    places: Array | None = None

    @property
    def each_label(self) -> Array:
        labels = np.fromiter(self.labels, object)
        return labels if self.places is None else labels[self.places]

    def take(self, rows: Array) -> Rows:
        """Of rows that have been `joined`, and so hold arrays alone."""
        own = {
            name: getattr(self, name)[rows]
            for name in ("labels", *_BY_ROW)
            if getattr(self, name) is not None
        }
        return Rows(covariates=[column[rows] for column in self.covariates], **own)

    @classmethod
    def joined(cls, pieces: Sequence[Rows]) -> Rows:
        def join(parts: Iterable[Any]) -> Any:
            arrays = [np.array(part, object) if isinstance(part, list) else part for part in parts]
            return None if arrays[0] is None else np.concatenate(arrays)

        own = {name: join(getattr(piece, name) for piece in pieces) for name in _BY_ROW}
        covariates = list(map(join, zip(*(piece.covariates for piece in pieces), strict=True)))
        return cls(labels=join(piece.each_label for piece in pieces), covariates=covariates, **own)
