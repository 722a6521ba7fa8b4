"""Two sets of columns that differ by one word or number are arms: treated.deaths, Control N, R.1, xt."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations

from ..spellings import ARM_NAMES, comes_before, spells, words
from .profile import Profile

type Words = tuple[str, ...]

_MOST_WORDS, _MOST_PAIRS, _MOST_SHARED = 6, 30, 12
# A header with no parts, such as "xt" or "tpos", may have a letter for its arm if it is this short.
_SHORT = 7
_BOTH_ARMS = {"all", "overall", "combined"}
# The cells of a 2×2 table. Capital letters are left to be groups, which A, B, C and D more often are.
_CELLS = {
    header: ((arm,), (role,))
    for headers in ("a b c d", "tp fp fn tn")
    for header, arm, role in zip(headers.split(), "ppqq", ("events", "others") * 2, strict=True)
}


class Stacked(Profile):
    """One arm's column on top of the other's, under what their headers share."""

    def __init__(self, shared: Words, *arms: Profile) -> None:
        super().__init__(arms[0].table, arms[0].column)
        self.header, self.arms = " ".join(shared), arms

    @cached_property
    def rows(self) -> list[str]:
        return [cell for arm in self.arms for cell in arm.rows]


def pairs_of_arms(numbers: Sequence[Profile], *, named_rows: bool) -> Iterator[tuple[list[Stacked], bool]]:
    """The columns of each pair, and whether the headers say which arm is the first."""
    arms: dict[Words, dict[Words, Profile]] = defaultdict(dict)
    seen = Counter[Words]()
    for column in numbers:
        seen[parts := words(column.header)] += 1
        # A header that repeats, as in a review's forest plot, belongs to the next arm.
        splits = list(_splits(parts)) if seen[parts] == 1 else [((str(seen[parts]),), parts)]
        # A known spelling, such as ai, says outright which arm it is.
        splits[:0] = [((role[-1],), (role[:-1],)) for role in spells(column.header) if role[-1].isdigit()]
        cell = _CELLS.get(column.header.lower() if column.header[1:] else column.header)
        for name, rest in [cell] if cell and named_rows else splits:
            arms[name].setdefault(rest, column)
    pairs = []
    for one, other in combinations(
        [name for name in arms if len(arms[name]) > 1 and _BOTH_ARMS.isdisjoint(name)], 2
    ):
        if comes_before(*map(_told_by, (other, one))):
            one, other = other, one
        if (shared := [rest for rest in arms[one] if rest in arms[other]])[1:]:
            pairs.append((bool(one) and comes_before(*map(_told_by, (one, other))), one, other, shared))
    for ordered, one, other, shared in sorted(pairs, key=lambda pair: not pair[0])[:_MOST_PAIRS]:
        yield [Stacked(rest, arms[one][rest], arms[other][rest]) for rest in shared[:_MOST_SHARED]], ordered


def _splits(parts: Words) -> Iterator[tuple[Words, Words]]:
    """Each way to part a header into the name of an arm and the rest."""
    yield (), parts
    if len(parts) == 1 and 1 < len(word := parts[0]) <= _SHORT:
        # metafor's users write xti and nci.
        for place in sorted({0, len(word) - 1, *([1] if word[2:] == "i" else [])}):
            yield (word[place],), (word[:place] + word[place + 1 :],)
    for name in ARM_NAMES if len(parts) == 1 else ():
        # As in dtreat and ncontrol.
        if parts[0] != name and parts[0].endswith(name):
            yield (name,), (parts[0].removesuffix(name),)
    for start, end in combinations(range(len(parts) + 1), 2) if len(parts) <= _MOST_WORDS else ():
        if end - start < len(parts):
            yield parts[start:end], parts[:start] + parts[end:]


def _told_by(name: Words) -> str:
    """The word that tells an arm from the other."""
    return "".join(part for part in name if part not in ("group", "grp", "arm"))
