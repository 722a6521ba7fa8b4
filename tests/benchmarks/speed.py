"""Our speed beside the peers', in one run.

python tests/benchmarks/speed.py [PYTHON]

Needs Rscript with metafor and lme4. PYTHON is an interpreter that has statsmodels and PyMC;
a peer that it lacks is skipped.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import (
    HERE,
    PROGRAM,
    adjusted_counts_file,
    counts_file,
    nested_file,
    process,
    raw_file,
    row,
    seconds,
    summary_design,
    summary_file,
    trials_file,
)

from driving import Terminal  # isort: skip
import pandas as pd

from partialpool.core import coverage, pool, read

R = ("Rscript", HERE / "peers.R")


def beside(job, ours, peer, theirs):
    row(
        job,
        ours,
        peer,
        theirs,
        f"{theirs / ours:.3g}× faster" if theirs > 1.5 * ours else f"{ours / theirs:.2f}× the time",
    )


def in_python(folder):
    times = {}
    for groups in (8, 100, 1000, 10_000, 100_000):
        y, se = summary_design(groups)
        times[groups] = seconds(lambda y=y, se=se: pool(y, se=se).integrated)
        if groups <= 1000:
            theirs = float(subprocess.check_output([*R, "time-metafor", summary_file(folder, groups)]))
            beside(f"Python, {groups:,} groups", times[groups], "metafor plug-in", theirs)
    beside("Python, 100,000 groups", times[100_000], "ours at 10,000", times[10_000])
    y, se = summary_design(8)
    single = seconds(lambda: [(fit := pool(y, se=se)).plugin, fit.integrated])
    beside(
        "Coverage, 2,000 datasets", seconds(lambda: coverage(se=se, tau=1)), "300 single fits", 300 * single
    )


def counts(folder):
    times = {}
    for groups in (12, 70, 1000, 10_000, 100_000):
        given = read(path := counts_file(folder, groups)).given
        times[groups] = seconds(lambda given=given: pool(**given).integrated)
        if groups <= 10_000:
            theirs = float(subprocess.check_output([*R, "time-glmer", path]))
            beside(f"Python, {groups:,} counts", times[groups], "glmer plug-in", theirs)
    beside("Python, 100,000 counts", times[100_000], "ours at 10,000", times[10_000])
    twelve = counts_file(folder, 12)
    race("`pool`, 12 counts", ("pool", twelve), {"glmer script": (*R, "glmer", twelve)}, 5)


def exact_likelihoods(folder):
    def ours(path, **reading):
        groups = read(path, **reading)
        return seconds(lambda: pool(groups).integrated)

    path = trials_file(folder, 18)
    few, theirs = ours(path), float(subprocess.check_output([*R, "time-rma.glmm", path]))
    beside("Python, 18 sparse trials", few, "`rma.glmm` plug-in", theirs)
    beside("Python, 180 sparse trials", ours(trials_file(folder, 180)), "ours at 18", few)
    beside("Python, 18 trials, 10× the events", ours(trials_file(folder, 18, 3000)), "ours, sparse", few)
    for groups in (21, 350):
        path = adjusted_counts_file(folder, groups)
        time_taken, theirs = (
            ours(path, covariates=["x", "z"]),
            float(subprocess.check_output([*R, "time-glmer", path])),
        )
        beside(f"Python, {groups} counts, 2 covariates", time_taken, "glmer plug-in", theirs)
    more = ours(adjusted_counts_file(folder, 3500), covariates=["x", "z"])
    beside("Python, 3,500 counts, 2 covariates", more, "ours at 350", time_taken)


def two_levels(folder):
    def ours(path):
        groups = read(path, columns="parent=parent")
        return seconds(lambda: pool(groups).integrated)

    for groups, parents in ((56, 11), (100, 17)):
        theirs = float(
            subprocess.check_output([*R, "time-rma.mv", path := nested_file(folder, groups, parents)])
        )
        beside(f"Python, {groups} groups in {parents} parents", ours(path), "`rma.mv` plug-in", theirs)
    path = nested_file(folder, 2410, 131, 31_000)
    theirs, rows = float(subprocess.check_output([*R, "time-nested-lmer", path])), pd.read_csv(path)
    time_taken = seconds(lambda: pool(rows, parent="parent").integrated)
    beside("Python, 31,000 rows, 2,410 groups, 131 parents", time_taken, "lmer plug-in", theirs)
    fewer, more = (ours(nested_file(folder, groups, groups // 10)) for groups in (10_000, 100_000))
    beside("Python, 100,000 groups in 10,000 parents", more, "ours at 10,000", fewer)


def race(job, ours, peers, rounds):
    """Taking turns and keeping each one's best time, so that a busy spell on the machine favours no one."""
    commands = [(PROGRAM, *ours), *peers.values()]
    times = [[process(*words, runs=1)[0] for words in commands] for _ in range(rounds)]
    our_best, *their_best = map(min, zip(*times, strict=True))
    for peer, best in zip(peers, their_best, strict=True):
        beside(job, our_best, peer, best)


