"""The forms that a table of groups can take.

The reader, the typed table, the scenario file, the command's lists and the help all work from these.
NumPy loads only when a form is given numbers, so that the app's first frame can do without it.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..errors import InputError
from ..vocabulary import Kind

if TYPE_CHECKING:
    from ..numerics.arrays import Array

Values = dict[str, "Array"]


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
    flag="se",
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
# Every form's table begins with a name, and may end with covariates.
NAME = Column(
    "name",
    Kind.TEXT,
    "the name",
    "",
    "A group's name. Each group needs its own; a blank one is numbered.",
    width=5,
)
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

    @property
    def column_names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)


def _with_df_from_sizes(values: Values) -> Values:
    """A plain mean's standard error came from its own n observations."""
    import numpy as np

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

# Narrowest first, for `form_with`.
FORMS = {form.name: form for form in (SIZES, SPREADS, ERRORS, WEIGHTED, MEANS, ESTIMATES)}
COLUMNS = {column.name: column for form in FORMS.values() for column in form.columns}


def form_with(columns: Collection[str]) -> Form:
    """The first form that has all of these columns."""
    for form in FORMS.values():
        if set(columns) <= set(form.column_names):
            return form
    raise InputError(f"no form of data has all of the columns {', '.join(columns)}")
