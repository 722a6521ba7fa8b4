"""The forms that a table of groups can take.

The reader, the typed table, the scenario file, the command's lists and the help all work from these.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import product

import numpy as np

from ..errors import InputError
from ..numerics.arrays import Array
from ..vocabulary import Kind

type Values = dict[str, Array]


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    meaning: str
    spellings: str  # its usual headers, without case or punctuation
    help: str
    flag: str = ""  # the command's option that gives it as a list
    width: int = 4  # the least that it takes on screen
    rare: bool = False  # out of sight until it is used
    replaced_by: str = ""  # out of sight while that option is set


SIZE = Column(
    "n", Kind.COUNT, "the size",
    "n ni nj size samplesize groupsize count nobs observations num number npatients replicates reps",
    "The number of observations in a group. With σ² it gives se² = σ²/n.",
    flag="n", width=3,
)  # fmt: skip
MEAN = Column(
    "mean", Kind.SIGNED, "the mean",
    "mean means average avg groupmean samplemean meanvalue meanscore ybar xbar ȳ",
    "A group's observed mean ȳ. Its estimate is Bμ + (1 − B)ȳ, where the shrinkage B = se²/(se² + τ²). "
    "A group with a name alone gets the interval for a new group.",
    flag="means", width=5,
)  # fmt: skip
ERROR = Column(
    "se", Kind.POSITIVE, "the standard error",
    "se sei sem stderr stderror standarderror standarderrorofthemean semean sete stde",
    "The standard error of a group's mean, σ/√n, used in place of σ². With df, or beside a plain mean's n, "
    "it counts as estimated; otherwise as known.",
    flag="se", replaced_by="sigma2",
)  # fmt: skip
SPREAD = Column(
    "sd", Kind.SPREAD, "the sd of single observations",
    "sd sdi std stdev stddev stddeviation standarddeviation sigma σ",
    "The sd of a group's single observations, not of its mean. With σ² blank, these estimate it: "
    "σ² = Σ(n − 1)sd²/Σ(n − 1). Where they differ, the integrated intervals allow for that.",
    flag="sd", replaced_by="sigma2",
)  # fmt: skip
DEGREES = Column(
    "df", Kind.DEGREES, "the standard error's degrees of freedom",
    "df dof degreesoffreedom dfresidual dferror nu ν nueff veff",
    "The degrees of freedom on which the standard error was estimated; inf takes it as known.",
    rare=True,
)  # fmt: skip
WEIGHT = Column(
    "weight", Kind.POSITIVE, "the total weight",
    "totalweight sumofweights sumweights",
    "The sum W of a group's weights. A row of weight w has variance σ²/w, so se² = σ²/W.",
    width=6,
)  # fmt: skip
EVENTS = Column(
    "events", Kind.COUNT, "the count of events",
    "events event deaths successes success conversions cases observed obs hits failures responders xi "
    "infections positives defects clicks incidence",
    "How many events a group had: out of n trials, or over its exposure.",
    flag="events", width=6,
)  # fmt: skip
EXPOSURE = Column(
    "exposure", Kind.POSITIVE, "the exposure",
    "exposure expected exp time hours ti personyears persontime pyears pyrs patientdays expectedevents "
    "expecteddeaths expectedcases",
    "The time or amount over which the events were counted, or the number expected. The rate is "
    "events/exposure.",
    flag="exposure", width=8,
)  # fmt: skip
RATIO = Column(
    "ratio", Kind.POSITIVE, "the ratio",
    "ratio or rr hr irr oddsratio riskratio hazardratio relativerisk rateratio",
    "An odds, risk or hazard ratio, as published. It is pooled on the log scale.", width=5,
)  # fmt: skip
_FROM_BOUNDS = "The ratio's bounds give its standard error: log(upper/lower)/2z."
LOWER = Column("lower", Kind.POSITIVE, "the lower bound", "", _FROM_BOUNDS, width=5)
UPPER = Column("upper", Kind.POSITIVE, "the upper bound", "", _FROM_BOUNDS, width=5)
LEVEL = Column("level", Kind.SHARE, "the level", "", "The level of the bounds; blank is 0.95.", rare=True)
CORRELATION = Column(
    "r", Kind.SIGNED, "the correlation", "r ri cor corr correlation",
    "A correlation. It is pooled as Fisher's z, whose standard error is 1/√(n − 3).", width=5,
)  # fmt: skip


def _arm(number: int, *columns: Column) -> tuple[Column, ...]:
    """Under metafor's headers, meta's, and the like."""
    marks = ("1 1i e t treat treatment exp", "2 2i c ctrl control placebo")[number - 1].split()
    stems = {
        "n": "n total",
        "mean": "mean m",
        "sd": "sd",
        "events": "events event x",
        "exposure": "exposure time pyears personyears",
    }
    own = {
        "sd1": "se",
        "sd2": "sc",
        "events1": "ai tpos",
        "events2": "ci cpos",
        "exposure1": "t1i",
        "exposure2": "t2i",
    }
    return tuple(
        Column(
            name := f"{column.name}{number}", column.kind, f"{column.meaning} in arm {number}",
            " ".join([own.get(name, ""), *map("".join, product(stems[column.name].split(), marks))]),
            f"For arm {number}: {column.meaning}. Each group's effect sets arm 1 against arm 2.",
            width=3,
        )
        for column in columns
    )  # fmt: skip


# Every form's table begins with a name, and may end with covariates.
NAME = Column(
    "name",
    Kind.TEXT,
    "the name",
    "",
    "A group's name. Each group needs its own; a blank one is numbered.",
    width=5,
)
PARENT = Column(
    "parent", Kind.TEXT, "the parent", "",
    "What the group lies within, such as a school's district. Groups that share a parent share its effect.",
    width=6,
)  # fmt: skip
COVARIATE = Column(
    "covariate", Kind.SIGNED, "a covariate", "",
    "A covariate x: the group is pulled towards a straight-line fit in x, in place of μ.",
)  # fmt: skip


@dataclass(frozen=True)
class Form:
    name: str
    title: str
    columns: tuple[Column, ...]
    # From its own columns to those that the normal likelihood reads: mean, n, se, sd, df and weight.
    summarise: Callable[[Values], Values] = dict
    # Or else the measures that do so, by name. The first is the default.
    measures: tuple[str, ...] = ()

    @property
    def two_arms(self) -> bool:
        return self.columns[-1].name.endswith("2")

    @property
    def column_names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)


def _with_df_from_sizes(values: Values) -> Values:
    """A plain mean's standard error came from its own n observations."""
    if not np.count_nonzero(several := values["n"] > 1):
        return values
    implied = np.isnan(values["df"]) & several & (values["se"] > 0)
    return values | {"df": np.where(implied, values["n"] - 1, values["df"])}


