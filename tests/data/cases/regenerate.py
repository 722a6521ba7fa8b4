"""Ask the peers again for every case that came from one: python tests/data/cases/regenerate.py

Needs Rscript with metafor and lme4. Commands, paths and tolerances are left as they are.
"""

import json
import shlex
import subprocess
import textwrap
import tomllib
from itertools import pairwise
from pathlib import Path

HERE = Path(__file__).parent
PEERS = ("metafor", "metafor over τ", "lme4")


def peer_values(case):
    """By the path of each in our JSON."""
    words = shlex.split(case["command"])
    option = dict(pairwise(words))
    settings = [
        option.get(flag, usual)
        for flag, usual in (("--covariates", "1"), ("--estimator", "reml"), ("--prior", "flat"))
    ]
    job = str(PEERS.index(case["source"]) + 1)
    said = subprocess.check_output(
        ["Rscript", HERE / "peers.R", job, words[1], *settings], cwd=HERE.parent, text=True
    )
    values = {path: list(map(float, numbers)) for path, *numbers in map(str.split, said.splitlines())}
    return {path: numbers if "*" in path else numbers[0] for path, numbers in values.items()}


def as_toml(case):
    lines = [
        "[[case]]",
        *(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in case.items() if key != "at"),
    ]
    for path, check in case.get("at", {}).items():
        value = json.dumps(check["is"])
        if len(value) > 70:
            value = (
                "[\n"
                + textwrap.indent(textwrap.fill(value[1:-1], 100, break_on_hyphens=False), "    ")
                + "\n]"
            )
        lines += [f'at."{path}".within = {check["within"]}', f'at."{path}".is = {value}']
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for file in sorted(HERE.glob("*.toml")):
        cases = tomllib.loads(file.read_text("utf-8"))["case"]
        for case in cases:
            if case["source"] in PEERS:
                values = peer_values(case)
                for path, check in case["at"].items():
                    check["is"] = values[path]
        file.write_text("\n".join(map(as_toml, cases)), "utf-8")
