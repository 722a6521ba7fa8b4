"""The errors that bad input raises."""

import re
from collections.abc import Sequence

_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SYMBOLS = {"tau2": "tau2 (τ²)", "sigma2": "sigma2 (σ²)", "mu": "mu (μ)", "tau": "tau (τ)"}


class InputError(ValueError):
    """Input that cannot be used. `field` and `row` let an interface mark the place, and `code` reword it."""

    def __init__(
        self, message: str, field: str | None = None, row: int | None = None, code: str = ""
    ) -> None:
        super().__init__(message)
        self.code = code
        self.field = field
        self.row = row


def escape_controls(text: str) -> str:
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def quoted(text: str, most: int = 40) -> str:
    """A user's text, cut short and with control characters escaped, for a message."""
    return repr(text if len(text) <= most else text[:most] + "...")


def listed(words: Sequence[str], most: int = 8) -> str:
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


def field_error(field: str, cause: str, code: str = "") -> InputError:
    return InputError(f"{_SYMBOLS.get(field, field)}: {cause}", field, code=code)


def cause_of(error: InputError) -> str:
    """Without the name of its field, for an interface that has its own name for that."""
    return str(error).removeprefix(f"{_SYMBOLS.get(error.field or '', error.field)}: ")


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters as they are."""
    return text[:1].upper() + text[1:]
