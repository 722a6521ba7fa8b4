import os
import subprocess

import numpy as np
import pytest
from designs import SCHOOLS, SCHOOLS_SE, SIZES
from driving import PROGRAM
from matplotlib.figure import Figure

from partialpool.core import (
    InputError,
    check,
    coverage,
    explain,
    group,
    plan,
    plan_from_pilot,
    pool,
    prior_sensitivity,
    ranks,
)
from partialpool.core.charts.image import image
from partialpool.tui.plots.terminal import draw
from partialpool.tui.text import length_of, plain

MEANS = pool(SCHOOLS / 5, n=SIZES, sigma2=16)
FITS = {
    "means": MEANS,
    "counts": pool(events=[0, 3, 9, 14, 2], n=[25, 40, 40, 60, 30]),
    "ratios": pool(SCHOOLS / 20, se=SCHOOLS_SE / 40, scale="log"),
    "two groups": pool([1, 2], se=1),
    "no events": pool(events=[0, 0, 0], exposure=[1, 2, 3]),
}
RESULTS = {
    **{name: fit._pooling for name, fit in FITS.items()},
    **{f"{ask.__name__} of {name}": ask(FITS[name]) for name in FITS for ask in (check, prior_sensitivity)},
    "ranks": ranks(FITS["ratios"], draws=200),
    "why": explain(MEANS, "1"),
    "coverage": coverage(MEANS, tau=[1, 2], datasets=20),
    "group": group(tau2=1, sigma2=4, n=3, means=2),
    "plan": plan(tau2=1, sigma2=4, sd=0.3, for_="mean", size=5),
    "pilot": plan_from_pilot(MEANS, sd=0.6, groups=6),
}


@pytest.mark.parametrize("name", RESULTS)
def test_every_chart_names_its_axes_and_fits_both_back_ends(name):
    for which, chart in RESULTS[name].charts().items():
        axes = RESULTS[name].plot(Figure().subplots(), which)
        assert axes.get_title("left")
        assert axes.get_xlabel()
        assert max(map(length_of, draw(chart(), 60, 12))) <= 60


@pytest.mark.parametrize(("form", "start"), [("svg", b"<?xml"), ("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_names_stay_text(form, start):
    fit = pool([1, 2, 3, 4], se=1, names=["$x$", r"$\nonsense{$", "<b>&", "a\x1b[31m"])
    drawn = image(
        [fit._pooling.charts()["forest"](), ranks(fit, draws=20).charts()["caterpillar"]()], form, "$a$"
    )
    assert drawn.startswith(start)
    assert form != "svg" or (drawn.count(b">$x$<"), b"&lt;b&gt;&amp;" in drawn) == (2, True)


def test_letters_that_the_font_lacks_are_never_dropped_in_silence():
    chart = pool([1, 2, 3], se=1, names=["北京", "b", "c"])._pooling.charts()["forest"]()
    assert "北京".encode() in image([chart], "svg", "")
    with pytest.raises(InputError, match="svg"):
        image([chart], "png", "")


@pytest.mark.parametrize("height", [6, 20])
def test_shading_reaches_its_bound_and_stays_under_the_curve(height):
    chart = MEANS._pooling.charts()["tau"]()
    rows = [plain(line).ljust(80) for line in draw(chart, 80, height)[1:]]
    bound = int(80 * MEANS.tau.upper / chart.x_range[1])
    assert max(row.rfind("░") for row in rows) == bound
    for column in zip(*rows, strict=True):
        strokes = [place for place, cell in enumerate(column) if "\u2800" < cell <= "\u28ff"]
        assert "░" not in column[: min(strokes, default=0)]


def test_the_command_saves_one_file_or_one_for_each_plot(command, tmp_path):
    assert "integrated" in command(f"pool bcg_arms.csv --figure {tmp_path}/all.svg")
    command(f"pool bcg_arms.csv --ranks --figure {tmp_path}/one-{{}}.pdf")
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "all.svg",
        "one-caterpillar.pdf",
        "one-tau.pdf",
    ]
    assert "odds ratio" in (tmp_path / "all.svg").read_text("utf-8")
    assert ".svg, .png, .pdf" in command("pool bcg.csv --figure a.gif", status=2)


def test_groups_sort_by_any_column(command):
    groups = command.json("pool bcg.csv --sort rank")["groups"]
    assert np.diff([each["integrated"]["estimate"] for each in groups]).max() <= 0
    assert (groups[0]["side"], groups[-1]["side"]) == (1, -1)
    named = command.json("pool --means 1,2,3 --se 1,1,1 --names w10,W9,w100 --sort -name")["groups"]
    assert [each["name"] for each in named] == ["w100", "w10", "W9"]
    assert "is not one of" in command("pool bcg.csv --sort size", status=2)


def test_a_figure_survives_huge_bounds_and_the_users_settings(tmp_path):
    (tmp_path / "matplotlibrc").write_text("text.usetex: True")
    (tmp_path / "ratios.csv").write_text("HR,lower,upper\n0.5,0.3,0.83\n1.4,0.9,2.18\n3.1,2.0,4.8")
    line = [PROGRAM, "pool", "ratios.csv", "--level", "0.999", "--figure", "z.png"]
    environment = os.environ | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    done = subprocess.run(line, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    assert max(map(len, done.stdout.splitlines())) <= 80
    assert (tmp_path / "z.png").read_bytes().startswith(b"\x89PNG")
