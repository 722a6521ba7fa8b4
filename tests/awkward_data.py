"""Random data that break the normal model in ordinary ways. Each gives a fit, its truths and its centre."""

import io

import numpy as np

from partialpool.core import observations, pool, read


def about_one(random, sd, shape):
    return np.exp(random.normal(-(sd**2) / 2, sd, shape))


def table(**columns):
    lines = [columns, *zip(*np.broadcast_arrays(*columns.values()), strict=True)]
    return read(io.BytesIO("\n".join(",".join(map(str, line)) for line in lines).encode()))


def skewed_rows(random):
    truth = about_one(random, 0.2, 30)
    rows = truth[:, None] * about_one(random, 1, (30, 20))
    return pool(observations(np.arange(30).repeat(20), rows.ravel())), truth, 1


def skewed_summaries(random):
    truth = about_one(random, 0.2, 30)
    rows = truth[:, None] * about_one(random, 1, (30, 20))
    return pool(rows.mean(axis=1), n=20, sd=rows.std(axis=1, ddof=1)), truth, 1


def skewed_about_a_covariate(random):
    x, truth = 3 * random.standard_normal(30), about_one(random, 0.2, 30)
    rows = x[:, None] + truth[:, None] * about_one(random, 1, (30, 20))
    fit = pool(rows.mean(axis=1), n=20, sd=rows.std(axis=1, ddof=1), covariates={"x": x})
    return fit, truth + x, 1 + x.mean()


def arms(first, second):
    summaries = {"n": lambda rows: rows.shape[1], "mean": lambda rows: rows.mean(axis=1)}
    summaries["sd"] = lambda rows: rows.std(axis=1, ddof=1)
    return table(
        **{f"{k}{arm}": f(rows) for arm, rows in ((1, first), (2, second)) for k, f in summaries.items()}
    )


def skewed_arms(random):
    truth = random.normal(0.2, 0.2, 30)
    first = (1 + truth[:, None]) * about_one(random, 1, (30, 10))
    return pool(arms(first, about_one(random, 1, (30, 40)))), truth, 0.2


def hedges_g(random):
    truth = random.normal(1.5, 0.5, 40)
    return (
        pool(arms(random.normal(truth[:, None], 1, (40, 5)), random.normal(size=(40, 5))), measure="smd"),
        truth,
        1.5,
    )


def rare_risk_differences(random):
    n, risk = np.geomspace(50, 200, 40).round(), 0.02 * about_one(random, 0.5, 40)
    first, second = (random.binomial(n.astype(int), each) for each in (0.4 * risk, risk))
    return pool(table(events1=first, n1=n, events2=second, n2=n), measure="rd"), -0.6 * risk, -0.012


def rarer_in_unequal_arms(random):
    n, risk = np.geomspace(50, 200, 40).round().astype(int), 0.005 * about_one(random, 0.5, 40)
    first, second = random.binomial(n, 0.4 * risk), random.binomial(3 * n, risk)
    return pool(table(events1=first, n1=n, events2=second, n2=3 * n), measure="rd"), -0.6 * risk, -0.003


DESIGNS = {
    "Lognormal rows, 30 groups of 20": skewed_rows,
    "Their means and sds": skewed_summaries,
    "The same, with a covariate": skewed_about_a_covariate,
    "Lognormal arms of 10 and 40, in 30 trials": skewed_arms,
    "Hedges' g of 1.5, in 40 trials of 5 an arm": hedges_g,
    "Risk differences at a 2% risk, in 40 trials": rare_risk_differences,
    "The same at 0.5%, with arms of 1 to 3": rarer_in_unequal_arms,
}


def coverage_of(design, datasets, method="integrated"):
    """Of the groups, and of the centre."""
    random, hits = np.random.default_rng(3), []
    for _ in range(datasets):
        fit, truth, centre = design(random)
        pairs = (getattr(fit, method), truth), (fit.mu[method], centre)
        hits.append([np.mean((each.lower <= value) & (value <= each.upper)) for each, value in pairs])
    return np.mean(hits, axis=0)
