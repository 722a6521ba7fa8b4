"""Numbers as people type them, the bounds they must keep, and numbers as people read them."""

import math
import re
import unicodedata
from fractions import Fraction

from .errors import InputError, field_error, quoted
from .vocabulary import Kind

type Number = float | Fraction

# Squares and products of values within these bounds neither overflow nor vanish.
LARGEST = 1e100
SMALLEST = 1e-100
LARGEST_COUNT = 10**15
_EXACT_LIMIT = Fraction(10**100)
# Past these, a number is written with an exponent.
MOST_ZEROS, MOST_DECIMALS = 4, 7
INFINITY = ("inf", "infinity", "∞")

_DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?", re.IGNORECASE | re.ASCII)
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_DASHES = str.maketrans("−–‐‑⁄", "----/")


def plain_digits(text: str) -> str:
    """Full-width digits, typographic minus signs and odd spaces as their ASCII forms."""
    if text.isascii():
        return text.strip()
    # Superscripts would fold to digits, turning 2² into 22.
    folded = (c if c.isnumeric() and not c.isdecimal() else unicodedata.normalize("NFKC", c) for c in text)
    return "".join(folded).translate(_DASHES).strip()


def is_decimal(text: str) -> bool:
    return len(text) <= 100 and _DECIMAL.fullmatch(text) is not None


def parse_number(text: str, field: str) -> Fraction:
    """Read 1.5, 1,5, 2e-3, 36/29 or 95% exactly."""
    plain = plain_digits(text)
    if not plain:
        raise field_error(field, "a number is needed")
    if _MAYBE_THOUSANDS.fullmatch(plain):
        either = f"{plain.replace(',', '')} or {plain.replace(',', '.')}"
        raise field_error(field, f"{quoted(text)} could be {either}; type one of those")
    parts = [part.strip() for part in plain.removesuffix("%").replace(",", ".").split("/")]
    if len(parts) > 2 or not all(map(is_decimal, parts)):
        raise field_error(field, f"{quoted(text)} is not a number")
    top, bottom = Fraction(parts[0]), Fraction(parts[1] if len(parts) == 2 else 1)
    if bottom == 0:
        raise field_error(field, f"{quoted(text)} divides by zero")
    value = top / bottom / (100 if plain.endswith("%") else 1)
    if value and not _EXACT_LIMIT**-1 <= abs(value) <= _EXACT_LIMIT:
        raise field_error(field, f"{quoted(text)} is outside the limits of 1e-100 to 1e100")
    return value


def split_list(text: str) -> list[str]:
    """By commas; or by semicolons or spaces, which leave commas free to be decimal."""
    text = text.strip()
    if ";" in text:
        return text.removesuffix(";").split(";")
    if re.search(r"\s", text) and not re.search(r",\s|\s,", text):
        return text.split()
    return re.split(r"\s*,\s*|\s+", text.removesuffix(","))


def parse_value(text: str, field: str, kind: Kind) -> float:
    infinite = kind is Kind.DEGREES and text.strip().lower() in INFINITY
    return math.inf if infinite else float(parse_number(text, field))


def parse_list(text: str, field: str, kind: Kind = Kind.SIGNED) -> list[float]:
    items, values = split_list(text), []
    for place, item in enumerate(items, 1):
        try:
            values.append(parse_value(item, field, kind))
        except InputError as error:
            raise InputError(f"{error} (item {place})" if len(items) > 1 else str(error), field) from None
    return values


def exact(value: Number) -> Fraction:
    """The decimal that a float was written as: 0.1 is one tenth."""
    return value if isinstance(value, Fraction) else Fraction(str(value))


def finite(value: Number, field: str) -> float:
    try:
        if isinstance(value, bool | bytes) or getattr(value, "shape", None):
            raise TypeError
        number = float(value)
    except TypeError, ValueError, OverflowError:
        raise field_error(field, f"must be one number within ±1e100, not {quoted(str(value))}") from None
    if not abs(number) <= LARGEST:
        raise field_error(field, f"must be a finite number within ±1e100, not {number:g}")
    return number


def positive(value: Number, field: str, *, or_zero: bool = False) -> float:
    number = finite(value, field)
    if number < SMALLEST and not (or_zero and number == 0):
        least = "at least 1e-100" if number > 0 else "zero or more" if or_zero else "above zero"
        raise field_error(field, f"must be {least}, not {number:g}")
    return number


def whole(value: Number, field: str, least: int = 0, most: int = LARGEST_COUNT) -> int:
    number = finite(value, field)
    if not number.is_integer() or number < least:
        raise field_error(field, f"must be a whole number, {least} or more, not {number:g}")
    if number > most:
        raise field_error(field, f"the limit is {most:,}, not {number:,.0f}")
    return int(number)


def proportion(value: Number, field: str) -> float:
    number = finite(value, field)
    if not 0 < number < 1:
        hint = f"; for {number:g}% give {number / 100:g}" if 1 < number < 100 else ""
        raise field_error(field, f"must be between 0 and 1, not {number:g}{hint}")
    if not 0.000001 <= number <= 0.999999:
        raise field_error(field, "the limits are 0.000001 and 0.999999")
    return number


def rounded(value: Number | None, digits: int = 3, *, beside: float | None = None) -> str:
    """Round to significant digits: the value's own, or those of the uncertainty `beside` it."""
    if value is None or math.isnan(value):
        return "–"
    value = float(value)
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    unit = abs(beside if beside and math.isfinite(beside) else value)
    if unit == 0:
        return "0"
    decimals = digits - 1 - math.floor(math.log10(unit))
    if -MOST_ZEROS <= decimals <= MOST_DECIMALS or (decimals > MOST_DECIMALS and abs(value) >= 1e-3):
        return f"{value:z.{min(max(decimals, 0), 16)}f}"
    if round(value, decimals) == 0:
        return "0"
    kept = min(16, max(0, decimals + math.floor(math.log10(abs(value)))))
    mantissa, exponent = f"{value:.{kept}e}".split("e")
    return f"{mantissa}e{int(exponent)}"


def as_typed(value: Number) -> str:
    """The shortest text that reads back as this number; empty for a missing one."""
    return "" if math.isnan(value) else repr(float(value)).removesuffix(".0")


def percent(share: float, decimals: int | None = None) -> str:
    return f"{100 * share:.6g}%" if decimals is None else f"{100 * share:.{decimals}f}%"


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.{3 if p_value < 0.1 else 2}f}"
