"""How often each interval holds the truth, by form of data and by prior.

python tests/benchmarks/calibration.py [DATASETS]

The datasets are made here, as raw rows, and share no code with the product's own simulation.
"""

import sys
from pathlib import Path

import numpy as np
from timing import row

from partialpool.core import coverage, observations, pool, read

sys.path.insert(0, str(Path(__file__).parents[1]))
import awkward_data
import pandas as pd

GROUPS = 10
# The smallest and largest n, and the factor from the least σ to the greatest.
DESIGNS = {
    "Known standard errors": ("known", 3, 30, 4),
    "Means, se and n = 3, one σ": ("se", 3, 3, 1),
    "Means, se and df, n = 5 to 12, σ over 2×": ("df", 5, 12, 2),
    "Means and sds, n = 5, one σ": ("sd", 5, 5, 1),
    "Means and sds, n = 3, σ over 4×": ("sd", 3, 3, 4),
    "Means and sds, n = 5, σ over 4×": ("sd", 5, 5, 4),
    "Means and sds, n = 20, σ over 4×": ("sd", 20, 20, 4),
    "Raw rows with a covariate, n = 10, σ over 4×": ("rows", 10, 10, 4),
}
# What a size is, its range, and the central odds or rate.
COUNTED = {
    "Even odds, n = 5 to 50": ("n", 5, 50, 1),
    "Odds of 1 to 20, n = 20 to 300": ("n", 20, 300, 0.05),
    "Rates, with 1 to 20 events expected": ("exposure", 1, 20, 1),
}


# The measure, the number of trials, the control arm's usual risk, and whether there is a moderator.
ARMS = {
    "Odds ratios, 40 trials at a 2% risk": ("or", 40, 0.02, False),
    "Risk ratios, 20 trials at 3%": ("rr", 20, 0.03, False),
    "Rate ratios, 10 trials at 5%": ("irr", 10, 0.05, False),
    "Odds ratios with a moderator, 20 trials at 5%": ("or", 20, 0.05, True),
}


def one_dataset(random, form, smallest, largest, factor):
    """Hits of the plug-in and the integrated intervals, the noisiest group, and the one with the least sd."""
    n = np.geomspace(smallest, largest, GROUPS).round().astype(int)
    sigma = random.permutation(np.geomspace(factor**-0.5, factor**0.5, GROUPS))
    truth, group = random.normal(0, np.median(n) ** -0.5, GROUPS), np.repeat(np.arange(GROUPS), n)
    value = random.normal(truth[group], sigma[group])
    rows = observations(group, value)
    se = rows.sd / np.sqrt(n)
    if form == "rows":
        x = random.normal(random.normal(size=GROUPS)[group])
        adjusted = observations(group, value + x, {"x": x})
        fit, truth = pool(adjusted), truth + adjusted.covariates["x"].mean()
    else:
        spreads = {
            "known": {"se": sigma / np.sqrt(n)},
            "se": {"se": se, "n": n},
            "df": {"se": se, "df": n - 1},
            "sd": {"sd": rows.sd, "n": n},
        }
        fit = pool(rows.mean, **spreads[form])
    plugin, integrated = (
        (each.lower <= truth) & (truth <= each.upper) for each in (fit.plugin, fit.integrated)
    )
    places = sigma.argmax(), rows.sd.argmin()
    return [hits[place].mean() for hits in (plugin, integrated) for place in (slice(None), *places)]


def by_form(datasets):
    print("| Data | Plug-in | Integrated |\n|---|--:|--:|")
    for name, design in DESIGNS.items():
        random = np.random.default_rng(1)
        shares = [
            f"{100 * share:.0f}"
            for share in np.mean([one_dataset(random, *design) for _ in range(datasets)], 0)
        ]
        row(name, " / ".join(shares[:3]), " / ".join(shares[3:]))


def one_counted(random, size_name, smallest, largest, centre):
    size = np.geomspace(smallest, largest, GROUPS).round().astype(int)
    truth = centre * np.exp(random.normal(0, 0.5, GROUPS))
    if size_name == "n":
        truth /= 1 + truth
    events = random.binomial(size, truth) if size_name == "n" else random.poisson(size * truth)
    fit = pool(events=events, **{size_name: size})
    return [((each.lower <= truth) & (truth <= each.upper)).mean() for each in (fit.plugin, fit.integrated)]


def of_counts(datasets):
    print("\n| Counts | Plug-in | Integrated |\n|---|--:|--:|")
    for name, design in COUNTED.items():
        random = np.random.default_rng(1)
        shares = np.mean([one_counted(random, *design) for _ in range(datasets)], 0)
        row(name, *(f"{100 * share:.0f}" for share in shares))


