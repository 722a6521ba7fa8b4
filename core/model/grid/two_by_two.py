"""The likelihoods of an odds ratio and a risk ratio, each free of the control arm's risk.

Arm 1 has a events and b others; arm 2 has c and d.
"""

from functools import cached_property
from typing import ClassVar

import numpy as np
lazy from scipy import special

from ...numerics.arrays import Array
from .splined import Splined

# A sum over tables reaches this many sds each way. Where that is many terms, every so many stand for all.
_SDS = 8
_TERMS_AN_SD, _TERMS_AN_SD_OF_A_TAIL = 3, 12
_LARGEST_LOG_RATIO = 100
# An integral over a log odds takes these nodes, in its sds: even near the peak, and wider in the tails.
_V = np.linspace(-7.7, 7.7, 45)
_NODES, _LOG_STEPS = 3 * np.sinh(_V / 3), np.log(np.cosh(_V / 3))


def _log_sum(heights: Array) -> Array:
    top = heights.max(axis=-1)
    return np.asarray(top + np.log(np.exp(heights - top[..., None]).sum(axis=-1)))


class _TwoByTwo(Splined):
    columns: ClassVar[tuple[str, ...]] = ("events1", "n1", "events2", "n2")

    @cached_property
    def table(self) -> Array:
        a, n1, c, n2 = self.cells
        return np.array([a, n1 - a, c, n2 - c])

    @property
    def _control_risk(self) -> Array:
        return np.asarray((self.cells[2] + 0.5) / (self.cells[3] + 1))

    def _drawn(self, first: Array, second: Array, random: np.random.Generator) -> Array:
        n1, n2 = self.cells[1::2].astype(np.int64)
        return np.array([random.binomial(n1, first), n1, random.binomial(n2, second), n2], float)


class OddsRatio(_TwoByTwo):
    """Fisher's noncentral hypergeometric: given the margins, P(a) ∝ exp(aθ)/(a! b! c! d!)."""

    name = "hypergeometric"

    @cached_property
    def rise(self) -> Array:
        return np.asarray(np.minimum(self.table[0], self.table[3]))

    @cached_property
    def fall(self) -> Array:
        return np.asarray(np.minimum(self.table[1], self.table[2]))

    @cached_property
    def peak(self) -> Array:
        a, b, c, d = self.table + 0.5
        return np.asarray(np.log(a * d / (b * c)))

    @cached_property
    def width(self) -> Array:
        return np.asarray(np.sqrt((1 / (self.table + 0.5)).sum(axis=0)))

    def own_estimate(self) -> tuple[Array, Array]:
        a, b, c, d = self.table
        return np.log(a * d / (b * c)), np.sqrt((1 / self.table).sum(axis=0))

    def _likeliest(self, theta: Array) -> tuple[Array, Array]:
        """About how many more events arm 1 would most likely have, and the sd of that (Cornfield 1956)."""
        a, b, c, d = self.table + 0.5
        ratio = np.exp(np.clip(theta, -_LARGEST_LOG_RATIO, _LARGEST_LOG_RATIO))
        mixed = 2 * ratio * ((a + d) * (b + c) + 2 * (a * d + b * c))
        root = np.sqrt((a - d) ** 2 + (ratio * (b - c)) ** 2 + mixed)
        more = np.clip(2 * (ratio * b * c - a * d) / (a + d + ratio * (b + c) + root), -self.rise, self.fall)
        return more, (1 / (a + more) + 1 / (b - more) + 1 / (c - more) + 1 / (d + more)) ** -0.5

    def _tables(self, theta: Array, terms_an_sd: int, cut: float) -> tuple[Array, Array, Array]:
        """On a last axis: tables with so many more events in arm 1, the log of their chances over that of
        the table seen, and the stride between them. The `cut` falls midway between two.
        """
        reach, stride = _SDS * terms_an_sd, np.ones(1)
        if (count := int((self.rise + self.fall).max()) + 1) <= 2 * reach:
            more = np.arange(count) - self.rise[..., None]
        else:
            centre, sd = (part[..., None] for part in self._likeliest(theta))
            stride = 2 * np.ceil((sd / terms_an_sd - 1) / 2) + 1
            more = cut + stride * (np.floor((centre - cut) / stride) + 0.5 + np.arange(-reach, reach + 1))
        # A table with a negative cell has an infinite factorial, and so no chance.
        factorials = sum(
            special.gammaln(cell + 1 + sign * more) - special.gammaln(cell + 1)
            for cell, sign in zip(self.table[..., None], (1, -1, -1, 1), strict=True)
        )
        return more, more * theta[..., None] - factorials + np.log(stride), stride

    def worked_out(self, theta: Array) -> Array:
        return -_log_sum(self._tables(theta, _TERMS_AN_SD, -0.5)[1])

    def tails(self, theta: Array) -> tuple[Array, Array]:
        def beyond(cut: float) -> Array:
            more, heights, stride = self._tables(theta, _TERMS_AN_SD_OF_A_TAIL, cut)
            # Euler–Maclaurin's correction for the stride, which falls on the two terms beside the cut.
            beside = np.sign(more - cut) * (np.abs(more - cut) < stride) * (1 - stride**-2) / 24
            return np.asarray(np.vecdot(special.softmax(heights, axis=-1), (more > cut) - beside).clip(0, 1))

        return np.where(self.rise > 0, beyond(-0.5), 1), beyond(0.5)

    def simulate(self, theta: Array, random: np.random.Generator) -> Array:
        control = self._control_risk
        return self._drawn(special.expit(special.logit(control) + theta), control, random)


