"""Whole studies: groups against size, costs, and the promise made of the integrated interval."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from partialpool.core import InputError, plan, plan_from_pilot, pool, read
from partialpool.core.planning.search import smallest

TENTHS = st.integers(1, 40).map(lambda k: Fraction(k, 10))
QUANTITIES = st.sampled_from(["group", "mean", "difference"])
KNOWN = {"tau2": 2.25, "sigma2": 4, "variance": 0.25}


def variance_of(quantity, tau2, sigma2, n, groups):
    se2 = sigma2 / n
    shrinkage = se2 / (se2 + tau2)
    own = se2 * (1 - shrinkage)
    return {"group": own + se2 * shrinkage / groups, "mean": (tau2 + se2) / groups, "difference": 2 * own}[
        quantity
    ]


def affordable(quantity, money, per_group, per_observation):
    for groups in range(1 + (quantity == "difference"), int(money / (per_group + per_observation)) + 1):
        for n in range(1, int((money / groups - per_group) / per_observation) + 1):
            yield n, groups, groups * (per_group + per_observation * n)


@given(st.integers(0, 10**6), st.integers(0, 10**6), st.none() | st.integers(0, 10**7))
def test_the_search_finds_the_first_from_any_start(first, most, near):
    assert smallest(lambda k: k >= first, 0, most, near) == (first if first <= most else None)


@given(QUANTITIES, TENTHS, TENTHS, st.integers(2, 20), st.integers(0, 30), st.integers(1, 4))
def test_the_cheapest_design_is_that_of_an_exhaustive_search(quantity, tau2, sigma2, goal, per_group, each):
    goal = Fraction(goal, 20)
    found = plan(
        tau2=tau2, sigma2=sigma2, variance=goal, for_=quantity, cost_group=per_group, cost_observation=each
    )
    enough = [
        (cost, -groups, n)
        for n, groups, cost in affordable(quantity, Fraction(found.cost), per_group, each)
        if variance_of(quantity, tau2, sigma2, n, groups) <= goal
    ]
    assert (found.cost, -found.groups, found.n) == min(enough)


@given(QUANTITIES, TENTHS, TENTHS, st.integers(80, 300), st.integers(0, 30), st.integers(1, 4))
def test_money_buys_the_most_precise_design(quantity, tau2, sigma2, money, per_group, each):
    found = plan(
        tau2=tau2, sigma2=sigma2, for_=quantity, budget=money, cost_group=per_group, cost_observation=each
    )
    designs = affordable(quantity, Fraction(money), per_group, each)
    assert found.cost <= money
    assert found.variance == float(
        min(variance_of(quantity, tau2, sigma2, n, groups) for n, groups, _ in designs)
    )


@given(TENTHS, TENTHS, st.integers(1, 10**6), st.integers(1, 10**6))
def test_a_mean_on_the_boundary_is_not_rounded_up(tau2, sigma2, n, groups):
    known = {"tau2": tau2, "sigma2": sigma2, "variance": (tau2 + sigma2 / n) / groups, "for_": "mean"}
    assert (plan(**known, size=n).groups, plan(**known, groups=groups).n) == (groups, n)


def test_a_target_out_of_reach_gives_the_floor_and_what_would_do():
    few = plan(**KNOWN, for_="mean", groups=9)
    assert (few.n, few.floor, few.groups_needed, few.n_needed) == (None, 0.25, 10, 16)
    small = plan(**KNOWN, size=8)
    assert (small.groups, small.n_needed, small.floor) == (None, 15, pytest.approx(9 / 22))


def test_an_icc_stands_for_the_two_variances():
    found = plan(icc=0.2, total_sd=10, sd=2)
    assert (found.tau2, found.sigma2, found.n, found.design_effect) == (20, 80, 16, 4)
    with pytest.raises(InputError, match="cannot be used with τ² or σ²"):
        plan(icc=0.2, total_sd=10, sigma2=3, sd=2)


def half_width(fit, quantity):
    if quantity == "group":
        return fit.integrated.width[0] / 2
    return (fit.mu if quantity == "mean" else fit.compare("1", "2").difference).integrated.width / 2


@pytest.mark.parametrize(
    ("quantity", "goal", "options"),
    [
        ("group", 1, {"groups": 8}),
        ("difference", 2, {"groups": 5, "prior": "half-normal:2"}),
        ("mean", 1.2, {"size": 4, "estimate_sigma": True}),
    ],
)
def test_planned_studies_keep_their_assurance_when_run_through_pool(quantity, goal, options):
    planned = plan(tau2=0.73, sigma2=16, half_width=goal, for_=quantity, assurance=0.8, **options)
    random, assured = np.random.default_rng(77), planned.integrated

    def met(n, groups):
        rows = random.normal(random.normal(0, 0.73**0.5, (groups, 1)), 4, (groups, n))
        noise = {"sd": rows.std(axis=1, ddof=1)} if "estimate_sigma" in options else {"sigma2": 16}
        fit = pool(rows.mean(axis=1), n=n, prior=options.get("prior", "flat"), **noise)
        return half_width(fit, quantity) <= goal

    assert 0.8 <= assured.probability < 0.87
    for design, promised in ((assured[:2], assured.probability), (planned.design, planned.probability)):
        assert np.mean([met(*design) for _ in range(1000)]) == pytest.approx(promised, abs=0.045)


def test_a_pilots_doubt_about_tau_reaches_the_simulated_studies(data):
    fit = pool(read(data / "dyestuff_summaries.csv"))
    pilot = plan_from_pilot(fit, for_="mean", half_width=20, size=5, assurance=0.8)
    at_plugin = plan(
        tau2=fit.tau.plugin**2, sigma2=fit.sigma2, for_="mean", half_width=20, size=5, assurance=0.8
    )
    assert at_plugin.groups < at_plugin.integrated.groups < pilot.groups <= pilot.integrated.groups
    tau, sigma = pilot.truths(*np.random.default_rng(1).random((2, 20_000)))
    assert np.median(tau) == pytest.approx(fit.tau.median, rel=0.02)
    assert np.quantile(sigma, 0.975) == pytest.approx(fit.components["sigma"].upper, rel=0.02)
    met = 1.959964**2 * (tau**2 + sigma**2 / 5) / pilot.groups <= 400
    assert met.mean() == pytest.approx(pilot.chance_at(5, pilot.groups), abs=0.01)


def test_the_command(command):
    line = "plan --tau2 0.73 --sigma2 16 --half-width 1 --groups 8 --assurance 0.8"
    answer = command.json(line)
    assert (answer["n"], answer["integrated"]["n"]) == (44, 56)
    assert answer["probability"] == pytest.approx(0.39, abs=0.02)
    grid = command.json("plan --tau2 1,2.25 --sigma2 4 --variance 1,0.5,0.25")
    assert [each["n"] for each in grid["plans"]] == [0, 4, 12, 3, 7, 15]
    assert "2.25 3 7 15" in " ".join(command("plan --tau2 1,2.25 --sigma2 4 --variance 1,0.5,0.25").split())
    assert "third list" in command("plan --tau2 1,2 --sigma2 3,4 --variance 1,2", status=2)
    assert "separators" in command("plan --tau2 1,000 --sigma2 4 --variance 1", status=2)


def test_a_prior_far_from_the_truth_still_gives_an_answer():
    assert plan(tau2=1e40, sigma2=2, variance=0.3, groups=3, level=0.5, prior="half-normal:0.01").integrated.n
