"""What the benchmarks share: timers, and data that nothing was tuned to."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent))
PROGRAM = Path(sys.executable).with_name("partialpool")


def seconds(call, budget=1.0):
    """The median of repeated calls, after one to warm up."""
    call()
    times = []
    while len(times) < 3 or sum(times) < budget:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def process(*words, runs=7):
    """A whole process: the median seconds, and the peak megabytes."""
    times = []
    for _ in range(runs):
        # A fresh parent, because a child's peak memory starts from its parent's.
        said = subprocess.check_output([sys.executable, "-S", "-c", _MEASURE, *map(str, words)], text=True)
        elapsed, kilobytes = map(float, said.split())
        times.append(elapsed)
    return statistics.median(times), kilobytes / 1024


_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def shown(time_taken):
    return f"{time_taken:.3g} s" if time_taken >= 1 else f"{1000 * time_taken:.3g} ms"


def row(*cells):
    print("| " + " | ".join(shown(c) if isinstance(c, float) else str(c) for c in cells) + " |", flush=True)


def summary_design(groups):
    random = np.random.default_rng(groups)
    se = 4 / np.sqrt(random.integers(3, 60, groups))
    return random.normal(0, np.hypot(se, 1)), se


def summary_file(folder, groups):
    y, se = summary_design(groups)
    path = Path(folder) / f"summary{groups}.csv"
    lines = (f"g{j},{y[j]:.6f},{se[j]:.6f},{j * 37 % 101}\n" for j in range(groups))
    path.write_text("group,mean,se,x\n" + "".join(lines))
    return path


def raw_file(folder, rows, groups):
    random, path = np.random.default_rng(rows), Path(folder) / f"raw{rows}.csv"
    effects = random.normal(50, 2, groups)
    with path.open("w") as file:
        file.write("group,value,x\n" if rows < 10**6 else "group,value\n")
        for start in range(0, rows, 10**6):
            group = random.integers(groups, size=min(10**6, rows - start))
            pairs = zip(group.tolist(), random.normal(effects[group], 4).tolist(), strict=True)
            file.writelines(
                f"g{g},{v:.4f}" + (f",{k % 7}\n" if rows < 10**6 else "\n") for k, (g, v) in enumerate(pairs)
            )
    return path


def counts_file(folder, groups):
    random, path = np.random.default_rng(groups), Path(folder) / f"counts{groups}.csv"
    n = random.integers(20, 400, groups)
    events = random.binomial(n, 1 / (1 + np.exp(-random.normal(-2.5, 0.4, groups))))
    path.write_text("group,events,n\n" + "".join(f"g{j},{events[j]},{n[j]}\n" for j in range(groups)))
    return path


def adjusted_counts_file(folder, groups):
    random, path = np.random.default_rng(groups), Path(folder) / f"adjusted{groups}.csv"
    n, (x, z) = random.integers(10, 90, groups), random.normal(size=(2, groups)).round(3)
    events = random.binomial(n, 1 / (1 + np.exp(-random.normal(0.4 * x - 0.2 * z - 1, 0.3))))
    lines = (f"g{j},{events[j]},{n[j]},{x[j]},{z[j]}\n" for j in range(groups))
    path.write_text("group,events,n,x,z\n" + "".join(lines))
    return path


def trials_file(folder, trials, size=300):
    """At a risk of 1%."""
    random, path = np.random.default_rng(trials), Path(folder) / f"trials{trials}x{size}.csv"
    n = random.integers(size // 3, size, trials)
    first, second = random.binomial(n, 0.01 * random.lognormal(-0.3, 0.4, trials)), random.binomial(n, 0.01)
    lines = (f"t{j},{first[j]},{n[j]},{second[j]},{n[j]}\n" for j in range(trials))
    path.write_text("study,events1,n1,events2,n2\n" + "".join(lines))
    return path


def nested_file(folder, groups, parents, rows=0):
    """Of means with their errors, or of this many raw rows."""
    random, path = np.random.default_rng(groups), Path(folder) / f"nested{groups}.csv"
    parent, se = random.integers(parents, size=groups), random.lognormal(-1.5, 0.5, groups)
    truth = random.normal(random.normal(0, 0.25, parents)[parent], 0.2)
    if rows:
        lines = (
            f"p{parent[j]},g{j},{random.normal(truth[j], 0.5):.4f}\n"
            for j in random.integers(groups, size=rows)
        )
    else:
        lines = (
            f"p{parent[j]},g{j},{random.normal(truth[j], se[j]):.4f},{se[j]:.4f}\n" for j in range(groups)
        )
    path.write_text(f"parent,group,{'value' if rows else 'mean,se'}\n" + "".join(lines))
    return path


def large_summary_file(folder, groups):
    """Every group has a standard error of its own, and one of 99 zones."""
    random, path = np.random.default_rng(groups), Path(folder) / f"large{groups}.csv"
    se, site = random.lognormal(0, 0.5, groups), random.integers(99, size=groups)
    rows = enumerate(zip(random.normal(0, np.hypot(se, 1)).tolist(), se.tolist(), site.tolist(), strict=True))
    path.write_text("group,mean,se,zone\n" + "".join(f"g{j},{y:.6f},{e:.6f},s{s}\n" for j, (y, e, s) in rows))
    return path


def widened(path, columns):
    """With further columns of numbers, up to this many in all."""
    extra = np.random.default_rng(columns).integers(1000, size=(997, columns - 2)) / 10
    tails = [",".join(map(str, row)) for row in extra.tolist()]
    header, *lines = path.read_text().splitlines()
    names = ",".join(f"x{k}" for k in range(columns - 2))
    wide = path.with_stem(f"{path.stem}x{columns}")
    wide.write_text(
        f"{header},{names}\n" + "".join(f"{line},{tails[k % 997]}\n" for k, line in enumerate(lines))
    )
    return wide


def segmented(path, rows_each):
    """With a first column that parts its rows into segments."""
    header, *lines = path.read_text().splitlines()
    parted = path.with_stem(f"{path.stem}by{rows_each}")
    parted.write_text(
        f"segment,{header}\n" + "".join(f"k{k // rows_each},{line}\n" for k, line in enumerate(lines))
    )
    return parted
