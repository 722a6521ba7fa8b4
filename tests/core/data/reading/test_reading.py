import io
import tracemalloc

import numpy as np
import pytest
from tables import offered, question, table, workbook

from partialpool.core import InputError, read
from partialpool.core.data.reading.asking import ColumnsError

CLEAN = "group,mean,se\nZoë,1.5,0.5\nSt Mary,-2.25,1.25\nC,1000.5,2\n"


ROWS = [
    ["Results"],
    [],
    ["group", "mean", "se"],
    ["Zoë", 1.5, 0.5],
    ["St Mary", -2.25, 1.25],
    ["C", 1000.5, 2],
]
SAME = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ",").replace("1000", "1.000"),
    "thousands": CLEAN.replace("1000.5", '"1,000.5"'),
    "sep line": "sep=|\n" + CLEAN.replace(",", "|"),
    "title, blanks and notes": "Mean and se, by group\nYear,2020\n\n"
    + CLEAN.replace("\n", "\n,,\n")
    + "Source: ours 2020\n",
    "unicode minus": CLEAN.replace("-", "−"),
    "spellings": CLEAN.replace("group,mean,se", "STUDY, Estimate (mg), Std. Error"),
    "units and total": CLEAN.replace("se\n", "se\n,(mg),(mg)\n") + "Total,333,1\n",
    "row names": '"","study","yi","vi"\n"1","Zoë",1.5,0.25\n"2","St Mary",-2.25,1.5625\n"3","C",1000.5,4\n',
    "short header": 'school estimate sd\n"1" Zoë 1.5 0.5\n"2" "St Mary" -2.25 1.25\n"3" C 1000.5 2\n',
    "aligned": "group      mean    se\nZoë         1.5   0.5\nSt Mary   -2.25  1.25\nC        1000.5     2\n",
    "markdown": "| group | mean | se |\n|---|--:|--:|\n| Zoë | 1.5 | 0.5 |\n"
    "| St Mary | -2.25 | 1.25 |\n| C | 1000.5 | 2 |\n",
    "rounded variance": "study,yi,sei,vi\nZoë,1.5,0.5,0.3\nSt Mary,-2.25,1.25,1.6\nC,1000.5,2,4\n",
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "comments": "# made by us, 2020\n" + CLEAN.replace("St", "# D,4,1\nSt"),
    "commented header": "# " + CLEAN,
    "right-aligned": "  group   mean   se\n    Zoë    1.5  0.5\nSt Mary  -2.25 1.25\n      C 1000.5    2\n",
    "plus or minus": "group,Mean ± SE\nZoë,1.5 ± 0.5\nSt Mary,-2.25±1.25\nC,1000.5 +/- 2\n",
    "brackets": 'group,"Score, mean (SEM)"\nZoë,1.5 (0.5)\nSt Mary,-2.25 (1.25)\nC,1000.5 (2)\n',
    "laboratory": "lab,value,u,method\nZoë,1.5,0.5,a\nSt Mary,-2.25,1.25,a\nC,1000.5,2,b\n",
    "expanded": "lab,value,U,k\nZoë,1.5,1.0,2\nSt Mary,-2.25,3.75,3\nC,1000.5,4,2\n",
    "escalc": "study,mean,sd,yi,vi\nZoë,4,1,1.5,0.25\nSt Mary,5,2,-2.25,1.5625\nC,6,3,1000.5,4\n",
    "meta": "study,Se,Sc,TE,seTE\nZoë,4,1,1.5,0.5\nSt Mary,5,2,-2.25,1.25\nC,6,3,1000.5,2\n",
    "pooled row": CLEAN + "Pooled estimate,50,0.4\n",
    "xlsx": workbook([["notes"]], ROWS),
}


@pytest.mark.parametrize("name", SAME)
def test_files_as_people_save_them(name):
    groups = table(SAME[name])
    assert (groups.names, groups.mean.tolist()) == (["Zoë", "St Mary", "C"], [1.5, -2.25, 1000.5])
    assert groups.se.tolist() == [0.5, 1.25, 2]
    assert groups.reading.startswith("Read 3 groups")


@pytest.mark.parametrize(
    "text",
    [
        ",y,y,y\n,count,mean,std\ng,,,\nA,5,1,2\nB,4,3,1\n",
        "group,n_obs,mean_score,sd_score\nA,5,1,2\nB,4,3,1\n",
    ],
)
def test_summaries_from_data_frames(text):
    groups = table(text)
    assert (groups.names, groups.n.tolist(), groups.sd.tolist()) == (["A", "B"], [5, 4], [2, 1])


def test_naming_one_column_does_not_settle_another():
    with pytest.raises(ColumnsError, match="ambiguous"):
        table("Study,Mean,SD,Total\nA,1,2,30\nB,2,2,40\n", columns="sd=SD")


