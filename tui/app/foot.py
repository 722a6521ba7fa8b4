"""The two lines under every screen, which hold what matters most."""

from collections.abc import Sequence
from itertools import chain

from ..text import FAINT, Line, flowed

HEIGHT = 2
_MORE = "^w more"


def foot_lines(sentences: Sequence[Line], width: int) -> list[Line]:
    """As many whole sentences as fit, in their order. Only the first is ever cut short."""
    sentences = [sentence for sentence in sentences if any(text for text, _ in sentence)]
    for count in range(min(len(sentences), HEIGHT * 2), 0, -1):
        more = [(_MORE, FAINT)] if count < len(sentences) else []
        if len(lines := flowed([*chain(*sentences[:count]), *more], width)) <= HEIGHT:
            return lines
    if not sentences:
        return []
    *kept, last = flowed(sentences[0], width)[:HEIGHT]
    cut = flowed(((text.strip(), style) for text, style in last), width - len(_MORE) - 3)[0]
    return [*kept, [*cut, (f" … {_MORE}", FAINT)]]
