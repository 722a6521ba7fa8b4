"""Tables for the reader's tests. Every refusal that passes through here has its offers tried."""

import io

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
