"""Two arms, and counts with covariates, against dense grids and against metafor, lme4 and SciPy."""

import numpy as np
import pandas as pd
import pytest
from dense_counts import DenseCounts, error, log_likelihood
from scipy import special, stats

from partialpool.core import InputError, check, coverage, explain, pool, prior_sensitivity, ranks, read
from partialpool.core.model.grid import many_datasets
from partialpool.core.scenario import storage
from partialpool.core.scenario.scenario import as_scenario

FORMS = {
    "proportion": ("events", "n"),
    "rate": ("events", "exposure"),
    "or": ("events1", "n1", "events2", "n2"),
    "rr": ("events1", "n1", "events2", "n2"),
    "irr": ("events1", "exposure1", "events2", "exposure2"),
}
MAGNESIUM = [
    (1, 40, 2, 36), (9, 135, 23, 135), (2, 200, 7, 200), (1, 48, 1, 46),
    (10, 150, 8, 148), (1, 59, 9, 56), (1, 25, 3, 23), (90, 1159, 118, 1157),
]  # fmt: skip


def fit_of(measure, rows, x=None, **options):
    table = pd.DataFrame(rows, columns=FORMS[measure])
    if x is not None:
        table["dose"], options["covariates"] = x, "dose"
    return pool(table, measure=measure if len(FORMS[measure]) == 4 else None, **options)


def random_rows(measure, seed):
    random = np.random.default_rng(seed)
    count, risk = random.integers(7, 12), random.choice([0.05, 0.1, 0.3])
    x, (n1, n2) = random.normal(size=count), random.integers(15, 150, (2, count))
    theta = 0.3 * x + random.uniform(0, 0.6) * random.normal(size=count)
    first, second = random.binomial(n1, special.expit(special.logit(risk) + theta)), random.binomial(n2, risk)
    return np.column_stack([first, n1, second, n2])[:, : len(FORMS[measure])], x


def errors(measure, rows, x, method):
    fit = fit_of(measure, rows, x, prior="half-normal:1")
    forward, slope = special.logit if measure == "proportion" else np.log, fit.coefficients.get("dose")
    dense = DenseCounts(
        [log_likelihood(measure, *row) for row in rows],
        x,
        (slope[method].estimate, 8 * slope[method].sd) if slope else (0, 0),
        fit.tau.plugin if method == "plugin" else None,
    )
    found = [
        *((dense.groups[j], getattr(fit, method).at(j)) for j in range(len(rows))),
        (dense.mu, fit.mu[method]),
        (dense.new, fit.new_group[method]),
    ]
    found = [error(mass, forward(each.lower), forward(each.upper)) for mass, each in found]
    return found + (
        [error(dense.slope, slope[method].lower, slope[method].upper, dense.slopes)] if slope else []
    )


@pytest.mark.parametrize("method", ["plugin", "integrated"])
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("measure", ["or", "rr", "irr"])
def test_two_arms_agree_with_dense_grids(measure, seed, method):
    assert max(errors(measure, random_rows(measure, seed)[0], None, method)) < 0.005


@pytest.mark.parametrize("method", ["plugin", "integrated"])
@pytest.mark.parametrize(("seed", "measure"), list(enumerate(FORMS)))
def test_a_covariate_agrees_with_dense_grids(seed, measure, method):
    assert max(errors(measure, *random_rows(measure, seed), method)) < 0.02


@pytest.mark.parametrize(("seed", "thinning", "events", "allowed"), [(12, 1, 24, 0.02), (11, 0.2, 5, 0.07)])
def test_a_covariate_with_few_events(seed, thinning, events, allowed):
    rows, x = random_rows("proportion", seed)
    rows[:, :1] = np.random.default_rng(seed).binomial(rows[:, :1], thinning)
    assert rows[:, 0].sum() == events
    assert max(errors("proportion", rows, x, "integrated")) < allowed


AWKWARD = [(0, 30, 0, 30), (25, 25, 20, 20), (12, 12, 7, 15), (0, 40, 5, 9), (3, 5, 60, 400), (9, 60, 14, 60)]


@pytest.mark.parametrize("measure", ["or", "rr"])
def test_no_events_only_events_and_unequal_arms(measure):
    assert max(errors(measure, AWKWARD, None, "integrated")) < 0.02
    fit = fit_of(measure, AWKWARD, prior="half-normal:1")
    assert fit.integrated.at(0).parts() == pytest.approx(fit.new_group.integrated.parts())
    assert "silent-groups" in [note.code for note in fit.notes]


@pytest.mark.parametrize("measure", ["or", "rr", "irr"])
def test_arms_of_a_million_agree_with_the_normal_approximation(measure):
    rows = [(events, 10**6, 200_000, 10**6) for events in (180_000, 199_000, 210_000, 205_000, 190_000)]
    exact, normal = fit_of(measure, rows), fit_of(measure, rows, as_normal=True)
    for method in ("raw", "plugin", "integrated"):
        assert getattr(exact, method).lower == pytest.approx(getattr(normal, method).lower, abs=2e-5)
    assert exact.tau.plugin == pytest.approx(normal.tau.plugin, rel=1e-3)


