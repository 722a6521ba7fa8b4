"""Tables that would give a wrong answer if they were read at face value."""

import numpy as np
import pytest
from tables import offered, question, table, workbook

from partialpool.core import InputError


@pytest.mark.parametrize("row", ["W,V,150.7", "W,V,NA"])
def test_labels_that_spell_roles_do_not_make_a_header(row):
    groups = table(f"Loc,Var,Y1\nA,M,81\n{row}\nA,S,105\nW,T,191\n", columns="group=1,value=3")
    assert groups.names == ["A", "W"]
    assert groups.mean[0] == 93


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (",Estimate,Std. Error\n(Intercept),14.5,1\nB,0.8,1.6\nC,-12,1.6\n", "regression's coefficients"),
        (",coef,std err\nB,0.8,1.6\nC,-12,1.6\nconst,14.5,1\n", "regression's coefficients"),
        (",A,B\ncount,4,4\nmean,1,2\nstd,1,1\n25%,0,1\n75%,2,3\n", "transpose"),
        (",5 %,95 %\nA,1,2\nB,2,4\n", "no column gives the mean"),
        ("group,n,mean,sd,n_control,mean_control\nA,5,1,1,5,2\nB,5,3,1,5,1\n", "may be two arms"),
        ("group,value,survey_weight\nA,1,2\nA,2,3\n", "may weight the rows"),
        ("group,value,exclude\nA,1,\nA,2,x\n", "rows to leave out"),
        ("group,value,exclude\nA,1,spilt\nA,2,late\nB,3,lost\nB,5,broken\nB,4,\n", "rows to leave out"),
        ("group,mean,lower,upper,DenDF\nA,5,3,7,3\nB,6,4,8,3\n", "degrees of freedom"),
        ("group,mean,lower,upper,prob\nA,5,3,7,.9\nB,6,4,8,.9\n", "may give the level"),
        ("group,mean (g),se (mg)\nA,10.1,120\n", "another unit"),
        ("group,mean,se\n,(g),(mg)\nA,10.1,120\n", "another unit"),
        ("study,est,lower,upper\nA,1.1,1.0,1.3\nB,.9,.7,1.1\nC,1.2,.9,1.6\nD,1.0,.8,1.3\n", "log scale"),
    ],
)
def test_what_changes_the_meaning_stops_the_reader(text, cause):
    with pytest.raises(InputError, match=cause):
        table(text)


@pytest.mark.parametrize(
    "text", ["lab,value,u (%)\nA,150,2\n", "lab,mean,SE %\nA,-150,2\n", "lab,mean,se\nA,150,2%\n"]
)
def test_relative_errors(text):
    (offer,) = [offer for offer in question(text).offers if "of the mean" in offer.meaning]
    assert offered(text, offer).se == pytest.approx([3])


@pytest.mark.parametrize("header", ["mean (%),se (%)", "mean (g),se", "mean,se (g)", "value (g),u(x)"])
def test_matching_units_need_no_question(header):
    assert table(f"group,{header}\nA,150,2\n").se == [2]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("group,value\nA,1\nA,2\nA Average,1.5\nB,3\nB,5\nB Average,4\n", "totals=skip"),
        ("group,value\nA,1\nA,2\nB,3\nB,5\nMean,2.75\nSD,1.7\nSkewness,0.7\n", "totals=skip"),
        ("Run,A,B\n1,1,3\n2,2,5\nMean,1.5,4\nSD,.7,1.4\n%CV,47,35\n", "wide=columns"),
    ],
)
def test_subtotals_and_whole_footers_are_left_out(text, columns):
    assert table(text, columns=columns).mean.tolist() == [1.5, 4]
    assert question(text).offers


def test_replicates_are_offered_before_their_own_mean_and_sd():
    text = "sample,rep1,rep2,rep3,mean,sd\nA,1.1,2.1,3.1,2.1,1\nB,4.5,6.5,8.5,6.5,2\n"
    assert offered(text, question(text).offers[0]).sd == pytest.approx([1, 2])


@pytest.mark.parametrize(("header", "cell"), [("se", 0.5), ("n", 3)])
def test_a_mean_with_its_own_precision_stands_beside_its_replicates(header, cell):
    rows = f"A,1.1,2.1,3.1,2.1,{cell}\nB,4.5,6.5,8.5,6.5,{cell}\nC,3.5,4.5,5.5,4.5,{cell}\n"
    assert table(f"sample,rep1,rep2,rep3,mean,{header}\n{rows}").given[header].tolist() == [cell] * 3


def test_a_count_can_be_what_was_measured():
    groups = table("spray,count.mean,count.sd,count.n\nA,14.5,4.7,12\n")
    assert (groups.mean, groups.sd, groups.n) == (14.5, 4.7, 12)


def test_a_level_stated_as_alpha():
    se = table("# intervals at alpha = 0.10\ngroup,mean,lower,upper\nA,5,3,7\n").se
    assert se == pytest.approx([2 / 1.644854])


@pytest.mark.parametrize("left", [0, 2])
def test_a_sheet_reads_as_it_is_shown(left):
    def dress(book):
        sheet = book["s0"]
        for first in (3, 5):
            sheet.merge_cells(start_row=first, end_row=first + 1, start_column=left + 1, end_column=left + 1)
        for row in range(3, 7):
            sheet.cell(row, left + 2).number_format = "0.0%"

    rows = [["group", "value"], ["A", 0.12345], [None, 0.2], ["B", 0.3], [None, 0.5]]
    data = workbook([[], *([None] * left + row for row in rows)], finish=dress)
    groups = table(data, columns="percent=points")
    assert groups.names == ["A", "B"]
    assert np.allclose(groups.mean, [16.1725, 40])


def test_a_formula_with_no_result_is_not_a_blank():
    with pytest.raises(InputError, match="row 3, column 'mean': '#formula never run'"):
        table(workbook([["group", "mean", "se"], ["A", 1, 1], ["B", "=B2+1", 1]]))


def test_a_wide_table_of_nothing_but_a_total():
    with pytest.raises(InputError, match="no observations"):
        table("name,a,b\nTotal,1,2\n", columns="wide=columns")
