"""Tables whose headers we do not know, read at once or by the first offer."""

import pytest
from tables import COUNTS, MEANS, first, given, offered, question, studies, table

from partialpool.core import InputError


def test_lopsided_bounds_give_way_to_an_sd():
    groups = first(studies("n,mean,sd,lower,upper", [[20, 2.9, 0.8, 2.55, 3.25], [20, 1.7, 1.5, 1.21, 2.55]]))
    assert groups.sd.tolist() == [0.8, 1.5]


def test_a_bare_t_may_be_a_total_or_a_time():
    offers = question(studies("x,t", [row[:2] for row in COUNTS])).offers
    assert [offer.options["columns"] for offer in offers] == ["events=x,n=t", "events=x,exposure=t"]


def test_an_sd_beside_a_mean_and_a_total_is_first_offered_as_that_of_observations():
    groups = first("Group,Mean gain,Std gain,Large,Total pigs\nA,2.5,0.4,6,25\nB,1.5,0.3,2,14\n")
    assert (groups.n.tolist(), groups.sd.tolist()) == ([25, 14], [0.4, 0.3])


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


def test_an_identifier_is_never_a_value():
    rows = "".join(f"{state},555010{k}{k},0{k}123\n" for k, state in enumerate("AABBCC"))
    error = question(f"State,Phone Number,ZIP\n{rows}")
    assert not error.offers
    assert "'State', 'Phone Number', 'ZIP'" in str(error)
    assert "--columns group=G,mean=M,se=S" in str(error)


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


def test_a_fault_in_the_likeliest_reading_is_named_and_nothing_far_worse_is_offered():
    error = question("Ames,0.2,0.31\nBell,-0.4,0\nCole,-0.7,0.59\nDunn,0.1,0.2\nEll,-1,1.2\nFox,0.3,0.4\n")
    assert not error.offers
    assert "line 2, group 'Bell': se must be above zero" in str(error)


def test_a_body_weight_is_not_first_offered_as_a_weight():
    groups = first("diet,pens,baseline_weight,gain_mean,gain_sd\nA,9,280.5,1.6,0.1\nB,8,279.1,1.7,0.2\n")
    assert (groups.form.name, groups.n.tolist()) == ("spreads", [9, 8])


@pytest.mark.parametrize("header", ["agree,disagree", "reuse,noreuse", "cured,uncured"])
def test_a_negated_header_holds_the_non_events(header):
    rows = [[a, n - a] for a, n, _, _ in COUNTS]
    assert given(first(studies(header, rows)), "events", "n") == [row[:2] for row in COUNTS]


@pytest.mark.parametrize("header", ["effectsize,vareffsize", "effect.size,var.eff.size"])
def test_an_effect_size_does_not_go_without_its_variance(header):
    assert first(studies(f"N,{header}", [[16, 0.5, 0.04], [20, 0.8, 0.09]])).se == pytest.approx([0.2, 0.3])


@pytest.mark.parametrize("role", ["group", "value"])
def test_a_role_that_was_refused_is_not_implied(role):
    with pytest.raises(InputError):
        table("feed,mass\na,1.5\na,2.5\nb,4\nb,3\n", columns=f"{role}=")


@pytest.mark.parametrize("header", ["", "koulu,koko,keskiarvo,hajonta\n"])
def test_three_columns_with_no_known_header_are_n_mean_and_sd(header):
    groups = first(f"{header}A,10,2.9,3.1\nB,12,1.6,2.9\nC,25,0.4,3.3\nD,7,-1.2,2.2\n")
    assert given(groups, "n", "mean", "sd")[0] == [10, 2.9, 3.1]


def test_bounds_with_no_header_show_by_their_centre():
    groups = first("A,5.1,3.14,7.06\nB,4.2,3.22,5.18\nC,6.5,4.54,8.46\n")
    assert groups.se == pytest.approx([1, 0.5, 1], abs=1e-3)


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


