"""Trading groups against size, where each design takes a simulation to judge.

The cost is nearly flat about its least, so an exhaustive search would simulate dozens of designs that only
chance tells apart. This one simulates the design that looks best, by the formula for known parameters
scaled to fit the nearest simulation, until that design is one that it has simulated.
"""

import math
from collections.abc import Callable

from .search import Design, Scope

type Precision = Callable[[int, int], float]

_MOST_SIMULATIONS = 12


def guided(scope: Scope, error: Precision, goal: float, if_known: Precision, near: Design) -> Design:
    """The cheapest design whose `error` meets the goal; or, given money, that with the least."""
    simulated: dict[tuple[int, int], float] = {}

    def judged(n: int, groups: int | None) -> float:
        assert groups is not None
        return simulated.setdefault((n, groups), error(n, groups))

    def expected(n: int, groups: int) -> float:
        if (n, groups) in simulated:
            return simulated[n, groups]
        if any(
            math.isinf(value) and n <= size and groups <= count for (size, count), value in simulated.items()
        ):
            return math.inf
        size, count = min(
            (design for design, value in simulated.items() if math.isfinite(value)),
            key=lambda design: abs(math.log(design[0] / n)) + 2 * abs(math.log(design[1] / groups)),
        )
        # What not knowing τ costs falls about as the root of the number of groups.
        ratio = simulated[size, count] / if_known(size, count)
        return float(if_known(n, groups) * ratio ** (math.sqrt(min(count / groups, 4)) if ratio > 1 else 1))

    n, groups = max(near.n or 1, 2), min(max(near.groups or 1, 1), scope.most_groups)
    while not 0 < judged(n, groups) < math.inf:
        if groups >= scope.most_groups:
            return Design(None, None)
        groups = min(2 * groups, scope.most_groups)
    best = Design(n, groups)
    for _ in range(_MOST_SIMULATIONS):
        best = scope.solve(lambda n, groups: expected(n, groups or 1) <= goal, expected, best)
        if best.n is None or best in simulated:
            return best
        judged(best.n, best.groups)
    costs = scope.costs
    assert costs is not None
    if scope.money is not None:
        affordable = [design for design in simulated if costs.of(*design) <= scope.money]
        return Design(*min(affordable, key=simulated.__getitem__))
    size = best.n or n
    enough = [design for design, value in simulated.items() if value <= goal]
    if not enough and (count := scope.groups_at(size, lambda *design: judged(*design) <= goal, best.groups)):
        enough = [(size, count)]
    return Design(*min(enough, key=lambda design: costs.of(*design), default=(None, None)))
