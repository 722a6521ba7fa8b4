"""Two arms under any headers, read at once or by the first offer."""

import numpy as np
import pytest
from tables import COUNTS, MEANS, first, given, question, studies, table

from partialpool.core import InputError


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
        "Cases in vaccinated,Vaccinated,Cases in unvaccinated,Unvaccinated",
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
        "vacc_ill,vacc_well,unvacc_ill,unvacc_well",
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


def test_two_rows_for_each_year_are_arms():
    rows = "".join(
        f"{1990 + k},{n},{a},east\n{1990 + k},{m},{c},west\n" for k, (a, n, c, m) in enumerate(COUNTS)
    )
    groups = first(f"Year,Births,Deaths,Clinic\n{rows}")
    assert (groups.names[0], given(groups, "events1", "n1", "events2", "n2")) == ("1990", COUNTS)


def test_a_third_arm_is_not_passed_over():
    assert question(studies("r1,n1,r2,n2,r3,n3", [[*row, 1, 30] for row in COUNTS])).offers


def test_a_number_not_affected_is_no_size():
    header = ",".join(
        f"Number{what} {arm}" for arm in ("treated", "control") for what in (" ill", " not ill")
    )
    cells = [[a, n - a, c, m - c] for a, n, c, m in COUNTS]
    assert given(first(studies(header, cells)), "events1", "n1", "events2", "n2") == COUNTS


def test_a_study_with_an_empty_arm_has_no_data():
    groups = table(studies("events1,n1,events2,n2", [*COUNTS, [0, 0, 2, 30]]))
    assert groups.observed.tolist() == [True] * 4 + [False]


def test_a_score_with_no_spread_gives_way_to_arms():
    rows = [[k % 2 + 3.5, n + m, a, n, c, m] for k, (a, n, c, m) in enumerate(COUNTS)]
    assert given(first(studies("score,ni,ai,n1i,ci,n2i", rows)), "events1", "n1", "events2", "n2") == COUNTS


def test_a_response_beside_its_total_is_a_count():
    rows = "".join(f"{c},{m},placebo,{k}\n{a},{n},drug,{k}\n" for k, (a, n, c, m) in enumerate(COUNTS))
    assert given(first(f"Response,Total,Drug,Site\n{rows}"), "events1", "n1", "events2", "n2") == COUNTS


def test_arms_after_treatment_come_before_those_at_baseline():
    arm = "pre_mean_{0},pre_sd_{0},post_mean_{0},post_sd_{0},n_{0}"
    rows = [[20.5, 4.5, *row[:3], 20.25, 3.5, *row[3:]] for row in MEANS]
    groups = first(studies(f"{arm.format('int')},{arm.format('con')}", rows))
    assert given(groups, "mean1", "sd1", "n1", "mean2", "sd2", "n2") == MEANS


def test_two_arms_with_one_column_of_sizes():
    groups = first(studies("mean_exp,sd_exp,n,mean_ctrl,sd_ctrl", [row[:5] for row in MEANS]))
    assert given(groups, "mean1", "sd1", "n1", "mean2", "sd2", "n2") == [[*r[:5], r[2]] for r in MEANS]


@pytest.mark.parametrize("header", ["{} (mean ± SD)", "{} mean (SD)", "{}"])
def test_arms_whose_cells_hold_a_mean_and_an_sd(header):
    rows = [[n, f"{a} ± {s}", m, f"{b} ± {t}"] for a, s, n, b, t, m in MEANS]
    groups = first(studies(f"N drug,{header.format('Drug')},N placebo,{header.format('Placebo')}", rows))
    assert given(groups, "mean1", "sd1", "n1", "mean2", "sd2", "n2") == MEANS


def test_a_table_of_frequencies():
    rows = "".join(
        f"{k},{arm},success,{x}\n{k},{arm},failure,{size - x}\n"
        for k, (a, n, c, m) in enumerate(COUNTS, 1)
        for arm, x, size in (("drug", a, n), ("control", c, m))
    )
    assert given(first(f"center,treatment,outcome,count\n{rows}"), "events1", "n1", "events2", "n2") == COUNTS


def test_arms_whose_names_are_shortened_in_some_headers():
    rows = [[n, m, n + m, a, s, b, t] for a, s, n, b, t, m in MEANS]
    groups = first(studies("N_Sup,N_Con,N_Tot,Mass_Supplement,SD_Supplement,Mass_Control,SD_Control", rows))
    assert given(groups, "mean1", "sd1", "n1", "mean2", "sd2", "n2") == MEANS


def test_an_author_of_two_studies_with_two_arms_each():
    rows = "".join(
        f"{k},Ash,drug,{a},{n}\n{k},Ash,control,{c},{m}\n" for k, (a, n, c, m) in enumerate(COUNTS)
    )
    groups = first(f"study_id,author,kind,events,n\n{rows}")
    assert given(groups, "events1", "n1", "events2", "n2") == COUNTS


def test_two_rows_of_headings_with_a_last_column_named_above():
    rows = "".join(f"S{k},{','.join(map(str, row))},Peru\n" for k, row in enumerate(MEANS))
    groups = table(f"Study,Intervention,,,Control,,,Country\n,Mean,SD,N,Mean,SD,N,\n{rows}")
    assert given(groups, "mean1", "sd1", "n1", "mean2", "sd2", "n2") == MEANS
    assert groups.reading.endswith("Not used: column 'Country'.")
