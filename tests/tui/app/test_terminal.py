"""The app as a real process on a pseudo-terminal."""

import os
import re
import sys
import time

import pytest
from driving import PROGRAM, Terminal

READY = "posterior"


@pytest.mark.parametrize("ending", ["kill", "hang up", "ctrl+c"])
def test_typed_work_comes_back(ending, tmp_path):
    with Terminal() as terminal:
        terminal.read_until(READY)
        terminal.send("\x1b[D\x1b[DKeepMe")
        terminal.read_until("KeepMe")
        if ending == "kill":
            deadline = time.monotonic() + 60
            while not any("KeepMe" in path.read_text() for path in tmp_path.rglob("autosave-*.json")):
                assert time.monotonic() < deadline
                time.sleep(0.02)
            terminal.process.kill()
        elif ending == "hang up":
            os.close(terminal.fd)
        else:
            terminal.send("\x03")
            terminal.read_until("\x1b[?1049l")
        terminal.process.wait(60)
    with Terminal() as terminal:
        assert b"KeepMe" in terminal.read_until("work is back") + terminal.drain()


def test_bytes_on_a_thin_link():
    with Terminal() as terminal:
        terminal.read_until(READY)
        terminal.drain(1)
        assert terminal.drain(1.5) == b""
        terminal.send("\x1b[B")
        assert len(terminal.read_until("▸") + terminal.drain()) <= 4000
        for key in ("\t", "\t", "\x1b[B"):
            terminal.send(key)
            assert len(terminal.drain()) <= 4000
        terminal.send("9")
        assert len(terminal.read_until("could be") + terminal.drain()) <= 12_000


def test_piped_data_with_keys_from_the_terminal(data):
    with Terminal(f"cat {data}/dyestuff2.csv | {PROGRAM}") as terminal:
        terminal.read_until("pools completely")
        terminal.send("?")
        assert terminal.read_until("esc closes")


@pytest.mark.parametrize(
    ("environment", "forbidden"),
    [({"LC_ALL": "C"}, rb"[\x80-\xff]"), ({"NO_COLOR": "1"}, rb"\x1b\[(\d+;)*[349][0-8][;m]")],
)
def test_plain_terminals(environment, forbidden):
    with Terminal(**environment) as terminal:
        seen = terminal.read_until(READY)
        tour = [
            ("\x1bOR", "both together"),
            ("\x1bOS", "assured"),
            ("\x1b[15~", "to width"),
            ("\x1b[18~", "median"),
            ("\x1b[20~", "noise"),
        ]
        for key, sign in [*tour, ("?", "closes"), ("q", "noise"), ("\x10", "Coverage:")]:
            terminal.send(key)
            seen += terminal.read_until(sign)
        assert not re.search(forbidden, seen + terminal.drain())


def test_standard_error_may_go_to_a_log(tmp_path):
    with Terminal(f"{PROGRAM} 2>{tmp_path}/log") as terminal:
        assert terminal.read_until(READY)
    assert (tmp_path / "log").read_text() == ""


def test_a_latin_1_key_does_no_harm_and_an_empty_no_color_keeps_colour():
    with Terminal(LC_ALL="C", NO_COLOR="") as terminal:
        assert re.search(rb"\x1b\[(\d+;)*36[;m]", terminal.read_until(READY))
        os.write(terminal.fd, b"\xe9?")
        assert terminal.read_until("esc closes")


def test_quitting_does_not_wait_for_a_fit(tmp_path):
    (script := tmp_path / "stuck.py").write_text(
        "import threading\n"
        "from partialpool.tui.app.screens.pool import PoolPage\n"
        "from partialpool.tui.cli.main import main\n"
        "PoolPage.compute = lambda *_: threading.Event().wait()\n"
        "raise SystemExit(main([]))\n"
    )
    with Terminal(f"{sys.executable} {script}") as terminal:
        terminal.read_until("Computing")
        terminal.send("\x11")
        terminal.read_until("\x1b[?1049l")
        assert terminal.process.wait(60) == 0


def test_the_app_starts_without_fcntl(tmp_path):
    (script := tmp_path / "bare.py").write_text(
        "import sys\nsys.modules['fcntl'] = None\nfrom partialpool.tui.cli.main import main\nmain([])\n"
    )
    with Terminal(f"{sys.executable} {script}") as terminal:
        terminal.read_until(READY)
        terminal.send("7\x11")
        terminal.read_until("\x1b[?1049l")
        terminal.process.wait(60)
    assert len(list(tmp_path.rglob("autosave-*.json"))) == 1


@pytest.mark.parametrize("line", ["{program} --no-autosave", "cat {data}/dyestuff2.csv | {program}"])
def test_nothing_is_kept(line, data, tmp_path):
    with Terminal(line.format(program=PROGRAM, data=data)) as terminal:
        terminal.read_until("posterior")
        terminal.send("7\x11" if "autosave" in line else "\x14\x11")
        terminal.read_until("\x1b[?1049l")
        terminal.process.wait(60)
    assert not list(tmp_path.rglob("autosave-*"))


def test_a_long_command_shows_progress_and_stops_on_ctrl_c():
    with Terminal(f"{PROGRAM} coverage --se 1,2,3,4 --tau 1 --datasets 10000000") as terminal:
        assert b"Simulating: " in terminal.read_until("ctrl+c stops")
        terminal.send("\x03")
        assert terminal.process.wait(60) == 130


def test_a_burst_of_keys_reaches_the_field_that_it_brings_up():
    with Terminal() as terminal:
        terminal.read_until(READY)
        terminal.send("\x1bOS")
        terminal.read_until("How many")
        terminal.send("1\x0b\x1b[B\r0.05\t10")
        assert terminal.read_until("total sd = 10 as given")
