"""Effect sizes against metafor's escalc, and the tables that hold them and counts."""

import numpy as np
import pytest
from tables import question, table

from partialpool.core import InputError, pool

CELLS = "study,ai,n1i,ci,n2i\nA,4,123,11,139\nB,0,20,5,25\n"
ARMS = "study,m1i,sd1i,n1i,m2i,sd2i,n2i\nA,12.1,4,5,14,6,8\n"


@pytest.mark.parametrize(
    ("text", "measure", "yi", "vi"),
    [
        (CELLS, "or", [-0.9386941409, -2.3978952728], [0.3571249523, 2.2793791574]),
        (CELLS, "rr", [-0.8893113339, -2.1843211725], [0.3255847650, 2.0957375957]),
        (CELLS, "rd", [-0.0466163654, -0.1877289377], [0.0007800686649, 0.0075217896473]),
        (ARMS, "md", [-1.9], [7.7]),
        (ARMS, "smd", [-0.3296632853], [0.3291799185]),
    ],
)
def test_effect_sizes_are_escalcs(text, measure, yi, vi):
    groups = pool(table(text), measure=measure).groups
    groups = groups.as_normal() if groups.measure.approximate else groups
    assert groups.mean == pytest.approx(yi, rel=1e-8)
    assert groups.se**2 == pytest.approx(vi, rel=1e-8)


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("variant,visitors,conversions\nA,1000,48\nB,900,61\n", "proportions"),
        ("ward,observed,expected\nA,4,2.5\nB,9,11.2\n", "rates"),
        ("group,value\nA,yes\nA,no\nB,no\nB,no\n", "proportions"),
        ("study,OR,lower,upper\nA,0.95,0.88,1.03\n", "ratios"),
        ("study,r,n\nA,0.3,40\n", "correlations"),
        ("Trial,Ne,Me,Se,Nc,Mc,Sc\nA,40,12.1,4.0,42,14.0,4.2\n", "arm-means"),
        ("study,n.e,mean.e,sd.e,n.c,mean.c,sd.c\nA,40,12.1,4.0,42,14.0,4.2\n", "arm-means"),
        ("study,tpos,tneg,cpos,cneg\nA,4,119,11,128\n", "arm-counts"),
    ],
)
def test_usual_headers_need_no_option(text, form):
    assert table(text).form.name == form


def test_unknown_headers_are_offered_as_counts():
    assert "events=y" in str(question("y,K\n0,25\n3,40\n9,40\n4,60\n"))


def test_rows_of_0_and_1_are_counts_unless_said_otherwise():
    text = "group,value\nA,1\nA,0\nA,0\nB,0\nB,1\n"
    assert table(text).given["events"].tolist() == [1, 1]
    assert table(text, as_normal=True).mean == pytest.approx([1 / 3, 1 / 2])


def test_ratios_and_correlations_are_reported_on_their_own_scale():
    ratios = pool(table("study,HR,lower,upper\nA,0.5,0.25,1\nB,0.8,0.4,1.6\nC,2,1,4\nD,1,0.5,2\n"))
    assert ratios.raw.lower == pytest.approx([0.25, 0.4, 1, 0.5])
    logs = pool(np.log([0.5, 0.8, 2, 1]), se=ratios.se, scale="log")
    assert logs.integrated.upper == pytest.approx(ratios.integrated.upper)
    assert pool(table("study,r,n\nA,0.3,28\n")).raw.upper == pytest.approx(
        np.tanh(np.arctanh(0.3) + 0.391993)
    )


def test_rows_by_site_and_arm():
    text = "site,arm,value\nA,{0},1\nA,{0},3\nA,{1},7\nA,{1},11\n"
    groups = table(text.format("control", "treatment"), columns="arm=arm")
    assert (groups.mean[0], groups.se[0] ** 2, groups.df[0]) == pytest.approx((7, 5, 25 / 17))
    assert "arm 1 is 'treatment'" in groups.reading
    assert "first=blue" in str(question(text.format("red", "blue"), columns="arm=arm"))


def test_sparse_cells_are_pointed_out_where_they_are_approximated():
    assert any("sparse" in note.code for note in pool(table(CELLS), as_normal=True).notes)
    assert not any("sparse" in note.code for note in pool(table(CELLS)).notes)


def test_a_bad_row_is_named():
    with pytest.raises(InputError, match=r"line 3, group 'B'.*do not enclose"):
        table("study,OR,lower,upper\nA,0.95,0.88,1.03\nB,2,0.5,1.5\n")
