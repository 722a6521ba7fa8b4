"""Every other feature through each interface, at a usual size and ten times that.

python tests/benchmarks/features.py [GROUPS]
"""

import asyncio
import csv
import sys
import tempfile
import time
from pathlib import Path

import openpyxl
from timing import PROGRAM, counts_file, process, raw_file, row, seconds, summary_file

from partialpool.core.scenario.questions.pool import PoolAnswer

from driving import drive  # isort: skip
from partialpool.core import check, coverage, plan_from_pilot, pool, prior_sensitivity, ranks, read
from partialpool.core.scenario.scenario import Scenario
from partialpool.core.scenario.sheet import Sheet
from partialpool.tui.output.formats import render
from partialpool.tui.output.views.pool import pool_view


def both(fit):
    return fit.plugin, fit.integrated, fit.tau.median


def export(fit):
    return "".join(render(pool_view(PoolAnswer(fit)), "csv"))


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
    "checks": ("raw", "pool --check", "flat", ["f6"], check),
    "priors": ("summary", "pool --sensitivity", "flat", ["f7"], prior_sensitivity),
    "ranks": ("summary", "pool --ranks", "flat", ["f8"], ranks),
    "export": ("summary", "pool --format csv", "flat", None, export),
    "coverage": ("summary", "coverage --tau 1", "flat", ["f5"], lambda fit: coverage(fit, tau=1)),
    "coverage, unknown σ": ("raw", "coverage --tau 1", "flat", ["f5"], lambda fit: coverage(fit, tau=1)),
}


def files(folder, groups):
    raw, book = raw_file(folder, 20 * groups, groups), openpyxl.Workbook()
    for cells in csv.reader(raw.read_text().splitlines()):
        book.active.append([cells[0], cells[1] if cells[1] == "value" else float(cells[1])])
    book.save(sheet := Path(folder) / f"{groups}.xlsx")
    return {
        "summary": summary_file(folder, groups),
        "counts": counts_file(folder, groups),
        "raw": raw,
        "xlsx": sheet,
    }


def in_app(groups, prior, keys):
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
        drive(script, Scenario({"prior": prior, "tau": "1"}, Sheet.of(groups)), folder=Path(state))
    return sorted(taken)[1]


def measure(paths, kind, line, prior, keys, work):
    command, *options = line.split()
    covariates = ["x"] * ("--covariates" in options)
    python = seconds(lambda: work(pool(read(paths[kind], covariates=covariates), prior=prior)), 0.2)
    whole = process(PROGRAM, command, paths[kind], *options, "--prior", prior, runs=3)[0]
    return (
        python,
        whole,
        "–" if keys is None else in_app(read(paths[kind], covariates=covariates), prior, keys),
    )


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
