import errno
import json
import os
import stat
from pathlib import Path

import pytest

from partialpool.core import InputError, observations, read
from partialpool.core.scenario import storage
from partialpool.core.scenario.example import EIGHT_GROUPS
from partialpool.core.scenario.scenario import Scenario
from partialpool.core.scenario.sheet import Sheet
from partialpool.tui.app.autosave import Autosave, Kept
from partialpool.tui.app.workspace import Source, Workspace
from partialpool.tui.output.writing import write_atomically


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "work.json").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        write_atomically(path, ["new"])
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def kept(folder, *values):
    autosave = Autosave(folder)
    for value in values:
        autosave.keep(autosave.new_path(), Kept(EIGHT_GROUPS.with_field("mu", value)))
    autosave.close()


def test_autosaves_are_private(tmp_path):
    kept(folder := tmp_path / "state", "1")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.iterdir())] == [0o700, 0o600]


def test_two_copies_never_share_a_file(tmp_path):
    kept(tmp_path, "1")
    first, second = (Workspace(EIGHT_GROUPS, Autosave(tmp_path)) for _ in "12")
    first.recover()
    second.recover()
    assert (first.scenario.fields["mu"], second.scenario) == ("1", EIGHT_GROUPS)
    with pytest.raises(InputError, match="in use"):
        second.autosave.delete(first.work.autosave)
    for workspace, value in ((first, "2"), (second, "3")):
        workspace.edit(EIGHT_GROUPS.with_field("mu", value))
        workspace.autosave.close()
    assert {storage.loads(path.read_bytes()).fields["mu"] for path in tmp_path.glob("*.json")} == {"2", "3"}


def test_a_damaged_autosave_is_set_aside_and_a_newer_one_left(tmp_path):
    (tmp_path / "autosave-a.json").write_text('{"partialpool": 1, "ro')
    (tmp_path / "autosave-b.json").write_text('{"partialpool": 99}')
    autosave = Autosave(tmp_path)
    assert autosave.recover()[0] is None
    autosave.close()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["autosave-a.damaged", "autosave-b.json"]


def test_an_unwritable_folder_is_reported(tmp_path):
    (tmp_path / "file").touch()
    autosave = Autosave(tmp_path / "file" / "state")
    autosave.keep(autosave.new_path(), Kept(EIGHT_GROUPS))
    autosave.close()
    assert "Autosave failed" in autosave.problem


ROWS = Scenario(sheet=Sheet.of(observations("aaabbb", [1, 2, 4, 8, 16, 32])))


@pytest.mark.parametrize(
    ("source", "change", "rows"),
    [
        (Source(Path("rows.csv")), lambda scenario: scenario.with_field("spread", "yes"), None),
        (Source(b"piped"), lambda scenario: scenario, None),
        (Source(b"piped"), lambda scenario: scenario.with_sheet(scenario.sheet.reordered([1, 0])), None),
        (Source(b"piped"), lambda scenario: scenario.with_field("level", "0.9"), 0),
        (Source(Path("rows.csv")), lambda scenario: scenario.with_field("level", "0.9"), 0),
        (Source(Path("rows.csv")), lambda scenario: scenario.with_sheet(scenario.sheet.without_row(0)), 1),
        (Source(b"pasted", pasted=True), lambda scenario: scenario, 2),
    ],
)
def test_only_what_the_user_typed_pasted_or_edited_is_kept(source, change, rows, tmp_path):
    workspace = Workspace(EIGHT_GROUPS, Autosave(tmp_path))
    workspace.begin(ROWS, source)
    workspace.edit(change(ROWS))
    workspace.autosave.close()
    stored = [json.loads(path.read_text("utf-8")) for path in tmp_path.iterdir()]
    assert [len(each["rows"]) for each in stored] == ([] if rows is None else [rows])
    assert not any("residuals" in each for each in stored)


def test_undoing_a_clearing_keeps_both_pieces_of_work(tmp_path):
    workspace = Workspace(EIGHT_GROUPS, Autosave(tmp_path))
    workspace.edit(EIGHT_GROUPS.with_field("mu", "1"))
    workspace.begin(Scenario())
    workspace.edit(Scenario({"mu": "2"}))
    workspace.step(-2)
    workspace.edit(EIGHT_GROUPS.with_field("mu", "3"))
    workspace.autosave.close()
    assert {storage.loads(path.read_bytes()).fields["mu"] for path in tmp_path.iterdir()} == {"2", "3"}


def test_a_group_of_one_stays_in_its_file(tmp_path):
    file, state = tmp_path / "pay.csv", tmp_path / "state"
    file.write_text("group,value\nAlice,91234\nC,3\nC,4\n")
    sheet = Sheet.of(read(file))
    workspace = Workspace(EIGHT_GROUPS, Autosave(state))
    workspace.begin(Scenario(sheet=sheet), Source(file))
    workspace.change_sheet(lambda sheet: sheet.with_cells(1, [2], [["7"]]))
    workspace.autosave.close()
    assert "91234" not in next(state.iterdir()).read_text("utf-8")
    later = Workspace(EIGHT_GROUPS, Autosave(state))
    later.recover()
    later.restore(sheet, later.source)
    later.autosave.close()
    assert later.scenario.sheet.rows == workspace.scenario.sheet.rows
    assert "91234" not in next(state.iterdir()).read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "options", "hidden"),
    [
        ("group,value\nAlice,1\nC,0\nC,1\n", {}, ["events"]),
        (
            "group,arm,value\nAlice,1,1\nAlice,0,0\nAlice,0,1\nC,0,0\nC,1,1\n",
            {"columns": "arm=arm"},
            ["events1"],
        ),
        ("group,value,w\nAlice,9,7\nC,3,1\nC,4,2\n", {"columns": "weight=w"}, ["weight", "mean"]),
    ],
)
def test_no_form_keeps_a_single_row(text, options, hidden, tmp_path):
    (file := tmp_path / "rows.csv").write_text(text)
    workspace = Workspace(EIGHT_GROUPS, Autosave(on=False))
    workspace.begin(Scenario(sheet=(sheet := Sheet.of(read(file, **options)))), Source(file))
    workspace.change_sheet(lambda sheet: sheet.with_cells(0, [0], [["Alicia"]]))
    kept = dict(zip(sheet.headers, workspace.worth_keeping().scenario.sheet.rows[0], strict=True))
    assert [kept[column] for column in hidden] == [""] * len(hidden)
