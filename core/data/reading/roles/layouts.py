"""The layouts that we know. Headers and structure are both held against this one list."""

from collections.abc import Collection
from itertools import product
from typing import NamedTuple

from ...forms import ARM_COUNTS, ARM_MEANS, ARM_RATES, CORRELATIONS, PROPORTIONS, RATES, RATIOS, Form

SPREAD_ROLES = ("se", "variance", "lower", "upper", "margin", "sd", "sample_variance")
OUTCOMES_OF_ARMS = ("mean1", "mean2", "events1", "events2")
# Roles that stand in for one of a form's own, as non-events do for a size in metafor's ai, bi, ci, di.
STAND_INS = {
    **{f"others{arm}": f"n{arm}" for arm in ("", "1", "2")},
    **{f"{role}{arm}": f"sd{arm}" for role in ("sample_variance", "se") for arm in "12"},
}


class Layout(NamedTuple):
    needs: tuple[str, ...]  # roles, the outcome first
    meaning: str  # of an offer, with a place for each role's column
    takes: tuple[str, ...] = ()  # as well, where the table has them
    # Roles and signs that could change its meaning, if a column of one is left over.
    risks: tuple[str, ...] = ()
    form: Form | None = None  # where it is not one of means

    @property
    def roles(self) -> set[str]:
        return {"group", *self.needs, *self.takes}


def _with_error(needs: tuple[str, ...], meaning: str, *risks: str) -> Layout:
    """Where a table has several measures of spread, they must agree."""
    return Layout(("mean", *needs), meaning, ("arm", "n", "df", "level", "k", *SPREAD_ROLES), ("df", *risks))


def _with_spread(role: str, word: str, *takes: str) -> Layout:
    meaning = f"{{mean}} is the mean, and {{{role}}} the {word}, of {{n}} observations"
    return Layout(("mean", role, "n"), meaning, ("arm", "weight", *takes), ("weight",))


def _two_arms(form: Form, arms: dict[tuple[str, ...], str]) -> list[Layout]:
    """The two arms may give their sizes, or their spreads, in different ways."""
    first, second = (
        {
            tuple(role + arm for role in roles): meaning.replace("}", arm + "}")
            for roles, meaning in arms.items()
        }
        for arm in "12"
    )
    return [
        Layout((*one, *other), f"two arms, {first[one]} against {second[other]}", form=form)
        for one, other in product(first, second)
    ]


_SPREADS = {"sd": "sd", "se": "standard error", "sample_variance": "variance"}
_ARMS: dict[Form, dict[tuple[str, ...], str]] = {
    ARM_MEANS: {
        ("mean", role, "n"): f"{{mean}} with {word} {{{role}}} and size {{n}}"
        for role, word in _SPREADS.items()
    },
    ARM_COUNTS: {
        ("events", "n"): "{events} out of {n}",
        ("events", "others"): "{events} with non-events {others}",
    },
    ARM_RATES: {("events", "exposure"): "{events} per {exposure}"},
}
MEANS_AND_SIZES = Layout(
    ("mean", "n"),
    "{mean} is a mean of {n} observations (σ² is then needed)",
    ("weight",),
    ("weight", "uncertainty"),
)
RAW_ROWS = Layout(
    ("value", "group"),
    "raw rows of {value}, grouped by {group}",
    ("weight", "repeats", "arm"),
    ("weight", "repeats", "n", "se", "sd", "variance", "margin", "uncertainty", "arm", "measure"),
)
# In order of precedence: a table's own estimate comes before what it was worked out from.
LAYOUTS = (
    _with_error(("se",), "{mean} with {se} as the standard error", "repeats"),
    _with_error(("variance",), "{mean} with {variance} as the variance of the mean", "repeats"),
    _with_error(("lower", "upper"), "{mean} is the mean, between {lower} and {upper}", "level"),
    _with_error(("margin",), "{mean} with {margin} as the margin of error"),
    _with_spread("sd", "sd", "sample_variance"),
    _with_spread("sample_variance", "variance"),
    MEANS_AND_SIZES,
    *(layout for form, arms in _ARMS.items() for layout in _two_arms(form, arms)),
    RAW_ROWS,
    Layout(
        ("ratio", "lower", "upper"),
        "{ratio} is a ratio, between {lower} and {upper}",
        ("level",),
        ("level",),
        RATIOS,
    ),
    Layout(("events", "n"), "{events} events out of {n}", ("arm",), form=PROPORTIONS),
    Layout(
        ("events", "others"), "{events} events and the non-events in {others}", ("arm",), form=PROPORTIONS
    ),
    Layout(("events", "exposure"), "{events} events per {exposure}", ("arm",), form=RATES),
    Layout(("r", "n"), "{r} is a correlation among {n}", form=CORRELATIONS),
)
OF_GROUPS = [each for each in LAYOUTS if each is not RAW_ROWS and "2" not in each.needs[-1]]
# What the columns of two arms hold, once one is put on top of the other.
STACKED = [Layout(roles, "") for arms in _ARMS.values() for roles in arms]


def layout_of(roles: Collection[str]) -> Layout:
    """The first that needs no others."""
    return next(layout for layout in LAYOUTS if set(layout.needs) <= set(roles))
