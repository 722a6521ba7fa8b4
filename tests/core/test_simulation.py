from dataclasses import replace

import numpy as np
import pytest
from designs import SIZES, raw_rows

from partialpool.core import coverage, observations, pool
from partialpool.core.model.methods import Methods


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


def test_a_batch_gives_each_dataset_its_own_fit():
    fit = pool(observations(*raw_rows()))
    model, random = fit.design.model, np.random.default_rng(0)
    batch = replace(
        model, y=model.y * random.normal(1, 1, (5, model.y.size)), within_squares=random.chisquare(9, 5)
    )

    def uppers(model):
        methods = Methods(replace(fit.design, model=model), fit.settings.prior, 0.95)
        posteriors = methods.integrated, *map(methods.plugin, ("moment", "dl", "pm", "ml", "reml"))
        return np.array([posterior.interval(fit.targets, 0.95).upper for posterior in posteriors])

    assert uppers(batch) == pytest.approx(
        np.hstack([uppers(batch.take(slice(k, k + 1))) for k in range(5)]), abs=1e-6
    )
