"""The words that settings are chosen from, and the kinds of value that can be typed. Needs no NumPy."""

import csv
import io
from collections.abc import Iterable
from enum import Enum, auto

from .errors import field_error, quoted

ESTIMATORS = ("moment", "dl", "pm", "ml", "reml")
ARM_MEASURES = ("md", "smd", "or", "rr", "rd")
FITTED_SCALES = ("log", "logit", "fisher")
COVARIATE_POSITIONS = ("average", "own")
TARGETS = ("variance", "sd", "half-width", "reliability")
QUANTITIES = ("group", "mean", "difference")
STRUCTURES = ("equal", "ar1")
FORMATS = ("table", "json", "csv", "markdown")
OBJECTIVES = ("mean", "worst")


class Kind(Enum):
    """What an option or a column holds, which decides how it is read, checked and nudged."""

    SIGNED = auto()
    POSITIVE = auto()
    SPREAD = auto()  # zero or more
    VARIANCE = auto()  # may be typed as its square root
    COUNT = auto()
    SHARE = auto()  # between 0 and 1
    DEGREES = auto()  # of freedom: positive, or inf
    CHOICE = auto()
    SWITCH = auto()
    NAMES = auto()
    TEXT = auto()


def choice(typed: str, options: tuple[str, ...], name: str) -> str:
    if (chosen := str(typed).strip().lower()) not in options:
        raise field_error(name, f"{quoted(str(typed))} is not one of {', '.join(options)}")
    return chosen


def split_names(text: str) -> list[str]:
    """Split by commas, with quotation marks round a name that holds one."""
    one_line = text.replace("\n", " ").replace("\r", " ")
    return [name.strip() for name in next(csv.reader([one_line], skipinitialspace=True))]


def joined_names(names: Iterable[str]) -> str:
    csv.writer(line := io.StringIO(), lineterminator="").writerow(names)
    return line.getvalue()