def one_of_arms(random, measure, trials, risk, moderated):
    """Hits of groups and centre: as normal, then by the plug-in, then integrated."""
    n, x = np.geomspace(50, 200, trials).round().astype(int), np.linspace(-1, 1, trials)
    ratio, control = (
        np.exp(random.normal(-1 + 0.5 * moderated * x, 0.5)),
        risk * random.lognormal(0, 0.5, trials),
    )
    if measure == "irr":
        size, first, second = "exposure", random.poisson(n * control * ratio), random.poisson(n * control)
    else:
        treated = ratio * control / (1 + (ratio - 1) * control) if measure == "or" else ratio * control
        size, first, second = "n", random.binomial(n, treated), random.binomial(n, control)
    table = {"events1": first, f"{size}1": n, "events2": second, f"{size}2": n} | (
        {"x": x} if moderated else {}
    )
    groups = read(pd.DataFrame(table), covariates="x" if moderated else None)
    normal, exact = (pool(groups, measure=measure, as_normal=each) for each in (True, False))
    return [
        np.mean((interval.lower <= truth) & (truth <= interval.upper))
        for fit, method in ((normal, "integrated"), (exact, "plugin"), (exact, "integrated"))
        for interval, truth in ((getattr(fit, method), ratio), (fit.mu[method], np.exp(-1)))
    ]


def of_arms(datasets):
    print("\n| Two arms | `--as-normal` | Plug-in | Integrated |\n|---|--:|--:|--:|")
    for name, design in ARMS.items():
        random = np.random.default_rng(1)
        shares = 100 * np.mean([one_of_arms(random, *design) for _ in range(datasets // 4)], 0)
        row(name, *(f"{groups:.0f} / {centre:.0f}" for groups, centre in shares.reshape(3, 2)))


def one_nested(random, parents, each, tau_parent):
    """Hits of groups, parents and centre: with the parents ignored, by the plug-in, and integrated."""
    parent, above = np.arange(parents).repeat(each), random.normal(0, tau_parent, parents)
    truth, se = random.normal(above[parent]), random.uniform(0.5, 1.5, parent.size)
    means = random.normal(truth, se)
    flat, fit = pool(means, se=se), pool(means, se=se, parent=parent)
    found = [(flat.integrated, truth), (flat.mu.integrated, 0)]
    for method in ("plugin", "integrated"):
        found += [(getattr(fit, method), truth), (fit.parents[method], above), (fit.mu[method], 0)]
    return [np.mean((interval.lower <= value) & (value <= interval.upper)) for interval, value in found]


def of_nested(datasets):
    print("\n| Two levels | Parents ignored | Plug-in | Integrated |\n|---|--:|--:|--:|")
    for parents, each, tau_parent in ((6, 3, 2), (15, 4, 0.5)):
        random = np.random.default_rng(1)
        hits = np.mean([one_nested(random, parents, each, tau_parent) for _ in range(datasets // 4)], 0)
        shares = [f"{100 * share:.0f}" for share in hits]
        cells = (f"{shares[0]} / – / {shares[1]}", " / ".join(shares[2:5]), " / ".join(shares[5:]))
        row(f"{parents} parents of {each}, whose τ is {tau_parent}", *cells)


def of_awkward_data(datasets):
    print("\n| Data | Plug-in | Integrated |\n|---|--:|--:|")
    for name, design in awkward_data.DESIGNS.items():
        found = (
            awkward_data.coverage_of(design, datasets // 4, method) for method in ("plugin", "integrated")
        )
        row(name, *(f"{100 * groups:.0f} / {100 * centre:.0f}" for groups, centre in found))


def by_prior(datasets):
    taus = [0.25, 0.5, 0.75, 1, 2, 4]
    print("\n| Equal groups | `flat` | `flat-variance` |\n|---|--:|--:|")
    for groups in (5, 8, 20, 50, 200):
        cells = []
        for prior in ("flat", "flat-variance"):
            runs = coverage(se=np.ones(groups), tau=taus, prior=prior, datasets=datasets).runs
            shares = [100 * run.methods["integrated"].coverage for run in runs]
            cells.append(f"{min(shares):.1f} (τ = {taus[np.argmin(shares)]}) to {max(shares):.1f}")
        row(groups, *cells)


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 4000
    by_form(count)
    of_awkward_data(count)
    of_counts(count)
    of_arms(count)
    of_nested(count)
    by_prior(count)
