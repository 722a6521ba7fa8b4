import csv
import io
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from driving import PROGRAM
from rich.cells import cell_len

from partialpool.core.scenario import storage
from partialpool.core.scenario.example import EIGHT_GROUPS

LINES = [
    "group --tau2 4 --sigma2 9 --values 11,12 --fixed -1",
    "group --tau2 0 --sigma2 9 --n 0,3",
    "pool sleepstudy.csv --covariates Days --check --ranks --sensitivity --why 308 --threshold 300 --tau2 9",
    "pool --means -1,2 --se 1,1 --ranks --sensitivity --check --effects --prior half-normal:1",
    "pool one_group.csv --check --ranks --sensitivity",
    "pool plus_1e9.csv --why g1",
    "pool times_1e-9.csv --sensitivity",
    "plan dyestuff2.csv --reliability 0.8 --have 5 --budget 7 --groups 6",
    "plan --tau2 4 --sigma2 9 --variance 0.5 --correlation 0.3 --have 0",
    "plan --tau2 0 --sigma2 9 --sd 1",
    "plan --tau2 4 --sigma2 9 --budget 5 --n 1,2,3",
    "coverage --se 1,2 --tau 0,1 --datasets 20",
    "coverage bcg.csv --covariates ablat --tau 1 --datasets 20",
    "compare two_groups.csv g1 G2",
]


@pytest.mark.parametrize("line", LINES)
def test_every_format(line, command):
    plot = (
        ""
        if line.startswith("compare") or ("--budget" in line and "--reliability" not in line)
        else " --plot"
    )
    assert command.json(line)
    one_table = re.sub(r" --check| --why \w+", "", line)
    rows = list(csv.reader(io.StringIO(command(f"{one_table} --format csv"))))
    assert len(rows) > 1
    assert len({len(row) for row in rows}) == 1
    assert "To reproduce" in command(f"{line} --format markdown{plot}")
    # A number that is undefined prints as a dash. Only an improper posterior, or no data, leaves one so.
    undefined = "–" in re.findall(r"[^\s(),]+", command(line + plot))
    assert undefined == ("one_group" in line)
    assert command(f"{line}{plot} --ascii").isascii()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("pool --means 1,2,3 --se 1,1", "se: the list has length 2, but 3"),
        ("pool --means 1,nan --se 1,1", r"means: 'nan' is not a number \(item 2\)"),
        ("pool --means 1,2 --se 1,-1", "group '2'.*above zero"),
        ("pool --means 1,2", "--se"),
        ("pool nowhere.csv", "cannot read nowhere.csv"),
        ("pool bcg.csv --means 1", "--means cannot be used with a FILE"),
        ("pool bcg.csv --covariates altitude", "no column 'altitude'"),
        ("pool bcg.csv --estimator best", "not one of"),
        ("pool bcg.csv --colour", "unrecognized"),
        ("group --tau2 1 --n 3", "sigma2"),
        ("plan --tau2 1 --sigma2 1", "one target"),
        ("plan --tau2 1 --sigma2 1 --sd 1 --variance 1", "one of --variance and --sd"),
        ("plan --tau2 1 --sigma2 1 --variance 1e-30", "limit"),
        ("coverage --se 1,2,3 --tau 1 --datasets 1e9", "limit"),
        ("compare bcg.csv 'Aronson 1949' x", "there are 'Aronson 1948'"),
        ("group --tau2 2,5 --sigma2 6 --n 2,8", "tau2.*takes one number"),
        ("pool bcg.csv --prior half-normal:2,5", "prior.*takes one number"),
        ("pool --means '1,5 2,5' --se 1,1", "mixes commas and spaces"),
        ("pool bcg.csv --level 0.9 --level 0.8", "--level is given twice"),
        ("pool bcg.csv --check --format csv", "--check cannot be used with --format csv"),
        ("", "needs a terminal.*partialpool pool"),
    ],
)
def test_bad_input_exits_2_with_the_cause(line, message, command):
    assert re.search(message, command(line, 2))


def test_decimal_commas_need_semicolons(command):
    assert [group["mean"] for group in command.json("pool --means '1,5;2,5' --se 1,2")["groups"]] == [
        1.5,
        2.5,
    ]


def test_the_command_says_what_a_mean_is_shrunk_towards(command):
    assert "shrunk towards 0" in command("group --tau2 4 --sigma2 9 --n 3,4,5 --means 51,55,49")


def test_a_pilot_with_no_estimated_spread_meets_no_target(command):
    said = " ".join(command("plan dyestuff2.csv --half-width 1 --have 5").split())
    assert "falls short by 58" in said
    assert "lowers the half-width" in said


def test_an_outlier_is_marked_with_the_result(command):
    line = "pool --means 0,1,-1,0.5,-0.5,0.2,-0.2,0.1,12 --se " + ",".join("1" * 9)
    assert re.search(r"(?m)^9 .* outlier$", command(line))
    assert [group["outlying"] for group in command.json(line)["groups"]] == [False] * 8 + [True]
    assert re.search(r"(?m)^9 .* apart$", command(line + " --apart 9"))


