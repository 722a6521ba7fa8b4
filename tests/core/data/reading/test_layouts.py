"""Each layout gives the numbers that its source meant, and the result accounts for every column."""

import numpy as np
import pytest
from openpyxl.styles import PatternFill
from scipy import stats
from tables import offered, question, table, workbook

from partialpool.core import InputError, observations, pool

ROWS = {"A": [94, 97, 90.5], "B": [108, 112], "C": [99, 103, 96]}
LONG = observations(
    [name for name, values in ROWS.items() for _ in values], np.concatenate(list(ROWS.values()))
)


def same(ours, theirs):
    return len(ours) == len(theirs) and all(
        np.allclose(getattr(ours, part), getattr(theirs, part), equal_nan=True)
        for part in ("n", "mean", "sd")
    )


@pytest.mark.parametrize(
    ("text", "columns", "names"),
    [
        ("A,B,C\n94,108,99\n97,112,103\n90.5,,96\n", "wide=columns", "ABC"),
        (
            "Run,A,B,C\n1,94,108,99\n2,97,112,103\n3,90.5,,96\nMean,93.8,110,99.3\nSD,3,3,3\n",
            "wide=columns",
            "ABC",
        ),
        ("94\t108\t99\n97\t112\t103\n90.5\t\t96\n", "wide=columns", "123"),
        (
            "Part,T1,T2,T3,Mean,SD\nA,94,97,90.5,93.8,3\nB,108,112,,110,3\nC,99,103,96,99.3,3\n",
            "wide=rows",
            "ABC",
        ),
        ("A,94,97,90.5\nB,108,112\nC,99,103,96\n", "wide=rows", "ABC"),
        ("A 94 97 90.5\nB 108 112\nC 99 103 96\n", "wide=rows", "ABC"),
        ("Part,T1,T2,T3\n71,94,97,90.5\n12,108,112\n33,99,103,96\n", "wide=rows", ["71", "12", "33"]),
        ("Site,2019,2020,2021\nA,94,97,90.5\nB,108,112,\nC,99,103,96\n", "wide=rows,header=first", "ABC"),
    ],
)
def test_wide_tables(text, columns, names):
    groups = table(text, columns=columns)
    assert same(groups, LONG)
    assert groups.names == list(names)
    assert any(same(offered(text, offer), LONG) for offer in question(text).offers) or "Mean" in text


def test_a_first_row_of_years_is_not_taken_for_data():
    assert "may name the columns" in str(
        question("Site,2019,2020\nA,94,97\nB,108,112\n", columns="wide=rows")
    )


def test_weights_match_lme4():
    text = "group,value,w\n" + "".join(
        f"{row}\n"
        for row in [
            "A,410,900",
            "A,395,1100",
            "A,620,20",
            "B,500,300",
            "B,540,280",
            "B,310,10",
            "C,350,50",
            "C,460,700",
            "C,455,650",
            "D,580,400",
            "D,600,420",
            "D,390,15",
        ]
    )
    fit = pool(table(text, columns="weight=w"))
    assert fit.tau.plugin == pytest.approx(77.15996, abs=1e-3)
    assert fit.plugin.estimate == pytest.approx([406.43175, 513.19121, 455.22939, 579.88492], abs=1e-3)


def test_repeats_are_rows_and_weights_are_not():
    text, spelled_out = (
        "group,value,count\nA,1,3\nA,5,1\nB,2,2\nB,4,2\nB,9,0\n",
        observations("AAAABBBB", [1, 1, 1, 5, 2, 2, 4, 4]),
    )
    assert same(table(text, columns="value=value,repeats=count"), spelled_out)
    weighted = table(text.removesuffix("B,9,0\n"), columns="value=value,weight=count")
    assert (weighted.n.tolist(), weighted.weight.tolist()) == ([2, 2], [4, 4])
    with pytest.raises(InputError, match="line 6: the weight must be above zero, not 0"):
        table(text, columns="value=value,weight=count")


Z80, Z90 = stats.norm.ppf([0.9, 0.95])
T4 = stats.t.ppf(0.975, 4)


@pytest.mark.parametrize(
    ("text", "options", "multiplier"),
    [
        ("group,mean,lower,upper,.width\nA,5,3,7,0.8\n", {}, Z80),
        ("group,mean,CI,CI_low,CI_high\nA,5,90,3,7\n", {}, Z90),
        (",,90% Confidence Interval,\nGroup,Mean,Lower,Upper\nA,5,3,7\n", {}, Z90),
        ("group,mean,lower,upper\nA,5,3,7\nConfidence level used: 0.9\n", {}, Z90),
        (",Estimate,10 %,90 %\nA,5,3,7\n", {}, Z80),
        ("group,Estimate,l-90% CI,u-90% CI\nA,5,3,7\n", {}, Z90),
        ('group,Estimate (90% CI)\nA,"5.0 (3.0, 7.0)"\n', {}, Z90),
        ("group,estimate,80% CI\nA,5,3 to 7\n", {}, Z80),
        ("group,estimate,df,lower,upper\nA,5,4,3,7\n", {}, T4),
        ("group,estimate,statistic,parameter,conf.low,conf.high\nA,5,6.9,4,3,7\n", {}, T4),
        ("group,n,mean,lower,upper\nA,5,5,3,7\n", {"columns": "bounds=t"}, T4),
        ("group,estimate,moe\nA,5,2\n", {"bounds_level": 0.9}, Z90),
        ("group,estimate,MOE (90%)\nA,5,2\n", {}, Z90),
        ("lab,value,U (k=2)\nA,5,2\n", {}, 2),
    ],
)
def test_the_level_is_taken_from_wherever_it_stands(text, options, multiplier):
    assert table(text, **options).se == pytest.approx([2 / multiplier])


