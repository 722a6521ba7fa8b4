"""Every option, once: its flag and help, its field in the app, its default, and how it is read and nudged."""

from dataclasses import dataclass
from enum import Enum, auto
from keyword import iskeyword

from ..data.forms import COLUMNS, ERROR, SIZE
from ..vocabulary import (
    ARM_MEASURES,
    COVARIATE_POSITIONS,
    DEFAULT_ESTIMATOR,
    DEFAULT_LEVEL,
    DEFAULT_PRIOR,
    ESTIMATORS,
    FITTED_SCALES,
    FORMATS,
    OBJECTIVES,
    QUANTITIES,
    STRUCTURES,
    TARGETS,
    Kind,
)


class Destination(Enum):
    """The function that takes an option as a keyword, with no further code."""

    POOL = auto()
    READ = auto()


@dataclass(frozen=True)
class Option:
    name: str
    kind: Kind
    default: str = ""
    choices: tuple[str, ...] = ()
    many: bool = False  # its field takes a list
    passed_to: Destination | None = None
    keyword: str = ""  # its name in Python, in messages and as a flag, where that is not `name`

    # On the command line.
    commands: str = ""
    placeholder: str = ""
    help: str = ""
    stored_as: str = ""  # the field that the flag fills, where that is not `name`
    also_sets: tuple[tuple[str, str], ...] = ()

    # In the app: a field, or for a switch an entry in the palette.
    label: str = ""
    width: int | str = 7
    blank: str = "none"  # what an empty field means, where it has no default
    meaning: str = ""
    palette: str = ""

    @property
    def called(self) -> str:
        return self.keyword or self.name

    @property
    def in_python(self) -> str:
        return self.called + "_" if iskeyword(self.called) else self.called

    @property
    def takes_list(self) -> bool:
        """On the command line."""
        return self.placeholder.endswith(",...")

    @property
    def accumulates(self) -> bool:
        """Whether the flag may be given again, to add to its list of names."""
        return self.takes_list and self.kind in (Kind.NAMES, Kind.TEXT)

    @property
    def flag(self) -> str:
        return "--" + self.called.replace("_", "-")


_FITTING = "pool compare plan coverage group"
_WITH_FILE = f"{_FITTING} app"
_POOL, _READ = Destination.POOL, Destination.READ

# fmt: off
_LISTS = (
    *(
        Option(
            f"listed_{column.name}", column.kind, keyword=column.flag,
            placeholder=f"{column.flag[0].upper()},...",
            commands="pool coverage" if column in (SIZE, ERROR) else "pool",
            help=f"{column.meaning}, for each group",
        )
        for column in COLUMNS.values() if column.flag
    ),
    Option("names", Kind.NAMES, commands="pool", placeholder="A,...", help="the groups' names"),
)

