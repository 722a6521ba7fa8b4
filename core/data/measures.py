"""From counts, ratios, correlations and arms to what is pooled.

Effect sizes are those of metafor's escalc.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..numerics.arrays import Array
from ..numerics.normal import z_value
from .forms import Values
from .scales import FISHER, IDENTITY, LOG, LOGIT, Scale

# The rows that break a rule, the column at fault, and the cause, which may name any column in braces.
type Rule = tuple[Array, str, str]

# With fewer than this in a cell, a two-by-two table's estimate is far from normal.
SPARSE_CELL = 5


@dataclass(frozen=True)
class Measure:
    name: str
    title: str
    scale: Scale
    summarise: Callable[[Values], Values]
    rules: Callable[[Values], list[Rule]]
    likelihood: str = ""  # the name of its exact one, which takes the place of a standard error
    variance_at_common_effect: Callable[[Values], Array] | None = None
    # For two arms of counts: escalc's estimate and standard error, with halves added beside a zero.
    approximate: Callable[[Values], Values] | None = None

    def as_normal(self) -> Measure:
        assert self.approximate is not None
        return replace(self, summarise=self.approximate, likelihood="", variance_at_common_effect=None)

    @property
    def approximated(self) -> bool:
        return self.summarise is self.approximate


def _events_within(given: Values, arm: str = "") -> list[Rule]:
    events, n = f"events{arm}", f"n{arm}"
    return [
        (given[events] > given[n], events, f"{{{events}:,.0f}} events cannot come from {{{n}:,.0f}} trials")
    ]


def _proportion(given: Values) -> Values:
    events, n = given["events"], given["n"]
    return {"mean": np.log(events / (n - events)), "n": n}


def _rate(given: Values) -> Values:
    return {"mean": np.log(given["events"] / given["exposure"])}


def _ratio(given: Values) -> Values:
    levels = np.where(np.isnan(given["level"]), 0.95, given["level"])
    distinct, place = np.unique(levels, return_inverse=True)
    z = np.array(list(map(z_value, distinct)))[place]
    return {"mean": np.log(given["ratio"]), "se": np.log(given["upper"] / given["lower"]) / (2 * z)}


def _ratio_rules(given: Values) -> list[Rule]:
    ratio, lower, upper, level = (given[name] for name in ("ratio", "lower", "upper", "level"))
    outside = (lower >= upper) | (ratio < lower) | (ratio > upper)
    return [
        (outside, "ratio", "the bounds {lower:g} and {upper:g} do not enclose the ratio {ratio:g}"),
        ((level <= 0) | (level >= 1), "level", "the level must be between 0 and 1, not {level:g}"),
    ]


def _correlation(given: Values) -> Values:
    return {"mean": np.arctanh(given["r"]), "se": (given["n"] - 3) ** -0.5, "n": given["n"]}


def _correlation_rules(given: Values) -> list[Rule]:
    return [
        (np.abs(given["r"]) >= 1, "r", "r must be between -1 and 1, not {r:g}"),
        (given["n"] < 4, "n", "a correlation needs an n of 4 or more, not {n:g}"),
    ]


def _mean_difference(given: Values) -> Values:
    """On Welch's degrees of freedom. Its weight is the size of the one mean that would be as precise."""
    n1, n2 = given["n1"], given["n2"]
    first, second = given["sd1"] ** 2 / n1, given["sd2"] ** 2 / n2
    share = first / (first + second)
    return {
        "mean": given["mean1"] - given["mean2"],
        "se": np.sqrt(first + second),
        "df": 1 / (share**2 / (n1 - 1) + (1 - share) ** 2 / (n2 - 1)),
        "n": n1 + n2,
        "weight": 1 / (1 / n1 + 1 / n2),
    }


def _hedges_correction(df: Array) -> Array:
    # The log gammas lose digits where the usual approximation has become exact.
    half, log_gamma = np.fmin(df, 1e4) / 2, np.vectorize(math.lgamma, otypes=[float])
    exact = np.exp(log_gamma(half) - log_gamma(half - 0.5)) / np.sqrt(half)
    return np.asarray(np.where(df < 1e4, exact, 1 - 3 / (4 * df - 1)))


def _hedges_g(given: Values) -> Values:
    n1, n2 = given["n1"], given["n2"]
    df = n1 + n2 - 2
    sd = np.sqrt(((n1 - 1) * given["sd1"] ** 2 + (n2 - 1) * given["sd2"] ** 2) / df)
    g = _hedges_correction(df) * (given["mean1"] - given["mean2"]) / sd
    se = np.sqrt(1 / n1 + 1 / n2 + g**2 / (2 * (n1 + n2)))
    return {"mean": g, "se": se, "n": n1 + n2, "weight": np.nan * g}


def _g_at_common_effect(given: Values) -> Array:
    """The exact variance of g (Hedges 1981), at the mean of the gs weighted by size alone."""
    sampling = 1 / given["n1"] + 1 / given["n2"]
    # On 2 df the variance is infinite, so that of 3 stands in.
    df = np.maximum(given["n1"] + given["n2"] - 2, 3)
    excess = _hedges_correction(df) ** 2 * df / (df - 2)
    common = np.average(_hedges_g(given)["mean"], weights=1 / sampling)
    return np.asarray(excess * sampling + (excess - 1) * common**2)