def test_the_magnesium_trials_agree_with_metafor():
    fit = fit_of("or", MAGNESIUM)
    # rma.glmm(model = "CM.EL"); then rma on escalc's values.
    assert fit.tau.estimate("ml") == pytest.approx(0.3974, abs=2e-3)
    assert fit_of("or", MAGNESIUM, as_normal=True).mu.integrated.estimate == pytest.approx(0.52, abs=5e-3)


@pytest.mark.parametrize("row", [*AWKWARD[2:], (400, 3000, 700, 3100), (1, 10**6, 3, 10)])
def test_raw_intervals_are_exact(row):
    a, n1, c, n2 = row
    expected = stats.contingency.odds_ratio([[a, n1 - a], [c, n2 - c]]).confidence_interval()
    assert fit_of("or", [row]).raw.at(0).parts()[2:] == pytest.approx(tuple(expected), rel=1e-4)
    share = np.array(stats.binomtest(a, a + c).proportion_ci())
    assert fit_of("irr", [row]).raw.at(0).parts()[2:] == pytest.approx(
        share / (1 - share) * n2 / n1, rel=1e-6
    )
    # The melded interval just excludes 1 at the level at which Fisher's one-sided test rejects.
    smaller = a * n2 < c * n1
    p = stats.fisher_exact([[a, n1 - a], [c, n2 - c]], "less" if smaller else "greater").pvalue
    if p > 1e-6:
        melded = fit_of("rr", [row], level=1 - 2 * p).raw.at(0)
        assert (melded.upper if smaller else melded.lower) == pytest.approx(1, abs=5e-3)


def test_a_level_with_no_events_is_refused_by_name():
    counts = {"events": [0, 0, 5, 9, 3, 7], "n": [20] * 6}
    with pytest.raises(InputError, match="site = 'east' had no events"):
        pool(**counts, covariates={"site": ["east"] * 2 + ["north", "west"] * 2})
    with pytest.raises(InputError, match=r"'dose' separates .*\(1, 2\)"):
        pool(**counts, covariates={"dose": [1, 2, 3, 3, 3, 3]})
    # Groups with no events on both sides bound the slope between them.
    assert np.isfinite(
        pool(**counts, covariates={"dose": [1, 5, 3, 3, 3, 3]}).coefficients["dose"].integrated.width
    )


def test_single_trials_take_covariates_that_describe_their_group():
    random = np.random.default_rng(1)
    rows = pd.DataFrame({"group": np.arange(8).repeat(30), "value": random.binomial(1, 0.4, 240)})
    rows["dose"], rows["age"] = rows.group % 3 * 0.1, random.normal(size=240)
    summed = pool(
        events=rows.groupby("group").value.sum().to_numpy(),
        n=[30] * 8,
        covariates={"dose": np.arange(8) % 3 * 0.1},
    )
    assert pool(rows.drop(columns="age"), covariates="dose").integrated.lower == pytest.approx(
        summed.integrated.lower
    )
    with pytest.raises(InputError, match="expected events"):
        pool(rows, covariates="age")
    rows["arm"] = ["treated", "control"] * 120
    assert list(pool(rows.drop(columns="age"), columns="arm=arm", covariates="dose").coefficients) == [
        "(intercept)",
        "dose",
    ]


@pytest.mark.parametrize("measure", FORMS)
def test_what_follows_a_fit_with_a_covariate_that_says_nothing(measure):
    """Each group comes twice, once at each value, so the answers are nearly those without it."""
    rows = np.tile(random_rows(measure, 5)[0], (6, 1))
    x, options = np.arange(len(rows)) < len(rows) / 2, {"tau2": 0.2}
    plain, adjusted = fit_of(measure, rows, **options), fit_of(measure, rows, x * 1.0, **options)
    assert adjusted.covariate_tests[0].p == pytest.approx(1, abs=1e-3)
    assert adjusted.heterogeneity.q == pytest.approx(plain.heterogeneity.q, rel=1e-3)
    threshold = plain.mu.known.estimate
    assert adjusted.above(threshold).groups == pytest.approx(plain.above(threshold).groups, abs=0.02)
    assert ranks(adjusted).expected == pytest.approx(ranks(plain).expected, abs=0.03 * len(rows))
    ours, theirs = adjusted.compare("1", "2"), plain.compare("1", "2")
    assert ours.probability_greater == pytest.approx(theirs.probability_greater, abs=0.01)
    assert ours.ratio.known.parts() == pytest.approx(theirs.ratio.known.parts(), rel=0.02)
    assert ours.difference.known.lower == pytest.approx(theirs.difference.known.lower, abs=0.02)