@pytest.mark.parametrize(
    "text",
    [
        "Groups,Count,Sum,Average,Variance\nA,5,5,1,4\nB,4,12,3,1\n",
        "group,n,mean,sd,ses\nA,5,1,2,3.03\nB,4,3,1,2.24\n",
        "group,n,Mean (SD)\nA,5,1.0 (2.0)\nB,4,3.0 (1.0)\n",
        "g,count,mean,std,min,25%,50%,75%,max\nA,5,1,2,0,0.5,1,3,4\nB,4,3,1,1,2,3,3.5,5\n",
        "group,n,mean,sd,lower,upper\nA,5,1,2.00,-1.48,3.48\nB,4,3,1.00,1.41,4.59\n",
    ],
)
def test_a_spread_of_single_observations_stays_one(text):
    groups = table(text)
    assert (groups.form.name, groups.n.tolist(), groups.sd.tolist()) == ("spreads", [5, 4], [2, 1])


def test_one_of_several_measures_keeps_its_own_sd():
    text = ",a,a,a,b,b,b\n,count,mean,std,count,mean,std\ng,,,,,,\nA,5,1,2,6,10,20\nB,4,3,1,7,30,10\n"
    (offer,) = [offer for offer in question(text).offers if offer.meaning.startswith("'b mean' is the mean")]
    groups = offered(text, offer)
    assert (groups.n.tolist(), groups.mean.tolist(), groups.sd.tolist()) == ([6, 7], [10, 30], [20, 10])


def test_percentages():
    assert table("group,mean,se\nA,12%,1.5%\nB,0,2%\n").se == pytest.approx([0.015, 0.02])
    assert table("group,mean,se\nA,12%,1.5\n", columns="percent=points").mean == [12]


@pytest.mark.parametrize(
    ("header", "df"),
    [("n,mean,se", 4), ("n,yi,sei", np.inf), ("x,mean,se", np.inf), ("df,yi,sei", 5), ("df,value,u", 5)],
)
def test_which_standard_errors_are_estimated(header, df):
    assert table(f"group,{header}\nA,5,1.5,2\n").df == [df]


def test_the_sheet_and_the_unused_columns_are_named():
    def hide_the_first(book):
        book["s0"].sheet_state = "hidden"
        book["s1"]["XFD900000"].fill = PatternFill("solid", fgColor="FF0000")

    old, new = [["group", "mean", "se"], ["A", 9, 1]], [["Farm", "Mass", "notes"], ["A", 1], ["A", 3, "x"]]
    groups = table(workbook(old, new, finish=hide_the_first), columns="group=Farm")
    assert groups.mean == [2]
    assert "from sheet 's1'" in groups.reading
    assert groups.reading.endswith("Not used: column 'notes'.")


def test_a_preamble_with_numbers_in_it():
    text = "Bench\n\nDesign:  1 Factor\n   2 Meters\n   2  Repeats\n\nData:  Meter   Reading\n" + "".join(
        f"   {meter}    {reading}\n" for meter, reading in [(1, 5.01), (1, 5.02), (2, 5.03), (2, 5.05)]
    )
    assert table(text).mean == pytest.approx([5.015, 5.04])


@pytest.mark.parametrize("gap", [0, 300, 30_000])
def test_a_column_reads_the_same_wherever_its_rows_lie(gap):
    def rows(*last):
        return (
            "group,value,dose\n"
            + "A,,\n" * gap
            + "".join(f"{row}\n" for row in ("A,1,1", "B,3,4", "A,2,2", *last))
        )

    assert list(table(rows(), covariates="dose").covariates) == ["dose"]
    assert "--covariates 'factor(dose)'" in str(question(rows("B,5,high"), covariates="dose"))
    assert table(rows("Zoë,1,1").encode("cp1252")).names[-1] == "Zoë"
    with pytest.raises(InputError, match=f"line {gap + 5}: the byte 0xeb is not utf-8"):
        table(rows("Zoë,1,1").encode("cp1252"), encoding="utf-8")


def test_a_decimal_comma_far_down_is_not_passed_over():
    assert "another decimal mark" in str(question("group\tvalue\n" + "A\t1.545\n" * 30_000 + "A\t2,5\n"))


def test_states_are_not_statistics():
    assert table("site,value\nND,1\nND,2\nSD,3\nSD,5\n").names == ["ND", "SD"]
    assert table("site,mean,se\nAll Saints,1,1\nND,5,1\nSD,2,1\n").names == ["All Saints", "ND", "SD"]


@pytest.mark.parametrize(
    ("text", "absent"),
    [
        ("school,year,math,reading\nA,2019,1.5,3\nA,2020,2.5,4\n", "year"),
        ("GEOID,NAME,estimate,moe\n1,A,520,110\n2,B,340,95\n", "se=moe"),
        ("Rail,travel\n1,55\n1,53\n2,26\n2,37\n", "mean="),
    ],
)
def test_implausible_readings_are_not_offered(text, absent):
    offers = question(text).offers
    assert offers
    assert not any(absent in offer.options["columns"] for offer in offers)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": "sheet=old"}, "for workbooks"),
        ({"columns": "mean=mean,mean=se"}, "mean is given twice"),
        ({"columns": "repeats=n"}, "repeats cannot be used"),
        ({"columns": "bounds=t"}, "no column of bounds"),
        ({"bounds_level": 0.9}, "no column of bounds"),
        ({"encoding": "base64"}, "not a text encoding"),
    ],
)
def test_an_instruction_that_cannot_apply_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        table("group,n,mean,se\nA,4,1,1\n", **options)
