"""Two sets of columns that differ by one word or number are arms: treated.deaths, Control N, R.1, xt."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

from ..spellings import comes_before, has_clue, key, words
from .candidate import Candidate, Evidence
from .counts import pairing
from .profile import Profile

type Words = tuple[str, ...]

_MOST_WORDS, _MOST_ARMS = 6, 40
# A header with no parts, such as "xt" or "tpos", may have a letter for its arm if it is this short.
_SHORT = 7
_SPREADS = ("sd", "sample_variance", "se")
_FOUR_CELLS = (("a", "b", "c", "d"), ("tp", "fp", "fn", "tn"))


class _Arm(NamedTuple):
    name: Words
    columns: Mapping[Words, Profile]  # by the rest of their headers


def side_by_side(numbers: Sequence[Profile]) -> list[Candidate]:
    """The likeliest first. Headers that say which arm is which are the strongest evidence."""
    found: dict[frozenset[Profile], Candidate] = {}
    for one, other in combinations(_arms(numbers), 2):
        if comes_before(*map(_told_by, (other.name, one.name))):
            one, other = other, one
        for candidate in _readings(one, other):
            columns = frozenset(candidate.roles.values())
            better = columns not in found or candidate.evidence > found[columns].evidence
            if better and len(columns) == len(candidate.roles):
                found[columns] = candidate
    return sorted(found.values(), key=lambda candidate: -candidate.evidence)


def as_four_cells(numbers: Sequence[Profile]) -> Iterator[Candidate]:
    """Capital letters are left to be groups, which A, B, C and D more often are."""
    whole = {p.header if len(p.header) == 1 else key(p.header): p for p in numbers if p.is_whole}
    for headers in _FOUR_CELLS:
        if whole.keys() >= set(headers):
            a, b, c, d = cells = [whole[header] for header in headers]
            meaning = f"the cells of a 2×2 table, {a.label} to {b.label} against {c.label} to {d.label}"
            roles = ("events1", "others1", "events2", "others2")
            yield Candidate(Evidence.ARMS, meaning, dict(zip(roles, cells, strict=True)))


def _splits(parts: Words) -> Iterator[tuple[Words, Words]]:
    """Each way to part a header into the name of an arm and the rest."""
    yield (), parts
    if len(parts) == 1 and 1 < len(word := parts[0]) <= _SHORT:
        # metafor's users write xti and nci.
        for place in {0, len(word) - 1, *([1] if word[2:] == "i" else [])}:
            yield (word[place],), (word[:place] + word[place + 1 :],)
    for start, end in combinations(range(len(parts) + 1), 2) if len(parts) <= _MOST_WORDS else ():
        if end - start < len(parts):
            yield parts[start:end], parts[:start] + parts[end:]


def _arms(numbers: Sequence[Profile]) -> list[_Arm]:
    arms: dict[Words, dict[Words, Profile]] = defaultdict(dict)
    seen = Counter[Words]()
    for profile in numbers:
        seen[parts := words(profile.header)] += 1
        # A header that repeats, as in a review's forest plot, belongs to the next arm.
        for name, rest in _splits(parts) if seen[parts] == 1 else [((str(seen[parts]),), parts)]:
            arms[name].setdefault(rest, profile)
    statistics = ("mean", "n", "events", *_SPREADS)
    # These spell a statistic too: beside an f, an m is for men.
    homonyms = {"exposed", *(["m"] if ("f",) in arms else [])}
    return [
        _Arm(name, columns)
        for name, columns in arms.items()
        if len(columns) > 1
        and (_told_by(name) in homonyms or not any(has_clue(name, clue) for clue in statistics))
    ][:_MOST_ARMS]


def _told_by(name: Words) -> str:
    """The word that tells an arm from the other."""
    return "".join(part for part in name if part not in ("group", "grp", "arm"))


def _readings(one: _Arm, other: _Arm) -> Iterator[Candidate]:
    shared = [rest for rest in one.columns if rest in other.columns]
    ordered = bool(one.name) and comes_before(*map(_told_by, (one.name, other.name)))

    def candidate(evidence: float, what: str, rests: Mapping[str, Words]) -> Candidate:
        roles = {
            f"{role}{number}": arm.columns[rest]
            for number, arm in enumerate((one, other), 1)
            for role, rest in rests.items()
        }
        first, second = (
            " with ".join(arm.columns[rest].label for rest in list(rests.values())[:2])
            for arm in (one, other)
        )
        return Candidate(evidence + 5 * ordered, f"two arms of {what}, {first} against {second}", roles)

    def having(clue: str) -> list[Words]:
        return [rest for rest in shared if has_clue(rest, clue)]

    spreads = [(role, rest) for role in _SPREADS for rest in having(role)]
    sizes = [rest for rest in having("n") if one.columns[rest].is_whole and not has_clue(rest, "events")]
    of_spreads = [rest for _, rest in spreads]
    means = [rest for rest in having("mean") or shared if rest not in sizes + of_spreads]
    if spreads and sizes:
        # Several outcomes of the same subjects have the same sizes, and arms seldom do.
        same = one.columns[sizes[0]].rows == other.columns[sizes[0]].rows and not ordered
        for mean in means:
            role, spread = max(spreads, key=lambda each: len(set(each[1]) & set(mean)))
            evidence = Evidence.ONE_CLUE if same else Evidence.ARMS - 2 * (not has_clue(mean, "mean"))
            yield candidate(evidence, "means", {"mean": mean, role: spread, "n": sizes[0]})
    elif sizes and having("mean"):
        yield candidate(Evidence.HEADERS, "means", {"mean": having("mean")[0], "n": sizes[0]})
    for events, size in permutations([rest for rest in shared if rest not in of_spreads], 2):
        here, there = (
            pairing(arm.columns[events], arm.columns[size], (events, size)) for arm in (one, other)
        )
        role, clues = here
        if role and here == there and (clues == 2 or not (spreads and sizes)):
            evidence = (Evidence.NUMBERS + 5, Evidence.HEADERS + 6, Evidence.ARMS)[clues]
            if role != "exposure" or has_clue(size, "exposure"):
                yield candidate(evidence, "counts", {"events": events, role: size})
