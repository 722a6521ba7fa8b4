import json
import os
import shlex
from pathlib import Path

import pytest
from hypothesis import settings

from partialpool.tui import text
from partialpool.tui.cli.main import main

# As the command does, before NumPy loads. More threads would only compete with the other workers.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """No test sees the user's autosaves, locale or terminal."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr(text, "ascii_only", False)


@pytest.fixture
def data():
    return Path(__file__).parent / "data"


class Command:
    def __init__(self, capsys):
        self._capsys = capsys

    def __call__(self, line, status=0):
        """Standard output, or standard error where a failure is expected."""
        returned = main(shlex.split(line))
        said = self._capsys.readouterr()
        assert returned == status, said.err
        assert status == 0 or not said.out
        return said.err if status else said.out

    def json(self, line):
        return json.loads(self(f"{line} --format json"), parse_constant=pytest.fail)


@pytest.fixture
def command(capsys, monkeypatch, data):
    monkeypatch.chdir(data)
    return Command(capsys)