_FIT = (
    Option(
        "tau2", Kind.VARIANCE, passed_to=_POOL, label="τ²", blank="estim.", also_sets=(("what_if_tau2", ""),),
        commands="pool compare plan group", placeholder="T",
        help="τ², the variance between groups; 2^2 gives it as an sd",
        meaning="τ² is the variance of the groups' true values: θ ~ N(μ, τ²). Leave it blank to estimate "
        "it. Typing one adds the known-τ interval, and ranks and probabilities then rest on it. "
        "To give τ itself, type 2^2 or press ctrl+t.",
    ),
    Option(
        "sigma2", Kind.VARIANCE, passed_to=_POOL, label="σ²",
        also_sets=(("what_if_sigma2", ""), ("variances", "")),
        commands=_FITTING, placeholder="S", help="σ², the variance of one observation",
        meaning="σ² is the variance of one observation about its group's true value, so a mean of n has "
        "se² = σ²/n. Leave it blank if groups have an se, or an sd to estimate it from. To give "
        "σ, type 4^2.",
    ),
    Option(
        "mu", Kind.SIGNED, passed_to=_POOL, label="μ", blank="estim.",
        commands=_FITTING, placeholder="M", help="the centre μ, if it is known",
        meaning="μ is the centre that groups are pulled towards. Left blank it is estimated, as Σwȳ/Σw "
        "with w = 1/(se² + τ²), and every interval carries its uncertainty.",
    ),
    Option(
        "level", Kind.SHARE, str(DEFAULT_LEVEL), passed_to=_POOL, label="level", width=5,
        commands=_FITTING, placeholder="L", help="of the intervals",
        meaning="The probability inside each interval, such as 0.95 or 90%. Intervals are central: (1 − "
        "level)/2 lies beyond each end.",
    ),
    Option(
        "estimator", Kind.CHOICE, DEFAULT_ESTIMATOR, ESTIMATORS, passed_to=_POOL, label="estimator",
        commands="pool compare plan group", placeholder="E", help="of the plug-in's τ",
        meaning="How the plug-in estimates τ²: reml (as metafor and lme4 do), ml, pm (Paule–Mandel), dl "
        "(DerSimonian–Laird) or moment = max(0, variance of the means − mean se²).",
    ),
    Option(
        "prior", Kind.TEXT, DEFAULT_PRIOR, passed_to=_POOL, label="prior", width="1fr",
        commands=_FITTING, placeholder="P",
        help="on τ: flat, half-normal:SCALE, half-cauchy:SCALE, jeffreys or flat-variance",
        meaning="The prior on τ for the integrated interval: flat, half-normal:SCALE, half-cauchy:SCALE, "
        "jeffreys or flat-variance. A scale is in the data's units. The posterior is prior × "
        "likelihood.",
    ),
    Option(
        "effects", Kind.SWITCH, passed_to=_POOL, palette="Show effects b, or true values θ",
        commands="pool compare", help="report effects b in place of true values θ",
    ),
    Option(
        "at", Kind.CHOICE, choices=COVARIATE_POSITIONS, passed_to=_POOL,
        palette="Hold covariates at their average, or at each group's own",
        commands="pool compare plan coverage group", placeholder="WHERE",
        help="where θ holds covariates that vary within groups (at their average by default)",
    ),
    Option(
        "df", Kind.DEGREES, many=True, passed_to=_POOL, commands=_FITTING, placeholder="D,...",
        help="the standard errors' degrees of freedom; inf takes them as known",
    ),
    Option(
        "equal_sd", Kind.SWITCH, passed_to=_POOL,
        palette="Assume one σ whatever the sds say, or let them decide",
        commands=_FITTING, help="one σ for all groups, whatever their sds say",
    ),
    Option(
        "own_sd", Kind.SWITCH, passed_to=_POOL, palette="Take each group's own sd as known, or estimate σ",
        commands=_FITTING, help="take each group's own sd/√n for a known standard error",
    ),
    Option(
        "measure", Kind.CHOICE, choices=ARM_MEASURES, passed_to=_POOL, commands=_FITTING, placeholder="M",
        palette="Measure of two arms: odds ratio, risk ratio or a difference",
        help="of arm 1 against arm 2 (by default md for means, or for counts, irr with exposures)",
    ),
    Option(
        "scale", Kind.CHOICE, choices=FITTED_SCALES, passed_to=_POOL, commands=_FITTING, placeholder="S",
        palette="Scale: show means that are logs, logits or Fisher's z untransformed",
        help="the means are on this scale, and results are taken back from it",
    ),
    Option(
        "approximate", Kind.SWITCH, keyword="as_normal", passed_to=_POOL,
        palette="Two arms of counts: the normal approximation, or the exact likelihood",
    ),
    Option(
        "apart", Kind.NAMES, passed_to=_POOL, commands=_FITTING, placeholder="NAME,...",
        help="leave these groups unpooled; they say nothing of μ or τ",
    ),
)

_READING = (
    Option(
        "columns", Kind.TEXT, passed_to=_READ, commands=_WITH_FILE, placeholder="ROLE=NAME,...",
        help="which column is the group, value, n, mean, events and so on; see the manual's Data page",
    ),
    Option(
        "covariates", Kind.NAMES, passed_to=_READ, commands=_WITH_FILE, placeholder="A,...",
        help="columns to adjust for; factor(A) makes numbers a category",
    ),
    Option(
        "by", Kind.NAMES, passed_to=_READ, commands="pool", placeholder="COLUMN,...",
        help="make a fit for each value of these columns",
    ),
    Option(
        "missing", Kind.NAMES, passed_to=_READ, commands=_WITH_FILE, placeholder="TEXT,...",
        help="cells that stand for no value, such as 'Not Available' or -99",
    ),
    Option(
        "bounds_level", Kind.SHARE, passed_to=_READ, commands=_WITH_FILE, placeholder="L",
        help="the level of the file's bounds or margins of error",
    ),
    Option(
        "as_normal", Kind.SWITCH, passed_to=_READ, commands=_WITH_FILE,
        help="take rows of 0 and 1 as normal, or two arms of counts by their normal approximation",
    ),
    Option(
        "encoding", Kind.TEXT, passed_to=_READ, commands=_WITH_FILE, placeholder="NAME",
        help="of a text file that is not UTF-8, UTF-16 or Windows-1252",
    ),
)

