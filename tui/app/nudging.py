"""Stepping a typed number up or down."""

from decimal import Decimal

from partialpool.core.errors import InputError
from partialpool.core.numbers import parse_number

_COUNTS = ("n", "have", "groups", "budget", "datasets", "seed")
_SHARES = ("level", "assurance", "reliability")
_POSITIVE = ("tau2", "sigma2", "se", "sd", "goal")


def nudged(text: str, field: str, direction: int) -> str:
    """By one in the second significant digit. Text that is no number stays as it is."""
    try:
        value = Decimal(f"{float(parse_number(text, field)):.12g}")
    except InputError:
        return text
    ahead = abs(value + direction * abs(value) / 10**6)
    step = Decimal(1).scaleb(ahead.adjusted() - 1) if value else Decimal("0.1")
    if field in _COUNTS:
        step = max(step, Decimal(1))
    elif field not in _POSITIVE:
        # A signed number steps by its last digit, so that it can cross zero.
        step = Decimal(1).scaleb(
            -max(1, len(text.replace(",", ".").partition(".")[2])) if "e" not in text else step.adjusted()
        )
        step = Decimal("0.01") if field in _SHARES else step
    result = value + direction * step
    if (result < 0 and field in _COUNTS + _POSITIVE) or (field in _SHARES and not 0 < result < 1):
        return text
    return format(result, "f" if abs(result.adjusted()) < 9 else "e")
