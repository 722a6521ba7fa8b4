"""Plug-in results on random designs, against metafor and lme4.

python tests/benchmarks/agreement.py [DESIGNS]

Where a likelihood estimate differs, the plain likelihood below says whose is higher.
"""

import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from accuracy import random_design
from scipy.optimize import minimize_scalar

from partialpool.core import observations, pool

ESTIMATORS = {"HE": "moment", "DL": "dl", "PM": "pm", "ML": "ml", "REML": "reml"}


def from_r(job, header, rows):
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        file.write(header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))
        file.flush()
        said = subprocess.check_output(
            ["Rscript", Path(__file__).with_name("peers.R"), job, file.name], text=True
        )
    for design, method, *numbers in map(str.split, said.splitlines()):
        yield int(design), ESTIMATORS[method], [float(number.replace("NA", "nan")) for number in numbers]


def log_likelihood(y, se, tau, restricted):
    w = 1 / (se**2 + tau**2)
    return 0.5 * (np.log(w).sum() - w @ (y - np.average(y, weights=w)) ** 2 - restricted * np.log(w.sum()))


def against_metafor(count):
    designs = [random_design(np.random.default_rng(10**6 + seed)) for seed in range(count)]
    designs = [(y[:100], se[:100]) for y, se in designs]
    rows = [(k, *pair) for k, design in enumerate(designs) for pair in zip(*design, strict=True)]
    outcomes = Counter()
    for k, estimator, (tau, estimate, sd) in from_r("many-metafor", "design,mean,se", rows):
        y, se = designs[k]
        fit = pool(y, se=se, estimator=estimator)
        ours = fit.plugin.at(0)
        if np.isnan(tau):
            outcomes["metafor gave an error"] += 1
        elif max(abs(ours.estimate - estimate), abs(ours.sd - sd)) < 1e-4 * ours.sd:
            outcomes["agree to 1e-4 sd"] += 1
        elif estimator in ("ml", "reml"):
            path = np.geomspace(tau + 1e-9, fit.tau.plugin + 1e-9, 200)
            heights = [log_likelihood(y, se, t, estimator == "reml") for t in path]
            why = (
                "metafor on a lower peak" if min(heights) < heights[0] - 1e-6 else "metafor short of the peak"
            )
            outcomes[why if heights[-1] > heights[0] else f"OURS IS LOWER: design {k}"] += 1
        else:
            outcomes[f"DIFFER: {estimator}, design {k}, τ {fit.tau.plugin:.9g} against {tau:.9g}"] += 1
    print("metafor:", dict(outcomes))


def against_lme4(count):
    designs = []
    for seed in range(count):
        random = np.random.default_rng(seed)
        sizes = random.integers(1, random.choice([4, 10, 40]), random.integers(3, 40))
        sizes[0] += 3
        group = np.repeat(np.arange(sizes.size), sizes)
        x = random.normal(size=group.size) + random.normal(size=sizes.size)[group]
        effects = random.normal(0, random.choice([0, 0.3, 1, 10]), sizes.size)
        designs.append((group, x + effects[group] + random.normal(size=group.size), x))
    rows = [(k, *row) for k, design in enumerate(designs) for row in zip(*design, strict=True)]
    outcomes = Counter()
    for k, estimator, (tau, effect, sd) in from_r("many-lmer", "design,group,value,x", rows):
        group, value, x = designs[k]
        fit = pool(observations(group, value, {"x": x}), estimator=estimator, effects=True)
        gap = max(abs(fit.plugin.estimate[0] - effect), abs(fit.conditional_variance[0] ** 0.5 - sd))
        if gap < 1e-3 * fit.se[0]:
            outcomes["agree to 1e-3 se"] += 1
        else:
            mine, theirs = (profile(group, value, x, t, estimator == "reml") for t in (fit.tau.plugin, tau))
            outcomes["our likelihood is higher" if mine > theirs else f"OURS IS LOWER: design {k}"] += 1
    print("lme4:", dict(outcomes))


def profile(group, y, x, tau, restricted):
    design = np.column_stack([np.ones(y.size), x])

    def deviance(log_sigma):
        covariance = tau**2 * np.equal.outer(group, group) + np.exp(2 * log_sigma) * np.eye(y.size)
        precision = np.linalg.inv(covariance)
        information = design.T @ precision @ design
        residual = y - design @ np.linalg.solve(information, design.T @ precision @ y)
        sizes = np.linalg.slogdet(covariance)[1] + restricted * np.linalg.slogdet(information)[1]
        return sizes + residual @ precision @ residual

    return -minimize_scalar(deviance, (-1, 1)).fun


if __name__ == "__main__":
    designs = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    against_metafor(designs)
    against_lme4(designs)
