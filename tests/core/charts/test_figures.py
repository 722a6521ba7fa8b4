import os
import subprocess
from itertools import batched

import numpy as np
import pytest
from designs import SCHOOLS, SCHOOLS_SE, SIZES
from driving import PROGRAM
from matplotlib.figure import Figure
from scipy import special
from tables import table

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
    "covariates": pool(SCHOOLS, se=SCHOOLS_SE, covariates={"x": SIZES, "kind": list("aabbaabb")}),
    "nested": pool(SCHOOLS, se=SCHOOLS_SE, parent=list("abcdabcd")),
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


def chart_of(fit, name):
    return fit._pooling.charts()[name]()


TRIALS = "trial,deaths1,n1,deaths2,n2,kind,dose\nA,0,116,3,117,x,1\nB,9,135,23,135,y,2\nC,2,200,7,200,x,4\n"
TRIALS += "D,10,150,8,148,y,3\nE,90,1159,118,1157,x,5\nF,1,59,9,56,y,9\n"


def test_a_forest_holds_each_trials_own_data_under_its_subgroup():
    fit = pool(table(TRIALS, covariates="kind"))
    forest = chart_of(fit, "forest")
    rows = {
        name.strip(): [c.texts[j] for c in (*forest.data, *forest.figures)]
        for j, name in enumerate(forest.names)
    }
    assert list(rows) == ["kind: x", *"ACE", "kind: y", *"BDF", "overall", "prediction interval"]
    assert rows["A"][:2] == ["0/116", "3/117"]
    assert rows["A"][2] == f"0.00 (0.00, {fit.raw.upper[0]:.2f})"
    assert rows["kind: y"][-1].startswith(f"{fit.subgroups[1].centre.integrated.estimate:.2f} (")
    assert np.nansum(forest.weight) == pytest.approx(1)
    assert f"I² = {100 * fit.heterogeneity.i_squared:.0f}%" in forest.remark


def test_weights_are_metafors(data):
    # From weights(rma(…)) in metafor 3.8-1.
    weight = chart_of(pool(data / "bcg.csv"), "forest").weight
    assert 100 * weight[:3] == pytest.approx([5.0595, 6.3647, 4.4360], abs=2e-3)


def test_one_huge_bound_does_not_stretch_the_axis():
    fit = pool([0.1, -0.5, 0.9], se=[0.2, 0.2, 9], scale="log")
    low, high = chart_of(fit, "forest").span(observed=True)
    assert fit.new_group.integrated.upper > 1e8
    assert 0.01 < low < 0.6 < 2.4 < high < 100


@pytest.mark.parametrize("binomial", [True, False])
def test_a_funnels_limits_hold_the_share_of_groups_that_they_say(binomial):
    random = np.random.default_rng(3)
    size, theta = random.integers(50, 1500, 20_000), random.normal(-2.5, 0.3, 20_000)
    events = random.binomial(size, special.expit(theta)) if binomial else random.poisson(size * np.exp(theta))
    chart = chart_of(pool(events=events, **{"n" if binomial else "exposure": size}), "funnel")
    centre, *limits = chart.curves
    alike = random.binomial(size, centre.y[0]) if binomial else random.poisson(size * centre.y[0])
    for pair, counts, share in zip(
        batched(limits, 2, strict=True), [alike] * 2 + [events] * 2, [0.05, 0.002] * 2, strict=True
    ):
        upper, lower = (np.interp(size, curve.x, curve.y) for curve in pair)
        assert np.mean((counts > size * upper) | (counts < size * lower)) == pytest.approx(
            share, rel=0.12, abs=0.001
        )


def test_units_that_stand_out_are_named_and_marked():
    fit = pool(events=[10, 12, 9, 60, 11, 13], n=200, names="abcdef")
    funnel, caterpillar = chart_of(fit, "funnel"), ranks(fit, draws=20).charts()["caterpillar"]()
    assert "d" in funnel.points[1].names
    assert "◆d" in "".join(map(plain, draw(funnel, 80, 18)))
    assert [list(points.x) for points in caterpillar.points if points.label == "above"] == [[1]]
    assert ranks(fit, draws=20).to_frame("pandas").loc[0, ["n", "mean"]].tolist() == [200, pytest.approx(0.3)]


def test_a_covariates_line_is_the_fitted_one():
    fit = pool(SCHOOLS, se=SCHOOLS_SE, covariates={"x": SIZES})
    chart, (intercept, slope) = (
        chart_of(fit, "covariate"),
        (c.integrated.estimate for c in fit.coefficients.values()),
    )
    assert chart.curves[0].y == pytest.approx(intercept + slope * chart.curves[0].x)
    assert chart.points[0].y == pytest.approx(SCHOOLS)


def test_axes_take_the_columns_name_unless_told(command, tmp_path):
    path = tmp_path / "a.svg"
    (tmp_path / "a.csv").write_text("farm,Mass (kg)\nA,1\nA,2\nB,4\nB,7\nC,2\nC,3.5\n")
    command(f"pool {tmp_path}/a.csv --figure {path}")
    assert ">Mass (kg)<" in path.read_text("utf-8")
    told = command(f"pool six_laboratories.csv --figure {path} --plot --title 'Lead, $2$' --label mg/kg")
    for text in (told, path.read_text("utf-8")):
        assert ("Lead, $2$" in text, "mg/kg" in text) == (True, True)
    assert "without --figure or --plot" in command("pool bcg.csv --title x", status=2)


def test_a_failed_check_is_in_the_caption(command, tmp_path):
    command(f"pool --means 1,2,1,2,1,2,1,2,30 --se 1,1,1,1,1,1,1,1,1 --figure {tmp_path}/a.svg")
    assert "outl" in (tmp_path / "a.svg").read_text("utf-8")
