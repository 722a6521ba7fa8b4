import numpy as np
import pytest
from designs import SCHOOLS, SCHOOLS_SE, raw_rows
from scipy import integrate, stats
from slow_route import DenseRows, NumericMu

from partialpool.core import observations, pool
from partialpool.core.model.normal.integration import Integral
from partialpool.core.model.normal.pooled import Pooled

PRIORS = ["flat", "half-normal:3", "half-cauchy:3", "jeffreys", "flat-variance"]


@pytest.mark.parametrize("prior", PRIORS)
def test_the_slow_route_gives_the_same_density_and_endpoints(prior):
    fit, slow = pool(SCHOOLS, se=SCHOOLS_SE, prior=prior), NumericMu(SCHOOLS, SCHOOLS_SE, prior)
    tau = np.linspace(0.1, 40, 30)
    assert fit.tau.density(tau) == pytest.approx(slow.tau_density(tau), abs=1e-9)
    assert fit.tau.mean == pytest.approx(slow.mass @ slow.tau, rel=1e-7)
    assert max(slow.endpoint_error(j, fit.integrated.at(j)) for j in range(8)) < 1e-6
    assert slow.endpoint_error(None, fit.new_group.integrated) < 1e-6
    fine = fit.tau.mode + np.array([-1e-3, 0, 1e-3])
    assert slow.tau_density(np.abs(fine) + 1e-9).argmax() == 1


@pytest.mark.parametrize("level", [0.1, 0.5, 0.999, 0.999999])
@pytest.mark.parametrize("groups", [3, 8])
def test_any_level(level, groups):
    y, se = SCHOOLS[:groups], SCHOOLS_SE[:groups]
    fit = pool(y, se=se, level=level)
    assert NumericMu(y, se).endpoint_error(0, fit.integrated.at(0), level) < 1e-6


def over_range(fit, tau, count):
    integral = Integral(fit._pooling.model.methods.integral.model, fit._pooling.settings.prior, 0.95)
    vars(integral)["span"] = 0.0, np.arcsinh(tau / integral.model.unit / integral.knee)
    return Pooled(integral.model, integral.rule(count)[0]).interval(fit._pooling.model.targets, 0.95)


def test_widening_the_range_moves_nothing_but_cutting_it_does():
    fit = pool(SCHOOLS, se=SCHOOLS_SE)
    integral, ours = fit._pooling.model.methods.integral, fit.integrated
    end = integral.model.unit * integral.knee * np.sinh(integral.span[1])
    assert np.abs((over_range(fit, 4 * end, 200).upper - ours.upper) / ours.sd).max() < 1e-8
    assert np.abs((over_range(fit, fit.tau.median, 200).upper - ours.upper) / ours.sd).max() > 0.1


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize("names", [(), ("dose",), ("dose", "age")])
def test_unknown_sigma_and_covariates_match_dense_matrices(prior, names):
    group, value, covariates = raw_rows()
    chosen = {name: covariates[name] for name in names}
    fit = pool(observations(group, value, chosen), prior=prior, equal_sd=True, at="own" if names else None)
    dense = DenseRows(group, value, np.array(list(chosen.values())).reshape(-1, value.size).T, prior)
    for j in (0, 2, 3):
        assert dense.cdf(dense.true_values[j], fit.integrated.lower[j]) == pytest.approx(0.025, abs=2e-6)
        assert dense.cdf(dense.true_values[j], fit.integrated.upper[j]) == pytest.approx(0.975, abs=2e-6)
    for place, name in enumerate(names, 1):
        slope = np.eye(dense.mean.shape[1])[place]
        assert dense.cdf(slope, fit.coefficients[name].integrated.lower) == pytest.approx(0.025, abs=2e-6)
    assert fit.tau.mean == pytest.approx(dense.mass @ dense.tau, rel=2e-4)
    assert integrate.quad(lambda t: fit.tau.density([t])[0], 0, fit.tau.median)[0] == pytest.approx(
        0.5, abs=1e-6
    )


def test_a_difference_near_complete_pooling_matches_a_much_finer_rule():
    fit = pool([0.1, -0.2, 0.0, 0.3, -0.1, 9], se=[1, 1, 1, 1, 1, 8], level=0.5)
    fine = Pooled(
        fit._pooling.model.methods.integral.model, fit._pooling.model.methods.integral.rule(2000)[0]
    ).interval(fit._pooling.model.targets.difference(0, 1), 0.5)
    assert fit.compare("1", "2").difference.integrated.lower == pytest.approx(
        fine.lower[0], abs=1e-7 * fine.sd[0]
    )


def test_one_group_with_unknown_sigma_is_students_t_under_any_proper_prior():
    for n in (2, 3, 9):
        fit = pool([5], n=[n], sd=[2], prior="half-normal:1")
        assert fit.integrated.upper[0] == pytest.approx(
            5 + stats.t.ppf(0.975, n - 1) * 2 / np.sqrt(n), rel=1e-6
        )


@pytest.mark.parametrize("unknown_sigma", [False, True])
def test_many_groups_match_a_much_finer_rule(unknown_sigma):
    random = np.random.default_rng(3)
    n = random.integers(2, 30, 3000)
    means = random.normal(0, np.sqrt(1 + 4 / n))
    means[0] = 25
    fit = pool(means, n=n, sd=2) if unknown_sigma else pool(means, n=n, sigma2=4)
    some = fit._pooling.model.targets.take(slice(40))
    fine = Pooled(
        fit._pooling.model.methods.integral.model, fit._pooling.model.methods.integral.rule(200)[0]
    ).interval(some, 0.95)
    assert np.abs((fit.integrated.lower[:40] - fine.lower) / fine.sd).max() < 1e-7
