"""Cells and rows as people and programs write them."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from tables import COUNTS, MEANS, first, given, studies, table, workbook

from partialpool.core import InputError, pool, read


@pytest.mark.parametrize(
    "text",
    [
        "site,deaths,patients\nA,12,140\nB,Not Available,Not Available\nC,30,410\nD,Too few,12\nE,,95\n",
        "site,fell,at risk\nA,12,140\nB,n/k,n/k\nC,30,410\nD,<5,12\nE,,95\n",
        "site,mean,se\nA,12,1\nB,*,*\nC,30,2\nD,5,Suppressed\nE,,1\n",
        "site,r,n\nA,0.1,10\nB,?,12\nC,0.3,20\nD,0.2,NA\nE,,10\n",
    ],
)
def test_a_group_that_lacks_its_outcome_stays(text):
    groups = first(text)
    assert (groups.names, groups.observed.tolist()) == (list("ABCDE"), [True, False, True, False, False])
    assert "3 of the groups had no data" in groups.account


def test_a_code_for_no_value_leaves_names_alone():
    rows = "group,value\n" + "-99,1\n-99,-99.0\nB,3\n" * 20_000
    groups = table(rows, missing=[-99, "n/k"])
    assert (groups.names, groups.mean.tolist()) == (["-99", "B"], [1, 3])
    assert "'n/k' (0)" in groups.account


@pytest.mark.parametrize("suffix", ["jasp", "omv", "dta", "sav"])
def test_another_programs_file_is_told_to_export(suffix, tmp_path):
    (path := tmp_path / f"trial.{suffix}").write_bytes(b"PK\x03\x04")
    with pytest.raises(InputError, match=r"export its data from \w+ as CSV"):
        read(path)


def test_rounded_bounds_are_centred_in_every_source():
    random = np.random.default_rng(1)
    for _ in range(30):
        mean, se = random.uniform(0.1, 2, 8), random.uniform(0.01, 0.03, 8)
        columns = {"mean": mean, "lower": mean - 1.96 * se, "upper": mean + 1.96 * se}
        frame = pd.DataFrame(columns).round(3)
        book = workbook([list(columns), *frame.to_numpy().tolist()])
        for groups in (
            table(book),
            read(frame.astype("float32")),
            read(pl.from_dict(frame.to_dict("list")).cast(pl.Float32)),
        ):
            assert groups.se == pytest.approx(se, abs=3e-4)


def test_a_typed_number_is_no_thousand():
    rows = [["group", "events", "exposure"], ["A", 3, 1.234], ["B", 5, "2,5"]]
    assert table(workbook(rows)).given["exposure"].tolist() == [1.234, 2.5]


@pytest.mark.parametrize("name", ["group", "mean", 0, None])
def test_any_index(name):
    frame = pd.DataFrame({"group": list("abc"), "mean": [1.0, 2, 4], "se": 1.0})
    assert pool(frame.set_axis(pd.Index(list("xyz"), name=name))).names == list("abc")
    assert pool(frame.set_index("group", drop=False)).names == list("abc")


@pytest.mark.parametrize(
    "odd", [[1, 2], {"a": 1}, b"1", pd.Timestamp("2020-01-01"), np.ones(2), float("inf")], ids=repr
)
@pytest.mark.parametrize("column", ["group", "mean"])
@pytest.mark.parametrize("rows", [3, 30_000])
def test_a_frame_gives_a_result_or_a_refusal(odd, column, rows):
    columns = {"group": list("abc") * rows, "mean": [1.0, 2.5, 3] * rows}
    columns[column][-1] = odd
    if column == "group":
        assert len(read(pd.DataFrame(columns), columns="value=mean")) == 4
    else:
        with pytest.raises(InputError, match=f"row {3 * rows}, column 'mean'"):
            read(pd.DataFrame(columns), columns="value=mean")


@pytest.mark.parametrize("size", ["1.500", "1\u202f500", "1.5e3", "1500.0"])
def test_counts_are_whole_however_they_are_written(size):
    text = f"trial;dead.t;n.t;dead.c;n.c\nA;3;40;9;41\nB;12;{size};10;148\nC;0;22;4;25\n"
    assert first(text).given["n1"].tolist() == [40, 1500, 22]


def test_a_row_of_headings_above_the_header():
    groups = table("Group,Details,Values\nhospital,operations,deaths\nA,47,0\nB,148,18\n")
    assert given(groups, "events", "n") == [[0, 47], [18, 148]]


def test_an_infinite_df_is_read():
    assert table("diet,emmean,SE,df\nA,2.1,0.06,Inf\nB,2.4,0.05,Inf\n").reading.endswith(
        "degrees of freedom."
    )


def test_counts_written_as_fractions():
    rows = [[f"{a}/{n} ({100 * a / n:.1f}%)", f"{c} / {m}"] for a, n, c, m in COUNTS]
    assert given(first(studies("Drug,Placebo", rows)), "events1", "n1", "events2", "n2") == COUNTS
    assert table("dilution,value\n1/2,1\n1/2,2\n1/4,4\n", columns="group=dilution").names == ["1/2", "1/4"]


def test_bounds_under_a_header_with_an_underscore():
    groups = table("trial,HR,CI_90\nA,0.5,0.25-1.00\nB,2,1.00-4.00\n")
    assert given(groups, "lower", "level") == [[0.25, 0.9], [1, 0.9]]


def test_notes_in_columns_with_no_header():
    groups = table("study,mean,se,,\nA,1,0.5,,\nB,2,0.5,,checked\nC,4,1,see B,\n")
    assert groups.mean.tolist() == [1, 2, 4]
    assert groups.reading.endswith("Not used: columns 4, 5.")


def test_a_padded_title_is_no_header():
    text = "Details,Values,,,\n" + studies("dead_trt,n_trt,dead_ctrl,n_ctrl", COUNTS)
    assert given(table(text), "events1", "n1", "events2", "n2") == COUNTS


def test_a_name_written_once_stands_for_the_rows_below():
    rows = "".join(f"S{k},199{k},Drug,{a},{n}\n,,Placebo,{c},{m}\n" for k, (a, n, c, m) in enumerate(COUNTS))
    assert given(first(f"Study,Year,Arm,Events,N\n{rows}"), "events1", "n1", "events2", "n2") == COUNTS
    groups = table("Batch,Yield\n" + "".join(f"B{k},1\n" + f",{k}\n" * 9 for k in range(5000)))
    assert (len(groups), groups.n[-1], groups.mean[-1]) == (5000, 10, pytest.approx(4499.2))
    assert "the name above it" in groups.account


def test_a_blank_among_names_that_recur_is_not_filled_in():
    with pytest.raises(InputError, match="line 4: the group's name is missing"):
        table("Batch,Yield\nA,1\nA,2\n,3\n,4\n,5\nB,6\n")


def test_a_review_s_table_with_its_totals():
    text = ",Experimental,,Control,\n" + studies("Events,Total,Events,Total", COUNTS)
    groups = table(text + "Total (95% CI),,273,,280\nTotal events,22,,38,\n")
    assert given(groups, "events1", "n1", "events2", "n2") == COUNTS


def test_money():
    text = 'store,n,mean,sd\nA,14,$52.10,$12.40\nB,41,"$1,048.75",$15.00\nC,9,$61.5,18.90\n'
    assert table(text).mean.tolist() == [52.1, 1048.75, 61.5]
    with pytest.raises(InputError, match=r"line 5, column 'mean': '€3.50' is not a number"):
        table(text + "D,5,€3.50,$1.00\n")


@pytest.mark.parametrize(("event", "other"), [("Pass", "Fail"), ("Cured", "Not cured"), ("dead", "alive")])
def test_an_outcome_in_two_words(event, other):
    groups = first(f"id,clinic,status\n1,A,{other}\n2,A,{event}\n3,A,{other}\n4,B,{event}\n5,B,{event}\n")
    assert given(groups, "events", "n") == [[1, 3], [2, 2]]
    assert f"each {event.lower()} as an event" in groups.reading


def test_an_sd_whose_header_lacks_its_means_unit():
    assert first(studies("mean_iron_ngml,sd_iron,n", [row[:3] for row in MEANS])).sd.tolist() == [3, 2, 5]


def test_a_note_beyond_the_last_column():
    assert len(table("study,mean,se\nA,1,0.5\nB,2,0.5\n,,,see the paper\n")) == 2


PRINTED = {
    "matrix": """
            M        SD  N
