"""The command that reproduces a report when there is no file to point at."""

import shlex
from collections.abc import Mapping
from dataclasses import replace

from partialpool.core.scenario import storage
from partialpool.core.scenario.fields import DEFAULTS
from partialpool.core.scenario.scenario import Scenario


def self_contained(scenario: Scenario, extras: Mapping[str, str], command: str = "pool") -> str:
    """The scenario goes in on standard input. `extras` holds the parts of the report that were asked for."""
    words = [
        "partialpool",
        command,
        "-",
        *(["--report"] if command == "pool" else ["--format", "markdown", "--plot"]),
    ]
    words += [f"--{name}" for name in ("check", "ranks", "sensitivity") if name in extras]
    words += [f"--why={extras['why']}"] if "why" in extras else []
    sheet = scenario.sheet if "check" in extras else replace(scenario.sheet, residuals=None)
    fields = {name: value for name, value in scenario.fields.items() if name in DEFAULTS}
    return f"{shlex.join(words)} <<'END'\n{storage.dumps(Scenario(fields, sheet))}END"
