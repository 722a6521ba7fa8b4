"""Large jobs, beside a script that does the least: python tests/benchmarks/large.py"""

import sys
import tempfile
import time

from speed import beside, cpu, race
from timing import HERE, PROGRAM, large_summary_file, process, raw_file, row, segmented, summary_file, widened

from driving import Terminal  # isort: skip

YARDSTICK = (sys.executable, HERE / "yardsticks.py")


def reading_and_writing(folder):
    million = raw_file(folder, 10**6, 1000)
    for columns, path in ((2, million), (20, widened(million, 20))):
        race(
            f"1,000,000 rows, {columns} columns",
            ("pool", path),
            {"`np.loadtxt`": (*YARDSTICK, "parse", path)},
            7,
        )
    path = large_summary_file(folder, 10**5)
    for form in ("table", "markdown", "csv", "json"):
        race(
            f"100,000 groups, {form}",
            ("pool", path, "--format", form),
            {"load and fit": (*YARDSTICK, "fit", path)},
            5,
        )
    words = ("pool", large_summary_file(folder, 10**6), "--format", "csv")
    time_taken, megabytes = process(PROGRAM, *words, runs=1)
    row("1,000,000 groups, csv", time_taken, "", "", f"{megabytes:.0f} MB")


def models(folder):
    words = ("pool", large_summary_file(folder, 10**4), "--covariates", "zone")
    more = process(PROGRAM, "pool", large_summary_file(folder, 10**5), "--covariates", "zone", runs=1)
    beside(
        f"100,000 groups, 99 levels ({more[1]:.0f} MB)",
        more[0],
        "ours at 10,000",
        process(PROGRAM, *words, runs=3)[0],
    )
    words = ("coverage", HERE.parents[1] / "core" / "data" / "examples" / "surgical.csv")
    row("`coverage`, twelve hospitals", process(PROGRAM, *words, runs=3)[0], "", "", "")
    for kind, path in (
        ("summaries", segmented(summary_file(folder, 20_000), 20)),
        ("raw rows", segmented(raw_file(folder, 200_000, 20), 200)),
    ):
        for form in ("csv", "json"):
            words = (PROGRAM, "pool", path, "--by", "segment", "--format", form)
            row(f"1,000 segments of 20 groups, {kind}, {form}", process(*words, runs=3)[0], "", "", "")


def edit(program, path):
    """Seconds to the key's echo, and CPU seconds to its results."""
    with (
        tempfile.TemporaryDirectory() as state,
        Terminal(f"{program} {path}", XDG_STATE_HOME=state) as terminal,
    ):
        terminal.read_until("could be")
        terminal.drain(2)
        before, echoes = cpu(terminal.process.pid), []
        for key in "12345":
            start = time.perf_counter()
            terminal.send(key + "\r")
            terminal.read_until(key + "\x1b")
            echoes.append(time.perf_counter() - start)
            terminal.drain(2)
        return max(echoes), (cpu(terminal.process.pid) - before) / len(echoes)


if __name__ == "__main__":
    print("| Job | Ours | Beside | Its time | Ratio |\n|---|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        reading_and_writing(scratch)
        models(scratch)
        echo, work = edit(PROGRAM, large_summary_file(scratch, 10**5))
        row("App, CPU for an edit of 100,000 groups", work, "", "", "")
        row("App, that key's echo, at worst", echo, "", "", "")
