"""Pasting, opening and saving: nothing typed is lost, and nothing only opened is kept."""

import json

import pytest
from driving import drive

from partialpool.core import pool, read
from partialpool.core.scenario import storage
from partialpool.core.scenario.example import EIGHT_GROUPS


def test_pasting():
    async def script(user):
        await user.paste("1\r2,5\r")
        assert [row[2] for row in user.workspace.scenario.sheet.rows[:3]] == ["1", "2,5", "0.4"]
        await user.paste("\r7\r\r")
        assert [row[2] for row in user.workspace.scenario.sheet.rows[:4]] == ["", "7", "", "2.2"]
        await user.paste("A\t10\t2.9\t3.1\rB\t12\t1.6\t2.9\r")
        await user.press("enter")
        assert user.workspace.scenario.sheet.rows[0] == ("A", "10", "2.9", "3.1")
        await user.paste("area\tni\tyi\tSD\rx\t9\t1\t0.5\ry\t4\t2\t0.25\rz\t5\t4\t1\r")
        assert "is ambiguous" in user.text
        assert "x 9 1 0.5" in user.text
        await user.press("enter")
        assert user.workspace.scenario.fit().se.tolist() == [0.5, 0.25, 1]
        assert not user.workspace.scenario.fields, "the example's σ² must not apply to new data"

    drive(script)


def test_opening_other_data_leaves_typed_work_in_its_autosave(tmp_path):
    async def script(user):
        await user.press("7", "ctrl+l")
        await user.press("ctrl+o", "down", "enter")
        await user.press("8")

    drive(script, folder=tmp_path)
    assert sorted(storage.loads(path.read_bytes()).sheet.rows[0][2] for path in tmp_path.glob("*.json")) == [
        "7",
        "8",
    ]


def test_saving_and_exporting_never_overwrite_unasked(tmp_path, monkeypatch):
    async def script(user):
        await user.press("ctrl+s", *"data.csv", "enter", "enter")
        assert (tmp_path / "data.csv").read_text() == "precious"
        await user.press("ctrl+s", "enter")
        assert storage.loads((tmp_path / "scenario.json").read_bytes()).sheet.rows == EIGHT_GROUPS.sheet.rows
        await user.press("ctrl+e", *"out.json", "enter")
        assert len(json.loads((tmp_path / "out.json").read_text())["groups"]) == 8
        await user.press("ctrl+e", *"no/such/out.csv", "enter")
        assert "cannot write" in user.text
        await user.press("ctrl+g")
        assert "3.80" in user.app.clipboard
        assert "may ignore" in user.text
        await user.press("f8", "x", "f2")
        await user.press("ctrl+g")
        assert "threshold: 'x' is not a number" in user.text

    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.csv").write_text("precious")
    drive(script)


async def open_file(user, name):
    await user.press("ctrl+o", *name, "enter")


async def choose_covariates(user, *keys):
    await user.press("ctrl+p", *"covariates:", "enter")
    await user.press(*keys, "enter")


def test_new_work_never_takes_the_last_works_name(tmp_path, monkeypatch):
    async def script(user):
        await user.press("ctrl+s", *"mine.json", "enter")
        await user.press("ctrl+l", *"Z", "ctrl+s")
        assert "mine.json" not in user.text
        await user.press(*"mine.json", "enter")
        assert "mine.json exists" in user.text
        await user.press("escape", "ctrl+z", "ctrl+z", "9", "ctrl+s", "enter")
        assert storage.loads(saved.read_bytes()).sheet.rows[0][:3] == ("A", "4", "9")
        saved.write_text("changed by another program")
        await user.press("ctrl+s", "enter")
        assert "exists" in user.text

    saved = tmp_path / "mine.json"
    monkeypatch.chdir(tmp_path)
    drive(script)


def test_covariates_are_chosen_by_keyboard_and_keep_the_work(data, monkeypatch):
    async def script(user):
        await open_file(user, "bcg")
        await user.set("prior", "jeffreys")
        await user.press("down", "5", "left", "left", "N", "down", "ctrl+d")
        await choose_covariates(user, "space")
        fit = user.workspace.scenario.fit()
        assert (fit.names[0], fit.groups.mean[0], len(fit.names)) == ("N", 5, 12)
        assert fit.groups.covariates["ablat"][:2].tolist() == [44, 42]
        assert str(fit.settings.prior) == "jeffreys"
        await user.press("ctrl+l", *"Z", "ctrl+p", *"covariates:")
        assert "from the open file" not in user.text

    monkeypatch.chdir(data)
    drive(script)


def test_covariates_that_need_the_rows_ask_before_dropping_edits(data, monkeypatch):
    async def script(user):
        await open_file(user, "sleep")
        await user.press("5")
        await choose_covariates(user, "space")
        assert "The table has been edited" in user.text
        await user.press("down", "enter")
        expected = pool(read("sleepstudy.csv", covariates=["Days"]))
        assert user.workspace.scenario.fit().integrated.lower == pytest.approx(expected.integrated.lower)
        await user.press("ctrl+z")
        assert user.workspace.scenario.sheet.rows[0][2] == "5"

    monkeypatch.chdir(data)
    drive(script)


def test_any_role_can_be_set_without_typing_a_name():
    async def script(user):
        await user.paste("Ort,Wert,Fehler,Alter\nA,1.5,0.5,30\nB,2.5,0.7,40\nC,0.5,0.2,70\n")
        assert "Ort Wert Fehler Alter" in user.text
        await user.press("g", "right", "-", "m", "right", "-", "s", "]", "right", "-", "space")
        assert "group mean se covariate" in user.text
        await user.press("enter")
        groups = user.workspace.scenario.sheet.groups
        assert (groups.names, groups.se.tolist(), list(groups.covariates)) == (
            list("ABC"),
            [0.5, 0.7, 0.2],
            ["Alter"],
        )

    drive(script)


def test_kept_work_can_be_listed_and_deleted(tmp_path):
    async def first(user):
        await user.press("7")

    async def second(user):
        await user.press("ctrl+p", *"kept", "enter")
        assert "A, B and 6 more" in user.text
        await user.press("enter")
        await user.press("down", "enter")
        assert "Deleted 1" in user.text

    drive(first, folder=tmp_path)
    drive(second, folder=tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_options_typed_beside_a_file_come_back_with_it(data, tmp_path, monkeypatch):
    async def first(user):
        await open_file(user, "dyestuff2")
        await user.set("level", "0.8")

    async def second(user):
        await user.press("ctrl+o", *"Earlier", "enter")
        assert (user.workspace.scenario.fields["level"], len(user.workspace.scenario.sheet.rows)) == (
            "0.8",
            6,
        )

    monkeypatch.chdir(data)
    drive(first, folder=tmp_path)
    assert storage.loads(next(tmp_path.iterdir()).read_bytes()).sheet.rows == ()
    drive(second, folder=tmp_path)


def test_a_role_moves_to_the_column_that_is_given_it(tmp_path):
    (path := tmp_path / "t.csv").write_text("trial,source,yi,sei\n1,Ely,1,1\n2,Rye,2,1\n3,Wye,5,1\n")

    async def script(user):
        await user.press("ctrl+o", *str(path), "enter")
        await user.press("ctrl+p", *"another way", "enter")
        await user.press("g", "enter")
        assert user.workspace.scenario.sheet.names == ["Ely", "Rye", "Wye"]

    drive(script)
