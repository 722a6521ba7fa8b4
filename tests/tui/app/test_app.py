import subprocess
import threading

import pytest
from driving import PROGRAM, drive
from rich.cells import cell_len
from textual import events

from partialpool.core.data.forms import PROPORTIONS, SIZES
from partialpool.core.scenario.example import EIGHT_GROUPS
from partialpool.core.scenario.options import OPTIONS
from partialpool.core.scenario.scenario import Scenario
from partialpool.core.scenario.sheet import Sheet
from partialpool.tui.app.actions import PAGES
from partialpool.tui.app.nudging import nudged
from partialpool.tui.app.screens.pool import PoolPage
from partialpool.tui.app.widgets.option_field import OptionField


def test_it_opens_on_both_intervals_and_the_plots():
    async def script(user):
        assert "A 4 2.9 (-0.96, 2.51) 1.01 (-0.96, 3.80)" in user.text
        assert all(words in user.text for words in ("τ posterior", "Variance", "up to 37%", "^n next screen"))
        assert "centre μ (-0.56, 1.34) 0.40 (-0.82, 1.71)" in user.text
        await user.press("ctrl+k")
        assert "mean variance sd shrinkage" in user.text
        assert "A 4 2.9 0.78 0.619 0.786 0.845" in user.text

    drive(script)


def test_the_typed_example_needs_no_further_key():
    async def script(user):
        await user.press("ctrl+l")
        await user.type("A\t4\t2.9\nB\t10\t-1.6\nC\t25\t0.4\n\t4\t9")
        # The variance is 1/(1/4 + 4/9).
        assert "A 4 2.9 2.00 1.44 (-0.53, 4.52)" in user.text
        shown = ("━ plug-in ├●┤ integrated", "τ posterior", "┊ yours", "Variance", "Your τ = 2 fits")
        assert all(words in user.text for words in shown)
        await user.press("f4")
        assert "if τ² = 4 σ² = 9" in user.text
        await user.type("0.5")
        # The least n from 9(1/0.5 − 1/4) = 15.75, and no second answer.
        assert user.text.count("n = 16 if τ² and σ² are known") == 1
        assert not any(words in user.text for words in ("assurance", "simulated", "ICC"))

    drive(script)


def test_typing_a_table_from_nothing():
    async def script(user):
        await user.press("ctrl+l")
        assert "Type a name, tab" in user.text
        await user.type("Gus\t\t28\t15\ng 2\t\t8\t10\nc\t\t-3\t16\nd\t\t7\t11\n")
        assert [row[:4] for row in user.workspace.scenario.sheet.rows[:2]] == [
            ("Gus", "", "28", "15"),
            ("g 2", "", "8", "10"),
        ]
        assert "(-3.4, 44.6)" in user.text
        await user.press("ctrl+w")
        assert "the prior on τ matters" in user.text

    drive(script)


@pytest.mark.parametrize("size", [(60, 16), (80, 24), (140, 40)])
@pytest.mark.parametrize("count", [1, 10, 60])
def test_an_error_is_in_sight_at_every_size(size, count):
    rows = tuple((f"g{j}", "5", str(j)) for j in range(count))

    async def script(user):
        assert "σ², the variance of one observation, is needed" in user.text
        await user.set("sigma2", "-1")
        assert "σ²: " in " ".join(user.lines[-3:])

    drive(script, Scenario({}, Sheet(rows, SIZES, reading="Read many columns. " * 20)), size)


def test_counts_are_offered_only_what_applies():
    async def script(user):
        assert "σ²" not in user.text
        await user.press("ctrl+p", *"own")
        assert OPTIONS["own_sd"].palette not in user.text

    drive(script, Scenario({}, Sheet((("A", "3", "20"), ("B", "9", "20"), ("C", "5", "30")), PROPORTIONS)))


def test_a_burst_of_keys_acts_in_order_and_is_computed_once(monkeypatch):
    computed, compute = [], PoolPage.compute
    monkeypatch.setattr(
        PoolPage, "compute", lambda page, scenario: computed.append(1) or compute(page, scenario)
    )

    async def script(user):
        keys = ["space", "down", "space", "ctrl+f", "h", "enter", "7", "enter", "tab", "tab", "9", "f4", "3"]
        for key in keys:
            user.app.post_message(events.Key(key, key if len(key) == 1 else " " if key == "space" else None))
        await user.settle()
        assert user.workspace.scenario.fields == EIGHT_GROUPS.fields | {"sigma2": "9", "goal": "3"}
        assert user.workspace.scenario.sheet.rows[7][2] == "7"
        assert user.app.pages[0].table.marks == ["A", "B"]
        assert len(computed) == 2

    drive(script)


def test_a_half_typed_value_is_marked_and_kept():
    async def script(user):
        await user.set("sigma2", "1e")
        assert "Stale. σ²: '1e' is not a number" in user.text
        assert user.app.page.query_one("#sigma2").has_class("wrong")
        assert "τ posterior" in user.text
        await user.press("1", "down", "-")
        assert "group 'A', mean: '-' is not a number" in user.text
        await user.press("escape")
        assert "Stale" not in user.text
        assert user.workspace.scenario.fit().sigma2 == 10

    drive(script)


