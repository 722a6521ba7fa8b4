import threading

import pytest
from driving import drive

from partialpool.core import InputError
from partialpool.core.data.forms import ERRORS, FORMS, SPREADS
from partialpool.core.planning.studies import Studies
from partialpool.core.scenario import storage
from partialpool.core.scenario.example import EIGHT_GROUPS
from partialpool.core.scenario.sheet import Sheet


def test_the_form_can_be_changed_without_losing_a_cell():
    async def script(user):
        await user.press("ctrl+p", *"form:", "enter")
        await user.press(*["down"] * 5, "enter")
        assert user.workspace.scenario.sheet.form.name == "estimates"
        assert user.workspace.scenario.sheet.rows[0] == ("A", "4", "2.9", "", "")

    drive(script)
    with pytest.raises(InputError, match="no sd column"):
        Sheet((("A", "4", "1", "2"),), SPREADS).in_form(ERRORS)


def test_the_plan_screen():
    async def script(user):
        await user.press("f4")
        assert "90% assurance" in user.text
        await user.type("\t9/4\t4")
        await user.press("ctrl+p", *"plan with the present", "enter", *"10")
        assert "n = 15 if τ² and σ² are known" in user.text
        assert "short by 5" in user.text
        await user.press("ctrl+k", "end", "enter", *"0,3")
        assert "has a floor of" in user.text
        await user.set("correlation", "")
        await user.press("ctrl+k", "enter", "8")
        assert "8 groups of 16 for the integrated interval" in user.text
        await user.set("goal", "1 0.5")
        assert "variance size variance reached meets it 1 3" in user.text

    drive(script)


def test_coverage_steps_through_tau_and_can_be_cancelled():
    async def script(user):
        await user.press("f5")
        await user.press("right")
        assert "at τ = 2 % (se)" in user.text
        user.workspace.edit(user.workspace.scenario.with_field("datasets", "1e7"))
        while "Simulating" not in user.text:
            await user.pilot.pause(0.02)
        await user.press("escape")
        assert "cancelled" in user.text

    drive(script)


def test_an_exact_plan_never_waits_for_the_simulated_one(monkeypatch):
    release, assured = threading.Event(), Studies.assured
    monkeypatch.setattr(Studies, "assured", lambda *given: release.wait(60) and assured(*given))

    async def script(user):
        await user.press("f4")
        user.workspace.edit(EIGHT_GROUPS.with_field("what_if_tau2", "0.73").with_field("groups", "8"))
        while "for the integrated interval" not in user.text:
            await user.pilot.pause(0.01)
        assert "8 groups of 46" in user.text
        release.set()
        await user.settle()
        assert "meets the target in 39% of studies" in user.text

    drive(script)


@pytest.mark.parametrize(
    ("form", "rows"),
    [
        ("proportions", ["0 20", "3 40", "9 40", "4 60"]),
        ("rates", ["0 2.5", "3 4", "9 4", "4 6"]),
        ("ratios", ["0.5 0.25 1", "0.8 0.4 1.6", "2 1 4"]),
        ("correlations", ["0.3 40", "0.1 25", "-0.2 12"]),
        ("arm-means", ["5 1 1 6 2 1", "9 3 2 9 1 2", "7 0 1 7 1 2"]),
        ("arm-counts", ["4 123 11 139", "6 306 29 303", "3 231 11 220"]),
    ],
)
def test_each_form_can_be_typed_kept_and_shown_on_every_screen(form, rows):
    async def script(user):
        await user.press("ctrl+l", "ctrl+p", *"form:", "enter")
        await user.press(*["down"] * list(FORMS).index(form), "enter")
        await user.type("".join("\t".join([f"g{j}", *row.split()]) + "\n" for j, row in enumerate(rows)))
        assert not user.app.page.error
        scenario = user.workspace.scenario
        assert storage.loads(storage.dumps(scenario).encode()).fit().integrated.upper == pytest.approx(
            scenario.fit().integrated.upper
        )
        user.workspace.edit(scenario.with_field("datasets", "4"))
        for number in range(3, 10):
            await user.press(f"f{number}")
            assert "^q quit" in user.lines[-1]

    drive(script)


def test_parents_are_typed_and_head_their_groups():
    async def script(user):
        await user.press("ctrl+p", *"parents:", "enter")
        await user.type(
            "".join(f"{parent}\n" for parent in ["north", "south", "east", "west"] for _ in range(2))
        )
        fit = user.workspace.scenario.fit()
        assert fit.parents.names == ["north", "south", "east", "west"]
        await user.press("home")
        assert [line.lstrip("▸").split()[0] for line in user.lines[4:8]] == ["north", "A", "B", "south"]
        assert f"{fit.parents.integrated.upper[0]:.2f})" in user.lines[4]
        assert "; parents " in user.text
        await user.press("ctrl+p", *"parents:", "enter")
        assert "north" not in user.text

    drive(script)


def test_a_trial_is_planned_on_the_question_line():
    async def script(user):
        await user.press("ctrl+l", "f4", "shift+tab", "[", "tab", *"0.1")
        assert "How many for arms to detect a gap of 0.1" in user.text
        for field, text in {"icc": "0.05", "rate": "0.2", "size": "20"}.items():
            await user.set(field, text)
        assert "29 groups of 20 in each arm" in user.text
        assert "58 groups and 1,160 observations" in user.text
        assert "total sd" not in user.text

    drive(script)
