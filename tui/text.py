"""Lines of styled text, measured in terminal cells. Nothing here is ever parsed as markup."""

import os
import re
import sys
from collections.abc import Iterable
from typing import TextIO

lazy from rich.cells import cell_len, set_cell_size

from partialpool.core.errors import InputError, escape_controls
from partialpool.core.numbers import parse_number

type Span = tuple[str, str]
type Line = list[Span]

PLUGIN, INTEGRATED, RAW, FAINT, STRONG, ALERT = "magenta", "cyan", "yellow", "dim", "bold", "bold red"

_WORDS = {
    "τ": "tau", "σ": "sigma", "μ": "mu", "θ": "theta", "ρ": "rho", "Φ": "Phi", "ȳ": "ybar", "²": "2",
    "√": "sqrt ", "∞": "inf", "≤": "<=", "≥": ">=", "±": "+/-", "→": "->", "←": "<-", "↑": "up", "↓": "down",
    "ν": "nu", "χ": "chi",
}  # fmt: skip
ONE_CELL = str.maketrans("−–×·…━─├┤┼│┊┈●◆○█▒░▸◂▲▼✓", "--x*~=-[]||:.o#+#=%><^vv")
_TO_ASCII = str.maketrans(_WORDS) | ONE_CELL

# A sign and a digit, without which a number would read as another.
_LEADING = 2

# Set once, at start-up: it is a property of the terminal, not of any one view.
ascii_only = False


def lacks_utf8(stream: TextIO) -> bool:
    # Python turns the C locale into UTF-8, so the stream's encoding alone would miss it.
    coerced = sys.flags.utf8_mode and os.environ.get("LC_CTYPE") == "C.UTF-8"
    names = ("LC_ALL", "LANG") if coerced else ("LC_ALL", "LC_CTYPE", "LANG")
    locale = next(filter(None, map(os.environ.get, names)), "")
    return locale in ("C", "POSIX") or "utf" not in (stream.encoding or "utf-8").lower()


def printable(text: str) -> str:
    """Text as the terminal may receive it."""
    if not text.isprintable():
        text = escape_controls(text)
    return text.translate(_TO_ASCII) if ascii_only and not text.isascii() else text


def width_of(text: str) -> int:
    # Up to the end of Greek, and among our own symbols, only the combining accents are not one cell wide.
    if text.isascii() or not re.search("[^ -\u02ff\u0370-\u03ff–−…∞√]", text):
        return len(text)
    return cell_len(text)


def fitted(text: str, width: int, *, right: bool = False) -> str:
    """Exactly `width` cells: padded, or cut with an ellipsis."""
    text = printable(text)
    if (spare := width - width_of(text)) >= 0:
        return " " * spare + text if right else text + " " * spare
    return set_cell_size(text, width - 1) + printable("…") if width > 0 else ""


def wrapped(text: str, width: int, style: str = "") -> list[Line]:
    return flowed([(text, style)], width)


def flowed(spans: Iterable[Span], width: int) -> list[Line]:
    """Sentences, each in its own style, run together and broken between words."""
    lines: list[Line] = []
    used = 0
    for text, style in spans:
        for word in printable(text).split(" "):
            size = width_of(word)
            if lines and used + 1 + size <= width:
                lines[-1].append((" " + word, style))
                used += 1 + size
            else:
                lines.append([(word, style)])
                used = size
    return list(map(merged, lines))


def length_of(line: Line) -> int:
    return sum(width_of(printable(text)) for text, _ in line)


def plain(line: Line) -> str:
    return printable("".join(text for text, _ in line)).rstrip()


def merged(cells: Iterable[Span]) -> Line:
    """Join neighbours of one style, since each change of style costs bytes on the wire."""
    line: Line = []
    for text, style in cells:
        if line and (line[-1][1] == style or text == " "):
            line[-1] = (line[-1][0] + text, line[-1][1])
        else:
            line.append((text, style))
    return line


def shortened(text: str, width: int) -> str:
    """A number is rounded to fit, since cutting it short could drop its exponent. Other text is cut."""
    if width_of(printable(text)) <= width:
        return text
    try:
        value = float(parse_number(text, ""))
    except InputError:
        return fitted(text, width)
    forms = (re.sub(r"e\+?(-?)0*", r"e\1", f"{value:.{digits}g}") for digits in range(min(width, 17), 0, -1))
    return next((form for form in forms if len(form) <= width), fitted(text, width))


def around_cursor(cells: Line, cursor: int, width: int) -> Line:
    """Text being edited, a character to a span. What does not fit is taken from the middle or the end."""
    if len(cells) <= width:
        return cells
    gap: Line = [("…", FAINT)]
    if cursor < width - 1 or width <= _LEADING + 1:
        return cells[: width - 1] + gap
    return cells[:_LEADING] + gap + cells[cursor + 2 + _LEADING - width : cursor + 1]
