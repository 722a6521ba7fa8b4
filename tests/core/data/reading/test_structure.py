"""Tables whose headers we do not know, read at once or by the first offer."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from tables import offered, question, table, workbook

from partialpool.core import InputError, pool, read
from partialpool.core.data.reading.asking import ColumnsError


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


@pytest.mark.parametrize(
    "header",
    [
        "treated.deaths,treated.total,control.deaths,control.total",
        "Events (drug),N (drug),Events (placebo),N (placebo)",
        "R.1,N.1,R.2,N.2",
        "rt,nt,rc,nc",
        "dtreat,ntreat,dcontrol,ncontrol",
        "x1,t1,x2,t2",
        "f_cases,f_n,m_cases,m_n",
        "Events,Total,Events,Total",
        "strokesAspirin,nAspirin,strokesUsual,nUsual",
        "Surgery (n),Surgery (N),Medical (n),Medical (N)",
        "Robotic,Robotic total,Open,Open total",
        "Intervention,N,Control,N",
        "Steroid deaths,Number on steroid,Deaths on placebo,Placebo number",
        "cases exposed,total cases,controls exposed,total controls",
    ],
)
def test_arms_of_counts(header):
    assert given(first(studies(header, COUNTS)), "events1", "n1", "events2", "n2") == COUNTS


@pytest.mark.parametrize(
    "header",
    [
        "a,b,c,d",
        "TP,FP,FN,TN",
        "n11,n12,n21,n22",
        "Drug Yes,Drug No,Placebo Yes,Placebo No",
        "smoking_yes_ill_yes,smoking_yes_ill_no,smoking_no_ill_yes,smoking_no_ill_no",
    ],
)
def test_the_four_cells_of_a_table(header):
    cells = [[a, n - a, c, m - c] for a, n, c, m in COUNTS]
    assert given(first(studies(header, cells)), "events1", "n1", "events2", "n2") == COUNTS


def test_totals_that_recur_tell_non_events_from_sizes():
    rows = [[a, 100, c, 100] for a, c in ((11, 32), (19, 39), (25, 37), (6, 22))]
    cells = [[a, n - a, c, m - c] for a, n, c, m in rows]
    groups = first(studies("krank_trt,gesund_trt,krank_ctrl,gesund_ctrl", cells))
    assert given(groups, "events1", "n1", "events2", "n2") == rows


def test_codes_of_treatments_are_not_times():
    groups = first(studies("t1,t2,r1,n1,r2,n2", [[1, 2, *row] for row in COUNTS]))
    assert given(groups, "events1", "n1", "events2", "n2") == COUNTS


def test_lopsided_bounds_give_way_to_an_sd():
    groups = first(studies("n,mean,sd,lower,upper", [[20, 2.9, 0.8, 2.55, 3.25], [20, 1.7, 1.5, 1.21, 2.55]]))
    assert groups.sd.tolist() == [0.8, 1.5]


def test_a_bare_t_may_be_a_total_or_a_time():
    offers = question(studies("x,t", [row[:2] for row in COUNTS])).offers
    assert [offer.options["columns"] for offer in offers] == ["events=x,n=t", "events=x,exposure=t"]


def test_an_sd_beside_a_mean_and_a_total_is_first_offered_as_that_of_observations():
    groups = first("Group,Mean gain,Std gain,Large,Total pigs\nA,2.5,0.4,6,25\nB,1.5,0.3,2,14\n")
    assert (groups.n.tolist(), groups.sd.tolist()) == ([25, 14], [0.4, 0.3])


def test_the_control_arm_is_second_wherever_it_stands():
    groups = table(studies("ctrl_dead,ctrl_n,trt_dead,trt_n", COUNTS))
    assert given(groups, "events2", "n2", "events1", "n1") == COUNTS


@pytest.mark.parametrize(
    ("header", "spread"),
    [
        (
            "Experimental mean,Experimental SD,Experimental N,Control mean,Control SD,Control N",
            lambda sd, n: sd,
        ),
        ("M Diet,s Diet,n Diet,M No Diet,s No Diet,n No Diet", lambda sd, n: sd),
        ("TreatMean,TreatSD,TreatN,ControlMean,CtrlSD,ControlN", lambda sd, n: sd),
        ("Treatment,Treatment SD,Treatment n,Control,Control SD,Control n", lambda sd, n: sd),
        ("mean,sd,n,cmean,csd,cn", lambda sd, n: sd),
        ("mean_a,var_a,n_a,mean_b,var_b,n_b", lambda sd, n: sd**2),
        ("mean1,se1,n1,mean2,se2,n2", lambda sd, n: sd / n**0.5),
    ],
)
def test_arms_of_means(header, spread):
    rows = [[a, spread(s, n), n, b, spread(t, m), m] for a, s, n, b, t, m in MEANS]
    assert np.allclose(given(first(studies(header, rows)), "mean1", "sd1", "n1", "mean2", "sd2", "n2"), MEANS)


def test_two_rows_for_each_study():
    rows = "".join(
        f"S{k},placebo,{c},{m},{k}\nS{k},drug {k},{a},{n},{k}\n" for k, (a, n, c, m) in enumerate(COUNTS)
    )
    text = f"study,treatment,r,n,dose\n{rows}S9,placebo,1,9,9\n"
    groups = first(text, covariates="dose")
    assert given(groups, "events1", "n1", "events2", "n2")[:4] == COUNTS
    assert (groups.covariates["dose"].tolist(), groups.observed[4]) == ([0, 1, 2, 3, 9], False)
    with pytest.raises(InputError, match="line 11, column 'treatment': the arm 'x' is a third"):
        table(text + "S0,x,1,9,0\n", columns="arm=treatment,events=r")

    rows = "".join(f"S{k},A,{n},{a},{s}\nS{k},B,{m},{b},{t}\n" for k, (a, s, n, b, t, m) in enumerate(MEANS))
    assert given(first(f"Study,T,N,Mean,SD\n{rows}"), "mean1", "sd1", "n1", "mean2", "sd2", "n2") == MEANS


def test_a_ratio_beside_its_arms_is_no_mean():
    rows = [[a + 1, n, c, m, round((a + 1) / n / (c / m), 2), 0.5] for a, n, c, m in COUNTS]
    for header in ("Events 1,Total 1,Events 2,Total 2,Effect,SE", "dead_a,n_a,dead_b,n_b,RR,SE"):
        assert first(studies(header, rows)).form.name == "arm-counts"


@pytest.mark.parametrize(
    "header", ["Rent,Rent SE", "rent,sd_rent", "logOR,selogOR", "d,vd", "Zr,VZr", "shift,Std. Error"]
)
def test_a_spread_belongs_to_its_estimate(header):
    groups = first(f"Place,Phone Number,Homes,{header}\nA,5550101,310,2.5,0.5\nB,5550188,120,3.5,0.25\n")
    assert groups.mean.tolist() == [2.5, 3.5]


@pytest.mark.parametrize(
    "header",
    [
        "n,r",
        "d,n",
        "Pupils,Passed",
        "patients,relapsed",
        "Population,Tumours",
        "at risk,fell",
        "population,total",
        "Tested,Failed",
        "No. of patients,No. of recurrences",
        "Number of Discharges,Number of Readmissions",
    ],
)
def test_the_smaller_whole_numbers_are_events(header):
    rows = "North,Ash,1070,23\nNorth,Elm,440,12\nSouth,Fir,510,19\nSouth,Oak,1390,2\n"
    assert given(first(f"Country,District,{header}\n{rows}"), "n", "events")[0] == [1070, 23]


def test_a_mean_age_is_not_the_outcome():
    assert first("trial,n,mean age,relapses\nA,40,61.5,3\nB,52,58.1,9\nC,33,64.2,4\n").counted is True


def test_repeated_counts_are_added_up():
    text = "farm,sick,size,period\n1,2,14,1\n1,3,12,2\n2,3,22,1\n2,NA,18,2\n3,0,9,1\n3,1,8,2\n3,1,7,3\n"
    groups = first(text)
    assert (groups.names, given(groups, "events", "n")) == (["1", "2", "3"], [[5, 26], [3, 22], [2, 24]])
    with pytest.raises(InputError, match="line 9"):
        table(text + "3,8,7,4\n", columns="group=farm,events=sick,n=size,repeats=sum")
    with pytest.raises(InputError, match="adds up rows of counts"):
        table("group,mean,se\nA,1,1\nA,2,1\n", columns="repeats=sum")


def test_a_studys_treatments_are_not_taken_as_alike():
    rows = "1,1,A,2,20\n2,1,B,5,21\n3,1,C,9,25\n4,2,A,3,30\n5,2,B,4,31\n6,2,C,8,29\n"
    groups = offered(text := f"id,study,trt,events,n\n{rows}", question(text).offers[0])
    assert (groups.names[:2], list(groups.covariates)) == (["1 A", "1 B"], ["trt=B", "trt=C"])


def test_a_name_joins_two_columns():
    groups = first("author,year,yi,vi\nAsh,1990,1,1\nAsh,1994,2,1\nElm,1990,3,1\n")
    assert groups.names == ["Ash 1990", "Ash 1994", "Elm 1990"]
    assert "Not used" not in groups.reading
    assert table("a,b,y\nx,1,1\nx,1,2\nx,2,4\n", columns="group=a+b,value=y").n.tolist() == [2, 1]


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


def test_an_identifier_is_never_a_value():
    rows = "".join(f"{state},555010{k}{k},0{k}123\n" for k, state in enumerate("AABBCC"))
    error = question(f"State,Phone Number,ZIP\n{rows}")
    assert not error.offers
    assert "'State', 'Phone Number', 'ZIP'" in str(error)
    assert "--columns group=G,mean=M,se=S" in str(error)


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


def test_counts_show_in_their_rate_or_by_rising_together():
    pairs = [(31, 900), (2, 140), (9, 450), (60, 2100), (14, 380), (5, 260), (22, 1200), (1, 75)]
    rows = [f"{'NS'[k % 2]},{n},{x}" for k, (x, n) in enumerate(pairs)]
    rated = [
        f"{row},{1000 * x / n:.1f},{k * 7 % 5},{n + k}"
        for k, (row, (x, n)) in enumerate(zip(rows, pairs, strict=True))
    ]
    for lines in (["side,bids,grants", *rows], ["side,roll,nv,nvr,tier,beds", *rated]):
        assert sum(first("\n".join(lines)).given["events"]) == 144


def test_a_study_called_all_is_kept():
    assert len(first("study,r,n\nPiano,0.4,19\nAll,0.2,97\nBand,0.3,178\n")) == 3


@pytest.mark.parametrize("size", ["1.500", "1\u202f500", "1.5e3", "1500.0"])
def test_counts_are_whole_however_they_are_written(size):
    text = f"trial;dead.t;n.t;dead.c;n.c\nA;3;40;9;41\nB;12;{size};10;148\nC;0;22;4;25\n"
    assert first(text).given["n1"].tolist() == [40, 1500, 22]


def test_a_row_of_headings_above_the_header():
    groups = table("Group,Details,Values\nhospital,operations,deaths\nA,47,0\nB,148,18\n")
    assert given(groups, "events", "n") == [[0, 47], [18, 148]]


def test_two_rows_for_each_year_are_arms():
    rows = "".join(
        f"{1990 + k},{n},{a},east\n{1990 + k},{m},{c},west\n" for k, (a, n, c, m) in enumerate(COUNTS)
    )
    groups = first(f"Year,Births,Deaths,Clinic\n{rows}")
    assert (groups.names[0], given(groups, "events1", "n1", "events2", "n2")) == ("1990", COUNTS)


def test_a_column_of_non_events_shows_which_are_the_events():
    rows = [[a, n - a, n] for a, n, _, _ in COUNTS]
    assert given(first(studies("admit,reject,cv", rows)), "events", "n") == [row[:2] for row in COUNTS]


def test_a_kind_of_group_is_no_reason_to_add_rows_up():
    rows = "".join(f"{'AB'[k % 2]},{a},{n}\n" for k, (a, n, _, _) in enumerate(COUNTS * 2))
    assert len(table(f"design,deaths,n\n{rows}")) == 8


def test_no_exposure_and_no_events_is_no_data():
    groups = table("ship,events,exposure\nA,3,120\nB,0,0\nC,0,40\n")
    assert groups.observed.tolist() == [True, False, True]
    with pytest.raises(InputError, match=r"line 3.*exposure must be above zero"):
        table("ship,events,exposure\nA,3,120\nB,1,0\n")


def test_a_third_arm_is_not_passed_over():
    assert question(studies("r1,n1,r2,n2,r3,n3", [[*row, 1, 30] for row in COUNTS])).offers


def test_a_fault_in_the_likeliest_reading_is_named_and_nothing_far_worse_is_offered():
    error = question("Ames,0.2,0.31\nBell,-0.4,0\nCole,-0.7,0.59\nDunn,0.1,0.2\nEll,-1,1.2\nFox,0.3,0.4\n")
    assert not error.offers
    assert "line 2, group 'Bell': se must be above zero" in str(error)


def test_a_body_weight_is_not_first_offered_as_a_weight():
    groups = first("diet,pens,baseline_weight,gain_mean,gain_sd\nA,9,280.5,1.6,0.1\nB,8,279.1,1.7,0.2\n")
    assert (groups.form.name, groups.n.tolist()) == ("spreads", [9, 8])


def test_an_infinite_df_is_read():
    assert table("diet,emmean,SE,df\nA,2.1,0.06,Inf\nB,2.4,0.05,Inf\n").reading.endswith(
        "degrees of freedom."
    )


def test_a_number_not_affected_is_no_size():
    header = ",".join(
        f"Number{what} {arm}" for arm in ("treated", "control") for what in (" ill", " not ill")
    )
    cells = [[a, n - a, c, m - c] for a, n, c, m in COUNTS]
    assert given(first(studies(header, cells)), "events1", "n1", "events2", "n2") == COUNTS


def test_counts_written_as_fractions():
    rows = [[f"{a}/{n} ({100 * a / n:.1f}%)", f"{c} / {m}"] for a, n, c, m in COUNTS]
    assert given(first(studies("Drug,Placebo", rows)), "events1", "n1", "events2", "n2") == COUNTS
    assert table("dilution,value\n1/2,1\n1/2,2\n1/4,4\n", columns="group=dilution").names == ["1/2", "1/4"]


def test_bounds_under_a_header_with_an_underscore():
    groups = table("trial,HR,CI_90\nA,0.5,0.25-1.00\nB,2,1.00-4.00\n")
    assert given(groups, "lower", "level") == [[0.25, 0.9], [1, 0.9]]


def test_a_study_with_an_empty_arm_has_no_data():
    groups = table(studies("events1,n1,events2,n2", [*COUNTS, [0, 0, 2, 30]]))
    assert groups.observed.tolist() == [True] * 4 + [False]


@pytest.mark.parametrize("header", ["agree,disagree", "reuse,noreuse", "cured,uncured"])
def test_a_negated_header_holds_the_non_events(header):
    rows = [[a, n - a] for a, n, _, _ in COUNTS]
    assert given(first(studies(header, rows)), "events", "n") == [row[:2] for row in COUNTS]


@pytest.mark.parametrize("header", ["effectsize,vareffsize", "effect.size,var.eff.size"])
def test_an_effect_size_does_not_go_without_its_variance(header):
    assert first(studies(f"N,{header}", [[16, 0.5, 0.04], [20, 0.8, 0.09]])).se == pytest.approx([0.2, 0.3])


def test_notes_in_columns_with_no_header():
    groups = table("study,mean,se,,\nA,1,0.5,,\nB,2,0.5,,checked\nC,4,1,see B,\n")
    assert groups.mean.tolist() == [1, 2, 4]
    assert groups.reading.endswith("Not used: columns 4, 5.")


def test_a_score_with_no_spread_gives_way_to_arms():
    rows = [[k % 2 + 3.5, n + m, a, n, c, m] for k, (a, n, c, m) in enumerate(COUNTS)]
    assert given(first(studies("score,ni,ai,n1i,ci,n2i", rows)), "events1", "n1", "events2", "n2") == COUNTS


@pytest.mark.parametrize("role", ["group", "value"])
def test_a_role_that_was_refused_is_not_implied(role):
    with pytest.raises(InputError):
        table("feed,mass\na,1.5\na,2.5\nb,4\nb,3\n", columns=f"{role}=")


def test_a_response_beside_its_total_is_a_count():
    rows = "".join(f"{c},{m},placebo,{k}\n{a},{n},drug,{k}\n" for k, (a, n, c, m) in enumerate(COUNTS))
    assert given(first(f"Response,Total,Drug,Site\n{rows}"), "events1", "n1", "events2", "n2") == COUNTS


@pytest.mark.parametrize("header", ["", "koulu,koko,keskiarvo,hajonta\n"])
def test_three_columns_with_no_known_header_are_n_mean_and_sd(header):
    groups = first(f"{header}A,10,2.9,3.1\nB,12,1.6,2.9\nC,25,0.4,3.3\nD,7,-1.2,2.2\n")
    assert given(groups, "n", "mean", "sd")[0] == [10, 2.9, 3.1]


def test_bounds_with_no_header_show_by_their_centre():
    groups = first("A,5.1,3.14,7.06\nB,4.2,3.22,5.18\nC,6.5,4.54,8.46\n")
    assert groups.se == pytest.approx([1, 0.5, 1], abs=1e-3)


def test_a_padded_title_is_no_header():
    text = "Details,Values,,,\n" + studies("dead_trt,n_trt,dead_ctrl,n_ctrl", COUNTS)
    assert given(table(text), "events1", "n1", "events2", "n2") == COUNTS


def test_arms_after_treatment_come_before_those_at_baseline():
    arm = "pre_mean_{0},pre_sd_{0},post_mean_{0},post_sd_{0},n_{0}"
    rows = [[20.5, 4.5, *row[:3], 20.25, 3.5, *row[3:]] for row in MEANS]
    groups = first(studies(f"{arm.format('int')},{arm.format('con')}", rows))
    assert given(groups, "mean1", "sd1", "n1", "mean2", "sd2", "n2") == MEANS


def test_two_arms_with_one_column_of_sizes():
    groups = first(studies("mean_exp,sd_exp,n,mean_ctrl,sd_ctrl", [row[:5] for row in MEANS]))
    assert given(groups, "mean1", "sd1", "n1", "mean2", "sd2", "n2") == [[*r[:5], r[2]] for r in MEANS]


def test_players_are_not_added_up_into_teams():
    rows = "Ash,BOS,120,150\nBay,LAL,80,130\nCox,BOS,300,340\nDee,NYK,20,31\n"
    assert first(f"Player,Team,FTM,FTA\n{rows}").names == ["Ash", "Bay", "Cox", "Dee"]


def test_days_are_an_exposure():
    groups = first(studies("Bed days,CDI count", [[30 * n, a] for a, n, _, _ in COUNTS]))
    assert given(groups, "events", "exposure")[0] == [3, 1200]


def test_trials_are_not_the_groups_where_they_count_up_within_subjects():
    rows = "".join(f"{s},{t},{400 + 7 * s + t * t}.5\n" for s in (1, 2, 3) for t in range(1, 7))
    assert first(f"Subject,Trial,RT\n{rows}").n.tolist() == [6, 6, 6]


def test_an_s_beside_a_mean_is_not_passed_over():
    assert first(studies("xbar,s,size", [row[:3] for row in MEANS])).sd.tolist() == [3, 2, 5]


@pytest.mark.parametrize("header", ["mean,l,u", "ES,L,U"])
def test_u_beside_l_is_a_bound(header):
    assert table(studies(header, [[5, 3.04, 6.96], [4, 3.02, 4.98]])).se == pytest.approx([1, 0.5], abs=1e-4)


@pytest.mark.parametrize("header", ["B19013_001E,B19013_001M", "Mass (g),2σ"])
def test_margins_by_the_custom_of_a_field(header):
    offer = question(studies(header, [[62660, 4834], [64346, 2377], [36422, 2884]])).offers[0]
    assert offer.roles == {0: "group", 1: "mean", 2: "margin"}


def test_an_estimate_whose_bounds_are_centred_on_logs_is_a_ratio():
    rows = [[1.5, 0.9, 2.5], [0.8, 0.5, 1.28], [2.1, 1.2, 3.68]]
    for text in (
        studies("estimate,lower,upper", rows),
        studies("estimate,lower,upper,se", [[*row, 0.25] for row in rows]),
        studies("Cases,Total,OR,Lower,Upper", [[40, 100, *row] for row in rows]),
    ):
        assert given(first(text), "ratio", "lower", "upper") == rows


def test_lopsided_bounds_are_taken_by_their_width_only_if_that_is_said():
    text = studies("mean,lower,upper", [[0.05, 0.016, 0.114], [0.41, 0.31, 0.506], [0.9, 0.82, 0.95]])
    groups = offered(text, question(text).offers[0])
    assert groups.se[:2] == pytest.approx([0.025, 0.05], abs=1e-5)
    assert "by their width alone" in groups.reading
    with pytest.raises(InputError, match=r"line 5.*outside"):
        table(text + "S3,0.7,0.1,0.2\n", columns="bounds=width")


def test_bounds_may_have_fewer_places_than_their_estimate():
    assert len(table(studies("mean,lower,upper", [[0.379, 0.24, 0.51], [-0.103, -0.64, 0.44]]))) == 2


def test_a_header_with_another_meaning_is_not_offered_as_events():
    offers = question(studies("d,n1,n2", [[0.3, 20, 22], [0.5, 30, 31], [0.1, 50, 50]])).offers
    assert all("events" not in offer.roles.values() for offer in offers)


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


@pytest.mark.parametrize("header", ["{} (mean ± SD)", "{} mean (SD)", "{}"])
def test_arms_whose_cells_hold_a_mean_and_an_sd(header):
    rows = [[n, f"{a} ± {s}", m, f"{b} ± {t}"] for a, s, n, b, t, m in MEANS]
    groups = first(studies(f"N drug,{header.format('Drug')},N placebo,{header.format('Placebo')}", rows))
    assert given(groups, "mean1", "sd1", "n1", "mean2", "sd2", "n2") == MEANS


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


def test_a_table_of_frequencies():
    rows = "".join(
        f"{k},{arm},success,{x}\n{k},{arm},failure,{size - x}\n"
        for k, (a, n, c, m) in enumerate(COUNTS, 1)
        for arm, x, size in (("drug", a, n), ("control", c, m))
    )
    assert given(first(f"center,treatment,outcome,count\n{rows}"), "events1", "n1", "events2", "n2") == COUNTS


def test_doses_are_no_bounds():
    groups = first("Control,Low dose,High dose\n4.1,4.8,6.3\n5.5,4.1,5.1\n5.1,4.4,5.5\n")
    assert groups.names == ["Control", "Low dose", "High dose"]


def test_a_score_between_a_lower_and_a_higher_estimate():
    rows = [[733, 12.5, 10.6, 14.7, ""], [52, 16, 12.5, 20.3, 1], [347, 16.7, 14, 19.8, ""]]
    groups = first(studies("Denominator,Score,Lower Estimate,Higher Estimate,Footnote", rows))
    assert groups.mean.tolist() == [12.5, 16, 16.7]


def test_arms_whose_names_are_shortened_in_some_headers():
    rows = [[n, m, n + m, a, s, b, t] for a, s, n, b, t, m in MEANS]
    groups = first(studies("N_Sup,N_Con,N_Tot,Mass_Supplement,SD_Supplement,Mass_Control,SD_Control", rows))
    assert given(groups, "mean1", "sd1", "n1", "mean2", "sd2", "n2") == MEANS


def test_an_sd_whose_header_lacks_its_means_unit():
    assert first(studies("mean_iron_ngml,sd_iron,n", [row[:3] for row in MEANS])).sd.tolist() == [3, 2, 5]


def test_an_author_of_two_studies_with_two_arms_each():
    rows = "".join(
        f"{k},Ash,drug,{a},{n}\n{k},Ash,control,{c},{m}\n" for k, (a, n, c, m) in enumerate(COUNTS)
    )
    groups = first(f"study_id,author,kind,events,n\n{rows}")
    assert given(groups, "events1", "n1", "events2", "n2") == COUNTS


def test_a_note_beyond_the_last_column():
    assert len(table("study,mean,se\nA,1,0.5\nB,2,0.5\n,,,see the paper\n")) == 2


@pytest.mark.parametrize("estimate", ["Beta", "lnRR", "MD"])
def test_an_estimate_comes_before_the_cases_that_describe_its_study(estimate):
    rows = [[n, a, 0.1 * a - 0.35, 0.25] for a, n, _, _ in COUNTS]
    assert first(studies(f"N,Cases,{estimate},SE", rows)).se.tolist() == [0.25] * 4


def test_counts_come_before_the_proportion_that_follows_from_them():
    rows = [[n, a, round(a / n, 4), 0.02] for a, n, _, _ in COUNTS]
    assert table(studies("N,Cases,Proportion,SE", rows)).counted is True


def test_a_few_whole_events_are_no_correlations():
    assert given(first(studies("r,n", [[2, 40], [1, 50], [0, 30]])), "events", "n")[0] == [2, 40]


def test_a_weight_is_not_offered_as_an_error():
    assert not question(studies("Effect,Weight", [[0.2, 25.2], [0.4, 11.1], [0.1, 63.7]])).offers
