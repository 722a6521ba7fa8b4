"""Every other feature through each interface, at a usual size and ten times that.

python tests/benchmarks/features.py [GROUPS]
"""

import asyncio
import csv
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import openpyxl
from timing import (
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

from partialpool.core.scenario.questions.pool import PoolAnswer

from driving import drive  # isort: skip
from partialpool.core import check, coverage, plan_from_pilot, pool, prior_sensitivity, ranks, read
from partialpool.core.charts.image import image
from partialpool.core.scenario.scenario import Scenario
from partialpool.core.scenario.sheet import Sheet
from partialpool.tui.output.formats import render
from partialpool.tui.output.views.pool import pool_view

Z = np.array([0, -1.96, 1.96])
STUDY = {"target": "half-width", "goal": "1", "groups": "20"}
TRIAL = {"target": "detect", "goal": "0.03", "cost_group": "200", "cost_observation": "10"}
TRIAL_FLAGS = "--detect 0.03 --cost-group 200 --cost-observation 10"


def trial(fit):
    return plan_from_pilot(fit, detect=0.03, cost_group=200, cost_observation=10).integrated


def both(fit):
    return fit.plugin, fit.integrated, fit.tau.median


def assured(fit):
    return plan_from_pilot(fit, half_width=1, groups=20).integrated


def figure(fit):
    return image([chart() for chart in fit._pooling.charts().values()], "svg", "")


def export(fit):
    return "".join(render(pool_view(PoolAnswer(fit._pooling)), "csv"))


# The file, the command and its options, the prior, the app's keys, and the work in Python.
JOBS = {
    "summaries": ("summary", "pool", "flat", [], both),
    **{
        prior: ("summary", "pool", prior, [], both)
        for prior in ("half-normal:1", "half-cauchy:1", "jeffreys", "flat-variance")
    },
    "unknown σ": ("raw", "pool", "flat", [], both),
    "unknown σ, half-cauchy": ("raw", "pool", "half-cauchy:1", [], both),
    "group covariate": ("summary", "pool --covariates x", "flat", [], both),
    "row covariate": ("raw", "pool --covariates x", "flat", [], both),
    "counts": ("counts", "pool", "flat", [], both),
    "xlsx": ("xlsx", "pool", "flat", None, both),
    "pilot plan": (
        "raw",
        "plan --reliability 0.8",
        "flat",
        ["f4"],
        lambda fit: plan_from_pilot(fit, reliability=0.8).n,
    ),
    "ratios": ("ratios", "pool", "flat", [], both),
    "two arms": ("arms", "pool", "flat", [], both),
    "exact odds ratios": ("trials", "pool", "flat", [], both),
    "counts, covariate": ("adjusted", "pool --covariates x", "flat", [], both),
    "two levels": ("nested", "pool --columns parent=parent", "flat", [], both),
    "weights": ("weighted", "pool --columns weight=w", "flat", [], both),
    "assured plan": ("raw", "plan --half-width 1 --groups 20", "flat", ["f4"], assured),
    "trial plan, counts": ("counts", f"plan {TRIAL_FLAGS}", "flat", ["f4"], trial),
    "a row for each arm": ("long", "pool --columns arm=arm", "flat", [], both),
    "summed counts": ("long", "pool --columns repeats=sum", "flat", [], both),
    "checks": ("raw", "pool --check", "flat", ["f6"], check),
    "priors": ("summary", "pool --sensitivity", "flat", ["f7"], prior_sensitivity),
    "ranks": ("summary", "pool --ranks", "flat", ["f8"], ranks),
    "sort": (
        "summary",
        "pool --sort rank",
        "flat",
        None,
        lambda fit: PoolAnswer(fit._pooling).sorted_by("rank"),
    ),
    "figure": ("summary", "pool --figure {folder}/figure.svg", "flat", None, figure),
    "export": ("summary", "pool --format csv", "flat", None, export),
    "coverage": ("summary", "coverage --tau 1", "flat", ["f5"], lambda fit: coverage(fit, tau=1)),
    "coverage, unknown σ": ("raw", "coverage --tau 1", "flat", ["f5"], lambda fit: coverage(fit, tau=1)),
}


def files(folder, groups):
    raw, book = raw_file(folder, 20 * groups, groups), openpyxl.Workbook()
    for cells in csv.reader(raw.read_text().splitlines()):
        book.active.append([cells[0], cells[1] if cells[1] == "value" else float(cells[1])])
    book.save(sheet := Path(folder) / f"{groups}.xlsx")
    paths = {
        "summary": summary_file(folder, groups),
        "counts": counts_file(folder, groups),
        "trials": trials_file(folder, groups),
        "adjusted": adjusted_counts_file(folder, groups),
        "nested": nested_file(folder, groups, groups // 4),
        "raw": raw,
        "xlsx": sheet,
    }
    y, se = summary_design(groups)
    others = {
        "ratios": [
            "study,HR,lower,upper",
            *(f"s{j}," + ",".join(f"{v:.5g}" for v in np.exp(y[j] + se[j] * Z)) for j in range(groups)),
        ],
        "arms": [
            "study,n1,mean1,sd1,n2,mean2,sd2",
            *(f"s{j},20,{y[j]:.3f},{1 + se[j]:.3f},25,0.1,2" for j in range(groups)),
        ],
        "long": [
            "study,arm,events,n",
            *(f"s{j // 2},{'TC'[j % 2]},{3 + j * 7 % 11},{40 + j * 13 % 50}" for j in range(2 * groups)),
        ],
        "weighted": raw.read_text().replace("value,x", "value,w").replace(",0\n", ",0.5\n").splitlines(),
    }
    for kind, lines in others.items():
        paths[kind] = Path(folder) / f"{kind}{groups}.csv"
        paths[kind].write_text("\n".join(lines))
    return paths


def in_app(groups, fields, keys):
    """From an edit to its results, on a screen that is already open."""
    taken = []

    async def script(user):
        await user.press(*keys)
        for level in ("0.9", "0.95", "0.93"):
            start = time.perf_counter()
            user.workspace.edit(user.workspace.scenario.with_field("level", level))
            while not user.app.page.settled:
                await asyncio.sleep(0.001)
            taken.append(time.perf_counter() - start)

    with tempfile.TemporaryDirectory() as state:
        drive(script, Scenario(fields, Sheet.of(groups)), folder=Path(state))
    return sorted(taken)[1]


def measure(paths, kind, line, prior, keys, work):
    command, *options = line.format(folder=paths[kind].parent).split()
    reading = {flag[2:]: value for flag, value in pairwise(options) if flag in ("--covariates", "--columns")}
    python = seconds(lambda: work(pool(read(paths[kind], **reading), prior=prior)), 0.2)
    whole = process(PROGRAM, command, paths[kind], *options, "--prior", prior, runs=3)[0]
    fields = {"prior": prior, "tau": "1", "target": "reliability", "goal": "0.8"} | (
        STUDY if "--groups" in options else TRIAL if "--detect" in options else {}
    )
    return python, whole, "–" if keys is None else in_app(read(paths[kind], **reading), fields, keys)


if __name__ == "__main__":
    usual = int(sys.argv[1]) if len(sys.argv) > 1 else 20
    row(
        "Feature", *(f"{way}, {size}" for way in ("Python", "Command", "App") for size in (usual, 10 * usual))
    )
    print("|---" + "|--:" * 6 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        sizes = [files(scratch, groups) for groups in (usual, 10 * usual)]
        for name, job in JOBS.items():
            small, large = (measure(paths, *job) for paths in sizes)
            row(name, *(cell for pair in zip(small, large, strict=True) for cell in pair))
