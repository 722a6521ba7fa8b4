"""The words that settings are chosen from, and the kinds of value that can be typed. Needs no NumPy."""

import csv
import io
from collections.abc import Iterable
from enum import Enum, auto

from .errors import field_error, quoted

DEFAULT_LEVEL, DEFAULT_ESTIMATOR, DEFAULT_PRIOR = 0.95, "reml", "flat"
ESTIMATORS = ("moment", "dl", "pm", "ml", "reml")
ARM_MEASURES = ("md", "smd", "or", "rr", "rd", "irr")
FITTED_SCALES = ("log", "logit", "fisher")
COVARIATE_POSITIONS = ("average", "own")
TARGETS = ("variance", "sd", "half-width", "reliability", "detect")
QUANTITIES = ("group", "mean", "arms", "difference")
STRUCTURES = ("equal", "ar1")
FRAME_LIBRARIES = ("pandas", "polars")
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


def as_text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise field_error(name, f"must be text, not {type(value).__name__}")
    return value


def as_switch(value: object, name: str) -> bool:
    """Any other value has a truth of its own, by which "no" would be yes."""
    if isinstance(value, str) or str(value) not in ("True", "False", "1", "0", "None"):
        raise field_error(name, f"must be True or False, not {quoted(str(value))}")
    return bool(value)


def split_names(text: str) -> list[str]:
    """Split by commas, with quotation marks round a name that holds one."""
    one_line = text.replace("\n", " ").replace("\r", " ")
    return [name.strip() for name in next(csv.reader([one_line], skipinitialspace=True))]


def joined_names(names: Iterable[str]) -> str:
    csv.writer(line := io.StringIO(), lineterminator="").writerow(names)
    return line.getvalue()