_POOL_PARTS = (
    Option(
        "threshold", Kind.SIGNED, label="threshold", width=10,
        commands="pool", placeholder="X", help="add the probability that each group is above X",
        meaning="A value X to test against: each group gets P(θ > X).",
    ),
    Option(
        "sort", Kind.TEXT, commands="pool", placeholder="KEY",
        help="order the groups by rank, estimate, name or any column of the CSV; -KEY puts the highest first",
    ),
    Option("moments", Kind.SWITCH, commands="pool", help="add the conditional mean, variance and shrinkage"),
    Option("check", Kind.SWITCH, commands="pool", help="add checks of the model"),
    Option("ranks", Kind.SWITCH, commands="pool", help="add ranks, and each group's chance of being highest"),
    Option(
        "sensitivity", Kind.SWITCH, commands="pool", help="add the results under the other standard priors",
    ),
    Option(
        "why", Kind.TEXT, commands="pool", placeholder="GROUP", help="add why this group's interval is wider",
    ),
    Option(
        "seed", Kind.COUNT, "1", label="seed", width=4,
        commands="pool coverage plan", placeholder="K", help="fixes the random draws",
        meaning="Fixes the random draws, so that a result can be repeated.",
    ),
)

_GROUP = (
    Option(
        "what_if_tau2", Kind.VARIANCE, keyword="tau2", label="τ²", blank="estim.",
        meaning="A what-if for τ², the variance of the groups' true values. It holds on Group and Plan, "
        "and leaves the fit alone. Left blank, it comes from Pool.",
    ),
    Option(
        "what_if_sigma2", Kind.VARIANCE, keyword="sigma2", label="σ²",
        meaning="A what-if for σ², the variance of one observation. It holds on Group and Plan, and "
        "leaves the fit alone. Left blank, it comes from Pool.",
    ),
    Option(
        "name", Kind.TEXT, commands="group", placeholder="GROUP", help="the group of FILE to calculate for",
    ),
    Option(
        "n", Kind.COUNT, label="n", width=6, commands="group", placeholder="N,...", help="the groups' sizes",
        meaning="The number of observations in the group. With σ² it gives se² = σ²/n.",
    ),
    Option(
        "means", Kind.SIGNED, label="mean", width=9, commands="group", placeholder="M,...",
        help="their means",
        meaning="The group's mean ȳ. Its effect is b = (1 − B)(ȳ − fixed part). The variance does not "
        "depend on it.",
    ),
    Option(
        "values", Kind.SIGNED, many=True, label="or values", width="2fr",
        commands="group", placeholder="Y,...", help="one group's observations",
        meaning="The group's observations, in place of n and the mean, split by spaces or commas.",
    ),
    Option(
        "fixed", Kind.SIGNED, many=True, label="fixed part", width="1fr", commands="group",
        placeholder="F,...",
        help="what means are shrunk towards: one value, or one for each (without a FILE, 0)",
        meaning="The fixed-effects part of each observation: one number, or one for each value. A "
        "residual is value − fixed part.",
    ),
    Option(
        "variances", Kind.POSITIVE, many=True, keyword="sigma2", label="σ² of each", width="1fr",
        meaning="A σ² for each value, where they differ. The data's precision is then Σ1/σ².",
    ),
    Option(
        "correlation", Kind.SIGNED, label="residual correlation", width=5, blank="0",
        also_sets=(("structure", "equal"),),
        commands="group plan", placeholder="RHO", help="equal correlation among a group's residuals",
        meaning="ρ, among one group's residuals. If equal for all pairs, n observations are worth n/(1 + "
        "(n − 1)ρ), and never more than 1/ρ. If serial (ar1), they are worth (n(1 − ρ) + 2ρ)/(1 +"
        " ρ).",
    ),
    Option(
        "ar1", Kind.SIGNED, stored_as="correlation", also_sets=(("structure", "ar1"),),
        commands="group plan", placeholder="RHO", help="serial correlation among a group's residuals",
    ),
    Option(
        "structure", Kind.CHOICE, "equal", STRUCTURES, label="pattern", width=6,
        meaning="equal: every pair of residuals has correlation ρ. ar1: those k apart have ρ^k.",
    ),
)

