import math
import re
from pathlib import Path

import numpy as np
import pytest
from designs import SCHOOLS, SCHOOLS_SE, raw_rows
from scipy import stats
from slow_route import DenseRows

from partialpool.core import InputError, explain, observations, pool, prior_sensitivity, ranks


def test_variance_parts_sum_to_the_integrated_variance():
    group, value, covariates = raw_rows()
    for fit in (pool(SCHOOLS, se=SCHOOLS_SE), pool(observations(group, value, covariates), effects=True)):
        assert sum(fit.variance_parts) == pytest.approx(fit.integrated.sd**2, rel=1e-8)


def test_nothing_is_computed_until_asked_for():
    fit = pool(SCHOOLS, se=SCHOOLS_SE)
    assert fit.integrated.lower.shape == (8,)
    assert not {"tau", "mu", "notes", "alarms"} & vars(fit).keys()
    assert not fit._pooling.model.methods._plugins


@pytest.mark.parametrize(
    ("groups", "mean", "variance"), [(3, False, False), (4, True, False), (5, True, True)]
)
def test_moments_that_do_not_exist_are_infinite(groups, mean, variance):
    fit = pool(SCHOOLS[:groups], se=SCHOOLS_SE[:groups])
    assert math.isfinite(fit.tau.mean) == mean
    assert math.isfinite(fit.mu.integrated.sd) == math.isfinite(fit.new_group.integrated.sd) == variance
    assert np.isfinite(fit.integrated.sd).all()
    assert math.isfinite(fit.compare("1", "2").difference.integrated.sd)


def test_an_improper_posterior_gives_the_raw_t_interval():
    fit = pool([1, 4], n=[3, 4], sd=[1, 1])
    assert fit.integrated.upper == pytest.approx([1, 4] + stats.t.ppf(0.975, 5) / np.sqrt([3, 4]))
    assert fit.compare("2", "1").probability_greater == pytest.approx(stats.t.cdf(3 / np.sqrt(7 / 12), 5))
    assert fit.mu.integrated.upper == fit.tau.median == math.inf
    assert "half-normal" in fit.notes[0].text


def test_a_given_mu_holds_for_every_method():
    fit = pool(SCHOOLS, se=SCHOOLS_SE, mu=0, tau2=25)
    assert fit.mu.integrated.parts() == (0, 0, 0, 0)
    assert fit.known.sd**2 == pytest.approx(1 / (1 / 25 + 1 / SCHOOLS_SE**2))
    assert fit.plugin.sd**2 == pytest.approx(fit.conditional_variance)


def test_a_group_without_data_is_a_new_group_and_changes_no_other():
    full, gapped = pool(SCHOOLS, se=SCHOOLS_SE), pool([np.nan, *SCHOOLS], se=[np.nan, *SCHOOLS_SE])
    assert gapped.integrated.at(0).parts() == pytest.approx(full.new_group.integrated.parts())
    assert gapped.integrated.lower[1:] == pytest.approx(full.integrated.lower)


def test_a_given_mu_is_exact_with_covariates():
    fit = pool(SCHOOLS[:4], se=SCHOOLS_SE[:4], covariates={"x": [1, 2, 4.1, 3]}, mu=0)
    assert fit.mu.integrated.parts() == (0, 0, 0, 0)


def test_a_masked_value_is_missing():
    assert observations("aab", np.ma.array([1, 99, 3], mask=[0, 1, 0])).mean.tolist() == [1, 3]


def test_own_sd_is_a_standard_error_for_each_group():
    own = pool([1, 5, 2, 9], n=[4, 9, 4, 16], sd=[2, 3, 1, 8], own_sd=True)
    assert own.integrated.lower == pytest.approx(pool([1, 5, 2, 9], se=[1, 1, 0.5, 2]).integrated.lower)


def test_missing_values_are_not_counted():
    groups = observations("aabbbc", [1, 2, None, 3, 5, np.nan])
    assert groups.n.tolist() == [2, 2, 0]
    assert "2 of the rows" in groups.notes[-1].text