def _arm_mean_rules(given: Values) -> list[Rule]:
    return [
        *((given[n] < 2, n, f"an arm with an sd needs 2 or more, not {{{n}:g}}") for n in ("n1", "n2")),
        (given["sd1"] + given["sd2"] == 0, "sd1", "both sds are 0, so there is no standard error"),
    ]


def two_by_two(given: Values) -> Array:
    """(4, group): the events and non-events of the first arm, and of the second."""
    first, second = given["events1"], given["events2"]
    return np.array([first, given["n1"] - first, second, given["n2"] - second])


type Effect = Callable[[Array, Array, Array, Array], tuple[Array, Array]]


def _with_halves(effect: Effect, given: Values) -> Values:
    cells = two_by_two(given)
    mean, variance = effect(*(cells + (cells == 0).any(axis=0) / 2))
    return {"mean": mean, "se": np.sqrt(variance), "n": cells.sum(axis=0), "weight": np.nan * mean}


def _as_counted(effect: Effect, given: Values) -> Values:
    """A ratio of 0/0 is NaN, so such a group has no data."""
    cells = two_by_two(given)
    return {"mean": effect(*cells)[0], "n": cells.sum(axis=0), "weight": np.nan * cells[0]}


def _difference_of_risks(given: Values) -> Values:
    """Halves would bias it where the arms differ in size, so they go only into the plug-in's error."""
    return _with_halves(_risk_difference, given) | _as_counted(_risk_difference, given)


def _rate_ratio(given: Values, added: Array | float = 0) -> Values:
    first, second = given["events1"] + added, given["events2"] + added
    return {"mean": np.log(first / second) + np.log(given["exposure2"] / given["exposure1"])}


def _rate_ratio_with_halves(given: Values) -> Values:
    added = (given["events1"] * given["events2"] == 0) / 2
    se = np.sqrt(1 / (given["events1"] + added) + 1 / (given["events2"] + added))
    return _rate_ratio(given, added) | {"se": se}


def _odds_ratio(a: Array, b: Array, c: Array, d: Array) -> tuple[Array, Array]:
    return np.log(a * d / (b * c)), 1 / a + 1 / b + 1 / c + 1 / d


def _risk_ratio(a: Array, b: Array, c: Array, d: Array) -> tuple[Array, Array]:
    return np.log(a / (a + b) * (c + d) / c), b / (a * (a + b)) + d / (c * (c + d))


def _risk_difference(a: Array, b: Array, c: Array, d: Array) -> tuple[Array, Array]:
    return a / (a + b) - c / (c + d), a * b / (a + b) ** 3 + c * d / (c + d) ** 3


def _difference_at_common_risks(given: Values) -> Array:
    """At each arm's risk over all the trials, after Berkey et al. (1995)."""

    def of_arm(events: Array, n: Array) -> Array:
        risk = (events.sum() + 0.5) / (n.sum() + 1)
        return np.asarray(risk * (1 - risk) / n)

    return np.asarray(of_arm(given["events1"], given["n1"]) + of_arm(given["events2"], given["n2"]))


def _arm_count_rules(given: Values) -> list[Rule]:
    empty = [(given[n] == 0, n, f"{n} is 0, so there is nothing to compare") for n in ("n1", "n2")]
    return [*_events_within(given, "1"), *_events_within(given, "2"), *empty]


_OVER, _LESS = "(arm 1 over arm 2)", "(arm 1 minus arm 2)"
MEASURES = {
    measure.name: measure
    for measure in (
        Measure("proportion", "rates of events", LOGIT, _proportion, _events_within, "binomial"),
        Measure("rate", "events per exposure", LOG, _rate, lambda _: [], "Poisson"),
        Measure("ratio", "ratios", LOG, _ratio, _ratio_rules),
        Measure("correlation", "correlations", FISHER, _correlation, _correlation_rules),
        Measure("md", f"mean differences {_LESS}", IDENTITY, _mean_difference, _arm_mean_rules),
        Measure(
            "smd",
            f"standardised differences {_LESS}",
            IDENTITY,
            _hedges_g,
            _arm_mean_rules,
            variance_at_common_effect=_g_at_common_effect,
        ),
        Measure(
            "or", f"odds ratios {_OVER}", LOG, partial(_as_counted, _odds_ratio), _arm_count_rules,
            "hypergeometric", approximate=partial(_with_halves, _odds_ratio),
        ),
        Measure(
            "rr", f"risk ratios {_OVER}", LOG, partial(_as_counted, _risk_ratio), _arm_count_rules,
            "two-binomial", approximate=partial(_with_halves, _risk_ratio),
        ),
        Measure(
            "rd", f"risk differences {_LESS}", IDENTITY, _difference_of_risks, _arm_count_rules,
            variance_at_common_effect=_difference_at_common_risks,
            approximate=partial(_with_halves, _risk_difference),
        ),
        Measure(
            "irr", f"rate ratios {_OVER}", LOG, _rate_ratio, lambda _: [], "conditional Poisson",
            approximate=_rate_ratio_with_halves,
        ),
    )
}  # fmt: skip