Ashford 56.82 10.175510 28
Bolton  50.47  9.419854 34
Cole    47.30  8.421885 35""",
    "tabstat": """
   site |     N    Mean     SD
--------+---------------------
Ashford |    28   56.82   10.1
 Bolton |    34   50.47    9.4
   Cole |    35    47.3    8.4
Pooled StDev = 9.3""",
    "data.table": """
      store   N     avg     sd
1:  Ashford  28   56.82   10.1
2:   Bolton  34   50.47    9.4
3:     Cole  35    47.3    8.4""",
    "svyby": """
          region   mean   se
Ashford  Ashford  56.82  1.5
Bolton    Bolton  50.47  1.5
Cole        Cole  47.30  1.5""",
    "brackets": """
Year,Place,Average,Standard Error
2018,Ashford,56.82,(2.9)
,Bolton,50.47,(2.4)
,Cole,47.3,(3.5)""",
}


@pytest.mark.parametrize("text", PRINTED.values(), ids=PRINTED)
def test_what_programs_print(text):
    groups = first(text)
    assert (groups.names, groups.mean.tolist()) == (["Ashford", "Bolton", "Cole"], [56.82, 50.47, 47.3])


def test_a_number_in_brackets_is_no_mean():
    with pytest.raises(InputError, match=r"'\(2.9\)' is not a number"):
        table("group,mean,se\nA,(2.9),1\nB,(1.5),1\n")


def test_an_interval_keeps_its_headers_beside_other_compound_cells():
    rows = [["0.5 (0.25, 1.00)", "61 (8)"], ["2.0 (1.00, 4.00)", "58 (9)"]]
    text = "study;HR (95% CI);Age (SD)\n" + "".join(f"S{k};{';'.join(row)}\n" for k, row in enumerate(rows))
    assert given(table(text), "ratio", "lower", "upper") == [[0.5, 0.25, 1], [2, 1, 4]]


def test_a_name_with_a_comma_and_an_equals_sign_is_no_remark():
    with pytest.raises(InputError, match="line 3 has 4 fields"):
        table("study,mean,se\nAsh,1,1\nElm, J (n = 20),2,1\nFir,3,1\n")


def test_money_that_is_not_used_leaves_a_long_table_whole():
    groups = table("group,value,price\n" + "A,1,$2.50\nB,3,$4.00\n" * 30_000 + "Total,120000,$9.00\n")
    assert (groups.n.tolist(), groups.mean.tolist()) == ([30_000] * 2, [1, 3])
