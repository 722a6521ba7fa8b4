"""Two groups' rates together: their difference and their ratio, by quadrature."""

import math
from collections.abc import Callable

import numpy as np

from ...data.scales import Scale
from ...numbers import SMALLEST
from ...numerics import normal
from ...numerics.arrays import Array
from ...numerics.quadrature import weighted_quantile
from ...numerics.roots import find_roots
from ...numerics.stretched_grid import EvenGrids, StretchedGrid
from ...numerics.tabulated import Areas

# A grid, its points, and (node or 1, point) the masses on them given each node.
type GivenNodes = tuple[StretchedGrid | EvenGrids, Array, Array]
# A log ratio beyond this only shows where a grid ends.
_NO_BOUND = 35.0
_LARGEST_THETA = 300
# Powers of the plastic number, whose multiples fill a square most evenly.
_IRRATIONALS = 1.324717957244746 ** -np.array([1.0, 2.0])


def _rates(scale: Scale, theta: Array) -> Array:
    return scale.reported(theta.clip(-_LARGEST_THETA, _LARGEST_THETA))


class Pair:
    """Given each node the two are independent.

    The sum runs over the sharper one, and reads off the other's area.
    """

    def __init__(self, scale: Scale, weight: Array, first: GivenNodes, second: GivenNodes) -> None:
        self._scale = scale
        joint = (weight[:, None] * first[2]).T @ np.broadcast_to(second[2], (weight.size, second[1].size))
        gaps = first[1][:, None] - second[1]
        self.sd = math.sqrt(float((joint * (gaps - (joint * gaps).sum()) ** 2).sum()))
        self._centres, spreads = [], []
        for theta, mass in ((first[1], joint.sum(axis=1)), (second[1], joint.sum(axis=0))):
            low, middle, high = weighted_quantile(theta, mass, np.array([0.16, 0.5, 0.84]))
            self._centres.append(float(scale.reported(middle)))
            spreads.append(high - low)
        self._flipped = spreads[1] < spreads[0]
        summed, read, joint = (second, first, joint.T) if self._flipped else (first, second, joint)
        self._rates, self._grid, self._areas = _rates(scale, summed[1]), read[0], Areas(joint)
        self._theta = summed[1]

    def _other_below(self, rate: Array) -> float:
        """P(the other group's rate ≤ this function of the summed one's)."""
        theta = self._scale.forward(np.clip(rate, SMALLEST**3, np.nextafter(self._scale.limits[1], 0)))
        return float(self._areas.below(self._grid.position(theta)).sum())

    @property
    def probability_greater(self) -> float:
        below = float(np.clip(self._areas.below(self._grid.position(self._theta)).sum(), 0, 1))
        return 1 - below if self._flipped else below

    def _difference_below(self, gap: float) -> float:
        return (
            self._other_below(self._rates + gap)
            if self._flipped
            else 1 - self._other_below(self._rates - gap)
        )

    def _log_ratio_below(self, gap: float) -> float:
        factor = math.exp(max(-_LARGEST_THETA, min(gap, _LARGEST_THETA)))
        return (
            self._other_below(self._rates * factor)
            if self._flipped
            else 1 - self._other_below(self._rates / factor)
        )

    def difference(self, level: float) -> tuple[float, float]:
        first, second = self._centres
        low, high = _ends(self._difference_below, first - second, max(first, second) * min(self.sd, 1), level)
        widest = self._scale.limits[1]
        return max(low, -widest), min(high, widest)

    def ratio(self, level: float) -> tuple[float, float]:
        first, second = self._centres
        low, high = _ends(
            self._log_ratio_below,
            math.log(max(first, SMALLEST)) - math.log(max(second, SMALLEST)),
            min(self.sd, 1),
            level,
        )
        return (math.exp(low) if low > -_NO_BOUND else 0.0), math.exp(high) if high < _NO_BOUND else math.inf


class CloudPair:
    """The same from points of equal weight: (point, 2) values of θ."""

    def __init__(self, scale: Scale, theta: Array) -> None:
        self._rates = _rates(scale, theta).T
        gaps = theta[:, 0] - theta[:, 1]
        self.sd, self.probability_greater = float(gaps.std()), float((gaps > 0).mean())

    def difference(self, level: float) -> tuple[float, float]:
        return _central(self._rates[0] - self._rates[1], level)

    def ratio(self, level: float) -> tuple[float, float]:
        return _central(self._rates[0] / self._rates[1], level)


def _central(values: Array, level: float) -> tuple[float, float]:
    low, high = np.quantile(values, [(1 - level) / 2, (1 + level) / 2])
    return float(low), float(high)


def even_cloud(weight: Array, normals: int, count: int = 2**17) -> tuple[Array, Array]:
    """Evenly spread points, each with a node of these weights and one or two independent normal scores."""
    steps = np.arange(count) + 0.5
    node = np.searchsorted(weight.cumsum(), steps / count).clip(max=weight.size - 1)
    return node, normal.score_of(np.outer(steps, _IRRATIONALS[:normals]) % 1)


def _ends(below: Callable[[float], float], centre: float, scale: float, level: float) -> tuple[float, float]:
    """An end beyond all reach is infinite."""
    low, high = (_quantile(below, centre, scale, 0.5 + side * level / 2) for side in (-1, 1))
    return low, high


def _quantile(below: Callable[[float], float], centre: float, scale: float, share: float) -> float:
    def value(x: float) -> float:
        # In units of the scale, and away from zero, since the root finder's tolerance is relative.
        return centre + scale * math.sinh(x - 100)

    def excess(x: Array) -> Array:
        return np.array([below(value(x[0])) - share])

    for reach in (2.0, 4.0, 10.0, 50.0):
        ends = np.array([100 - reach]), np.array([100 + reach])
        low, high = map(excess, ends)
        if low[0] <= 0 <= high[0]:
            return value(find_roots(excess, *ends, low, high)[0])
    return -math.inf if low[0] > 0 else math.inf
