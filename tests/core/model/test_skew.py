"""Data whose spreads move with their means, and intervals that move smoothly with the data."""

import json

import numpy as np
import pytest
from awkward_data import DESIGNS, about_one, coverage_of, hedges_g, skewed_rows
from scipy import special, stats

from partialpool.core import observations, pool
from partialpool.core.scenario import storage
from partialpool.core.scenario.scenario import Scenario
from partialpool.core.scenario.sheet import Sheet


@pytest.mark.parametrize("design", DESIGNS.values(), ids=list(DESIGNS))
def test_the_promise_is_kept(design):
    groups, centres = coverage_of(design, 120)
    assert 0.91 < groups < 0.995
    assert centres > 0.88


def test_symmetric_rows_with_unequal_spreads_are_not_called_skewed():
    random, sd = np.random.default_rng(1), np.array([3, 0.3, 1, 2, 0.5, 1.5, 0.4, 2.5])
    rows = random.normal(random.normal(3, 0.3, 8)[:, None], sd[:, None], (8, 60))
    fit = pool(observations(np.arange(8).repeat(60), rows.ravel()))
    assert fit.integrated_se == pytest.approx(sd / np.sqrt(60), rel=0.25)
    assert "skewed" not in dict(fit.notes)["spreads-unequal"]


def test_in_skewed_data_no_group_takes_less_than_one_sigma_or_than_its_own():
    fit = skewed_rows(np.random.default_rng(1))[0]
    one_sigma = np.sqrt(np.mean(fit.groups.sd**2) / 20)
    assert fit.integrated_se.min() == pytest.approx(one_sigma)
    assert fit.integrated_se[fit.groups.sd.argmax()] > 1.3 * one_sigma
    assert fit.mu.integrated.estimate == pytest.approx(fit.groups.mean.mean())


def test_skewness_is_pooled_over_groups_and_counts_repeats():
    value, group = np.random.default_rng(1).gamma(2, size=24).round(), np.arange(3).repeat(8)
    z = stats.skew(value.reshape(3, 8), axis=1).sum() / np.sqrt(3 * 6 * 6 / (9 * 11))
    assert observations(group, value).skewness_z == pytest.approx(z)
    cells, repeats = np.unique([group, value], axis=1, return_counts=True)
    assert observations(*cells, repeats=repeats).skewness_z == pytest.approx(z)


def test_the_skew_of_rows_outlives_them():
    random = np.random.default_rng(4)
    rows = observations(
        np.arange(6).repeat(30), about_one(random, 1.2, 180) + random.normal(0, 9, 6).repeat(30)
    )
    expected, sheet = pool(rows).integrated.upper, Sheet.of(rows)
    assert pool(rows.mean, n=rows.n, sd=rows.sd).integrated.upper != pytest.approx(expected, rel=1e-3)
    edited = Scenario(sheet=sheet.with_cells(0, [0], [["renamed"]]))
    version_2 = json.loads(storage.dumps(Scenario(sheet=sheet))) | {"partialpool": 2}
    del version_2["skewness_z"]
    for text in (storage.dumps(edited), json.dumps(version_2)):
        assert storage.loads(text.encode()).fit().integrated.upper == pytest.approx(expected)


def test_hedges_g_is_weighted_at_the_common_effect():
    fit = hedges_g(np.random.default_rng(1))[0]
    excess = (special.gamma(4) / special.gamma(3.5) / 2) ** 2 * 8 / 6
    common = np.sqrt(excess * 2 / 5 + (excess - 1) * fit.groups.mean.mean() ** 2)
    assert fit.integrated_se == pytest.approx(np.maximum(common, fit.se))
    as_known = pool(fit.groups.mean, se=fit.se)
    assert fit.plugin.upper == pytest.approx(as_known.plugin.upper)
    assert pool(fit.groups, df=np.inf).integrated.upper == pytest.approx(as_known.integrated.upper)


@pytest.mark.parametrize(
    ("n", "sds"), [(2, [0, *np.geomspace(1e-5, 60, 150)]), (6, np.geomspace(0.1, 12, 150))]
)
def test_intervals_move_smoothly_with_an_sd(n, sds):
    fits = [pool([3, 0, 0.5, -0.5, 1, 0.2], n=n, sd=[sd, 2, 2, 2, 2, 2]) for sd in sds]
    widths = np.array([fit.integrated.width for fit in fits])
    assert {fit._pooling.model.noise.kind for fit in fits} == {"equal", "unequal"}
    assert np.abs(np.diff(np.log(widths), axis=0)).max() < 0.2
    assert n > 2 or widths[:, 0].min() > 4
