"""Telling a few pasted cells from a whole table, whose columns need the reader."""

import re
from collections.abc import Callable

from textual.message import Message

from partialpool.core.errors import InputError
from partialpool.core.scenario.sheet import cell_value


class PastedTable(Message):
    """Pasted text that needs the reader. `into_cells` would put it at the cursor instead."""

    def __init__(self, text: str, into_cells: Callable[[], None] | None = None) -> None:
        super().__init__()
        self.text, self.into_cells = text, into_cells


def cells_of(text: str) -> list[list[str]]:
    """An empty line is a blank cell, even first or last. Only the ending of the last row is dropped."""
    # tmux ends pasted rows with a carriage return.
    lines = re.split(r"\r\n?|\n", re.sub(r"(\r\n?|\n)\Z", "", text)) if text.strip() else []
    return [[cell.strip() for cell in line.split("\t")] for line in lines]


def number_in(cell: str) -> float | None:
    try:
        return cell_value(cell)
    except InputError:
        return None


def belongs_at_cursor(block: list[list[str]], *, among_names: bool) -> bool:
    """One cell, a column of names, or bare numbers. Names with numbers could be laid out in many ways."""
    if [len(row) for row in block] == [1]:
        return True
    if among_names:
        return all(len(row) == 1 and not _is_table_row(row[0]) for row in block)
    return all(number_in(cell) is not None for row in block for cell in row)


def _is_table_row(line: str) -> bool:
    """As "A,4,2.9" and "A 4 2.9" are, and "Site 4" is not."""
    words = line.split()
    ends_in_numbers = len(words) > 2 and all(number_in(word) is not None for word in words[-2:])
    return ends_in_numbers or re.search(r"[,;] ?[-+.\d]", line) is not None
