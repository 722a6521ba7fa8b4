"""Two arms of groups, unequal sizes, and rates."""

import numpy as np
import pytest
from planned_trials import share_succeeding
from scipy import stats

from partialpool.core import InputError, plan, plan_from_pilot, pool
from partialpool.core.model.normal import studies
from partialpool.core.model.normal.pooled import Pooled
from partialpool.core.model.priors import Prior
from partialpool.core.planning import studies as planning_studies

COSTS = {"cost_group": 200, "cost_observation": 10}
NORMAL = {"tau2": 0.05, "sigma2": 0.95}


@pytest.mark.parametrize(
    ("detect", "sd", "icc", "size", "groups"),
    # Published output of Stata's `power twomeans`. The first is an example of Ahn, Heo and Zhang's (2015).
    [(1.1, 3.67, 0.025, 20, 13), (0.1, 1, 0.1, 40, 193)],
)
def test_published_trials(detect, sd, icc, size, groups):
    assert plan(detect=detect, total_sd=sd, icc=icc, size=size).groups == groups


@pytest.mark.parametrize(("rate", "change"), [(0.2, 0.1), (0.06, -0.02), (0.9, -0.15)])
@pytest.mark.parametrize("power", [0.8, 0.9])
def test_two_rates_take_the_usual_size_times_the_design_effect(rate, change, power):
    z, other = stats.norm.ppf([0.975, power]).sum(), rate + change
    people = z**2 * (rate * (1 - rate) + other * (1 - other)) / change**2 * (1 + 29 * 0.03)
    assert plan(rate=rate, icc=0.03, detect=change, power=power, size=30).groups == np.ceil(people / 30)


def test_both_arms_are_paid_for():
    found = plan(**NORMAL, for_="arms", half_width=0.2, **COSTS)
    enough = [
        2 * groups * (200 + 10 * n)
        for groups in range(1, 80)
        for n in range(1, 80)
        if 1.959964**2 * 2 * (0.05 + 0.95 / n) / groups <= 0.04
    ]
    assert found.cost == min(enough) == 2 * found.groups * (200 + 10 * found.n)


@pytest.mark.parametrize("cv", [0.3, 0.8, 2])
def test_unequal_sizes_take_the_mean_weight(cv):
    weight = stats.gamma(cv**-2, scale=20 * cv**2).expect(lambda n: n / (5 * n + 95))
    found = plan(tau2=5, sigma2=95, for_="mean", sd=0.25, size=20, size_cv=cv)
    assert found.variance == pytest.approx(1 / (found.groups * weight), rel=1e-3)
    assert found.if_equal.groups == 156 < found.groups


def test_a_pilot_supplies_its_own_sizes_and_rate():
    fit = pool(events=[4, 30, 9, 55, 21, 12], n=[40, 160, 70, 210, 90, 30])
    pilot = plan_from_pilot(fit, for_="mean", half_width=0.05, size=50)
    rate, plugin = fit.mu.integrated.estimate, pilot.plugin
    assert plugin.dependence.size_cv == 0.71
    assert 1.959964 * plugin.variance**0.5 * rate * (1 - rate) == pytest.approx(0.048, abs=0.002)
    equal = plan_from_pilot(fit, for_="mean", half_width=0.05, size=50, size_cv=0)
    assert equal.plugin.groups == plugin.if_equal.groups
    assert plugin.groups < equal.groups < pilot.groups


@pytest.mark.parametrize(
    "asked",
    [
        NORMAL | {"detect": 0.8, "estimate_sigma": True, "size": 11},
        NORMAL | {"for_": "arms", "half_width": 0.3, "size_cv": 0.8, "size": 20},
        {"rate": 0.1, "icc": 0.05, "detect": 0.25, "size": 12, "size_cv": 0.5},
        {"rate": 0.02, "tau2": 0.3, "for_": "mean", "half_width": 0.02, "size": 10},
    ],
    ids=["power", "unequal", "two rates", "rare events"],
)
def test_raw_studies_succeed_as_often_as_promised(asked):
    second = plan(**asked).integrated
    assert share_succeeding(asked, second[:2], 300) == pytest.approx(second.probability, abs=0.06)


