"""The lines that frame every screen."""

from ...text import FAINT, INTEGRATED, STRONG, Line, printable, wrapped
from ..actions import PAGES

SMALLEST = 60, 16
_ALWAYS = ("^n next screen", "^p actions", "? help", "^q quit")


def tabs(current: str, width: int, height: int) -> list[Line]:
    line: Line = []
    gap = " " if 80 <= width < 100 else "  "
    for number, name in enumerate(PAGES, 2):
        key, title = f"F{number} " if width >= 80 else "", name.title()
        chosen = f"reverse {INTEGRATED}"
        line += (
            [(key, chosen), (title, f"{STRONG} {chosen}")] if name == current else [(key, FAINT), (title, "")]
        )
        line.append((gap, ""))
    if width >= 100:
        line.append(("partialpool".rjust(width - sum(len(text) for text, _ in line)), FAINT))
    return [line]


def footer(keys: str, width: int, height: int) -> list[Line]:
    """`keys` holds a screen's own hints, split by bars. The last are dropped until the rest fit."""
    hints = [*keys.split("|"), *_ALWAYS]
    while len(printable("  ".join(hints))) > width and len(hints) > len(_ALWAYS):
        del hints[-len(_ALWAYS) - 1]
    pairs = (hint.partition(" ") for hint in hints)
    return [[span for key, _, what in pairs for span in ((key, STRONG), (f" {what}  ", FAINT))]]


def too_small(width: int, height: int) -> list[Line]:
    return wrapped(f"Too small: partialpool needs {SMALLEST[0]}×{SMALLEST[1]}.", width)