_TARGET_HELP = (
    "the variance", "its standard deviation", "half the width of its interval",
    "its reliability, 1 - shrinkage", "a difference between two arms, to detect with --power",
)
_PLAN = (
    Option(
        "quantity", Kind.CHOICE, "group", QUANTITIES, keyword="for", label="plan for", width=10,
        commands="plan", placeholder="WHAT", help="what the target is for",
        meaning="What must be precise: a group's value, the overall mean, whose variance is (τ² + σ²/n)/J, "
        "the difference of two arms of J groups each, whose variance is twice that, or that of "
        "two single groups.",
    ),
    Option(
        "target", Kind.CHOICE, "variance", TARGETS, label="target", width=11,
        meaning="What must be good enough: the variance V = 1/(1/τ² + n/σ²), the sd √V, the interval's "
        "half-width z√V, the reliability 1 − V/τ², or the power to detect a gap between two arms.",
    ),
    Option(
        "goal", Kind.POSITIVE, label="at most", blank="?",
        meaning="The most that the variance, sd or half-width may be, or the least reliability. For a "
        "variance V, n = σ²(1/V − 1/τ²), rounded up. A list split by spaces, here or in any field, "
        "gives a table.",
    ),
    *(
        Option(
            f"target_{target}", Kind.POSITIVE, keyword=target, stored_as="goal",
            also_sets=(("target", target),),
            commands="plan", placeholder=target[0].upper(), help=f"target: {about}",
        )
        for target, about in zip(TARGETS, _TARGET_HELP, strict=True)
    ),
    Option(
        "power", Kind.SHARE, "0.8", label="with power", width=5,
        commands="plan", placeholder="P", help="with --detect: the chance that the interval excludes 0",
        meaning="The chance that the interval for the difference of the arms excludes 0.",
    ),
    Option(
        "icc", Kind.SHARE, label="ICC", width=6, also_sets=(("what_if_tau2", ""), ("what_if_sigma2", "")),
        commands="plan", placeholder="R", help="the intraclass correlation, in place of τ² and σ²",
        meaning="The intraclass correlation τ²/(τ² + σ²). With a total sd or a rate, it sets τ² and σ².",
    ),
    Option(
        "total_sd", Kind.POSITIVE, label="total sd", width=6,
        commands="plan", placeholder="S", help="with --icc: the sd of observations over all groups",
        meaning="The sd of single observations over all groups, √(τ² + σ²).",
    ),
    Option(
        "groups", Kind.COUNT, label="groups", width=6, blank="any",
        commands="plan", placeholder="J", help="the study has J groups, or J in each arm; find their size",
        meaning="J, the number of groups, from which the centre is estimated. A group's variance is then "
        "se²[(1 − B) + B/J], and the plan is also made for the integrated interval.",
    ),
    Option(
        "size", Kind.COUNT, label="of size", width=6, blank="find",
        commands="plan", placeholder="N", help="each group has N observations; find their number",
        meaning="The size of every group, if that is fixed. The plan then finds their number.",
    ),
    Option(
        "size_cv", Kind.SPREAD, label="sizes vary by cv", width=5, blank="0",
        commands="plan", placeholder="C",
        help="the sd of the groups' sizes over their mean; a FILE gives its own",
        meaning="The sd of the groups' sizes over their mean. Unequal groups tell less than equal ones.",
    ),
    Option(
        "have", Kind.COUNT, label="size now", width=6,
        commands="plan", placeholder="N", help="the present size",
        meaning="The present size. The plan says whether it is enough, and how many groups of that size "
        "would do.",
    ),
    Option(
        "cost_group", Kind.SPREAD, label="cost of a group", width=6,
        commands="plan", placeholder="C", help="the cost of a group; with the next, find the cheapest design",
        meaning="What each group costs before any observations. J groups of n cost J × (this + n × an "
        "observation's).",
    ),
    Option(
        "cost_observation", Kind.POSITIVE, label="of an observation", width=6,
        commands="plan", placeholder="C", help="the cost of an observation",
        meaning="What each observation costs. With both costs, the plan finds the cheapest design.",
    ),
    Option(
        "budget", Kind.COUNT, label="extra observations",
        commands="plan", placeholder="M",
        help="with costs, the money to spend; else observations to share among the groups of FILE or --n",
        meaning="With costs, the money to spend on the most precise design. Without, further observations to "
        "share among the table's groups, each where it lowers V = 1/(1/τ² + n/σ²) most.",
    ),
    Option(
        "objective", Kind.CHOICE, "mean", OBJECTIVES, label="to minimise", width=6,
        commands="plan", placeholder="O", help="the variance that shared observations minimise",
        meaning="Whether the extra observations minimise the groups' mean variance, or the worst group's.",
    ),
    Option(
        "assurance", Kind.SHARE, "0.9", label="assurance", width=5,
        commands="plan", placeholder="P", help="the probability with which the target must be met",
        meaning="The probability with which the target must be met, since τ is uncertain in pilot data, and "
        "the reported interval varies from study to study.",
    ),
    Option(
        "rate", Kind.POSITIVE, label="event rate", width=6,
        commands="plan", placeholder="P",
        help="plan for counts at this rate, with --icc or a log-odds --tau2",
        meaning="For counts: the rate p of events, in place of σ². A half-width or a difference is then in "
        "the rate's own unit, so 0.05 is five points. τ² is on the log-odds scale; an ICC is the events'.",
    ),
    Option("sizes", Kind.COUNT, keyword="n", commands="plan", placeholder="N,...", help="the present sizes"),
)

