"""Tables for the reader's tests. Every refusal that passes through here has its offers tried."""

import io

import numpy as np
import openpyxl
import pytest

from partialpool.core import read
from partialpool.core.data.reading.asking import ColumnsError
from partialpool.core.scenario.entries import Entries
from partialpool.core.scenario.loading import load


def table(text, **options):
    data = text.encode() if isinstance(text, str) else text
    try:
        return read(io.BytesIO(data), **options)
    except ColumnsError as error:
        for offer in error.offers:
            assert len(offered(data, offer)), offer
        raise


def offered(text, offer):
    data = text.encode() if isinstance(text, str) else text
    return load(io.BufferedReader(io.BytesIO(data)), Entries(offer.options))


def question(text, **options):
    with pytest.raises(ColumnsError) as caught:
        table(text, **options)
    return caught.value


def workbook(*sheets, finish=lambda book: None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for place, rows in enumerate(sheets):
        sheet = book.create_sheet(f"s{place}")
        for row in rows:
            sheet.append(row)
    finish(book)
    book.save(file)
    return file.getvalue()


def first(text, **options):
    try:
        return table(text, **options)
    except ColumnsError as error:
        assert len(error.offers) <= 4
        return offered(text, error.offers[0])


def given(groups, *names):
    return np.column_stack([groups.given[name] for name in names]).tolist()


COUNTS = [[3, 40, 9, 41], [12, 150, 10, 148], [0, 22, 4, 25], [7, 61, 15, 66]]


MEANS = [[10.5, 3, 20, 12.5, 4, 21], [11.5, 2, 31, 12, 3, 25], [9.25, 5, 30, 12.5, 2, 18]]


def studies(header, rows):
    return f"study,{header}\n" + "".join(f"S{k},{','.join(map(str, row))}\n" for k, row in enumerate(rows))
