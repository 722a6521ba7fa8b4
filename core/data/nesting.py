"""Groups within parents. A group is the pair (parent, name)."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from ..errors import InputError, field_error
from ..numerics.arrays import Array
from .sequences import is_absent


def joined_name(parent: str, name: str) -> str:
    return f"{parent}/{name}"


def distinct_names(parents: Sequence[str], names: Sequence[str]) -> list[str]:
    """Where any name repeats, each takes its parent's before it."""
    return (
        list(names) if len(set(names)) == len(names) else list(map(joined_name, parents, names, strict=True))
    )


class Nesting(NamedTuple):
    parents: Sequence[str]  # in order of appearance
    parent: Array  # each group's place among those
    own_names: Sequence[str]

    @classmethod
    def of(cls, labels: Sequence[Any], names: Sequence[str], where: Callable[[int], str]) -> Self:
        if len(labels) != len(names):
            raise field_error(
                "parent", f"the list has length {len(labels)}, but there are {len(names)} groups"
            )
        texts, places = ["" if is_absent(label) else str(label).strip() for label in labels], dict[str, int]()
        if not all(texts):
            raise InputError(f"{where(texts.index(''))}: the parent is missing", "parent", texts.index(""))
        parent = np.array([places.setdefault(text, len(places)) for text in texts], int)
        return cls(list(places), parent, names)

    @property
    def labels(self) -> list[str]:
        """Each group's parent."""
        return list(map(self.parents.__getitem__, self.parent.tolist()))

    @property
    def names(self) -> list[str]:
        return distinct_names(self.labels, self.own_names)