_COVERAGE = (
    Option(
        "tau", Kind.SPREAD, many=True, label="true τ", width=15,
        commands="coverage", placeholder="T,...", help="the true values of τ, as standard deviations",
        meaning="The true values of τ to simulate at, as standard deviations. Coverage is the share of "
        "intervals that hold their group's true value.",
    ),
    Option(
        "datasets", Kind.COUNT, label="datasets", width=6, blank="auto",
        commands="coverage", placeholder="D",
        help="how many to simulate at each τ (2000 by default, or 200 of counts)",
        meaning="How many datasets to simulate at each τ. A coverage's standard error falls as "
        "1/√datasets.",
    ),
    Option(
        "estimate_sigma", Kind.SWITCH, palette="Plan for a study that estimates σ, or one that is given it",
        commands="coverage plan", help="estimate σ in each simulated dataset, where σ² is given",
    ),
)

_OUTPUT = (
    Option("format", Kind.CHOICE, "table", FORMATS, commands=_FITTING, placeholder="F", help="of the output"),
    Option("plot", Kind.SWITCH, commands="pool plan coverage group", help="draw the plots under the result"),
    Option(
        "figure", Kind.TEXT, commands="pool plan coverage group", placeholder="FILE",
        help="save the plots as .svg, .png or .pdf; with {} in the name, each to a file of its own",
    ),
    Option("title", Kind.TEXT, commands="pool", placeholder="TEXT", help="of the first plot"),
    Option("label", Kind.TEXT, commands="pool", placeholder="TEXT", help="of the outcome's axis"),
    Option("report", Kind.SWITCH, commands="pool", help="write a Markdown report with plots"),
    Option("ascii", Kind.SWITCH, commands=_WITH_FILE, help="draw with ASCII only"),
    Option("no_autosave", Kind.SWITCH, commands="app", help="keep nothing, and bring back no earlier work"),
    # Whether the app's fields show τ and σ in place of τ² and σ².
    Option("spread", Kind.SWITCH),
)
# fmt: on

OPTIONS = {
    option.name: option
    for option in (*_LISTS, *_GROUP, *_PLAN, *_COVERAGE, *_FIT, *_POOL_PARTS, *_READING, *_OUTPUT)
}


# A list in place of any of these gives a table of plans.
VARIED_IN_PLANS = (
    "tau2", "what_if_tau2", "sigma2", "what_if_sigma2", "icc", "total_sd", "rate", "correlation", "groups",
    "size", "size_cv", "power", "have", "cost_group", "cost_observation", "budget", "level", "assurance",
    "goal",
)  # fmt: skip


def passed_to(destination: Destination) -> list[str]:
    return [name for name, option in OPTIONS.items() if option.passed_to is destination]
