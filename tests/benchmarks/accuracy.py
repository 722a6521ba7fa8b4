"""Random designs against the slow route, and the calibration of the posterior.

python tests/benchmarks/accuracy.py [DESIGNS]
"""

import sys
from pathlib import Path

import numpy as np
from scipy import stats

from partialpool.core import check, observations, pool

sys.path.insert(0, str(Path(__file__).parents[1]))
from slow_route import NumericMu


def random_design(random):
    """3 to 500 groups, errors over up to six orders of magnitude, τ from 0 to huge, and often outliers."""
    count = int(np.exp(random.uniform(np.log(3), np.log(501))))
    se = 10 ** (random.uniform(-0.5, 0.5, count) * random.choice([0.3, 1, 3, 6]))
    tau = 0 if random.random() < 0.15 else 10 ** random.uniform(-3, 4)
    y = random.normal(0, np.hypot(se, tau))
    if random.random() < 0.3:
        odd = random.integers(count, size=random.integers(1, 3))
        y[odd] += np.hypot(se[odd], tau) * 10 ** random.uniform(0.4, 2, odd.size)
    return y, se


def against_slow_route(designs):
    errors = []
    for seed in range(designs):
        random = np.random.default_rng(seed)
        y, se = random_design(random)
        scale = f"{np.std(y) * 10 ** random.uniform(-1.5, 1):.3g}"
        priors = ["flat"] * 4 + [f"half-normal:{scale}", f"half-cauchy:{scale}", "jeffreys", "flat-variance"]
        prior = str(random.choice(priors[: 7 + (y.size > 3)]))
        level = float(random.choice([0.95, 0.95, 0.95, 0.5, 0.8, 0.999]))
        fit, slow = pool(y, se=se, prior=prior, level=level), NumericMu(y, se, prior)
        extremity = np.abs(y - fit.mu.plugin.estimate) / np.hypot(se, fit.tau.plugin)
        probed = {int(se.argmin()), int(se.argmax()), int(extremity.argmax())}
        intervals = {None: fit.new_group.integrated} | {j: fit.integrated.at(j) for j in probed}
        errors.append(max(slow.endpoint_error(j, interval, level) for j, interval in intervals.items()))
        if errors[-1] > 3e-7:
            print(f"  seed {seed}: {y.size} groups, {prior}, level {level}: {errors[-1]:.1e} sd", flush=True)
    print(f"{designs} designs: endpoint error median {np.median(errors):.1e} sd, worst {max(errors):.1e} sd")


def calibration(datasets):
    random, se = np.random.default_rng(1), 4 / np.sqrt([4, 4, 6, 10, 16, 25, 36, 50])
    of_theta, of_tau = [], []
    for _ in range(datasets):
        tau = abs(random.normal(0, 1.5))
        theta = random.normal(0, tau, se.size)
        fit = pool(random.normal(theta, se), se=se, prior="half-normal:1.5")
        of_theta.append(fit.above(theta[0]).groups[0])
        of_tau.append(fit._pooling.model.tau.below(np.array(tau)))
    for name, quantiles in (("θ", of_theta), ("τ", of_tau)):
        p_value = stats.kstest(quantiles, "uniform").pvalue
        print(f"{datasets} datasets: the true {name}'s posterior quantile is uniform, KS p = {p_value:.2f}")


def false_alarms(datasets):
    designs = {"eight-group": [4, 4, 6, 10, 16, 25, 36, 50], "6 of 5": [5] * 6, "100 of 3": [3] * 100}
    for name, sizes in designs.items():
        random, alarms = np.random.default_rng(1), {}
        group = np.repeat(np.arange(len(sizes)), sizes)
        for _ in range(datasets):
            value = random.normal(0, 2, len(sizes))[group] + random.normal(0, 4, group.size)
            for finding in check(pool(observations(group, value))).findings:
                alarms[finding.code] = alarms.get(finding.code, 0) + finding.alarm
        print(
            f"false alarms, {name}:",
            ", ".join(f"{k} {v / datasets:.1%}" for k, v in alarms.items()),
            flush=True,
        )


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
    against_slow_route(count)
    calibration(count)
    false_alarms(count // 5)
