"""Examples that ship with the program."""

from pathlib import Path

from ...scenario.scenario import Scenario, Sheet

FILES = {
    "eight schools: means and standard errors (Rubin 1981)": Path(__file__).with_name("eight_schools.csv"),
    "dyestuff: raw rows in six batches (Davies and Goldsmith 1972)": Path(__file__).with_name("dyestuff.csv"),
}

_SIZES = "4 4 6 10 16 25 36 50"
_MEANS = "2.9 -1.6 0.4 2.2 -0.9 0.3 1.5 -0.7"

EIGHT_GROUPS = Scenario(
    {"sigma2": "16", "target": "variance", "goal": "0.25"},
    Sheet(
        tuple((*cells, "", "") for cells in zip("ABCDEFGH", _SIZES.split(), _MEANS.split(), strict=True)),
        reading="A made-up example. Type over it; ctrl+l clears it, ctrl+o opens a file.",
    ),
)