def test_dersimonian_laird_survives_one_overwhelming_group():
    y, se = np.array([0, 5, -4, 9.0]), np.array([1e-9, 1, 1, 1])
    assert pool(y, se=se, estimator="dl").tau.plugin ** 2 == pytest.approx((122 - 3) / 6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"se": [1, 1]}, "length 2"),
        ({"se": [1, 0, 1]}, "group '2'.*above zero"),
        ({"n": [1, 2.5, 3], "sigma2": 1}, "whole number"),
        ({"n": [1, 1, 1]}, "every group has one observation"),
        ({"n": 3, "sd": 0}, "nothing varies"),
        ({"se": 1, "names": "aba"}, "repeats"),
        ({"se": 1, "level": 95}, "give 0.95"),
        ({"se": 1, "prior": "half-normal"}, "needs a scale"),
        ({"se": [1, 1e-30, 1]}, "1e20"),
        ({"se": 1, "covariates": {"a": [1, 2, 4], "b": [2, 4, 8]}}, "'b' is collinear with 'a'"),
        ({"se": 1, "covariates": {"a": [0.1, 0.1, 0.1]}}, "'a' is collinear with the mean"),
        ({"se": 1, "covariates": {"a": [1, None, 2]}}, "group '2': covariate 'a' is missing"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        pool([1, 2, 3], **arguments)


def test_probabilities_and_ranks_agree_with_brute_force():
    group, value, covariates = raw_rows()
    fit = pool(observations(group, value, {"dose": covariates["dose"]}), at="own", equal_sd=True)
    draws = DenseRows(group, value, covariates["dose"]).draws(100_000, np.random.default_rng(2))
    assert fit.above(10).groups == pytest.approx((draws > 10).mean(axis=0), abs=0.006)
    assert fit.compare("0", "3").probability_greater == pytest.approx(
        (draws[:, 0] > draws[:, 3]).mean(), abs=0.006
    )
    brute, ours = stats.rankdata(-draws, axis=1), ranks(fit)
    assert (np.abs(ours.expected - brute.mean(axis=0)) < 4.5 * ours.expected_se + 1e-3).all()
    assert ours.highest == pytest.approx((brute == 1).mean(axis=0), abs=0.015)
    assert np.abs([ours.lower, ours.upper] - np.quantile(brute, [0.025, 0.975], axis=0)).max() <= 1
    assert (ranks(fit).expected == ours.expected).all()


def test_the_prior_matters_with_few_groups_and_not_with_many():
    random = np.random.default_rng(1)
    assert "hardly matters" in prior_sensitivity(pool(random.normal(0, 2, 200), se=1)).verdict
    few = prior_sensitivity(pool(SCHOOLS[:3], se=SCHOOLS_SE[:3] * 2))
    assert few.verdict.startswith("The prior matters:")
    assert prior_sensitivity(pool(3 * SCHOOLS, se=SCHOOLS_SE)).verdict.startswith(
        "The prior matters a little:"
    )
    assert not few.priors[0].shift.any()


def test_the_trace_against_tau_is_the_known_interval():
    why = explain(pool(SCHOOLS, se=SCHOOLS_SE), "1")
    known = pool(SCHOOLS, se=SCHOOLS_SE, tau2=why.tau[9] ** 2).known
    assert why.given_tau.at(9).parts() == pytest.approx(known.at(0).parts())
    assert np.trapezoid(why.integrated_density, why.x) == pytest.approx(0.99, abs=0.002)


def test_a_fit_shows_its_documented_names_alone():
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text("utf-8")
    fit = pool(events=[1, 4, 9, 2], n=20)
    for name in (name for name in dir(fit) if not name.startswith("_")):
        assert re.search(rf"`{name}\b", page)
        assert hasattr(fit, name)
    assert not hasattr(fit, "likelihood")