def test_doses_are_no_bounds():
    groups = first("Control,Low dose,High dose\n4.1,4.8,6.3\n5.5,4.1,5.1\n5.1,4.4,5.5\n")
    assert groups.names == ["Control", "Low dose", "High dose"]


def test_a_score_between_a_lower_and_a_higher_estimate():
    rows = [[733, 12.5, 10.6, 14.7, ""], [52, 16, 12.5, 20.3, 1], [347, 16.7, 14, 19.8, ""]]
    groups = first(studies("Denominator,Score,Lower Estimate,Higher Estimate,Footnote", rows))
    assert groups.mean.tolist() == [12.5, 16, 16.7]


@pytest.mark.parametrize("estimate", ["Beta", "lnRR", "MD"])
def test_an_estimate_comes_before_the_cases_that_describe_its_study(estimate):
    rows = [[n, a, 0.1 * a - 0.35, 0.25] for a, n, _, _ in COUNTS]
    assert first(studies(f"N,Cases,{estimate},SE", rows)).se.tolist() == [0.25] * 4


def test_counts_come_before_the_proportion_that_follows_from_them():
    rows = [[n, a, round(a / n, 4), 0.02] for a, n, _, _ in COUNTS]
    assert table(studies("N,Cases,Proportion,SE", rows)).counted is True
    assert table(studies("N,Cases,Proportion,SE", rows[:2])).counted is True
    assert first(studies("n_trials,n_correct,posterior_mean,std_err", rows)).counted is True


def test_a_few_whole_events_are_no_correlations():
    assert given(first(studies("r,n", [[2, 40], [1, 50], [0, 30]])), "events", "n")[0] == [2, 40]


def test_a_weight_is_not_offered_as_an_error():
    assert not question(studies("Effect,Weight", [[0.2, 25.2], [0.4, 11.1], [0.1, 63.7]])).offers


def test_a_trial_that_numbers_the_replicates_is_no_group():
    rows = "".join(f"{part},{trial},{50 + part + trial / 8}\n" for part in range(1, 9) for trial in (1, 2, 3))
    assert first(f"Part,Trial,Measurement\n{rows}").n.tolist() == [3] * 8


@pytest.mark.parametrize(
    "header",
    ["No. positive,No. examined", "Deaths at 30 days,Patients", "Sum of Readmitted,Count of PatientID"],
)
def test_events_out_of_n_in_long_words(header):
    rows = [row[:2] for row in COUNTS]
    assert given(first(studies(header, rows)), "events", "n") == rows


def test_a_mean_of_zeros_and_ones_gives_way_to_its_sum():
    rows = [[a, n, a / n] for a, n, _, _ in COUNTS]
    assert first(studies("sum,count,mean", rows)).counted is True


def test_a_relative_sd_is_not_passed_over():
    assert first(studies("n,Mean,RSD (%)", [[7, 50, 6], [5, 40, 5]])).sd.tolist() == [3, 2]


def test_the_census_bureaus_margins_are_first_offered_at_90_percent():
    groups = first("GEOID,NAME,estimate,moe\n1002,Ash,51101,1644.854\n1004,Elm,47042,3289.707\n")
    assert groups.se == pytest.approx([1000, 2000])


@pytest.mark.parametrize(("header", "se"), [("Uncertainty (k=2)", 0.49), ("+/- (95%)", 0.5), ("±", 0.98)])
def test_an_uncertainty_at_a_stated_level_is_a_margin(header, se):
    groups = first(studies(f"Lead,{header}", [[7.89, 0.98], [8.09, 0.39], [8.2, 0.5]]))
    assert groups.se[0] == pytest.approx(se, abs=1e-4)


def test_a_trial_of_true_and_false_names_no_sets():
    rows = "".join(f"{a},{n},{k < 3}\n" for k, (a, n, _, _) in enumerate(COUNTS))
    assert len(first(f"defects,size,trial\n{rows}")) == 4