@pytest.mark.parametrize(
    "asked",
    [
        {"for_": "mean", "half_width": 1, "estimate_sigma": True},
        {"for_": "arms", "sd": 1, "size_cv": 1, "prior": "jeffreys"},
        {"for_": "group", "half_width": 1, "prior": "half-cauchy:0.1", "estimate_sigma": True},
        {"for_": "difference", "variance": 1},
    ],
)
@pytest.mark.parametrize("groups", [6, 60])
def test_the_short_cut_gives_the_intervals_that_a_fit_does(asked, groups, monkeypatch):
    def reached():
        return plan(**NORMAL, **asked, groups=groups)._studies.reached(8, groups)

    quick = reached()
    monkeypatch.setattr(studies, "roughly", lambda integral, for_sd: Pooled.over(integral))
    assert np.quantile(np.abs(quick / reached() - 1), 0.95) < 0.015


@pytest.mark.parametrize("quantity", ["mean", "group"])
@pytest.mark.parametrize(
    ("groups", "n", "prior"),
    [(1, 2, "half-normal:1"), (2, 3, "half-cauchy:1"), (3, 2, "flat"), (4, 3, "jeffreys")],
)
def test_the_short_cut_holds_where_little_is_known_of_sigma(groups, n, prior, quantity, monkeypatch):
    random, df = np.random.default_rng(1), groups * (n - 1)
    between = random.chisquare(max(groups - 1, 1), 12) * (groups > 1)
    noise = studies.Noise(1.0, random.chisquare(df, 12), df)
    model = studies.of_equal_groups(groups, 1 / n, np.sqrt(between / 2), between, noise)

    def widths():
        return studies.integrated(model, quantity, Prior.parse(prior), 0.95, for_sd=False).width

    quick = widths()
    monkeypatch.setattr(studies, "roughly", lambda integral, for_sd: Pooled.over(integral))
    assert quick == pytest.approx(widths(), rel=0.015)


@pytest.mark.parametrize("asked", [NORMAL | {"detect": 0.5}, NORMAL | {"for_": "mean", "half_width": 0.3}])
def test_the_guided_search_is_nearly_as_good_as_the_exhaustive_one(asked, monkeypatch):
    guided = plan(**asked, **COSTS).integrated
    monkeypatch.setattr(
        planning_studies,
        "guided",
        lambda scope, error, goal, _, near: scope.solve(lambda *design: error(*design) <= goal, error, near),
    )
    assert guided.cost <= 1.03 * plan(**asked, **COSTS).integrated.cost


def test_counts_per_exposure():
    fit = pool(events=[4, 30, 9, 25, 21, 12], exposure=[4, 12, 7.5, 21, 9, 3])
    pilot = plan_from_pilot(fit, detect=-0.8, size=5)
    assert pilot.simulates_counts
    assert pilot.plugin.groups < pilot.integrated.groups < 5 * pilot.plugin.groups


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"rate": 0.8, "icc": 0.1, "detect": 0.3}, "cannot rise by 0.3; give less than 0.2"),
        ({"rate": 0.1, "icc": 0.1, "detect": -0.1}, "cannot fall by 0.1"),
        ({"rate": 0.1, "icc": 0.1, "total_sd": 1, "detect": 0.1}, "a total sd, which it sets"),
        (NORMAL | {"detect": 1, "for_": "mean"}, "plan for arms"),
        (NORMAL | {"sd": 1, "power": 0.9}, "goes with a difference to detect"),
        (NORMAL | {"detect": 1, "assurance": 0.9}, "give the power"),
        (NORMAL | {"sd": 1, "size_cv": 0.5}, "for the mean or for arms"),
    ],
)
def test_refusals(asked, cause):
    with pytest.raises(InputError, match=cause):
        plan(**asked, size=10)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (
            "--icc 0.05 --total-sd 1 --for arms --size 20 --half-width 0.2",
            "19 groups of 20 in each arm (38 groups",
        ),
        ("--rate 0.2 --tau2 0.17 --for mean --size 20 --half-width 0.05", "It takes 19 groups of 20"),
        ("--rate 0.2 --tau2 0.17 --sd 0.2", "in a group's value on the log-odds scale"),
        ("--rate 0.2 --icc 0.05 --detect 0.1 --groups 5", "at least 15 groups in each arm"),
        (
            "--tau2 1 --sigma2 4 --for difference --sd 1",
            "two single groups; for two arms of groups, plan for arms",
        ),
        ("--icc 0.05 --total-sd 10 --for mean --size 20 --size-cv 0.8 --half-width 0.5", "cost 16% more"),
        ("--icc 0.05 --rate 0.2 --detect 0.1 --power 0.8,0.9 --size 20", "groups in each arm"),
    ],
)
def test_what_the_command_says(line, said, command):
    assert said in " ".join(command(f"plan {line}").split())
