"""The made-up groups that the app opens on."""

from .scenario import Scenario
from .sheet import Sheet

_SIZES = "4 4 6 10 16 25 36 50"
_MEANS = "2.9 -1.6 0.4 2.2 -0.9 0.3 1.5 -0.7"

EIGHT_GROUPS = Scenario(
    {"sigma2": "16", "goal": "0.25"},
    Sheet(
        tuple((*cells, "", "", "") for cells in zip("ABCDEFGH", _SIZES.split(), _MEANS.split(), strict=True)),
        reading="Made-up data: type over them, or clear with ctrl+l.",
    ),
)
