"""Two sets of columns are arms if their headers differ in one way, or if they stand in the same order."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from heapq import nlargest
from itertools import combinations, product

from ..spellings import comes_before, has_clue, role_of, spells, words
from .profile import Profile
from .relations import are_alike

type Words = tuple[str, ...]

_MOST_SETS, _MOST_SHARED = 12, 12
_BOTH_ARMS = {"all", "overall", "combined", "total", "tot"}
_STEM = 3  # letters
# The cells of a 2×2 table. Capital letters are left to be groups, which A, B, C and D more often are.
_CELLS = {
    header: (role, arm)
    for headers in ("a b c d", "tp fp fn tn", "n11 n12 n21 n22")
    for header, arm, role in zip(headers.split(), "ppqq", ("events", "others") * 2, strict=True)
}


class Stacked(Profile):
    """One arm's column on top of the other's, under what their headers share."""

    def __init__(self, shared: Words, *arms: tuple[Words, Profile]) -> None:
        """Each arm's column comes with the rest of its header."""
        self.names, self.arms = zip(*arms, strict=True)
        super().__init__(self.arms[0].table, self.arms[0].column)
        self.header = " ".join(shared)

    @cached_property
    def rows(self) -> list[str]:
        return [cell for arm in self.arms for cell in arm.rows]

    def puts_first(self, arm: int) -> bool:
        """Whether the headers say that this is the treated arm, or that the other is the control."""
        ours, theirs = self.names[arm], self.names[1 - arm]
        return any(comes_before(*pair) for pair in product(ours or [""], theirs or [""]))

    @property
    def difference(self) -> tuple[str, ...]:
        """Equal for two pairs of the same arms, though one says Control and the other Con."""
        return tuple(" ".join(part[:_STEM] for part in name) for name in self.names)

    @property
    def is_ordered(self) -> bool:
        return self.puts_first(0) != self.puts_first(1)


def sets_of_arms(numbers: Sequence[Profile], *, named_rows: bool) -> Iterator[list[Stacked]]:
    sets = [
        pairs[:_MOST_SHARED] for pairs in (*_by_name(numbers, named_rows), *_by_place(numbers)) if pairs[1:]
    ]
    sets = nlargest(_MOST_SETS, sets, key=_promise)
    # The means of a treatment and a control may have one n between them.
    sizes = [Stacked(("n",), ((), p), ((), p)) for p in numbers if role_of(p.header) == "n"]
    for pairs in map(_without_common_words, sets):
        statistics = {pair.statistic for pair in pairs}
        lacks_sizes = bool(statistics & {"sd", "se"}) and "n" not in statistics
        yield pairs + sizes if lacks_sizes and pairs[0].is_ordered and len(sizes) == 1 else pairs


def _promise(pairs: list[Stacked]) -> tuple[int, bool]:
    """How many roles the headers speak of, and whether they name a control."""
    roles = {role for pair in pairs for role in ("events", "n", "mean", "sd") if pair.suggests(role)}
    return len(roles), pairs[0].is_ordered


def _by_name(numbers: Sequence[Profile], named_rows: bool) -> Iterable[list[Stacked]]:
    """As in treated.deaths, Control N, R.1 and xt."""
    sets: dict[Words, list[Stacked]] = defaultdict(list)
    partings = {p: _partings(p.header, named_rows) for p in numbers}
    for one, other in combinations(numbers, 2):
        for shared, ours, theirs in dict.fromkeys(_comparisons(partings[one], partings[other])):
            if ours != theirs and _BOTH_ARMS.isdisjoint(ours + theirs):
                pair = Stacked(shared, *sorted([(ours, one), (theirs, other)]))
                # "Cases in vaccinated" is no arm beside "Vaccinated".
                counts = has_clue(ours + theirs, "events") or len(ours + theirs) > 1
                if (ours and theirs) or pair.is_ordered or not counts:
                    sets[pair.difference].append(pair)
    return sets.values()


def _by_place(numbers: Sequence[Profile]) -> Iterable[list[Stacked]]:
    """As in Drug, N, Placebo, N: each column is as far as the others are from one that is like it."""
    sets: dict[int, list[Stacked]] = defaultdict(list)
    for one, other in combinations(numbers, 2):
        shared, ours, theirs = _compared(words(one.header), words(other.header))
        pair = Stacked(shared, (ours, one), (theirs, other))
        related = (
            _BOTH_ARMS.isdisjoint(ours + theirs) if shared else pair.is_ordered and len(ours + theirs) == 2
        )
        if related and are_alike([one, other]):
            sets[other.column - one.column].append(pair)
    return [pairs for pairs in sets.values() if len({pair.header for pair in pairs}) > 1]


def _without_common_words(pairs: list[Stacked]) -> list[Stacked]:
    """A word in every header, as in "M Diet" and "s No Diet", tells no role from another."""
    if len({pair.header for pair in pairs}) > 1:
        common = set.intersection(*(set(pair.header.split()) for pair in pairs))
        for pair in pairs:
            pair.header = " ".join(part for part in pair.header.split() if part not in common)
    return pairs


def _partings(header: str, named_rows: bool) -> list[Words]:
    """The ways to part a header. A known spelling, such as ai, says outright which arm it is."""
    partings = [*((role[:-1], role[-1]) for role in spells(header) if role[-1].isdigit()), words(header)]
    cell = _CELLS.get(header.lower() if header[1:] else header)
    return [cell, *partings] if cell and named_rows else partings


def _comparisons(ours: list[Words], theirs: list[Words]) -> Iterator[tuple[Words, Words, Words]]:
    for one, other in product(ours, theirs):
        yield _compared(one, other)
        if len(one) == len(other) == 1:
            # Words that run together, as in xt and xc, or tpos and cpos.
            (a,), (b,) = one, other
            for size in range(1, min(len(a), len(b)) + 1):
                if a[:size] == b[:size]:
                    yield (a[:size],), (a[size:],), (b[size:],)
                if a[-size:] == b[-size:]:
                    yield (a[-size:],), (a[:-size],), (b[:-size],)


def _compared(one: Words, other: Words) -> tuple[Words, Words, Words]:
    """The words that they share, and those that each has alone."""
    shared, ours, theirs = [], [], list(other)
    for part in one:
        if part in theirs:
            theirs.remove(part)
            shared.append(part)
        else:
            ours.append(part)
    return tuple(shared), tuple(ours), tuple(theirs)
