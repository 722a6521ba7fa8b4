"""Stepping a typed number up or down."""

from decimal import Decimal

from partialpool.core.errors import InputError
from partialpool.core.numbers import parse_number
from partialpool.core.vocabulary import Kind


def nudged(text: str, kind: Kind, direction: int) -> str:
    """By one in the second significant digit. Text that is no number stays as it is."""
    try:
        value = Decimal(f"{float(parse_number(text, 'value')):.12g}")
    except InputError:
        return text
    ahead = abs(value + direction * abs(value) / 10**6)
    step = Decimal(1).scaleb(ahead.adjusted() - 1) if value else Decimal("0.1")
    if kind in (Kind.COUNT, Kind.DEGREES):
        step = max(step, Decimal(1))
    elif kind is Kind.SHARE:
        step = Decimal("0.01")
    elif kind is Kind.SIGNED:
        # A signed number steps by its last digit, so that it can cross zero.
        step = Decimal(1).scaleb(
            -max(1, len(text.replace(",", ".").partition(".")[2])) if "e" not in text else step.adjusted()
        )
    result = value + direction * step
    if (result < 0 and kind is not Kind.SIGNED) or (kind is Kind.SHARE and not 0 < result < 1):
        return text
    return format(result, "f" if abs(result.adjusted()) < 9 else "e")
