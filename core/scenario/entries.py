"""Options as typed text, and the values that the text stands for."""

import re
from fractions import Fraction
from typing import Any

from ..errors import InputError, field_error, quoted
from ..numbers import parse_list, parse_number, split_list
from ..vocabulary import Kind, choice, split_names
from .options import OPTIONS

_AS_SD = re.compile(r"(?:sd|tau|sigma|τ|σ)\s*=?\s*(.*)|(.*?)\s*(?:\^2|²)", re.IGNORECASE)
# In a list, "1,5" could be one number or two.
ONE_OR_TWO = re.compile(r"[+-]?\d+,\d+")
_THOUSANDS = re.compile(r"0\d\d")


def typed_sd(typed: str) -> str | None:
    """The 2 of "2^2", "2²" or "sd 2": a variance typed as its square root."""
    found = _AS_SD.fullmatch(typed.strip())
    return None if found is None else (found[1] or found[2] or "").strip("()")


class Entries(dict[str, str]):
    """Text by the name of its option. A blank, or an option left out, stands for the default."""

    def text(self, name: str) -> str:
        return self.get(name, "").strip() or OPTIONS[name].default

    def number(self, name: str) -> Fraction | None:
        typed, option = self.text(name), OPTIONS[name]
        if option.kind is Kind.VARIANCE and (root := typed_sd(typed)) is not None:
            if (sd := parse_number(root, option.called)) < 0:
                raise field_error(option.called, f"a standard deviation cannot be negative, as {root} is")
            return sd**2
        return parse_number(typed, option.called) if typed else None

    def numbers(self, name: str) -> list[float]:
        typed, option = self.text(name), OPTIONS[name]
        if not option.many and ";" not in typed:
            return [float(parse_number(typed, option.called))]
        if ONE_OR_TWO.fullmatch(typed):
            either = f"{typed.replace(',', '.')} or {typed.replace(',', ' ')}"
            raise field_error(option.called, f"{quoted(typed)} could be one number or two; type {either}")
        return parse_list(typed, option.called, option.kind)

    def value(self, name: str) -> Any:
        """None for a blank with no default."""
        typed, option = self.text(name), OPTIONS[name]
        if not typed:
            return None
        match option.kind:
            case Kind.SWITCH:
                return True
            case Kind.TEXT:
                return typed
            case Kind.NAMES:
                return tuple(split_names(typed))
            case Kind.CHOICE:
                return choice(typed, option.choices, option.called)
        return tuple(self.numbers(name)) if option.many or option.takes_list else self.number(name)

    def keywords(self, *names: str) -> dict[str, Any]:
        """Those of these options that have a value. Of two with one keyword, the later wins."""
        return {OPTIONS[name].in_python: value for name in names if (value := self.value(name)) is not None}

    def typed(self, *names: str) -> dict[str, Any]:
        """As `keywords`, without the defaults."""
        return self.keywords(*(name for name in names if self.get(name, "").strip()))

    def alternatives(self, name: str) -> list[str]:
        """The items of a list that stands in place of one number."""
        typed = self.text(name)
        try:
            self.number(name)
        except InputError:
            if not ONE_OR_TWO.fullmatch(typed) and len(items := split_list(typed)) > 1:
                for item in filter(_THOUSANDS.fullmatch, items[1:]):
                    cause = f"{quoted(item)} in a list looks like part of a number; leave out its separators"
                    raise field_error(OPTIONS[name].called, cause) from None
                return [item.strip() for item in items]
        return [typed.removesuffix(";")]

    def dependence(self) -> dict[str, Any]:
        """The keyword for correlated residuals."""
        rho = self.number("correlation")
        return {} if rho is None else {"ar1" if self.value("structure") == "ar1" else "correlation": rho}
