"""The command that reproduces a report when there is no file to point at."""

import shlex
from collections.abc import Mapping
from dataclasses import replace

from partialpool.core.scenario import storage
from partialpool.core.scenario.options import OPTIONS
from partialpool.core.scenario.scenario import Scenario
from partialpool.core.vocabulary import Kind


def self_contained(command: str, scenario: Scenario, flags: Mapping[str, str], *names: str) -> str:
    """The scenario goes in on standard input. `flags` are entries by option, and `names` follow the file."""
    words = ["partialpool", command, "-", *names, "--format", "markdown"]
    for name, value in flags.items():
        option = OPTIONS[name]
        words.append(option.flag if option.kind is Kind.SWITCH else f"{option.flag}={value}")
    # The checks of single rows are the only result that needs them.
    sheet = scenario.sheet if flags.get("check") else replace(scenario.sheet, residuals=None)
    return f"{shlex.join(words)} <<'END'\n{storage.dumps(replace(scenario, sheet=sheet))}END"