def test_help_and_version(command):
    assert "x1b" not in command("--help")
    assert "examples:" in command("plan --help")
    assert command("pool --help --ascii").isascii()
    assert re.fullmatch(r"partialpool \d+\.\d+\.\d+\n", command("--version"))


def test_names_stay_text(command, tmp_path):
    names = ["=1+1", "a|b", "[/]dose[mg]", "北京🙂", "x\x1b[31m\x9b", "<b>*_```"]
    with (path := tmp_path / "names.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["group", "mean", "se"], *([name, k, 1] for k, name in enumerate(names))])
    assert [group["name"] for group in command.json(f"pool {path}")["groups"]] == names
    outputs = {form: command(f"pool {path} --format {form}") for form in ("table", "json", "csv", "markdown")}
    assert not re.search("[\x1b\x9b]", "".join(outputs.values()))
    assert outputs["csv"].splitlines()[1].startswith("'=1+1,")
    assert "| a\\|b |" in outputs["markdown"]
    assert "\\<b\\>\\*\\_" in outputs["markdown"]
    assert (
        len(
            {cell_len(line.rpartition(")")[0]) for line in outputs["table"].split("\n\n")[1].splitlines()[1:]}
        )
        == 1
    )


def test_a_scenario_is_a_file_and_options_override_it(command, tmp_path):
    (path := tmp_path / "work.json").write_text(storage.dumps(EIGHT_GROUPS))
    assert command.json(f"pool {path}")["tau"] == command.json("pool sizes_and_means.csv --sigma2 16")["tau"]
    assert command.json(f"pool {path} --sigma2 3^2")["sigma2"] == 9
    assert command.json(f"plan {path}")["goal"] == 0.25


def shell(line, **options):
    path = f"{Path(PROGRAM).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        line, shell=True, capture_output=True, encoding="utf-8", env=os.environ | {"PATH": path}, **options
    )


def test_a_report_from_standard_input_reproduces_itself(data):
    report = shell(
        "partialpool pool - --report --check --level 0.9", input=(data / "dyestuff2.csv").read_text()
    ).stdout
    again = shell(report.partition("```sh\n")[2].removesuffix("```\n")).stdout
    assert "τ posterior" in report
    assert again == report


def test_the_c_locale_gets_ascii():
    done = shell("LC_ALL=C partialpool plan --tau2 1 --sigma2 4 --sd 0.5 --plot")
    assert done.stdout.isascii()
    assert "sigma2 = 4" in done.stdout


def test_a_closed_pipe_and_ctrl_c_are_quiet():
    means = ",".join(map(str, range(3000)))
    assert shell(f"partialpool pool --means {means} --se {','.join('1' * 3000)} | head -1").stderr == ""
    with subprocess.Popen([PROGRAM, "pool", "-"], stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        # More than a pipe holds, so the write returns only once the reader is running.
        process.stdin.write(b"group,value\n" + b"A,1\n" * 100_000)
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1] == b""
    assert process.returncode == 130


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        (
            "from partialpool.core import *; pool([1, 5, 2], se=1).notes",
            ["textual", "rich", "plotext", "partialpool.tui"],
        ),
        ("main('pool --means 1,5,2,4 --n 9,9,9,9 --sd 1,5,1,1'.split())", ["chardet"]),
        ("main('pool --means 1,5,2,4 --se 1,1,1,1 --format csv'.split())", ["textual", "plotext"]),
    ],
)
def test_nothing_heavy_loads_unless_needed(code, absent):
    start = "from partialpool.tui.cli.main import main\n" * ("main" in code)
    script = f"{start}{code}\nimport json, sys; print(json.dumps(list(sys.modules)))"
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()[-1])
    assert not set(absent) & set(loaded)


def test_an_estimate_never_rounds_to_nothing_and_a_column_keeps_its_decimals(command):
    shown = command("pool --events 1,0,0,0,0,0 --n 30,74,52,97,95,58 --prior half-normal:1")
    assert float(re.search(r"centre μ .*\) +(\S+) \(", shown)[1]) > 0
    assert "∞" not in shown
    rows = command("pool --means 28,8,-3,7,-1 --se 15,10,16,11,9").split("\n\n")[1].splitlines()[1:]
    assert {len(row.split()[2].partition(".")[2]) for row in rows} == {1}


def test_a_plan_from_correlations_takes_fishers_variance(command, tmp_path):
    (file := tmp_path / "r.csv").write_text("r,n\n0.1,8\n0.7,6\n-0.3,7\n0.85,9\n")
    assert command.json(f"plan {file} --half-width 0.1 --tau2 0.25")["n"] == 384


def test_the_number_of_threads_is_set_before_numpy_loads():
    code = "import sys, partialpool.tui.cli.main; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
