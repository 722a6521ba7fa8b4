"""Redraw every picture in this folder from the running app: python screenshots/make.py

Needs the dev extra, and the DejaVu fonts.
"""

import io
import re
import sys
import tempfile
from pathlib import Path

import resvg_py
from rich.console import Console
from rich.terminal_theme import TerminalTheme

from partialpool.core import pool, read
from partialpool.core.data.examples import FILES
from partialpool.core.scenario.entries import Entries
from partialpool.core.scenario.example import EIGHT_GROUPS
from partialpool.core.scenario.loading import load
from partialpool.core.scenario.scenario import Scenario, as_scenario

FOLDER = Path(__file__).parent
sys.path.insert(0, str(FOLDER.parent / "tests"))
from driving import drive  # noqa: E402


def example(name):
    return as_scenario(load(next(path for path in FILES.values() if path.stem == name), Entries()))


STUDY = Scenario(
    {"target": "detect", "goal": "0.1", "icc": "0.05", "rate": "0.2"}
    | {"cost_group": "200", "cost_observation": "10"}
)
NESTED = as_scenario(
    read(FOLDER.parent / "tests" / "data" / "districts.csv", columns="parent=district,group=school")
)
SLEEP = FOLDER.parent / "tests" / "data" / "sleepstudy.csv"
TYPED = [{"\t": "tab", "\n": "enter"}.get(key, key) for key in "A\t4\t2.9\nB\t10\t-1.6\nC\t25\t0.4\n\t4\t9"]
SHOTS = {
    "pool": ([], EIGHT_GROUPS, (80, 24)),
    "pool-wide": ([], EIGHT_GROUPS, (160, 48)),
    "typed": (["ctrl+l", *TYPED], EIGHT_GROUPS, (80, 24)),
    "size": (["ctrl+l", *TYPED, "f4", *"0.5"], EIGHT_GROUPS, (80, 24)),
    "counts": (["ctrl+r", "enter"], example("surgical"), (80, 24)),
    "compare": (["space", "G", "space"], EIGHT_GROUPS, (80, 24)),
    "nested": ([], NESTED, (100, 32)),
    "group": (["f3"], EIGHT_GROUPS, (80, 24)),
    "plan": (["f4"], EIGHT_GROUPS, (80, 24)),
    "study": (["f4"], STUDY, (80, 24)),
    "coverage": (["f5"], EIGHT_GROUPS, (80, 24)),
    "checks": (["f6"], example("dyestuff"), (80, 24)),
    "priors": (["f7"], EIGHT_GROUPS, (80, 24)),
    "ranks": (["f8", "1"], EIGHT_GROUPS, (80, 24)),
    "why": (["f9"], EIGHT_GROUPS, (80, 24)),
    "columns": (
        ["ctrl+o", *str(SLEEP), "enter", "ctrl+p", *"covariates:", "enter", "space"],
        EIGHT_GROUPS,
        (80, 24),
    ),
    "help": (["?"], EIGHT_GROUPS, (80, 24)),
}
# The app draws in the terminal's own colours; this stands in for a terminal's palette.
PALETTE = [
    (22, 24, 30),
    (240, 100, 110),
    (140, 205, 120),
    (232, 195, 110),
    (105, 160, 245),
    (225, 130, 220),
    (80, 205, 215),
    (220, 222, 228),
]


def one_glyph_a_cell(match):
    """resvg ignores textLength, so place each character on the terminal's grid."""
    start, rest, text = float(match[1]), match[2], match[3]
    count = len(re.findall(r"&[^;]+;|.", text))
    return f'x="{" ".join(f"{start + 12.2 * k:.1f}" for k in range(count))}"{rest}>{text}</text>'


def shoot(name, keys, scenario, size):
    async def script(user):
        for key in keys:
            await user.press(key)
        svg = export(user.app).replace("Fira Code", "DejaVu Sans Mono")
        svg = re.sub(r'x="([\d.]+)"( y="[\d.]+" textLength[^>]*)>([^<]*)</text>', one_glyph_a_cell, svg)
        (FOLDER / f"{name}.png").write_bytes(bytes(resvg_py.svg_to_bytes(svg_string=svg)))

    with tempfile.TemporaryDirectory() as state:
        drive(script, scenario, size, Path(state))


def export(app):
    console = Console(
        width=app.size.width, height=app.size.height, record=True, file=io.StringIO(), force_terminal=True
    )
    console.print(
        app.screen._compositor.render_update(full=True, screen_stack=app._background_screens, simplify=True)
    )
    return console.export_svg(title="partialpool", theme=TerminalTheme(PALETTE[0], PALETTE[7], PALETTE))


def draw_forest():
    trials = FOLDER.parent / "tests" / "data" / "bcg_arms.csv"
    axes = pool(trials, measure="rr").plot()
    axes.figure.savefig(FOLDER / "forest.png", dpi=110)


if __name__ == "__main__":
    draw_forest()
    for name, shot in SHOTS.items():
        shoot(name, *shot)