def test_every_edit_can_be_undone_and_redone():
    async def script(user):
        states = [user.workspace.scenario]
        for keys in (
            ["1", "2", "enter"],
            ["]", "]"],
            ["ctrl+d"],
            ["ctrl+r", "enter"],
            ["insert"],
            ["ctrl+l"],
        ):
            await user.press(*keys)
            assert user.workspace.scenario.sheet.rows != states[-1].sheet.rows
            states.append(user.workspace.scenario)
        assert states[2].sheet.rows[1][2] == "-1.4"
        for state in reversed(states[:-1]):
            await user.press("ctrl+z")
            assert user.workspace.scenario is state
        await user.press("ctrl+y")
        assert user.workspace.scenario is states[1]

    drive(script)


@pytest.mark.parametrize("text", ["1.5", "0.000000015", "123456789012"])
def test_no_field_hides_a_leading_digit(text):
    async def script(user):
        await user.set("tau2", text)
        assert user.lines[1].startswith(f"τ² {text[:2]}")
        await user.press("ctrl+t")
        assert float(user.lines[1].split()[1]) == pytest.approx(float(text) ** 0.5, rel=0.03)
        await user.press("down", *"-123456789.5")
        assert " -123456789.5" in user.lines[4]

    drive(script)


def test_a_given_tau_is_shown_with_its_own_shrinkage_and_a_vast_one_stops_nothing():
    async def script(user):
        await user.set("tau2", "4")
        assert "τ: yours 2;" in user.text
        assert "A 4 2.9 1.68 2.00" in user.text
        await user.set("tau2", "")
        await user.press("down", *"1e60")
        await user.set("sigma2", "1e99")
        assert not user.app.page.error
        assert user.workspace.scenario.fit().tau.plugin > 1e50
        assert "σ²/n" in user.text

    drive(script, EIGHT_GROUPS)


def test_one_key_sets_an_outlier_apart():
    async def script(user):
        await user.press("G", *"25")
        assert "! Far from what the other groups predict: H" in user.text
        assert "!" in user.lines[11]
        await user.press("ctrl+x")
        assert "Set apart, unpooled: H" in user.text
        await user.press("left", "left", "Z")
        assert user.workspace.scenario.fit().settings.apart == ("Z",)
        await user.press("ctrl+d")
        assert not user.workspace.scenario.apart

    drive(script)


def test_the_group_screen():
    async def script(user):
        await user.press("f3")
        for field, text in {
            "what_if_tau2": "4",
            "what_if_sigma2": "9",
            "fixed": "10",
            "values": "11 12 12 13 12",
        }.items():
            await user.set(field, text)
        assert "1/(1/4.000 + 1/1.800) = 1.241" in user.text
        await user.press("ctrl+t")
        await user.set("what_if_tau2", "3")
        assert "τ 3 σ 3" in user.text
        assert "1/(1/9.000 + 1/1.800)" in user.text

    drive(script)


def test_the_questions_that_follow():
    async def script(user):
        await user.press("space", "G", "space")
        assert f"P(A > H) = {EIGHT_GROUPS.fit().compare('A', 'H').probability_greater:.3f}" in user.text
        await user.press("/", "d", "enter", "f9")
        assert "D: plug-in" in user.text
        await user.press("f8", "1")
        assert "A new group is above 1 with probability 0.279" in user.text
        await user.press("f7", "]")
        assert "prior half-normal:1.5; σ²" in user.text

    drive(script)


@pytest.mark.parametrize("page", PAGES)
def test_each_report_holds_a_command_that_gives_its_numbers(page, tmp_path, monkeypatch):
    async def script(user):
        await user.press(f"f{list(PAGES).index(page) + 2}")
        await user.press("ctrl+e", "enter")
        for field in user.app.page.query(OptionField):
            assert field.meaning

    monkeypatch.chdir(tmp_path)
    drive(
        script,
        EIGHT_GROUPS.with_field("threshold", "1")
        .with_field("datasets", "50")
        .with_field("prior", "jeffreys"),
    )
    report, _, command = (tmp_path / f"{page}.md").read_text("utf-8").partition("```sh\n")
    again = subprocess.check_output(
        PROGRAM + command.removeprefix("partialpool").removesuffix("```\n"), shell=True
    )
    assert set(report.splitlines()[1:]) <= set(again.decode().splitlines())


def test_a_league_table_can_be_finished(tmp_path, monkeypatch):
    async def script(user):
        await user.press("ctrl+r", "enter")
        assert user.workspace.scenario.sheet.names == list("DGACFBEH")
        await user.press("ctrl+r", "enter")
        assert user.workspace.scenario.sheet.names == list("HEBFCAGD")
        await user.press("f8", "ctrl+e", *"t.csv", "enter")
        await user.press("ctrl+e", *"t.svg", "enter")

    monkeypatch.chdir(tmp_path)
    drive(script)
    table = (tmp_path / "t.csv").read_text("utf-8").splitlines()
    assert table[0].startswith("rank,name,estimate,lower,upper,")
    assert "".join(row.split(",")[1] for row in table[1:]) == "DGACFBEH"
    assert "highest first" in (tmp_path / "t.svg").read_text("utf-8")


