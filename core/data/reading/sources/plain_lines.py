"""The fast route through a text file: NumPy parses a stretch whose every line is plainly a row of data.

It decides nothing. Whatever could mean more than it seems to is left to the careful route.
"""

import csv
from collections.abc import Callable

import numpy as np

from ....numbers import LARGEST
from ....numerics.arrays import Array
from .batch import Batch, Cells, Coded, ParsedBatch, Wanted, numbering


def parsed(
    text: str,
    lines: list[str],
    first_line: int,
    separator: str,
    wanted: Wanted,
    cells: Callable[[], list[Cells]],
) -> Batch | None:
    """`lines` are those of `text`, and `cells` splits them carefully. None if they are not plain."""
    if not (wanted.numbers and separator in ",;\t|" and _is_plain(text, lines, separator, wanted.width)):
        return None
    places = {column: numbering() for column in wanted.texts}
    # Asking for the last column refuses a short row; and then, by the count of separators, none is long.
    kinds = {wanted.width - 1: "U1"} | dict.fromkeys(wanted.numbers, "f8") | dict.fromkeys(places, "i8")
    try:
        table = np.loadtxt(
            lines,
            dtype=[(str(column), kind) for column, kind in kinds.items()],
            usecols=list(kinds),
            converters={column: each.__getitem__ for column, each in places.items()},
            delimiter=separator,
            comments=None,
            quotechar='"',
            ndmin=1,
        )
    except ValueError:
        return None
    numbers: dict[int, Array] = {column: table[str(column)].copy() for column in wanted.numbers}
    # A blank line is dropped, and a NaN fails the comparison.
    if table.size != len(lines) or not all((np.abs(values) <= LARGEST).all() for values in numbers.values()):
        return None
    coded = {column: Coded(list(each), table[str(column)].copy()) for column, each in places.items()}
    # The careful route drops spaces that begin a cell.
    for column in [column for column, each in places.items() if "\n " in "\n" + "\n".join(each)]:
        labels, codes = coded[column]
        stripped = Coded.of(label.lstrip(" ") for label in labels)
        coded[column] = Coded(stripped.labels, stripped.codes[codes])
    return ParsedBatch(cells, np.arange(first_line, first_line + len(lines)), numbers, coded)


def _is_plain(text: str, lines: list[str], separator: str, width: int) -> bool:
    if "#" in text or "\0" in text:
        return False
    if np.count_nonzero(np.frombuffer(text.encode(errors="replace"), np.uint8) == ord(separator)) != (
        width - 1
    ) * len(lines):
        return False
    if '"' not in text:
        return True
    try:
        # A quotation mark left open on any earlier line shows as a row too few.
        list(csv.reader(lines[-1:], delimiter=separator, strict=True))
    except csv.Error:
        return False
    return ' "' not in text and '" ' not in text
