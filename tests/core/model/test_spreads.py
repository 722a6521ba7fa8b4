import numpy as np
import pytest
from designs import raw_rows
from scipy import special, stats

from partialpool.core import coverage, explain, observations, plan_from_pilot, pool, ranks

N = np.array([5, 8, 4, 12, 6, 9, 7])
MEANS = np.array([1.0, 3, -2, 0.5, 4, 1.5, 2])
AGREEING = np.array([2.0, 2.3, 1.7, 2.1, 1.9, 2.4, 1.8])
DIFFERING = np.array([0.5, 4, 0.8, 2, 6, 1, 0.7])


def rows_with(sd):
    """Raw rows with exactly these summaries."""
    values = [
        mean + spread * stats.zscore(np.arange(n) % 3 + np.arange(n) % 2, ddof=1)
        for n, mean, spread in zip(N, MEANS, sd, strict=True)
    ]
    return observations(np.repeat(np.arange(N.size), N), np.concatenate(values))


@pytest.mark.parametrize(("sd", "model"), [(AGREEING, "equal"), (DIFFERING, "unequal")])
def test_the_same_data_give_the_same_answer_in_every_form(sd, model):
    se = sd / np.sqrt(N)
    first, *others = (
        pool(MEANS, n=N, sd=sd),
        pool(MEANS, n=N, se=se),
        pool(MEANS, se=se, df=N - 1),
        pool(rows_with(sd)),
    )
    for fit in others:
        assert np.array(fit.integrated.parts()) == pytest.approx(np.array(first.integrated.parts()))
        assert fit.raw.upper == pytest.approx(first.raw.upper)
        assert fit.above(1).groups == pytest.approx(first.above(1).groups)
        assert ranks(fit).expected == pytest.approx(ranks(first).expected, abs=0.03)
        assert f"spreads-{model}" in dict(fit.notes)
    assert plan_from_pilot(others[0], sd=0.5).n == plan_from_pilot(first, sd=0.5).n


def test_the_plugin_and_the_old_answers_are_kept():
    se, known = DIFFERING / np.sqrt(N), pool(MEANS, se=DIFFERING / np.sqrt(N))
    assert pool(MEANS, n=N, se=se).plugin.upper == pytest.approx(known.plugin.upper)
    assert pool(MEANS, n=N, se=se, df=np.inf).integrated.upper == pytest.approx(known.integrated.upper)
    one_sigma = pool(MEANS, n=N, sd=np.sqrt(np.average(DIFFERING**2, weights=N - 1)))
    assert pool(MEANS, n=N, sd=DIFFERING).plugin.upper == pytest.approx(one_sigma.plugin.upper)
    assert pool(MEANS, n=N, sd=DIFFERING, equal_sd=True).integrated.upper == pytest.approx(
        one_sigma.integrated.upper
    )


def test_the_moderated_variances_are_smyths():
    df, s2 = 6, DIFFERING**2
    logs = np.log(s2) - special.digamma(df / 2) + np.log(df / 2)
    moderated = pool(MEANS, n=df + 1, sd=DIFFERING)._pooling.model.likelihood.spreads.moderated
    d0, s02 = moderated.prior_df[0], moderated.prior_variance[0]
    assert special.polygamma(1, d0 / 2) == pytest.approx(logs.var(ddof=1) - special.polygamma(1, df / 2))
    assert np.log(s02) == pytest.approx(logs.mean() + special.digamma(d0 / 2) - np.log(d0 / 2))
    assert moderated.variance[0] == pytest.approx((d0 * s02 + df * s2) / (d0 + df))


def test_the_test_of_equal_variances_is_bartletts():
    samples = [np.random.default_rng(k).normal(0, 1 + k / 20, 40) for k in range(8)]
    fit = pool(observations(np.repeat(np.arange(8), 40), np.concatenate(samples)))
    assert fit._pooling.model.likelihood.spreads.p_equal == pytest.approx(
        stats.bartlett(*samples).pvalue, rel=1e-3
    )


def test_groups_of_one_and_an_sd_of_zero_borrow_their_spread():
    fit = pool([*MEANS, 1, 1], n=[*N, 1, 4], sd=[*DIFFERING, np.nan, 0])
    assert fit._pooling.model.noise.kind == "unequal"
    assert "sd-zero" in [note.code for note in fit.notes]
    assert fit.integrated_se[-1] == pytest.approx(np.sqrt(fit.sigma2 / 4), rel=0.2)
    assert (fit.integrated.width[-2:] > fit.integrated.width[0]).all()


