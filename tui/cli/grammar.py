"""The command line's grammar and help."""

import argparse
from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

from partialpool.core.errors import InputError
from partialpool.core.scenario.options import OPTIONS, Option
from partialpool.core.vocabulary import Kind

APP = "app"

# Each command's summary and examples. Its options are those that name it.
COMMANDS = {
    "group": (
        "one group's effect, when τ² and σ² are known",
        ["--tau2 1.5 --sigma2 6 --n 2,8,18", "--tau2 4 --sigma2 9 --fixed 10 --values 11,12,12,13,12"],
    ),
    "pool": (
        "plug-in and integrated intervals for every group",
        [
            "--means 28,8,-3,7,-1,1,18,12 --se 15,10,16,11,9,11,10,18 --plot",
            "schools.csv --prior half-normal:10",
        ],
    ),
    "plan": (
        "the observations needed for a precision target",
        [
            "--tau2 2.25 --sigma2 4 --variance 0.25 --have 10",
            "batches.csv --half-width 20 --assurance 0.9",
            "--for arms --rate 0.2 --icc 0.05 --detect 0.1 --size 20",
        ],
    ),
    "coverage": (
        "how often each interval holds the truth, on your design",
        ["--n 4,4,6,10,16,25,36,50 --sigma2 16 --tau 0.5,1,2", "schools.csv --tau 5,10"],
    ),
    "compare": ("the difference of two groups", ["schools.csv A H"]),
}


class Invocation(NamedTuple):
    command: str
    file: str | None
    names: tuple[str, ...]  # of the groups to compare
    flags: dict[str, str]  # as typed, by the name of the option
    version: bool


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        # We would print the escape codes of coloured help as text.
        settings |= {"color": False, "allow_abbrev": False}
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, **settings)

    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized") and {"--tau", "--sigma"} & set(message.split()):
            message += " (give the variances --tau2 and --sigma2; 1.5^2 squares an sd)"
        raise InputError(f"{message}; see {self.prog} --help")


def parse(arguments: Sequence[str]) -> Invocation:
    command = arguments[0] if arguments and arguments[0] in COMMANDS else APP
    options = [option for option in OPTIONS.values() if command in option.commands.split()]
    valued = {option.flag for option in options if option.kind is not Kind.SWITCH}
    # argparse would take a list such as -1,2 for an option, unless it is joined to its flag.
    joined: list[str] = []
    for word in arguments[command != APP :]:
        if joined and joined[-1] in valued and not word.startswith("--"):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    found = _parser(command, options).parse_intermixed_args(joined)
    flags = {}
    for option in options:
        if values := getattr(found, option.name):
            if len(set(values)) > 1 and not option.accumulates:
                raise InputError(f"{option.flag} is given twice")
            flags[option.name] = as_text(",".join(dict.fromkeys(values)))
    names = (as_text(found.first), as_text(found.second)) if command == "compare" else ()
    return Invocation(command, found.file, names, flags, getattr(found, "version", False))


def as_text(word: str) -> str:
    """Bytes that the locale could not decode arrive as halves of characters, which no format can hold."""
    return word.encode(errors="backslashreplace").decode()


def _parser(command: str, options: list[Option]) -> _Parser:
    if command == APP:
        listing = "\n".join(f"  {name:<9} {summary}" for name, (summary, _) in COMMANDS.items())
        parser = _Parser(
            prog="partialpool",
            usage="partialpool [FILE]\n       partialpool COMMAND [options]",
            description="A calculator for partial pooling. With no command, it opens the app.",
            epilog=f"commands:\n{listing}\n\nexamples:\n  partialpool schools.csv\n  partialpool pool --help",
        )
        parser.add_argument("--version", action="store_true", help="print the version")
    else:
        summary, examples = COMMANDS[command]
        parser = _Parser(
            prog=f"partialpool {command}",
            usage=f"partialpool {command} {'FILE A B' if command == 'compare' else '[FILE]'} [options]",
            description=f"Shows {summary}.",
            epilog="examples:\n" + "\n".join(f"  partialpool {command} {example}" for example in examples),
        )
    about = "a table of data or a saved scenario; - for standard input"
    parser.add_argument("file", metavar="FILE", nargs=None if command == "compare" else "?", help=about)
    if command == "compare":
        parser.add_argument("first", metavar="A", help="a group's name")
        parser.add_argument("second", metavar="B", help="the group to subtract")
    for option in options:
        about = option.help + (f": {', '.join(option.choices)}" if option.choices else "")
        about += f" (default {option.default})" if option.default else ""
        if option.kind is Kind.SWITCH:
            parser.add_argument(option.flag, dest=option.name, action="append_const", const="yes", help=about)
        else:
            parser.add_argument(
                option.flag, dest=option.name, action="append", metavar=option.placeholder, help=about
            )
    return parser
