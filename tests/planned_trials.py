"""Raw studies at a planned design, fitted by `pool` as their user would fit them."""

import numpy as np
from scipy import optimize, special

from partialpool.core import InputError, pool


def logit_normal(rate, icc):
    z, weight = np.polynomial.hermite_e.hermegauss(80)

    def misfit(guess):
        rates = special.expit(guess[0] + guess[1] * z)
        mean = np.average(rates, weights=weight)
        return mean - rate, np.average((rates - mean) ** 2, weights=weight) / (rate * (1 - rate)) - icc

    return optimize.fsolve(misfit, [special.logit(rate), 0.5])


def succeeds(asked, n, groups, random):
    """Whether one study's integrated interval meets the target of the plan that was `asked` for."""
    arms = 2 if "detect" in asked or asked.get("for_") == "arms" else 1
    arm, cv = np.repeat(np.arange(arms), groups), asked.get("size_cv")
    sizes = np.maximum(random.gamma(cv**-2, n * cv**2, arm.size).round(), 1) if cv else np.full(arm.size, n)
    options = {
        "n": sizes,
        "covariates": {"arm": arm} if arms == 2 else None,
        "prior": asked.get("prior", "flat"),
    }
    if "rate" in asked:
        rates = asked["rate"], asked["rate"] + asked.get("detect", 0)
        each = [
            logit_normal(p, asked["icc"]) if "icc" in asked else (special.logit(p), asked["tau2"] ** 0.5)
            for p in rates
        ]
        mu, tau = np.array(each)[arm].T
        options["events"] = random.binomial(sizes.astype(int), special.expit(random.normal(mu, np.abs(tau))))
    else:
        sigma2 = asked["sigma2"]
        options["means"] = random.normal(
            arm * asked.get("detect", 0), np.sqrt(asked["tau2"] + sigma2 / sizes)
        )
        if asked.get("estimate_sigma"):
            options |= {"sd": np.sqrt(sigma2 * random.chisquare(sizes - 1) / (sizes - 1))}
        else:
            options["sigma2"] = sigma2
    try:
        fit = pool(**options)
        of = fit.coefficients["arm"] if arms == 2 else fit.mu if asked.get("for_") == "mean" else fit
        interval = of.integrated
    except InputError:
        return False
    if "detect" in asked:
        return interval.lower > 0 if asked["detect"] > 0 else interval.upper < 0
    return np.ravel(interval.width)[0] / 2 <= asked["half_width"]


def share_succeeding(asked, design, studies, seed=5):
    random = np.random.default_rng(seed)
    return np.mean([succeeds(asked, *design, random) for _ in range(studies)])