def test_the_only_column_beside_the_values_is_the_group():
    assert table("id,feed,value\n1,x,1\n2,x,2\n3,y,4\n").names == ["x", "y"]


def test_bounds_are_95_percent_unless_said():
    rows = "\nA,0,-1.96,1.96\n"
    assert table("group,mean,lower,upper" + rows).se == pytest.approx([1], abs=1e-4)
    assert table("group,mean,lower,upper" + rows, bounds_level=0.9).se == pytest.approx([1.1916], abs=1e-4)
    assert table("group,mean,Lower 90%,Upper 90%" + rows).se == pytest.approx([1.1916], abs=1e-4)


@pytest.mark.parametrize(
    "text",
    [
        "area,ni,yi,SD\n1,191,1.1,0.16\n2,633,1.07,0.08\n",
        "group,pupils,mean,sd\nA,20,1.1,3\nB,31,1.2,4\n",
        "group,n,mean,var\nA,20,1.1,3\nB,31,1.2,4\n",
        "group,mean,se,variance\nA,1,0.5,0.5000\nB,2,0.3,0.3000\n",
        "group,mean,se,lower,upper\nA,1,2.00,0.00,2.00\nB,1,2.00,0.00,2.00\n",
        "Ames 1995, 0.2, 0.3\nBell 1994, 0, 0.9\n",
        "group,mean,se\nA,1,1\nA,2,1\n",
        "group,value\nnorth,1\nNorth,2\nsouth,3\n",
        "group;value\nA;1.545\nA;1.440\n",
        'group,value\nA,"1,545"\nA,"1,440"\n',
        "Reaction,Drift,Subject\n250.5,0.5,a\n260,5,a\n241,1.5,b\n255,4,b\n",
        "group,value,weight\nA,1,9\nA,2,1\nB,4,2\nB,7,3\n",
        "group,value,Freq\nA,1,9\nA,2,1\nB,4,2\nB,7,3\n",
        "site,arm,outcome\nA,0,1\nA,1,2\nB,0,4\nB,1,7\nB,1,6\n",
        "group,n,mean,variance\nA,20,1.1,3\nB,31,1.2,4\n",
        "group,n,mean,sd,se\nA,20,1.1,3.0,2.51\nB,31,1.2,4.0,1.96\n",
        "group,n,mean,lower,upper\nA,4,1,0.0,2.0\nB,5,2,1.0,3.0\n",
        'group,mean,sd,students\nA,1,4,"1,200"\nB,2,4,800\nC,4,4,250\n',
        "area,estimate,moe\nA,520,110\nB,340,95\n",
        "group,n,mean,sd\n,15,2,1\nA,5,1,1\nB,5,2,1\nC,5,3,1\n",
        "study,yi,sei\nA,0.1,0.1\nB,0.5,0.3\nC,0.9,0.4\nD,0.3,0.2\nGesamt,0.204,0.084\n",
        "group,value\nA,1\nA,2\n#B,3\nB,5\nB,4\n",
        "group,value\nA,1\nA,2\nB,3\nB,5\nSD,1.7\n",
        "M1,M2,M3\n94,108,99\n97,112,103\n90,105,96\n",
        "group,n,Score\nA,4,2 ± 1\nB,9,3 ± 2\n",
        workbook(ROWS, finish=lambda book: setattr(book["s0"].row_dimensions[5], "hidden", True)),
        "Klinik;Anzahl;estimate;SD\nA;12;5,4;1,2\nB;8;6,1;1,5\n",
        "Number,Name,Mean,SD\n1,A,10,4\n2,B,12,5\n3,C,15,4\n",
        "site,value\nA,1\nA,2\nA Total,3\nB,2\nB,4\nB Total,6\nGrand Total,9\n",
        "name,mean,se\nShell,1,1\nTotal,7,2\nEni,3,1\n",
        "site,n,mean,sd\nA,5,1,1\nB,5,2,1\nC,10,4,1\nGesamt,20,2.75,1.5\n",
        "group,estimate,effect,se\nA,1,2,1\nB,3,4,1\n",
        workbook(ROWS, [*ROWS, ["D", 1, 1]]),
    ],
    ids=lambda text: text[:24] if isinstance(text, str) else "sheets",
)
def test_a_doubtful_table_offers_choices_that_work_and_differ(text):
    error = question(text)
    readings = [offered(text, offer) for offer in error.offers[:2]]
    assert (
        len({repr((each.mean, each.se, each.sd, each.n, each.weight, each.nesting)) for each in readings})
        == 2
    )
    assert all(f"{offer.meaning}: --" in str(error) for offer in error.offers)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (b"\x89PNG" + bytes(range(256)) * 4, "binary"),
        (b"PK\x03\x04junk", "not a workbook"),
        (workbook([["a"], *[[]] * 30_000, {"XFD": 1}]), "row 30,002 and column 16,384"),
        ("group,mean,se\n", "no rows"),
        ("group,mean,se\n\nA,1,1\nB,about 2,1\n", "line 4, column 'mean': 'about 2' is not a number"),
        ('group,mean,se\n"A\nA",1,1\nB,1,0\n', "line 4, group 'B'.*above zero"),
        ("group,mean,variance\nA,1,-1\n", "line 2, column 'variance'.*above zero"),
        ("group,mean,se\nA,NaN,1\n", "line 2.*mean is missing"),
        ("group,value\nA,1,5\nA,2,5\n", "line 2 has 3 fields"),
        ("group,value\nA,1\nA,2\nB;3\nB,4\n", "line 4 has 1 field"),
        ("group,value\nA,1\n,2\n", "line 3: the group's name is missing"),
        ('group,mean,se\n"A,1,1\nB,2,1\n"C",3,1\n', "line 2: a quotation mark"),
        ("study,estimate,se,lower,upper\nA,0.72,0.197,0.489,1.059\n", "not centred"),
        ("group,n,mean\nA,2,1\nB,3,2\nAll,5,1.6\n", "line 4.*summary of other rows"),
        ("Batch,mean,var\nA,1505,3975\nB,1528,1107\n", "'var' is ambiguous"),
        ("Batch,mean,std\nA,1505,63\nB,1528,33\n", "'std' is ambiguous"),
        ("lab,value,method\nL1,1.5,a\nL2,2.5,a\nL3,2,b\n", "no column is known to group"),
        ("study,estimate,lower,upper\nA,0.9,0.7,1.2\nB,0.8,0.6,1.1\nC,0.7,0.5,1.0\n", "log scale"),
        ("group,mean,se\nA,12%,3\nB,15%,2\n", "percent sign.*\n.*percent=points"),
        (b"group,value\nPr\x8fs,1\nPr\x90s,8\n", "line 2: the byte 0x8f.*\n.*'Près': --encoding mac_roman"),
        (workbook([["group", "value"], ["A", 1], ["A", "#REF!"]]), "row 3, column 'value': '#REF!'"),
        ("region,value\nNA,1\nNA,2\nEU,2\n", "has 'NA'.*\n.*spelling=exact"),
        ("group,value\n" + "A" * 1_100_000 + ",1\n", "line 2 is longer than the limit"),
    ],
    ids=lambda value: repr(value[:30] if isinstance(value, str) else value[:4]),
)
def test_refusals_name_the_place_and_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        table(text)


