"""The fast route through a file must give what the careful one does: the same numbers, or the same words."""

import io
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from partialpool.core import InputError, read
from partialpool.core.data.reading.sources import table, text

ODD_NUMBERS = [
    "", "NA", "nan", "inf", "1e400", "1_0", " 2", "2 ", '"3"', '"3,5"', "1.234", "12%", "−1", "0x1", "+.5",
    "1e-3", "x", "#REF!", "٣", "1d3", "2\x0c", "\xa02",
]  # fmt: skip
ODD_NAMES = [
    "",
    " a",
    "a ",
    "A",
    '"a"',
    '"a,b"',
    '"a\nb"',
    'a"b',
    '"a',
    ' "a"',
    '"a"b',
    '"a""b"',
    "#a",
    "NA",
    "Total",
    "é",
    "a\rb",
]
ODD_LINES = ["", ",", ",,", "a", "a,1,2,3,4,5", "# note", "Source: ours", "---", "{header}", "Mean,2,3", "\r"]
HEADERS = {
    "group,value": {},
    "id,group,value,x,w": {"covariates": "x", "columns": "weight=w"},
    "group,mean,se,n": {},
}


def outcome(data, options):
    try:
        groups = read(io.BytesIO(data), **options)
    except InputError as error:
        return str(error), []
    numbers = [*groups.given.values(), *groups.covariates.values()]
    return (groups.names, groups.account), np.concatenate(numbers)


@settings(max_examples=150)
@given(
    header=st.sampled_from(list(HEADERS)),
    separator=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoted=st.booleans(),
    oddity=st.none()
    | st.tuples(st.just("number"), st.sampled_from(ODD_NUMBERS))
    | st.tuples(st.just("name"), st.sampled_from(ODD_NAMES))
    | st.tuples(st.just("line"), st.sampled_from(ODD_LINES)),
    seed=st.integers(0, 999),
)
def test_both_routes_agree(header, separator, ending, quoted, oddity, seed):
    chance, names = random.Random(seed), header.split(",")

    def cell(column, row):
        name = chance.choice("abc") if "value" in names else f"g{row}"
        own = {"group": f'"{name}"' if quoted else name, "id": f"r{row}", "n": str(chance.randint(2, 30))}
        return own.get(column, f"{chance.uniform(0.1, 9):.2f}")

    rows = [[cell(column, row) for column in names] for row in range(600)]
    row = chance.choice([chance.randrange(300, 600), 599])
    if oddity and oddity[0] == "line":
        rows[row] = oddity[1].format(header=header).split(",")
    elif oddity:
        place = names.index("group")
        rows[row][place if oddity[0] == "name" else chance.randrange(place + 1, len(names))] = oddity[1]
    data = (ending.join(map(separator.join, [names, *rows])) + chance.choice(["", ending])).encode()
    taken, parsed = [], text.parsed
    with pytest.MonkeyPatch.context() as patch:
        for module, name in ((text, "BLOCK_BYTES"), (text, "_LARGEST_BLOCK"), (table, "_SAMPLE_CELLS")):
            patch.setattr(module, name, 200)
        patch.setattr("partialpool.core.data.reading.BLOCK_BYTES", 200)
        patch.setattr(text, "parsed", lambda *given: taken.append(parsed(*given)) or taken[-1])
        fast = outcome(data, HEADERS[header])
        patch.setattr(text, "parsed", lambda *given: None)
        careful = outcome(data, HEADERS[header])
    assert fast[0] == careful[0]
    assert fast[1] == pytest.approx(careful[1], rel=1e-12, nan_ok=True)
    assert any(taken) or oddity
