"""The examples in the README and the manual run, and print what the pages show."""

import doctest
import re
from pathlib import Path

import pytest

from partialpool.core.scenario import storage
from partialpool.tui.app.actions import ACTIONS, key_label

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text("utf-8") for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
SESSIONS = [
    pair
    for page in PAGES.values()
    for block in re.findall(r"```console\n(.*?)```", page, re.DOTALL)
    for pair in re.findall(r"^\$ partialpool (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE)
]


@pytest.mark.parametrize(("line", "shown"), SESSIONS, ids=[line for line, _ in SESSIONS])
def test_commands(line, shown, command, monkeypatch, tmp_path):
    for folder in ("core", "docs", "tests"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)
    assert doctest.OutputChecker().check_output(shown, command(line), doctest.ELLIPSIS)


def test_python(monkeypatch):
    monkeypatch.chdir(ROOT)
    result = doctest.testfile(str(ROOT / "docs" / "python.md"), module_relative=False, encoding="utf-8")
    assert result.attempted
    assert not result.failed


def test_the_example_scenario_opens():
    shown = re.search(r"```json\n(.*?)```", PAGES[ROOT / "docs" / "data.md"], re.DOTALL)[1]
    assert storage.loads(shown.encode()).fit().se.tolist() == [2, 2]


def test_every_key_is_listed():
    page = PAGES[ROOT / "docs" / "commands.md"]
    assert all(f"| `{key_label(action)}` | {action.title} |" in page for action in ACTIONS if action.keys)


def test_links_lead_somewhere():
    links = [path.parent / link for path, page in PAGES.items() for link in re.findall(r"\]\(([^)#]+)", page)]
    assert [link for link in links if not link.exists()] == []