@pytest.mark.parametrize("df", [1, 3, 30])
def test_known_and_estimated_errors_mix(df):
    fit = pool([1, 2, 3, 4], se=[1, 1, 1, 2], df=[np.inf, np.nan, np.inf, df])
    assert fit.raw.width / 2 == pytest.approx([*[stats.norm.ppf(0.975)] * 3, 2 * stats.t.ppf(0.975, df)])
    assert fit.integrated.width[3] > pool([1, 2, 3, 4], se=[1, 1, 1, 2]).integrated.width[3]


def test_standard_errors_and_sds_mix():
    se = DIFFERING / np.sqrt(N)
    mixed = pool(MEANS, n=N, se=np.where(N > 6, se, np.nan), sd=np.where(N > 6, np.nan, DIFFERING))
    assert mixed.integrated.upper == pytest.approx(pool(MEANS, n=N, se=se).integrated.upper)


def test_spreads_are_taken_about_the_covariates_slopes():
    group, value, covariates = raw_rows(sizes=(6, 8, 1, 5, 9))
    z = np.eye(5)[group]
    x = np.column_stack([z, covariates["dose"]])
    hat = x @ np.linalg.pinv(x)
    leftovers = observations(group, value, covariates).within.leftovers
    assert pytest.approx(np.array([(value - hat @ value) ** 2 @ z, (1 - np.diag(hat)) @ z])) == leftovers.T


@pytest.mark.parametrize(("n", "unequal"), [(3, 0), (5, 0.7)])
def test_the_promise_is_kept_where_known_errors_would_break_it(n, unequal):
    random, hits = np.random.default_rng(5), []
    for _ in range(300):
        sigma = np.exp(unequal * random.standard_normal(10)) / np.sqrt(n)
        truth, se = random.normal(0, n**-0.5, 10), sigma * np.sqrt(random.chisquare(n - 1, 10) / (n - 1))
        means = random.normal(truth, sigma)
        found = [pool(means, se=se, df=df).integrated.at(se.argmin()) for df in (n - 1, np.inf)]
        hits.append([each.lower <= truth[se.argmin()] <= each.upper for each in found])
    estimated, as_known = np.mean(hits, axis=0)
    assert estimated > 0.9 > 0.87 > as_known


def test_coverage_simulates_the_files_own_spreads():
    def noisiest(**options):
        result = coverage(pool(MEANS, n=N, sd=DIFFERING, **options), tau=2, datasets=600)
        assert result.se.argmax() == 4
        return result.runs[0].methods["integrated"].by_group[4]

    assert noisiest() > 0.88 > 0.8 > noisiest(equal_sd=True)


def test_why_gives_the_share_of_the_spreads():
    few, many = (explain(pool(MEANS, se=DIFFERING / 2, df=df), "1") for df in (4, 4000))
    assert few.from_spreads / few.integrated.sd**2 > 0.15
    assert many.from_spreads / many.integrated.sd**2 < 0.001
    assert explain(pool(MEANS, se=DIFFERING), "1").from_spreads == 0


def test_variance_components_match_brute_force():
    n, random = 4, np.random.default_rng(1)
    found = pool(MEANS, n=n, sd=2).components
    # With equal sizes, σ² and τ² + σ²/n are independent scaled inverse χ², but for the flat prior on τ.
    sigma2 = 4 * 21 / random.chisquare(21, 1_000_000)
    total = 6 * MEANS.var(ddof=1) / random.chisquare(5, sigma2.size)
    sigma2, total = sigma2[total > sigma2 / n], total[total > sigma2 / n]
    tau2 = total - sigma2 / n
    for name, values in (("sigma", np.sqrt(sigma2)), ("icc", tau2 / (tau2 + sigma2))):
        shares = [np.average(values < end, weights=np.sqrt(total / tau2)) for end in found[name][1:]]
        assert shares == pytest.approx([0.5, 0.025, 0.975], abs=0.002)


def test_components_where_sigma_is_given_or_unequal():
    fit = pool(MEANS, n=N, sigma2=4)
    assert fit.components["sigma"] == (2, 2, 2, 2)
    assert fit.components["icc"].upper == pytest.approx(fit.tau.upper**2 / (fit.tau.upper**2 + 4))
    unequal, equal = (
        pool(MEANS, n=N, sd=DIFFERING, equal_sd=flag).components["sigma"] for flag in (False, True)
    )
    assert unequal.lower < equal.lower < equal.upper < unequal.upper
    assert "sigma" not in pool(MEANS, se=1).components
