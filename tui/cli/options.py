"""The command line's grammar and help."""

import argparse
from collections.abc import Sequence
from functools import partial
from typing import NoReturn

from partialpool.core.errors import InputError

# Each option's placeholder (None for a switch) and its help.
_OPTIONS: dict[str, tuple[str | None, str]] = {
    "tau2": ("T", "τ², the variance between groups; 2^2 gives it as an sd"),
    "sigma2": ("S", "σ², the variance of one observation"),
    "mu": ("M", "the centre μ, if it is known"),
    "means": ("M,...", "the groups' means"),
    "se": ("S,...", "the standard errors of the means"),
    "n": ("N,...", "the groups' sizes"),
    "sd": ("S,...", "each group's sd of single observations, from which σ is estimated"),
    "names": ("A,...", "the groups' names"),
    "values": ("Y,...", "one group's observations"),
    "fixed": ("F,...", "the fixed-effects part: one value, or one for each (default 0)"),
    "correlation": ("RHO", "equal correlation among a group's residuals"),
    "ar1": ("RHO", "serial correlation among a group's residuals"),
    "estimator": ("E", "for the plug-in: moment, dl, pm, ml or reml (default)"),
    "prior": ("P", "on τ: flat (default), half-normal:SCALE, half-cauchy:SCALE, jeffreys or flat-variance"),
    "columns": (
        "ROLE=NAME,...",
        "which column is the group, n, mean, se, variance, sd, value, lower or upper",
    ),
    "covariates": ("A,...", "columns to adjust for; factor(A) makes numbers a category"),
    "bounds-level": ("L", "the level of the file's lower and upper columns (default 0.95)"),
    "own-sd": (None, "use each group's own sd, not one pooled σ"),
    "effects": (None, "report effects b in place of true values θ"),
    "threshold": ("X", "add the probability that each group is above X"),
    "check": (None, "add checks of the model"),
    "ranks": (None, "add ranks, and each group's chance of being highest"),
    "sensitivity": (None, "add the results under the other standard priors"),
    "why": ("GROUP", "add why this group's interval is wider"),
    "report": (None, "write a Markdown report with plots"),
    "variance": ("V", "target: the variance of a group's true value"),
    "target-sd": ("S", "target: its standard deviation"),
    "half-width": ("W", "target: half the width of its interval"),
    "reliability": ("R", "target: its reliability, 1 - shrinkage"),
    "have": ("N", "the present size"),
    "groups": ("J", "the centre is estimated from J groups of equal size"),
    "assurance": ("P", "with FILE: the probability of meeting the target (default 0.9)"),
    "budget": ("M", "share M more observations among the groups of FILE or --n"),
    "objective": ("O", "what the budget minimises: the mean (default) or worst variance"),
    "tau": ("T,...", "the true values of τ, as standard deviations"),
    "datasets": ("D", "how many to simulate at each τ (default 2000)"),
    "estimate-sigma": (None, "with --n: estimate σ in each dataset"),
    "seed": ("K", "fixes the random draws (default 1)"),
    "level": ("L", "of the intervals (default 0.95)"),
    "plot": (None, "draw the plots under the result"),
    "ascii": (None, "draw with ASCII only"),
}
_READING = "columns covariates bounds-level"
_FILE = f"sigma2 mu estimator prior own-sd {_READING}"

# Each command's summary, options and examples.
COMMANDS = {
    "group": (
        "one group's effect, when τ² and σ² are known",
        "tau2 sigma2 n means values fixed correlation ar1",
        ["--tau2 1.5 --sigma2 6 --n 2,8,18", "--tau2 4 --sigma2 9 --fixed 10 --values 11,12,12,13,12"],
    ),
    "pool": (
        "plug-in and integrated intervals for every group",
        f"means se n sd names tau2 {_FILE} effects threshold check ranks sensitivity why seed report",
        [
            "--means 28,8,-3,7,-1,1,18,12 --se 15,10,16,11,9,11,10,18 --plot",
            "schools.csv --prior half-normal:10",
        ],
    ),
    "plan": (
        "the observations needed for a precision target",
        "variance target-sd half-width reliability tau2 have groups correlation ar1 "
        f"assurance budget objective n {_FILE}",
        ["--tau2 2.25 --sigma2 4 --variance 0.25 --have 10", "batches.csv --half-width 20 --assurance 0.9"],
    ),
    "coverage": (
        "how often each interval holds the truth, on your design",
        f"tau n se datasets seed estimate-sigma {_FILE.replace('estimator ', '')}",
        ["--n 4,4,6,10,16,25,36,50 --sigma2 16 --tau 0.5,1,2", "schools.csv --tau 5,10"],
    ),
    "compare": ("the difference of two groups", f"tau2 {_FILE} effects", ["schools.csv A H"]),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized") and {"--tau", "--sigma"} & set(message.split()):
            message += " (give the variances --tau2 and --sigma2; 1.5^2 squares an sd)"
        raise InputError(f"{message}; see {self.prog} --help")


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """`command` is None for the app."""
    make = partial(_Parser, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False)
    command = arguments[0] if arguments and arguments[0] in COMMANDS else None
    if command is None:
        listing = "\n".join(f"  {name:<9} {summary}" for name, (summary, _, _) in COMMANDS.items())
        parser = make(
            prog="partialpool",
            usage="partialpool [FILE]\n       partialpool COMMAND [options]",
            description="A calculator for partial pooling. With no command, it opens the app.",
            epilog=f"commands:\n{listing}\n\nexamples:\n  partialpool schools.csv\n  partialpool pool --help",
        )
        parser.add_argument("--version", action="store_true", help="print the version")
        names = f"{_READING} ascii"
    else:
        summary, names, examples = COMMANDS[command]
        epilog = "examples:\n" + "\n".join(f"  partialpool {command} {example}" for example in examples)
        parser = make(prog=f"partialpool {command}", description=f"Shows {summary}.", epilog=epilog)
        parser.add_argument("--format", choices=("table", "json", "csv", "markdown"), default="table")
        names += " level ascii" + " plot" * (command != "compare")
    if command != "group":
        about = "a table of data or a saved scenario; - for standard input"
        parser.add_argument("file", metavar="FILE", nargs=None if command == "compare" else "?", help=about)
    if command == "compare":
        parser.add_argument("first", metavar="A", help="a group's name")
        parser.add_argument("second", metavar="B", help="the group to subtract")
    valued = set()
    for name in names.split():
        flag, (placeholder, about) = f"--{name.removeprefix('target-')}", _OPTIONS[name]
        if placeholder is None:
            parser.add_argument(flag, action="store_true", help=about)
        else:
            parser.add_argument(flag, metavar=placeholder, help=about)
            valued.add(flag)
    parser.set_defaults(command=command)
    # argparse would take a list such as -1,2 for an option, unless it is joined to its flag.
    joined: list[str] = []
    for word in arguments[command is not None :]:
        if joined and joined[-1] in valued and not word.startswith("--"):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return parser.parse_args(joined)
