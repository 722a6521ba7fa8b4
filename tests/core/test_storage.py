import errno
import json
import os
import stat

import pytest
from designs import raw_rows

from partialpool.core import InputError, check, observations, pool
from partialpool.core.data.examples import EIGHT_GROUPS
from partialpool.core.scenario import storage
from partialpool.core.scenario.scenario import Scenario, Sheet
from partialpool.tui.app.autosave import Autosave


def test_a_version_1_file_opens_whole(data):
    stored = (data / "scenario_v1.json").read_bytes()
    scenario = storage.loads(stored)
    assert scenario.fields["prior"] == "half-normal:3"
    assert scenario.fit().integrated.lower == pytest.approx(
        pool(observations(*raw_rows()), prior="half-normal:3").integrated.lower
    )
    assert json.loads(storage.dumps(scenario)) == json.loads(stored)


def test_raw_rows_keep_their_fit_and_checks_through_a_save():
    groups = observations(*raw_rows())
    restored = storage.loads(storage.dumps(Scenario(sheet=Sheet.of(groups))).encode()).fit()
    assert restored.integrated.upper == pytest.approx(pool(groups).integrated.upper, abs=1e-12)
    assert check(restored).findings == check(pool(groups)).findings


def test_half_typed_text_is_kept():
    scenario = Scenario({"tau2": "1e"}, Sheet((('a"\x1b\ud800', "", "-", "", ""),)))
    restored = storage.loads(storage.dumps(scenario).encode("utf-8", "backslashreplace"))
    assert (restored.fields, restored.sheet.rows) == (scenario.fields, scenario.sheet.rows)


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "work.json").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        storage.write_atomically(path, ["new"])
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def kept(folder, *values):
    autosave = Autosave(folder)
    for value in values:
        autosave.start_afresh()
        autosave.keep(EIGHT_GROUPS.with_field("mu", value))
    autosave.close()


def test_autosaves_are_private(tmp_path):
    kept(folder := tmp_path / "state", "1")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.iterdir())] == [0o700, 0o600]


def test_two_copies_never_share_a_file(tmp_path):
    kept(tmp_path, "1")
    first, second = Autosave(tmp_path), Autosave(tmp_path)
    assert first.recover()[0].fields["mu"] == "1"
    assert second.recover()[0] is None
    for autosave, value in ((first, "2"), (second, "3")):
        autosave.keep(EIGHT_GROUPS.with_field("mu", value))
        autosave.close()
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
    autosave.keep(EIGHT_GROUPS)
    autosave.close()
    assert "Autosave failed" in autosave.problem
