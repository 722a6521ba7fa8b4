import errno
import os
import stat

import pytest

from partialpool.core import InputError
from partialpool.core.scenario import storage
from partialpool.core.scenario.example import EIGHT_GROUPS
from partialpool.tui.app.autosave import Autosave, Kept
from partialpool.tui.app.workspace import Workspace
from partialpool.tui.app.writing import write_atomically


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
