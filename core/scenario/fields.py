"""Settings as typed text. The app's fields, the command's options and saved scenarios all read this way."""

import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from ..errors import field_error, quoted
from ..numbers import parse_list, parse_number

Fields = Mapping[str, str]

FIT = ("tau2", "sigma2", "mu", "level", "estimator", "prior", "effects", "own_sd")

# Every field, with the value that a blank stands for.
DEFAULTS = {
    **dict.fromkeys(("tau2", "sigma2", "mu", "effects", "own_sd", "threshold"), ""),
    "level": "0.95",
    "estimator": "reml",
    "prior": "flat",
    **dict.fromkeys(("n", "means", "values", "fixed", "variances", "correlation"), ""),
    "structure": "equal",
    "target": "reliability",
    "goal": "0.8",
    **dict.fromkeys(("have", "groups", "budget", "tau"), ""),
    "assurance": "0.9",
    "objective": "mean",
    "datasets": "2000",
    "seed": "1",
}
STRUCTURES = ("equal", "ar1")
TARGETS = ("variance", "sd", "half-width", "reliability")
ESTIMATORS = ("moment", "dl", "pm", "ml", "reml")
OBJECTIVES = ("mean", "worst")

_AS_SD = re.compile(r"(?:sd|tau|sigma|τ|σ)\s*=?\s*(.*)|(.*?)\s*(?:\^2|²)", re.IGNORECASE)


def text(fields: Fields, name: str) -> str:
    return fields.get(name, "").strip() or DEFAULTS.get(name, "")


def typed_sd(typed: str) -> str | None:
    """The 2 of "2^2", "2²" or "sd 2": a variance typed as its square root."""
    found = _AS_SD.fullmatch(typed.strip())
    return None if found is None else (found[1] or found[2] or "").strip("()")


def number(fields: Fields, name: str) -> Fraction | None:
    typed = text(fields, name)
    if name in ("tau2", "sigma2") and (root := typed_sd(typed)) is not None:
        if (sd := parse_number(root, name)) < 0:
            raise field_error(name, f"a standard deviation cannot be negative, as {root} is")
        return sd**2
    return parse_number(typed, name) if typed else None


def numbers(fields: Fields, name: str) -> list[float] | None:
    typed = text(fields, name)
    return list(map(float, parse_list(typed, name))) if typed else None


def choice(typed: str, options: tuple[str, ...], name: str) -> str:
    if (chosen := typed.strip().lower()) not in options:
        raise field_error(name, f"{quoted(typed)} is not one of {', '.join(options)}")
    return chosen


def given(fields: Fields, *names: str) -> dict[str, Any]:
    """Keyword arguments from those of these numeric fields that have a value."""
    return {name: value for name in names if (value := number(fields, name)) is not None}


def fit_options(fields: Fields) -> dict[str, Any]:
    words = {name: text(fields, name) for name in ("estimator", "prior")}
    switches = {name: bool(text(fields, name)) for name in ("effects", "own_sd")}
    return given(fields, "tau2", "sigma2", "mu", "level") | words | switches


def correlation_options(fields: Fields) -> dict[str, Any]:
    serial = choice(text(fields, "structure"), STRUCTURES, "structure") == "ar1"
    return {"ar1" if serial else "correlation": number(fields, "correlation")}


def plan_options(fields: Fields) -> dict[str, Any]:
    target = choice(text(fields, "target"), TARGETS, "target")
    goal = {target.replace("-", "_"): parse_number(text(fields, "goal"), target)}
    return goal | given(fields, "have", "groups", "level") | correlation_options(fields)