SIZES = Form("sizes", "sizes and means, with σ² given", (SIZE, MEAN))
SPREADS = Form("spreads", "sizes, means and sds", (SIZE, MEAN, SPREAD))
ERRORS = Form("errors", "means and standard errors", (SIZE, MEAN, ERROR, DEGREES), _with_df_from_sizes)
WEIGHTED = Form("weighted", "weighted means", (SIZE, WEIGHT, MEAN, SPREAD))
MEANS = Form(
    "means", "means, each with its size or standard error", (SIZE, MEAN, ERROR, SPREAD, DEGREES),
    _with_df_from_sizes,
)  # fmt: skip
ESTIMATES = Form("estimates", "effect sizes, whose standard errors are known", (SIZE, MEAN, ERROR, DEGREES))

PROPORTIONS = Form("proportions", "events out of trials", (EVENTS, SIZE), measures=("proportion",))
RATES = Form("rates", "events per exposure, or over those expected", (EVENTS, EXPOSURE), measures=("rate",))
RATIOS = Form("ratios", "ratios with their bounds", (RATIO, LOWER, UPPER, LEVEL), measures=("ratio",))
CORRELATIONS = Form("correlations", "correlations", (CORRELATION, SIZE), measures=("correlation",))
ARM_MEANS = Form(
    "arm-means", "two arms of means", (*_arm(1, SIZE, MEAN, SPREAD), *_arm(2, SIZE, MEAN, SPREAD)),
    measures=("md", "smd"),
)  # fmt: skip
ARM_COUNTS = Form(
    "arm-counts", "two arms of counts", (*_arm(1, EVENTS, SIZE), *_arm(2, EVENTS, SIZE)),
    measures=("or", "rr", "rd"),
)  # fmt: skip

ARM_RATES = Form(
    "arm-rates", "two arms of events per exposure", (*_arm(1, EVENTS, EXPOSURE), *_arm(2, EVENTS, EXPOSURE)),
    measures=("irr",),
)  # fmt: skip

# Narrowest first, for `form_with`.
OF_MEANS = (SIZES, SPREADS, ERRORS, WEIGHTED, MEANS, ESTIMATES)
OF_MEASURES = (PROPORTIONS, RATES, RATIOS, CORRELATIONS, ARM_MEANS, ARM_COUNTS, ARM_RATES)
FORMS = {form.name: form for form in (*OF_MEANS, *OF_MEASURES)}
COLUMNS = {column.name: column for form in FORMS.values() for column in form.columns}


def form_with(columns: Collection[str]) -> Form:
    """The first form that has all of these columns."""
    for form in FORMS.values():
        if set(columns) <= set(form.column_names):
            return form
    raise InputError(f"no form of data has all of the columns {', '.join(columns)}")
