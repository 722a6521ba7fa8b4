"""Finding the design that a planner asks for, under any judge of whether a design is good enough.

More groups, and larger ones, are never worse. Every search here rests on that alone.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from ..errors import field_error
from ..numbers import LARGEST_COUNT, Number, exact, positive, whole
from ..records import Record

# Where groups are traded against size. The search takes about the square root of this many steps.
MOST_TRADED_GROUPS = 1_000_000
# It looks further, to tell a best design within the limit from one that is only pressed against it.
_MOST_SEARCHED = 2 * MOST_TRADED_GROUPS

# Each takes n, and the number of groups.
type Meets = Callable[[int, int | None], bool]
type Error = Callable[[int, int], Number]


class Design(NamedTuple):
    """What was sought is None where nothing will do. So is `groups` where it has no part."""

    n: int | None
    groups: int | None


def smallest(meets: Callable[[int], bool], least: int, most: int, near: int | None = None) -> int | None:
    """The first whole number that meets a condition which, once met, stays met."""
    if most < least:
        return None
    start = min(most, max(least, near or 0))
    step, growth, downwards = 1 + start // 8, 2, meets(start)
    # `low` fails and `high` meets it. Strides lengthen ever faster, so that a limit is soon reached.
    low, high = (least - 1, start) if downwards else (start, most + 1)
    while high - low > 1:
        probe = max(low + 1, high - step) if downwards else min(high - 1, low + step)
        met = meets(probe)
        low, high = (low, probe) if met else (probe, high)
        if met != downwards:
            break
        step, growth = step * growth, growth * 2
    while high - low > 1:
        middle = math.isqrt(low * high) if 0 < 4 * low < high else (low + high) // 2
        low, high = (low, middle) if meets(middle) else (middle, high)
    return high if high <= most else None


class Costs(NamedTuple):
    group: Fraction
    observation: Fraction
    arms: int  # each with so many groups

    def of(self, n: int, groups: int) -> Fraction:
        return self.arms * groups * (self.group + self.observation * n)

    def size_for(self, money: Fraction, groups: int) -> int:
        return (money / (self.arms * groups) - self.group) // self.observation

    def groups_for(self, money: Fraction, n: int) -> int:
        return money // self.of(n, 1)


@dataclass(frozen=True)
class Scope:
    """What the planner has fixed, and what designs cost."""

    groups: int | None
    size: int | None
    costs: Costs | None
    money: Fraction | None
    fewest_groups: int
    largest_size: int
    most_groups: int = LARGEST_COUNT
    least_size: int = 0

    @classmethod
    def of(
        cls,
        *,
        groups: Number | None,
        size: Number | None,
        cost_group: Number | None,
        cost_observation: Number | None,
        budget: Number | None,
        fewest_groups: int,
        largest_size: float,
        arms: int,
    ) -> Scope:
        costs = None
        if any(given is not None for given in (cost_group, cost_observation, budget)):
            if cost_group is None or cost_observation is None:
                missing = "cost_group" if cost_group is None else "cost_observation"
                raise field_error(
                    missing, "needed, since a design's cost has both a group's and an observation's"
                )
            positive(cost_group, "cost_group", or_zero=True)
            positive(cost_observation, "cost_observation")
            costs = Costs(exact(cost_group), exact(cost_observation), arms)
        if budget is not None:
            positive(budget, "budget")
        scope = cls(
            groups=None if groups is None else whole(groups, "groups", fewest_groups),
            size=None if size is None else whole(size, "size", 1),
            costs=costs,
            money=None if budget is None else exact(budget),
            fewest_groups=fewest_groups,
            largest_size=int(min(largest_size, LARGEST_COUNT)),
        )
        if costs and scope.money is not None:
            if scope.sought == "nothing":
                raise field_error(
                    "budget", "has nothing to choose, with both the groups and their size given"
                )
            if scope.money < (least := costs.of(scope.size or 1, scope.groups or fewest_groups)):
                raise field_error("budget", f"the smallest such study costs {float(least):,.10g}")
        return scope

    @property
    def sought(self) -> str:
        """One of size, groups, both and nothing."""
        if self.size is not None:
            return "groups" if self.groups is None else "nothing"
        return "both" if self.costs and self.groups is None else "size"

    @property
    def counts_groups(self) -> bool:
        """Whether its designs have a number of groups."""
        return self.groups is not None or self.sought != "size"

    def record(self) -> Record:
        if self.costs is None:
            return {}
        costs = {"cost_group": float(self.costs.group), "cost_observation": float(self.costs.observation)}
        return costs | {"money": None if self.money is None else float(self.money)}

    def found(self, design: Design) -> bool:
        return design.n is not None and (design.groups is not None or self.sought == "size")

    def cost(self, design: Design) -> float | None:
        if self.costs is None or design.n is None or design.groups is None:
            return None
        return float(self.costs.of(design.n, design.groups))

    def solve(self, meets: Meets, error: Error, near: Design = Design(None, None)) -> Design:  # noqa: B008
        """The least design that `meets` passes; or, given money, the one with the least `error`."""
        if self.costs and self.money is not None:
            return self._most_precise(error, self.costs, self.money, near)
        if self.size is not None:
            return Design(self.size, self.groups or self.groups_at(self.size, meets, near.groups))
        if self.costs and self.groups is None:
            return self._cheapest(meets, self.costs, near)
        return Design(self.size_at(self.groups, meets, near.n), self.groups)

    def size_at(self, groups: int | None, meets: Meets, near: int | None = None) -> int | None:
        least = max(self.least_size, self.costs is not None)
        return smallest(lambda n: meets(n, groups), least, self.largest_size, near)

    def groups_at(self, n: int, meets: Meets, near: int | None = None) -> int | None:
        return smallest(lambda groups: meets(n, groups), self.fewest_groups, self.most_groups, near)

    def _cheapest(self, meets: Meets, costs: Costs, near: Design) -> Design:
        """Branch and bound on the number of groups. More groups break a tie."""
        most = min(self.most_groups, _MOST_SEARCHED)
        groups = near.groups if near.groups and meets(self.largest_size, near.groups) else None
        groups = groups or smallest(
            lambda j: meets(self.largest_size, j), self.fewest_groups, most, near.groups
        )
        if groups is None or (n := self.size_at(groups, meets, near.n)) is None:
            return Design(None, None)
        best = costs.of(n, groups), -groups, n
        ranges = [(self.fewest_groups, most)]
        while ranges:
            low, high = ranges.pop()
            high = min(high, costs.groups_for(best[0], 1))
            # No design in the range has more groups than its last, or can afford larger ones than its first.
            if low > high or not meets(min(self.largest_size, costs.size_for(best[0], low)), high):
                continue
            middle = math.isqrt(low * high)
            affordable = min(self.largest_size, costs.size_for(best[0], middle))
            if meets(affordable, middle) and (n := self.size_at(middle, meets, affordable)) is not None:
                best = min(best, (costs.of(n, middle), -middle, n))
            halves = [(middle + 1, high), (low, middle - 1)]
            ranges += halves if -best[1] <= middle else halves[::-1]
        return Design(best[2], -best[1])

    def _most_precise(self, error: Error, costs: Costs, money: Fraction, near: Design) -> Design:
        def size(groups: int) -> int:
            return min(self.largest_size, costs.size_for(money, groups))

        if self.groups is not None:
            return Design(size(self.groups), self.groups)
        if self.size is not None:
            return Design(self.size, min(self.most_groups, costs.groups_for(money, self.size)))
        most = min(self.most_groups, _MOST_SEARCHED, costs.groups_for(money, 1))
        first = min(most, near.groups or self.fewest_groups)
        best, ranges = (error(size(first), first), -first), [(self.fewest_groups, most)]
        while ranges:
            low, high = ranges.pop()
            if low > high or (error(size(low), high), -high) >= best:
                continue
            middle = math.isqrt(low * high)
            best = min(best, (error(size(middle), middle), -middle))
            halves = [(low, middle - 1), (middle + 1, high)]
            ranges += halves if -best[1] >= middle else halves[::-1]
        return Design(size(-best[1]), -best[1])