@pytest.mark.parametrize("covariate", [False, True])
@pytest.mark.parametrize("measure", FORMS)
def test_outliers_priors_and_coverage(measure, covariate):
    rows, x = random_rows(measure, 3)
    rows, x = np.tile(rows, (2, 1)), np.tile(x, 2) if covariate else None
    rows[0] = [900, 1000, 2, 1000][: rows.shape[1]]
    fit = fit_of(measure, rows, x)
    assert [finding.groups for finding in check(fit).findings if finding.alarm] == [("1",)]
    apart, rest = fit_of(measure, rows, x, apart="1"), fit_of(measure, rows[1:], x if x is None else x[1:])
    assert apart.integrated.lower == pytest.approx([apart.raw.lower[0], *rest.integrated.lower])
    assert (apart.side[0], ranks(apart).expected[0]) == (1, pytest.approx(1, abs=0.01))
    assert apart.compare("1", "2").probability_greater > 0.999
    assert len(prior_sensitivity(rest).to_frame()) > len(rows) - 2
    assert explain(rest, "1").integrated.sd == pytest.approx(rest.integrated.sd[0])
    known = coverage(rest, tau=[0.4], datasets=25).runs[0].methods["known"]
    assert 0.9 < known.coverage < 0.99


@pytest.mark.parametrize(
    ("measure", "covariate", "prior"),
    [
        ("proportion", False, "flat"),
        ("rate", True, "half-normal:1"),
        ("or", False, "jeffreys"),
        ("rr", True, "flat"),
    ],
)
def test_datasets_fitted_together_agree_with_those_fitted_alone(measure, covariate, prior, monkeypatch):
    rows, x = random_rows(measure, 10)
    fit, calls, together = (
        fit_of(measure, rows, x if covariate else None, prior=prior),
        [],
        many_datasets.fitted_together,
    )
    monkeypatch.setattr(many_datasets, "fitted_together", lambda *given: calls.append(1) or together(*given))
    quick = coverage(fit, tau=[0.3], datasets=20).runs[0]
    monkeypatch.setattr(many_datasets, "suits", lambda *_: False)
    plain = coverage(fit, tau=[0.3], datasets=20).runs[0]
    assert calls
    for name, method in plain.methods.items():
        ours = quick.methods[name]
        assert (ours.mean_width, ours.rmse) == pytest.approx((method.mean_width, method.rmse), rel=3e-3), name
        assert ours.coverage == pytest.approx(method.coverage, abs=0.011)


def test_subgroups_and_tests_agree_with_metafor(data):
    """rma(yi, vi, mods = ~ alloc + ablat), with predict and anova."""
    trials = pd.read_csv(data / "bcg_arms.csv")
    trials["alloc"] = ["random"] * 4 + ["alternate"] * 2 + ["random"] * 3 + ["systematic"] * 4
    trials["ablat"] = [44, 55, 42, 52, 13, 44, 19, 13, 27, 42, 18, 33, 33]
    fit = pool(trials, covariates=["alloc", "ablat"], as_normal=True)
    assert [each.level for each in fit.subgroups] == ["alternate", "random", "systematic"]
    assert [each.centre.plugin.lower for each in fit.subgroups] == pytest.approx(
        [0.27374, 0.27881, 0.34906], rel=1e-3
    )
    assert [(test.df, test.statistic) for test in fit.covariate_tests] == [
        (2, pytest.approx(1.14702, rel=1e-3)),
        (1, pytest.approx(10.38239, rel=1e-3)),
    ]
    assert fit.heterogeneity[:2] == (pytest.approx(24.32811, rel=1e-4), 9)


def test_a_scenario_keeps_its_subgroups_and_its_approximation(command, data, tmp_path):
    trials = pd.DataFrame(MAGNESIUM, columns=FORMS["or"]).assign(size=list("sssslsll"))
    for as_normal in (False, True):
        groups = read(trials, covariates="size", as_normal=as_normal)
        (path := tmp_path / f"{as_normal}.json").write_text(storage.dumps(as_scenario(groups)), "utf-8")
        saved = command.json(f"pool {path}")["subgroups"]
        assert [(each["level"], each["integrated"]["lower"]) for each in saved] == [
            (each.level, pytest.approx(each.centre.integrated.lower)) for each in pool(groups).subgroups
        ]
    assert command.json(f"pool {tmp_path}/False.json --as-normal")["subgroups"] == saved


def test_ratios_too_far_apart_are_refused():
    assert fit_of("irr", [[1, 1e-30, 3, 41], [9, 52, 12, 50], [4, 9, 2, 11]]).integrated.upper[1] < 2
    with pytest.raises(InputError, match="too far apart to pool"):
        fit_of("irr", [[1, 1e-99, 3, 41], [9, 52, 12, 50], [0, 9, 2, 11]]).plugin.at(0)
