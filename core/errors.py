"""The errors that bad input raises."""

from collections.abc import Sequence

_SYMBOLS = {"tau2": "tau2 (τ²)", "sigma2": "sigma2 (σ²)", "mu": "mu (μ)", "tau": "tau (τ)"}


class InputError(ValueError):
    """Input that cannot be used. `field` and `row` let an interface mark the place."""

    def __init__(self, message: str, field: str | None = None, row: int | None = None) -> None:
        super().__init__(message)
        self.field = field
        self.row = row


def quoted(text: str, most: int = 40) -> str:
    """A user's text, cut short and with control characters escaped, for a message."""
    return repr(text if len(text) <= most else text[:most] + "...")


def listed(words: Sequence[str], most: int = 8) -> str:
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


def field_error(field: str, cause: str) -> InputError:
    return InputError(f"{_SYMBOLS.get(field, field)}: {cause}", field)
