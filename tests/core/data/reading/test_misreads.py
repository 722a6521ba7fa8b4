"""Tables that could be read to a wrong number with no sign of it."""

import io
import zipfile

import polars as pl
import pytest
from tables import offered, question, table, workbook

from partialpool.core import InputError, read


def test_spaces_part_columns_and_not_thousands():
    groups = table("83 117 101 105  79  57\n85 119 103 107  81  59\n", columns="wide=columns")
    assert groups.mean.tolist() == [84, 118, 102, 106, 80, 58]


@pytest.mark.parametrize("header", ["U (k=2)", "U (K = 2)", "U [k2]"])
def test_an_expanded_uncertainty_is_k_times_u_whatever_the_df(header):
    groups = table(f"lab,value,{header},df\nA,10.1,0.4,4\nB,10.5,0.6,9\n")
    assert (groups.se.tolist(), groups.df.tolist()) == (pytest.approx([0.2, 0.3]), [4, 9])


def test_an_overall_row_is_no_study_under_any_offer():
    text = "Study,yi,se\nA,0.6,0.1\nB,0.5,0.2\nB,0.1,0.2\nOverall,0.46,0.09\n"
    assert [len(offered(text, offer)) for offer in question(text).offers] == [3, 3]


def rewritten(book, old, new):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as source, zipfile.ZipFile(file, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new))
    return io.BytesIO(file.getvalue())


@pytest.mark.parametrize("saved", [b"<f>1+1</f><v>0</v>", b'<f t="shared" si="0"/>'])
@pytest.mark.parametrize("row", [["C", "=1+1", 1], [None, "=1+1"]])
def test_a_formula_that_was_never_run_is_refused(saved, row):
    book = workbook([["group", "mean", "se"], ["A", 1, 1], ["B", 2, 1], row])
    with zipfile.ZipFile(io.BytesIO(book)) as archive:
        sheet = archive.read("xl/worksheets/sheet2.xml")
    with pytest.raises(InputError, match="formula"):
        read(
            rewritten(
                book, sheet[sheet.index(b"<f>") : sheet.rindex(b"</c>", 0, sheet.index(b"<f>") + 30)], saved
            )
        )


def test_a_polars_categorical_of_numbers_is_a_category():
    frame = pl.DataFrame({"mean": [1.0, 2, 4, 3, 7, 5], "se": [1.0] * 6, "dose": list("112255")})
    assert list(read(frame.cast({"dose": pl.Categorical}), covariates="dose").covariates) == [
        "dose=2",
        "dose=5",
    ]