def test_raw_rows_with_gaps_and_categories():
    text = "Batch,Yield,arm,site\nA,1,x,1\nA,NA,,1\nA,3,y,1\nB,,x,2\nC,5,y,3\nC,9,x,3\n"
    groups = table(text, covariates=["arm", "factor(site)"])
    assert (groups.names, groups.n.tolist()) == (["A", "B", "C"], [2, 0, 2])
    assert list(groups.covariates) == ["arm=y", "site=3"]
    assert {note.code for note in groups.notes} == {"empty-groups", "missing-values"}


def test_a_late_fault_in_a_long_file_is_placed():
    with pytest.raises(InputError, match="line 50002, column 'value': '1,5x'"):
        table("group;value\n" + "A;1,5\n" * 50_000 + "B;1,5x\n")


@pytest.mark.parametrize("odd", ["", ",", ", ", "group,value", '"B",4', '"B\nB",4', " A, 2", "# remark"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_an_odd_line_deep_in_a_plain_file_reads_as_it_does_at_the_top(odd, ending):
    plain = ["A,1", "B,5", "A,2"] * 3000
    early, late = (ending.join(["group,value", *plain[:at], odd, *plain[at:], ""]) for at in (3, 7002))
    assert table(early).names == table(late).names
    assert table(early).mean == pytest.approx(table(late).mean, abs=1e-12)
    with pytest.raises(InputError, match=f"line {9003 + odd.count(chr(10))},"):
        table(late + "A,x")


def test_rows_whose_widths_only_add_up_are_refused():
    with pytest.raises(InputError, match="line 302 has 3 fields"):
        table("group,value\n" + "A,1\n" * 300 + "A,1,5\nB\n")


def test_memory_follows_groups_not_rows():
    def peak(rows):
        file = io.BytesIO(b"group,value\n" + b"A,1.5\nB,2.5\nA,2\nB,7\n" * (rows // 4))
        tracemalloc.start()
        groups = read(file)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert np.array_equal(groups.n, [rows / 2] * 2)
        return used

    assert peak(2_400_000) < 1.2 * peak(800_000)