def whole_processes(folder, python):
    def python_peer(name, library, job, path):
        found = python and not subprocess.call([python, "-c", f"import {library}"], stderr=subprocess.DEVNULL)
        return {name: (python, HERE / "peers.py", job, path)} if found else {}

    eight, million = summary_file(folder, 8), raw_file(folder, 10**6, 1000)
    peers = {"metafor script": (*R, "metafor", eight)} | python_peer("PyMC script", "pymc", "pymc", eight)
    race("`pool`, 8 groups", ("pool", eight), peers, 5)
    for line in ("plan --tau2 2.25 --sigma2 4 --variance 0.25", "group --tau2 4 --sigma2 9 --n 5"):
        race(
            f"`{line.split()[0]}`",
            line.split(),
            {"`import numpy`": (sys.executable, "-c", "import numpy")},
            15,
        )
    peers = {"lmer script": (*R, "lmer", million)} | python_peer(
        "MixedLM script", "statsmodels", "mixedlm", million
    )
    race("`pool`, 1,000,000 rows", ("pool", million), peers, 5)
    time_taken, megabytes = process(PROGRAM, "pool", raw_file(folder, 10**7, 1000), runs=1)
    row("`pool`, 10,000,000 rows", time_taken, "", "", f"{megabytes:.0f} MB")


def session(command, signs, keys):
    """Seconds to each sign; then, for a key, the CPU seconds, the seconds to its last byte, and its bytes."""
    with tempfile.TemporaryDirectory() as state:
        start, reached = time.perf_counter(), []
        with Terminal(command, XDG_STATE_HOME=state) as terminal:
            for sign in signs:
                terminal.read_until(sign)
                reached.append(time.perf_counter() - start)
            terminal.send(keys[0])
            terminal.drain(1)
            before, waits, sizes = cpu(terminal.process.pid), [], []
            for key in keys * 10:
                start = time.perf_counter()
                terminal.send(key)
                sizes.append(len(terminal.drain(0.2)))
                waits.append(time.perf_counter() - start - 0.2)
            return (
                *reached,
                (cpu(terminal.process.pid) - before) / len(waits),
                statistics.median(waits),
                max(sizes),
            )


def cpu(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def app():
    def median_of(*arguments):
        return [
            statistics.median(column) for column in zip(*(session(*arguments) for _ in range(5)), strict=True)
        ]

    bare, bare_cpu, _, _ = median_of(f"{sys.executable} {HERE / 'bare_app.py'}", ["ready"], "ab")
    frame, results, edit_cpu, wait, size = median_of(str(PROGRAM), ["Coverage", "posterior"], "][")
    beside("App, first frame", frame, "bare Textual", bare)
    beside("App, first results", results, "bare Textual", bare)
    beside("App, CPU for an edit", edit_cpu, "one plotext repaint", bare_cpu)
    row("App, key to last byte of an edit", wait, "", "", f"{size:,} bytes")


if __name__ == "__main__":
    print("| Job | Ours | Beside | Its time | Ratio |\n|---|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        in_python(scratch)
        counts(scratch)
        exact_likelihoods(scratch)
        two_levels(scratch)
        whole_processes(scratch, sys.argv[1] if len(sys.argv) > 1 else None)
    app()
