"""Cells that, by the user's word, stand for no value. They keep their text, since a name may be one too."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from ....errors import quoted
from ....records import Note
from .batch import Batch
from .cells import Typed, is_number, rough_value


def _compared(cell: str) -> str | float:
    """-99 is -99.0, and case does not count."""
    return rough_value(cell) if is_number(cell) else cell.strip().casefold()


class Missing:
    def __init__(self, texts: Sequence[str]) -> None:
        self._texts, self._found = {_compared(text): text for text in texts}, Counter[str]()

    def marked(self, batch: Batch) -> Batch:
        counts = Counter(chain.from_iterable(batch.rows))
        gaps = {cell: Typed(cell, math.nan) for cell in counts if _compared(cell) in self._texts}
        for cell in gaps:
            self._found[self._texts[_compared(cell)]] += counts[cell]
        return Batch([[gaps.get(cell, cell) for cell in row] for row in batch.rows], batch.lines)

    def notes(self) -> tuple[Note, ...]:
        found = [f"{quoted(text)} ({self._found[text]:,})" for text in self._texts.values()]
        return (Note("missing-texts", f"Cells taken for no value: {', '.join(found)}."),) if found else ()