class RiskRatio(_TwoByTwo):
    """Two binomials, with the larger risk p integrated out under dp/p."""

    name = "two-binomial"

    @property
    def rise(self) -> Array:
        return np.asarray(self.cells[0])

    @property
    def fall(self) -> Array:
        return np.asarray(self.cells[2])

    @cached_property
    def peak(self) -> Array:
        a, n1, c, n2 = self.cells + 0.5
        return np.asarray(np.log(a / n1 * n2 / c))

    @cached_property
    def width(self) -> Array:
        a, b, c, d = self.table + 0.5
        return np.asarray(np.sqrt(b / (a * (a + b)) + d / (c * (c + d))))

    def own_estimate(self) -> tuple[Array, Array]:
        a, b, c, d = self.table
        return np.log(a / (a + b) * (c + d) / c), np.sqrt(b / (a * (a + b)) + d / (c * (c + d)))

    def worked_out(self, theta: Array) -> Array:
        """With the arms turned so that the first has the smaller risk, r·p, it is
        r^a ∫ p^(a + c) (1 − rp)^b (1 − p)^(d + 1) d(logit p).
        """
        a, b, c, d = np.where(theta > 0, self.table[[2, 3, 0, 1]], self.table)[..., None]
        log_r, events = -np.abs(theta)[..., None], a + c
        r, gap = np.exp(log_r), -np.expm1(log_r)
        # The odds at which the integrand peaks solve a quadratic.
        linear = d + 1 + b * r - events * gap
        root = np.sqrt(linear**2 + 4 * (d + 1) * gap * events)
        with np.errstate(divide="ignore", invalid="ignore"):
            odds = np.where(linear > 0, 2 * events / (linear + root), (root - linear) / (2 * (d + 1) * gap))
        bend = (events + b + d + 1) * odds / (1 + odds) ** 2 - b * gap * odds / (1 + gap * odds) ** 2
        sd = np.minimum(bend**-0.5, 2)
        logit = np.log(odds) + sd * _NODES
        odds = np.exp(logit)
        heights = events * logit + b * np.log1p(gap * odds) - (events + b + d + 1) * np.log1p(odds)
        return _log_sum(heights + a * log_r + np.log(sd) + _LOG_STEPS)

    def tails(self, theta: Array) -> tuple[Array, Array]:
        """Melded from each arm's Clopper–Pearson bounds (Fay, Proschan and Brittain 2015)."""
        a, b, c, d = self.table
        return _ratio_below(a, b, c, d, theta), 1 - _ratio_below(c, d, a, b, -theta)

    def simulate(self, theta: Array, random: np.random.Generator) -> Array:
        control = np.minimum(self._control_risk, np.exp(-np.maximum(theta, 0)))
        return self._drawn(
            np.minimum(control * np.exp(np.minimum(theta, _LARGEST_LOG_RATIO)), 1), control, random
        )


def _ratio_below(a: Array, b: Array, c: Array, d: Array, theta: Array) -> Array:
    """P(Beta(a, b + 1)/Beta(c + 1, d) ≤ exp θ). The sum runs over the sharper, and reads the other's area."""
    top, bottom = np.array([np.maximum(a, 1), b + 1]), np.array([c + 1, d])
    over_top = top[1] / (top[0] * top.sum(axis=0)) < bottom[1] / (bottom[0] * bottom.sum(axis=0))
    events, others = np.where(over_top, top, bottom)[..., None]
    read = np.where(over_top, bottom, top)[..., None]
    some = np.maximum(others, 1)
    logit = np.log(events / some) + np.sqrt(1 / events + 1 / some) * _NODES
    weight = special.softmax(events * logit - (events + some) * np.logaddexp(0, logit) + _LOG_STEPS, axis=-1)
    log_risk = np.where(others > 0, special.log_expit(logit), 0)
    limit = np.exp(np.minimum(log_risk + np.where(over_top, -theta, theta)[..., None], 0))
    area = np.vecdot(weight, special.betainc(read[0], read[1], limit))
    return np.asarray(np.where(a > 0, np.where(over_top, 1 - area, area).clip(0, 1), 1))
