"""Each plan's promise against raw studies fitted by `pool`, and what its search took.

python tests/benchmarks/trials.py [STUDIES]
"""

import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from planned_trials import share_succeeding

from partialpool.core import plan

COSTS = {"cost_group": 200, "cost_observation": 10}
NORMAL = {"tau2": 0.05, "sigma2": 0.95}
PLANS = {
    "Arms, power": NORMAL | {"detect": 0.25} | COSTS,
    "Arms, power, few groups, σ estimated": NORMAL | {"detect": 0.8, "estimate_sigma": True} | COSTS,
    "Arms, half-width, cv 0.8": NORMAL | {"for_": "arms", "half_width": 0.25, "size_cv": 0.8} | COSTS,
    "Rates 20% and 30%, cv 0.6": {"rate": 0.2, "icc": 0.05, "detect": 0.1, "size_cv": 0.6} | COSTS,
    "Rates 2% and 0.5%": {"rate": 0.02, "icc": 0.02, "detect": -0.015} | COSTS,
    "Mean rate 20%, half-width": {"rate": 0.2, "icc": 0.05, "for_": "mean", "half_width": 0.05} | COSTS,
    "Mean rate 1%, groups of 10": {
        "rate": 0.01,
        "tau2": 0.3,
        "for_": "mean",
        "half_width": 0.008,
        "size": 10,
    },
    "One group's rate, of 8": {"rate": 0.2, "tau2": 0.17, "half_width": 0.08, "groups": 8},
}

if __name__ == "__main__":
    studies = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
    plan(**PLANS["Rates 2% and 0.5%"]).record()
    print(
        "| Plan | First design | Its share: said, found | Second design | Its share: said, found | Search |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    for name, asked in PLANS.items():
        start, planned = time.perf_counter(), plan(**asked)
        second, cells = planned.integrated, []
        seconds = time.perf_counter() - start
        for (n, groups), said in ((planned.design, planned.probability), (second[:2], second.probability)):
            found = share_succeeding(asked, (n, groups), studies)
            cells += [f"{groups} of {n}", f"{100 * said:.0f}, {100 * found:.0f}"]
        print(f"| {name} | {' | '.join(cells)} | {seconds:.2f} s |", flush=True)
