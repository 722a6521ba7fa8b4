"""The Python peers, run by an interpreter that has them: python peers.py JOB FILE"""

import sys

import pandas as pd

job, data = sys.argv[1], pd.read_csv(sys.argv[2])
if job == "mixedlm":
    import statsmodels.formula.api as smf

    fit = smf.mixedlm("value ~ 1", data, groups=data["group"]).fit()
    print(len(fit.random_effects), len(fit.random_effects_cov))
else:
    import pymc as pm

    with pm.Model():
        effects = pm.HalfFlat("tau") * pm.Normal("z", shape=len(data))
        theta = pm.Deterministic("theta", pm.Flat("mu") + effects)
        pm.Normal("y", theta, data["se"].to_numpy(), observed=data["mean"].to_numpy())
        trace = pm.sample(random_seed=1, progressbar=False, quiet=True)
    print(trace.posterior["theta"].quantile([0.025, 0.975], ("chain", "draw")))