def test_every_empty_screen_says_what_to_type():
    async def script(user):
        for number in range(2, 10):
            await user.press(f"f{number}")
            assert "Type " in user.text

    drive(script, Scenario())


def test_names_stay_text_on_every_screen():
    names = ["[/]", "dose[mg]", "北京🙂", "a\x1b[31m"]

    async def script(user):
        assert all(name in user.text for name in ("[/]", "dose[mg]", "北京🙂", "a\\x1b[31m"))
        assert len({cell_len(line.partition("├")[0].rstrip("━ ┊")) for line in user.lines[4:8]}) == 1
        for number in range(2, 10):
            await user.press(f"f{number}")
            assert "\x1b" not in "".join(user.lines)
            assert set(map(cell_len, user.lines)) == {80}

    rows = tuple((name, "4", str(k), "", "", "") for k, name in enumerate(names))
    drive(script, Scenario({"sigma2": "4", "datasets": "20"}, Sheet(rows)))


def test_an_older_result_never_replaces_a_newer_one(monkeypatch):
    started, release, shown = threading.Event(), threading.Event(), []
    compute, present = PoolPage.compute, PoolPage.present

    def slow(page, scenario):
        if scenario.entries["sigma2"] == "1":
            started.set()
            release.wait(60)
        return compute(page, scenario)

    monkeypatch.setattr(PoolPage, "compute", slow)
    monkeypatch.setattr(
        PoolPage, "present", lambda page, result: (shown.append(result.fit.sigma2), present(page, result))
    )

    async def script(user):
        user.workspace.edit(EIGHT_GROUPS.with_field("sigma2", "1"))
        while not started.is_set():
            await user.pilot.pause(0.01)
        user.workspace.edit(EIGHT_GROUPS.with_field("sigma2", "2"))
        release.set()
        await user.settle()

    drive(script)
    assert shown == [16, 2]


def test_a_long_table_scrolls_to_its_end():
    async def script(user):
        await user.press("G")
        assert "g19999" in user.text
        await user.press("g")
        assert "19,986 more" in user.text

    drive(script, Scenario({}, Sheet(tuple((f"g{j}", "", str(j % 7), "1", "", "") for j in range(20_000)))))


def test_help_explains_the_focused_quantity_and_a_small_terminal_says_so():
    async def script(user):
        await user.press("tab", "?")
        assert "θ ~ N(μ, τ²)" in user.text
        await user.press("escape")
        assert user.workspace.scenario is EIGHT_GROUPS
        await user.press("f4", "ctrl+p", *"delete", "enter")
        assert user.workspace.scenario.sheet.rows == EIGHT_GROUPS.sheet.rows[1:]
        await user.pilot.resize_terminal(40, 10)
        await user.settle()
        assert "Too small" in user.text

    drive(script)


@pytest.mark.parametrize(
    ("text", "field", "direction", "result"),
    [
        ("16", "sigma2", 1, "17"),
        ("1", "tau2", -1, "0.99"),
        ("0.0", "means", -1, "-0.1"),
        ("0", "n", -1, "0"),
        ("0.99", "level", 1, "0.99"),
        ("x", "mu", 1, "x"),
    ],
)
def test_nudging(text, field, direction, result):
    assert nudged(text, OPTIONS[field].kind, direction) == result


def test_marks_follow_unnamed_rows():
    async def script(user):
        await user.press("down", "down", "ctrl+x", "space", "home", "ctrl+d")
        assert user.workspace.scenario.apart == user.app.page.table.marks == ["#2"]
        await user.press("insert")
        assert user.workspace.scenario.apart == user.app.page.table.marks == ["#3"]
        await user.press("down", "down", "ctrl+d")
        assert user.workspace.scenario.apart == user.app.page.table.marks == []

    drive(script, Scenario(sheet=Sheet(tuple(("", "", mean, "1", "", "") for mean in "129345"))))


def test_inf_can_be_typed_as_degrees_of_freedom():
    async def script(user):
        await user.press("right", "right", "right", *"inf", "enter")
        assert user.workspace.scenario.sheet.rows[0][-1] == "inf"
        assert not user.app.page.error

    drive(script, Scenario(sheet=Sheet(tuple(("", "4", mean, "1", "", "") for mean in "1293"))))


def test_a_failed_export_leaves_the_app_running(monkeypatch, tmp_path):
    async def script(user):
        await user.press("ctrl+e", *str(tmp_path / "z.png"), "enter")
        assert "Nothing was written: ZeroDivisionError" in user.text

    monkeypatch.setattr("partialpool.tui.output.figures.image", lambda *_: 1 / 0)
    drive(script)
