from dataclasses import replace

import numpy as np
import pytest
from designs import SIZES, raw_rows

from partialpool.core import coverage, observations, pool
from partialpool.core.model.normal.methods import Methods
from partialpool.core.vocabulary import ESTIMATORS


def test_the_eight_group_design():
    run = coverage(n=SIZES, sigma2=16, tau=1, datasets=8000).runs[0]
    plugin = run.methods["plugin_moment"]
    assert plugin.coverage == pytest.approx(0.785, abs=0.011)
    assert plugin.width_ratio_by_group[0] == pytest.approx(1.46, abs=0.03)
    assert plugin.se > 1.5 * plugin.naive_se
    assert run.methods["integrated"].coverage == pytest.approx(0.951, abs=0.004)
    assert run.methods["integrated"].rmse < run.methods["complete"].rmse < run.methods["raw"].rmse
    assert run.zero_share["moment"] == pytest.approx(0.312, abs=0.02)


def test_an_estimated_sigma_is_estimated_in_the_simulation():
    methods = coverage(n=[2] * 6, sigma2=1, estimate_sigma=True, tau=3, datasets=1500).runs[0].methods
    assert methods["raw"].coverage == pytest.approx(0.95, abs=0.012)
    assert methods["integrated"].coverage == pytest.approx(0.947, abs=0.015)
    assert methods["plugin_reml"].coverage == pytest.approx(0.90, abs=0.02)


def test_the_seed_alone_fixes_a_run():
    def run(tau, seed):
        return (
            coverage(se=[1, 2, 3, 1], tau=tau, datasets=100, seed=seed)
            .runs[-1]
            .methods["integrated"]
            .mean_width
        )

    assert run([1], 5) == run([3, 1], 5) != run([1], 6)


@pytest.mark.parametrize("form", ["rows", "errors", "mixed"])
def test_a_batch_gives_each_dataset_its_own_fit(form):
    group, value, covariates = raw_rows(sizes=(6, 8, 1, 5, 9, 7, 4))
    rows = observations(group, value * np.where(group < 2, 3, 1), covariates)
    df = [3, 9, 4, 20, 6, 5, 8 if form == "errors" else np.inf]
    fit = pool(rows) if form == "rows" else pool(rows.mean, se=[1, 1, 2, 0.3, 1, 3, 1], df=df)

    def uppers(likelihood):
        methods = Methods(likelihood, fit._pooling.settings)
        posteriors = methods.raw, methods.integrated, *map(methods.estimated_by, ESTIMATORS)
        return np.array(
            [posterior.interval(fit._pooling.model.targets, 0.95).upper for posterior in posteriors]
        )

    for batch, *_ in fit._pooling.model.likelihood.simulate(1.0, 6, np.random.default_rng(0)):
        singles = [
            replace(batch, y=batch.y[[k]], spreads=batch.spreads.take([k])) for k in range(len(batch.y))
        ]
        assert uppers(batch) == pytest.approx(np.hstack(list(map(uppers, singles))), abs=1e-4)
